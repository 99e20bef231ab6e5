"use strict";
const collator = new Intl.Collator(undefined, { numeric: true });

// The first click sorts from low to high, and the next the other way. Empty cells stay at the end.
function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const cell = (row) => row.cells[heading.cellIndex].textContent.trim();
  const compare = heading.cellIndex ? (a, b) => parseFloat(a) - parseFloat(b) : collator.compare;
  body.append(...[...body.rows].sort((a, b) => !cell(a) - !cell(b) || sign * compare(cell(a), cell(b))));
}

function showWorst(menu) {
  const section = menu.closest("section");
  const place = (page) => JSON.parse(page.dataset.places)[menu.value] ?? Infinity;
  for (const page of [...section.querySelectorAll("article")].sort((a, b) => place(a) - place(b))) {
    page.hidden = place(page) === Infinity;
    section.append(page);
  }
}

document.addEventListener("click", ({ target }) => target.matches("th button") && sortBy(target.parentElement));
document.addEventListener("change", ({ target }) => showWorst(target));
