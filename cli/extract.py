"""`pagecut extract`."""

import sys
from collections import Counter
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .console import SOME_FAILED, report, say
from .options import Capturing, Exporting, Running, Segmenting, takes
from .rules import RulesFile

if TYPE_CHECKING:
    from ..extraction.extractor import Extractor

_FORMATS = ("text", "markdown", "chunks")
_NOT_TAKEN = ("roles", "min_importance", "method", "granularity", "workers", "per_host")
_NOT_TAKEN += ("scale", "ocr", "max_height", "viewport")


@takes(Exporting, Segmenting, Running, Capturing, without=_NOT_TAKEN)
def command(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...",
            help="URLs, HTML, MHTML, WARC or HAR files, folders of these, lists, sitemaps, feeds, "
            "or - for standard input.",
            show_default=False,
        ),
    ],
    rules: RulesFile = None,
    format: Annotated[str, typer.Option("--format", "-f", help="text, markdown or chunks.")] = "text",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="Write a file for each page, and extracted.jsonl."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a record even for a single page.")] = False,
    site: Annotated[
        str | None, typer.Option(help="Take all pages for this site. Default: their host, or their folder.")
    ] = None,
    **options: Any,
) -> None:
    """Give the main content of pages; without a browser, once their template has been learned.

    One page is printed as it is. Several are printed as JSON Lines, in which `path` says whether a rule
    or the network made each. With -o, the same command resumes a run that was cut short.
    The exit status is 0 if every page gave a result, 3 if some did, 1 if none.

    \b
      pagecut extract https://example.org/post -f markdown
      pagecut extract urls.txt --rules rules.sqlite > pages.jsonl
      pagecut extract crawl.warc.gz -f chunks -o out
    """
    if format not in _FORMATS:
        raise typer.BadParameter(f"no format is called {format!r}; choose from {', '.join(_FORMATS)}")
    if output and output.exists() and not output.is_dir():
        raise typer.BadParameter(f"{output} is not a folder")
    from ..extraction.extractor import Extractor

    reuse = options.pop("reuse")
    with Extractor(rules, site=site, **options) as extractor:
        if not output:
            return _print(extractor, inputs, format, as_json)
        from ..extraction.batch import extract_batch

        report(lambda: extract_batch(extractor, inputs, output, format, reuse), output)


def _print(extractor: "Extractor", inputs: list[str], format: str, as_json: bool) -> None:
    from ..data.json_lines import json_lines
    from ..data.sources.pages import is_one_page

    results, counts = extractor.extract_all(inputs), Counter[str | None]()
    # Standard input may hold a page or a list, which only reading it tells.
    first = list(islice(results, 2)) if is_one_page(inputs) else []
    bare = len(first) == 1 and not as_json
    for result in chain(first, results):
        counts[result.path] += 1
        for problem in filter(None, (result.error, *(f"{result.source}: {one}" for one in result.warnings))):
            say(f"pagecut: {problem}")
        content = result.render(format) if result.path else ""
        if not bare and (format != "chunks" or result.error):
            content = json_lines([result.facts | ({format: content} if result.path else {})])
        sys.stdout.buffer.write(content.encode())
        sys.stdout.buffer.flush()
    if not bare:
        say(f"{counts['rule']} by rule, {counts['network']} by the network, {counts[None]} failed")
    elif not counts[None]:
        say(f"by rule {first[0].rule}" if first[0].rule else f"by the network ({first[0].reason})")
    if counts[None]:
        raise typer.Exit(1 if counts[None] == counts.total() else SOME_FAILED)
