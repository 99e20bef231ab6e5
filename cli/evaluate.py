"""`pagecut evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from .console import progress, say
from .scoring import AsJson, Kinds, Name, PageSource

_FAILURES_SHOWN = 20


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
            metavar="NAME",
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
    fold: Annotated[
        list[int] | None, typer.Option(metavar="N", help="With --folds, only this fold. Repeatable.")
    ] = None,
    screenshot: Annotated[
        str | None,
        typer.Option(
            metavar="phone|window", help="Give the methods only such a screenshot of each labelled page."
        ),
    ] = None,
    weights: Annotated[
        Path | None, typer.Option(help="The network's weights. Default: the shipped ones.")
    ] = None,
    device: Annotated[str, typer.Option(help="Where the network runs.")] = "cpu",
) -> None:
    """Score segmentations against the truth, by extended BCubed and block F1.

    A page that has no usable prediction scores 0. Saved pages are rendered offline.

    \b
      pagecut segment labelled -o out && pagecut evaluate out labelled
      pagecut evaluate labelled --method all --report report.html
      pagecut evaluate mine.json 000000/ground-truth.json --elements pixels,chars --json
    """
    import json

    from ..evaluation.run import evaluate

    if len(paths) < 2 and not methods:
        raise typer.BadParameter("name PREDICTED before TRUTH, or a --method to run")
    result = evaluate(
        *paths,
        methods=methods or (),
        elements=elements or (),
        tolerance=tolerance,
        coco=coco,
        name=name,
        truth_name=truth_name,
        page=page,
        folds_file=folds,
        folds=fold or (),
        screenshot=screenshot,  # pyright: ignore[reportArgumentType]
        weights=weights,
        device=device,
        progress=progress,
    )
    failures = result.failures
    for label, error in failures[:_FAILURES_SHOWN]:
        say(f"pagecut: {label} scores 0 on a page: {error}")
    if len(failures) > _FAILURES_SHOWN:
        say(f"pagecut: and {len(failures) - _FAILURES_SHOWN} more failures; --json and --report list them")
    for reason in result.skipped:
        say(f"pagecut: left out a page: {reason}")
    if as_json:
        first, *others = result.summaries.values()
        print(json.dumps(result.summaries if others else first), flush=True)
    else:
        print(result.to_markdown(pages), flush=True)
    if report:  # last, so that a place which cannot be written costs no figures
        result.write_report(report)
        say(f"The report is in {report}")
    if result.skipped or len(failures) == sum(map(len, result.outcomes.values())):
        raise typer.Exit(1)
