"""What the readers of annotated screenshots share: finding the image, and making blocks of drawn shapes."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from ..blocks import region_of
from ..errors import PagecutError
from ..images import read_image
from ..page import Page
from ..segmentation import BLOCK_ROLES, REGION_ROLES, Block, Segmentation
from ..shapes import block_from_shape


class Drawn(NamedTuple):
    """One annotated block. Names that are not among pagecut's roles count as no role."""

    shape: BaseGeometry
    role: str | None
    importance: int | None
    region: Hashable  # blocks that agree on this share a region
    region_role: str | None


class AnnotationFile:
    """A file of annotations, whose images lie in or under its folder."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    def page(self, *names: str) -> Page:
        """The image at the first of `names` that exists: by its path, or failing that by its file name."""
        for name in map(PurePosixPath, names):
            direct = self.path.parent / name
            found = [direct] if direct.is_file() else self._files.get(name.name, [])
            if len(found) > 1:
                raise PagecutError(f"{self.path}: {len(found)} images in its folder are called {name.name}")
            if found:
                return Page(read_image(found[0]), source=str(found[0]))
        raise PagecutError(f"{self.path}: the image {names[0]} is not in or under its folder")

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        files: dict[str, list[Path]] = {}
        for path in self.path.parent.rglob("*.*"):
            files.setdefault(path.name, []).append(path)
        return files


def segmentation_of(page: Page, drawn: Iterable[Drawn]) -> Segmentation:
    frame = shapely.box(0, 0, page.width, page.height)
    regions: dict[tuple[Hashable, str | None], list[Block]] = {}
    for shape, role, importance, region, region_role in drawn:
        inside = shapely.intersection(shape, frame)
        if block := block_from_shape(inside, role=_role(role, BLOCK_ROLES), importance=importance):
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
    return name.lower() if name and name.lower() in known else None
