"""Reading Label Studio's JSON export of annotated screenshots."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote

import shapely
from pydantic import BaseModel, FiniteFloat
from shapely.affinity import rotate
from shapely.geometry.base import BaseGeometry

from ..errors import PagecutError
from ..files import read_json
from ..page import Page
from ..segmentation import REGION_ROLES, Segmentation
from .annotations import AnnotationFile, Drawn, ring_shape, segmentation_of

IMPORTANCE_CHOICES = {1: "1 noise", 2: "2 useful", 3: "3 main content"}


class _Value(BaseModel):
    """Lengths are percentages of the image's width or height."""

    x: FiniteFloat = 0
    y: FiniteFloat = 0
    width: FiniteFloat = 0
    height: FiniteFloat = 0
    rotation: FiniteFloat = 0
    points: list[tuple[FiniteFloat, FiniteFloat]] = []
    rectanglelabels: list[str] = []
    polygonlabels: list[str] = []
    labels: list[str] = []
    choices: list[str] = []


class _Result(BaseModel):
    """One fact about a drawn shape. The facts about one shape share an id."""

    id: str | None = None
    parentID: str | None = None
    value: _Value = _Value()


class _Annotation(BaseModel):
    result: list[_Result]
    was_cancelled: bool = False
    updated_at: str | None = None


class _Picture(BaseModel):
    data: dict[str, Any]
    annotations: list[_Annotation] = []


def read_label_studio(path: str | Path) -> Iterator[tuple[Page, Segmentation]]:
    """Each annotated image with its latest annotation. Predictions and skipped tasks are left out."""
    file = AnnotationFile(path)
    tasks = read_json(file.path, list[_Picture], "a readable Label Studio export")
    latest = [(task, results) for task in tasks if (results := _latest(task))]
    if not latest:
        raise PagecutError(f"{path}: no task has a submitted annotation")
    for task, results in latest:
        address = task.data.get("image") or next(iter(task.data.values()), "")
        page = file.page(*_names(str(address)))
        yield page, segmentation_of(page, _blocks(results, page))


def _latest(task: _Picture) -> list[_Result]:
    submitted = [annotation for annotation in task.annotations if not annotation.was_cancelled]
    return max(reversed(submitted), key=lambda one: one.updated_at or "").result if submitted else []


def _names(address: str) -> list[str]:
    """What the image at `address` may be called here. An upload gets a random prefix."""
    path, _, query = address.partition("?")
    name = parse_qs(query).get("d", [unquote(path)])[0].lstrip("/")
    return [name, re.sub(r"^[0-9a-f]{8}-", "", name.rpartition("/")[2])]


def _blocks(results: list[_Result], page: Page) -> Iterator[Drawn]:
    facts: dict[str, list[_Result]] = {}
    for index, result in enumerate(results):
        facts.setdefault(result.id or f"#{index}", []).append(result)
    shapes = {key: _shape(parts[0].value, page) for key, parts in facts.items()}
    labels = {key: _label(parts) for key, parts in facts.items()}
    regions = [key for key in facts if labels[key] in REGION_ROLES]
    levels = {choice: level for level, choice in IMPORTANCE_CHOICES.items()}
    for key, parts in facts.items():
        if key in regions or not shapes[key].area:
            continue
        # The region that it was filed under, unless it has been moved out; otherwise the tightest around it.
        around = [one for one in regions if shapes[one].intersection(shapes[key]).area > shapes[key].area / 2]
        region = min(around, key=lambda one: (one != parts[0].parentID, shapes[one].area), default=None)
        importance = next((levels.get(choice) for part in parts for choice in part.value.choices), None)
        yield Drawn(shapes[key], labels[key], importance, region, labels[region] if region else None)


def _label(parts: list[_Result]) -> str | None:
    values = (part.value for part in parts)
    names = (name for one in values for name in (*one.rectanglelabels, *one.polygonlabels, *one.labels))
    return next(map(str.lower, names), None)


def _shape(value: _Value, page: Page) -> BaseGeometry:
    across, down = page.width / 100, page.height / 100
    if value.points:
        return ring_shape((round(x * across), round(y * down)) for x, y in value.points)
    left, top = value.x * across, value.y * down
    box = shapely.box(left, top, left + value.width * across, top + value.height * down)
    return rotate(box, value.rotation, origin=(left, top))
