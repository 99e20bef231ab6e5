"""Reading Label Studio's JSON export of annotated screenshots."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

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
        page = file.page(str(address))
        yield page, segmentation_of(page, [*_drawn(results, page)])


def _latest(task: _Picture) -> list[_Result]:
    submitted = [annotation for annotation in task.annotations if not annotation.was_cancelled]
    return max(reversed(submitted), key=lambda one: one.updated_at or "").result if submitted else []


def _drawn(results: list[_Result], page: Page) -> Iterator[Drawn]:
    facts: dict[str, list[_Result]] = {}
    for index, result in enumerate(results):
        facts.setdefault(result.id or f"#{index}", []).append(result)
    levels = {choice: level for level, choice in IMPORTANCE_CHOICES.items()}
    for id, parts in facts.items():
        importance = next((levels.get(choice) for part in parts for choice in part.value.choices), None)
        parent = parts[0].parentID if _label(facts.get(parts[0].parentID or "", [])) in REGION_ROLES else None
        yield Drawn(_shape(parts[0].value, page), _label(parts), importance, id, parent)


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
