"""Blocks as shapes on the page: keeping them apart, and putting them in reading order."""

import numpy as np
import shapely

from ..data.blocks import whole_pixels
from ..data.boxes import areas, intersection
from ..data.segmentation import Block, MultiPolygon

_SLACK = 4  # pixels by which boxes may overlap and still count as one after the other


def carve(blocks: list[Block]) -> list[Block]:
    """Make rectangular blocks disjoint, in place: a larger one flows around the smaller ones that it meets.

    A block with no room left hands its nodes and text to the one that covers most of it, and is left out.
    """
    boxes = np.array([block.box for block in blocks], np.float64).reshape(-1, 4)
    kept = np.zeros(len(blocks), bool)
    for index in np.argsort(areas(boxes), kind="stable"):
        block = blocks[index]
        overlap = areas(intersection(boxes[index], boxes)) * kept
        if overlap.any():
            rest = shapely.box(*block.box).difference(shapely.union_all(shapely.box(*boxes[overlap > 0].T)))
            if rest.is_empty:
                heir = blocks[overlap.argmax()]
                heir.nodes = heir.nodes + block.nodes
                heir.text = "\n\n".join(filter(None, (heir.text, block.text)))
                continue
            block.polygon, block.box = rings(rest), whole_pixels(np.array(rest.bounds))
        kept[index] = True
    return [block for block, keep in zip(blocks, kept, strict=True) if keep]


def rings(shape: shapely.Geometry) -> MultiPolygon:
    return [
        [[(round(x), round(y)) for x, y in ring.coords] for ring in (part.exterior, *part.interiors)]
        for part in shapely.get_parts(shapely.simplify(shape, 0))
    ]


def reading_order(boxes: np.ndarray, rtl: bool = False) -> list[int]:
    """The order in which to read [N, 4] `boxes`: down the page, and down each column before the next."""
    boxes = np.asarray(boxes, np.float64).reshape(-1, 4)
    if rtl:
        boxes = boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1]
    order: list[int] = []
    pending = [np.arange(len(boxes))] if len(boxes) else []
    while pending:
        group = pending.pop()
        parts = _bands(boxes, group, 1)
        if len(parts) > 1:
            parts = _join_columns(boxes, parts)
        if len(parts) == 1:
            parts = max(_bands(boxes, group, 0), _bands(boxes, group, 1), key=lambda bands: len(bands) > 1)
        if len(parts) == 1:
            order += group[np.lexsort((boxes[group, 0], boxes[group, 1]))].tolist()
        else:
            pending += parts[::-1]
    return order


def _bands(boxes: np.ndarray, group: np.ndarray, axis: int) -> list[np.ndarray]:
    """Split `group` at every gap along `axis` (0 for x, 1 for y)."""
    group = group[np.argsort(boxes[group, axis], kind="stable")]
    reached = np.maximum.accumulate(boxes[group, axis + 2])
    return np.split(group, np.flatnonzero(boxes[group[1:], axis] >= reached[:-1] - _SLACK) + 1)


def _join_columns(boxes: np.ndarray, bands: list[np.ndarray]) -> list[np.ndarray]:
    """Join bands that continue the same columns, whose gaps only happen to line up."""
    joined = [bands[0]]
    for band in bands[1:]:
        both = np.concatenate([joined[-1], band])
        if (
            1
            < len(_bands(boxes, both, 0))
            == len(_bands(boxes, joined[-1], 0))
            == len(_bands(boxes, band, 0))
        ):
            joined[-1] = both
        else:
            joined.append(band)
    return joined
