"""Reading screenshots that are annotated in COCO's format."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
import shapely
from pydantic import BaseModel, FiniteFloat
from shapely.geometry.base import BaseGeometry

from ..errors import PagecutError
from ..files import read_json
from ..page import Page
from ..segmentation import Segmentation
from .annotations import AnnotationFile, Drawn, ring_shape, segmentation_of
from .rle import unpack


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: int | None = None
    height: int | None = None


class _Category(BaseModel):
    id: int
    name: str


class _Runs(BaseModel):
    counts: str | list[int]


class _Instance(BaseModel):
    image_id: int | str
    category_id: int
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] = (0, 0, 0, 0)  # x, y, width, height
    segmentation: _Runs | list[list[FiniteFloat]] | None = None
    # pagecut's own additions
    importance: Literal[1, 2, 3] | None = None
    region: int | None = None
    region_role: str | None = None


class _Dataset(BaseModel):
    info: Any = None
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Instance]


def read_coco(path: str | Path) -> Iterator[tuple[Page, Segmentation]]:
    """Each image of a COCO file with its blocks. A category's name is the role of a block or a region."""
    file = AnnotationFile(path)
    dataset = read_json(file.path, _Dataset, "a readable COCO file")
    roles = {category.id: category.name for category in dataset.categories}
    by_image: dict[int | str, list[_Instance]] = {}
    for annotation in dataset.annotations:
        by_image.setdefault(annotation.image_id, []).append(annotation)
    from_label_studio = isinstance(dataset.info, dict) and dataset.info.get("contributor") == "Label Studio"
    for image in dataset.images:
        if from_label_studio and image.id not in by_image:
            continue  # a task that nobody has annotated, and no blank page
        page = file.page(image.file_name)
        if (page.width, page.height) != (image.width or page.width, image.height or page.height):
            raise PagecutError(f"{path}: {image.file_name} is not {image.width} x {image.height} pixels")
        drawn = [
            Drawn(
                _shape(one, page),
                roles.get(one.category_id),
                one.importance,
                region=one.region,
                region_role=one.region_role,
            )
            for one in by_image.get(image.id, [])
        ]
        yield page, segmentation_of(page, drawn)


def _shape(annotation: _Instance, page: Page) -> BaseGeometry:
    if isinstance(annotation.segmentation, _Runs):
        return _shape_of_runs(annotation.segmentation.counts, page)
    if annotation.segmentation:
        rings = (zip(flat[::2], flat[1::2], strict=False) for flat in annotation.segmentation)
        return shapely.union_all([ring_shape(ring) for ring in rings])
    x, y, width, height = annotation.bbox
    return shapely.box(x, y, x + width, y + height)


def _shape_of_runs(counts: str | list[int], page: Page) -> BaseGeometry:
    runs = unpack(counts) if isinstance(counts, str) else counts
    if sum(runs) != page.width * page.height or min(runs) < 0:
        raise PagecutError(f"{page.source}: a run-length mask does not fit this image")
    columns = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(page.width, page.height)
    # One rectangle for each run of pixels in each stretch of equal columns.
    xs = np.flatnonzero(np.r_[True, (columns[1:] != columns[:-1]).any(axis=1), True])
    stretch, ys = np.nonzero(np.diff(columns[xs[:-1]], axis=1, prepend=False, append=False))
    return shapely.union_all(shapely.box(xs[stretch[::2]], ys[::2], xs[stretch[::2] + 1], ys[1::2]))
