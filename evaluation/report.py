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
from ..data.segmentation import Box
from ..export.pictures import jpeg
from ..export.viewer.templates import Script
from .dataset import PageScores
from .elements import KINDS
from .files import offline_loader
from .matching import match, trimmed_boxes
from .summary import Summary, comparison, details
from .truth import Truth

_WORST = 5  # pages of each contender, by each score
_PICTURE_SIZE = (800, 16000)  # the most pixels each way


class _Backdrop(NamedTuple):
    """A page's screenshot, which the file holds once however many contenders show it."""

    number: int
    jpeg: str = ""  # in base 64
    content: np.ndarray | None = None  # as in `Elements`
    problem: str = ""  # why there is no screenshot
    texts: Mapping[Box, str] = {}  # of the true blocks, which an evaluation does not keep either


class _Verdict(NamedTuple):
    kind: str  # "hit", "miss", or "wrong" for a match whose role differs
    label: str | None


def write_report(
    path: Path,
    title: str,
    summaries: Mapping[str, Summary],
    outcomes: Mapping[str, Sequence[PageScores]],
    skipped: Sequence[str],
) -> None:
    """The worst pages are loaded again, as an evaluation keeps no screenshots."""
    ranked = {label: sorted(some, key=_merit) for label, some in outcomes.items()}
    worst = {label: _worst(some) for label, some in ranked.items()}
    truths = dict.fromkeys(page for scores in worst.values() for some in scores.values() for page in some)
    with offline_loader() as loader:
        pictures = {truth: _picture(number, truth, loader) for number, truth in enumerate(truths)}
    sections = []
    for label, some in ranked.items():
        pages = summaries[label].get("pages")
        drawn = [one for one in some if any(one.page in chosen for chosen in worst[label].values())]
        sections.append(
            {
                "label": label,
                "details": details(summaries[label]),
                "merits": [(one.page.name, _merit(one)) for one in some],
                "pages": pages and comparison({one.page.name: pages[one.page.name] for one in some}, "page"),
                "errors": [one.error for one in some if one.error],
                "scores": list(worst[label]),
                "drawn": [_shown(one, pictures[one.page], worst[label]) for one in drawn],
            }
        )
    templates = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, trim_blocks=True, undefined=StrictUndefined
    )
    facts = {"title": title, "comparison": comparison(summaries), "skipped": skipped, "sections": sections}
    facts |= {"worst": _WORST, "script": Script.of(Path(__file__).with_suffix(".js"))}
    write_atomic(path, templates.get_template("report.html.jinja").render(facts, pictures=pictures.values()))


def _merit(outcome: PageScores) -> float:
    """The headline BCubed, or else the mean F1 of the kinds that were counted."""
    found = [outcome.scores[kind] for kind in KINDS if kind in outcome.scores]
    return outcome.scores.get("bcubed", sum(found) / max(len(found), 1))


def _scores(outcome: PageScores) -> dict[str, float]:
    """The page's scores, by their headings in the tables."""
    scores = outcome.scores
    found = {"BCubed": _merit(outcome), "block F1": scores["block_f1"]}
    found |= {kind: scores[kind] for kind in KINDS if kind in scores}
    for name in ("roles", "importance"):
        if compared := scores.get(f"{name}_compared"):
            found[name] = scores[f"{name}_right"] / compared
    return found


def _worst(outcomes: Sequence[PageScores]) -> dict[str, list[Truth]]:
    """For each score, the pages on which it is lowest, the worst first."""
    values: dict[str, dict[Truth, float]] = {}
    for outcome in outcomes:
        for name, value in _scores(outcome).items():
            values.setdefault(name, {})[outcome.page] = value
    return {name: sorted(pages, key=pages.__getitem__)[:_WORST] for name, pages in values.items()}


def _picture(number: int, truth: Truth, loader: Loader) -> _Backdrop:
    try:
        example = truth.load(loader)
    except PagecutError as error:
        return _Backdrop(number, problem=str(error))
    texts = {block.box: block.text for block in example.truth.blocks}
    try:
        page = example.page()
    except PagecutError as error:  # a truth that is only a file; its outlines can still be drawn
        return _Backdrop(number, "", example.elements.content, str(error), texts)
    shrink = min(_PICTURE_SIZE[0] / page.width, _PICTURE_SIZE[1] / page.height, 1)
    size = [max(round(side * shrink), 1) for side in (page.width, page.height)]
    small = cv2.resize(page.screenshot, size, interpolation=cv2.INTER_AREA)
    return _Backdrop(number, b64encode(jpeg(small, 70)).decode(), example.elements.content, texts=texts)


def _shown(outcome: PageScores, picture: _Backdrop, worst: Mapping[str, list[Truth]]) -> dict[str, Any]:
    """A page's two sides, each with its blocks and what became of them, and the pairs whose roles differ."""
    ours, true = outcome.predicted.blocks, outcome.true.blocks
    pairs = match(*(trimmed_boxes(side, picture.content) for side in (outcome.predicted, outcome.true)))
    left, right = ([_Verdict("miss", block.role) for block in side] for side in (ours, true))
    wrong = []
    for a, b in sorted(pairs):
        found, meant = ours[a].role, true[b].role
        if found and meant and found != meant:
            left[a], right[b] = _Verdict("wrong", f"{found}, not {meant}"), _Verdict("wrong", meant)
            wrong.append((ours[a], true[b]))
        else:
            left[a], right[b] = _Verdict("hit", found), _Verdict("hit", meant)
    return {
        "outcome": outcome,
        "scores": _scores(outcome),
        "places": {name: some.index(outcome.page) for name, some in worst.items() if outcome.page in some},
        "picture": picture,
        "sides": [("Predicted", ours, left), ("Truth", true, right)],
        "wrong": wrong,
    }
