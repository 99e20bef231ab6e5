// Edits a page in one way, and gives the class "was-edited" to each element that it touches.
// `main` and `noise` are the XPaths of labelled blocks. Every version, the first too, gets a relative time.
async (kind, main, noise, seed) => {
  const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
  const resolve = (paths) =>
    paths
      .map((path) => document.evaluate(path, document, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue)
      .filter((node) => node?.nodeType === Node.ELEMENT_NODE);
  const inSight = (element) => {
    const box = element.getBoundingClientRect();
    if (box.width < 8 || box.height < 8 || box.left < 0 || box.right > innerWidth) return false;
    const scrolled = [];
    for (let one = element; one; one = one.parentElement) scrolled.push([one, one.scrollLeft, one.scrollTop]);
    element.scrollIntoView({ block: "center", behavior: "instant" });
    const now = element.getClientRects()[0];
    const hit = now && document.elementFromPoint(now.left + now.width / 2, now.top + now.height / 2);
    for (const [one, left, top] of scrolled) one.scrollTo({ left, top, behavior: "instant" });
    return element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && element.contains(hit);
  };
  const choose = (roots, wanted) => {
    const all = roots.flatMap((root) => [root, ...root.querySelectorAll("*")]).filter(wanted);
    for (let tries = 0; tries < 40 && all.length; tries++) {
      const element = pick(all);
      if (element instanceof HTMLElement && inSight(element)) return element;
    }
    throw new Error("no place for this edit");
  };
  const textIn = (element, pattern) =>
    [...element.childNodes].find((node) => node.nodeType === Node.TEXT_NODE && pattern.test(node.data) && !/ago/.test(node.data));
  const touch = (...elements) => elements.forEach((element) => element.classList.add("was-edited"));
  const replace = (roots, pattern, by) => {
    const element = choose(roots, (one) => textIn(one, pattern));
    const node = textIn(element, pattern);
    node.data = node.data.replace(pattern, by);
    touch(element);
  };
  const isItem = (element) => {
    const next = element.nextElementSibling;
    const alike = [...element.parentElement.children].filter((other) => other.tagName === element.tagName);
    const texts = [element.innerText?.trim(), next?.innerText?.trim()];
    return alike.length > 2 && alike.includes(next) && texts.every((text) => text?.length > 8) && texts[0] !== texts[1]
      && !getComputedStyle(element).display.startsWith("inline") && element.tagName !== "TD" && content.some((root) => root.contains(next));
  };
  const banner = () => {
    const element = document.createElement("site-banner"); // a new tag, so that no XPath changes
    element.style.cssText = "display: block; padding: 24px; background: #fde68a; color: #000; font: 16px sans-serif";
    element.textContent = "We use cookies to improve your experience. Accept all, or manage your settings.";
    document.documentElement.insertBefore(element, document.body);
  };

  const content = resolve(main), word = /\p{L}{4,}/u;
  const host = choose(content, (one) => textIn(one, word));
  const time = host.appendChild(document.createTextNode(` ${kind === "time" ? 6 : 5} minutes ago`));
  const edits = {
    none() {},
    time() {},
    banner,
    classes() {
      const rename = (rules) => {
        for (const rule of rules) {
          if (rule.selectorText) rule.selectorText = rule.selectorText.replace(/\.(?=[a-zA-Z_-])/g, ".v2-");
          rename(rule.cssRules ?? []);
        }
      };
      for (const sheet of document.styleSheets) try { rename(sheet.cssRules); } catch {}
      // The old names stay too, for the style sheets that a script may not read.
      for (const element of document.querySelectorAll("[class]")) {
        element.setAttribute("class", [...element.classList].flatMap((name) => [`v2-${name}`, name]).join(" "));
      }
    },
    "other text": () => replace(resolve(noise), word, "Harbour"),
    word: () => replace(content, word, "harbour"),
    "word and banner"() {
      edits.word();
      banner();
    },
    figure: () => replace(content, /\d/, (digit) => (+digit + 3) % 10),
    link() {
      const link = choose(content, (one) => one.matches("a[href^=http]") && one.innerText.trim());
      link.href = "https://example.org/elsewhere";
      touch(link);
    },
    async picture() {
      const image = choose(content, (one) => one.tagName === "IMG" && one.width >= 80 && one.height >= 60);
      const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
      const context = canvas.getContext("2d");
      for (let i = 0; i < 30; i++) {
        context.fillStyle = `hsl(${i * 47} 50% ${30 + i}%)`;
        context.fillRect((i * 53) % image.width, (i * 31) % image.height, image.width / 2, image.height / 2);
      }
      const { width, height } = getComputedStyle(image);
      Object.assign(image.style, { width, height });
      image.closest("picture")?.querySelectorAll("source").forEach((source) => source.remove());
      image.removeAttribute("srcset");
      image.src = canvas.toDataURL();
      await image.decode().catch(() => {});
      touch(image);
    },
    order() {
      const item = choose(content, isItem), next = item.nextElementSibling;
      next.after(item);
      touch(item, next);
    },
    "new item"() {
      const item = choose(content, isItem), copy = item.cloneNode(true);
      const walker = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) walker.currentNode.data = walker.currentNode.data.replace(/\p{L}{4,}/gu, (old) => [...old].reverse().join(""));
      copy.querySelectorAll("a[href]").forEach((link) => (link.href = "https://example.org/new"));
      item.after(copy);
      touch(copy);
    },
    "lost item"() {
      const item = choose(content, (one) => isItem(one) && !one.contains(time));
      item.style.setProperty("display", "none", "important"); // it keeps its XPath, by which the old box is found
      touch(item);
    },
  };
  await edits[kind]();
}
