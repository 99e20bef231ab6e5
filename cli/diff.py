"""`pagecut diff`."""

import sys
import traceback
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from .console import say, show_log
from .options import Capturing, Segmenting, takes

_CHANGED, _TROUBLE = 1, 2  # exit statuses


@takes(Segmenting, Capturing)
def command(
    old: Annotated[str, Argument(metavar="OLD", help="A URL, saved page, screenshot or capture folder.")],
    new: Annotated[str, Argument(metavar="NEW", help="The later version, in any of these forms.")],
    as_json: Annotated[bool, Option("--json", help="Print the changes as JSON.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Also write a side-by-side page here.")
    ] = None,
    update: Annotated[
        bool, Option("--update", help="Then store NEW in the folder OLD, which the first run makes.")
    ] = False,
    roles: Annotated[
        str | None, Option(help="Watch only these roles of block or region, with commas.")
    ] = None,
    min_importance: Annotated[
        int | None,
        Option(help="Watch only blocks this important: 1 noise, 2 useful, 3 main content. Default: 2."),
    ] = None,
    **options: Any,
) -> None:
    """Say which blocks were added, removed, changed or moved between two versions of a page.

    \b
      pagecut diff old.html new.html                    the changes, with the words that differ
      pagecut diff old.png new.png -o out               and out/new.diff.html
      pagecut diff stored https://example.org --update  for a scheduled job

    The exit status is 0 for no change, 1 for a change, and 2 for trouble, such as a blank or an error page.
    """
    try:
        from ..compare.diffing import diff
        from ..compare.summary import describe

        show_log()
        result = diff(
            old, new, output=output, update=update, roles=roles, min_importance=min_importance, **options
        )
        sys.stdout.buffer.write(
            (f"{result.to_json()}\n" if as_json else describe(result)).encode(errors="replace")
        )
        sys.stdout.buffer.flush()
    except Exception as error:  # of any kind, since the usual status 1 would read as a change
        from ..data.errors import PagecutError

        say(f"pagecut: {error}" if isinstance(error, PagecutError | OSError) else traceback.format_exc())
        raise typer.Exit(_TROUBLE) from error
    for warning in result.warnings:
        say(f"pagecut: {warning}")
    if result.changes:
        raise typer.Exit(_CHANGED)
