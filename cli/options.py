"""The arguments and options of every command that opens pages. Each is a field of `CaptureOptions`."""

from pathlib import Path
from typing import Annotated

import typer

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...",
        help="URLs, HTML or MHTML files, screenshots, capture folders, folders of these, "
        "text files that list them, or - for standard input.",
        show_default=False,
    ),
]
Width = Annotated[int, typer.Option("--width", help="Width of the browser window; try 390 for a phone.")]
Offline = Annotated[bool, typer.Option("--offline", help="Make no request at all: saved pages only.")]
Scale = Annotated[
    float | None,
    typer.Option(
        "--scale", help="A bare screenshot's pixels to one CSS pixel (2 for retina). Default: inferred."
    ),
]
Timeout = Annotated[float, typer.Option("--timeout", help="Seconds that one page may take in the browser.")]
MaxHeight = Annotated[
    int | None,
    typer.Option("--max-height", help="Keep this many pixels of a page, and follow endless scroll this far."),
]
StorageState = Annotated[
    Path | None,
    typer.Option("--storage-state", help="Playwright's storage state file, for pages behind a login."),
]
Headers = Annotated[
    list[str] | None,
    typer.Option("--header", "-H", help="'Name: value', sent to the page's own origin only. Repeatable."),
]
AllowHosts = Annotated[
    list[str] | None,
    typer.Option("--allow-host", help="A private HOST or HOST:PORT that pages may reach. Repeatable."),
]
