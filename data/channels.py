"""The page as the network sees it: a small picture, its edges, and the rasterized DOM boxes."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from .nodes import CONTROL_TAGS, FRAME_TAGS, HEADING_TAGS, Nodes
from .page import Page

SHRINK = 4  # CSS pixels to one pixel of a view
DOM_CHANNELS = ("text", "links", "images", "controls", "headings", "lists", "outlines", "landmarks")
_OUTLINED = ("outlines", "landmarks")
_LANDMARKS = ("header", "nav", "main", "aside", "footer", "article", "section", "form", "table", "dialog")

# Contrast, in grey levels, of a faint edge (a tinted panel), a rule or pale text, and plain text.
_EDGE_STEPS = (3, 14, 48)
EDGE_LEVELS = len(_EDGE_STEPS)
_EDGE_TABLE = np.digitize(np.arange(256), _EDGE_STEPS).astype(np.uint8)


@dataclass(frozen=True)
class View:
    """A page at a quarter of its CSS size."""

    image: np.ndarray  # [h, w, 3] uint8 RGB
    edges: np.ndarray  # [h, w] uint8, 0 to EDGE_LEVELS
    dom: np.ndarray | None  # [h, w] uint8, with bit i for DOM_CHANNELS[i]

    @classmethod
    def of(cls, page: Page) -> Self:
        step = SHRINK * page.scale
        # Pad to whole view pixels, so that a view's coordinates are exactly the page's over `step`.
        width, height = int(np.ceil(page.width / step)), int(np.ceil(page.height / step))
        extra = round(height * step) - page.height, round(width * step) - page.width
        padded = cv2.copyMakeBorder(page.screenshot, 0, extra[0], 0, extra[1], cv2.BORDER_REPLICATE)
        half = cv2.resize(padded, (2 * width, 2 * height), interpolation=cv2.INTER_AREA)
        image = cv2.resize(half, (width, height), interpolation=cv2.INTER_AREA)
        # Edges come from twice the size, where small text and thin rules still have contrast.
        grey = cv2.cvtColor(half, cv2.COLOR_RGB2GRAY)
        contrast = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8), anchor=(1, 1))
        edges = cv2.LUT(contrast[::2, ::2], _EDGE_TABLE)
        return cls(image, edges, None if page.nodes is None else _rasterize(page.nodes, step, height, width))

    def planes(self) -> np.ndarray:
        """[h, w, PLANES] uint8, 0 to 255: RGB, edges, then the DOM channels (zero for a bare screenshot)."""
        planes = np.zeros((*self.edges.shape, PLANES), np.uint8)
        planes[..., :3] = self.image
        planes[..., 3] = self.edges * (255 // EDGE_LEVELS)
        if self.dom is not None:
            planes[..., 4:] = np.unpackbits(self.dom[..., None], axis=2, bitorder="little") * np.uint8(255)
        return planes


PLANE_NAMES = ("red", "green", "blue", "edges", *DOM_CHANNELS)
PLANES = len(PLANE_NAMES)


def _rasterize(nodes: Nodes, step: float, height: int, width: int) -> np.ndarray:
    text = nodes.characters > 0
    members = {
        "text": text,
        "links": (text | nodes.is_image) & nodes.inside({"a"}),
        "images": nodes.is_image | nodes.is_tag(FRAME_TAGS),
        "controls": nodes.is_tag(CONTROL_TAGS),
        "headings": text & nodes.inside(HEADING_TAGS),
        "lists": nodes.is_tag({"ul", "ol", "dl"}),
        "outlines": np.array([not display.startswith("inline") for display in nodes.display]),
        "landmarks": nodes.is_tag(_LANDMARKS),
    }
    boxes = np.rint(nodes.box / step).astype(np.int32)
    boxes[:, 2:] = np.maximum(boxes[:, 2:] - 1, boxes[:, :2])
    packed = np.zeros((height, width), np.uint8)
    for bit, name in enumerate(DOM_CHANNELS):
        plane = np.zeros_like(packed)
        thickness = 1 if name in _OUTLINED else cv2.FILLED
        for left, top, right, bottom in boxes[members[name] & nodes.visible].tolist():
            cv2.rectangle(plane, (left, top), (right, bottom), 1 << bit, thickness)
        packed |= plane
    return packed
