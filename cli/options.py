"""The options that several commands share, in groups. Each is the Python keyword of the same name."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

from ..export.names import FORMATS

Command = TypeVar("Command", bound=Callable[..., Any])

Inputs = Annotated[
    list[str],
    Argument(
        metavar="INPUT...",
        help="URLs, HTML, MHTML, WARC or HAR files, screenshots, capture folders, folders of these, "
        "lists, sitemaps or feeds, or - for standard input.",
        show_default=False,
    ),
]
Folder = Annotated[
    Path | None, Option("--output", "-o", metavar="DIR", help="Write files here, not to standard output.")
]
Formats = Annotated[
    str, Option("--format", "-f", metavar="NAMES", help=f"One or more, with commas: {', '.join(FORMATS)}.")
]


class Exporting:
    roles: Annotated[str | None, Option(help="Export only these roles of block or region, with commas.")]
    min_importance: Annotated[
        int | None, Option(help="Export only blocks this important: 1 noise, 2 useful, 3 main content.")
    ]
    chunk_size: Annotated[int, Option(help="The most characters in a chunk, as text or Markdown.")] = 2000


class Segmenting:
    method: Annotated[str, Option(help="network, or a classic: vips, block-fusion, xy-cut, dom.")] = "network"
    granularity: Annotated[float, Option(help="From 0, a few coarse blocks, to 1, single paragraphs.")] = 0.5
    weights: Annotated[Path | None, Option(help="A weights folder made by `pagecut train`.")]
    device: Annotated[str, Option(help="Where the network runs: cpu, cuda, cuda:N or auto.")] = "cpu"
    ocr: Annotated[bool, Option("--ocr", help="Read the text of every block of a bare screenshot.")] = False


class Running:
    workers: Annotated[int | None, Option(min=1, help="Pages at a time. Default: cores + 1, up to 8.")]
    per_host: Annotated[int, Option(min=1, help="Pages at a time from one host.")] = 2
    reuse: Annotated[bool, Option("--reuse", help="Keep the URLs that an earlier run finished.")] = False


class Capturing:
    width: Annotated[int, Option(help="Width of the browser window; try 390 for a phone.")] = 1366
    offline: Annotated[bool, Option("--offline", help="Make no request at all: saved pages only.")] = False
    scale: Annotated[
        float | None,
        Option(help="A bare screenshot's pixels to one CSS pixel (2 for retina). Default: inferred."),
    ]
    timeout: Annotated[float, Option(help="Seconds that one page may take in the browser.")] = 60
    max_height: Annotated[
        int | None, Option(help="Keep this many pixels of a page, and follow endless scroll this far.")
    ]
    storage_state: Annotated[Path | None, Option(help="Playwright's storage state file, for a login.")]
    headers: Annotated[
        list[str] | None,
        Option("--header", "-H", help="'Name: value', sent to the page's own origin only. Repeatable."),
    ]
    allow_hosts: Annotated[
        list[str] | None,
        Option("--allow-host", help="A private HOST or HOST:PORT that pages may reach. Repeatable."),
    ]
    viewport: Annotated[bool, Option("--viewport", help="Take only what is on the screen now.")] = False
    ignore_robots: Annotated[
        bool,
        Option("--ignore-robots", help="Take pages of a sitemap or feed that robots.txt disallows."),
    ] = False


def takes(*groups: type, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Give a command the options of `groups` as its `**options`. One without a default has None."""

    def extend(command: Any) -> Any:
        *own, _ = signature(command).parameters.values()
        for group in groups:
            own += [
                Parameter(name, Parameter.KEYWORD_ONLY, default=getattr(group, name, None), annotation=kind)
                for name, kind in group.__annotations__.items()
                if name not in without
            ]
        command.__signature__ = Signature(own)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
        return command

    return extend


def values_of(options: dict[str, Any], *groups: type) -> dict[str, Any]:
    return {name: options[name] for group in groups for name in group.__annotations__ if name in options}
