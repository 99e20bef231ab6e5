"""From Chromium's DOM snapshots to the table of nodes: where each node is, and whether it can be seen."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..boxes import intersection, sizes
from ..limits import MAX_DEPTH, MAX_NODES
from ..nodes import TEXT, Nodes
from ..tree import Tree
from .recording import CaptureError, Recording
from .structure import Structure
from .styles import BORDERS, EFFECTS, STYLES, clip_hides, clip_path_hides, number, rgba

_PAINT_CONTAINED = ("paint", "strict", "content")


class _Layout:
    """The box and computed styles of every row, with the boxes of all frames in the page's pixels."""

    def __init__(self, structure: Structure, window_width: float) -> None:
        count = len(structure.columns["parent"])
        self.box = np.zeros((count, 4), np.float32)
        self.windows: dict[int, np.ndarray] = {}  # by the row of a frame, the box of its content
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

    def style(self, name: str, parse: Callable[[str], Any]) -> np.ndarray:
        """[N, ...] one style of every row, parsed once for each distinct value. It is "" without a box."""
        codes, inverse = np.unique(self._codes[:, STYLES.index(name)], return_inverse=True)
        return np.array([parse(self._values[code]) for code in codes.tolist()])[inverse]


def read_nodes(recording: Recording) -> Nodes:
    structure = Structure(recording)
    columns = structure.columns
    if not columns["parent"]:
        raise CaptureError("the document is empty")
    tree = Tree(np.array(columns["parent"]))
    if len(tree) > MAX_NODES:
        raise CaptureError(f"{len(tree):,} nodes are more than the limit of {MAX_NODES:,}")
    if tree.depth.max() > MAX_DEPTH:
        raise CaptureError(f"{tree.depth.max():,} levels of nesting are more than the limit of {MAX_DEPTH:,}")
    layout = _Layout(structure, recording.window_width)
    style = layout.style
    tag = np.array(columns["tag"], object)
    element = tag != TEXT
    display = np.where(element, style("display", lambda value: value or "none"), "inline")
    position = np.where(element, style("position", lambda value: value or "static"), "static")
    zoom = tree.spread(np.where(element, style("zoom", lambda value: number(value, 1)), 1), np.multiply)
    border = np.stack([style(name, number) for name in BORDERS], 1) * (zoom * element)[:, None]

    page = np.array([0, 0, recording.width, recording.height], np.float32)
    box = _clip(tree, layout, _clips(tree, layout, tag, display), position, page)
    visible = style("visibility", lambda value: value == "visible")
    visible &= (sizes(box) > 0).all(1) & (sizes(box) > 1).any(1)
    visible &= ~_hidden(tree, layout, tag, position, columns["attributes"])
    visible &= element | np.array([bool(text.strip()) for text in columns["text"]])

    return Nodes.from_columns(
        **columns,
        box=np.where(visible[:, None], box, 0),
        visible=visible,
        display=display.tolist(),
        position=position.tolist(),
        floating=element & style("float", lambda value: value not in ("", "none")),
        rtl=style("direction", lambda value: value == "rtl"),
        font_size=style("font-size", number) * zoom,
        font_weight=style("font-weight", lambda value: number(value, 400)),
        color=style("color", lambda value: rgba(value, recording.colours)),
        background=style("background-color", lambda value: rgba(value, recording.colours)) * element[:, None],
        background_image=element & style("background-image", lambda value: "url(" in value),
        border=border,
    )


def _clips(tree: Tree, layout: _Layout, tag: np.ndarray, display: np.ndarray) -> np.ndarray:
    """[N, 2] whether each node cuts off its content, across and down."""
    clips = np.stack(
        [
            layout.style(name, lambda value: value not in ("", "visible"))
            for name in ("overflow-x", "overflow-y")
        ],
        1,
    )
    # The overflow of the root, or else of the body, belongs to the window.
    of_window = (tag == "html") | ((tag == "body") & ~clips[tree.parent].any(1))
    clips |= layout.style("contain", lambda value: any(word in value for word in _PAINT_CONTAINED))[:, None]
    return clips & (~np.isin(display, ("inline", "table-row", "table-row-group")) & ~of_window)[:, None]


def _clip(
    tree: Tree, layout: _Layout, clips: np.ndarray, position: np.ndarray, page: np.ndarray
) -> np.ndarray:
    """Cut each box to the page and to the ancestors that clip it."""
    own = np.where(np.tile(clips, 2), layout.box, page)
    # These hold even their fixed descendants.
    holds_all = np.any([layout.style(name, lambda value: value not in ("", "none")) for name in EFFECTS], 0)
    holds_all |= layout.style("contain", lambda value: any(word in value for word in _PAINT_CONTAINED))
    for row, window in layout.windows.items():
        own[row], holds_all[row] = window, True
    # A node's kind is 0 in the flow, 1 if absolute and 2 if fixed. The ancestors that hold it clip it.
    kind = (position == "absolute") + 2 * (position == "fixed")
    holds = np.stack([np.ones(len(tree), bool), holds_all | (position != "static"), holds_all], 1)
    window = np.tile(page, (len(tree), 1))  # [N, 4] what limits the node itself
    limits = np.tile(page, (len(tree), 3, 1))  # [N, kind, 4] what limits its descendants
    for level in tree.levels:
        parent = tree.parent[level]
        window[level] = limits[parent, kind[level]]
        inside = intersection(window[level], own[level])
        limits[level] = np.where(holds[level, :, None], inside[:, None], limits[parent])
    return intersection(intersection(layout.box, window), page)


def _hidden(
    tree: Tree, layout: _Layout, tag: np.ndarray, position: np.ndarray, attributes: list[dict[str, str]]
) -> np.ndarray:
    """[N] the nodes that have a box but are not painted, because of their own or an ancestor's style."""
    style = layout.style
    gone = style("opacity", lambda value: number(value, 1) < 0.02) | style("clip-path", clip_path_hides)
    gone |= style("clip", clip_hides) & np.isin(position, ("absolute", "fixed"))
    shut = style("content-visibility", lambda value: value == "hidden")  # these hide their children only
    frames = list(layout.windows)
    shut[frames] = style("visibility", lambda value: value != "visible")[frames]
    folded = tag == "details"
    folded[folded] = ["open" not in attributes[row] for row in np.flatnonzero(folded)]
    gone &= tag != TEXT
    gone[1:] |= (shut[tree.parent] | (folded[tree.parent] & (tag != "summary") & (tag != "::before")))[1:]
    return tree.spread(gone, np.logical_or)
