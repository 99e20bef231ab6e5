"""Where the lines of a block are: roughly from the detector on a small copy, then exactly from their ink."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ...scale import line_height
from ...segmentation import Box
from .line import INK, ink_of
from .models import models

_SEEN = 10  # pixels: the height at which the detector is shown a typical line's ink
_NARROWED = 0.7  # a line is still a line when it is squeezed
_SMALL, _LARGE = (
    11,
    15,
)  # CSS pixels of that ink: assumed where few lines tell, and at most, for the small print
_BLANK = 10  # CSS pixels that are kept at each end of an empty stretch
_STRIP, _OVERLAP = 768, 64  # rows that the detector takes at a time
_CORE, _SURE = 0.3, 0.5  # the chance at a core's edge, and its least mean
_GUTTER = 1.5  # heights of a line; no space between words is as wide


class Strip(NamedTuple):
    """The ink of one line."""

    box: Box
    ground: np.ndarray  # [3] the colour behind it
    bulleted: bool


def find_strips(pixels: np.ndarray, scale: float, each: Callable[..., Iterator[np.ndarray]]) -> list[Strip]:
    """The lines in `pixels`, of which `scale` make a CSS pixel. `each` is a `map` that may use threads."""
    rows, columns = _inked(pixels, round(_BLANK * scale))
    if min(len(rows), len(columns)) < 5:
        return []
    typical = min(line_height(pixels) or _SMALL * scale, _LARGE * scale)
    zoom = min(_SEEN / typical, 1.5)
    size = max(round(len(columns) * zoom * _NARROWED), 1), max(round(len(rows) * zoom), 1)
    small = cv2.resize(pixels[rows][:, columns], size, interpolation=cv2.INTER_AREA)

    def detect(top: int) -> np.ndarray:
        start = max(top - _OVERLAP, 0)
        return models().detect(small[start : top + _STRIP + _OVERLAP])[top - start :][:_STRIP]

    chances = np.concatenate(list(each(detect, range(0, len(small), _STRIP))))
    _, labels, stats, _ = cv2.connectedComponentsWithStats((chances > _CORE).view(np.uint8), connectivity=4)
    means = np.bincount(labels.ravel(), chances.ravel()) / np.maximum(stats[:, 4], 1)
    strips = []
    for x, y, width, height, _ in stats[1:][means[1:] > _SURE].tolist():
        left, right = (columns[int(at * len(columns) / size[0])] for at in (x, x + width - 0.5))
        top, bottom = (rows[int(at * len(rows) / size[1])] for at in (y, y + height - 0.5))
        strips += (
            _fitted(pixels, (int(left), int(top), int(right) + 1, int(bottom) + 1)) if height > 1 else []
        )
    return _merged(strips)


def _inked(pixels: np.ndarray, margin: int) -> list[np.ndarray]:
    """The rows and the columns that are within `margin` of a change. The others need not be looked at."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    # Only corners count, so that rules and the sides of boxes are blank too.
    corners = cv2.convertScaleAbs(cv2.Sobel(grey, cv2.CV_16S, 1, 1)) > 16
    near = np.ones((2 * margin + 1, 1), np.uint8)
    return [np.flatnonzero(cv2.dilate(_any(corners, axis).view(np.uint8)[:, None], near)) for axis in (1, 0)]


def _any(flags: np.ndarray, axis: int) -> np.ndarray:
    return np.asarray(flags.any(axis))


def stretches(inked: np.ndarray, gap: float) -> np.ndarray:
    """[N, 2] where the flags are set, from and to, bridging breaks of up to `gap`."""
    places = np.flatnonzero(inked)
    breaks = np.flatnonzero(np.diff(places) > gap + 1)
    return np.stack(
        [np.append(places[:1], places[breaks + 1]), np.append(places[breaks], places[-1:]) + 1], 1
    )


def _fitted(pixels: np.ndarray, core: Box) -> Iterator[Strip]:
    """The ink around a `core`, which is smaller than its line. It is cut wherever a gutter crosses it."""
    thick = core[3] - core[1]
    reach, side = round(0.8 * thick) + 2, 4 * thick + 8
    x, y = max(core[0] - side, 0), max(core[1] - reach, 0)
    around = pixels[y : core[3] + reach, x : core[2] + side]
    left, top, right, bottom = core[0] - x, core[1] - y, core[2] - x, core[3] - y
    ground = np.median(
        around[max(top - reach // 2, 0) : bottom + reach // 2, left:right:2], axis=(0, 1)
    ).astype(np.float32)
    inked = ink_of(around, ground, np.s_[top:bottom, left:right]) > INK
    inked[:, inked.all(axis=0)] = False  # the sides of cells and buttons
    stacked = stretches(_any(inked[top:bottom, left:right], 1), 0) + core[1]
    stacked = stacked[stacked[:, 1] - stacked[:, 0] > max(3, thick / 8)]
    if len(stacked) > 1 and right - left > 2 * thick:  # tightly set lines may share a core
        for above, below in stacked.tolist():
            yield from _fitted(pixels, (core[0], above + 1, core[2], below - 1))
        return
    first, last = _rows_of(inked[:, max(left - thick // 2, 0) : right + thick // 2], top, bottom)
    if (height := last - first) < 4:
        return
    # Ink that reaches further up or down than the line is a picture's, or another line's.
    own = _any(inked[first:last], 0)
    foreign = _any(inked[max(first - 2, 0) : first], 0) & _any(inked[last : last + 2], 0)
    foreign[left:right] = False
    words = stretches(own & ~foreign, 0.45 * height)
    held = words[(words[:, 1] > left - thick / 2) & (words[:, 0] < right + thick / 2)]
    if not len(held):
        return
    start, stop = int(held[0, 0]), int(held[-1, 1])
    bullet = _bullet(inked[first:last], start)
    own[: max(start, bullet)] = own[stop:] = False
    for at, (start, stop) in enumerate(stretches(own, _GUTTER * height).tolist()):
        yield Strip((x + start, y + first, x + stop, y + last), ground, bullet > 0 and not at)


def _rows_of(inked: np.ndarray, top: int, bottom: int) -> tuple[int, int]:
    """From and to which row the line runs whose core is from `top` to `bottom`."""
    share, middle = inked.mean(axis=1), (top + bottom) // 2
    if inked.shape[1] > 3 * len(inked):
        share[share > 0.8] = 0  # an underline or a rule
    above, below = _reach(share[middle::-1], middle - top), _reach(share[middle:], bottom - middle - 1)
    return middle - above + 1, middle + below


def _reach(share: np.ndarray, core: int) -> int:
    """The rows of ink before a blank one, or else up to the thinnest beyond the first `core` rows."""
    begun = int((share[: core + 1] > 0).argmax())  # a core may lie a little beside its ink
    blank = np.flatnonzero(share[begun:] == 0)
    return begun + int(blank[0]) if len(blank) else core + int(share[core:].argmin()) + 1


def _bullet(inked: np.ndarray, start: int) -> int:
    """Where the bullet ends that opens a line, at or just before `start`; 0 if there is none."""
    height = len(inked)
    marks = stretches(_any(inked, 0), 0.3 * height)
    for left, right in marks[(marks[:, 0] <= start) & (marks[:, 1] > start - 1.5 * height)].tolist():
        rows = np.flatnonzero(_any(inked[:, left:right], 1))
        wide, tall = right - left, rows[-1] - rows[0] + 1
        round_ = 0.22 * height <= min(wide, tall) and abs(wide - tall) <= 1 + height / 20
        if round_ and tall <= 0.55 * height and rows[0] > 0 and right < marks[-1, 1]:
            dot = inked[rows[0] : rows[-1] + 1, left:right]
            if dot.mean() > 0.72 or (dot == dot[::-1, ::-1]).mean() > 0.95:
                return right
    return 0


def _merged(strips: list[Strip]) -> list[Strip]:
    """`strips`, with the pieces of one line made one."""
    found: list[Strip] = []
    open_: list[int] = []  # those of `found` that reach down to here
    for strip in sorted(strips, key=lambda strip: strip.box[1]):
        open_ = [at for at in open_ if found[at].box[3] > strip.box[1]]
        for at in list(open_):
            a, b = found[at].box, strip.box
            low, high = sorted((a[3] - a[1], b[3] - b[1]))
            level = min(a[3], b[3]) - max(a[1], b[1]) > 0.6 * low and high < 1.7 * low
            if level and max(a[0], b[0]) - min(a[2], b[2]) < 0.7 * high:
                leading = found[at] if a[0] < b[0] else strip
                strip = leading._replace(
                    box=(min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3]))
                )
                found[at] = strip._replace(box=(0, 0, 0, 0))
                open_.remove(at)
        open_.append(len(found))
        found.append(strip)
    return [strip for strip in found if strip.box[2]]
