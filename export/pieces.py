"""Cutting a paragraph, a listing or a table into pieces that keep to a size as text and as Markdown."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from ..data.content.lines import write_text
from ..data.content.parts import Code, Paragraph, Part, Span, Table, plain
from .markdown import write_markdown

TINY = 50  # characters; less than this says too little to be found

# Each matches up to a place where a piece may end, the best places first.
_SENTENCE = re.compile(
    r"""(?<!\b[A-Z])(?<!\b[DMS][rst])(?<!\bMrs)[.!?…؟।۔]["'”’»)\]]*\s(?![a-zß-ÿа-я])|[。！？][」』”）]*|\n"""
)
_PROSE_BREAKS = (_SENTENCE, re.compile(r"\s|[，、；]"))
_CODE_BREAKS = (re.compile(r"\n"), re.compile(r"\s"))


@dataclass(eq=False)
class Piece:
    part: Part  # as it is written
    spans: list[Span]  # what it stands for: without a repeated header, and with addresses too long to write

    @cached_property
    def length(self) -> int:
        """Of its text."""
        return len(write_text([self.part]).rstrip("\n"))

    @cached_property
    def size(self) -> int:
        """Of its text or its Markdown, whichever is longer."""
        return max(self.length, len(write_markdown([self.part]).rstrip("\n")))

    @property
    def gap(self) -> int:
        """The most that it takes to set it apart from the piece before."""
        return 2 + _indent(self.part)


def cut(part: Part, size: int, room: int) -> Iterator[Piece]:
    """Pieces of at most `size`. The first keeps to `room`, if it can still end at a good place."""
    if _indent(part) > size // 4:
        part = replace(part, containers=())
    if isinstance(part, Table):
        return _cut_table(part, size, room)
    return _cut_code(part, size, room) if isinstance(part, Code) else _cut_paragraph(part, size, room)


def _indent(part: Part) -> int:
    return sum(len(container.marker + container.label) for container in part.containers)


def _cut_paragraph(part: Paragraph, size: int, room: int) -> Iterator[Piece]:
    # A picture counts as one character, so that a run of them can be cut too. A formula has no breaks.
    texts = ["x" * len(span.text) if span.literal else span.text or "\ufffc" for span in part.spans]
    starts = [0, *accumulate(map(len, texts))]

    def piece(start: int, end: int) -> Piece:
        spans = [
            _stretch(part.spans[index], max(start - starts[index], 0), end - starts[index])
            for index in range(bisect_right(starts, start) - 1, bisect_left(starts, end))
        ]
        return Piece(replace(part, spans=[_shortened(span, size // 2) for span in spans]), spans)

    return _cut_text("".join(texts), _PROSE_BREAKS, piece, size, room)


def _stretch(span: Span, start: int, end: int) -> Span:
    text = span.text[start:end]
    return span if text == span.text else span._replace(text=text, literal=False)  # half a formula is text


def _shortened(span: Span, longest: int) -> Span:
    """`span` without the addresses that would leave no room for words."""
    if span.picture and sum(map(len, span.picture)) > longest:
        return Span(span.text, span.row)
    return span._replace(href="") if len(span.href) > longest else span


def _cut_code(part: Code, size: int, room: int) -> Iterator[Piece]:
    def piece(start: int, end: int) -> Piece:
        # Which node holds which line is not known, so the first and the last stand for the listing.
        own = replace(
            part, text=part.text[start:end].rstrip().lstrip("\n"), rows=[part.rows[0], part.rows[-1]]
        )
        return Piece(own if own.text else Paragraph([]), own.spans)

    return _cut_text(part.text, _CODE_BREAKS, piece, size, room)


def _cut_text(
    text: str, breaks: Sequence[re.Pattern[str]], piece: Callable[[int, int], Piece], size: int, room: int
) -> Iterator[Piece]:
    levels = [[*(match.end() for match in pattern.finditer(text)), len(text)] for pattern in breaks]
    start = 0
    while start < len(text):
        for level in (*levels, range(len(text) + 1)):
            ends = level[bisect_right(level, start) : bisect_right(level, start + size)]
            if found := _longest(start, ends, piece, room) or _longest(start, ends, piece, size):
                end = found[0]
                # Rather than leave a scrap, pass the last sentence on to it.
                earlier = ends[: bisect_right(ends, len(text) - TINY)]
                if 0 < len(text) - end < TINY and earlier and earlier[-1] - start >= TINY:
                    found = _longest(start, earlier, piece, found[1].size) or found
                break
        else:  # even one character has too much markup around it
            one = piece(start, start + 1)
            bare = one.part.text if isinstance(one.part, Code) else "".join(span.text for span in one.spans)
            found = start + 1, Piece(Paragraph([Span(bare, one.spans[0].row)]), one.spans)
        start, room = found[0], size
        yield found[1]


def _longest(
    start: int, ends: Sequence[int], piece: Callable[[int, int], Piece], size: int
) -> tuple[int, Piece] | None:
    """The last of `ends` at which the piece from `start` keeps to `size`, and that piece."""
    found, low, high = None, 0, len(ends)
    while low < high:
        middle = (low + high) // 2
        if (tried := piece(start, ends[middle])).size <= size:
            found, low = (ends[middle], tried), middle + 1
        else:
            high = middle
    return found


def _cut_table(part: Table, size: int, room: int) -> Iterator[Piece]:
    head, lines = part.cells[0], part.cells
    # No line is written shorter than this, which bounds the search.
    starts = [0, *accumulate(sum(len(plain(cell)) + 1 for cell in line) for line in lines)]

    def piece(start: int, end: int) -> Piece:
        own = lines[0 if start == 1 else start : end]
        return Piece(replace(part, cells=[head, *lines[start:end]]), Table(own).spans)

    start = 1
    while start < len(lines):
        ends = range(start + 1, bisect_right(starts, starts[start] + size))
        if found := _longest(start, ends, piece, room) or _longest(start, ends, piece, size):
            yield found[1]
        else:
            yield from _cut_line(part, start, size, room)
        start, room = found[0] if found else start + 1, size
    if len(lines) == 1:
        yield from _cut_line(part, 0, size, room)


def _cut_line(part: Table, index: int, size: int, room: int) -> Iterator[Piece]:
    """A line too long for a table, as prose: each cell after the name of its column, if that is short."""
    head = part.cells[0]
    if index == 1:
        yield from _cut_line(part, 0, size, room)
    spans: list[Span] = []
    for name, cell in zip(map(plain, head), part.cells[index], strict=True):
        if cell:
            label = f"{name}: " if index and 0 < len(name) <= size // 4 else ""
            spans += [Span(f"\n{label}", cell[0].row), *cell]
    yield from _cut_paragraph(Paragraph(spans, containers=part.containers), size, room)
