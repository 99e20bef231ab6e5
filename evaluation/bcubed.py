"""Extended BCubed (Amigó et al. 2009), which allows overlapping and nested segments."""

from typing import NamedTuple

import numpy as np

_ROWS_AT_ONCE = 512  # bounds the memory of the pair matrices


class Groups(NamedTuple):
    """Elements that lie in just the same segments count alike, so they are handled as one group."""

    member: np.ndarray  # [G, segments] bool
    weight: np.ndarray  # [G] how many elements


def distinct_rows(member: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of a bool matrix, and the index among them of each row."""
    packed = np.ascontiguousarray(np.packbits(np.pad(member, ((0, 0), (0, 1))), axis=1))
    _, first, index = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    return member[first], index


def precision(ours: np.ndarray, theirs: np.ndarray, weight: np.ndarray) -> float:
    """BCubed precision of memberships `ours` [G, A] against `theirs` [G, B]; swapped, it is recall.

    An element in none of our segments is left out of the average. With none left, the result is 0.
    """
    counted = ours.any(axis=1) & (weight > 0)
    if not counted.any():
        return 0.0
    ours, theirs = ours[counted].astype(np.float32), theirs[counted].astype(np.float32)
    weight = weight[counted].astype(np.float64)
    total = 0.0
    for start in range(0, len(weight), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        shared = ours[rows] @ ours.T  # [rows, G] how many segments hold both elements
        right = np.minimum(shared, theirs[rows] @ theirs.T) / np.maximum(shared, 1).astype(np.float64)
        total += weight[rows] @ (right @ weight / ((shared > 0) @ weight))
    return float(total / weight.sum())


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
