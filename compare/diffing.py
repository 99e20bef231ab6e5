"""`diff`: what was added, removed, changed or moved between two versions of a page."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Unpack

import numpy as np

from ..data.capture.options import CaptureOptions
from ..data.errors import PagecutError, split_keywords
from ..data.inputs import Input, Source
from ..data.page import CAPTURE_FILE
from ..data.segmentation import Segmentation
from ..data.sources.kinds import name_of
from ..data.sources.listing import expand
from ..export.formats import ExportKeywords
from ..export.selection import Filter
from ..inference.segmenter import Segmenter, SegmenterKeywords, needs_browser
from .baseline import baseline_folder, finish_update, store
from .changes import Blocks, Change, Diff
from .marks import ScreenMarks
from .reading import Version, read_changes
from .seeing import seen_changes
from .tracing import Tracing
from .trouble import check_pixels, check_shrunk, check_text

_USUAL_IMPORTANCE = 2
_WIDTHS_APART = 1.2  # screenshots that differ more in width share too few lines


class DiffKeywords(SegmenterKeywords, ExportKeywords, total=False):
    pass


def diff(
    old: "Source | Segmentation",
    new: "Source | Segmentation",
    *,
    output: str | Path | None = None,
    update: bool = False,
    **options: Unpack[DiffKeywords],
) -> Diff:
    """Compare two versions of a page. Each is whatever `segment` takes, or its result.

    `output` is a folder for the side-by-side page. `update` then stores `new` in the folder `old`.
    Other keywords are those of `Segmenter`, with `roles` and `min_importance`, which is 2 by default.
    A blank page or an error page raises `PagecutError`.
    """
    segmenting, choosing = split_keywords(options, SegmenterKeywords, ExportKeywords)
    chosen = Filter(**choosing)
    folder = baseline_folder(old) if update else None
    if isinstance(old, str | os.PathLike):
        finish_update(Path(old))
    if folder and not (folder / CAPTURE_FILE).exists():
        [after] = _segmented([new], segmenting)
        _check(after)
        result = Diff(
            changes=[], new=after, warnings=[*_partial(after), f"{folder}: stored as the first version"]
        )
    else:
        before, after = _segmented([folder or old, new], segmenting)
        result = _compared(before, after, chosen, bool(segmenting.get("viewport")))
    if output and result.old:
        from .side_by_side import write_side_by_side

        write_side_by_side(result, Path(output))
    if folder and after.warnings and result.old and not result.old.warnings:
        result.warnings.append(f"{folder}: kept as it was, since it is whole and the new capture is not")
    elif folder and after.page:
        store(after.page, folder)
    return result


def _segmented(sources: "list[Source | Segmentation]", options: SegmenterKeywords) -> list[Segmentation]:
    for source in sources:
        if isinstance(source, Segmentation) and source.page is None:
            raise PagecutError(f"{source.source}: a diff needs the page; set the result's `page`")
    if len(given := [source for source in sources if isinstance(source, Segmentation)]) == len(sources):
        return given
    options.setdefault("warm", any(map(needs_browser, sources)))
    with Segmenter(**options) as segmenter, ThreadPoolExecutor(2, "pagecut diff") as pool:
        pages = [_one_page(source, segmenter.loader.options) for source in sources]
        # An open Playwright page must stay on its own thread.
        started = [
            pool.submit(segmenter.segment, page) if isinstance(page, Input) else None for page in pages
        ]
        try:
            return [
                page
                if isinstance(page, Segmentation)
                else future.result()
                if future
                else segmenter.segment(page)
                for page, future in zip(pages, started, strict=True)
            ]
        finally:
            segmenter.close()  # which ends the other capture, if one has failed


def _one_page(source: "Source | Segmentation", options: CaptureOptions) -> "Source | Segmentation":
    if not isinstance(source, str | os.PathLike):
        return source
    if len(pages := expand([source], options=options)) != 1:
        raise PagecutError(f"{name_of(os.fspath(source))}: holds {len(pages)} pages, and a diff takes one")
    return pages[0]


def _check(result: Segmentation) -> None:
    if result.page and result.page.nodes is None:
        check_pixels(ScreenMarks(result.page.screenshot), result)
    else:
        check_text(Version(result, {}), result)


def _compared(old: Segmentation, new: Segmentation, chosen: Filter, viewport: bool) -> Diff:
    assert old.page and new.page
    bare = old.page.nodes is None or new.page.nodes is None
    changes = list(_seen(old, new) if bare else _read(old, new, viewport))
    # A page whose blocks are all noise, or that has no importances, is watched whole.
    least = min(chosen.select(one, _USUAL_IMPORTANCE).filter.min_importance or 1 for one in (old, new))
    changes = [
        change
        for change in changes
        if (change.importance or 1) >= least
        and (not chosen.roles or not {change.role, change.region}.isdisjoint(chosen.roles))
        and not (new.warnings and _is_removal(change))
    ]
    changes.sort(key=lambda change: next(side.box[1::-1] for side in (change.new, change.old) if side))
    warnings = _partial(old) + [f"{line}; no removals are reported" for line in _partial(new)]
    return Diff(changes=changes, warnings=warnings, old=old, new=new)


def _read(old: Segmentation, new: Segmentation, viewport: bool) -> Iterable[Change]:
    known: dict[str, str] = {}
    before, after = Version(old, known), Version(new, known)
    check_text(before, old)
    check_text(after, new)
    ours, theirs = {passage.key for passage in before.passages}, [passage.key for passage in after.passages]
    kept = sum(len(key) for key in theirs if key in ours)
    check_shrunk(new, sum(map(len, ours)), sum(map(len, theirs)), kept, words=True)
    return read_changes(before, after, viewport)


def _seen(old: Segmentation, new: Segmentation) -> Iterable[Change]:
    assert old.page and new.page
    before, after = ScreenMarks(old.page.screenshot), ScreenMarks(new.page.screenshot)
    for marks, result in ((before, old), (after, new)):
        check_pixels(marks, result) if result.page and result.page.nodes is None else _check(result)
    if max(old.width, new.width) > _WIDTHS_APART * min(old.width, new.width):
        raise PagecutError(
            f"{new.source}: is {new.width} px wide, not {old.width}; screenshots must be of one width"
        )
    if np.array_equal(old.page.screenshot, new.page.screenshot):
        return []
    tracing = Tracing(before, after)
    check_shrunk(
        new, len(before.boxes), len(after.boxes), len(after.boxes) - len(tracing.lost[1]), words=False
    )
    return seen_changes(tracing, Blocks(old), Blocks(new))


def _is_removal(change: Change) -> bool:
    cut_short = change.edits and all(edit.what == "words" and not edit.new for edit in change.edits)
    return change.kind == "removed" or bool(cut_short)


def _partial(result: Segmentation) -> list[str]:
    return [f"{result.source}: {'; '.join(result.warnings)}"] if result.warnings else []
