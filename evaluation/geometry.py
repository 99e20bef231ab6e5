"""Segments as shapely geometry, and the pieces into which they cut each other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ..data.errors import PagecutError
from ..data.segmentation import Segmentation
from ..data.shapes import shape_of
from .bcubed import distinct_rows


def shapes_of(segmentation: Segmentation) -> np.ndarray:
    """[blocks] geometry."""
    return np.array([shape_of(block.polygon) for block in segmentation.blocks], object)


def pooled(segmentations: Sequence[Segmentation]) -> tuple[np.ndarray, np.ndarray]:
    """The shapes of several segmentations of one page, and for each the index of its segmentation."""
    for other in segmentations[1:]:
        require_size(other, segmentations[0].source, segmentations[0].width, segmentations[0].height)
    shapes = [shapes_of(segmentation) for segmentation in segmentations]
    return np.concatenate(shapes), np.repeat(np.arange(len(shapes)), list(map(len, shapes)))


def require_size(segmentation: Segmentation, page: str, width: int, height: int, slack: float = 0) -> None:
    """Refuse a segmentation of a page of another size. The height may be off by the share `slack`."""
    if segmentation.width != width or abs(segmentation.height - height) > slack * height:
        size = f"{segmentation.width} x {segmentation.height}"
        raise PagecutError(
            f"{segmentation.source}: its size is {size}, but that of {page} is {width} x {height}"
        )


class Pieces(NamedTuple):
    """The areas that lie in just the same segments. Slivers under a pixel are dropped."""

    shapes: np.ndarray  # [G] geometry
    member: np.ndarray  # [G, segments] bool


def cut_up(segments: np.ndarray) -> Pieces:
    lines = shapely.union_all(shapely.boundary(segments))
    faces = shapely.get_parts(shapely.polygonize([lines]))
    member = np.zeros((len(faces), len(segments)), bool)
    segment, face = shapely.STRtree(shapely.point_on_surface(faces)).query(segments, "contains")
    member[face, segment] = True
    covered = member.any(axis=1)
    member, index = distinct_rows(member[covered])
    order = np.argsort(index, kind="stable")
    shapes = shapely.multipolygons(faces[covered][order], indices=index[order]) if len(index) else faces[:0]
    kept = shapely.area(shapes) >= 1
    return Pieces(np.asarray(shapes)[kept], member[kept])


def boxes_within(segments: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """[N, segments] whether each segment holds the whole of each of `boxes` [N, 4]."""
    bounds = shapely.bounds(segments)
    within = np.asarray(
        ((boxes[:, None, :2] >= bounds[:, :2]) & (boxes[:, None, 2:] <= bounds[:, 2:])).all(2)
    )
    # The bounds settle it for a rectangle, which most segments are.
    irregular = shapely.area(segments) < shapely.area(shapely.envelope(segments))
    shapely.prepare(segments[irregular])
    box, segment = np.nonzero(within & irregular)
    within[box, segment] = shapely.contains(segments[segment], shapely.box(*boxes[box].T))
    return within


def count_marks(shapes: np.ndarray, marks: np.ndarray, width: int) -> np.ndarray:
    """[shapes] how many marked pixels have their centre in each shape; `marks` is sorted `y * width + x`.

    Nothing is drawn: each side of an outline adds or takes away the marks before it in every row it crosses.
    """
    parts, shape_of_part = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
    rings, part_of_ring = shapely.get_rings(parts, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    sides = np.flatnonzero(ring[1:] == ring[:-1])
    (x0, y0), (x1, y1) = points[sides].T, points[sides + 1].T
    height = marks[-1] // width + 1 if len(marks) else 0
    first, last = np.ceil(np.sort([y0, y1], axis=0) - 0.5).clip(0, height)
    crossed = (last - first).astype(np.int64)
    side = np.repeat(np.arange(len(sides)), crossed)
    y = first[side] + np.arange(len(side)) - (np.cumsum(crossed) - crossed)[side]
    x = x0[side] + (y + 0.5 - y0[side]) * (x1 - x0)[side] / (y1 - y0)[side]
    before = np.searchsorted(marks, (y * width + np.clip(np.ceil(x - 0.5), 0, width)).astype(np.int64))
    owner = shape_of_part[part_of_ring[ring[sides]]]
    return np.bincount(owner[side], before * np.sign(y1 - y0)[side], len(shapes))
