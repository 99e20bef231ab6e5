"""`pagecut agreement`."""

from typing import Annotated

import typer

from .console import progress
from .scoring import AsJson, Files, Kinds, Name, PageSource


def command(
    files: Files,
    elements: Kinds = None,
    name: Name = None,
    page: PageSource = None,
    tolerance: Annotated[
        float, typer.Option(min=0, help="Pixels by which a node may stick out of a segment.")
    ] = 0,
    as_json: AsJson = False,
) -> None:
    """Measure how far annotators or methods agree.

    Prints BCubed F1 and the larger of precision and recall, each averaged over all pairs of segmentations.
    Webis files of different pages are averaged too.

    \b
      pagecut agreement 000000/fitted-annotations.json
      pagecut agreement webis-webseg-20/*/fitted-annotations.json --elements chars
      pagecut agreement vips/page.json dom/page.json --page page.mhtml
    """
    import json

    from ..evaluation.agreement import agreement, mean_agreement
    from ..evaluation.elements import kinds_in
    from ..evaluation.files import Stored, all_segmentations, by_page, offline_loader
    from ..evaluation.summary import markdown

    kinds, pages = kinds_in(elements or ()), by_page([Stored.read(file, name) for file in files])
    with offline_loader() as loader:
        found = mean_agreement(
            agreement(all_segmentations(stored), stored[0].elements(loader, page), kinds, tolerance)
            for stored in progress(pages, "Comparing", len(pages))
        )
    rows = [[kind, f"{means['f1']:.3f}", f"{means['max']:.3f}"] for kind, means in found.items()]
    print(json.dumps(found) if as_json else markdown([["elements", "F1", "max(P, R)"], *rows]))
