"""How far each block reaches past its content."""

import numpy as np

from ..data.boxes import areas, intersection, union
from ..model.columns import Named
from ..model.declaration import Thresholds
from ..model.maps import softmax
from ..model.outputs import ANCHORS, OUTWARD, unsquash
from ..model.trees.skeleton import Skeleton
from .decode import Group


def block_boxes(skeleton: Skeleton, output: Named, groups: list[Group], thresholds: Thresholds) -> np.ndarray:
    """[groups, 4] in CSS pixels."""
    content = np.array([union(skeleton.content[group.members]) for group in groups])
    if "anchor_distance" in output:
        boxes = _at_anchors(skeleton, output, groups, content, thresholds.generosity)
    else:
        padded = skeleton.content + unsquash(output["padding"]) * OUTWARD
        boxes = np.array([union(padded[group.members]) for group in groups])
    return _hold_back(boxes, content) if skeleton.kind == "ink" else boxes


def _at_anchors(
    skeleton: Skeleton, output: Named, groups: list[Group], content: np.ndarray, quantile: float
) -> np.ndarray:
    """Each side is this quantile of the places that the block's members vote for."""
    distance, offset, odds = (
        output[f"anchor_{name}"].reshape(-1, 4, ANCHORS) for name in ("distance", "offset", "odds")
    )
    reach = skeleton.content * OUTWARD
    places = reach[..., None] + unsquash(distance) + unsquash(offset.clip(-3, 3))
    votes = softmax(odds) * (np.sqrt(areas(skeleton.content)) + 1)[:, None, None]
    boxes, across = content * OUTWARD, skeleton.across
    for box, group in zip(boxes, groups, strict=True):
        members = np.array(group.members)
        for side in range(4):
            facing = members[across[members, side] | (reach[members, side] >= box[side] - 8)]
            order = places[facing, side].argsort(None)
            running = votes[facing, side].ravel()[order].cumsum()
            chosen = order[np.searchsorted(running, quantile * running[-1])]
            box[side] = max(places[facing, side].ravel()[chosen], box[side])
    return boxes * OUTWARD


def _hold_back(padded: np.ndarray, content: np.ndarray) -> np.ndarray:
    """Where two padded boxes overlap, share the gap between their contents, so both stay rectangles."""
    boxes = padded.copy()
    for i in range(len(boxes)):
        for j in np.flatnonzero(areas(intersection(boxes[i], boxes[i + 1 :]))) + i + 1:
            gaps = np.concatenate([content[j, :2] - content[i, 2:], content[i, :2] - content[j, 2:]])
            common = intersection(boxes[i], boxes[j])
            depths = np.where(gaps >= 0, np.tile(common[2:] - common[:2], 2), np.inf)
            way = int(depths.argmin())
            if 0 < depths[way] < np.inf and areas(common):
                axis, (first, second) = way % 2, (i, j) if way < 2 else (j, i)
                middle = (boxes[first, axis + 2] + boxes[second, axis]) / 2
                line = np.clip(middle, content[first, axis + 2], content[second, axis])
                boxes[first, axis + 2] = min(boxes[first, axis + 2], line)
                boxes[second, axis] = max(boxes[second, axis], line)
    return boxes
