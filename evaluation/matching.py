"""Matching predicted blocks to true ones, one to one."""

import numpy as np

from ..data.boxes import centres, intersection, iou, union
from ..data.segmentation import Segmentation

MATCHING_IOU = 0.5


def trimmed_boxes(segmentation: Segmentation, content: np.ndarray | None) -> np.ndarray:
    """[blocks, 4] each box, cut down to the `content` boxes whose centre it holds, if it holds any."""
    boxes = np.array([block.box for block in segmentation.blocks], np.float64).reshape(-1, 4)
    if content is not None:
        middle = centres(content)
        for box in boxes:
            held = ((middle >= box[:2]) & (middle < box[2:])).all(axis=1)
            if held.any():
                box[:] = intersection(box, union(content[held]))
    return boxes


def match(predicted: np.ndarray, true: np.ndarray) -> list[tuple[int, int]]:
    """Pairs of rows of two arrays of boxes, the best overlaps first."""
    overlap = iou(predicted[:, None], true[None])
    pairs: dict[int, int] = {}
    for ours, theirs in sorted(np.argwhere(overlap >= MATCHING_IOU).tolist(), key=lambda at: -overlap[*at]):
        if ours not in pairs and theirs not in pairs.values():
            pairs[ours] = theirs
    return list(pairs.items())
