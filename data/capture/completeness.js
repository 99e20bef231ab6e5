// Signs that a document is not yet, or not all of, the page.
const LITTLE_TEXT = 300; // characters of content, below which a page is sparse
const SURROUNDINGS = "nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo], [role=complementary]";
const MOUNTS = "main, [role=main], article, #root, #app, #main, #content, #__next, #__nuxt, #___gatsby, app-root";
const PICTURES = "img, svg, canvas, video, audio, iframe, frame, object, embed, input, select, textarea";
const SKELETONS = "[aria-busy=true], [class*=skeleton i], [class*=shimmer i]";
const SPINNERS = "[role=progressbar]:not([aria-valuenow]), progress:not([value]), :is([class*=spinner i], [class*=loading i], [class*=loader i]):not([class*=lazy i])";
const WAIT_WORDS = "loading|fetching|please wait|one moment|just a moment|laden|lädt|wird geladen|bitte warten|chargement|cargando|carregando|caricamento|ładowanie|загрузка|加载中|正在加载|載入中|読み込み中|로딩";
// Alone or before an ellipsis, so that "Loading docks" is content.
const WAITING = new RegExp(`^\\W*(${WAIT_WORDS})([\\s.…!,\\d%]*|.{0,40}(\\.\\.|…|please wait)[\\s.!]*)$`, "i");
const NEEDS_SCRIPT = /(enable|turn on|requires?) javascript|javascript (is )?(required|disabled|enabled)/i;

const ownText = (element) => textsOf(element).map((node) => node.data).join(" ").trim();

function shown(element, opacityProperty = true) {
  while (getComputedStyle(element).display === "contents") element = parentOf(element);
  const { width, height, right, bottom } = element.getBoundingClientRect();
  const placed = width > 1 && height > 1 && right + scrollX > 0 && bottom + scrollY > 0;
  return placed && element.checkVisibility({ opacityProperty, visibilityProperty: true });
}

function inside(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return Boolean(element);
}

// The [top, bottom] of each text and picture that scrolls with `box`, in pixels of its content.
function rowsIn(box) {
  const [rows, origin] = [[], box === root() ? -scrollY : box.getBoundingClientRect().top - box.scrollTop];
  const pinned = (element, style) => element !== box && (style.position === "fixed" || style.position === "sticky");
  for (const [element] of walk(box === root() ? document.documentElement : box, pinned)) {
    if (!element.matches(PICTURES) && !ownText(element)) continue;
    const { top, bottom } = element.getBoundingClientRect();
    if (bottom > top) rows.push([top - origin, bottom - origin]);
  }
  return rows.sort((one, other) => one[0] - other[0]);
}

function sheetsUnder(sheet, active) {
  active &&= !sheet.disabled && matchMedia(sheet.media.mediaText || "all").matches;
  try {
    const rules = [...sheet.cssRules];
    const imported = rules.filter((rule) => rule.styleSheet).flatMap((rule) => sheetsUnder(rule.styleSheet, active));
    return [{ url: sheet.href, active, rules }, ...imported];
  } catch {
    return [{ url: sheet.href, active, rules: null }]; // of another origin, or not loaded
  }
}

const allSheets = () =>
  [...document.styleSheets, ...document.adoptedStyleSheets].flatMap((sheet) => sheetsUnder(sheet, !sheet.ownerNode?.relList?.contains("alternate")));

Object.assign(pagecut, {
  // Whether something that takes room on the page has yet to arrive. A tracking pixel takes none.
  arriving() {
    const unloaded = [...document.querySelectorAll("link[rel=stylesheet i][href]:not([disabled])")].some((link) => !link.sheet && matchMedia(link.media || "all").matches);
    const images = [...document.images].filter((image) => !image.complete && !/^[01]$/.test(image.getAttribute("width") ?? image.style.width.replace("px", "")));
    const frames = [...document.querySelectorAll("iframe[src^=http], iframe[src^='/']")].filter((frame) => frame.contentDocument?.URL === "about:blank");
    return document.readyState === "loading" || unloaded || images.some((image) => image.checkVisibility()) || frames.some((frame) => shown(frame));
  },

  // What stands where content should be: nothing ("empty"), a sign that says "loading", or something that is
  // merely "busy". Until the page is `settled`, transparent content counts, as it may be about to fade in.
  placeholder(scripted, settled) {
    const content = [];
    let [letters, sign, busy, spinner, notice] = [0, false, false, false, false];
    for (const [element, style] of walk()) {
      const text = ownText(element);
      const around = () => element.closest(SURROUNDINGS);
      if (text.length < 80 && WAITING.test(text) && !element.closest("a, button, pre, code, td")) sign ||= !around() && shown(element);
      else if (text.length < 200 && NEEDS_SCRIPT.test(text)) notice ||= shown(element);
      else if (element.matches(SKELETONS)) sign ||= !element.textContent.trim() && !around() && shown(element);
      else if (element.matches(SPINNERS) && !element.textContent.trim()) spinner ||= !around() && shown(element);
      if (!text && style.animationIterationCount === "infinite") busy ||= !around() && shown(element);
      if (letters >= LITTLE_TEXT) {
        if (!scripted) return null; // no more will come, and the page has content
      } else if ((text || element.matches(PICTURES) || style.backgroundImage.includes("url(")) && shown(element, settled)) {
        content.push(element);
        if (!around() && (text.length > 25 || !element.closest("a") || element.closest(MOUNTS))) letters += text.length;
      }
    }
    const sparse = letters < LITTLE_TEXT;
    if (!sparse) return sign || spinner ? { kind: sign ? "loading" : "busy", sparse } : null;
    if (sign || spinner) return { kind: "loading", sparse };
    const mounts = [...document.querySelectorAll(MOUNTS)];
    const vacant = (mount) => !content.some((element) => inside(element, (up) => up === mount));
    const empty = content.length ? letters < LITTLE_TEXT / 3 && (notice || (scripted && mounts.some(vacant))) : scripted || mounts.length > 0;
    const below = !settled && pageScrolls(); // scrolling may yet bring the content
    return empty || busy ? { kind: empty && !below ? "empty" : "busy", sparse } : null;
  },

  // Whether a list places its rows by hand, and has them for only a small part of its height.
  placesFewRows() {
    const lists = new Map();
    for (const [element, style] of rendered()) {
      if (style.position !== "absolute" || !element.parentElement) continue;
      if (!lists.has(element.parentElement)) lists.set(element.parentElement, []);
      lists.get(element.parentElement).push(element);
    }
    return [...lists].some(([list, rows]) => {
      if (rows.length < 8 || rows.length < list.childElementCount - 2) return false;
      const boxes = rows.filter((row) => row.textContent.trim() && shown(row)).map((row) => row.getBoundingClientRect());
      const tops = [...new Set(boxes.map((box) => Math.round(box.top)))].sort((one, other) => one - other);
      const span = tops.at(-1) - tops[0];
      return tops.length >= 5 && list.offsetHeight > 2 * span + innerHeight;
    });
  },

  // Whether a long blank stretch of the page, or of a box that scrolls, fills with rows when it is scrolled to.
  async fillsOnScroll() {
    const scrolls = ([element, style]) => /auto|scroll/.test(style.overflowY) && element.clientHeight > 100 && element.scrollHeight > 3 * element.clientHeight;
    const boxes = rendered().filter(scrolls).map(([element]) => element);
    for (const box of [...new Set([root(), ...boxes])].slice(0, 6)) {
      const screen = Math.min(box.clientHeight, innerHeight);
      let [reached, start, end] = [0, 0, 0];
      for (const [top, bottom] of [...rowsIn(box), [box.scrollHeight, 0]]) {
        if (top - reached > end - start) [start, end] = [reached, top];
        reached = Math.max(reached, bottom);
      }
      if (end - start < screen) continue;
      const before = box.scrollTop;
      jump(box, (start + end - screen) / 2);
      let filled = false;
      for (const stop = performance.now() + 250; !filled && performance.now() < stop; ) {
        await painted();
        filled = rowsIn(box).filter(([top, bottom]) => top > start && bottom < end).length >= 3;
      }
      jump(box, before);
      for (let frames = filled ? 15 : 1; frames--; ) await painted(); // a list may draw its rows after a delay
      if (filled) return true;
    }
    return false;
  },

  styleSheets: () => allSheets().filter(({ url }) => url).map(({ url, active, rules }) => ({ url, active, readable: rules !== null })),

  // How many rules the page has, and the share of its class attributes that they name, null without any.
  // `unreadable` is the text of the sheets that scripts may not read.
  styling(unreadable) {
    const css = allSheets().flatMap(({ active, rules }) => (active && rules) || []).map((rule) => rule.cssText).join("") + unreadable;
    const known = new Set(css.match(/\.(?:[\w-]|\\.|[^\0-\x7f])+/g));
    const lists = new Map([...document.querySelectorAll("body [class]:not([class=''])")].map(({ classList }) => [classList.value, [...classList]]));
    const named = [...lists.values()].filter((names) => names.some((name) => known.has(`.${CSS.escape(name)}`)));
    return { rules: css.split("{").length - 1, named: lists.size ? named.length / lists.size : null };
  },
});
