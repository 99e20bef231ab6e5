"""`pagecut webis`."""

from pathlib import Path
from typing import Annotated

import typer

from .console import progress, say


def command(
    labelled: Annotated[
        Path, typer.Argument(help="A labelled page, or a folder of them.", show_default=False)
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.", show_default=False)],
    folds: Annotated[int, typer.Option(min=1, help="How many folds to deal the pages into.")] = 10,
) -> None:
    """Write labelled pages in the layout of Webis-WebSeg-20.

    Each page gets a folder with its screenshot, edge pictures, nodes.csv, nodes-texts.csv and
    ground-truth.json, and the set gets a folds.txt. Tools made for that data set can then read it.

    \b
      pagecut webis labelled/ -o webis-layout/
    """
    from ..evaluation.files import offline_loader
    from ..evaluation.truth import find_truths, write_as_webis

    truths = find_truths(labelled)
    with offline_loader() as loader:
        write_as_webis(progress(truths, "Writing", len(truths)), output, loader, folds)
    say(f"Wrote {len(truths)} page folders in {output}")
