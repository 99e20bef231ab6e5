"""The boxes and computed styles of a recording, and how boxes are cut off by those around them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..boxes import intersection, sizes
from ..nodes import TEXT
from ..tree import Tree
from .structure import Structure
from .styles import EFFECTS, STYLES

_PAINT_CONTAINED = ("paint", "strict", "content")
_EVERYWHERE = np.array([-np.inf, -np.inf, np.inf, np.inf], np.float32)
LINE = 12  # pixels; a smaller box shows too little to be scrolled or expanded


class Layout:
    """The box and computed styles of every row, with the boxes of all frames in the page's pixels."""

    def __init__(self, structure: Structure, tree: Tree, window_width: float) -> None:
        self.tree, count = tree, len(tree)
        self.tag = np.array(structure.columns["tag"], object)
        self.element = self.tag != TEXT
        self.box = np.zeros((count, 4), np.float32)
        self.windows: dict[int, np.ndarray] = {}  # by the row of a frame, the box of its content
        self.frame = np.zeros(count, np.int64)  # the row of the frame that holds each node, or -1
        self.layer = np.zeros(count, np.int64)  # the order in which a frame's layers are painted
        self._codes = np.zeros((count, len(STYLES)), np.int64)
        self._values = [""]
        for document in structure.documents:
            data, layout = document.data, document.data["layout"]
            # A node may have several boxes, of which the first is its own. -1 picks the blank at the end.
            first = np.full(len(data["nodes"]["parentIndex"]), -1)
            first[layout["nodeIndex"][::-1]] = np.arange(len(layout["nodeIndex"]))[::-1]
            entries, blank = first[document.entries], [-1] * len(STYLES)
            codes = np.array([*(row or blank for row in layout["styles"]), blank])[entries]
            used, inverse = np.unique(codes, return_inverse=True)
            self._codes[document.rows] = inverse.reshape(codes.shape) + len(self._values)
            self._values += [document.strings[code] for code in used.tolist()]
            self.frame[document.rows] = document.owner
            self.layer[document.rows] = np.array([*layout["paintOrders"], 0])[entries]

            bounds = np.array([*layout["bounds"], [0, 0, 0, 0]], np.float32)
            window = np.array([0, 0, window_width, 0], np.float32)
            if document.owner >= 0:
                outer = self.box[document.owner]
                window = np.tile(outer[:2], 2) + np.tile(sizes(outer), 2) * document.inner
                self.windows[document.owner] = window
            # The document's own box is its window, in units that the device scale and zoom have changed.
            scale = sizes(window)[0] / max(bounds[first[0], 2], 1)
            box = bounds[entries]
            box[:, :2] -= data.get("scrollOffsetX", 0), data.get("scrollOffsetY", 0)
            box[:, 2:] += box[:, :2]
            self.box[document.rows] = box * scale + np.tile(window[:2], 2)
        self.display = np.where(self.element, self.style("display", lambda value: value or "none"), "inline")
        position = self.style("position", lambda value: value or "static")
        self.position = np.where(self.element, position, "static")

    def style(self, name: str, parse: Callable[[str], Any]) -> np.ndarray:
        """[N, ...] one style of every row, parsed once for each distinct value. It is "" without a box."""
        codes, inverse = np.unique(self._codes[:, STYLES.index(name)], return_inverse=True)
        return np.array([parse(self._values[code]) for code in codes.tolist()])[inverse]

    def is_set(self, name: str) -> np.ndarray:
        return self.style(name, lambda value: value not in ("", "none"))

    @cached_property
    def clips(self) -> np.ndarray:
        """[N, 2] whether each node cuts off its content, across and down."""
        inline = np.isin(self.display, ("inline", "table-row", "table-row-group"))
        return (~self._overflow("", "visible") | self._contained[:, None]) & ~(inline | self._of_window)[
            :, None
        ]

    def in_view(self, page: np.ndarray) -> np.ndarray:
        """[N, 4] each box, cut to the `page` and to the ancestors that clip it."""
        return self._cut(page, page)

    def in_reach(self, page: np.ndarray) -> np.ndarray:
        """[N, 4] the same, once a reader has scrolled every box and expanded every clamped text."""
        tree, rtl = self.tree, self.style("direction", lambda value: value == "rtl")
        scrolls = self._overflow("auto", "scroll") & self.clips
        for row, window in self.windows.items():
            scrolls[row] = sizes(window)[1] > 8 * LINE
        # What is hidden below is the rest of a text. What is hidden beside is a slide, or the rest of a line.
        one_line = self.style("white-space", lambda value: value in ("nowrap", "pre"))
        one_line &= sizes(self.box)[:, 1] < 5 * LINE
        across = scrolls[:, 0] | (self.clips[:, 0] & one_line)
        flowing = np.stack([across & rtl, scrolls[:, 1], across & ~rtl, self.clips[:, 1] | scrolls[:, 1]], 1)
        placed = np.stack([scrolls[:, 0] & rtl, np.zeros_like(rtl), scrolls[:, 0] & ~rtl, scrolls[:, 1]], 1)
        wide = page.copy()
        of_page = self._of_window & (self.frame < 0)
        if not self._overflow("hidden", "clip")[of_page, 0].any():
            side = 0 if rtl[of_page].any() else 2
            wide[side] = _EVERYWHERE[side]
        return self._cut(page, wide, np.stack([flowing, placed, np.zeros((len(tree), 4), bool)], 1))

    def _cut(self, page: np.ndarray, canvas: np.ndarray, opens: np.ndarray | None = None) -> np.ndarray:
        """`opens` [N, kind, 4] are the sides at which a node lets its descendants out."""
        tree = self.tree
        own = np.where(np.tile(self.clips, 2), self.box, _EVERYWHERE)
        # These hold even their fixed descendants.
        holds_all = np.any([self.is_set(name) for name in EFFECTS], 0) | self._contained
        for row, window in self.windows.items():
            own[row], holds_all[row] = window, True
        # A node's kind is 0 in the flow, 1 if absolute and 2 if fixed. The ancestors that hold it clip it.
        kind = (self.position == "absolute") + 2 * (self.position == "fixed")
        holds = np.stack([np.ones(len(tree), bool), holds_all | (self.position != "static"), holds_all], 1)
        window = np.tile(canvas, (len(tree), 1))  # [N, 4] what limits the node itself
        limits = np.tile([canvas, canvas, page], (len(tree), 1, 1))  # [N, kind, 4] and its descendants
        for level in tree.levels:
            parent = tree.parent[level]
            window[level] = limits[parent, kind[level]]
            inside = intersection(window[level], own[level])[:, None]
            if opens is not None and opens[level].any():
                shows = sizes(intersection(inside[:, 0], self.box[level])).min(1) >= LINE
                # A side that something else cuts off first stays shut.
                free = shows[:, None, None] & np.isclose(inside, own[level, None], rtol=0, atol=1)
                inside = np.where(opens[level] & free, _EVERYWHERE, inside)
            limits[level] = np.where(holds[level, :, None], inside, limits[parent])
        return intersection(self.box, window)

    def _overflow(self, *values: str) -> np.ndarray:
        """[N, 2] whether the overflow is one of `values`, across and down."""
        return np.stack([self.style(name, values.__contains__) for name in ("overflow-x", "overflow-y")], 1)

    @cached_property
    def _of_window(self) -> np.ndarray:
        """[N] the nodes whose overflow belongs to the window: the root, or else the body."""
        free = np.logical_and.reduce(self._overflow("", "visible"), 1)
        return (self.tag == "html") | ((self.tag == "body") & free[self.tree.parent])

    @cached_property
    def _contained(self) -> np.ndarray:
        return self.style("contain", lambda value: any(word in value for word in _PAINT_CONTAINED))
