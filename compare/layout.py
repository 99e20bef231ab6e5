"""Where a first screen has rules and lines of text, and how well two such layouts can be laid on each other.

Neither depends on colours, words or what the pictures show.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ..data.capture.options import WINDOW_HEIGHT
from .ink import closed, contrasts, mask, opened

ROW = 4  # CSS pixels
ROWS, COLUMNS = WINDOW_HEIGHT // ROW, 64
ACROSS, UPRIGHT, TEXT = range(3)  # the planes: level rules and borders, upright ones, and lines of text
LEVELS = 15
ANCHORS = ("stretched", "left", "centre", "edges")  # how content follows the width of the window

# These were set on the train pages of benchmarks/similar_look.py.
_WEIGHTS = np.array([[1], [0.25], [1]], np.float32)
_STRIP = 8  # rows that move together
_REACH = 32  # rows by which a strip may have moved up or down
_SHIFT_COST, _ANCHOR_COST = 0.02, 0.005  # of the score, where one strip parts from the one above it


class ScreenLayout(NamedTuple):
    width: int  # CSS pixels
    cover: np.ndarray  # [ROWS, 3, COLUMNS] uint8, 0 to LEVELS: the root of the share of a cell that is marked

    def at(self, width: int, anchor: str) -> np.ndarray:
        """[ROWS, 3, COLUMNS] from 0 to 1, as it would be in a window of another width."""
        cells = self.cover.reshape(-1, COLUMNS) @ _resampling(self.width, width, anchor)
        return cells.reshape(self.cover.shape) / LEVELS


def layout_of(screen: np.ndarray) -> ScreenLayout:
    """`screen` is in CSS pixels, and as high as the window."""
    dx, dy = contrasts(screen)
    across = opened(mask((dy > 4) & (dy // 2 > dx)), 31, 1)
    upright = opened(mask((dx > 4) & (dx // 2 > dy)), 1, 25)
    # Strokes are those of text if they lie on a flat ground, or are sharper than a photograph's.
    flat = cv2.blur(mask(np.maximum(dx, dy) <= 2), (25, 25)) > 90
    text = opened(closed(mask((dx > 32) & (upright == 0) & (flat | (dx > 110))), 13, 1), 9, 3)
    planes = cv2.dilate(across, np.ones((3, 1))), cv2.dilate(upright, np.ones((1, 21))), text
    cells = np.stack([cv2.resize(one, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA) for one in planes], 1)
    return ScreenLayout(screen.shape[1], np.rint(np.sqrt(cells / 255) * LEVELS).astype(np.uint8))


def smoothed(rows: np.ndarray, sigma: float) -> np.ndarray:
    """Blurred along the first axis alone."""
    flat = rows.reshape(len(rows), -1)
    return cv2.GaussianBlur(flat, (1, 0), 0, sigmaY=sigma, borderType=cv2.BORDER_CONSTANT).reshape(rows.shape)


def aligned(query: ScreenLayout, others: Sequence[ScreenLayout]) -> np.ndarray:
    """[N] the correlation with each layout, once every strip of `query` has found its shift and anchor.

    Text that wraps otherwise moves all that follows, and a header may stretch over a centred body.
    """
    scores = np.zeros(len(others), np.float32)
    widths = np.array([other.width for other in others])
    for width in set(widths.tolist()):
        members = np.flatnonzero(widths == width)
        ours = np.stack([_contrasted(query.at(width, anchor)) for anchor in ANCHORS])
        theirs = np.zeros((len(members), ROWS + 2 * _REACH, ours.shape[2]), np.float32)
        for rows, member in zip(theirs, members.tolist(), strict=True):
            rows[_REACH:-_REACH] = _contrasted(others[member].cover / np.float32(LEVELS))
        scores[members] = _best_path(ours, theirs)
    return scores.clip(0, 1)


def _best_path(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Viterbi over the strips. `ours` is [anchors, ROWS, D], and `theirs` [N, ROWS + 2 * _REACH, D]."""
    shifts = 2 * _REACH + 1
    energy = np.einsum("nrd,nrd->n", theirs, theirs) * (ours**2).sum((1, 2)).mean()
    norms = np.sqrt(energy)[:, None, None] + 1e-6
    best = np.full((len(theirs), len(ours), shifts), -_SHIFT_COST, np.float32)
    best[:, :, _REACH] = 0
    for top in range(0, ROWS, _STRIP):
        strip = ours[:, top : top + _STRIP].reshape(-1, ours.shape[2])
        products = strip @ theirs[:, top : top + _STRIP + 2 * _REACH].transpose(0, 2, 1)
        products = products.reshape(len(theirs), len(ours), _STRIP, -1)
        gain = np.sum([products[:, :, row, row : row + shifts] for row in range(_STRIP)], axis=0) / norms
        best = np.maximum(best, best.max(1, keepdims=True) - _ANCHOR_COST)
        best = np.maximum(best, best.max((1, 2), keepdims=True) - _SHIFT_COST) + gain
    return best.max((1, 2))


def _contrasted(cover: np.ndarray) -> np.ndarray:
    """[ROWS, D], without what most pages share: a wide row counts no more than a short one."""
    rows = cover / (np.sqrt((cover * cover).sum(2, keepdims=True)) + 1)
    rows[:, [ACROSS, TEXT]] -= 0.8 * smoothed(rows[:, [ACROSS, TEXT]], 3)
    rows[:, UPRIGHT] -= rows[:, UPRIGHT].mean(1, keepdims=True)
    return (rows * _WEIGHTS).reshape(ROWS, -1)


@lru_cache(256)
def _resampling(old: int, new: int, anchor: str) -> np.ndarray:
    """[COLUMNS, COLUMNS] weights from the columns of a window `old` pixels wide to those of another."""
    samples = 4 * COLUMNS
    x = (np.arange(samples) + 0.5) / samples * new
    sources = {
        "stretched": x * old / new,
        "left": x,
        "centre": x + (old - new) / 2,
        "edges": np.where(x < new / 2, np.minimum(x, old / 2), np.maximum(x + old - new, old / 2)),
    }
    columns = (sources[anchor] / old * COLUMNS).clip(0, COLUMNS - 1).astype(int)
    weights = np.zeros((COLUMNS, COLUMNS), np.float32)
    np.add.at(weights, (columns, np.arange(samples) // 4), 0.25)
    return weights
