"""Writing other formats from stored results, with no network and no second segmenting."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from ..data.errors import PagecutError
from ..data.files import digest
from ..data.parallel import Progress, cores, no_progress
from ..data.segmentation import Segmentation
from ..data.sources.listing import Input
from ..export.claims import Claim, Origin
from ..export.formats import Exporter, ExportKeywords, Names
from ..export.stored import StoredResults, result_files
from .job import Output
from .manifest import Record
from .runner import Batch, threads


def load_result(stored: StoredResults, path: Path, formats: Sequence[str]) -> Segmentation:
    """A result of version 0.1.0 has no items, so they are found now if records are wanted."""
    result = stored.load(path, formats)
    if result.page and {"records", "records-csv"} & {*formats}:
        from ..inference.items import find_items

        blocks = [block for block in result.blocks if "items" not in block.model_fields_set]
        for block, items in zip(blocks, find_items(result.page, blocks), strict=True):
            block.items = items
    return result


def export_results(
    results: str | Path | Iterable[str | Path],
    output: str | Path,
    formats: Names = "json",
    *,
    pages: str | Path | None = None,
    progress: Progress = no_progress,
    **options: Unpack[ExportKeywords],
) -> list[Record]:
    """Write `formats` of JSON results, or of folders of them, as `pagecut export -o` does.

    Most formats need the page: the capture that `-f capture` left beside a result, or one in the folder
    `pages`. A bad result fails alone. Other keywords are those of `Exporter`.
    """
    exporter, stored = Exporter(output, formats, **options), StoredResults(pages)
    paths = result_files([results] if isinstance(results, str | os.PathLike) else results)
    if "json" in exporter.formats and any(
        path.parent.resolve() == exporter.folder.resolve() for path in paths
    ):
        raise PagecutError(f"{output}: json would replace the results themselves; name another folder")

    def work(item: Input) -> Output:
        result = load_result(stored, Path(item.label), exporter.formats)
        return Output(exporter.files(item.name, result), result.warnings)

    def origin_of(item: Input) -> Origin:
        """The page's, where `segment` wrote it here under this name: its files are then replaced."""
        path = Path(item.label)
        try:
            result = stored.load(path)
        except PagecutError:
            return Origin.of(item.label, exporter.folder)
        page = Origin.of(result.source, exporter.folder, result.url)
        beside, here = Claim.load(path.parent, path.stem), Claim.load(exporter.folder, item.name)
        ids = beside.ids if beside and path.name in beside.files else page.ids
        if not here or {*here.ids}.isdisjoint(ids):  # one page may have several results, such as two widths
            ids = tuple(digest([id, os.fsencode(path.stem)]) for id in ids)
        return replace(page, ids=ids)

    # The key of a task does not cover its capture.
    batch = Batch(
        exporter.folder, f"export {exporter.settings} {pages}", volatile=True, patterns=exporter.patterns
    )
    items = [Input(path, exporter.stem(path.stem)) for path in paths]
    records = batch.run(items, threads(work, cores()), progress, "Exporting", origin_of)
    exporter.share([record.name for record in records], batch.failures())
    batch.end()
    return records
