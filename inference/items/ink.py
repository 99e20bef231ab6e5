"""What a block of a bare screenshot shows: lines of text, pictures, rules and frames."""

from itertools import pairwise

import cv2
import numpy as np

from ...data.boxes import sizes
from .ranking import Marks

_STROKE, _FAINT = 28, 5  # grey levels of contrast
_RULE = 24  # pixels of the shrunken picture; a thin stroke this long is no letter
_PICTURE = 36  # CSS pixels each way
_TALLEST_LINE = 12  # pixels of the shrunken picture, for text of a usual size
_MOST_FRAMES = 200


class Ink:
    """Boxes are in CSS pixels from the block's corner."""

    STEP = 2  # CSS pixels to one pixel of `grey` and `plane`

    def __init__(self, grey: np.ndarray) -> None:
        contrast = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
        strong, faint = (contrast > _STROKE).view(np.uint8), (contrast > _FAINT).view(np.uint8)
        ground = int(np.bincount(grey[::3, ::3].ravel()).argmax())
        tint = cv2.absdiff(grey, np.full_like(grey, ground))
        solid = _opened((tint > 8).view(np.uint8), 12, 12)
        lines = _opened(strong - _opened(strong, 1, 4), _RULE, 1) | _opened(
            strong - _opened(strong, 4, 1), 1, _RULE
        )
        plane = cv2.subtract(
            strong, cv2.dilate(lines.astype(np.uint8, copy=False), np.ones((3, 3), np.uint8))
        )
        for left, top, right, bottom in _parts(solid).tolist():
            inner = contrast[top:bottom, left:right]
            # A tinted panel is mostly flat, and a photograph is not. One behind the whole block is no mark.
            if np.count_nonzero(inner) > 0.6 * inner.size and inner.size < 0.6 * grey.size:
                plane[top:bottom, left:right] = 1
        self.plane = cv2.morphologyEx(plane, cv2.MORPH_CLOSE, np.ones((1, 5), np.uint8))  # [h, w] 0 or 1

        box = _parts(self.plane)
        box = box[(sizes(box).min(1) >= 3) & (sizes(box).max(1) >= 5)]
        self.marks = self._marks(box, tint)
        frames = _parts(faint | solid) * self.STEP
        self.frames = frames[(sizes(frames) >= (80, 40)).all(1)][:_MOST_FRAMES]  # [F, 4]
        ruled = _opened(faint - _opened(faint, 1, 4), _RULE, 1).sum(1) > grey.shape[1] / 2
        self.rules = np.flatnonzero(np.diff(ruled.view(np.int8), prepend=0) > 0) * self.STEP  # their heights

    def lines(self) -> np.ndarray:
        """[L, 4] the marks, with lines of text that touch parted where their ink is thinnest."""
        found = []
        for left, top, right, bottom in (self.marks.box / self.STEP).astype(int).tolist():
            cuts = [top, bottom]
            if bottom - top > _TALLEST_LINE:
                ink = self.plane[top:bottom, left:right].sum(1)
                peaks = np.minimum(np.maximum.accumulate(ink), np.maximum.accumulate(ink[::-1])[::-1])
                for y in (top + np.flatnonzero(ink < 0.5 * peaks)).tolist():
                    if y - cuts[-2] >= 6 and bottom - y >= 5:
                        cuts.insert(-1, y)
            found += [(left, start + (start > top), right, stop) for start, stop in pairwise(cuts)]
        return np.array(found, np.float32) * self.STEP

    def _marks(self, box: np.ndarray, tint: np.ndarray) -> Marks:
        width, height = sizes(box).T * self.STEP
        is_picture = np.minimum(width, height) >= _PICTURE
        left, top, right, bottom = box.T
        table = cv2.integral(tint)  # it may wrap around, and its differences still hold
        darkness = table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left]
        darkness = np.digitize(darkness / np.maximum(sizes(box).prod(1), 1), (22, 45, 90))
        size = np.where(is_picture, 0, np.array([10, 14, 20, 30])[np.digitize(height, (13, 19, 27))])
        kind = np.where(is_picture, np.log2(width * height).astype(int) // 2, size * 4 + darkness)
        return Marks(box.astype(np.float32) * self.STEP, kind, size, is_picture)


def _opened(plane: np.ndarray, width: int, height: int) -> np.ndarray:
    """The part of `plane` that rectangles of this size fit in."""
    kernel = np.ones((height, width), np.uint8)
    # Mirrored anchors, or an even kernel would shift the result by a pixel.
    eroded = cv2.erode(plane, kernel, anchor=(0, 0), borderValue=(0,))
    return cv2.dilate(eroded, kernel, anchor=(width - 1, height - 1))


def _parts(plane: np.ndarray) -> np.ndarray:
    """[P, 4] the box of each connected part that lies in no other, from the top down."""
    outlines, _ = cv2.findContours(plane, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    box = np.array([cv2.boundingRect(outline) for outline in outlines[::-1]], np.int64).reshape(-1, 4)
    box[:, 2:] += box[:, :2]
    return box
