"""The parts that readable content is made of, and how they are laid out as lines."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Span(NamedTuple):
    """Words in one style, a picture, or the space or line feed between two of those."""

    text: str
    row: int
    href: str = ""
    bold: bool = False
    italic: bool = False
    code: bool = False
    picture: tuple[str, str] | None = None  # address and description, either of which may be ""

    def gap_before(self, other: "Span", gap: str) -> "Span":
        """The white space between this span and the next, in the styles that they share."""
        href = self.href if self.href == other.href and gap == " " else ""
        marks = (self.bold and other.bold, self.italic and other.italic, self.code and other.code)
        return Span(gap, self.row, href, *marks) if gap == " " else Span(gap, self.row)


class Container(NamedTuple):
    """A list item or a quotation."""

    row: int
    parent: int  # the row of the list
    marker: str  # "- ", "3. " or "> "


@dataclass(eq=False)
class _Placed:
    containers: tuple[Container, ...]  # outermost first
    cell: int  # the row of the closest table cell around it, or -1


@dataclass(eq=False)
class Paragraph(_Placed):
    spans: list[Span]
    level: int = 0  # 1 to 6 inside h1 to h6

    @cached_property
    def text(self) -> str:
        return plain(self.spans)


@dataclass(eq=False)
class Code(_Placed):
    rows: list[int]
    text: str
    language: str

    @property
    def spans(self) -> list[Span]:
        return [Span("", row) for row in self.rows]


@dataclass(eq=False)
class Table(_Placed):
    cells: list[list[list[Span]]]  # rows of equal length

    @property
    def spans(self) -> list[Span]:
        return [span for line in self.cells for cell in line for span in cell]


Item = Paragraph | Code | Table


def plain(spans: Iterable[Span]) -> str:
    lines = "".join(span.text for span in spans).split("\n")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def integer(attribute: str, default: int) -> int:
    """The whole number that an attribute starts with, as HTML reads it."""
    match = re.match(r"\s*([0-9]{1,8})", attribute)
    return int(match[1]) if match else default


def lay_out(items: Iterable[Item], write: Callable[[Item], str], quote: str = "> ") -> str:
    """What `write` makes of each item, behind the markers and indents of its lists and quotations."""

    def indent(containers: Iterable[Container]) -> str:
        return "".join(quote if one.marker == "> " else " " * len(one.marker) for one in containers)

    lines: list[str] = []
    before: tuple[Container, ...] = ()
    for item in items:
        if not (text := write(item)):
            continue
        now = item.containers
        shared = sum(a == b for a, b in zip(before, now, strict=False))
        opened = now[shared:]
        if lines and not _adjoins(before[shared:], opened, nested=shared > 0):
            lines.append(indent(now[:shared]).rstrip())
        markers = "".join(quote if one.marker == "> " else one.marker for one in opened)
        first, *rest = text.split("\n")
        lines.append(indent(now[:shared]) + markers + first)
        lines += [indent(now) + line if line else indent(now).rstrip() for line in rest]
        before = now
    return "".join(line + "\n" for line in lines)


def _adjoins(closed: tuple[Container, ...], opened: tuple[Container, ...], nested: bool) -> bool:
    """Whether a list item can follow without a blank line: after its sibling, or to open an inner list."""
    if not opened or opened[0].marker == "> ":
        return False
    if closed:
        return closed[0].parent == opened[0].parent and closed[0].marker != "> "
    return nested and opened[0].marker in ("- ", "1. ")
