"""The public way to evaluate: predictions and a truth in, figures out."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import get_args

from ..data.errors import PagecutError
from ..data.parallel import Progress, no_progress
from .contenders import Methods, contenders
from .dataset import PageScores, score_pages
from .elements import kinds_in
from .files import offline_loader
from .screenshots import Screenshot
from .summary import Summary, markdown, summarize, tables
from .truth import find_truths, in_folds, truth_file


@dataclass
class Evaluation:
    """The dicts are by label: the path of saved predictions, or the name of a method."""

    truth: Path
    summaries: dict[str, Summary] = field(repr=False)  # as `pagecut evaluate --json` prints them
    outcomes: dict[str, list[PageScores]] = field(repr=False)  # of the same pages for every label
    skipped: list[str]  # for each page that was left out, why its truth could not be used

    @property
    def failures(self) -> list[tuple[str, str]]:
        """The label and the cause, for each page that had no usable prediction and so scored 0."""
        return [(label, one.error) for label, some in self.outcomes.items() for one in some if one.error]

    def to_markdown(self, pages: bool = False) -> str:
        """The table by method and, with `pages`, each method's table by page."""
        return "\n\n".join(map(markdown, tables(self.summaries, pages)))

    def write_report(self, path: str | Path) -> None:
        """Write one HTML file with the tables, and the worst pages drawn beside their truth."""
        from .report import write_report

        write_report(Path(path), str(self.truth), self.summaries, self.outcomes, self.skipped)


def evaluate(
    *paths: str | Path,
    methods: Methods = (),
    elements: str | Iterable[str] = (),
    tolerance: float | None = None,
    coco: bool = False,
    name: str | None = None,
    truth_name: str | None = None,
    page: str | Path | None = None,
    folds_file: str | Path | None = None,
    folds: Collection[int] = (),
    screenshot: Screenshot | None = None,
    weights: str | Path | None = None,
    device: str = "cpu",
    progress: Progress = no_progress,
) -> Evaluation:
    """Score saved predictions and `methods` against the truth, which is the last of `paths`.

    The arguments are those of `pagecut evaluate`. `methods` may also be a dict of your own functions from a
    `Page` to a `Segmentation`.
    """
    if len(paths) < (1 if methods else 2):
        raise PagecutError("name the predictions and then the truth, or the truth and methods to run")
    if folds and not folds_file:
        raise PagecutError("choosing a fold needs the file of folds; name it with --folds")
    *predicted, truth = map(Path, paths)
    kinds, truths = kinds_in(elements), find_truths(truth, truth_name, page)
    truths = in_folds(truths, Path(folds_file), folds) if folds_file else truths
    if screenshot:
        if screenshot not in get_args(Screenshot):
            raise PagecutError(f"no screenshot is called {screenshot!r}; choose phone or window")
        truths = [replace(truth, taken_as=screenshot) for truth in truths]
    if len(truths) > 1 and (file := next(filter(Path.is_file, predicted), None)):
        raise PagecutError(
            f"{file}: this is one page, and {truth} holds {len(truths)}; name a folder of files"
        )
    # Imported before the work, in case its library is missing.
    average_precision = import_module(".coco", __package__).average_precision if coco else None
    if not (entered := contenders(predicted, methods, name, weights, device)):
        raise PagecutError("no method is named")

    with offline_loader() as loader:
        outcomes, skipped = score_pages(entered, truths, loader, kinds, tolerance, progress)
    is_lone = len(entered) == 1 and truth_file(truth) is not None
    summaries = {label: summarize(some, pages=not is_lone) for label, some in outcomes.items()}
    result = Evaluation(truth, summaries, outcomes, skipped)
    if is_lone and result.failures:
        raise PagecutError(result.failures[0][1])
    if average_precision:
        for label, some in outcomes.items():
            summaries[label]["coco"] = average_precision(some)
    return result
