"""`pagecut capture`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from . import options
from .console import progress, say
from .segment import SOME_FAILED


def command(
    inputs: options.Inputs,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Write a folder for each page here.")
    ],
    workers: Annotated[int, typer.Option(min=1, help="Pages at a time.")] = 2,
    width: options.Width = 1366,
    offline: options.Offline = False,
    scale: options.Scale = None,
    timeout: options.Timeout = 60,
    max_height: options.MaxHeight = None,
    storage_state: options.StorageState = None,
    headers: options.Headers = None,
    allow_hosts: options.AllowHosts = None,
) -> None:
    """Save pages as folders (screenshot and DOM nodes) that other commands read without a browser.

    A labelled page keeps its labels.json, so its capture can be trained on and evaluated against.
    The exit status is 0 if every page was saved, 3 if some were, and 1 if none was.

    \b
      pagecut capture https://example.org -o captures     captures/example.org/
      pagecut capture labelled/ -o captures               a folder for each labelled page
      pagecut segment captures -o out                     no browser needed
    """
    from ..batch.captures import capture_all, is_capture_in
    from ..data.capture.options import CaptureOptions
    from ..data.sources.listing import expand

    settings = CaptureOptions(
        width=width,
        offline=offline,
        scale=scale,
        timeout=timeout,
        max_height=max_height,
        storage_state=storage_state,
        headers=headers,
        allow_hosts=allow_hosts,
    )
    pages, saved = expand(inputs, skip=lambda page: is_capture_in(output, page)), 0
    with closing(capture_all(pages, output, settings, workers)) as outcomes:
        for done, messages in progress(outcomes, "Capturing", len(pages)):
            saved += done
            for message in messages:
                say(f"pagecut: {message}")
    if saved or len(pages) > 1:
        say(f"{saved} captured, {len(pages) - saved} failed; folders are in {output}")
    if saved < len(pages):
        raise typer.Exit(SOME_FAILED if saved else 1)
