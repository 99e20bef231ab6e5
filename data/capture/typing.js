// Keeps what the user has typed into their own page out of its picture.
const BUTTONS = "[type=checkbox], [type=radio], [type=submit], [type=reset], [type=button], [type=image]";
const INVISIBLE = { color: "transparent", "-webkit-text-fill-color": "transparent", "text-shadow": "none" };
const isField = (element) => element.matches(`textarea, input:not(${BUTTONS}, [type=hidden], [type=range], [type=color])`);

Object.assign(pagecut, {
  // Blank every filled field: a framework copies what is typed into `value`, where it looks like the page's own.
  // Gives what was surely typed, each as [text, whether it is a password], but no search: results repeat that.
  maskFields() {
    const typed = [];
    let masked = false;
    for (const [element] of rendered()) {
      const field = isField(element);
      if (field ? !element.value && !element.validity.badInput : !element.isContentEditable) continue;
      restyle(element, INVISIBLE);
      masked = true;
      const searches = element.matches("[type=search], [role=searchbox], [name=q], [name=s], [name*=query i], [name*=search i], [role=search] *, search *");
      const used = element.matches(":focus, :autofill, :user-valid, :user-invalid") || element.value !== element.defaultValue;
      if (used && !searches && !element.readOnly) typed.push([(field ? element.value : element.innerText ?? "").trim(), element.type === "password"]);
    }
    if (masked) {
      adopt("::selection { color: transparent !important; text-shadow: none !important }");
      finishAnimations(rendered(), true);
    }
    return typed;
  },

  // Blank the text that a regular expression finds, without a change to the DOM.
  maskText(pattern) {
    const [wanted, highlight] = [new RegExp(pattern, "g"), new Highlight()];
    for (const [element] of rendered())
      for (const node of textsOf(element))
        for (const { index, 0: found } of node.data.matchAll(wanted))
          highlight.add(new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + found.length }));
    if (!highlight.size) return;
    adopt("::highlight(pagecut) { color: transparent !important; text-shadow: none !important }");
    CSS.highlights.set("pagecut", highlight);
    undo.push(() => CSS.highlights.delete("pagecut"));
  },
});
