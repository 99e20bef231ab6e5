"""A page as a run of passages: paragraphs, rows of tables and lines of code, whatever blocks they are in."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..data.boxes import sizes, union
from ..data.content.parts import Code, Paragraph, Part, Span, Table, strike
from ..data.content.reader import read
from ..data.files import digest
from ..data.nodes import Nodes
from ..data.page import Page
from .noise import RELATIVE_TIME, address_keys

CELL_BORDER = "|"
_PICTURE = "\ufffc"
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_WORD = re.compile(rf"[{_PICTURE}{_UNSPACED}]|[^\s{_PICTURE}{_UNSPACED}]+")
_UNSEEN = str.maketrans("", "", "\xad\u200b\u2060\ufeff")
_POSITION = re.compile(r"\[\d+\]")
_PIXEL = 4  # a picture this small only counts visits
_BACKDROP_SIDE, _BACKDROP_TEXT = (
    64,
    300,
)  # pixels at least, and characters at most, of a background that counts


class Word(NamedTuple):
    """A word, a picture, or a relative time."""

    text: str  # with the white space before it
    key: str  # the same for words that say the same, and for all pictures
    row: int
    href: str = ""
    link: str = ""  # the key of `href`
    picture: tuple[str, str] | None = None  # its address, and the key of that


@dataclass(eq=False)
class PagePassage:
    words: list[Word]
    nodes: Nodes = field(repr=False)
    heading: bool = False

    @cached_property
    def key(self) -> tuple[tuple[str, str], ...]:
        return tuple((word.key + (word.picture[1] if word.picture else ""), word.link) for word in self.words)

    @cached_property
    def text(self) -> str:
        return "".join(word.text for word in self.words).strip()

    @cached_property
    def rows(self) -> list[int]:
        return list(dict.fromkeys(word.row for word in self.words))

    @cached_property
    def holder(self) -> int:
        """The closest element around it that is no part of a line."""
        row = ancestor(self.nodes, self.rows[0], self.rows[-1])
        while row and self.nodes.display[row] == "inline":
            row = int(self.nodes.parent[row])
        return row

    @cached_property
    def path(self) -> str:
        """The tags down to it, which the same field of every item shares."""
        return _POSITION.sub("", self.nodes.xpath[self.holder])

    @cached_property
    def box(self) -> np.ndarray:
        """Folded text is where it would unfold."""
        nodes, row = self.nodes, self.rows[0]
        if shown := [row for row in self.rows if nodes.shown[row]]:
            return union(nodes.extent[shown])
        while row and not nodes.shown[row]:
            row = int(nodes.parent[row])
        return nodes.extent[row] if nodes.shown[row] else nodes.box[row]


def ancestor(nodes: Nodes, row: int, other: int) -> int:
    """The closest node that holds both."""
    end = nodes.tree.end
    while not row <= other < end[row]:
        row = int(nodes.parent[row])
    return row


def read_passages(page: Page, known: dict[str, str]) -> list[PagePassage]:
    """`known` is shared by the versions of a page, as `address_keys` has it."""
    nodes = page.require_nodes("reading its text")
    lines = [(line, part) for part in read(nodes, [0]) for line in _lines(part)]
    spans = [span for line, _ in lines for span in line]
    keys = address_keys(
        page, [span.href for span in spans] + [one.picture[0] for one in spans if one.picture], known
    )
    passages, backdrops = [], _backdrops(nodes)
    for line, part in lines:
        while backdrops and line and backdrops[-1].rows[0] <= line[0].row:
            passages.append(backdrops.pop())
        if words := list(_words(nodes, line, keys)):
            if isinstance(part, Code):  # where indentation has a meaning
                indent = words[0].text.removesuffix(words[0].text.lstrip())
                words[0] = words[0]._replace(key=indent + words[0].key)
            passages.append(PagePassage(words, nodes, isinstance(part, Paragraph) and part.level > 0))
    return passages + backdrops[::-1]


def _lines(part: Part) -> list[list[Span]]:
    if isinstance(part, Code):
        return [[Span(line, part.rows[0])] for line in part.text.split("\n")]
    if isinstance(part, Table):
        rows = [(line, next((cell[0].row for cell in line if cell), None)) for line in part.cells]
        return [
            [span for cell in line for span in (Span(f" {CELL_BORDER} ", row), *cell)][1:]
            for line, row in rows
            if row is not None
        ]
    return [part.spans]


def _words(nodes: Nodes, spans: Sequence[Span], keys: dict[str, str]) -> Iterator[Word]:
    texts = [
        _PICTURE * _counts(nodes, span.row)
        if span.picture
        else span.text.replace(_PICTURE, "").translate(_UNSEEN)
        for span in spans
    ]
    text, ends, last = "".join(texts), list(accumulate(map(len, texts))), 0
    for start, end, is_time in _tokens(text):
        within = spans[bisect_right(ends, start) : bisect_right(ends, end - 1) + 1]
        span, href = within[0], next((span.href for span in within if span.href), "")
        gap, word, last = text[last:start], strike(text[start:end], span.struck), end
        if span.picture:
            address, description = span.picture
            # The reader gives no address for a picture that is written into the page.
            key = keys[address] or digest([nodes.attributes[span.row].get("src", ""), description])
            shown = f"[picture: {description}]" if description else "[picture]"
            yield Word(gap + shown, _PICTURE, span.row, href, keys[href], (address, key))
        else:
            yield Word(gap + word, "some time ago" if is_time else word, span.row, href, keys[href])


def _tokens(text: str) -> Iterator[tuple[int, int, bool]]:
    start = 0
    for time in (*RELATIVE_TIME.finditer(text), None):
        for word in _WORD.finditer(text, start, time.start() if time else len(text)):
            yield *word.span(), False
        if time:
            yield *time.span(), True
            start = time.end()


def _counts(nodes: Nodes, row: int) -> bool:
    left, top, right, bottom = nodes.box[row].tolist()
    return not nodes.visible[row] or max(right - left, bottom - top) > _PIXEL


def _backdrops(nodes: Nodes) -> list[PagePassage]:
    """The pictures that a style sheet paints, the last first. One that grows with a text is left out."""
    tree = nodes.tree
    rows = nodes.background_image & nodes.visible & (sizes(nodes.box).min(1) >= _BACKDROP_SIDE)
    rows &= (
        (tree.total(nodes.characters) <= _BACKDROP_TEXT) & ~nodes.is_image & ~nodes.is_tag({"html", "body"})
    )
    words = (
        Word("[picture]", _PICTURE, row, picture=("", "")) for row in np.flatnonzero(rows)[::-1].tolist()
    )
    return [PagePassage([word], nodes) for word in words]
