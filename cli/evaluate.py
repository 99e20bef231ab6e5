"""`pagecut evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from .console import progress, say
from .scoring import AsJson, Kinds, Name, PageSource, kinds_in


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="[PREDICTED]... TRUTH",
            help="PREDICTED is a segmentation (pagecut's JSON or Webis's) or a folder of them. TRUTH is such "
            "a file, a labelled folder, a Webis page folder, or a folder of those folders.",
            show_default=False,
        ),
    ],
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            "-m",
            help="Run a method on each page and score it too: NAME, NAME@GRANULARITY, NAME:screenshot (which "
            "hides the DOM from it), or `all`. Takes commas.",
        ),
    ] = None,
    elements: Kinds = None,
    as_json: AsJson = False,
    pages: Annotated[bool, typer.Option("--pages", help="Add a table of each page's scores.")] = False,
    report: Annotated[
        Path | None, typer.Option(help="Write an HTML file with the worst pages drawn beside their truth.")
    ] = None,
    coco: Annotated[
        bool, typer.Option("--coco", help="Add COCO average precision (needs pycocotools).")
    ] = False,
    tolerance: Annotated[
        float | None,
        typer.Option(
            min=0, help="Pixels by which a node may stick out. Default: 2 on labelled pages, else 0."
        ),
    ] = None,
    name: Name = None,
    truth_name: Annotated[str | None, typer.Option(help="The same as --name, for TRUTH.")] = None,
    page: PageSource = None,
    folds: Annotated[
        Path | None, typer.Option(help="Score only the pages in this file of `<fold> <id>`.")
    ] = None,
    fold: Annotated[list[int] | None, typer.Option(help="With --folds, only this fold. Repeatable.")] = None,
    weights: Annotated[
        Path | None, typer.Option(help="The network's weights. Default: the shipped ones.")
    ] = None,
    device: Annotated[str, typer.Option(help="Where the network runs.")] = "cpu",
) -> None:
    """Score segmentations against the truth, by extended BCubed and block F1.

    A page that has no usable prediction scores 0. Saved pages are rendered offline.

    \b
      pagecut segment labelled/*/ -o out && pagecut evaluate out labelled
      pagecut evaluate labelled --method all --report report.html
      pagecut evaluate mine.json 000000/ground-truth.json --elements pixels,chars --json
    """
    import json

    from ..data.errors import PagecutError
    from ..evaluation import summary
    from ..evaluation.contenders import contenders
    from ..evaluation.dataset import evaluate
    from ..evaluation.files import offline_loader
    from ..evaluation.truth import find_truths, in_folds, truth_file

    *predicted, truth = paths
    if not predicted and not methods:
        raise typer.BadParameter("name PREDICTED before TRUTH, or a --method to run")
    if fold and not folds:
        raise typer.BadParameter("--fold needs the file of --folds")
    kinds, truths, is_set = kinds_in(elements), find_truths(truth, truth_name, page), not truth_file(truth)
    truths = in_folds(truths, folds, fold or ()) if folds else truths
    if len(truths) > 1 and (file := next(filter(Path.is_file, predicted), None)):
        raise PagecutError(
            f"{file}: this is one page, and {truth} holds {len(truths)}; name a folder of files"
        )
    if coco:
        from ..evaluation.coco import average_precision  # before the work, in case its library is missing
    field = contenders(predicted, ",".join(methods or ()), name, weights, device)

    with offline_loader() as loader:
        result = evaluate(field, progress(truths, "Scoring", len(truths)), loader, kinds, tolerance)
        failures = [
            (label, one.error) for label, some in result.outcomes.items() for one in some if one.error
        ]
        if failures and not is_set and len(field) == 1:
            raise PagecutError(failures[0][1])
        summaries = {
            label: summary.summarize(some, is_set or len(field) > 1)
            for label, some in result.outcomes.items()
        }
        for label, some in result.outcomes.items() if coco else ():
            summaries[label]["coco"] = average_precision(some)
        if report:
            from ..evaluation.report import write_report

            write_report(report, str(truth), result, summaries, loader)

    for label, error in failures:
        say(f"{label} scores 0 on a page: {error}")
    for reason in result.skipped:
        say(f"pagecut: left out a page: {reason}")
    if as_json:
        print(json.dumps(summaries if len(summaries) > 1 else next(iter(summaries.values()))))
    else:
        print("\n\n".join(map(summary.markdown, summary.tables(summaries, pages))))
    if result.skipped or all(one.error for some in result.outcomes.values() for one in some):
        raise typer.Exit(1)
