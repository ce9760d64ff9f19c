// Adds a paper to the current list without a reload. If that fails, the form is submitted, which shows why.
"use strict";

const listForm = document.getElementById("list-add");

listForm.addEventListener("submit", async (event) => {
  const button = event.submitter;
  if (button.hasAttribute("formaction") || button.dataset.hasFailed) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(listForm, button));
  const response = await fetch(listForm.action, { method: "POST", body, redirect: "manual" }).catch(() => null);
  if (response?.type !== "opaqueredirect") {
    button.dataset.hasFailed = "true";
    listForm.requestSubmit(button);
    return;
  }
  for (const paperButton of document.querySelectorAll(".list-button")) {
    if (paperButton.value !== button.value) continue;
    paperButton.textContent = paperButton.textContent.replace("Add to", "In");
    paperButton.classList.add("listed");
    paperButton.title = "Add to another list";
    paperButton.formAction = listForm.action.replace(/add$/, "choose");
  }
});
