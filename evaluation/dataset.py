"""Scoring several contenders over the pages of a data set."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..data.errors import PagecutError, first_problem
from ..data.inputs import Loader
from ..data.parallel import Progress, cores, in_parallel, no_progress
from ..data.segmentation import Segmentation
from .contenders import Contender, Saved
from .scores import TOLERANCE, Scorer
from .truth import TruePage, Truth

_MOST_WORKERS = 8


@dataclass
class PageScores:
    """One contender on one page. Where it failed, it is scored as if it had found no block."""

    page: Truth
    scores: dict[str, float]
    predicted: Segmentation
    true: Segmentation
    seconds: float | None = None  # that the method took, with the page already loaded
    error: str | None = None


def score_pages(
    contenders: Mapping[str, Contender],
    truths: Sequence[Truth],
    loader: Loader,
    elements: Sequence[str] | None = None,
    tolerance: float | None = None,
    progress: Progress = no_progress,
) -> tuple[dict[str, list[PageScores]], list[str]]:
    """Each contender's outcomes, and for each page whose truth could not be used, the reason.

    By default a labelled page gets the headline's elements and tolerance, and any other truth is scored by
    the official rules: every kind of element that its folder allows, and no tolerance.
    """
    timed = not all(isinstance(contender, Saved) for contender in contenders.values())

    def score(truth: Truth) -> tuple[Truth, list[PageScores] | str]:
        try:
            example = truth.load(loader)
            kinds, usual = (None, TOLERANCE) if truth.is_labelled else (example.elements.kinds, 0)
            scorer = Scorer(
                example.elements, example.truth, elements or kinds, usual if tolerance is None else tolerance
            )
            # This reads the edges too, so that no contender takes the blame for a broken picture.
            true = _bare(example.truth)
            nothing = true.model_copy(update={"regions": []})
            failure = PageScores(truth, scorer.score(nothing), nothing, true)
            if timed:
                example.page()
        except PagecutError as error:
            return truth, str(error)
        return truth, [_attempt(contender, example, scorer, failure) for contender in contenders.values()]

    # A method that is timed has the machine to itself.
    results = map(score, truths) if timed else in_parallel(score, truths, min(cores(), _MOST_WORKERS))
    by_truth = dict(progress(results, "Scoring", len(truths)))
    pages = [by_truth[truth] for truth in truths]
    skipped = [page for page in pages if isinstance(page, str)]
    if not (scored := [page for page in pages if not isinstance(page, str)]):
        raise PagecutError(skipped[0])
    return dict(zip(contenders, map(list, zip(*scored, strict=True)), strict=True)), skipped


def _attempt(contender: Contender, example: TruePage, scorer: Scorer, failure: PageScores) -> PageScores:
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
    unwanted = {"regions": {"__all__": {"blocks": {"__all__": {"nodes", "text", "items", "controls"}}}}}
    return Segmentation.model_validate(segmentation.model_dump(exclude=unwanted))
