"""`pagecut segment`."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..export.names import FORMAT_NAMES
from . import options
from .console import progress, say

if TYPE_CHECKING:
    from ..batch.manifest import Record

_REASONS_SHOWN, _SOURCES_SHOWN = 20, 5
SOME_FAILED = 3  # exit status; 1 is for a run in which nothing worked, 2 for wrong usage


def command(
    inputs: options.Inputs,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="Write files here, not to standard output."),
    ] = None,
    formats: Annotated[
        str,
        typer.Option(
            "--format", "-f", metavar="NAMES", help=f"One or more, with commas: {', '.join(FORMAT_NAMES)}."
        ),
    ] = "json",
    roles: Annotated[
        str | None, typer.Option(help="Export only these roles of block or region, with commas.")
    ] = None,
    min_importance: Annotated[
        int | None, typer.Option(help="Export only blocks this important: 1 noise, 2 useful, 3 main content.")
    ] = None,
    method: Annotated[
        str, typer.Option(help="network, or a classic: vips, block-fusion, xy-cut, dom.")
    ] = "network",
    granularity: Annotated[
        float, typer.Option(help="From 0, a few coarse blocks, to 1, single cards and paragraphs.")
    ] = 0.5,
    weights: Annotated[Path | None, typer.Option(help="A weights folder made by `pagecut train`.")] = None,
    device: Annotated[str, typer.Option(help="Where the network runs: cpu, cuda, cuda:N or auto.")] = "cpu",
    workers: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Pages at a time. Default: cores + 1, up to 8; on Ray, its CPUs."
        ),
    ] = None,
    per_host: Annotated[int, typer.Option(min=1, metavar="N", help="Pages at a time from one host.")] = 2,
    reuse: Annotated[
        bool,
        typer.Option(
            "--reuse", help="Do not load again the URLs that an earlier run finished; retry its failures."
        ),
    ] = False,
    table: Annotated[
        str | None,
        typer.Option(help="Also gather the results as jsonl or parquet, with a row for each page."),
    ] = None,
    ray: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Work on a Ray cluster: HOST:PORT, auto, or local to start one."
        ),
    ] = None,
    width: options.Width = 1366,
    offline: options.Offline = False,
    scale: options.Scale = None,
    timeout: options.Timeout = 60,
    max_height: options.MaxHeight = None,
    storage_state: options.StorageState = None,
    headers: options.Headers = None,
    allow_hosts: options.AllowHosts = None,
) -> None:
    """Cut pages or screenshots into blocks, with roles, importance and DOM nodes.

    One page goes to standard output. With -o, pages go to files, DIR/manifest.jsonl says what became of
    each, and the same command resumes a run that was cut short.

    \b
      pagecut segment https://example.org             JSON on standard output
      pagecut segment page.mhtml -f markdown          the main content
      pagecut segment page.html --roles cards,table   only these blocks
      pagecut segment a.png -o out -f json,overlay    out/a.json, out/a.overlay.png
      pagecut segment urls.txt -o out -f html         viewers and out/index.html

    The exit status is 0 if every page gave a result, 3 if some did, and 1 if none did.
    """
    from ..data.errors import PagecutError

    settings: dict[str, Any] = {
        "method": method,
        "granularity": granularity,
        "weights": weights,
        "device": device,
    }
    settings |= {"width": width, "offline": offline, "scale": scale, "timeout": timeout, "headers": headers}
    settings |= {"max_height": max_height, "storage_state": storage_state, "allow_hosts": allow_hosts}
    if not output:
        if ray or table:
            raise PagecutError("--ray and --table need a folder; name one with -o")
        return _print(inputs, formats, roles, min_importance, settings)

    from ..batch.manifest import MANIFEST_FILE
    from ..batch.segment import segment_batch

    try:
        records = segment_batch(
            inputs,
            output,
            formats,
            roles=roles,
            min_importance=min_importance,
            table=table,
            workers=workers,
            per_host=per_host,
            reuse=reuse,
            ray=ray,
            progress=progress,
            **settings,
        )
    except KeyboardInterrupt:
        say("pagecut: interrupted; the same command goes on from here")
        raise
    _report(records, output / MANIFEST_FILE)


def _print(
    inputs: list[str], formats: str, roles: str | None, min_importance: int | None, settings: dict[str, Any]
) -> None:
    from ..data.errors import PagecutError
    from ..data.sources.listing import expand
    from ..export.formats import render, stream_format
    from ..export.selection import Filter
    from ..inference.segmenter import segment

    pages = expand(inputs)
    if len(pages) > 1:
        raise PagecutError(f"{len(pages)} pages need a folder; name one with -o")
    if stream_format(formats) == "overlay" and sys.stdout.isatty():
        raise PagecutError("an overlay is a picture; name a folder with -o, or redirect the output")
    Filter(roles, min_importance)  # so that a misspelt role is told before the page is opened
    result = segment(pages[0].source, **settings)
    content = render(result, formats, roles, min_importance)
    sys.stdout.buffer.write(content.encode() if isinstance(content, str) else content)
    sys.stdout.buffer.flush()
    for warning in result.warnings:
        say(f"pagecut: {result.source}: {warning}")


def _report(records: "list[Record]", manifest: Path) -> None:
    sources: dict[str, list[str]] = {}  # by reason, the failures first
    for record in sorted(records, key=lambda record: record.status):
        if record.reason:
            sources.setdefault(record.reason, []).append(record.source)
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
        say(tally + f" ({reused} kept from an earlier run)" * bool(reused) + f"; see {manifest}")
    if counts["failed"]:
        raise typer.Exit(1 if counts["failed"] == len(records) else SOME_FAILED)
