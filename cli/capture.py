"""`pagecut capture`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .console import progress, report
from .options import Capturing, Inputs, Running, takes


@takes(Running, Capturing)
def command(
    inputs: Inputs,
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="Write a folder for each page here.")
    ],
    **options: Any,
) -> None:
    """Save pages as folders (screenshot and DOM nodes) that other commands read without a browser.

    A labelled page keeps its labels.json, so its capture can be trained on and evaluated against.
    DIR/manifest.jsonl says what became of each page, and the same command resumes a run that was cut short.
    The exit status is 0 if every page was saved, 3 if some were, and 1 if none was.

    \b
      pagecut capture https://example.org -o captures     captures/example.org/
      pagecut capture labelled/ -o captures               a folder for each labelled page
      pagecut segment captures -o out                     no browser needed
    """
    from ..batch.captures import capture_batch

    report(lambda: capture_batch(inputs, output, progress=progress, **options), output)
