"""Other products on a product's page, known by their form. Neither path takes them for its content."""

import re
from collections.abc import Iterator

import numpy as np

from ..data.content.document import Document, count_words
from ..data.content.subtrees import Subtrees
from ..data.nodes import Nodes
from .names import sounds_like_boilerplate

PRODUCT_MARK = '<meta property="og:type" content="product">'
_DECLARED = 'meta[property="og:type"][content*="product" i]:not([content*="group"]), body.single-product'
_LINKED = re.compile(r'"@type"\s*:\s*"(?:[^"]*/)?Product"')
_PRICE = re.compile(r"[$£¥€₠-₿৳฿]\s*\d|\d\s*[$£¥€₠-₿৳฿]")
_PRICE_NAMES = re.compile("price|money", re.IGNORECASE)
_NO_PAGE = re.compile(r"^(?:#|javascript:|$)|\.(?:jpe?g|png|gif|webp|avif|svg)(?:$|\?)", re.IGNORECASE)
_CARD_WORDS = 80
_TITLE_WORDS = 12  # that a list of cards may have before them
_STEPS = 12  # up the tree


def is_product_page(document: Document) -> bool:
    """Whether the page says that it is about one product."""
    return (
        sum(len(_LINKED.findall(text)) for text in document.linked_data) == 1
        or document.has(_DECLARED)
        or len(document.select(['[itemtype$="/Product"]'])) == 1
    )


def teaser_lists(table: Nodes | Subtrees) -> list[int]:
    """The row of each list of cards, with its title. A card has a price, and a linked picture and name."""
    if "img" not in table.tag:
        return []
    links = {
        row: address
        for row, tag in enumerate(table.tag)
        if tag == "a" and not _NO_PAGE.search(address := table.attributes[row].get("href", ""))
    }
    return _Teasers(table, links).lists() if links else []


class _Teasers:
    def __init__(self, table: Nodes | Subtrees, links: dict[int, str]) -> None:
        self.table, self.links, self.end = table, links, table.tree.end.tolist()
        own = [
            (
                count_words(text),
                tag == "img",
                tag == "h1",
                bool(_PRICE.search(text) or _PRICE_NAMES.search(attributes.get("class", ""))),
            )
            for tag, text, attributes in zip(table.tag, table.text, table.attributes, strict=True)
        ]
        # [N] each, for the whole subtree.
        self.words, self.pictures, self.titles, self.prices = table.tree.total(np.array(own)).T.tolist()

    def lists(self) -> list[int]:
        named: dict[str, list[int]] = {}
        for row, address in self.links.items():
            named.setdefault(address, []).extend([row] if self.words[row] else [])
        cards = {
            address: card
            for row, address in self.links.items()
            if self.pictures[row] and (card := self._card(row, named[address][:_STEPS]))
        }
        counts = self.table.tree.total(np.bincount([*{*cards.values()}], minlength=len(self.words)))
        return sorted({found for card in cards.values() if (found := self._list(card, counts))})

    def _card(self, picture: int, names: list[int]) -> int:
        for row in self._upwards(picture):
            if self.words[row] > _CARD_WORDS:
                break
            if self.prices[row] and any(row <= name < self.end[row] for name in names):
                return row
        return 0

    def _list(self, card: int, counts: np.ndarray) -> int:
        """One card alone is a list only where its name says so. In a form, cards are the product's parts."""
        found = 0
        for row in self._upwards(card):
            own = self.table.attributes[row]
            if self.table.tag[row] == "form" and counts[row] > 1:
                return 0
            if not found:
                name = f"{self.table.tag[row]} {own.get('id', '')} {own.get('class', '')}"
                if self.words[row] > counts[row] * _CARD_WORDS:
                    break
                found = row if counts[row] > 1 or sounds_like_boilerplate(name) else 0
            elif self.words[row] > self.words[found]:
                before = count_words(" ".join(self.table.text[row:found]))
                is_title = self.words[row] - self.words[found] <= min(before + 2, _TITLE_WORDS)
                return row if is_title and self.prices[row] == self.prices[found] else found
        return found

    def _upwards(self, row: int) -> Iterator[int]:
        """`row` and its nearest ancestors, short of one that holds the page's own title."""
        for _ in range(_STEPS):
            if row <= 0 or self.titles[row]:
                return
            yield row
            row = int(self.table.parent[row])
