"""`pagecut export`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .console import printer, progress, report
from .options import Exporting, Folder, Formats, takes


@takes(Exporting)
def command(
    results: Annotated[
        list[Path],
        Argument(
            metavar="RESULT...", help="JSON results of `segment`, or folders of them.", show_default=False
        ),
    ],
    formats: Formats,
    output: Folder = None,
    pages: Annotated[
        Path | None, Option(metavar="DIR", help="The pages' captures, if they are not beside the results.")
    ] = None,
    **options: Any,
) -> None:
    """Write other formats from stored results, with no network and no second segmenting.

    A result that you have corrected is taken as it stands. Most formats need the page, which
    `segment -f json,capture` keeps. The exit status is 0 if every result was written, 3 if some were,
    and 1 if none was.

    \b
      pagecut export out -o out -f markdown,html
      pagecut export corrected.json --pages captures -o fixed -f coco
      pagecut export out/a.json -f text                 on standard output
    """
    if output:
        from ..batch.exports import export_results

        options |= {"pages": pages, "progress": progress}
        return report(lambda: export_results(results, output, formats, **options), output)

    from ..batch.exports import load_result
    from ..export.formats import stream_format
    from ..export.stored import StoredResults, result_files

    paths = result_files(results)
    printer(len(paths), formats, options)(
        load_result(StoredResults(pages), paths[0], [stream_format(formats)])
    )
