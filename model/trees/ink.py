"""A skeleton for a bare screenshot: its ink, cut along white space where the dense maps allow it."""

from itertools import pairwise
from math import log

import cv2
import numpy as np

from ...data.channels import SHRINK, View
from ...data.tree import Tree
from ..maps import Maps
from .skeleton import Skeleton

_RULE = 16  # view pixels; a thin stroke this long is a rule or border, not content
_NARROWEST_GAP = (2, 1)  # view pixels, between columns and between rows
_THICKEST_LINE = 10  # view pixels; no cut through ink leaves less than this on a side
_UNIT = 4  # view pixels, in which the length of a cut is counted
_GAP_WORTH, _FLOOR, _TIE, _THROUGH = 0.25, 0.5, 0.6, 0.45

Window = tuple[int, int, int, int]  # left, top, right, bottom in view pixels


def ink_skeleton(view: View, maps: Maps) -> Skeleton | None:
    """None for a blank page."""
    (height, width), stride = view.edges.shape, maps.cell // SHRINK

    def enlarge(plane: np.ndarray) -> np.ndarray:
        return cv2.resize(np.ascontiguousarray(plane), None, fx=stride, fy=stride)[:height, :width]

    text, _, image, control, _ = np.moveaxis(maps.named["content"], 2, 0)
    ink = _strokes(view.edges) & (enlarge(text + image + control) > 0.12) | (enlarge(image + control) > 0.7)
    if not ink.any():
        return None
    joined = [enlarge(plane) ** 2 for plane in np.moveaxis(maps.named["joined"], 2, 0)]
    # Summed-area tables, turned so that a cut's position runs along axis 0 for either kind of cut.
    inked = cv2.integral(ink.view(np.uint8))
    tables = [(inked.T, cv2.integral(joined[0]).T), (inked, cv2.integral(joined[1]))]

    parents: list[int] = []
    boxes: list[Window] = []
    pending: list[tuple[int, Window]] = [(-1, (0, 0, width, height))]
    while pending:
        parent, window = pending.pop()
        window = _trim(inked, window)
        parents.append(parent)
        boxes.append(window)
        pending += [(len(parents) - 1, part) for part in _split(tables, window)[::-1]]
    box = np.array(boxes, np.float32) * SHRINK
    return Skeleton(Tree(np.array(parents)), box, box, "ink")


def _strokes(edges: np.ndarray) -> np.ndarray:
    strong = (edges >= 2).view(np.uint8)
    rules = np.zeros_like(strong)
    for across, along in (((3, 1), (1, _RULE)), ((1, 3), (_RULE, 1))):
        thin = cv2.morphologyEx(strong, cv2.MORPH_TOPHAT, np.ones(across, np.uint8))
        rules = cv2.bitwise_or(rules, cv2.morphologyEx(thin, cv2.MORPH_OPEN, np.ones(along, np.uint8)))
    return (strong > 0) & (cv2.dilate(rules, np.ones((3, 3), np.uint8)) == 0)


def _profile(table: np.ndarray, start: int, stop: int, first: int, last: int) -> np.ndarray:
    """The sum from `first` to `last` of each line from `start` to `stop`."""
    running = table[start : stop + 1, last] - table[start : stop + 1, first]
    return running[1:] - running[:-1]


def _trim(inked: np.ndarray, window: Window) -> Window:
    left, top, right, bottom = window
    xs = _profile(inked.T, left, right, top, bottom).nonzero()[0]
    ys = _profile(inked, top, bottom, left, right).nonzero()[0]
    return left + int(xs[0]), top + int(ys[0]), left + int(xs[-1]) + 1, top + int(ys[-1]) + 1


def _split(tables: list[tuple[np.ndarray, np.ndarray]], window: Window) -> list[Window]:
    """Cut at the best gap, and at those parallel to it that are nearly as good."""
    gaps = [_gaps(*tables[axis], window, axis) for axis in (0, 1)]
    best = [max((worth for worth, _ in found), default=-np.inf) for found in gaps]
    axis = int(best[1] >= best[0])
    if not gaps[axis]:
        return []
    least = max(best[axis] - _TIE, best[1 - axis])
    cuts = [window[axis], *sorted(at for worth, at in gaps[axis] if worth >= least), window[axis + 2]]
    left, top, right, bottom = window
    return [(left, a, right, b) if axis else (a, top, b, bottom) for a, b in pairwise(cuts)]


def _gaps(inked: np.ndarray, joined: np.ndarray, window: Window, axis: int) -> list[tuple[float, int]]:
    """The worth and position of each possible cut."""
    start, stop, first, last = window[axis], window[axis + 2], window[1 - axis], window[3 - axis]
    if stop - start < 6:
        return []
    has_ink = _profile(inked, start, stop, first, last) > 0
    crossed = _profile(joined, start, stop, first, last) / _UNIT  # the length of block that a cut would cross
    length = (last - first) / _UNIT
    changes = [0, *((has_ink[1:] != has_ink[:-1]).nonzero()[0] + 1).tolist(), stop - start]
    found = []
    for run, (a, b) in enumerate(pairwise(changes)):
        if run % 2:
            cost = float(crossed[max(a - 1, 0) : b + 1].min())
            # Spaces between words, and between the lines of what is surely one block, are not worth a node.
            if b - a >= _NARROWEST_GAP[axis] + 2 * (cost > 0.6 * length):
                found.append((_GAP_WORTH * log(b - a) - log(_FLOOR + cost), start + (a + b) // 2))
        elif b - a > 2 * _THICKEST_LINE:  # blocks may touch, as a header does the picture under it
            inside = crossed[a + _THICKEST_LINE : b - _THICKEST_LINE]
            at = int(inside.argmin())
            if inside[at] < _THROUGH * crossed[a:b].mean():
                found.append((-0.5 - log(_FLOOR + max(inside[at], 0)), start + a + _THICKEST_LINE + at))
    return found
