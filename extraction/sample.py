"""What a rendered page teaches: its raw HTML, with every word replaced by the network's label for it."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property
from html import escape
from typing import Self

import numpy as np
from pydantic import BaseModel

from ..data.content.document import Document, count_words
from ..data.content.parts import Paragraph
from ..data.content.reader import meaning_of, readable
from ..data.content.subtrees import BLOCK_TAGS, Subtrees
from ..data.nodes import TEXT, Nodes
from .apply import FRAMES, embeds_in
from .content import MainContent, text_of
from .names import NAMING_ATTRIBUTES, own_names
from .rule import Style
from .styles import BITS, sheets_of, within_reach
from .teasers import PRODUCT_MARK, is_product_page

# In a skeleton, one of these letters stands for each word, and as its `alt` for each picture.
KEPT, DROPPED, TEASER, HIDDEN, UNSURE = "k", "d", "t", "h", "u"
DISPLAY = (
    "data-display"  # the attribute that says how an element was rendered: block or inline, and its traits
)
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
)


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


class SiteSample(BaseModel):
    """It holds the page's tags, class names and ids, but none of its text and none of its addresses."""

    skeleton: str
    frame: set[str]  # the names of the elements around the main content
    scripted: int  # words of the main content that the raw HTML does not have
    headline: str  # a digest of the title and the first heading
    paragraphs: dict[str, int]  # the words of each paragraph of the main content, by its digest
    embeds: set[str] = set()  # as `embeds_in` names them, those that showed no text
    sheets: dict[str, str] = {}
    linked: set[Style] = set()  # what the linked style sheets declare
    proven: set[Style] = set()  # of those and the page's own: the ones that had their effect on some words
    inert: set[Style] = set()  # and the ones that did not

    @classmethod
    def of(cls, document: Document, content: MainContent, own: set[Style], linked: set[Style]) -> Self:
        """`content` is what the network made of `document`, whose CSS declares `own` and `linked`."""
        body, (nodes, _, parts) = document.select(["body"]), content.full()
        table, kept = Subtrees(body), content.kept()
        ours, theirs = _leaves(table), _leaves(nodes)
        pairs = _pair(ours, theirs)
        # The source of a formula is neither shown nor to be dropped.
        whole = meaning_of(nodes).taken
        outcomes = [kept, content.teasers & readable(nodes), whole, readable(nodes)]
        rendered = np.select(outcomes, [KEPT, TEASER, UNSURE, DROPPED], HIDDEN).tolist()
        labels = {row: rendered[pairs[row]] if row in pairs else UNSURE for row in ours}
        # A script may have cut a text into pieces, as a highlighter does, or joined it to others.
        strange = (nodes.text[row] for row in sorted(theirs.keys() - pairs.values()) if kept[row])
        unmatched = "".join(text for text in strange if any(map(str.isalnum, text)))
        said = "".join("".join(text.split()) for row, text in theirs.items() if kept[row])
        others = (row for row in ours if unmatched and row not in pairs)
        rewritten = [row for row in others if "".join(ours[row].split()) in said]
        labels |= {row: KEPT for row in rewritten if len(ours[row]) > 20}
        unexplained = max(1 - sum(len(ours[row]) for row in rewritten) / max(len(unmatched), 1), 0)

        twins = _twins(table, nodes, pairs)
        traits = {row: int(meaning_of(nodes).styled[twin]) for row, twin in twins.items()}
        proven, inert = _test_styles(within_reach(own | linked, body), document, table, labels, traits)
        # What the HTML hides by itself, no selector need drop.
        shows = readable(table.nodes(""))
        labels |= {row: UNSURE for row, label in labels.items() if label == HIDDEN and not shows[row]}
        looks = {row: _look(nodes.display[twins[row]], bits) for row, bits in traits.items()}
        speaks = nodes.tree.total(kept & nodes.is_tag({TEXT})) > 0
        loud = {name for row, name in embeds_in(nodes).items() if speaks[row]}
        headings = (text_of(part) for part in parts if isinstance(part, Paragraph) and part.level)
        head = "<script></script>" * document.scripts + PRODUCT_MARK * is_product_page(document)
        return cls(
            skeleton=head + _skeleton(table, labels, looks),
            frame=_frame(table, labels),
            scripted=round(count_words(unmatched) * unexplained),
            headline=digest(f"{document.title} {next(headings, '')}"),
            paragraphs={digest(text): count_words(text) for text in map(text_of, parts) if text},
            embeds={name for row, name in embeds_in(table).items() if name not in (*loud, *FRAMES)},
            sheets=sheets_of(document),
            linked=linked,
            proven=proven,
            inert=inert,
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
        """Whether two pages say much the same, so that one does not test the other."""
        shared = sum(words for key, words in self.paragraphs.items() if key in other.paragraphs)
        most = max(sum(self.paragraphs.values()), sum(other.paragraphs.values()), 1)
        return shared == most or (self.headline == other.headline and shared > most / 2)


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


def _twins(table: Subtrees, nodes: Nodes, pairs: dict[int, int]) -> dict[int, int]:
    """The rendered row of each shown element above a paired leaf."""
    twins: dict[int, int] = {}
    for row, twin in pairs.items():
        if table.tag[row] == TEXT:
            row, twin = table.parent[row], nodes.parent[twin]
        while row > 0 and row not in twins and table.tag[row] == nodes.tag[twin] and nodes.shown[twin]:
            twins[row] = twin
            row, twin = table.parent[row], nodes.parent[twin]
    return twins


def _look(display: str, traits: int) -> str:
    line = "inline" if display.startswith(("inline", "contents")) else "block"
    return " ".join([line, *(name for name, bit in BITS.items() if traits & bit)]) if traits else line


def _test_styles(
    styles: list[Style], document: Document, table: Subtrees, labels: dict[int, str], traits: dict[int, int]
) -> tuple[set[Style], set[Style]]:
    """The styles that had their effect on some words, and those that failed to."""
    kinds = np.zeros((len(table), 3))
    for row, label in labels.items():
        kinds[row] = label == HIDDEN, label == UNSURE, label not in (HIDDEN, UNSURE)
    hidden, unsure, visible = (table.tree.total(kinds) > 0).T
    proven, inert, tried = set(), set(), set()
    for style in styles:
        for row in filter(None, (table.rows.get(node.mem_id) for node in document.select([style.selector]))):
            if visible[row]:
                (proven if traits.get(row, 0) & BITS[style.trait] else inert).add(style)
            elif unsure[row]:  # a script took the words away, or they are a formula's source
                tried.add(style)
            elif hidden[row] and style.trait == "hidden":
                proven.add(style)
    return proven, inert | (tried - proven)


def _frame(table: Subtrees, labels: dict[int, str]) -> set[str]:
    words = np.zeros((len(table), 2))
    for row, label in labels.items():
        words[row] = count_words(table.text[row]) * np.array([label == KEPT, label == TEASER])
    kept, teasing = table.tree.total(words).T
    around = (kept > 0.9 * kept[0]) | (kept + teasing == 0)
    inside = table.tree.spread(~around, np.logical_or)
    rows = np.flatnonzero(~inside & (table.tree.depth <= 8)).tolist()
    return {name for row in rows if table.tag[row] in BLOCK_TAGS for name in own_names(table, row)}


def _skeleton(table: Subtrees, labels: dict[int, str], looks: dict[int, str]) -> str:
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
            name: given[row] for name, given in (("alt", labels), (DISPLAY, looks)) if row in given
        }
        pieces += [f"<{tag}", *(f' {name}="{escape(value)}"' for name, value in attributes.items()), ">"]
        if tag not in _VOID:
            opened.append(row)
    return "".join(pieces)
