"""Between a block's polygon and shapely's geometry."""

from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from .blocks import whole_pixels
from .segmentation import Block, MultiPolygon


def shape_of(polygon: MultiPolygon) -> BaseGeometry:
    """The area that `polygon` encloses. Crossing rings and overlapping parts are repaired."""
    parts = [
        shapely.Polygon(rings[0], [hole for hole in rings[1:] if len(hole) > 2])
        for rings in polygon
        if rings and len(rings[0]) > 2
    ]
    shape = shapely.MultiPolygon(parts)
    return shape if shape.is_valid else shapely.make_valid(shape, method="structure", keep_collapsed=False)


def block_from_shape(shape: BaseGeometry, **facts: Any) -> Block | None:
    """A block of `shape` on whole pixels; None if no area is left."""
    shape = shapely.simplify(shapely.set_precision(shape, 1), 0)
    parts = [part for part in shapely.get_parts(shape) if part.area > 0]
    if not parts:
        return None
    polygon = [
        [[(round(x), round(y)) for x, y in ring.coords] for ring in shapely.get_rings(part)] for part in parts
    ]
    return Block(box=whole_pixels(shapely.total_bounds(parts)), polygon=polygon, **facts)
