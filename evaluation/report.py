"""One HTML file with an evaluation's tables, and each contender's worst pages drawn beside their truth."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
from jinja2 import Environment

from ..data.errors import PagecutError
from ..data.files import write_atomic
from ..data.inputs import Loader
from ..data.page import Page
from ..data.segmentation import Segmentation
from ..export.overlay import draw
from ..export.pictures import jpeg
from .dataset import Evaluation, Outcome
from .elements import KINDS
from .summary import Summary, comparison, details

_WORST = 5  # pages of each contender
_PICTURE_SIZE = (680, 12000)  # the most pixels each way


def write_report(
    path: Path, title: str, evaluation: Evaluation, summaries: Mapping[str, Summary], loader: Loader
) -> None:
    """The worst pages are loaded again, as an evaluation keeps no screenshots."""
    sections = [
        {
            "label": label,
            "details": details(summaries[label]),
            "pages": comparison(summaries[label]["pages"], "page") if "pages" in summaries[label] else None,
            "worst": [_shown(outcome, loader) for outcome in sorted(outcomes, key=_merit)[:_WORST]],
        }
        for label, outcomes in evaluation.outcomes.items()
    ]
    template = Path(__file__).with_name("report.html.jinja").read_text("utf-8")
    html = Environment(autoescape=True, trim_blocks=True).from_string(template)
    count = len(next(iter(evaluation.outcomes.values())))
    facts = {"title": title, "count": count, "skipped": evaluation.skipped, "sections": sections}
    write_atomic(path, html.render(comparison=comparison(summaries), **facts))


def _merit(outcome: Outcome) -> float:
    """The headline BCubed, or else the mean F1 of the kinds that were counted."""
    found = [outcome.scores[kind] for kind in KINDS if kind in outcome.scores]
    return outcome.scores.get("bcubed", sum(found) / max(len(found), 1))


def _shown(outcome: Outcome, loader: Loader) -> dict[str, Any]:
    facts = {"name": outcome.page.name, "bcubed": _merit(outcome), "block_f1": outcome.scores["block_f1"]}
    try:
        page = outcome.page.load(loader).page()
    except PagecutError as error:
        return facts | {"notes": [outcome.error, f"Not drawn: {error}"], "pictures": {}}
    sides = {"Predicted": outcome.predicted, "Truth": outcome.true}
    pictures = {f"{side}: {len(one.blocks)} blocks": _picture(page, one) for side, one in sides.items()}
    return facts | {"notes": [outcome.error], "pictures": pictures}


def _picture(page: Page, segmentation: Segmentation) -> str:
    shrink = min(_PICTURE_SIZE[0] / page.width, _PICTURE_SIZE[1] / page.height, 1)
    size = [max(round(side * shrink), 1) for side in (page.width, page.height)]
    return b64encode(
        jpeg(cv2.resize(draw(page, segmentation), size, interpolation=cv2.INTER_AREA), 70)
    ).decode()
