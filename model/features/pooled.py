"""Pixels and dense maps, averaged over each node, along its sides and across the gap before it."""

import cv2
import numpy as np

from ...data.boxes import intersection, sizes
from ...data.channels import EDGE_LEVELS, SHRINK, View
from ..columns import Columns, Named
from ..maps import Maps
from ..outputs import CLASSES, OUTWARD
from ..trees.skeleton import Skeleton


def pixel_features(skeleton: Skeleton, view: View) -> Named:
    content, tree, follows = skeleton.content, skeleton.tree, skeleton.tree.previous >= 0
    levels = [(view.edges > level).view(np.uint8) for level in range(EDGE_LEVELS)]
    colour, edges = _Means(view.image, SHRINK), _Means(np.dstack(levels), SHRINK)
    tone = colour(content) / 255
    around = np.median([colour(_strip(content, side, 8)) for side in range(4)], 0) / 255
    gap, stacked = _gap(skeleton)
    depth = np.where(stacked, *sizes(gap).T[::-1])

    def change(other: np.ndarray) -> np.ndarray:
        return np.minimum(4 * np.abs(around - around[other]).sum(1), 1) * (other >= 0)

    return {
        "edges": edges(content),
        "tone": np.stack([tone.mean(1), np.ptp(tone, axis=1) * 2], 1),
        "background": np.stack([around.mean(1), np.ptp(around, axis=1) * 2], 1),
        "unlike_parent": change(tree.parent),
        "stacked": stacked * follows,
        "gap_edges": np.log1p(edges(gap) * depth[:, None] / SHRINK) * follows[:, None],
        "unlike_previous": change(tree.previous),
    }


def map_features(skeleton: Skeleton, maps: Maps) -> Named:
    content, previous, rows = skeleton.content, skeleton.tree.previous, np.arange(len(skeleton))
    channels = Columns({name: maps.named[name].shape[2] for name in ("joined", "content", "sides", *CLASSES)})
    # The maps are only trained where there is something to see.
    weight = maps.named["content"].max(2, keepdims=True) + 0.02
    weighted = _Means(np.dstack([*(maps.named[name] * weight for name in channels), weight]), maps.cell)
    joined = _Means(np.dstack([maps.named["joined"], maps.named["joined"] ** 3]), maps.cell)

    def mean(boxes: np.ndarray) -> Named:
        means = weighted(boxes)
        return channels.split(means[:, :-1] / means[:, -1:])

    gap, stacked = _gap(skeleton)
    crossings = []
    for share in (0.2, 0.5, 0.8):
        line = gap.copy()
        line[rows, stacked] = line[rows, stacked + 2] = gap[rows, stacked] + share * sizes(gap)[rows, stacked]
        crossings.append(joined(line)[rows[:, None], np.column_stack([stacked, stacked + 2])])
    inside, crossed, follows = mean(content), np.min(crossings, 0), previous >= 0
    return inside | {
        "sides": inside["sides"] / 2,
        "reaches": np.stack([mean(_strip(content, i, -4))["sides"][:, i] / 2 for i in range(4)], 1),
        "margins": np.stack([joined(_strip(content, i, 8))[:, i % 2] for i in range(4)], 1),
        "content_change": np.abs(inside["content"] - inside["content"][previous]) * follows[:, None],
        "gap_joined": crossed * follows[:, None],
        "gap_cells": np.log1p(crossed[:, 1] * sizes(gap)[rows, 1 - stacked] / maps.cell) * follows,
        **{
            f"{name}_change": np.abs(inside[name] - inside[name][previous]).sum(1) / 2 * follows
            for name in CLASSES
        },
    }


def _strip(boxes: np.ndarray, side: int, distance: int) -> np.ndarray:
    """The line that runs along one side of each box, `distance` outside it."""
    strip = boxes.copy()
    strip[:, side] = strip[:, side - 2] = boxes[:, side] + OUTWARD[side] * distance
    return strip


def _gap(skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray]:
    """The box between each node and the sibling before it, and 1 where one lies above the other."""
    # The intersection of two boxes is inside out along the axis that parts them.
    start, stop = np.split(intersection(skeleton.content, skeleton.content[skeleton.tree.previous]), 2, 1)
    return np.hstack([np.minimum(start, stop), np.maximum(start, stop)]), (start - stop).argmax(1)


class _Means:
    """Means of a [rows, columns, C] grid over boxes in CSS pixels. A box covers at least one grid cell."""

    def __init__(self, grid: np.ndarray, cell: int) -> None:
        self.table = cv2.integral(np.ascontiguousarray(grid), sdepth=cv2.CV_64F)
        self.cell, self.limit = cell, np.array(grid.shape[1::-1])

    def __call__(self, boxes: np.ndarray) -> np.ndarray:
        middle = (boxes[:, :2] + boxes[:, 2:]) / 2 // self.cell
        start = np.minimum(np.rint(boxes[:, :2] / self.cell), middle).clip(0, self.limit - 1).astype(int)
        stop = np.rint(boxes[:, 2:] / self.cell).clip(start + 1, self.limit).astype(int)
        (left, top), (right, bottom), table = start.T, stop.T, self.table
        total = table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left]
        return total / (stop - start).prod(1, keepdims=True)
