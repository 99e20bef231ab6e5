"""Finding strokes and rules in pixels. A mask is uint8, and 255 where it is set."""

from functools import reduce

import cv2
import numpy as np


def contrasts(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's largest difference, in any channel, from the one to its left and from the one above."""
    padded = cv2.copyMakeBorder(picture, 1, 0, 1, 0, cv2.BORDER_REPLICATE)
    dx, dy = (
        reduce(cv2.max, cv2.split(cv2.absdiff(picture, by))) for by in (padded[1:, :-1], padded[:-1, 1:])
    )
    return dx, dy


def mask(flags: np.ndarray) -> np.ndarray:
    return flags.view(np.uint8) * np.uint8(255)


def opened(marked: np.ndarray, width: int, height: int) -> np.ndarray:
    """The parts of a mask that a rectangle of this size fits into."""
    return cv2.morphologyEx(marked, cv2.MORPH_OPEN, np.ones((height, width), np.uint8))


def closed(marked: np.ndarray, width: int, height: int) -> np.ndarray:
    """A mask with the gaps filled that a rectangle of this size does not fit into."""
    return cv2.morphologyEx(marked, cv2.MORPH_CLOSE, np.ones((height, width), np.uint8))
