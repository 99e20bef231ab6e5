"""`pagecut fit`."""

from typing import Annotated

import typer

from .scoring import File, Name, Output, PageSource, deliver


def command(
    file: File,
    output: Output = None,
    page: PageSource = None,
    name: Name = None,
    containment: Annotated[
        float, typer.Option(min=0.01, max=1, help="The share of a node that must lie in a segment.")
    ] = 0.75,
) -> None:
    """Fit drawn segments to the page's DOM nodes.

    Each segment becomes the union of the nodes that lie mostly in it. The result has the format of FILE.

    \b
      pagecut fit 000000/annotations.json -o fitted.json
      pagecut fit drawn.json --page page.mhtml
    """
    from ..evaluation.files import Stored, offline_loader
    from ..evaluation.reshape import fit

    stored = Stored.read(file, name)
    with offline_loader() as loader:
        elements = stored.elements(loader, page)
    fitted = {f"{key}.fitted": fit(one, elements, containment) for key, one in stored.segmentations.items()}
    deliver(stored.dump(fitted), output)
