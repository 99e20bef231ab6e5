"""What a block says: a flat run of paragraphs, code and tables, whatever they were read from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter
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
    struck: bool = False
    literal: bool = False  # "$TeX$" or a checkbox, which every format writes as it is

    def gap_before(self, other: "Span", gap: str) -> "Span":
        """The white space between this span and the next, in the styles that they share."""
        href = self.href if self.href == other.href else ""
        marks = (self.bold and other.bold, self.italic and other.italic, self.code and other.code)
        if gap != " ":
            return Span(gap, self.row)
        return Span(gap, self.row, href, *marks, struck=self.struck and other.struck)


class Container(NamedTuple):
    """A list item or a quotation."""

    row: int
    parent: int  # the row of the list
    marker: str  # "- ", "3. " or "> "
    label: str = ""  # such as "b. " or "iv. ", for which Markdown has no marker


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
    spans = list(spans)
    if len(spans) == 1 and not spans[0].struck and "\n" not in spans[0].text:
        return spans[0].text.strip()
    runs = groupby(spans, attrgetter("struck"))
    lines = "".join(strike("".join([span.text for span in run]), struck) for struck, run in runs).split("\n")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def strike(text: str, struck: bool) -> str:
    return text.replace(words, f"~~{words}~~", 1) if struck and (words := text.strip()) else text


def integer(attribute: str, default: int) -> int:
    """The whole number that an attribute starts with, as HTML reads it."""
    match = re.match(r"\s*(-?[0-9]{1,8})", attribute)
    return int(match[1]) if match else default
