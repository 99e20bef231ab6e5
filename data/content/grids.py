"""Telling tables of data from tables that only lay a page out."""

from itertools import groupby

from ..nodes import Nodes
from .parts import Paragraph, Part, Span, Table, integer

CELL_TAGS = ("td", "th")
_LONGEST_CELL = 600  # characters; a longer one is a column of the page
_WIDEST_SPAN = 50


def gather_tables(nodes: Nodes, parts: list[Part]) -> list[Part]:
    """`parts`, with the paragraphs of each table of data made into one `Table`."""
    gathered: list[Part] = []
    for table, run in groupby(parts, lambda part: _table_of(nodes, part.cell)):
        run = list(run)
        cells = _cells(nodes, table, run) if table >= 0 else []
        if len(cells) > 1 and len(cells[0]) > 1:
            gathered.append(
                Table(cells, containers=tuple(one for one in run[0].containers if one.row < table))
            )
        else:
            gathered += run
    return gathered


def _table_of(nodes: Nodes, row: int) -> int:
    while row >= 0 and nodes.tag[row] != "table":
        row = int(nodes.parent[row])
    return row


def _cells(nodes: Nodes, table: int, parts: list[Part]) -> list[list[list[Span]]]:
    """The grid of `parts`, or none if the table is there for layout."""
    inner = range(table + 1, nodes.tree.end[table])
    if (
        nodes.attributes[table].get("role") in ("presentation", "none")
        or "table" in nodes.tag[inner.start : inner.stop]
    ):
        return []
    contents: dict[int, list[Span]] = {}
    for part in parts:
        if not isinstance(part, Paragraph) or 0 < part.level < 3:
            return []
        spans = contents.setdefault(part.cell, [])
        if spans:
            spans.append(Span(" ", part.cell))
        spans += [span._replace(text=" ") if span.text == "\n" else span for span in part.spans]
    if any(sum(len(span.text) for span in spans) > _LONGEST_CELL for spans in contents.values()):
        return []
    places = _places(nodes, [row for row in inner if nodes.tag[row] == "tr"])
    if not contents.keys() <= places.keys():
        return []
    grid = {places[cell]: spans for cell, spans in contents.items()}
    ys, xs = (sorted(set(axis)) for axis in zip(*grid, strict=True))
    return [[grid.get((y, x), []) for x in xs] for y in ys]


def _places(nodes: Nodes, lines: list[int]) -> dict[int, tuple[int, int]]:
    """The line and column at which each cell starts."""
    places = {}
    free_from: dict[int, int] = {}  # for each column, the first line that no cell above reaches into
    for y, line in enumerate(lines):
        x = 0
        for cell in nodes.tree.children[line]:
            if nodes.tag[cell] not in CELL_TAGS or nodes.display[cell] == "none":
                continue
            while free_from.get(x, 0) > y:
                x += 1
            places[cell] = y, x
            across, down = (
                integer(nodes.attributes[cell].get(name, ""), 1) for name in ("colspan", "rowspan")
            )
            across = min(across or 1, _WIDEST_SPAN)
            free_from |= dict.fromkeys(range(x, x + across), y + down)
            x += across
    return places
