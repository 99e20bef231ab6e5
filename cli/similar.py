"""`pagecut similar`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from .console import SOME_FAILED, progress, say, show_log
from .options import Capturing, Running, Segmenting, takes

if TYPE_CHECKING:
    from ..compare.search import Lookalikes


@takes(Segmenting, Running, Capturing, without=("per_host", "reuse"))
def command(
    queries: Annotated[
        list[str], Argument(metavar="QUERY...", help="Whatever `segment` takes.", show_default=False)
    ],
    among: Annotated[Path, Option(metavar="DIR", help="A folder of pages, screenshots or captures.")],
    by: Annotated[str, Option(help="look: the first screen's layout. content: the main text.")] = "look",
    top: Annotated[int, Option(min=1, help="How many of the nearest pages to list.")] = 5,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each query.")] = False,
    **options: Any,
) -> None:
    """Find the pages of a folder that look like a page, or that say the same.

    The folder is read once: its fingerprints are kept in DIR/.pagecut.

    \b
      pagecut similar suspect.png --among brands
      pagecut similar https://example.org/post --among archive --by content

    The exit status is 0 if every query was read, match or no match; 3 if some were, and 1 if none was.
    """
    from ..compare.search import search
    from ..data.content.survey import printable

    show_log()
    failed = []
    for found in search(queries, among, by=by, top=top, progress=progress, **options):
        failed.append(found.failed)
        if found.failed:
            say(f"pagecut: {found.source}: {found.reason}")
        if as_json:
            typer.echo(json.dumps(found.model_dump()))
        elif not found.failed:
            typer.echo(printable(_described(found)))
    if any(failed):
        raise typer.Exit(1 if all(failed) else SOME_FAILED)


def _described(found: "Lookalikes") -> str:
    alike = sum(match.alike for match in found.matches)
    verdict = f"{alike} alike" if alike else "no match"
    lines = [f"  {one.score:.2f}  {'alike' if one.alike else '':5}  {one.source}" for one in found.matches]
    return "\n".join([f"{found.source}: {found.reason or verdict}", *lines])
