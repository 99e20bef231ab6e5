"""Scoring several contenders over the pages of a data set."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..data.errors import PagecutError, first_problem
from ..data.inputs import Loader
from ..data.segmentation import Segmentation
from .contenders import Contender, Saved
from .scores import TOLERANCE, Scorer
from .truth import Example, Truth


@dataclass
class Outcome:
    """One contender on one page. Where it failed, it is scored as if it had found no block."""

    page: Truth
    scores: dict[str, float]
    predicted: Segmentation
    true: Segmentation
    seconds: float | None = None  # that the method took, with the page already loaded
    error: str | None = None


@dataclass
class Evaluation:
    outcomes: dict[str, list[Outcome]]  # by contender; the pages are the same for all
    skipped: list[str] = field(default_factory=list)  # why a page's truth could not be used


def evaluate(
    contenders: Mapping[str, Contender],
    truths: Iterable[Truth],
    loader: Loader,
    elements: Sequence[str] | None = None,
    tolerance: float | None = None,
) -> Evaluation:
    """Score every contender on every page, which is loaded once for all of them.

    By default a labelled page gets the headline's elements and tolerance, and any other truth is scored by
    the official rules: every kind of element that its folder allows, and no tolerance.
    """
    evaluation = Evaluation({name: [] for name in contenders})
    for truth in truths:
        try:
            example = truth.load(loader)
            kinds, usual = (None, TOLERANCE) if truth.is_labelled else (example.elements.kinds, 0)
            scorer = Scorer(
                example.elements, example.truth, elements or kinds, usual if tolerance is None else tolerance
            )
            # This reads the edges too, so that no contender takes the blame for a broken picture.
            nothing = _bare(example.truth).model_copy(update={"regions": []})
            failure = Outcome(truth, scorer.score(nothing), nothing, _bare(example.truth))
            if not all(isinstance(contender, Saved) for contender in contenders.values()):
                example.page()
        except PagecutError as error:
            evaluation.skipped.append(str(error))
            continue
        for name, contender in contenders.items():
            evaluation.outcomes[name].append(_attempt(contender, example, scorer, failure))
    if not any(evaluation.outcomes.values()):
        raise PagecutError(evaluation.skipped[0] if evaluation.skipped else "there is nothing to evaluate")
    return evaluation


def _attempt(contender: Contender, example: Example, scorer: Scorer, failure: Outcome) -> Outcome:
    try:
        start = time.perf_counter()
        predicted = contender(failure.page, example)
        seconds = None if isinstance(contender, Saved) else time.perf_counter() - start
        return replace(failure, scores=scorer.score(predicted), predicted=_bare(predicted), seconds=seconds)
    except PagecutError as error:
        return replace(failure, error=str(error))
    except Exception as error:  # a crash on one page must not lose the others
        return replace(
            failure, error=f"{failure.page.folder}: {type(error).__name__}: {first_problem(error)}"
        )


def _bare(segmentation: Segmentation) -> Segmentation:
    """Without the page, the nodes and the text: thousands of these are kept."""
    unwanted = {"regions": {"__all__": {"blocks": {"__all__": {"nodes", "text"}}}}}
    return Segmentation.model_validate(segmentation.model_dump(exclude=unwanted))
