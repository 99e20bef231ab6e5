"use strict";
// Everything is already in the document; this only shows, hides and marks it.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const partsOf = (id) => all(`[data-block="${id}"]`);
const rows = all(".row");
const shownRows = () => rows.filter((row) => !row.hidden);
const rowOf = (id) => rows.find((row) => row.dataset.block === id);
const stage = one(".stage");
let chosen = null;
let pointed = null;

function paint() {
  const current = chosen ?? pointed;
  for (const part of all(".pointed, .chosen")) part.classList.remove("pointed", "chosen");
  for (const part of partsOf(pointed)) part.classList.add("pointed");
  for (const part of partsOf(chosen)) part.classList.add("chosen");
  for (const section of all(".details section")) section.hidden = section.dataset.block !== current;
  one("#hint").hidden = current !== null;
  const stop = rowOf(chosen) ?? shownRows()[0];
  for (const row of rows) {
    row.setAttribute("aria-selected", row.dataset.block === chosen);
    row.tabIndex = row === stop ? 0 : -1;
  }
  const { width, height } = one(".sheet svg").viewBox.baseVal;
  const hole = one(".shape.chosen")?.getAttribute("d");
  one("#veil").setAttribute("d", hole ? `M0,0H${width}V${height}H0Z${hole}` : "");
}

function choose(id, reveal = false) {
  chosen = id;
  paint();
  if (id === null) return;
  rowOf(id).focus();
  const block = one(".shape.chosen").getBoundingClientRect();
  const view = stage.getBoundingClientRect();
  if (reveal && (block.top < view.top || block.bottom > view.bottom)) {
    stage.scrollBy({ top: block.top - view.top - Math.max((view.height - block.height) / 2, 40) });
  }
}

function filter() {
  const least = one("[name=importance]:checked")?.value ?? 1;
  const roles = all("[name=role]:checked").map((input) => input.value);
  for (const row of rows) {
    const { block, role, importance } = row.dataset;
    const out = importance < least || (roles.length > 0 && !roles.includes(role));
    for (const part of partsOf(block)) part.toggleAttribute("hidden", out);
    if (out && block === chosen) chosen = null;
    if (out && block === pointed) pointed = null;
  }
  for (const region of all(".region")) region.hidden = all(".row", region).every((row) => row.hidden);
  one("#count").textContent = shownRows().length;
  paint();
}

async function copy(button) {
  const source = button.parentElement.querySelector("code, pre");
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    getSelection().selectAllChildren(source);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1200);
}

function rowAfter(key) {
  const shown = shownRows();
  const at = shown.indexOf(rowOf(chosen));
  const firsts = shown.filter((row, index) => row.parentElement !== shown[index - 1]?.parentElement);
  return {
    ArrowDown: shown[at + 1],
    ArrowUp: shown[Math.max(at - 1, 0)],
    ArrowRight: firsts.find((row) => shown.indexOf(row) > at),
    ArrowLeft: firsts.findLast((row) => shown.indexOf(row) < at),
    Home: shown[0],
    End: shown.at(-1),
    Enter: shown[Math.max(at, 0)],
    " ": shown[Math.max(at, 0)],
  }[key];
}

for (const area of [stage, one(".tree")]) {
  const blockAt = (event) => event.target.closest("[data-block]")?.dataset.block ?? null;
  // The last block stays in the panel when the pointer leaves it, so that its buttons can be reached.
  area.addEventListener("pointerover", (event) => {
    pointed = blockAt(event) ?? pointed;
    paint();
  });
  area.addEventListener("click", (event) => {
    const id = blockAt(event);
    choose(id === chosen ? null : id, area !== stage);
  });
}
one(".filters").addEventListener("change", filter);
one(".details").addEventListener("click", (event) => event.target.matches(".copy") && copy(event.target));
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    pointed = null;
    return choose(null);
  }
  if (event.altKey || event.ctrlKey || event.metaKey || !event.target.matches("body, .row")) return;
  const row = rowAfter(event.key);
  if (row) {
    event.preventDefault();
    choose(row.dataset.block, true);
  }
});
filter();
