"""One screen of a page, by itself or within a larger picture."""

from dataclasses import replace

import cv2
import numpy as np

from .boxes import areas, intersection
from .page import Page
from .segmentation import Box

SCREEN_HEIGHT = 768  # CSS pixels


def cropped(page: Page, box: Box) -> Page:
    """The part of `page` inside `box`."""
    left, top, right, bottom = box
    if (nodes := page.nodes) is not None:
        boxes = intersection(nodes.box, np.array(box, np.float32))
        seen = nodes.visible & (areas(boxes) > 0)
        nodes = replace(
            nodes, box=(boxes - np.array([left, top] * 2, np.float32)) * seen[:, None], visible=seen
        )
    return replace(page, screenshot=page.screenshot[top:bottom, left:right], nodes=nodes)


def scrolled(page: Page, share: float) -> Page:
    """The screen that shows when `page` is scrolled this share of the way down."""
    height = min(round(SCREEN_HEIGHT * page.scale), page.height)
    top = round(share * (page.height - height))
    return cropped(page, (0, top, page.width, top + height))


def placed(page: Page, picture: np.ndarray, left: int = 0, top: int = 0, zoom: float = 1) -> Page:
    """`page` as `picture` shows it: enlarged by `zoom`, with its corner at `left` and `top`."""
    if (nodes := page.nodes) is not None:
        nodes = replace(
            nodes,
            box=nodes.box * zoom + np.array([left, top] * 2, np.float32),
            font_size=nodes.font_size * zoom,
        )
    return replace(page, screenshot=picture, nodes=nodes, scale=page.scale * zoom)


def as_jpeg(picture: np.ndarray, quality: int) -> np.ndarray:
    """`picture` after it is saved as a JPEG."""
    _, packed = cv2.imencode(
        ".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality]
    )
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR_RGB))
