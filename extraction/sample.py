"""What a rendered page teaches: its raw HTML, with every word replaced by the network's label for it."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from html import escape
from typing import Self

import numpy as np
from pydantic import BaseModel

from ..data.content.document import Document, count_words
from ..data.content.parts import Paragraph, Part, Table, plain
from ..data.content.reader import readable
from ..data.content.subtrees import BLOCK_TAGS, Subtrees
from ..data.nodes import TEXT, Nodes
from .names import NAMING_ATTRIBUTES, own_names

# In a skeleton, one of these letters stands for each word, and as its `alt` for each picture.
KEPT, DROPPED, HIDDEN, UNSURE = "k", "d", "h", "u"
DISPLAY = "data-display"  # the attribute that says how an element was rendered: block or inline
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
)


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


def text_of(item: Part) -> str:
    return " ".join((plain(item.spans) if isinstance(item, Table) else item.text).split())


class SiteSample(BaseModel):
    """It holds the page's tags, class names and ids, but none of its text and none of its addresses."""

    skeleton: str
    frame: set[str]  # the names of the elements around the main content
    scripted: int  # words of the main content that the raw HTML does not have
    headline: str  # a digest of the first heading
    paragraphs: dict[str, int]  # the words of each paragraph of the main content, by its digest

    @classmethod
    def of(cls, document: Document, nodes: Nodes, roots: Sequence[int], items: list[Part]) -> Self:
        """`roots` are the main content among the rendered `nodes`, and `items` are what they read as."""
        table = Subtrees(document.select(["body"]))
        shown = readable(nodes)
        chosen = np.zeros(len(nodes), bool)
        chosen[list(roots)] = True
        kept = nodes.tree.spread(chosen, np.logical_or) & shown
        ours, theirs = _leaves(table), _leaves(nodes)
        pairs = _pair(ours, theirs)
        # A script may have cut a text into pieces, as a highlighter does, or joined it to others.
        unmatched = [row for row in theirs.keys() - pairs.values() if kept[row]]
        whole = "".join("".join(text.split()) for row, text in theirs.items() if kept[row])
        labels, rewritten = {}, 0
        for row, text in ours.items():
            if (twin := pairs.get(row)) is not None:
                labels[row] = KEPT if kept[twin] else DROPPED if shown[twin] else HIDDEN
            elif unmatched and "".join(text.split()) in whole:
                labels[row], rewritten = KEPT if len(text) > 20 else UNSURE, rewritten + len(text)
            else:
                labels[row] = UNSURE
        unmatched_text = "".join(nodes.text[row] for row in unmatched)
        unexplained = max(1 - rewritten / max(len(unmatched_text), 1), 0)
        headings = (text_of(item) for item in items if isinstance(item, Paragraph) and item.level)
        return cls(
            skeleton="<script></script>" * document.scripts
            + _skeleton(table, labels, _displays(table, nodes, pairs)),
            frame=_frame(table, [row for row, label in labels.items() if label == KEPT]),
            scripted=round(count_words(unmatched_text) * unexplained),
            headline=digest(next(headings, document.title)),
            paragraphs={digest(text): count_words(text) for text in map(text_of, items) if text},
        )

    @cached_property
    def document(self) -> Document:
        return Document(self.skeleton)

    @cached_property
    def table(self) -> Subtrees:
        return Subtrees(self.document.select(["body"]))

    def similarity(self, other: "SiteSample") -> float:
        """From 0 to 1, how much of their frames two pages share."""
        return (len(self.frame & other.frame) + 1) / (len(self.frame | other.frame) + 1)

    def is_copy_of(self, other: "SiteSample") -> bool:
        """Whether two pages say much the same, so that one neither tests the other nor shows repeats."""
        shared = sum(words for key, words in self.paragraphs.items() if key in other.paragraphs)
        most = max(sum(self.paragraphs.values()), sum(other.paragraphs.values()), 1)
        return shared / most > (0.5 if self.headline == other.headline else 0.9)


def tally(table: Subtrees, labels: str) -> np.ndarray:
    """[N] in a skeleton's table, each row's words and pictures that have one of `labels`."""
    marked = (
        text or attributes.get("alt", "")
        for text, attributes in zip(table.text, table.attributes, strict=True)
    )
    return np.array([sum(map(text.count, labels)) if text else 0 for text in marked])


def _leaves(table: Subtrees | Nodes) -> dict[int, str]:
    """What each text node says, and the name of each picture, by row."""
    leaves = {}
    for row, (tag, text) in enumerate(zip(table.tag, table.text, strict=True)):
        if tag == TEXT and (words := text.split()):
            leaves[row] = " ".join(words)
        elif tag == "img":
            leaves[row] = "\0" + table.attributes[row].get("alt", "")
    return leaves


def _pair(ours: dict[int, str], theirs: dict[int, str]) -> dict[int, int]:
    """Match the raw leaves to the rendered ones by their text, as scripts may have moved and wrapped them."""
    pairs: dict[int, int] = {}
    contexts: list[Callable[[list[str], int], Hashable]] = [
        lambda texts, at: tuple(texts[at : at + 3]),
        lambda texts, at: tuple(texts[at : at + 2]),
        lambda texts, at: tuple(texts[at + 1 : at + 3]),
        lambda texts, at: texts[at + 1],
    ]
    for context in contexts:
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, (leaves, taken) in enumerate(((ours, set(pairs)), (theirs, set(pairs.values())))):
            texts = ["", *leaves.values(), ""]
            for at, row in enumerate(leaves):
                if row not in taken:
                    groups[context(texts, at)][side].append(row)
        for left, right in groups.values():
            if len(left) == len(right):
                pairs.update(zip(left, right, strict=True))
    return pairs


def _displays(table: Subtrees, nodes: Nodes, pairs: dict[int, int]) -> dict[int, str]:
    displays: dict[int, str] = {}
    for row, twin in pairs.items():
        if table.tag[row] == TEXT:
            row, twin = table.parent[row], nodes.parent[twin]
        while row > 0 and row not in displays and table.tag[row] == nodes.tag[twin] and nodes.shown[twin]:
            displays[row] = "inline" if nodes.display[twin].startswith(("inline", "contents")) else "block"
            row, twin = table.parent[row], nodes.parent[twin]
    return displays


def _frame(table: Subtrees, kept: list[int]) -> set[str]:
    marked = np.zeros(len(table))
    marked[kept] = [count_words(table.text[row]) for row in kept]
    share = table.tree.total(marked) / max(marked.sum(), 1)
    around = (share > 0.9) | (share == 0)
    inside = table.tree.spread(~around, np.logical_or)
    rows = np.flatnonzero(~inside & (table.tree.depth <= 8)).tolist()
    return {name for row in rows if table.tag[row] in BLOCK_TAGS for name in own_names(table, row)}


def _skeleton(table: Subtrees, labels: dict[int, str], displays: dict[int, str]) -> str:
    pieces: list[str] = []
    opened: list[int] = []
    for row in range(1, len(table)):
        while opened and opened[-1] != table.parent[row]:
            pieces.append(f"</{table.tag[opened.pop()]}>")
        if (tag := table.tag[row]) == TEXT:
            pieces.append(f"{labels.get(row)} " * count_words(table.text[row]))
            continue
        own = table.attributes[row]
        attributes = {name: own[name] for name in ("id", "class", *NAMING_ATTRIBUTES) if name in own}
        attributes |= {name: "" for name in ("href", "open") if name in own}
        if own and not attributes:
            attributes["title"] = ""  # it is enough to know that it had some
        attributes |= {
            name: given[row] for name, given in (("alt", labels), (DISPLAY, displays)) if row in given
        }
        pieces += [f"<{tag}", *(f' {name}="{escape(value)}"' for name, value in attributes.items()), ">"]
        if tag not in _VOID:
            opened.append(row)
    return "".join(pieces)
