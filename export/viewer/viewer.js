// What the user does: pointing, choosing, filtering and correcting.
const stage = one(".stage");
const partsOf = (number) => all(`[data-block="${number}"]`);
const rowOf = (number) => one(`.row[data-block="${number}"]`);
let shown = []; // the blocks that pass the filters
let chosen = null; // this and the next three are numbers of blocks
let pointed = null;
let place = 0; // from which the arrow keys go on, even if that block has been dropped or filtered out
let detailed;
let joining = false; // whether the next choice is joined to the chosen block
let tabbed = false; // whether the focus was last moved with Tab

function paint() {
  for (const part of all("[data-block]:is(.pointed, .chosen)")) part.classList.remove("pointed", "chosen");
  for (const part of partsOf(pointed)) part.classList.add("pointed");
  for (const part of partsOf(chosen)) part.classList.add("chosen");
  if (detailed !== (chosen ?? pointed)) drawDetails(page.find((detailed = chosen ?? pointed)));
  const stop = rowOf(chosen ?? shown[0]?.number);
  for (const row of all(".row")) {
    row.setAttribute("aria-selected", row.classList.contains("chosen"));
    row.tabIndex = row === stop ? 0 : -1;
  }
  joining &&= chosen !== null;
  document.body.classList.toggle("choosing", chosen !== null && !joining);
  one("#join").setAttribute("aria-pressed", joining);
  one("#joining").hidden = !joining;
  const hole = chosen !== null && !joining && pathOf(page.find(chosen).polygon);
  one("#veil").setAttribute("d", hole ? `M0,0H${width}V${height}H0Z${hole}` : "");
}

function reveal(shape) {
  const [part, view] = [shape, stage].map((element) => element.getBoundingClientRect());
  const shift = (start, end, length) =>
    part[start] < view[start] || part[end] > view[end]
      ? part[start] - view[start] - Math.max((view[length] - part[length]) / 2, 24)
      : 0;
  stage.scrollBy({ top: shift("top", "bottom", "height"), left: shift("left", "right", "width") });
}

function choose(number, scroll = false) {
  if (number !== chosen) one(".details").scrollTop = 0;
  [chosen, place, joining] = [number, number ?? 0, false];
  paint();
  if (number === null) return;
  rowOf(number).focus();
  if (scroll) reveal(one(".shape.chosen"));
}

function clear() {
  const last = rowOf(chosen);
  pointed = null;
  choose(null);
  last?.focus();
}

function filter() {
  const least = one("#least").hidden ? 1 : Number(one("[name=least]:checked").value);
  const roles = all("[name=role]:checked").map((input) => input.value);
  const blocks = page.blocks;
  shown = blocks.filter(({ role, importance }) => (importance ?? 1) >= least && (!roles.length || roles.includes(role)));
  const numbers = new Set(shown.map(({ number }) => number));
  for (const part of all("[data-block]")) part.toggleAttribute("hidden", !numbers.has(Number(part.dataset.block)));
  if (!numbers.has(chosen)) chosen = null;
  if (!numbers.has(pointed)) pointed = null;
  for (const region of all(".region")) region.hidden = all(".row", region).every((row) => row.hidden);
  for (const input of all("[name=role]")) {
    const count = blocks.filter(({ role }) => role === input.value).length;
    input.nextElementSibling.textContent = count;
    input.parentElement.hidden = !count && !input.checked;
  }
  one("#count").textContent = shown.length;
  one("#no-match").hidden = shown.length > 0 || !blocks.length;
  one("#no-blocks").hidden = blocks.length > 0;
  paint();
}

// Shows the result after an edit, with the block `number` chosen.
function redraw(number) {
  const focused = document.activeElement;
  [chosen, place, joining, detailed] = [number, number ?? 0, false, undefined];
  drawPage();
  filter();
  if (!focused.isConnected || focused.disabled || !focused.getClientRects().length) {
    rowOf(chosen ?? (shown.find((block) => block.number > place) ?? shown.at(-1))?.number)?.focus();
  }
}

const edit = (change) => redraw(page.add({ number: detailed, ...change }));

function undo() {
  if (!page.edits.length) return;
  redraw(page.undo());
  if (chosen !== null) reveal(one(".shape.chosen"));
}

function download() {
  const file = new Blob([JSON.stringify(page), "\n"], { type: "application/json" });
  make("a", { href: URL.createObjectURL(file), download: given.download }).click();
  page.atRisk = false;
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

function blockAfter(key, from) {
  const opens = (block, index) => !index || page.regionOf(block) !== page.regionOf(shown[index - 1]);
  const [later, earlier] = [({ number }) => number > from, ({ number }) => number < from];
  return {
    ArrowDown: shown.find(later),
    ArrowUp: shown.findLast(earlier) ?? shown[0],
    ArrowRight: shown.filter(opens).find(later),
    ArrowLeft: shown.filter(opens).findLast(earlier),
    Home: shown[0],
    End: shown.at(-1),
  }[key];
}

// Someone who tabs to a menu or a radio button has only the arrow keys to work it with.
function controlTakes({ target, key }) {
  return tabbed && (target.matches("select, .stage") || (target.type === "radio" && /Left|Right/.test(key)));
}

function take(number, scroll) {
  if (!joining) return choose(number, scroll);
  if (number === null || number === chosen) return choose(chosen);
  edit({ join: number });
}

function onKey(event) {
  const { key, target } = event;
  if (key === "Tab") tabbed = true;
  if (key === "Escape") return joining ? choose(chosen) : clear();
  if (key === "z" && (event.ctrlKey || event.metaKey)) return undo();
  if (event.altKey || event.ctrlKey || event.metaKey || controlTakes(event)) return;
  if ((key === "Enter" || key === " ") && target.matches(".row")) {
    event.preventDefault();
    return take(Number(target.dataset.block), true);
  }
  if (!/^(Arrow|Home$|End$)/.test(key)) return;
  event.preventDefault();
  const block = blockAfter(key, joining ? (pointed ?? chosen) : place);
  if (!block) return;
  if (!joining) return choose(block.number, true);
  pointed = block.number;
  paint();
  rowOf(pointed).focus();
  reveal(one(".shape.pointed"));
}

for (const area of [stage, one(".tree")]) {
  const blockAt = (event) => Number(event.target.closest("[data-block]")?.dataset.block) || null;
  // The last block stays in the panel when the pointer leaves it, so that its buttons can be reached.
  area.addEventListener("pointermove", (event) => {
    if (event.pointerType === "touch" || (blockAt(event) ?? pointed) === pointed) return;
    pointed = blockAt(event);
    paint();
  });
  area.addEventListener("click", (event) => {
    const number = blockAt(event);
    take(number === chosen ? null : number, area !== stage);
  });
}

const actions = {
  undo,
  download,
  close: clear,
  drop: () => edit({ drop: true }),
  cancel: () => choose(chosen),
  join() {
    [chosen, place, pointed, joining] = [detailed, detailed, null, !joining];
    paint();
  },
  "show-all"() {
    one(".filters").reset();
    filter();
  },
};
for (const [id, action] of Object.entries(actions)) one(`#${id}`).addEventListener("click", action);
one("#role").addEventListener("change", ({ target }) => edit({ set: { role: target.value } }));
one("#importance").addEventListener("change", ({ target }) => edit({ set: { importance: Number(target.value) } }));
one(".filters").addEventListener("change", filter);
one(".details").addEventListener("click", ({ target }) => target.matches(".copy") && copy(target));
for (const type of ["pointerover", "click"]) {
  one("#items").addEventListener(type, ({ target }) => {
    const index = target.closest(".item")?.dataset.item;
    for (const shape of all("#item-shapes path")) shape.classList.toggle("pointed", shape.dataset.item === index);
    if (type === "click" && index) reveal(one("#item-shapes .pointed"));
  });
}
document.addEventListener("keydown", onKey);
document.addEventListener("pointerdown", () => (tabbed = false));
// After Back, the browser puts the filters as they were, but only once this script has run.
addEventListener("pageshow", filter);
addEventListener("beforeunload", (event) => page.atRisk && event.preventDefault());
drawPage();
filter();
