"""`pagecut segment`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ..export.names import FORMAT_NAMES
from . import options
from .console import progress, say

SOME_FAILED = 3  # exit status; 1 is for a run in which nothing worked, 2 for wrong usage


def command(
    inputs: options.Inputs,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Write files here, not to standard output.")
    ] = None,
    formats: Annotated[
        str, typer.Option("--format", "-f", help=f"One or more, with commas: {', '.join(FORMAT_NAMES)}.")
    ] = "json",
    roles: Annotated[str | None, typer.Option(help="Export only these roles of block or region, with commas.")] = None,
    min_importance: Annotated[
        int | None, typer.Option(help="Export only blocks this important: 1 noise, 2 useful, 3 main content.")
    ] = None,
    method: Annotated[str, typer.Option(help="network, or a classic: vips, block-fusion, xy-cut, dom.")] = "network",
    granularity: Annotated[
        float, typer.Option(help="From 0, a few coarse blocks, to 1, single cards and paragraphs.")
    ] = 0.5,
    weights: Annotated[Path | None, typer.Option(help="A weights folder made by `pagecut train`.")] = None,
    device: Annotated[str, typer.Option(help="cpu, cuda, cuda:N or auto.")] = "cpu",
    workers: Annotated[int | None, typer.Option(min=1, help="Pages at a time. Default: cores + 1, up to 8.")] = None,
    per_host: Annotated[int, typer.Option(min=1, help="Pages at a time from one host.")] = 2,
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

    With -o, DIR/manifest.jsonl says what became of each input, and the same command resumes a killed run.
    The exit status is 0 if every page gave a result, 3 if some did, and 1 if none did.

    \b
      pagecut segment https://example.org                 JSON on standard output
      pagecut segment page.mhtml -f markdown              the main content
      pagecut segment shot.png -o out -f json,overlay     out/shot.json, out/shot.overlay.png
      pagecut segment urls.txt -o out -f html             a viewer for each page, and an index
    """
    from ..data.errors import PagecutError
    from ..data.listing import expand
    from ..export.formats import Exporter, render, stream_format
    from ..inference.batch import segment_batch
    from ..inference.segmenter import Segmenter

    pages = expand(inputs)
    exporter = Exporter(output or ".", formats, roles, min_importance)
    if not output:
        if len(pages) > 1:
            raise PagecutError(f"{len(pages)} pages need a folder; name one with -o")
        formats = stream_format(formats)
        if formats == "overlay" and sys.stdout.isatty():
            raise PagecutError("an overlay is a picture; name a folder with -o, or redirect the output")
    segmenter = Segmenter(
        method,
        granularity,
        weights,
        device,
        width=width,
        offline=offline,
        scale=scale,
        timeout=timeout,
        max_height=max_height,
        storage_state=storage_state,
        headers=headers,
        allow_hosts=allow_hosts,
    )
    with segmenter:
        if not output:
            result = segmenter.segment(pages[0].source)
            content = render(result, formats, roles, min_importance)
            sys.stdout.buffer.write(content if isinstance(content, bytes) else content.rstrip("\n").encode() + b"\n")
            for warning in result.warnings:
                say(f"pagecut: {result.source}: {warning}")
            return
        records = segment_batch(segmenter, pages, exporter, workers, per_host, progress)

    for record in records:
        if record.reason:
            say(f"pagecut: {record.reason}" if record.status == "failed" else f"pagecut: {record.source}: {record.reason}")
    counts = Counter(record.status for record in records)
    if len(records) > 1:
        say(f"{counts['done']} done, {counts['partial']} partial, {counts['failed']} failed; results are in {output}")
    elif records[0].files:
        say(f"Wrote {', '.join(str(output / file) for file in records[0].files[:4])}" + " and more" * (len(records[0].files) > 4))
    if counts["failed"]:
        raise typer.Exit(1 if counts["failed"] == len(records) else SOME_FAILED)
