"""`pagecut extract`."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..export.names import FORMATS
from . import options
from .console import say
from .rules import RulesFile
from .segment import SOME_FAILED

if TYPE_CHECKING:
    from ..extraction.result import Extraction

_FORMATS = ("text", "markdown", "chunks")
_RECORDS = "extracted.jsonl"


def command(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...",
            help="URLs, HTML, MHTML or WARC files, folders of these, lists of them, or - for standard input.",
            show_default=False,
        ),
    ],
    rules: RulesFile = None,
    format: Annotated[str, typer.Option("--format", "-f", help="text, markdown or chunks.")] = "text",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help=f"Write a file for each page, and {_RECORDS}."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a record even for a single page.")] = False,
    site: Annotated[
        str | None, typer.Option(help="Take all pages for this site. Default: their host, or their folder.")
    ] = None,
    weights: Annotated[Path | None, typer.Option(help="A weights folder made by `pagecut train`.")] = None,
    device: Annotated[str, typer.Option(help="cpu, cuda, cuda:N or auto.")] = "cpu",
    width: options.Width = 1366,
    offline: options.Offline = False,
    timeout: options.Timeout = 60,
    storage_state: options.StorageState = None,
    headers: options.Headers = None,
    allow_hosts: options.AllowHosts = None,
) -> None:
    """Give the main content of pages; without a browser, once their template has been learned.

    One page is printed as it is. Several are printed as JSON Lines, in which `path` says whether a rule
    or the network made each. The exit status is 0 if every page gave a result, 3 if some did, 1 if none.

    \b
      pagecut extract https://example.org/post -f markdown
      pagecut extract urls.txt --rules rules.sqlite > pages.jsonl
      pagecut extract crawl.warc.gz -f chunks -o out
    """
    if format not in _FORMATS:
        raise typer.BadParameter(f"no format is called {format!r}; choose from {', '.join(_FORMATS)}")
    if output and output.exists() and not output.is_dir():
        raise typer.BadParameter(f"{output} is not a folder")
    from ..data.sources.pages import is_one_page
    from ..extraction.extractor import Extractor

    settings: dict[str, Any] = {"width": width, "offline": offline, "timeout": timeout, "headers": headers}
    settings |= {"storage_state": storage_state, "allow_hosts": allow_hosts}
    counts: Counter[str | None] = Counter()
    with Extractor(rules, site=site, weights=weights, device=device, **settings) as extractor:
        results = extractor.extract_all(inputs)
        # Standard input may hold a page or a list, which only reading it tells.
        first = list(islice(results, 2)) if is_one_page(inputs) else []
        bare = len(first) == 1 and not as_json
        for index, result in enumerate(chain(first, results)):
            counts[result.path] += 1
            for problem in filter(
                None, (result.error, *(f"{result.source}: {one}" for one in result.warnings))
            ):
                say(f"pagecut: {problem}")
            if output:
                _save(result, format, output, fresh=not index)
            elif result.path and bare:
                _print(_content(result, format))
            elif not bare:
                _print(
                    _content(result, format)
                    if result.path and format == "chunks"
                    else _record(result, format)
                )
    if not bare:
        say(f"{counts['rule']} by rule, {counts['network']} by the network, {counts[None]} failed")
    elif not counts[None]:
        say(f"by rule {first[0].rule}" if first[0].rule else f"by the network ({first[0].reason})")
    if counts[None]:
        raise typer.Exit(1 if counts[None] == counts.total() else SOME_FAILED)


def _content(result: "Extraction", format: str) -> str:
    return _lines(result.chunks) if format == "chunks" else getattr(result, format)


def _record(result: "Extraction", format: str) -> str:
    return _lines([result.facts | ({format: _content(result, format)} if result.path else {})])


def _save(result: "Extraction", format: str, folder: Path, fresh: bool) -> None:
    from ..data.files import write_atomic

    name = f"{result.name}{FORMATS[format].suffix}" if result.path else None
    if name:
        write_atomic(folder / name, _content(result, format))
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / _RECORDS).open("wb" if fresh else "ab") as records:
        records.write(_lines([result.facts | {"file": name}]).encode())


def _lines(records: Iterable[dict[str, Any]]) -> str:
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    # Characters that end a line for some readers, that a terminal obeys, or that UTF-8 cannot hold.
    return re.sub("[\x7f-\x9f\u2028\u2029\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", lines)


def _print(content: str) -> None:
    sys.stdout.buffer.write(content.encode())
    sys.stdout.buffer.flush()
