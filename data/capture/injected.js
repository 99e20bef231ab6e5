// Runs in an isolated world, which the page's scripts can neither see nor tamper with.
// Saved MHTML runs no callbacks, so what is called on it must wait for nothing.
// typing.js and completeness.js share this scope.
const undo = [];
const unseen = new Set(); // elements that may be waiting to be scrolled to
const revealed = new Set();
const closedRoots = new Map(); // by host; only the protocol can find them
let onlyViewport = false;
let leftAt = {}; // how the reader had scrolled, as `Screen` in recording.py has it
const root = () => document.scrollingElement ?? document.documentElement;
const parentOf = (element) => element.assignedSlot ?? element.parentElement ?? element.getRootNode().host;
const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);
const scopesOf = (elements) => [document, ...elements.map(([element]) => shadowOf(element)).filter(Boolean)];
const textsOf = (element) => [...element.childNodes, ...(shadowOf(element)?.childNodes ?? [])].filter((node) => node.nodeType === Node.TEXT_NODE);
const faded = (style) => style.opacity < 0.05 || style.visibility === "hidden";
const jump = (target, top, left) => target.scrollTo({ top, left, behavior: "instant" });
const DIALOG = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";

// Every rendered element with its style, through shadow roots. `skip` leaves out one and all that it holds.
function* walk(top = document.documentElement, skip = () => false) {
  const stack = top ? [top] : [];
  while (stack.length) {
    const element = stack.pop();
    const style = getComputedStyle(element);
    if (style.display === "none" || skip(element, style)) continue;
    yield [element, style];
    if (element.localName === "svg" || style.contentVisibility === "hidden") continue;
    if (element.localName === "details" && !element.open) continue;
    for (const parent of [element, shadowOf(element)])
      for (let child = parent?.lastElementChild; child; child = child.previousElementSibling) stack.push(child);
  }
}

const rendered = () => [...walk()];

function restyle(element, properties) {
  const before = element.getAttribute("style");
  undo.push(() => {
    element.style.cssText = before ?? "";
    element.getAttribute("style"); // or Chromium writes the attribute back after it is removed
    if (before === null) element.removeAttribute("style");
    else element.setAttribute("style", before);
  });
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value, "important");
}

// Add rules to the document and its shadow roots, which leaves no trace in the DOM.
function adopt(rules) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`@layer { ${rules} }`); // where `!important` beats that of the page
  const scopes = scopesOf(rendered());
  for (const scope of scopes) scope.adoptedStyleSheets.push(sheet);
  undo.push(() => {
    root().getBoundingClientRect(); // what was undone so far takes effect under these rules
    for (const scope of scopes) scope.adoptedStyleSheets = scope.adoptedStyleSheets.filter((other) => other !== sheet);
  });
}

function finishAnimations(elements, borrowed) {
  for (const animation of scopesOf(elements).flatMap((scope) => scope.getAnimations())) {
    if (animation.timeline && animation.timeline !== document.timeline) {
      // One that follows its element through the window would leave all but the first screen at its start.
      const { effect } = animation;
      if (onlyViewport || !animation.timeline.subject || !effect) continue;
      animation.effect = null;
      undo.push(() => (animation.effect = effect));
      continue;
    }
    const endless = animation.effect.getComputedTiming().endTime === Infinity;
    const rate = animation.playbackRate;
    if (borrowed && (animation.playState === "paused" || !rate)) continue;
    if (!endless && rate) animation.finish();
    else if (!borrowed) animation.cancel();
    else {
      animation.playbackRate = 0;
      undo.push(() => (animation.playbackRate = rate));
    }
  }
}

const pageScrolls = () => root().scrollHeight > innerHeight * 1.1;

// The element that holds the page's content, where the window itself has nothing to scroll.
function container(elements) {
  if (pageScrolls()) return null;
  let best = null;
  let most = 0;
  for (const [element, style] of elements) {
    if (style.overflowY === "visible" || element === document.documentElement || element === root()) continue;
    const [width, height] = [element.clientWidth / innerWidth, element.clientHeight / innerHeight];
    // Hidden overflow is a scroll lock only on a wrapper of the whole page.
    const scrolls = style.overflowY === "auto" || style.overflowY === "scroll";
    if (scrolls ? width < 0.4 || height < 0.5 : width < 0.9 || height < 0.9) continue;
    const hidden = element.scrollHeight - element.clientHeight;
    if (hidden < 50 || hidden * width <= most || element.closest(DIALOG) || element.localName === "textarea") continue;
    if (element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) [best, most] = [element, hidden * width];
  }
  return best;
}

// Dialogs lock scrolling by fixing the body, or a wrapper of the page, to the window.
function unlock(elements) {
  if (pageScrolls()) return;
  for (const [element, style] of elements) {
    if (style.position !== "fixed" || element.closest(DIALOG) || faded(style)) continue;
    const wraps = element.offsetWidth >= innerWidth * 0.9 && element.offsetHeight > innerHeight * 1.1;
    if (wraps || element === document.body || element === document.documentElement)
      restyle(element, { position: "absolute", top: "0" });
  }
}

// Make the container and its ancestors taller by what it hides. The window keeps its size, and so does 100vh.
function unfold(scroller) {
  const [top, hidden] = [scroller.scrollTop, scroller.scrollHeight - scroller.clientHeight];
  undo.push(() => jump(scroller, top));
  jump(scroller, 0);
  const changes = [];
  for (const child of scroller.children) {
    const { height, position } = getComputedStyle(child);
    if (position !== "fixed" && child.offsetHeight >= scroller.clientHeight / 2) changes.push([child, { height }]);
  }
  for (let element = scroller; element; element = parentOf(element)) {
    const { height, position } = getComputedStyle(element);
    const taller = { "min-height": `${parseFloat(height) + hidden}px` };
    changes.push([element, position === "fixed" ? { ...taller, position: "absolute" } : taller]);
  }
  for (const change of changes) restyle(...change);
  const box = scroller.getBoundingClientRect();
  leftAt = { scrolled: top, pane: [box.left, box.top, box.right, box.bottom], grown: hidden };
}

// A picture of the whole page shows, below the first screen, things that scrolling never would.
function adjustFixed(element, style) {
  if (style.position !== "fixed" || element.offsetParent) return;
  const box = element.getBoundingClientRect();
  const fills = box.width >= innerWidth * 0.95 && box.height >= innerHeight * 0.95;
  if (box.top >= innerHeight - 1 && box.height > 0) restyle(element, { opacity: "0" });
  else if (fills && style.zIndex < 0 && !element.textContent.trim())
    restyle(element, { "min-height": `${root().scrollHeight}px` });
}

// Show what only scrolling would, so that one picture holds the whole page.
function spread(elements, main) {
  for (const element of revealed) {
    let floats = false; // such as a back-to-top button, which belongs to the scrolled state
    for (let up = element; up && !floats; up = parentOf(up)) floats = getComputedStyle(up).position === "fixed";
    if (!floats && faded(getComputedStyle(element))) restyle(element, { opacity: "1", visibility: "visible", transform: "none" });
  }
  // Chromium paints neither of these outside the window.
  for (const [element] of elements.filter(([, style]) => style.contentVisibility === "auto"))
    restyle(element, { "content-visibility": "visible", contain: "content" });
  for (const [element] of elements.filter(([, style]) => style.backgroundAttachment.includes("fixed")))
    restyle(element, { "background-attachment": "scroll" });
  if (!main) return;
  const [top, left] = [scrollY, scrollX];
  undo.unshift(() => jump(window, top, left));
  leftAt = { scrolled: top };
  jump(window, 0, 0);
  unlock(elements);
  const folded = container(elements);
  if (folded) unfold(folded);
  for (const [element, style] of elements) adjustFixed(element, style);
}

const painted = (timeout = 250) =>
  new Promise((done) => {
    requestAnimationFrame(() => setTimeout(done));
    setTimeout(done, timeout);
  });

let scroller;
let watched;
Object.assign(pagecut, {
  info() {
    const refresh = document.querySelector("meta[http-equiv=refresh i]")?.content ?? "";
    return {
      url: location.href,
      title: document.title,
      type: document.contentType,
      ready: document.readyState === "complete",
      elements: document.getElementsByTagName("*").length,
      blank: !document.head?.firstChild && !document.body?.firstChild,
      root: (document.querySelector("#webkit-xml-viewer-source-xml > *") ?? document.documentElement)?.localName,
      forwards: /^\s*[0-3](\.\d*)?\s*[;,]\s*\S/.test(refresh),
    };
  },

  loadImages() {
    const lazy = (scope) => [...scope.querySelectorAll("img[loading=lazy i], iframe[loading=lazy i]")];
    for (const element of scopesOf(rendered()).flatMap(lazy)) {
      const before = element.getAttribute("loading");
      undo.push(() => element.setAttribute("loading", before));
      element.loading = "eager";
    }
  },

  loadingFonts: () => document.fonts.status === "loading",

  loadingImages: () => [...document.images].some((image) => !image.complete),

  // Note what `scrollDown` will scroll and what it may reveal. `deferred` content is laid out only in sight.
  prepareScroll() {
    const elements = rendered();
    unlock(elements);
    scroller = container(elements) ?? root();
    for (const [element, style] of elements)
      if (faded(style) && element.getBoundingClientRect().top > innerHeight / 2) unseen.add(element);
    return { height: scroller.scrollHeight, deferred: elements.some(([, style]) => style.contentVisibility === "auto") };
  },

  // Scroll down as a reader would, from `top` for a second at most.
  async scrollDown(top, limit) {
    const screen = Math.min(scroller.clientHeight, innerHeight);
    const end = () => Math.min(scroller.scrollHeight, limit) - screen;
    for (const stop = performance.now() + 1000; top < end() && performance.now() < stop; ) {
      top = Math.min(top + screen * 0.75, end());
      jump(scroller, top);
      await painted();
      const inSight = [...unseen].filter((element) => {
        const box = element.getBoundingClientRect();
        return box.top <= innerHeight && box.bottom >= 0;
      });
      if (inSight.length) await painted(); // observers are told after the frame is drawn
      if (inSight.some((element) => element.getAnimations().length)) finishAnimations([], true);
      for (const element of inSight)
        if (!faded(getComputedStyle(element)) && unseen.delete(element)) revealed.add(element);
    }
    return { top, bottom: top >= end(), height: scroller.scrollHeight };
  },

  scrollHeight: () => scroller.scrollHeight,

  async scrollToTop() {
    jump(scroller, 0);
    await painted();
  },

  // Bring the document to rest in the state that is captured. `restore` takes every change back.
  freeze({ main, live, borrowed, viewport }) {
    if (!document.documentElement) return null;
    onlyViewport = viewport;
    const elements = rendered();
    finishAnimations(elements, borrowed);
    if (borrowed && !viewport) {
      // The picture is taken without scroll bars, after an instant in a tiny window that must set off nothing.
      const bars = innerWidth > root().clientWidth ? "* { scrollbar-width: none !important }" : "";
      adopt(`*, ::before, ::after { transition: none !important } ${bars}`);
    }
    const changes = undo.length;
    // Where scripts ran, these hold their source as text, which Chromium paints once scripts are off.
    for (const [element] of borrowed ? [] : elements)
      if (element.localName === "noscript" && (live || (!element.firstElementChild && /<[a-z]/i.test(element.textContent))))
        restyle(element, { display: "none" });
    if (!viewport) spread(elements, main);
    if (undo.length > changes + (main && !viewport)) finishAnimations(elements, borrowed); // the transitions just set off
    return { width: innerWidth, height: innerHeight, hidden: root().scrollHeight - innerHeight, leftAt };
  },

  // Start to note whether anything moves, in every frame that is drawn. `moved` gives the answer.
  watch() {
    const width = innerWidth;
    const elements = rendered().map(([element]) => element);
    const sample = elements.filter((_, index) => index % Math.ceil(elements.length / 2000) === 0);
    const layout = () => sample.map((element) => element.getBoundingClientRect()).map((box) => [box.x, box.y, box.width, box.height].map(Math.round)).join();
    const first = layout();
    const state = (watched = { moved: false, look: () => (state.moved ||= layout() !== first) });
    const again = () => {
      if (watched !== state) return;
      // Chromium shrinks the window for an instant to take a picture beyond it, which may restart animations.
      finishAnimations([], true);
      if (innerWidth !== width || !state.look()) requestAnimationFrame(again);
    };
    requestAnimationFrame(again);
  },

  moved() {
    const moved = watched.look();
    watched = null;
    return moved;
  },

  // Let nothing follow the window, so that a scrolled view shows what the whole picture has at that place.
  unpin() {
    const elements = rendered();
    for (const [element, style] of elements) {
      if (style.position === "sticky") restyle(element, { position: "relative", inset: "auto", transition: "none" });
      else if (style.position === "fixed" && !element.offsetParent && !(style.zIndex < 0))
        restyle(element, { opacity: "0", transition: "none" });
    }
    restyle(document.documentElement, { "scroll-snap-type": "none" });
  },

  scroll: (top) => jump(window, top),

  // Wait until a frame that has just come into the window has been drawn.
  async shown() {
    for (const timeout of [1000, 100, 100]) await painted(timeout);
  },

  monospaceWidth() {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.font = "1000px monospace";
    return pen.measureText("i").width;
  },

  addClosedRoot: (shadow) => void closedRoots.set(shadow.host, shadow),

  restore() {
    watched = null;
    while (undo.length) undo.pop()();
  },

  // The styles that matter to text, by XPath, of elements that have no box now but may be unfolded.
  unrendered() {
    const names = ["display", "opacity", "position", "clip", "clip-path", "left", "font-size", "font-family"];
    names.push("white-space", "vertical-align", "text-decoration-line", "user-select");
    const found = {};
    let left = 3000;
    const stack = [[document.documentElement, "/html[1]", false, "visible"]];
    while (stack.length && left > 0) {
      const [element, path, boxless, inherited] = stack.pop();
      if (element.matches("head, script, style, svg, math, select, nav, footer, dialog, [role=dialog], [role=menu]")) continue;
      const style = getComputedStyle(element);
      const { visibility } = style;
      const none = boxless || style.display === "none";
      if (none && !boxless && element.textContent.trim().length < 20) continue;
      if (none && left--) {
        const own = visibility === inherited ? names : [...names, "visibility"];
        found[path] = own.map((name) => `${name}:${style.getPropertyValue(name)}`).join(";");
      }
      const shut = none || element.matches("details:not([open]), [hidden=until-found]");
      const seen = new Map();
      for (let child = element.firstElementChild; child; child = child.nextElementSibling) {
        seen.set(child.localName, (seen.get(child.localName) ?? 0) + 1);
        stack.push([child, `${path}/${child.localName}[${seen.get(child.localName)}]`, shut, visibility]);
      }
    }
    return found;
  },

  // RGBA of any CSS colours, by drawing them.
  colours(values) {
    const pen = new OffscreenCanvas(values.length, 1).getContext("2d", { willReadFrequently: true });
    values.forEach((value, x) => {
      pen.fillStyle = "transparent";
      pen.fillStyle = value;
      pen.fillRect(x, 0, 1, 1);
    });
    const { data } = pen.getImageData(0, 0, values.length, 1);
    return values.map((_, x) => [...data.slice(4 * x, 4 * x + 4)]);
  },
});
