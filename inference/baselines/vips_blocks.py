"""The first step of VIPS: the rules that find the visual blocks under a node."""

from typing import NamedTuple

import numpy as np

from ...data.boxes import areas, centres, union
from ...data.nodes import TEXT
from ...data.page import Page
from .classic import WINDOW_AREA, ShownNodes

# Areas in windows; like the separators' weights, the paper leaves them open.
_SMALL = 0.2  # a node whose children are all smaller is not divided in this round
_SIZES = (0.02, 0.08, 0.6, 2)  # each that a node passes takes 1 from its coherence
_REACH = 2  # CSS pixels by which a line may miss a separator
_TABLE_PARTS = ("table", "tbody", "tr", "td", "th")


class Visual(NamedTuple):
    """A node that the rules left whole, or a run of inline siblings."""

    rows: list[int]
    coherence: int  # the degree of coherence, 1 to 10


class BlockFinder:
    """Holds what the rules and the separators need to know of each node. Lengths are CSS pixels."""

    def __init__(self, page: Page) -> None:
        self.nodes = nodes = page.require_nodes("the vips method")
        self.content = ShownNodes(nodes)
        self.scale = page.scale
        self.area = areas(nodes.extent) / page.scale**2 / WINDOW_AREA
        # The colour that shows behind each node, as one number; the canvas is white.
        painted = nodes.tree.nearest(nodes.visible & (nodes.background[:, 3] > 127))
        self.background = np.append(nodes.background[:, :3] @ np.array([65536, 256, 1]), 0xFFFFFF)[painted]
        self.stands_out = self.background != np.append(self.background, 0xFFFFFF)[nodes.parent]
        is_rule = nodes.visible & nodes.is_tag({"hr"})
        self._has_rule = np.bincount(nodes.parent[is_rule] + 1, minlength=len(nodes) + 1)[1:] > 0
        self._lines = [self._find_lines(axis, is_rule) for axis in (0, 1)]
        self._text_rows = np.flatnonzero(nodes.characters)

    def divide(self, row: int) -> list[Visual]:
        """One round: the pool of blocks into which the node at `row` falls."""
        while len(children := self.content.children(row)) == 1 and not self.content.is_inline[children[0]]:
            row = children[0]
        pool, waiting = [], self._parts(row)[::-1]
        while waiting:
            run = waiting.pop()
            if self._is_text(run):
                pool.append(Visual(run, 10 if len(set(self.fonts(run))) < 2 else 9))
            elif self._divides(run[0]):
                waiting += self._parts(run[0])[::-1]
            else:
                pool.append(Visual(run, self._coherence(run[0])))
        return pool

    def box(self, rows: list[int]) -> np.ndarray:
        """Around the content; a background of its own makes a block as large as it is painted."""
        boxes = np.where(self.stands_out[rows, None], self.nodes.extent[rows], self.content.box[rows])
        return union(boxes) / self.scale

    def has_line(self, first: int, second: int, axis: int, start: float, stop: float) -> bool:
        """Whether a rule or a border runs between two nodes, from `start` to `stop` along `axis`."""
        place, low, high = self._lines[axis]
        near = slice(*np.searchsorted(place, [start - _REACH, stop + _REACH]))
        middles = centres(self.content.box[[first, second]])[:, 1 - axis] / self.scale
        return bool(((low[near] <= middles.min()) & (high[near] >= middles.max())).any())

    def _find_lines(self, axis: int, is_rule: np.ndarray) -> np.ndarray:
        """[3, lines] the place along `axis`, in order, and the two ends of each line across it."""
        nodes = self.nodes
        drawn = nodes.visible[:, None] & (nodes.border[:, axis::2] > 0)
        drawn[:, 0] |= is_rule & (axis == 1)
        rows, side = np.nonzero(drawn)
        lines = np.array(
            [nodes.box[rows, axis + 2 * side], nodes.box[rows, 1 - axis], nodes.box[rows, 3 - axis]]
        )
        return lines[:, lines[0].argsort()] / self.scale

    def fonts(self, rows: list[int]) -> list[tuple[float, int]]:
        """The size and weight of each text under a run of siblings."""
        first, last = np.searchsorted(self._text_rows, [rows[0], self.nodes.tree.end[rows[-1]]])
        texts = self._text_rows[first:last]
        return list(
            zip(self.nodes.font_size[texts].tolist(), self.nodes.font_weight[texts].tolist(), strict=True)
        )

    def _parts(self, row: int) -> list[list[int]]:
        return self.content.runs(row) or [[row]]

    def _is_text(self, run: list[int]) -> bool:
        """Text, virtual text (inline nodes around text), or a node with nothing else inside."""
        inline = self.content.is_inline
        return bool(inline[run[0]] or inline[self.content.children(run[0])].all())

    def _divides(self, row: int) -> bool:
        if self.stands_out[row]:
            return False  # a block of another colour waits for the next round
        children = self.content.children(row)
        if len(children) == 1 or self._has_rule[row] or self.stands_out[children].any():
            return True
        if self.area[children].sum() > 1.1 * self.area[row]:
            return True  # the children overlap
        if self.area[row] < _SMALL and any(self.nodes.tag[child] == TEXT for child in children):
            return False
        return self.area[children].max() >= _SMALL and self.nodes.tag[row] not in _TABLE_PARTS

    def _coherence(self, row: int) -> int:
        """Small nodes hold together best, and lists and paragraphs better than their size suggests."""
        by_size = 8 - int(np.searchsorted(_SIZES, self.area[row]))
        return min(by_size + (self.nodes.tag[row] in ("p", "ul", "ol", "dl", "figure", "form")), 8)
