"""Random changes to a sample that keep its picture, DOM channels and labels in step."""

import os
from collections.abc import Callable

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # or importing it makes a request

import albumentations as A
import cv2
import numpy as np

from ..data.channels import SHRINK, View

Move = Callable[[np.ndarray], np.ndarray]


class Augmenter:
    def __init__(self) -> None:
        self._colour = A.Compose(
            [
                A.InvertImg(p=0.12),  # a dark theme
                A.ChannelShuffle(p=0.5),
                A.RandomBrightnessContrast(0.1, 0.15, p=0.4),
                A.ToGray(p=0.05),
            ]
        )

    def recolour(self, view: View, random: np.random.Generator) -> View:
        self._colour.set_random_seed(int(random.integers(2**31)))
        edges = view.edges
        if random.random() < 0.15:  # JPEG leaves faint edges around every strong one
            halo = cv2.dilate((edges > 2).astype(np.uint8), np.ones((3, 3), np.uint8))
            edges = np.maximum(edges, (halo > 0) & (random.random(edges.shape) < 0.5))
        return View(self._colour(image=view.image)["image"], edges, view.dom)

    def reshape(self, view: View, zoom: tuple[float, float], mirror: bool) -> tuple[View, Move]:
        """Scale by `zoom` (x, y) and flip left to right if asked. Also gives the same change for boxes."""
        height, width = (
            max(round(size * by), 1) for size, by in zip(view.edges.shape, zoom[::-1], strict=True)
        )
        transform = A.Compose(
            [
                A.Resize(height, width, cv2.INTER_LINEAR, cv2.INTER_NEAREST_EXACT),
                A.HorizontalFlip(p=float(mirror)),
            ]
        )
        guides = np.dstack([view.edges, view.edges if view.dom is None else view.dom])
        result = transform(image=view.image, mask=guides)
        edges, dom = np.ascontiguousarray(result["mask"].transpose(2, 0, 1))
        factor = np.array([width / view.edges.shape[1], height / view.edges.shape[0]] * 2, np.float32)

        def move(boxes: np.ndarray) -> np.ndarray:
            return _mirrored(boxes * factor, width * SHRINK) if mirror else boxes * factor

        return View(result["image"], edges, None if view.dom is None else dom), move


def _mirrored(boxes: np.ndarray, width: float) -> np.ndarray:
    return np.stack([width - boxes[:, 2], boxes[:, 1], width - boxes[:, 0], boxes[:, 3]], 1)
