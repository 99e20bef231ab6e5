"""Where a block's side may lie, past the ink of a bare screenshot.

A box on a page seldom ends at some distance from its content. It ends where its column, its panel or its
neighbour does. The head chooses among such anchors, and corrects the choice by a little.
"""

import cv2
import numpy as np

from ...data.channels import SHRINK, View
from ..columns import Named
from ..outputs import OUTWARD, squash
from ..trees.skeleton import Skeleton

_TALLEST_PADDING = 64  # view pixels that are searched above and below; sideways it is the whole width
_SAME = 10  # CSS pixels within which two anchors agree


def anchor_features(skeleton: Skeleton, view: View) -> Named:
    """`distance` is [N, 4 * ANCHORS]: the `squash` of how far past each side of a node each anchor lies."""
    content, parent = skeleton.content, np.maximum(skeleton.tree.parent, 0)
    boxes = (content // SHRINK).astype(int)
    leaves, ink = boxes[skeleton.tree.is_leaf], np.zeros(view.edges.shape, np.uint8)
    for left, top, right, bottom in leaves.tolist():
        ink[top:bottom, left:right] = 1
    tables = cv2.integral(ink), cv2.integral((view.edges > 0).view(np.uint8))
    found = np.stack([_look_outward(boxes, leaves, tables, side) for side in range(4)], 2)
    neighbour, line, column = found[:3] * SHRINK
    mirrored = neighbour / 2
    mirrored[:, ::2] = (view.edges.shape[1] * SHRINK - content[:, 0] - content[:, 2])[:, None] * OUTWARD[::2]
    above = [(content[relative] - content) * OUTWARD for relative in (parent, parent[parent])]
    distance = np.stack([neighbour * 0, *above, column, mirrored.clip(0), line, neighbour], 2)
    agreeing = (np.abs(distance[..., None] - distance[:, :, None]) < _SAME).mean(3)
    return {
        "distance": squash(distance).reshape(len(content), -1),
        "agreement": agreeing.reshape(len(content), -1),
        "column_support": found[3],
    }


def _look_outward(
    boxes: np.ndarray, leaves: np.ndarray, tables: tuple[np.ndarray, ...], side: int
) -> np.ndarray:
    """[4, N] view pixels to the next ink, the next line and the side that most leaves share; how many do."""
    axis, outward = side % 2, int(OUTWARD[side])
    tables = tables if axis else tuple(table.T for table in tables)
    size, first, last = len(tables[0]) - 1, boxes[:, 1 - axis, None], boxes[:, 3 - axis, None]
    steps = np.arange(_TALLEST_PADDING if axis else size)
    lines = boxes[:, side, None] + outward * steps - (outward < 0)  # [N, steps] rows or columns of the view
    at = lines.clip(0, size - 1)
    inked, edged = (t[at + 1, last] - t[at + 1, first] - t[at, last] + t[at, first] for t in tables)

    def first_of(marks: np.ndarray) -> np.ndarray:
        return np.where(marks.any(1), marks.argmax(1), len(steps))

    neighbour = first_of((inked > 0) | (lines != at))
    line = np.minimum(first_of((edged >= 0.9 * (last - first)) & (steps > 0)), neighbour)
    shared = np.bincount(
        leaves[:, side] - (outward > 0), np.sqrt(leaves[:, 3 - axis] - leaves[:, 1 - axis]), size
    )
    support = np.convolve(shared, [0.7, 1, 0.7])[1:-1][at] * (steps < neighbour[:, None]) * (steps > 1)
    return np.stack([neighbour, line, (support.argmax(1) + 1) * support.any(1), np.log1p(support.max(1)) / 2])
