"""Telling tables of data from tables that only lay a page out."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

from .parts import Code, Paragraph, Part, Span, Table, integer, plain
from .survey import CELL_TAGS, Survey

_LONGEST_CELL = 600  # characters; in a table without a header, a longer one is a column of the page
_WIDEST = 1000  # columns, as in HTML
_SPARSEST = 30  # places in a grid for each cell, beyond which spans have run wild
_LONGEST_LABEL = 40  # characters; a picture with a longer description is no icon

Places = dict[int, tuple[int, int]]  # the line and column at which each cell starts


class Grids:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self._places: dict[int, Places] = {-1: {}}

    def gather(self, parts: list[Part]) -> list[Part]:
        """`parts`, with those of each table of data made into one `Table`."""
        gathered: list[Part] = []
        for table, run in groupby(parts, lambda part: self._table_of[part.cell] if part.cell >= 0 else -1):
            run = list(run)
            if table not in self._places:
                self._places[table] = self._place(table)
            gathered += self._grid(table, run) if self._places[table] else run
        return gathered

    @cached_property
    def _table_of(self) -> list[int]:
        return self.survey.nearest(self.survey.nodes.is_tag({"table"}))

    def _grid(self, table: int, parts: list[Part]) -> list[Part]:
        places = self._places[table]
        contents: dict[int, list[Part]] = {}
        for part in parts:
            contents.setdefault(part.cell, []).append(part)
        if not contents.keys() <= places.keys():
            return parts
        ys, xs = (sorted(set(axis)) for axis in zip(*map(places.__getitem__, contents), strict=True))
        if len(ys) < 2 or len(xs) < 2 or len(ys) * len(xs) > _SPARSEST * len(contents):
            return parts
        top = [cell for cell in contents if places[cell][0] == ys[0]]
        headed = len(top) > 1 and all(self._is_header(cell) for cell in top)
        if not headed and any(isinstance(part, Paragraph) and 0 < part.level < 3 for part in parts):
            return parts
        if any(
            isinstance(part, Code) and ("\n " in part.text or part.text.count("\n") > 2) for part in parts
        ):
            labels = {places[cell][1]: plain(_joined(contents[cell], True)) for cell in top}
            return list(_labelled(contents, places, labels, top)) if headed else parts
        grid = {
            places[cell]: self._tags_apart(_joined(own, self._is_header(cell)))
            for cell, own in contents.items()
        }
        if not headed and any(
            sum(len(span.text) for span in spans) > _LONGEST_CELL for spans in grid.values()
        ):
            return parts
        # Pictures alone make no table, and then their descriptions are not text.
        if not headed and sum(any(span.text for span in spans) for spans in grid.values()) < len(grid) / 4:
            return parts
        cells = [[_spoken(grid.get((y, x), [])) for x in xs] for y in ys]
        return [Table(cells, containers=tuple(one for one in parts[0].containers if one.row < table))]

    def _tags_apart(self, spans: list[Span]) -> list[Span]:
        """A semicolon between labels that stand in a row, each on a ground or in a frame of its own."""
        survey, nodes = self.survey, self.survey.nodes
        for at in range(1, len(spans) - 1):
            if spans[at].text == " " and spans[at - 1].text[-1:].isalnum():
                a, b = (survey.wrapper(spans[at + step].row) for step in (-1, 1))
                alike = a != b and survey.parent[a] == survey.parent[b] and survey.tag[a] == survey.tag[b]
                if alike and all(nodes.background[one, 3] or nodes.border[one].all() for one in (a, b)):
                    spans[at] = Span("; ", spans[at].row)
        return spans

    def _is_header(self, cell: int) -> bool:
        survey = self.survey
        return survey.tag[cell] == "th" or survey.tag[survey.parent[survey.parent[cell]]] == "thead"

    def _place(self, table: int) -> Places:
        """The places of a table's cells; none if it is there for layout."""
        survey = self.survey
        lines = []
        for row in range(table + 1, survey.end[table]):
            if survey.tag[row] == "table":
                return {}
            lines += [row] if survey.tag[row] == "tr" else []
        if survey.get(table, "role") in ("presentation", "none"):
            return {}
        places: Places = {}
        reaching: dict[
            int, tuple[int, int]
        ] = {}  # by its first column, where a cell above ends: line, column
        for y, line in enumerate(lines):
            x = 0
            for cell in survey.children(line):
                if survey.tag[cell] not in CELL_TAGS or survey.undisplayed[cell] > survey.undisplayed[line]:
                    continue
                while reaching.get(x, (0, 0))[0] > y:
                    x = reaching[x][1]
                places[cell] = y, x
                across, down = (integer(survey.get(cell, name), 1) for name in ("colspan", "rowspan"))
                reaching[x] = y + (down or len(lines)), x + min(max(across, 1), _WIDEST)
                x = reaching[x][1]
            if len(reaching) > _WIDEST:
                return {}
        return places


def _joined(parts: list[Part], is_header: bool) -> list[Span]:
    """A cell's paragraphs, items and lines on one line, with a semicolon where they would run together."""
    pieces: list[Span] = []
    for part in parts:
        row = part.spans[0].row
        marker = part.containers[-1] if part.containers and part.containers[-1].row > part.cell else None
        if isinstance(part, Code):
            for line in filter(None, map(str.strip, part.text.split("\n"))):
                pieces += [Span("\n\n", row), Span(line, row, code=True)]
        else:
            number = marker and (marker.label or (marker.marker if marker.marker[0].isdigit() else ""))
            pieces += [Span("\n\n", row), *([Span(number, row)] if number else []), *part.spans]
    spans: list[Span] = []
    for at, span in enumerate(pieces[1:], 1):
        if span.text in ("\n", "\n\n"):
            before, after = spans[-1].text, pieces[at + 1].text
            runs_on = span.text == "\n" and (is_header or after[:1].islower() or after[:1] == "(")
            ended = not before or not after or (before[-1] in ".,;:!?。；，：" and not spans[-1].code)
            span = Span(" " if runs_on or ended else "; ", span.row)
        spans.append(span)
    return spans


def _spoken(spans: list[Span]) -> list[Span]:
    """A cell that has only icons says their labels."""
    if any(span.text.strip() for span in spans):
        return spans
    return [
        span._replace(text=span.picture[1])
        if span.picture and len(span.picture[1]) <= _LONGEST_LABEL
        else span
        for span in spans
    ]


def _labelled(
    contents: dict[int, list[Part]], places: Places, labels: dict[int, str], top: list[int]
) -> Iterator[Part]:
    """A table whose code needs its lines, cell by cell, each under the name of its column."""
    for cell, parts in contents.items():
        if cell in top:
            continue
        first, *rest = parts
        if label := labels.get(places[cell][1]):
            spans = [Span(f"{label}:", first.spans[0].row, bold=True)]
            if isinstance(first, Paragraph) and not first.containers:
                yield Paragraph([*spans, Span(" ", spans[0].row), *first.spans])
                parts = rest
            else:
                yield Paragraph(spans)
        yield from parts
