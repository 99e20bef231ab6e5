"""The arguments and options that the commands of the evaluation framework share."""

from pathlib import Path
from typing import Annotated

import typer

File = Annotated[
    Path,
    typer.Argument(metavar="FILE", help="A segmentation in pagecut's JSON or Webis's.", show_default=False),
]
Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="Segmentations in pagecut's JSON or Webis's.", show_default=False),
]
Name = Annotated[
    str | None,
    typer.Option("--name", help="A regular expression that picks segmentations of a Webis file by name."),
]
PageSource = Annotated[
    str | None,
    typer.Option(
        "--page",
        help="The page: a saved page, a capture, a screenshot or a Webis folder. Default: the file's folder.",
    ),
]
Kinds = Annotated[
    str | None,
    typer.Option(
        "--elements", help="What to count, with commas: pixels, edges-fine, edges-coarse, nodes, chars."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write. Default: print it.")]


def deliver(content: str, output: Path | None) -> None:
    from ..data.files import write_atomic

    if output:
        write_atomic(output, content + "\n")
    else:
        print(content)
