"""`pagecut fuse`."""

from typing import Annotated

import typer

from .scoring import Files, Name, Output, deliver


def command(
    files: Files,
    output: Output = None,
    name: Name = None,
    min_votes: Annotated[
        int | None,
        typer.Option(help="Keep an area that this many segmentations cover. Default: more than half."),
    ] = None,
    threshold: Annotated[
        float, typer.Option(min=0, max=1, help="Merge areas that at most this share of them keep apart.")
    ] = 0.5,
) -> None:
    """Fuse several segmentations of one page by vote.

    This makes a ground truth from annotations, or an ensemble from methods. The result has the format of
    the first FILE.

    \b
      pagecut fuse 000000/fitted-annotations.json -o ground-truth.json
      pagecut fuse network/page.json vips/page.json dom/page.json
    """
    from ..data.errors import PagecutError
    from ..evaluation.files import Stored, all_segmentations, by_page
    from ..evaluation.reshape import fuse

    stored, *others = by_page([Stored.read(file, name) for file in files])
    if others:
        raise PagecutError(f"{others[0][0].path}: its id is not that of {stored[0].path}")
    deliver(stored[0].dump({"majority-vote": fuse(all_segmentations(stored), min_votes, threshold)}), output)
