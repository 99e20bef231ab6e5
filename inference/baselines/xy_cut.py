"""The `xy-cut` method (Nagy and Seth 1984): cut the screenshot at its widest blank band, and so on down.

The cuts come from the pixels alone. Where the page has a DOM, it only fills in the blocks' nodes and text.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ...data.blocks import block_from_box, block_from_nodes
from ...data.boxes import centres, intersection
from ...data.page import Page
from ...data.segmentation import Block, Segmentation
from .classic import ShownNodes, assemble, subtrees_of

# Lengths are in CSS pixels.
_CELL = 2  # the side of a cell of the ink map
_CONTRAST = 24  # grey levels between neighbouring cells that make ink
_RULE = 120  # a straight edge this long is a rule or the side of a background, and not ink
_RULE_WORTH = 24  # a band that holds one counts as this much wider
_GUTTER = 300  # an upright band counts for less if it is shorter than this, and for more if it is longer
_MARGIN = 10  # kept around a block's ink, as lines of text and buttons reach beyond theirs


class _Sums(NamedTuple):
    """Integral images of the ink map."""

    ink: np.ndarray
    rules: tuple[np.ndarray, np.ndarray]  # upright ones, level ones


def segment(page: Page, granularity: float) -> Segmentation:
    """The narrowest band that is cut is 400 CSS pixels at granularity 0, 63 at 0.5 and 10 at 1."""
    step = max(_CELL * page.scale, 1)
    size = np.maximum(np.round(np.array([page.width, page.height]) / step).astype(int), 1)
    grey = cv2.resize(
        cv2.cvtColor(page.screenshot, cv2.COLOR_RGB2GRAY), size.tolist(), interpolation=cv2.INTER_AREA
    )
    boxes = _cut(_ink(grey), 400 / 40**granularity) * np.tile(np.array([page.width, page.height]) / size, 2)
    blocks = [block_from_box(box) for box in boxes]
    if page.nodes is not None and blocks:
        _fill(blocks, ShownNodes(page.nodes))
    return assemble(page, [blocks])


def _ink(grey: np.ndarray) -> _Sums:
    """Ink is local contrast, so it does not matter which colour the background has."""
    change = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    faint, length = (change > 4).astype(np.uint8), _RULE // _CELL + 1
    rules = [
        cv2.morphologyEx(faint, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for shape in ((length, 1), (1, length))
    ]
    # The inside of a photograph is full of long faint runs too, but they are not thin.
    thick = cv2.morphologyEx(faint, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    upright, level = (cv2.subtract(rule, thick) for rule in rules)
    ink = (change > _CONTRAST) & (cv2.dilate(cv2.max(upright, level), np.ones((3, 3), np.uint8)) == 0)
    return _Sums(cv2.integral(ink.astype(np.uint8)), (cv2.integral(upright), cv2.integral(level)))


def _profile(sums: np.ndarray, box: np.ndarray, axis: int) -> np.ndarray:
    """The sum in each column (axis 0) or row (axis 1) of `box`."""
    left, top, right, bottom = box
    if axis == 0:
        return np.diff(sums[bottom, left : right + 1] - sums[top, left : right + 1])
    return np.diff(sums[top : bottom + 1, right] - sums[top : bottom + 1, left])


def _cut(sums: _Sums, narrowest: float) -> np.ndarray:
    """[blocks, 4] in cells."""
    boxes, waiting = [], [np.array([0, 0, sums.ink.shape[1] - 1, sums.ink.shape[0] - 1])]
    while waiting:
        room = waiting.pop()
        inked = [np.flatnonzero(_profile(sums.ink, room, axis)) + room[axis] for axis in (0, 1)]
        if not len(inked[0]):
            continue
        tight = np.array([inked[0][0], inked[1][0], inked[0][-1] + 1, inked[1][-1] + 1])
        upright_worth = np.clip(((tight[3] - tight[1]) * _CELL / _GUTTER) ** 0.5, 0.5, 2)
        bands = []  # (worth, axis, where to cut)
        for axis, places in enumerate(inked):
            ruled = 2 * _profile(sums.rules[axis], tight, axis) > tight[3 - axis] - tight[1 - axis]
            for gap in np.flatnonzero(np.diff(places) > 2):
                start, stop = places[gap] + 1, places[gap + 1]
                has_rule = ruled[start - tight[axis] : stop - tight[axis]].any()
                worth = ((stop - start) * _CELL + _RULE_WORTH * has_rule) * (1 if axis else upright_worth)
                bands.append((worth, axis, (start + stop) // 2))
        worth, axis, place = max(bands, default=(0, 0, 0))
        if worth >= narrowest:
            before, after = room.copy(), room.copy()
            before[axis + 2] = after[axis] = place
            waiting += [after, before]
        elif (tight[2:] - tight[:2]).min() > 2:
            boxes.append(intersection(room, tight + np.array([-1, -1, 1, 1]) * _MARGIN // _CELL))
    return np.array(boxes).reshape(-1, 4)


def _fill(blocks: list[Block], content: ShownNodes) -> None:
    """Give each block the content whose centre it holds, as the fewest subtrees that are centred in it."""
    nodes, count = content.nodes, len(blocks)
    rows = np.flatnonzero(content.holds)
    middle, place = centres(nodes.extent[rows]), np.full(len(rows), count)
    for index, block in enumerate(blocks):
        place[((middle >= block.box[:2]) & (middle < block.box[2:])).all(axis=1)] = index
    groups = [rows[place == index].tolist() for index in range(count + 1)]  # the last is what no block holds
    for block, subtrees in zip(blocks, subtrees_of(nodes, groups)[:-1], strict=True):
        if subtrees:
            filled = block_from_nodes(nodes, subtrees)
            block.nodes, block.text = filled.nodes, filled.text
