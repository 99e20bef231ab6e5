"""The marks of a screenshot, which are lines of text and pictures, and where else they can be found."""

from collections import Counter
from typing import NamedTuple

import cv2
import numpy as np

from ..data.boxes import areas, sizes
from .ink import closed, contrasts, mask, opened

_RULE = 41  # pixels; a straight edge this long is a border, which grows and shrinks with what it holds
_STROKE = 28  # levels of 255 between two pixels
_WORD_GAP = 15
_RINGING = 8  # pixels that compression disturbs beside an edge
_PATCH, _PICTURE = 6, 32  # the least sides of a patch of one colour, and of a picture made of such
_NEARBY = 256  # marks of a size that are looked at, the closest in height first
_JITTER = 2  # pixels by which compression moves the outline of a mark
LOOSE = 50  # levels of 255 by which compression may change a softened pixel


class Anchor(NamedTuple):
    """A mark that each screenshot has once."""

    box: np.ndarray  # in the old one
    shift: tuple[int, int]
    noise: int  # the largest difference between the two


class ScreenMarks:
    def __init__(self, screenshot: np.ndarray) -> None:
        self.height, self.width = screenshot.shape[:2]
        self.boxes = _find(screenshot)  # [N, 4] int, from the top down
        luma, *chroma = cv2.split(cv2.cvtColor(screenshot, cv2.COLOR_RGB2YCrCb))
        # JPEG keeps colour at half the size, so that is softened more.
        self._soft = cv2.merge(
            [cv2.GaussianBlur(luma, (3, 3), 0), *(cv2.blur(one, (7, 7)) for one in chroma)]
        )

    def patch(self, box: np.ndarray) -> np.ndarray:
        left, top, right, bottom = box.clip(0).tolist()
        return self._soft[top:bottom, left:right]

    def difference(self, box: np.ndarray, other: "ScreenMarks", shift: tuple[int, int]) -> int:
        """The largest between a box and its shifted place in `other`, but for a few pixels of a large one."""
        ours, theirs = self.patch(box), other.patch(box + shift * 2)
        if ours.shape != theirs.shape or not ours.size:
            return 255
        if (largest := int(cv2.norm(ours, theirs, cv2.NORM_INF))) <= 8:
            return largest
        signed = ours.astype(np.int16) - theirs
        # Striped rows trade their tints when one is added.
        tint = np.median(signed[:: len(signed) // 16 + 1, ::4], axis=(0, 1)).clip(-20, 20).astype(np.int16)
        levels = np.abs(signed - tint).ravel()
        spared = levels.size // 30_000
        return int(np.partition(levels, -1 - spared)[-1 - spared])

    def is_at(self, box: np.ndarray, other: "ScreenMarks", shift: tuple[int, int], tolerance: float) -> bool:
        """After a shift by a fraction of a pixel, each part of a line is rounded up or down by itself."""
        if self.difference(box, other, shift) <= tolerance:
            return True
        ours = self.patch(box)
        tries = (other.patch(box + (shift[0], shift[1] + dy) * 2) for dy in (-1, 0, 1))
        columns = [cv2.absdiff(ours, one).max(0).max(1) for one in tries if one.shape == ours.shape]
        return bool(columns) and np.min(columns, 0).max() <= tolerance


def anchors(old: ScreenMarks, new: ScreenMarks) -> list[Anchor]:
    ours, theirs = (marks.boxes[(sizes(marks.boxes) >= (16, 5)).all(1)] for marks in (old, new))
    theirs = theirs[np.argsort(sizes(theirs)[:, 0], kind="stable")]
    widths, heights = sizes(theirs).T
    thumbnails = np.array([_thumbnail(new, box) for box in theirs])
    found: dict[int, list[Anchor]] = {}
    for box, (width, height) in zip(ours, sizes(ours).tolist(), strict=True):
        sized = np.arange(*np.searchsorted(widths, [width - _JITTER, width + _JITTER + 1]))
        sized = sized[np.abs(heights[sized] - height) <= _JITTER]
        if len(sized) > _NEARBY:
            sized = sized[np.argpartition(np.abs(theirs[sized, 1] - box[1]), _NEARBY)[:_NEARBY]]
        if not len(sized):
            continue
        distances = np.abs(thumbnails[sized] - _thumbnail(old, box)).mean(1)
        tried = [(j, _anchor(old, box, new, theirs[j])) for j in sized[np.argsort(distances)[:3]].tolist()]
        least = min(anchor.noise for _, anchor in tried)
        if least <= LOOSE and len(best := [one for one in tried if one[1].noise <= 2 * least + 8]) == 1:
            found.setdefault(best[0][0], []).append(best[0][1])
    unique = [rivals[0] for rivals in found.values() if len(rivals) == 1]
    # A short one may be a figure that another item had before, unless more has moved the same way.
    shifts = Counter(anchor.shift for anchor in unique)
    return [
        one for one in unique if shifts[one.shift] > 1 or sizes(one.box)[0] > 3.5 * min(sizes(one.box)[1], 20)
    ]


def _anchor(old: ScreenMarks, box: np.ndarray, new: ScreenMarks, other: np.ndarray) -> Anchor:
    around = (other + np.array([-1, -1, 1, 1]) * _JITTER).clip(0)
    ours, theirs = old.patch(box)[:64, :256, 0], new.patch(around)[: 64 + 2 * _JITTER, : 256 + 2 * _JITTER, 0]
    if (np.array(theirs.shape) < ours.shape).any():
        return Anchor(box, (0, 0), 255)
    shift = tuple((other[:2] - box[:2]).tolist())
    if (noise := old.difference(box, new, shift)) > 8:
        corner = cv2.minMaxLoc(cv2.matchTemplate(theirs, ours, cv2.TM_SQDIFF))[2]
        if (better := tuple((around[:2] + corner - box[:2]).tolist())) != shift:
            shift, noise = better, old.difference(box, new, better)
    return Anchor(box, shift, noise)


def _thumbnail(marks: ScreenMarks, box: np.ndarray) -> np.ndarray:
    return (
        cv2.resize(marks.patch(box), (32, 2), interpolation=cv2.INTER_AREA)[..., 0].ravel().astype(np.int16)
    )


def _find(screenshot: np.ndarray) -> np.ndarray:
    dx, dy = contrasts(screenshot)
    edges = np.maximum(dx, dy)
    rules = opened(mask(dy > 8), _RULE, 1) | opened(mask(dx > 8), 1, _RULE)
    strokes, _ = _components(closed(mask(edges > _STROKE) & ~rules, _WORD_GAP, 1))
    boxes = np.concatenate([strokes[(sizes(strokes) >= (3, 5)).all(1)], _plain_pictures(screenshot, edges)])
    return boxes[np.lexsort((boxes[:, 0], boxes[:, 1]))]


def _plain_pictures(screenshot: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Those that have no strokes, as they are made of patches of one colour or of a soft gradient."""
    patches, filled = _components(mask(edges <= 16), connectivity=4)
    patches = patches[(sizes(patches).min(1) >= _PATCH) & (filled >= 0.9 * areas(patches))]
    ground = np.median(screenshot[::16, ::16], axis=(0, 1))
    colours = screenshot[(patches[:, 1] + patches[:, 3]) // 2, (patches[:, 0] + patches[:, 2]) // 2]
    patches = patches[(np.abs(colours - ground).max(1) > 40) & (sizes(patches)[:, 1] < 0.6 * len(screenshot))]
    painted = np.zeros_like(edges)
    for left, top, right, bottom in patches.tolist():
        if edges[top:bottom, left:right][_RINGING:-_RINGING, _RINGING:-_RINGING].max(initial=0) <= _STROKE:
            painted[top:bottom, left:right] = 255  # it is no panel with a text on it
    pictures, _ = _components(closed(painted, 3, 3))
    return pictures[sizes(pictures).min(1) >= _PICTURE]


def _components(marked: np.ndarray, connectivity: int = 8) -> tuple[np.ndarray, np.ndarray]:
    """The box and the number of pixels of each."""
    facts = cv2.connectedComponentsWithStats(marked, connectivity=connectivity)[2][1:].astype(np.int64)
    return np.hstack([facts[:, :2], facts[:, :2] + facts[:, 2:4]]), facts[:, 4]
