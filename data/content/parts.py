"""What a block says: a flat run of paragraphs, code and tables, whatever they were read from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Span(NamedTuple):
    """Words in one style, a picture, or the space or line feed between two of those."""

    text: str
    row: int  # of its node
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


@dataclass(eq=False, kw_only=True)
class _Placed:
    containers: tuple[Container, ...] = ()  # outermost first
    cell: int = -1  # the row of the closest table cell around it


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


Part = Paragraph | Code | Table


def plain(spans: Iterable[Span]) -> str:
    lines = "".join(span.text for span in spans).split("\n")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def integer(attribute: str, default: int) -> int:
    """The whole number that an attribute starts with, as HTML reads it."""
    match = re.match(r"\s*([0-9]{1,8})", attribute)
    return int(match[1]) if match else default
