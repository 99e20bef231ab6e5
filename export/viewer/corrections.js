// The user's corrections are a list of edits to the result. They name blocks by number, and hold no text.
class Corrections {
  constructor(result, numbers, key) {
    Object.assign(this, { original: result, numbers, key });
    try {
      this.edits = JSON.parse(localStorage.getItem(key)) ?? [];
    } catch {
      this.edits = []; // storage is switched off
    }
    this.atRisk = false; // whether leaving the page would lose edits
    this.replay();
  }

  get blocks() {
    return this.regions.flatMap((region) => region.blocks);
  }

  find(number) {
    return this.blocks.find((block) => block.number === number);
  }

  regionOf(block) {
    return this.regions.find((region) => region.blocks.includes(block));
  }

  // An edit is { number } with one of `set`, `join` and `drop`. Gives the number of the block that comes of it.
  add(edit) {
    this.edits.push(edit);
    this.store();
    return this.apply(edit);
  }

  // Gives the number of the block that the last edit was made to.
  undo() {
    const { number } = this.edits.pop();
    this.store();
    this.replay();
    return number;
  }

  toJSON() {
    const plain = (region) => ({ ...region, blocks: region.blocks.map(({ number, ...block }) => block) });
    return { ...this.original, regions: this.regions.map(plain) };
  }

  replay() {
    this.regions = structuredClone(this.original.regions);
    this.blocks.forEach((block, index) => (block.number = this.numbers[index]));
    for (const edit of this.edits) this.apply(edit);
  }

  apply({ number, set, join, drop }) {
    const block = this.find(number);
    if (join) return this.join(block, this.find(join));
    if (drop) this.remove(block);
    return Object.assign(block, set).number;
  }

  // The joined block has the role, importance and region of `block`.
  join(block, other) {
    const [first, second] = block.number < other.number ? [block, other] : [other, block];
    const region = this.regionOf(block);
    const [stays, goes] = region === this.regionOf(other) ? [first, second] : [block, other];
    // Overlays lie over the page, so they take no room from its blocks.
    const layer = this.regions.filter(({ role }) => (role === "overlay") === (region.role === "overlay"));
    const others = layer.flatMap(({ blocks }) => blocks).filter((each) => each !== block && each !== other);
    const lists = ["nodes", "items", "controls"].filter((name) => first[name] || second[name]);
    Object.assign(stays, {
      ...joinedShape(first, second, others),
      ...Object.fromEntries(lists.map((name) => [name, [...(first[name] ?? []), ...(second[name] ?? [])]])),
      role: block.role,
      importance: block.importance,
      score: Math.min(first.score, second.score),
      text: [first.text, second.text].filter(Boolean).join("\n\n"),
    });
    this.remove(goes);
    this.fit(region);
    return stays.number;
  }

  remove(block) {
    const region = this.regionOf(block);
    region.blocks = region.blocks.filter((each) => each !== block);
    if (region.blocks.length) this.fit(region);
    else this.regions = this.regions.filter((each) => each !== region);
  }

  fit(region) {
    region.box = around(region.blocks.map(({ box }) => box));
    region.polygon = rectangle(region.box);
  }

  store() {
    try {
      if (this.edits.length) localStorage.setItem(this.key, JSON.stringify(this.edits));
      else localStorage.removeItem(this.key);
      this.atRisk = false;
    } catch {
      this.atRisk = this.edits.length > 0;
    }
  }
}
