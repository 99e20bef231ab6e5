"""The ways to divide a block's DOM into units. Tags, styles and boxes count, and class names do not."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ...data.boxes import sizes
from ...data.leaves import content_nodes
from ...data.nodes import CONTROL_TAGS, TEXT, Nodes
from .ranking import Divisions, Marks, Measures

_ICON = 40  # CSS pixels
_LEAST_SHARE = 0.2  # of a block's marks, which a division must hold
_MOST_DIVISIONS = 60
_LONGEST_RUN = 40  # siblings

Unit = tuple[int, int]  # the rows of the first and last of a run of siblings


class Repeats:
    """The repeating structure of one page."""

    def __init__(self, nodes: Nodes, scale: float = 1) -> None:
        self.nodes, tree = nodes, nodes.tree
        is_mark = content_nodes(nodes)
        is_mark &= tree.total(is_mark) == 1
        self._rows = np.flatnonzero(is_mark)
        self.marks = _marks(nodes, self._rows, scale)
        self._bold = (nodes.font_weight[self._rows] >= 600).tolist()
        self._linked = nodes.inside({"a"})[self._rows]
        # The marks of a node's subtree are those from `_first` up to `_stop`.
        passed = np.append(0, is_mark.cumsum())
        self._holders = np.flatnonzero(passed[tree.end] > passed[:-1])
        self._first, self._stop = passed[:-1].tolist(), passed[tree.end].tolist()
        self._parent, self._end = nodes.parent.tolist(), tree.end.tolist()
        self._kind = self.marks.kind.tolist()
        self._width = (sizes(nodes.box)[:, 0] / scale).round().tolist()
        self._path = {-1: -1}  # a number for each path of tags from the root
        self._before: dict[int, int] = {}  # the neighbouring siblings that hold a mark
        paths: dict[tuple[int, str], int] = {}
        latest: dict[int, int] = {}
        for row in self._holders.tolist():
            parent = self._parent[row]
            self._path[row] = paths.setdefault((self._path[parent], nodes.tag[row]), len(paths))
            if parent in latest:
                self._before[row] = latest[parent]
            latest[parent] = row
        self._after = {before: row for row, before in self._before.items()}

    def divide(self, roots: list[int]) -> tuple[list[list[Unit]], Measures]:
        """The divisions of the subtrees at `roots`, and their measures. The first leaves them whole."""
        inner = self._inner(roots)
        if not inner:
            return [], {}
        roots = sorted(set(roots) & set(inner))
        own = np.unique(np.concatenate([np.arange(self._first[root], self._stop[root]) for root in roots]))
        shares = {units: self._held(units) for units in self._divisions(inner, set(roots), len(own))}
        kept = [units for units, held in shares.items() if len(units) > 1 and held >= _LEAST_SHARE * len(own)]
        kept = sorted(kept, key=shares.__getitem__, reverse=True)[:_MOST_DIVISIONS]
        divisions = [[(roots[0], roots[-1])], *map(list, kept)]
        labels = np.zeros((len(divisions), len(own)), np.int64)
        for index, units in enumerate(kept, 1):
            starts, stops = np.array([(self._first[first], self._stop[last]) for first, last in units]).T
            unit = np.searchsorted(starts, own, "right") - 1
            labels[index] = np.where(own < stops[unit], unit, -1)
        found = Divisions(Marks(*(column[own] for column in self.marks)), labels)
        firsts, lasts = np.array([unit for units in divisions for unit in units]).T
        nodes, tags = self.nodes, [self.nodes.tag[row] for row in firsts.tolist()]
        return divisions, found.measures() | {
            "runs": found.mean(firsts != lasts) * (found.count > 1),
            "linked": found.mean(found.total(self._linked[own]) > 0),
            "inline": found.mean(np.array([nodes.display[row] == "inline" for row in firsts.tolist()])),
            "listed": found.mean(np.array([tag in ("li", "article", "tr", "dt") for tag in tags])),
            "one path": np.array([len({self._path[row] for row, _ in units}) == 1 for units in divisions]),
        }

    def completed(self, units: list[Unit], roots: list[int]) -> list[Unit]:
        """`units` and the siblings that have their width and title, but were left out or joined to one."""
        rows = [first for first, last in units if first == last]
        if 2 * len(rows) <= len(units):
            return units
        [(title, _)] = Counter(map(self._title, rows)).most_common(1)
        widths = {self._parent[row]: self._width[row] for row in rows}
        firsts, twins = [first for first, _ in units], []
        for row in self._inner(roots):
            if widths.get(self._parent[row]) == self._width[row] and self._held(((row, row),)) > 1:
                free = bisect_left(firsts, row) == bisect_left(firsts, self._end[row])
                twins += [row] if free and title[0] and self._title(row) == title else []
        found = dict(units)
        for row in twins:
            firsts.insert(at := bisect_left(firsts, row), row)
            found[row] = row
            if at and found[firsts[at - 1]] >= row:
                found[row], found[firsts[at - 1]] = found[firsts[at - 1]], self._before[row]
        return sorted(found.items())

    def table_rows(self, roots: list[int]) -> list[Unit]:
        """The rows of the table that makes up most of the subtrees, if there is one."""
        tables: dict[int, list[Unit]] = defaultdict(list)
        for row in self._inner(roots):
            if self.nodes.tag[row] == "tr":
                tables[self._path[row]].append((row, row))
        whole = self._held(tuple((root, root) for root in roots))
        full = (rows for rows in tables.values() if len(rows) > 1 and 2 * self._held(tuple(rows)) > whole)
        return max(full, key=len, default=[])

    def is_header(self, row: int) -> bool:
        """Whether `row` is the row of a table that names its columns."""
        tag = self.nodes.tag
        if tag[row] not in ("tr", "thead"):
            return False
        return tag[self._parent[row]] == "thead" or "td" not in tag[row : self._end[row]]

    def has_twin(self, roots: list[int]) -> bool:
        """Whether the subtrees are one element, beside which stands one of its width and much its look."""
        if len(roots) != 1 or (row := roots[0]) not in self._path:
            return False
        while (above := self._parent[row]) > 0 and self._held(((above, above),)) == self._held(((row, row),)):
            row = above
        ours = self._kinds(row)
        for other in (way[row] for way in (self._before, self._after) if row in way):
            theirs = self._kinds(other)
            same = self._path[row] == self._path[other] and self._width[row] == self._width[other]
            if same and len(ours & theirs) > max(0.4 * len(ours | theirs), 1):
                return True
        return False

    def _inner(self, roots: list[int]) -> list[int]:
        ranges = np.searchsorted(self._holders, [(root, self._end[root]) for root in roots]).tolist()
        return sorted({row for start, stop in ranges for row in self._holders[start:stop].tolist()})

    def _held(self, units: tuple[Unit, ...]) -> int:
        return sum(self._stop[last] - self._first[first] for first, last in units)

    def _kinds(self, row: int) -> set[int]:
        return set(self._kind[self._first[row] : self._stop[row]])

    def _title(self, row: int) -> tuple[float, bool]:
        """The size of a subtree's largest letters, and whether they are bold."""
        inner = slice(self._first[row], self._stop[row])
        return max(zip(self.marks.size[inner].tolist(), self._bold[inner], strict=True))

    def _type(self, row: int) -> tuple[str, int]:
        return self.nodes.tag[row], self._kind[self._first[row]]

    def _divisions(self, inner: list[int], roots: set[int], marks: int) -> Iterator[tuple[Unit, ...]]:
        """Each group of like nodes may be the units, or something that each unit has once."""
        groups: dict[tuple[object, ...], list[int]] = defaultdict(list)
        for row in inner:
            tag, kind = self._type(row)
            path, above = self._path[row], self._parent[row]
            groups[path,].append(row)
            groups["look", path, kind].append(row)
            if tag != TEXT:
                groups["level", self._path[above]].append(row)
                groups["width", tag, self._width[row]].append(row)
                groups["anywhere", tag, kind, self.nodes.tag[above]].append(row)
        distinct = dict.fromkeys(tuple(rows) for rows in groups.values() if len(rows) > 1)
        grown = dict.fromkeys(self._grown(self._innermost(rows), roots) for rows in distinct)
        for rows in grown:
            if len(rows) > 1:
                yield (units := tuple(zip(rows, rows, strict=True)))
                yield self._runs(rows, roots)
                if self._held(units) >= _LEAST_SHARE * marks:
                    yield tuple((row, row) for row in self._alike(rows))

    def _innermost(self, rows: tuple[int, ...]) -> list[int]:
        return [row for row, after in pairwise((*rows, len(self._end))) if after >= self._end[row]]

    def _grown(self, rows: list[int], roots: set[int]) -> tuple[int, ...]:
        """Each row's largest ancestor that holds none of the others."""
        parent, end, grown = self._parent, self._end, []
        for before, row, after in zip((-1, *rows), rows, (*rows[1:], len(end)), strict=False):
            while row not in roots and parent[row] > before and end[parent[row]] <= after:
                row = parent[row]
            grown.append(row)
        return tuple(grown)

    def _alike(self, rows: tuple[int, ...]) -> list[int]:
        """Without those that have little in common with the rest, such as a heading or a pager."""
        kinds = [self._kinds(row) for row in rows]
        tally = Counter(kind for own in kinds for kind in own)
        usual = {kind for kind, count in tally.items() if 2 * count > len(rows)}
        return [row for row, own in zip(rows, kinds, strict=True) if 2 * len(own & usual) >= len(usual)]

    def _runs(self, rows: tuple[int, ...], roots: set[int]) -> tuple[Unit, ...]:
        """Each row with the siblings that go with it, for units that have no wrapper."""

        def beside(row: int, way: dict[int, int], limit: int) -> list[int]:
            found, top = [], row in roots
            while (row := way.get(row, -1)) >= 0 and (row in roots) == top:
                if row <= limit < self._end[row] or len(found) == _LONGEST_RUN:
                    break
                found.append(row)
            return found

        tails = [beside(row, self._after, after) for row, after in pairwise((*rows, -1))]
        if not any(tails[:-1]):
            return ()
        heads = [beside(row, self._before, before) for before, row in pairwise((-1, *rows))]
        openers = self._openers(rows, heads, tails[-1])
        firsts = []
        for row, head in zip(rows, heads, strict=True):
            for other in head[: len(openers)]:
                if self._type(other) not in openers:
                    break
                row = other
            firsts.append(row)
        tails = [
            [row for row in tail if row < after] for tail, after in zip(tails, firsts[1:], strict=False)
        ] + [tails[-1]]
        # After the last row, what no other unit has is a pager or a footnote.
        known = {self._type(row) for tail in tails[:-1] for row in tail}
        strange = (place for place, row in enumerate(tails[-1]) if self._type(row) not in known)
        tails[-1] = tails[-1][: next(strange, None)]
        units = tuple((first, (row, *tail)[-1]) for first, row, tail in zip(firsts, rows, tails, strict=True))
        # Where only some runs open a second time, those are two units, of which one lacks the row.
        return () if 0 < 2 * sum(map(self._reopens, units)) <= len(units) else units

    def _reopens(self, unit: Unit) -> bool:
        first, row = unit
        while row != first and self._type(row) != self._type(first):
            row = self._before.get(row, first)
        return row != first

    def _openers(
        self, rows: tuple[int, ...], heads: list[list[int]], last: list[int]
    ) -> set[tuple[str, int]]:
        """The types of sibling that go with the row after them. `last` is what follows the last row."""
        openers = set()
        for step, row in enumerate(heads[0]):
            if not any(self._type(head[step]) == self._type(row) for head in heads[1:] if len(head) > step):
                break
            openers.add(self._type(row))
        # The first unit may lack it. Then it is a picture, or lies nearer to the row than to what is above.
        box, closers = self.nodes.extent, set(map(self._type, last))
        known = set(openers)
        for anchor, head in zip(rows[1:], heads[1:], strict=True):
            pairs = ((row, near) for row, near in pairwise((anchor, *head)) if self._type(near) not in known)
            row, near = next(pairs, (anchor, None))
            if near and self._type(near) not in closers and (above := self._before.get(near)):
                apart = box[near, 1] - box[above, 3] > box[row, 1] - box[near, 3] + 4
                if apart or self.marks.is_picture[self._first[near]]:
                    openers.add(self._type(near))
        return openers


def _marks(nodes: Nodes, rows: np.ndarray, scale: float) -> Marks:
    box = nodes.box[rows] / scale
    is_text, is_control = nodes.characters[rows] > 0, nodes.is_tag(CONTROL_TAGS)[rows]
    is_picture = ~is_text & ~is_control & (sizes(box).min(1) >= _ICON)
    size = np.where(is_text, nodes.font_size[rows].round(), 0)
    colour = (nodes.color[rows, :3] // 32) @ np.array([64, 8, 1])
    style = (size.astype(np.int64) * 512 + colour) * 2 + (nodes.font_weight[rows] >= 600)
    return Marks(box, np.where(is_text, 3 + style, is_picture + 2 * is_control), size, is_picture)
