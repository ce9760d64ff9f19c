// Progressive enhancement: every page works without this script.
"use strict";

const DEBOUNCE_MILLISECONDS = 90; // between the last keystroke and the request for suggestions

function createElement(tagName, text, className = "") {
  return Object.assign(document.createElement(tagName), { textContent: text, className });
}

// Turns `input` into a combobox with query suggestions, following the ARIA Authoring Practices.
function enableAutocomplete(input, inputIndex) {
  const list = Object.assign(createElement("ul", "", "suggestions"), { id: `suggestions-${inputIndex}`, hidden: true });
  Object.assign(list, { role: "listbox", ariaLabel: "Suggestions" });
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false", autocomplete: "off" });
  input.setAttribute("aria-controls", list.id);
  input.after(list);
  let currentSuggestions = [], activeIndex = -1, debounceTimer, abortController;

  // Marks the option at `index` as active; -1 marks none.
  function setActiveOption(index) {
    activeIndex = index;
    [...list.children].forEach((item, itemIndex) => (item.ariaSelected = String(itemIndex === index)));
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[index].id);
  }

  function submitSuggestion(suggestion) {
    input.value = suggestion.query;
    showSuggestions([]);
    input.form.requestSubmit();
  }

  // Cancels any pending request and lists `suggestions`; an empty array hides the list.
  function showSuggestions(suggestions) {
    clearTimeout(debounceTimer);
    abortController?.abort();
    currentSuggestions = suggestions;
    list.replaceChildren(...suggestions.map((suggestion, index) => {
      const item = Object.assign(createElement("li", ""), { id: `${list.id}-${index}`, role: "option" });
      item.append(
        createElement("span", suggestion.label),
        createElement("small", suggestion.category || (suggestion.inOntology ? "concept" : "term")),
        createElement("span", suggestion.papers?.toLocaleString("en") ?? "", "count"),
      );
      item.addEventListener("click", () => submitSuggestion(suggestion));
      return item;
    }));
    list.hidden = !suggestions.length;
    input.ariaExpanded = String(!list.hidden);
    setActiveOption(-1);
  }

  // Resolves to null if the request fails or is cancelled.
  function requestSuggestions(parameters) {
    abortController = new AbortController();
    const url = `${input.dataset.suggest}?${new URLSearchParams(parameters)}`;
    return fetch(url, { signal: abortController.signal }).then((response) => response.json()).then((body) => body.suggestions ?? [], () => null);
  }

  // Lists the suggestions at once, and then fills in their counts, each of which is a search.
  async function fetchSuggestions() {
    const q = input.value, suggestions = await requestSuggestions({ q, counts: false });
    if (!suggestions) return;
    showSuggestions(suggestions);
    if (suggestions.every((suggestion) => suggestion.papers !== null)) return;
    const countedSuggestions = await requestSuggestions({ q });
    if (!countedSuggestions || currentSuggestions !== suggestions) return;
    list.querySelectorAll(".count").forEach((element, index) => {
      element.textContent = (countedSuggestions.find(({ key }) => key === suggestions[index].key)?.papers ?? 0).toLocaleString("en");
    });
  }

  input.addEventListener("input", () => {
    clearTimeout(debounceTimer);
    abortController?.abort();
    setActiveOption(-1);
    debounceTimer = setTimeout(fetchSuggestions, DEBOUNCE_MILLISECONDS);
  });
  input.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: currentSuggestions.length }[event.key];
    if (step) setActiveOption(((activeIndex + 1 + step) % (currentSuggestions.length + 1)) - 1);
    else if (event.key === "Enter" && activeIndex >= 0) submitSuggestion(currentSuggestions[activeIndex]);
    else if (event.key === "Escape") showSuggestions([]);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", () => showSuggestions([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // otherwise blur fires before click
}

// When `panel` first opens, replaces its link with the element of the linked page whose id is `data-load`.
function loadOnOpen(panel) {
  const link = panel.querySelector("a");
  panel.addEventListener("toggle", async () => {
    const html = await fetch(link.href).then((response) => response.text()).catch(() => "");
    const fragment = new DOMParser().parseFromString(html, "text/html").getElementById(panel.dataset.load);
    if (fragment) link.parentElement.replaceWith(fragment);
  }, { once: true });
}

// Closes `menu` on Escape, or on a click outside it and outside its form's controls.
function enableMenuDismissal(menu) {
  document.addEventListener("click", (event) => {
    if (!menu.contains(event.target) && !menu.contains(event.target.form ?? null)) menu.open = false;
  });
  menu.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
}

// Keeps the number of ticked papers or facet values in `output` current.
function enableTickCount(output) {
  function updateCount() {
    const tickCount = document.querySelectorAll("[name=id]:checked, [name=tick]:checked").length;
    Object.assign(output, { textContent: `${tickCount.toLocaleString("en")} ticked`, hidden: !tickCount });
  }
  document.addEventListener("change", updateCount);
  addEventListener("pageshow", updateCount); // the browser restores ticks on Back
}

// Focuses `element`, after expanding the panels that contain it.
function revealAndFocus(element) {
  for (let panel = element.closest("details"); panel; panel = panel.parentElement.closest("details")) panel.open = true;
  element.focus();
}

// Returns the control of `facet` that has the text `label`, or else its first one.
function findFacetControl(facet, label) {
  const links = [...facet.querySelectorAll("a[href]:not([tabindex])")];
  return links.find((link) => label && link.textContent.endsWith(label)) ?? facet.querySelector("summary, input:not([type=hidden]), .values a");
}

// Adds to `container` a list of the page's facets, in which typing a name and Enter moves the focus there.
// Also returns the focus to a facet after a choice in it has loaded the next page.
function enableFacetNavigation(container) {
  const facets = [...document.querySelectorAll(".side .facet[data-facet]")];
  const select = Object.assign(document.createElement("select"), { ariaLabel: "Go to a facet, with Enter" });
  const labels = ["Go to a facet…", ...facets.map((facet) => facet.querySelector("h3, summary").textContent)];
  select.append(...labels.map((label) => Object.assign(new Option(), { label })));
  select.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !select.selectedIndex) return;
    event.preventDefault();
    const control = findFacetControl(facets[select.selectedIndex - 1]);
    if (control) revealAndFocus(control);
  });
  container.prepend(select);

  const choice = JSON.parse(sessionStorage.getItem("facetChoice"));
  sessionStorage.removeItem("facetChoice");
  const chosenFacet = facets.find((facet) => facet.dataset.facet === choice?.facet);
  if (choice) revealAndFocus((chosenFacet && findFacetControl(chosenFacet, choice.label)) ?? select);
  for (const facet of facets) {
    facet.addEventListener("click", (event) => {
      const control = event.target.closest(".values a, button");
      // `detail` is 0 for a key press. Moving the focus after a click would scroll the page under the pointer.
      if (!control || event.detail) return;
      const label = control.textContent.replace("Remove: ", "");
      sessionStorage.setItem("facetChoice", JSON.stringify({ facet: facet.dataset.facet, label }));
    });
  }
}

// Cancels the second click of a double click in a form that writes, which is one with a CSRF token.
// By then the next page may have loaded, with the same button for another paper under the pointer.
function cancelRepeatedClick(event) {
  if (event.detail > 1 && event.target.closest("button")?.form?.elements.token) event.preventDefault();
}

document.addEventListener("click", cancelRepeatedClick);
document.querySelectorAll("#tick-count").forEach(enableTickCount);
document.querySelectorAll(".jump").forEach(enableFacetNavigation);
document.querySelectorAll("input[data-suggest]").forEach(enableAutocomplete);
document.querySelectorAll("details[data-load]").forEach(loadOnOpen);
document.querySelectorAll("details.menu").forEach(enableMenuDismissal);
