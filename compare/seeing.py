"""The changes between two screenshots."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from ..data.boxes import areas, intersection, union
from .changes import Blocks, Change, Spot, change_of
from .tracing import Tracing

_CELL = 4  # pixels of the grid on which marks are gathered
_REACH = np.array([-16, -10, 16, 10])  # marks whose boxes touch when grown by this are one change


def seen_changes(tracing: Tracing, old: Blocks, new: Blocks) -> Iterator[Change]:
    gone, come = (_passages(tracing, side, blocks) for side, blocks in enumerate((old, new)))
    arrivals, paired = np.array(come).reshape(-1, 4), set[int]()
    for box in gone:
        overlaps = (
            areas(intersection(arrivals, box + _REACH // 2 + way * 2))
            for way in tracing.shifts_near(0, box)[:2]
        )
        if partners := next((np.flatnonzero(one).tolist() for one in overlaps if one.any()), []):
            paired.update(partners)
            yield change_of("changed", _spot(old, box), _spot(new, union(arrivals[partners])))
        else:
            yield change_of("removed", _spot(old, box), None)
    for j, box in enumerate(come):
        if j not in paired:
            yield change_of("added", None, _spot(new, box))
    for boxes, shift in tracing.moved():
        by_block: dict[int | None, list[np.ndarray]] = {}
        for box in _gathered(list(boxes)):
            by_block.setdefault(_number(old, box), []).append(box)
        for box in (union(np.array(parts)) for parts in by_block.values()):
            yield change_of("moved", _spot(old, box), _spot(new, box + shift * 2))


def _spot(blocks: Blocks, box: np.ndarray) -> Spot:
    """The text, if any was read, is that of the whole block."""
    entry = blocks.at(box)
    return Spot(box, entry.block.text if entry else "", entry)


def _number(blocks: Blocks, box: np.ndarray) -> int | None:
    return entry.number if (entry := blocks.at(box)) else None


def _passages(tracing: Tracing, side: int, blocks: Blocks) -> list[np.ndarray]:
    """The boxes of the lost marks, joined within a block where no mark between them was found."""
    joined: dict[int | None, list[np.ndarray]] = {}
    for box in _gathered(tracing.lost[side]):
        boxes = joined.setdefault(_number(blocks, box), [])
        if boxes and not tracing.is_claimed(side, both := union(np.array([boxes[-1], box]))):
            boxes[-1] = both
        else:
            boxes.append(box)
    return [box for boxes in joined.values() for box in boxes]


def _gathered(marks: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The boxes around marks that are close to one another, from the top down."""
    if not marks:
        return []
    boxes = np.array(marks)
    cells = (boxes + _REACH - np.tile(boxes.min(0)[:2] + _REACH[:2], 2)) // _CELL
    canvas = np.zeros(cells.max(0)[[3, 2]] + 1, np.uint8)
    for left, top, right, bottom in cells.tolist():
        canvas[top:bottom, left:right] = 1
    labels = cv2.connectedComponents(canvas, connectivity=4)[1][cells[:, 1], cells[:, 0]]
    order = np.argsort(labels, kind="stable")
    groups = np.split(boxes[order], np.flatnonzero(np.diff(labels[order])) + 1)
    return sorted(map(union, groups), key=lambda box: (box[1], box[0]))
