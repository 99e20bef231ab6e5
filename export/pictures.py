"""Pixels for the formats that hold images."""

import cv2
import numpy as np
import shapely

from ..data.segmentation import Box, MultiPolygon
from ..data.shapes import shape_of


def png(image: np.ndarray) -> bytes:
    """Encode RGB or RGBA pixels."""
    order = cv2.COLOR_RGB2BGR if image.shape[2] == 3 else cv2.COLOR_RGBA2BGRA
    return cv2.imencode(".png", cv2.cvtColor(image, order))[1].tobytes()


def jpeg(image: np.ndarray, quality: int = 88) -> bytes:
    pixels = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def clipped(box: Box, width: int, height: int) -> Box:
    """`box` moved into an image of that size, and at least one pixel each way."""
    left, top = min(max(box[0], 0), width - 1), min(max(box[1], 0), height - 1)
    return left, top, max(min(box[2], width), left + 1), max(min(box[3], height), top + 1)


def grid(polygon: MultiPolygon, box: Box) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pixels of `box` whose centre is in `polygon`: column edges, row edges and [rows, columns] flags.

    Shapes with upright sides need a cell only between their corners; slanted ones get a cell a pixel.
    """
    rings = [np.array(ring) for part in polygon for ring in part if ring]
    upright = all((np.diff(ring, axis=0) == 0).any(axis=1).all() for ring in rings)
    corners = np.concatenate([np.reshape(box, (2, 2)), *rings]).clip(box[:2], box[2:])
    xs, ys = (
        np.unique(corners[:, axis]) if upright else np.arange(box[axis], box[axis + 2] + 1) for axis in (0, 1)
    )
    x, y = np.meshgrid(xs[:-1] + 0.5, ys[:-1] + 0.5)
    return xs, ys, shapely.contains_xy(shape_of(polygon), x, y)


def mask(polygon: MultiPolygon, box: Box) -> np.ndarray:
    """[height, width] of `box`: whether each pixel's centre lies in `polygon`."""
    xs, ys, inside = grid(polygon, box)
    return inside.repeat(np.diff(ys), axis=0).repeat(np.diff(xs), axis=1)
