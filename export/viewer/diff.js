// Choosing a change brings it into view in the list and in both screenshots.
function choose(number) {
  const parts = `[data-change="${number}"]`;
  for (const one of document.querySelectorAll("[data-change]")) one.classList.toggle("chosen", one.matches(parts));
  document.querySelector(`button${parts}`)?.scrollIntoView({ block: "nearest" });
  for (const pane of document.querySelectorAll(".pane")) {
    // What only one version has is looked for at the same height in the other.
    const outline = pane.querySelector(parts) ?? document.querySelector(`rect${parts}`);
    const picture = pane.querySelector("svg");
    if (outline) pane.scrollTop = (outline.y.baseVal.value * picture.clientWidth) / picture.viewBox.baseVal.width - pane.clientHeight / 4;
  }
}
document.addEventListener("click", ({ target }) => {
  const part = target.closest("[data-change]");
  if (part) choose(part.dataset.change);
});
choose(1);
