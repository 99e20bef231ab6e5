"""Random changes to a sample that keep its picture, DOM channels and labels in step."""

import os
from dataclasses import replace
from typing import NamedTuple

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # or importing it makes a request

import albumentations as A
import cv2
import numpy as np

from ..data.channels import SHRINK, View
from ..data.datasets.frames import Frame
from ..data.page import Page
from ..data.screens import as_jpeg
from ..model.targets import TrueBlocks

_COLOURS = A.Compose(
    [
        A.InvertImg(p=0.1),  # a dark theme
        A.ChannelShuffle(p=0.4),
        A.RandomBrightnessContrast(0.1, 0.15, p=0.3),
        A.ToGray(p=0.04),
    ]
)


class Warp(NamedTuple):
    """Scales a view, flips it left to right if asked, and keeps some rows. Lengths are in view pixels."""

    width: int  # after scaling
    zoom: tuple[float, float]  # x, y
    top: int  # after scaling
    rows: int
    mirror: bool

    def view(self, view: View) -> View:
        (x, y), size = self.zoom, (self.width, self.rows)
        x, left = (-x, self.width) if self.mirror else (x, 0)
        matrix = np.array([[x, 0, left + (x - 1) / 2], [0, y, (y - 1) / 2 - self.top]])  # of pixels' centres

        def warp(plane: np.ndarray, flags: int = cv2.INTER_NEAREST) -> np.ndarray:
            return cv2.warpAffine(plane, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

        return View(
            warp(view.image, cv2.INTER_LINEAR), warp(view.edges), None if view.dom is None else warp(view.dom)
        )

    def boxes(self, boxes: np.ndarray) -> np.ndarray:
        """[N, 4] in CSS pixels."""
        boxes = boxes * np.array(self.zoom * 2, np.float32) - np.array([0, self.top * SHRINK] * 2, np.float32)
        if self.mirror:
            boxes = boxes[:, [2, 1, 0, 3]] * np.array([-1, 1] * 2, np.float32) + np.array(
                [self.width * SHRINK, 0] * 2, np.float32
            )
        return boxes


def random_warp(view: View, width: int, random: np.random.Generator) -> Warp:
    """To this `width`, with all rows."""
    zoom = width / view.edges.shape[1]
    stretch = zoom * random.uniform(0.92, 1.1)
    return Warp(
        width, (zoom, stretch), 0, max(round(view.edges.shape[0] * stretch), 1), random.random() < 0.15
    )


def one_screen(warp: Warp, rows: int, random: np.random.Generator) -> Warp:
    """`warp`, cut to a screen of so many `rows`: at the top of the page, or scrolled."""
    top = int(random.integers(max(warp.rows - rows, 0) + 1)) if random.random() < 0.6 else 0
    return warp._replace(top=top, rows=min(rows, warp.rows))


def recolour(view: View, random: np.random.Generator) -> View:
    _COLOURS.set_random_seed(int(random.integers(2**31)))
    return replace(view, image=_COLOURS(image=view.image)["image"])


def in_frame(
    view: View, truth: TrueBlocks, frame: Frame, random: np.random.Generator
) -> tuple[View, TrueBlocks, np.ndarray]:
    """A bare screenshot of `view` inside `frame`, its truth, and the page's box in it, in view pixels."""
    picture = frame.around(
        cv2.resize(view.image, None, fx=SHRINK, fy=SHRINK, interpolation=cv2.INTER_NEAREST)
    )
    framed = View.of(
        Page(as_jpeg(picture, int(random.integers(55, 95))) if random.random() < 0.5 else picture)
    )
    (height, width), (left, top) = view.edges.shape, (round(inset / SHRINK) for inset in frame.insets[:2])
    # The page's own edges come from a larger picture than its view.
    framed.edges[top + 1 : top + height - 1, left + 1 : left + width - 1] = view.edges[1:-1, 1:-1]
    corner = np.array(frame.insets[:2] * 2, np.float32)
    return framed, truth.moved(lambda boxes: boxes + corner), corner / SHRINK + [0, 0, width, height]
