"""Lists of addresses and files, as people type them and as spreadsheets save them."""

import csv
import logging
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import PagecutError
from .addresses import as_url
from .kinds import SUFFIXES, suffix_of

_COLUMN = re.compile(
    r"(?i)(?<![a-z])(?:ur[li]|link|address|loc|href|website|site|domain|page|file|path)s?(?![a-z])"
)
_PADDING = " \t\n\xa0\u200b\ufeff\x1a"
_SAMPLE = 200  # rows by which the column of addresses is found
_MAX_LINE = 1 << 16  # characters; browsers and servers refuse far shorter addresses
_COMMA = "put an address that holds a {0!r} in double quotes"


class Line(NamedTuple):
    number: int
    entry: str  # an address or a path
    problem: str = ""  # why there is none. It never quotes the line, which may hold a secret


class _Row(NamedTuple):
    number: int
    cells: list[str]
    text: str


def read_list(content: bytes, name: str, suffix: str, folder: Path) -> list[Line]:
    """The entries of a list, whose paths start from `folder`. A bad line is kept, with its problem."""
    from w3lib.encoding import html_to_unicode

    lines = re.split(r"\r\n|\r|\n", html_to_unicode("text/plain; charset=utf-8", content)[1])
    delimiter = _delimiter(lines, suffix)
    rows = list(_rows(lines, delimiter))
    found = list(_table(rows, delimiter, name, folder) if delimiter else _plain(rows, folder))
    if not rows:
        raise PagecutError("is empty")
    if not found or (not any(line.entry for line in found) and not any("/" in row.text for row in rows)):
        raise PagecutError("is neither a page nor a list: it holds no address or file")
    if not any(line.entry for line in found):
        raise PagecutError(f"line {found[0].number}: {found[0].problem}")
    return found


def _plain(rows: list[_Row], folder: Path) -> Iterator[Line]:
    for row in rows:
        line = _line(row.number, row.text, folder)
        if line.entry or row is not rows[0] or not _COLUMN.fullmatch(_bare(row.text)):  # or it is a heading
            yield line


def _table(rows: list[_Row], delimiter: str, name: str, folder: Path) -> Iterator[Line]:
    scores, first = Counter[int](), None
    for index, row in enumerate(rows[:_SAMPLE]):
        for column, cell in enumerate(row.cells[:_SAMPLE]):
            if entry := _line(row.number, cell, folder).entry:
                scores[column] += _SAMPLE if "://" in entry else 1  # a title may look like a bare host
                first = index if first is None else first
    above = [row for row in rows[:first] if not re.search(r":/|www\.", row.text)]  # titles and the header
    header = max(reversed(above), key=lambda row: len(row.cells)).cells if above else []
    column = _column(scores, header)
    skipped = {row.number for row in above} if first is not None else set()
    body = [
        row for row in rows if row.number not in skipped and (first is None or row.cells != (header or None))
    ]
    filled = [len(row.cells) for row in body if "://" in "".join(row.cells[column : column + 1])]
    width, warned = max(len(header), min(filled, default=len(header) or _MAX_LINE)), False
    for row in body:
        cell, following, *_ = *row.cells[column:], "", ""
        # The next cell may be the rest of an address that holds the delimiter.
        joined = delimiter != "\t" and re.match(r"\S", following) and f'"{cell}"' not in row.text
        if not row.cells:
            yield Line(row.number, "", "its quotes do not match, or it is too long")
        elif joined and any(row.cells[width:]):
            word = "comma" if delimiter == "," else "semicolon"
            yield Line(
                row.number, "", f"its {word} may end the address or be in it; {_COMMA.format(delimiter)}"
            )
        elif _bare(cell):
            if joined and not header and not warned and delimiter == "," and " " not in following:
                warned = True
                logging.getLogger("pagecut").warning(
                    "%s has no header, and its commas are taken to part columns; %s", name, _COMMA.format(",")
                )
            yield _line(row.number, cell, folder)
        elif "://" in row.text:
            yield Line(row.number, "", f"it has no address in column {column + 1}")


def _column(scores: Counter[int], header: list[str]) -> int:
    """The column of addresses: the one that the header names so, or else the one that holds them."""
    ranked = scores.most_common()
    for matches in (re.compile(r"(?i)urls?").fullmatch, _COLUMN.fullmatch, _COLUMN.search):
        for column, score in ranked:
            if column < len(header) and matches(_bare(header[column])) and score * _SAMPLE > ranked[0][1]:
                return column
    if len(ranked) > 1 and ranked[0][1] == ranked[1][1]:
        first, second = sorted(column + 1 for column, _ in ranked[:2])
        raise PagecutError(f"columns {first} and {second} both hold addresses; head the one to read `url`")
    return ranked[0][0] if ranked else 0


def _delimiter(lines: list[str], suffix: str) -> str:
    """What parts the columns, or "" for one entry a line. A comma does so only in a file that is a table."""
    sample = [line for line in lines[:_SAMPLE] if _bare(line) and not line.lstrip().startswith("#")]
    if sample and (declared := re.fullmatch(r'"?sep=([,;|\t])"?', sample[0])):
        return declared[1]
    tabbed = ["\t" in line.partition("\t#")[0].strip() for line in sample]
    if sum(tabbed) > (len(sample) / 2 if suffix == ".csv" else 0):  # a CSV's text may hold a tab
        return "\t"
    for line in sample:
        if "://" in line or as_url(_bare(line)):
            break
        for delimiter in ";,|":
            if delimiter in line and any(_COLUMN.fullmatch(_bare(cell)) for cell in line.split(delimiter)):
                return delimiter
    if suffix not in (".csv", ".tsv"):
        return ""
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in sample if "://" in line] or sample
    if all(re.search(r";(?!\w+=)", line) for line in unquoted):
        return ";"
    return "\t" if suffix == ".tsv" else ","


def _rows(lines: list[str], delimiter: str) -> Iterator[_Row]:
    """Rows that are neither blank nor remarks. One that cannot be parsed has no cells."""
    start = 0
    while start < len(lines):
        line, cells, count = lines[start], [lines[start]], 1
        numbering = delimiter and line.startswith(f"#{delimiter}")  # a header's first cell, and no remark
        if line.lstrip(_PADDING).startswith(("#", "```")) and not numbering:
            cells = [""]
        elif delimiter:
            rest = (f"{lines[index]}\n" for index in range(start, min(start + _SAMPLE, len(lines))))
            reader = csv.reader(rest, delimiter=delimiter, strict=True)
            try:
                cells, count = next(reader) or [""], reader.line_num
            except csv.Error:
                cells = []
        if not cells or any(map(_bare, cells)):
            yield _Row(start + 1, cells, "\n".join(lines[start : start + count]))
        start += count


def _bare(cell: str) -> str:
    return cell.strip(_PADDING + '"“”')


def _line(number: int, cell: str, folder: Path) -> Line:
    whole = _bare(cell)
    entry = _bare(re.split(r"\s#", whole, maxsplit=1)[0].rstrip(_PADDING + ",;"))  # without a remark
    if len(whole) > _MAX_LINE or re.search(r"[\0-\x08\n-\x1f\ufffd]", entry):
        return Line(number, "", "not an address in UTF-8; save the list as UTF-8, with one on each line")
    if entry and "://" not in entry:
        is_page, url = suffix_of(Path(entry)) in SUFFIXES, as_url(entry)
        for text in (whole, entry) if is_page or not url else ():
            if os.path.exists(folder / text):
                return Line(number, str(folder / text))
        if is_page and not url:
            return Line(number, str(folder / entry))  # to fail as a missing file
    # A space in the name of a page's file is sent as a browser sends it. Any other may start a second column.
    if re.fullmatch(r"\w+://[^\s/]+/[^?#:,;]+", entry) and suffix_of(Path(entry)) in SUFFIXES:
        entry = entry.replace(" ", "%20")
    if not as_url(entry) or re.search(r"\s", entry) or re.match(r"[^?]*[,;]https?://", entry):
        return Line(number, "", "not one address or file; a list has one on each line, with %20 for a space")
    return Line(number, entry)
