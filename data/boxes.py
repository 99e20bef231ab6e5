"""Arithmetic on arrays of boxes. The last axis is always [left, top, right, bottom]."""

import numpy as np

# The identity of `union`: a box that holds nothing.
NOWHERE = np.array([np.inf, np.inf, -np.inf, -np.inf], np.float32)


def sizes(boxes: np.ndarray) -> np.ndarray:
    """Widths and heights, [..., 2]; 0 where a box is empty."""
    return np.maximum(boxes[..., 2:] - boxes[..., :2], 0)


def areas(boxes: np.ndarray) -> np.ndarray:
    return sizes(boxes).prod(axis=-1)


def centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def union(boxes: np.ndarray) -> np.ndarray:
    """The bounding box of [N, 4] boxes."""
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def intersection(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The common part of boxes, with broadcasting; inside out where there is none."""
    return np.concatenate([np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., 2:], b[..., 2:])], axis=-1)


def iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Intersection over union, with broadcasting."""
    common = areas(intersection(a, b))
    return common / np.maximum(areas(a) + areas(b) - common, 1e-9)
