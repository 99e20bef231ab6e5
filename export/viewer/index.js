// Searching the index. Every word must be somewhere on a card.
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const cards = all(".card").map((card) => [card, folded(card.textContent)]);

function search() {
  const words = folded(one("#search").value).split(/\s+/);
  const status = one("[name=status]:checked")?.value ?? "";
  for (const [card, text] of cards) {
    card.hidden = !words.every((word) => text.includes(word)) || (status !== "" && card.dataset.status !== status);
  }
  const count = cards.filter(([card]) => !card.hidden).length;
  one("#found").textContent = count < cards.length ? `${count} shown` : "";
  one("#no-match").hidden = count > 0 || !cards.length;
}

document.addEventListener("input", search);
// After Back, the browser puts the search as it was, but only once this script has run.
addEventListener("pageshow", search);
