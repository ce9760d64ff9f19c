// Loads a summary that was too expensive to render with the concept page. On failure, the link to it remains.
(async () => {
  const placeholder = document.querySelector(".summary[data-part]");
  placeholder.setAttribute("aria-busy", "true");
  const response = await fetch(placeholder.dataset.part).catch(() => null);
  if (response?.ok) placeholder.outerHTML = await response.text();
  else placeholder.removeAttribute("aria-busy");
})();
