"""`pagecut mcp`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .options import Capturing, Segmenting, takes


@takes(Segmenting, Capturing, without=("headers", "ignore_robots", "ocr", "viewport"))
def command(
    folders: Annotated[
        list[Path] | None,
        Option("--allow-dir", metavar="DIR", help="A folder whose saved pages may be read. Repeatable."),
    ] = None,
    **options: Any,
) -> None:
    """Serve pages to a language model, by the Model Context Protocol on standard input and output.

    Its tools summarise a page, read a block, list its controls or records, and get its picture.
    They reach no file and no private address that --allow-dir or --allow-host does not name.

    \b
      pagecut mcp                                     public pages only
      pagecut mcp --allow-dir saved --allow-host localhost:3000
    """
    from ..data.errors import PagecutError

    try:
        from .server.app import serve
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != "mcp":
            raise
        raise PagecutError("the server needs an extra: pip install 'pagecut[mcp]'") from error
    serve(folders or [], options)
