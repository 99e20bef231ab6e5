// Drawing the corrected result: the list, the outlines, the page's summary and one block's details.
const given = JSON.parse(one("#given").textContent);
const page = new Corrections(given.result, given.numbers, given.key);
const { width, height } = given.result;

const colourOf = (block) => given.colours[block.role] ?? given.turns[block.number % given.turns.length];
const marks = (block) => ({ "data-block": block.number, style: `--c:${colourOf(block)}` });
const percent = (part, whole) => `${(100 * part) / whole}%`;
const size = ([left, top, right, bottom]) => [right - left, bottom - top];

function row(block) {
  const dots = [1, 2, 3].map((level) => make("i", { class: level <= block.importance ? "on" : "" }));
  return make(
    "div",
    { class: "row", role: "treeitem", ...marks(block) },
    make("span", { class: "number" }, block.number),
    make("b", {}, block.role ?? "block"),
    make("span", { class: "snippet", dir: "auto" }, block.text.slice(0, 80).replace(/^ *- /gm, "")),
    block.importance && make("span", { class: "dots", role: "img", "aria-label": `importance ${block.importance}` }, dots),
  );
}

function branch({ role, blocks }, index) {
  const name = role ?? `region ${index + 1}`;
  return make(
    "div",
    { class: "region", role: "treeitem", "aria-expanded": true, "aria-label": name },
    make("h2", {}, name),
    make("div", { role: "group" }, blocks.map(row)),
  );
}

function drawOutlines() {
  // Overlays and small blocks lie on top, so that every block can be pointed at.
  const floating = new Set(page.regions.flatMap(({ role, blocks }) => (role === "overlay" ? blocks : [])));
  const extent = ({ box }) => size(box)[0] * size(box)[1];
  const stacked = page.blocks.sort((a, b) => floating.has(a) - floating.has(b) || extent(b) - extent(a));
  fill(one("#shapes"), [
    stacked.map((block) => make("path", { class: "shape", d: pathOf(block.polygon), ...marks(block) })),
    page.regions.map(({ polygon }) => make("path", { class: "bounds", d: pathOf(polygon) })),
  ]);
  const blockTag = (block) => {
    const tag = make("span", { class: "tag", ...marks(block) }, block.role ?? block.number);
    Object.assign(tag.style, { left: percent(block.box[0], width), top: percent(block.box[1], height) });
    return tag;
  };
  const regionTag = ({ role, box }) => {
    const style = `right:${percent(width - box[2], width)};top:${percent(box[1], height)}`;
    return role && make("span", { class: "tag bounds", style }, role);
  };
  fill(one("#tags"), [page.blocks.map(blockTag), page.regions.map(regionTag)]);
}

function drawSummary() {
  const areas = new Map();
  for (const { role, polygon } of page.blocks) if (role) areas.set(role, (areas.get(role) ?? 0) + areaOf(polygon));
  const ranked = [...areas].sort((a, b) => b[1] - a[1]);
  const total = ranked.reduce((sum, [, area]) => sum + area, 0);
  const share = ([role, area]) =>
    make(
      "div",
      { class: "share", style: `--c:${given.colours[role]}` },
      make("span", {}, role),
      make("i", { style: `width:${percent(area, ranked[0][1])}` }),
      make("small", {}, `${area < total / 100 ? "<1" : Math.round((100 * area) / total)}%`),
    );
  fill(one("#shares"), total ? [make("h3", {}, "Area by role"), ranked.map(share)] : []);
  one("#region-count").textContent = page.regions.length;
  for (const count of all(".block-count")) count.textContent = page.blocks.length;
}

function drawPage() {
  fill(one(".tree"), page.regions.map(branch));
  drawOutlines();
  drawSummary();
  one("#least").hidden = !page.blocks.some(({ importance }) => importance);
  one("#undo").disabled = !page.edits.length;
  one("#edits").textContent = page.edits.length ? counted(page.edits.length, "change") : "";
}

function copyable(name, value, label = name) {
  const button = make("button", { class: "copy", "aria-label": `Copy ${label}` }, "Copy");
  return make("div", { class: "locator" }, make("span", {}, name), make("code", {}, value), button);
}

// One XPath and one selector for all the nodes, or for all those in each frame or shadow root.
function locators(nodes, of) {
  const groups = new Map();
  for (const node of nodes) {
    const hosts = JSON.stringify(node.within ?? []);
    (groups.get(hosts) ?? groups.set(hosts, []).get(hosts)).push(node);
  }
  return [...groups.values()].map((group) => {
    // No selector matches a text node, and its parent's would take in more than was meant.
    const selectable = group.every(({ css, xpath }) => css && !/\/text\(\)\[\d+\]$/.test(xpath));
    return make(
      "div",
      { class: "node" },
      (group[0].within ?? []).map((host) => copyable("Inside", host.xpath, `XPath of the host of ${of}`)),
      copyable("XPath", group.map(({ xpath }) => xpath).join(" | "), `XPath of ${of}`),
      selectable && copyable("CSS", group.map(({ css }) => css).join(", "), `CSS of ${of}`),
    );
  });
}

// Its content is made when it is first opened, as a block may have thousands of nodes or items.
function folded(attributes, summary, content) {
  const fold = make("details", attributes, make("summary", {}, summary));
  fold.addEventListener("toggle", () => fold.append(make("div", {}, content())), { once: true });
  return fold;
}

function item({ box, nodes = [], text }, index) {
  const summary = [make("small", {}, index + 1), make("span", { dir: "auto" }, text.slice(0, 200) || "No text")];
  return folded({ class: "item", "data-item": index }, summary, () => [
    text && make("pre", {}, text),
    copyable("Box", `[${box.join(", ")}]`, `box of item ${index + 1}`),
    locators(nodes, `item ${index + 1}`),
  ]);
}

function drawDetails(block) {
  const section = one("#block");
  const items = block?.items ?? [];
  const outline = ({ box }, index) => make("path", { d: pathOf(rectangle(box)), "data-item": index });
  fill(one("#item-shapes"), items.map(outline));
  section.hidden = !block;
  one("#hint").hidden = Boolean(block);
  if (!block) return;
  const [wide, high] = size(block.box);
  const region = page.regionOf(block).role;
  section.dataset.number = block.number;
  for (const part of [section, one("#item-shapes")]) part.style.setProperty("--c", colourOf(block));
  const facts = {
    number: block.number,
    name: block.role ?? "block",
    place: region ? `in ${region}` : "",
    score: block.score.toFixed(2),
    size: `${wide} × ${high}`,
    text: block.text,
  };
  for (const [name, value] of Object.entries(facts)) one(`#${name}`).textContent = value;
  one("#role").value = block.role ?? "";
  one("#importance").value = block.importance ?? "";
  one("#join").disabled = page.blocks.length < 2;
  one(".text").hidden = !block.text;
  one(".crop").setAttribute("viewBox", [block.box[0], block.box[1], wide, Math.min(high, wide * 0.6)].join(" "));
  one(".crop").style.maxWidth = `${wide}px`;
  fill(one("#items"), items.length ? [make("h3", {}, counted(items.length, "item")), items.map(item)] : []);
  const eachNode = () => block.nodes.map((node, index) => locators([node], `node ${index + 1}`));
  fill(one("#locators"), [
    copyable("Box", `[${block.box.join(", ")}]`, "box"),
    locators(block.nodes, "the whole block"),
    block.nodes.length > 1 && folded({ class: "nodes" }, `Each of its ${block.nodes.length} nodes`, eachNode),
  ]);
}
