"""The one reader of DOM subtrees, rendered or raw. Every format draws on it, so they all agree."""

import re
import weakref
from collections.abc import Iterator, Sequence
from itertools import groupby
from urllib.parse import quote

import numpy as np

from ..nodes import HEADING_TAGS, TEXT, Nodes
from .grids import CELL_TAGS, gather_tables
from .parts import Code, Container, Paragraph, Part, Span, integer

_CODE_TAGS = ("code", "kbd", "samp", "tt")
_SAME_LINE = ("inline", "contents", "none", "ruby", "math")
_DEEPEST = 8  # lists and quotations; Markdown parsers give up on much more
_LIVE_ADDRESS = re.compile(r"(https?|ftp)://|mailto:|tel:|file:///(?![/\\])", re.IGNORECASE)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_LANGUAGE = re.compile(r"\blang(?:uage)?-([\w+#-]+)")
_SPACES = re.compile(r"\s+")
_READERS: "weakref.WeakKeyDictionary[Nodes, _Reader]" = weakref.WeakKeyDictionary()


def printable(text: str) -> str:
    """`text` without the control characters that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "", text)


def live_address(address: str) -> str:
    """`address` with awkward characters percent-encoded; "" if following it could run code."""
    if not _LIVE_ADDRESS.match(address):
        return ""
    return quote(address, safe="%/:?#@!$&'*+,;=[]", errors="ignore")


def readable(nodes: Nodes) -> np.ndarray:
    """[N] the nodes that may be exported: what is shown, and the white space and breaks between."""
    tree, shown = nodes.tree, nodes.shown
    is_text = nodes.is_tag({TEXT})
    unrendered = np.array([display == "none" for display in nodes.display])
    gone = ~shown & (unrendered | _placed_apart(nodes) | nodes.is_tag({"button", "::before", "::after"}))
    # Long lines of code and far columns of a table are out of sight only until they are scrolled to.
    scrolls = nodes.is_tag({"pre"}) & shown
    scrolls |= nodes.is_tag(CELL_TAGS) & ~shown & nodes.visible[nodes.parent]
    blank = np.array([text.isspace() for text in nodes.text])
    leaves = is_text & (blank | tree.spread(scrolls, np.logical_or)) | nodes.is_tag({"br"})
    leaves &= ~tree.spread(gone, np.logical_or)
    return tree.total(leaves | nodes.visible) > 0


def _placed_apart(nodes: Nodes) -> np.ndarray:
    return np.array([position in ("absolute", "fixed") for position in nodes.position])


def read(nodes: Nodes, roots: Sequence[int]) -> list[Part]:
    """What the subtrees at `roots` say, in that order: a block, an item of one, or any other nodes."""
    if nodes not in _READERS:
        _READERS[nodes] = _Reader(weakref.proxy(nodes))  # so that the reader goes when its nodes do
    return _READERS[nodes].read(roots)


class _Reader:
    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        tree, is_tag = nodes.tree, nodes.is_tag
        letters = tree.total(nodes.characters)
        drop_cap = nodes.floating & (letters == 1)
        breaks = np.array([not display.startswith(_SAME_LINE) for display in nodes.display]) & ~drop_cap
        breaks &= ~is_tag({"::before", "::after", "br"})
        marks = {
            "box": breaks,
            "link": is_tag({"a"}),
            "bold": is_tag({"b", "strong"}),
            "italic": is_tag({"i", "em"}),
            "code": is_tag(_CODE_TAGS),
            "pre": is_tag({"pre"}),
            "heading": is_tag(HEADING_TAGS),
            "container": is_tag({"li", "blockquote"}),
            "cell": is_tag(CELL_TAGS),
            "drop_cap": drop_cap,
            "word": np.array([display.startswith("inline-") for display in nodes.display]) & (letters > 1),
        }
        # For each mark and row: the closest node with that mark, from the row itself upwards, or -1.
        self._above = {name: tree.nearest(marked).tolist() for name, marked in marks.items()}
        self._events = readable(nodes) & (breaks | nodes.is_image | is_tag({TEXT, "br"}))
        self._events |= breaks & ~_placed_apart(nodes) & ~nodes.floating  # even an empty box ends a line
        self._boxes, self._sizes = nodes.box.tolist(), nodes.font_size.tolist()
        self._numbers: dict[int, int] = {}
        self._chains: dict[int, tuple[Container, ...]] = {-1: ()}

    def read(self, roots: Sequence[int]) -> list[Part]:
        end = self.nodes.tree.end
        rows = [
            row for root in roots for row in (root + np.flatnonzero(self._events[root : end[root]])).tolist()
        ]
        parts: list[Part] = []
        for pre, run in groupby(rows, self._above["pre"].__getitem__):
            run = list(run)
            parts += self._paragraphs(run) if pre < 0 else self._code(pre, run)
        return gather_tables(self.nodes, parts)

    def _paragraphs(self, rows: list[int]) -> Iterator[Paragraph]:
        nodes, above = self.nodes, self._above
        spans: list[Span] = []
        last = -1  # the row of the latest word or picture
        gap = ""  # the white space since then
        broken = False  # whether a box has begun since then
        for row in rows:
            tag = nodes.tag[row]
            text = _SPACES.sub(" ", printable(nodes.text[row])) if tag == TEXT else ""
            words = text.strip()
            broken |= above["box"][row] == row
            if tag == "br":
                gap = gap.strip(" ") + "\n"
            elif text.startswith(" "):
                gap = gap or " "
            if not words and not nodes.is_image[row]:
                continue
            span = self._span(row, words)
            if spans:
                broken |= above["box"][row] != above["box"][last]
                if len(gap) > 1 or (broken and not self._continues(last, row)):
                    yield self._paragraph(spans)
                    spans = []
                elif gap or broken or self._apart(spans[-1], span):
                    spans.append(spans[-1].gap_before(span, gap or " "))
            spans.append(span)
            last, gap, broken = row, " " if text.endswith(" ") else "", False
        if spans:
            yield self._paragraph(spans)

    def _span(self, row: int, words: str) -> Span:
        above, attributes = self._above, self.nodes.attributes
        link = above["link"][row]
        href = live_address(attributes[link].get("href", "")) if link >= 0 else ""
        if words:
            return Span(
                words, row, href, above["bold"][row] >= 0, above["italic"][row] >= 0, above["code"][row] >= 0
            )
        alt = attributes[row].get("alt") or attributes[row].get("aria-label", "")
        src = live_address(attributes[row].get("src", "")) if self.nodes.tag[row] == "img" else ""
        return Span("", row, href, picture=(src, " ".join(printable(alt).split())))

    def _continues(self, last: int, row: int) -> bool:
        """Whether two boxes make one line of text to the eye, as the parts of a byline do."""
        if any(
            self._above[mark][last] != self._above[mark][row] for mark in ("container", "cell", "heading")
        ):
            return False
        a, b, em = self._boxes[last], self._boxes[row], self._sizes[row]
        level = abs(a[1] - b[1]) < em / 3 and abs(a[3] - b[3]) < em / 3 and 0 < a[3] - a[1] < 2 * em
        return level and -1 <= max(b[0] - a[2], a[0] - b[2]) < 2 * em

    def _apart(self, before: Span, after: Span) -> bool:
        """Whether boxes or margins keep two words apart that have no space between them in the source."""
        if not (before.text[-1:] + after.text[:1]).isalnum() or self._above["drop_cap"][before.row] >= 0:
            return False
        if self._above["word"][before.row] != self._above["word"][after.row]:
            return True
        a, b = self._boxes[before.row], self._boxes[after.row]
        distance = max(b[0] - a[2], a[0] - b[2], b[1] - a[3] + self._sizes[after.row] / 4)
        return a[3] > a[1] and b[3] > b[1] and distance > self._sizes[after.row] / 5

    def _paragraph(self, spans: list[Span]) -> Paragraph:
        row = spans[0].row
        heading = self._above["heading"][row]
        level = int(self.nodes.tag[heading][1]) if heading >= 0 else 0
        return Paragraph(spans, level, containers=self._containers(row), cell=self._above["cell"][row])

    def _code(self, pre: int, rows: list[int]) -> Iterator[Code]:
        nodes, box = self.nodes, self._above["box"]
        parts, last = [], rows[0]
        for row in rows:
            if text := "\n" if nodes.tag[row] == "br" else printable(nodes.text[row]):
                # Highlighters often give each line a box of its own in place of a line feed.
                if (
                    parts
                    and box[row] != box[last]
                    and not parts[-1].endswith("\n")
                    and (text[0] != "\n" or box[row] != pre)
                ):
                    parts.append("\n")
                parts.append(text)
                last = row
        if text := "".join(parts).rstrip().lstrip("\n"):
            near = (pre, *nodes.tree.children[pre][:2], nodes.parent[pre])
            language = _LANGUAGE.search(" ".join(nodes.attributes[row].get("class", "") for row in near))
            place = {"containers": self._containers(pre), "cell": self._above["cell"][pre]}
            yield Code(rows, text, language[1] if language else "", **place)

    def _containers(self, row: int) -> tuple[Container, ...]:
        """The list items and quotations around `row`, outermost first."""
        nodes, nearest = self.nodes, self._above["container"]
        unknown = [nearest[row]]
        while unknown[-1] not in self._chains:
            unknown.append(nearest[nodes.parent[unknown[-1]]] if unknown[-1] else -1)
        chain = self._chains[unknown.pop()]
        for inner in reversed(unknown):
            container = Container(inner, int(nodes.parent[inner]), self._marker(inner))
            chain = self._chains[inner] = (*chain, container)[:_DEEPEST]
        return chain

    def _marker(self, row: int) -> str:
        nodes, parent = self.nodes, self.nodes.parent[row]
        if nodes.tag[row] != "li":
            return "> "
        if nodes.tag[parent] != "ol":
            return "- "
        if row not in self._numbers:
            children = nodes.tree.children[parent]
            items = (item for item in children if nodes.tag[item] == "li" and nodes.display[item] != "none")
            start = integer(nodes.attributes[parent].get("start", ""), 1)
            self._numbers |= {item: number for number, item in enumerate(items, start)}
        return f"{self._numbers.get(row, 1)}. "
