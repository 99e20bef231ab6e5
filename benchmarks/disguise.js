// Replaces every word of a page and, with `restyle`, its colours and pictures. The layout stays.
(seed, restyle) => {
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const below = (limit) => Math.floor(random() * limit);
  const letters = "eeeeeettttaaaaooooiiinnnssshhrrrddllccuummwffggyppbvk";
  const wordLike = (word) => {
    if (/^\d+$/.test(word)) return word.replace(/./g, () => below(10));
    if (/\p{Script=Han}/u.test(word)) return word.replace(/./gu, () => String.fromCharCode(0x4e00 + below(3000)));
    const made = Array.from({ length: Math.max(1, word.length - 2 + below(5)) }, () => letters[below(letters.length)]);
    const text = made.join("");
    if (word.length > 1 && word === word.toUpperCase()) return text.toUpperCase();
    return word[0] === word[0].toLowerCase() ? text : text[0].toUpperCase() + text.slice(1);
  };
  const reworded = (text) => text.replace(/\d+|\p{L}+/gu, wordLike);
  const elements = [...document.querySelectorAll("html, body, body *:not(style, script)")];
  for (const element of elements) {
    for (const node of element.childNodes) if (node.nodeType === Node.TEXT_NODE) node.data = reworded(node.data);
    if (element.matches("input, textarea")) {
      element.placeholder = reworded(element.placeholder);
      if (element.type !== "file") element.value = reworded(element.value);
    }
  }
  if (!restyle) return;

  const colour = () => `hsl(${below(360)} ${below(80)}% ${15 + below(70)}%)`;
  const blob = () => `radial-gradient(at ${below(100)}% ${below(100)}%, ${colour()} ${below(25)}%, transparent 30%)`;
  const picture = () => [...Array.from({ length: 6 }, blob), `linear-gradient(${below(360)}deg, ${colour()}, ${colour()})`];
  const turn = 60 + below(240), dark = random() < 0.5;
  const other = (value) => `oklch(from ${value} ${dark ? "calc(1.15 - l)" : "l"} calc(c + 0.03) calc(h + ${turn}) / alpha)`;
  const names = ["color", "background-color", "fill", ...["top", "right", "bottom", "left"].map((side) => `border-${side}-color`)];
  const styles = elements.map((element) => {
    const style = getComputedStyle(element);
    return [names.map((name) => style.getPropertyValue(name)), style.backgroundImage, element.getBoundingClientRect()];
  });
  elements.forEach((element, i) => {
    const set = (name, value) => element.style.setProperty(name, value, "important");
    const [colours, background, box] = styles[i];
    set("transition", "none");
    names.forEach((name, j) => set(name, other(colours[j])));
    if (element.matches("img, video")) set("object-position", "-99999px 0");
    if (element.matches("img, video") || (background.includes("url(") && box.height > 100 && !element.matches("html, body"))) {
      set("background-image", picture().join());
    }
  });
  if (styles[0][0][1] === "rgba(0, 0, 0, 0)" && styles[1]?.[0][1] === "rgba(0, 0, 0, 0)") {
    document.documentElement.style.setProperty("background-color", other("white"), "important");
  }
}
