"""`pagecut segment`."""

from typing import Annotated, Any

from typer import Option

from .console import printer, progress, report
from .options import Capturing, Exporting, Folder, Formats, Inputs, Running, Segmenting, takes, values_of


@takes(Exporting, Segmenting, Running, Capturing)
def command(
    inputs: Inputs,
    output: Folder = None,
    formats: Formats = "json",
    table: Annotated[str | None, Option(help="Also gather the results as jsonl or parquet.")] = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Work on a Ray cluster: HOST:PORT, auto, or local.")
    ] = None,
    **options: Any,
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
    if output:
        from ..batch.segment import segment_batch

        options |= {"table": table, "ray": ray, "progress": progress}
        return report(lambda: segment_batch(inputs, output, formats, **options), output)

    from ..data.capture.options import CaptureOptions
    from ..data.errors import PagecutError
    from ..data.sources.listing import expand
    from ..inference.segmenter import segment

    if ray or table:
        raise PagecutError("--ray and --table need a folder; name one with -o")
    pages = expand(inputs, options=CaptureOptions(**values_of(options, Capturing)))
    show = printer(len(pages), formats, values_of(options, Exporting))
    show(segment(pages[0], **values_of(options, Segmenting, Capturing)))
