"""`similar`: the pages of a folder that look like a page, or that say the same."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Unpack, overload

from pydantic import BaseModel, Field

from ..data.capture.options import CaptureKeywords, CaptureOptions
from ..data.errors import PagecutError, split_keywords
from ..data.inputs import Input, Source
from ..data.parallel import Progress, cores, no_progress
from ..data.sources.kinds import name_of
from ..data.sources.listing import expand, page_folder_of
from ..inference.segmenter import Segmenter, SegmenterKeywords
from .index import Index, Place
from .likeness import Likeness, TooLittle
from .look import Look
from .wording import Wording

_log = logging.getLogger(__name__)


class Match(BaseModel):
    source: str
    score: float  # from 0 to 1
    alike: bool  # whether the score reaches the threshold


class Lookalikes(BaseModel):
    """The pages that are nearest to one query, the best first."""

    source: str
    matches: list[Match] = []
    reason: str = Field(default="", exclude_if=lambda reason: not reason)  # why there are no matches
    failed: bool = Field(default=False, exclude_if=lambda failed: not failed)  # the query could not be read


class SimilarKeywords(SegmenterKeywords, total=False):
    by: str
    top: int
    workers: int | None
    progress: Progress


@overload
def similar(query: Source, among: str | Path, **options: Unpack[SimilarKeywords]) -> Lookalikes: ...
@overload
def similar(query: list[Any], among: str | Path, **options: Unpack[SimilarKeywords]) -> list[Lookalikes]: ...
def similar(query: Any, among: str | Path, **options: Unpack[SimilarKeywords]) -> Any:
    """Search the folder `among` for the `top` pages nearest to `query`, `by` "look" or "content".

    A list of queries gives a list, in which a bad one fails alone. Other keywords are those of `Segmenter`.
    """
    split_keywords(options, SimilarKeywords)
    if isinstance(query, list | tuple):
        return list(search(query, among, **options))
    found, *more = search([query], among, **options)
    if more:
        raise PagecutError(f"{name_of(query)}: names several pages; give it in a list")
    if found.failed:
        raise PagecutError(f"{found.source}: {found.reason}")
    return found


def search(
    queries: Iterable[Source],
    among: str | Path,
    *,
    by: str = "look",
    top: int = 5,
    workers: int | None = None,
    progress: Progress = no_progress,
    **options: Unpack[SegmenterKeywords],
) -> Iterator[Lookalikes]:
    if by not in (Look.name, Wording.name):
        raise PagecutError(f"pages are alike by {Look.name} or by {Wording.name}, not by {by!r}")
    if top < 1 or (workers is not None and workers < 1):
        raise PagecutError("top and workers must be at least 1")
    folder = Path(among)
    capture = CaptureOptions(**split_keywords(options, CaptureKeywords, SegmenterKeywords)[0])
    pages: list[Source] = []
    for query in queries:
        pages += expand([query], options=capture) if isinstance(query, str | os.PathLike) else [query]
    likeness = Look(capture) if by == Look.name else Wording(Segmenter(**options))
    with closing(likeness), closing(Index(folder, likeness)) as index:
        for problem in index.refresh(workers or min(cores() + 1, 8), progress):
            _log.warning("pagecut: left out %s", problem)
        for page in pages:
            yield _nearest(page, folder, index, likeness, top)


def _nearest(query: Source, folder: Path, index: Index, likeness: Likeness, top: int) -> Lookalikes:
    name = query.label if isinstance(query, Input) else getattr(query, "source", "") or "page"
    try:
        fingerprints = likeness.fingerprints(query, query=True)
    except TooLittle as lack:
        return Lookalikes(source=name, reason=f"too little to tell: {lack}")
    except PagecutError as error:
        return Lookalikes(source=name, reason=str(error).removeprefix(f"{name}: "), failed=True)
    matches = []
    for place, score in index.nearest(fingerprints, top + 1):
        if len(matches) < top and not _is_kept_at(query, folder, place):
            source, score = name_of(place.url or folder / place.path), round(score, 3)
            matches.append(Match(source=source, score=score, alike=score >= likeness.threshold))
    reason = "" if matches else f"{folder} holds no other page that can be compared by {likeness.name}"
    return Lookalikes(source=name, matches=matches, reason=reason)


def _is_kept_at(query: Source, folder: Path, place: Place) -> bool:
    if not isinstance(query, Input) or (str(query.source) if query.record else "") != place.url:
        return False
    file = query.record.archive if query.record else page_folder_of(query.source) or query.source
    return not isinstance(file, bytes) and os.path.realpath(file) == os.path.realpath(folder / place.path)
