"""One HTML file with an evaluation's tables, and each contender's worst pages drawn beside their truth."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..data.errors import PagecutError
from ..data.files import write_atomic
from ..data.inputs import Loader
from ..export.pictures import jpeg
from .dataset import PageScores
from .elements import KINDS
from .files import offline_loader
from .matching import match, trimmed_boxes
from .summary import Summary, comparison, details
from .truth import Truth

_WORST = 5  # pages of each contender
_PICTURE_SIZE = (800, 16000)  # the most pixels each way


class _Picture(NamedTuple):
    """A page's screenshot, which the file holds once however many contenders show it."""

    number: int
    jpeg: str = ""  # in base 64
    content: np.ndarray | None = None  # as in `Elements`
    problem: str = ""  # why there is no screenshot


def write_report(
    path: Path,
    title: str,
    summaries: Mapping[str, Summary],
    outcomes: Mapping[str, Sequence[PageScores]],
    skipped: Sequence[str],
) -> None:
    """The worst pages are loaded again, as an evaluation keeps no screenshots."""
    ranked = {label: sorted(some, key=_merit) for label, some in outcomes.items()}
    truths = dict.fromkeys(one.page for some in ranked.values() for one in some[:_WORST])
    with offline_loader() as loader:
        pictures = {truth: _picture(number, truth, loader) for number, truth in enumerate(truths)}
    sections = []
    for label, some in ranked.items():
        pages = summaries[label].get("pages")
        sections.append(
            {
                "label": label,
                "details": details(summaries[label]),
                "merits": [(one.page.name, _merit(one)) for one in some],
                "pages": pages and comparison({one.page.name: pages[one.page.name] for one in some}, "page"),
                "errors": [one.error for one in some if one.error],
                "worst": [_shown(one, pictures[one.page]) for one in some[:_WORST]],
            }
        )
    templates = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, trim_blocks=True, undefined=StrictUndefined
    )
    facts = {"title": title, "comparison": comparison(summaries), "skipped": skipped, "sections": sections}
    write_atomic(path, templates.get_template("report.html.jinja").render(facts, pictures=pictures.values()))


def _merit(outcome: PageScores) -> float:
    """The headline BCubed, or else the mean F1 of the kinds that were counted."""
    found = [outcome.scores[kind] for kind in KINDS if kind in outcome.scores]
    return outcome.scores.get("bcubed", sum(found) / max(len(found), 1))


def _picture(number: int, truth: Truth, loader: Loader) -> _Picture:
    try:
        example = truth.load(loader)
    except PagecutError as error:
        return _Picture(number, problem=str(error))
    try:
        page = example.page()
    except PagecutError as error:  # a truth that is only a file; its outlines can still be drawn
        return _Picture(number, "", example.elements.content, str(error))
    shrink = min(_PICTURE_SIZE[0] / page.width, _PICTURE_SIZE[1] / page.height, 1)
    size = [max(round(side * shrink), 1) for side in (page.width, page.height)]
    small = cv2.resize(page.screenshot, size, interpolation=cv2.INTER_AREA)
    return _Picture(number, b64encode(jpeg(small, 70)).decode(), example.elements.content)


def _shown(outcome: PageScores, picture: _Picture) -> dict[str, Any]:
    """A page's two sides: the name of each, its blocks, and which of them found a match."""
    sides = {"Predicted": outcome.predicted, "Truth": outcome.true}
    pairs = match(*(trimmed_boxes(side, picture.content) for side in sides.values()))
    return {
        "outcome": outcome,
        "merit": _merit(outcome),
        "picture": picture,
        "sides": [
            (name, side.blocks, {pair[index] for pair in pairs})
            for index, (name, side) in enumerate(sides.items())
        ],
    }
