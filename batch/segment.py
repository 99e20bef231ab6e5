"""Segmenting many inputs into a folder."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from ..data.capture.options import CaptureKeywords, CaptureOptions
from ..data.errors import PagecutError, split_keywords
from ..data.parallel import Progress, no_progress
from ..data.sources.listing import Input, expand
from ..export.formats import Exporter, ExportKeywords, Names
from ..export.names import MANIFEST_FILE
from ..inference.segmenter import Segmenter, SegmenterKeywords, needs_browser
from .cluster import on_cluster
from .job import Output, Work
from .manifest import Record
from .runner import Batch, threads
from .tables import table_writer


class BatchKeywords(SegmenterKeywords, ExportKeywords, total=False):
    """The options of `Segmenter` and of `Exporter`."""


def segment_batch(
    inputs: str | Path | Iterable[str | Path],
    output: str | Path,
    formats: Names = "json",
    *,
    table: str | None = None,
    workers: int | None = None,
    per_host: int = 2,
    reuse: bool = False,
    ray: str | None = None,
    progress: Progress = no_progress,
    **options: Unpack[BatchKeywords],
) -> list[Record]:
    """Segment `inputs` into the folder `output` as `pagecut segment -o` does, and give each page's record.

    A bad page fails alone; only a file that cannot be written ends the run, and the same call resumes it.
    Other keywords are those of `Segmenter` and `Exporter`.
    """
    own, exporting, capture = split_keywords(options, SegmenterKeywords, ExportKeywords, CaptureKeywords)
    if ray and options.get("device", "cpu") != "cpu":
        raise PagecutError("--ray works on the cluster's CPUs, so it takes no --device")
    exporter = Exporter(output, formats, **exporting)
    write_table = table_writer(table or "jsonl") if table or ray else None
    if write_table:  # a table is made of the JSON files
        exporter = Exporter(output, ("json", *exporter.formats), **exporting)
    named, capture = [inputs] if isinstance(inputs, str | Path) else inputs, CaptureOptions(**capture)
    items = expand(named, exporter.wrote, options=capture)
    items = [replace(item, name=exporter.stem(item.name)) for item in items]
    fresh = not ray and not (exporter.folder / MANIFEST_FILE).exists()
    own.setdefault("warm", fresh and any(map(needs_browser, items[:100])))

    with Segmenter(**own) as segmenter:
        fingerprint = segmenter.fingerprint
        pool = threads(partial(_segment, segmenter, exporter), workers, per_host)
        if ray:
            start = partial(_start, own, fingerprint, exporter)
            pool = partial(on_cluster, ray, start, workers, per_host, capture.timeout)
        batch = Batch(
            exporter.folder, f"{fingerprint} {exporter.settings}", reuse, patterns=exporter.patterns
        )
        records = batch.run(items, pool, progress, "Segmenting")
    exporter.share([record.name for record in records], batch.failures())
    if write_table:
        write_table(batch.folder, batch.stems())
    batch.end()
    return records


def _segment(segmenter: Segmenter, exporter: Exporter, item: Input) -> Output:
    result = segmenter.segment(item)
    return Output(exporter.files(item.name, result), result.warnings)


def _start(options: SegmenterKeywords, fingerprint: str, exporter: Exporter) -> Work:
    """The same work, on a machine of a cluster."""
    segmenter = Segmenter(**options)
    if segmenter.fingerprint != fingerprint:
        raise PagecutError("this machine has another pagecut or other weights than the driver")
    return partial(_segment, segmenter, exporter)
