// Progressive enhancement: without this script, a concept field completes from the commonest concepts only.
"use strict";

// Refills `list` with the completions of whichever of its inputs is being typed in.
function enableConceptCompletion(list) {
  let debounceTimer, abortController;

  async function fetchCompletions(text) {
    abortController = new AbortController();
    const url = `${list.dataset.complete}?${new URLSearchParams({ q: text })}`;
    const names = await fetch(url, { signal: abortController.signal }).then((response) => response.json()).catch(() => null);
    if (names) list.replaceChildren(...names.map((name) => new Option("", name)));
  }

  document.addEventListener("input", (event) => {
    if (event.target.list !== list) return;
    clearTimeout(debounceTimer);
    abortController?.abort();
    debounceTimer = setTimeout(fetchCompletions, DEBOUNCE_MILLISECONDS, event.target.value); // from facetry.js
  });
}

document.querySelectorAll("datalist[data-complete]").forEach(enableConceptCompletion);
