"""Messages and progress, on standard error."""

import logging
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from ..export.names import MANIFEST_FILE

if TYPE_CHECKING:
    from ..batch.manifest import Record
    from ..data.segmentation import Segmentation

T = TypeVar("T")
SOME_FAILED = 3  # exit status; 1 is for a run in which nothing worked, 2 for wrong usage
_REASONS_SHOWN, _SOURCES_SHOWN = 20, 5


def say(message: str) -> None:
    """A message may quote a page or a file's name, which must not steer the terminal."""
    print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", message), file=sys.stderr)


def show_log() -> None:
    """Pass what the library logs on to the user."""

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            say(record.getMessage())  # looks up stderr each time, as a progress bar replaces it

    log = logging.getLogger("pagecut")
    log.handlers, log.propagate = [Handler()], False
    log.setLevel(logging.INFO)


def progress(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Yield `items` under a progress bar, if there are several and a terminal to draw on."""
    if total < 2 or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        yield from bar.track(items, total=total, description=description)


def printer(pages: int, formats: str, options: dict[str, Any]) -> "Callable[[Segmentation], None]":
    """What prints one result on standard output. A wrong request is refused now, before any work."""
    from ..data.errors import PagecutError
    from ..export.formats import render, stream_format
    from ..export.selection import Filter

    if pages != 1:
        raise PagecutError(f"{pages} pages need a folder; name one with -o")
    if stream_format(formats) == "overlay" and sys.stdout.isatty():
        raise PagecutError("an overlay is a picture; name a folder with -o, or redirect the output")
    Filter(**options)

    def show(result: "Segmentation") -> None:
        content = render(result, formats, **options)
        sys.stdout.buffer.write(content.encode() if isinstance(content, str) else content)
        sys.stdout.buffer.flush()
        for warning in result.warnings:
            say(f"pagecut: {result.source}: {warning}")

    return show


def report(run: "Callable[[], list[Record]]", folder: Path) -> None:
    """Run a batch, say how it went, and exit with its status if a page failed."""
    try:
        records = run()
    except KeyboardInterrupt:
        say("pagecut: interrupted; the same command goes on from here")
        raise
    sources: dict[str, list[str]] = {}  # by reason, the failures first
    for record in sorted(records, key=lambda record: record.status):
        for reason in filter(None, (record.reason, record.note)):
            sources.setdefault(reason, []).append(record.source)
    lines = []
    for reason, named in sources.items():
        if len(named) > _SOURCES_SHOWN:  # such as a missing browser
            named = [f"{named[0]} and {len(named) - 1} more"]
        lines += [f"{source}: {reason}" for source in named]
    if len(lines) > _REASONS_SHOWN:
        lines[_REASONS_SHOWN:] = [f"and {len(lines) - _REASONS_SHOWN} more"]
    for line in lines:
        say(f"pagecut: {line}")
    counts = Counter(record.status for record in records)
    if len(records) > 1 or not counts["failed"]:
        reused = sum(record.reused for record in records)
        tally = ", ".join(f"{counts[status]} {status}" for status in ("done", "partial", "failed"))
        say(
            tally + f" ({reused} kept from an earlier run)" * bool(reused) + f"; see {folder / MANIFEST_FILE}"
        )
    if counts["failed"]:
        raise typer.Exit(1 if counts["failed"] == len(records) else SOME_FAILED)
