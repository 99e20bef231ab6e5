"""What the readers of annotated screenshots share: finding the image, and making blocks of drawn shapes."""

import os
import re
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import parse_qs, unquote

import shapely
from shapely.geometry.base import BaseGeometry

from ..blocks import region_of
from ..errors import PagecutError
from ..images import read_image
from ..page import Page
from ..segmentation import BLOCK_ROLES, REGION_ROLES, Block, Segmentation
from ..shapes import block_from_shape


class Drawn(NamedTuple):
    """One annotated shape: a region if its label is a region's role, and otherwise a block."""

    shape: BaseGeometry
    label: str | None  # a name that is not among pagecut's roles counts as no role
    importance: int | None = None
    id: Hashable = None
    region: Hashable = None  # that it was filed under: the id of a drawn one, or what its blocks share
    region_role: str | None = None  # of a region that is not drawn


class AnnotationFile:
    """A file of annotations, whose images lie in or under its folder."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    def page(self, address: str) -> Page:
        """The image at a path or URL: by its path, or failing that by its file name."""
        for name in map(PurePosixPath, _names(address)):
            direct = self.path.parent / name
            found = [direct] if os.path.isfile(direct) else self._files.get(name.name, [])
            if len(found) > 1:
                raise PagecutError(f"{self.path}: {len(found)} images in its folder are called {name.name}")
            if found:
                return Page(read_image(found[0]), source=str(found[0]))
        raise PagecutError(f"{self.path}: the image {address} is not in or under its folder")

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        files: dict[str, list[Path]] = {}
        for path in self.path.parent.rglob("*.*"):
            files.setdefault(path.name, []).append(path)
        return files


def _names(address: str) -> list[str]:
    """What an image may be called here. Label Studio serves it at a URL, and prefixes a copy's name."""
    path, _, query = address.replace("\\", "/").partition("?")
    name = parse_qs(query).get("d", [unquote(path)])[0].lstrip("/")
    return [address, name, re.sub(r"^[0-9a-f]{8}(-|__)", "", name.rpartition("/")[2])]


def segmentation_of(page: Page, drawn: Sequence[Drawn]) -> Segmentation:
    """A block is in the region that it was filed under, unless it was moved out; else in the tightest."""
    frame = shapely.box(0, 0, page.width, page.height)
    outlines = {number: one for number, one in enumerate(drawn) if _role(one.label, REGION_ROLES)}
    regions: dict[tuple[Hashable, str | None], list[Block]] = {}
    for number, (shape, label, importance, _, region, region_role) in enumerate(drawn):
        facts = {"role": _role(label, BLOCK_ROLES), "importance": importance}
        if number in outlines or not (block := block_from_shape(shapely.intersection(shape, frame), **facts)):
            continue
        around = [
            (region is None or one.id != region, one.shape.area, place)
            for place, one in outlines.items()
            if one.shape.intersection(shape).area > shape.area / 2
        ]
        if around:
            region, region_role = ("drawn", place := min(around)[2]), outlines[place].label
        elif any(one.id == region for one in outlines.values()):
            region = None
        regions.setdefault((region, _role(region_role, REGION_ROLES)), []).append(block)
    return Segmentation.of(page, [region_of(blocks, role) for (_, role), blocks in regions.items()])


def ring_shape(points: Iterable[tuple[float, float]]) -> BaseGeometry:
    """What one outline encloses, by the even-odd rule: it may run in and back out to cut a hole."""
    points = list(points)
    if len(points) < 3:
        return shapely.Polygon()
    outline = shapely.Polygon(points)
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(outline.boundary)]))
    x, y = shapely.get_coordinates(shapely.point_on_surface(faces)).T
    return shapely.union_all(faces[shapely.contains_xy(outline, x, y)])


def _role(name: str | None, known: tuple[str, ...]) -> str | None:
    return role if (role := (name or "").strip().lower()) in known else None
