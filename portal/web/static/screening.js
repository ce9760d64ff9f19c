// Lets a single key press the control that has it as its access key. The page works without this script.
"use strict";

{
  const STORAGE_KEY = "facetry.screening.shortcuts";
  const switchLabel = document.getElementById("shortcut-switch");
  const checkbox = switchLabel?.control;
  let isSubmitting = false; // a second key must not decide on the paper that is about to be replaced

  function handleKey(event) {
    if (event.key === "Escape" && event.target.name === "note") event.target.blur();
    const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
    if (!checkbox.checked || isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = document.querySelector(`.screening [accesskey="${CSS.escape(event.key.toLowerCase())}"]`);
    if (!control || isSubmitting) return;
    event.preventDefault();
    control.focus({ preventScroll: control.matches("button") });
    control.click();
  }

  if (checkbox) {
    document.addEventListener("keydown", handleKey);
    document.addEventListener("submit", (event) => (isSubmitting = !event.defaultPrevented)); // see lists.js
    window.addEventListener("pageshow", () => (isSubmitting = false));
    // WCAG 2.1.4: speech input types characters, so single-key shortcuts need a switch.
    switchLabel.hidden = false;
    checkbox.checked = localStorage.getItem(STORAGE_KEY) !== "off";
    checkbox.addEventListener("change", () => localStorage.setItem(STORAGE_KEY, checkbox.checked ? "on" : "off"));
  }
}
