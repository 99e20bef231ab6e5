"""Extracting many inputs into a folder."""

from collections.abc import Generator, Iterable
from itertools import tee
from pathlib import Path

from ..batch.job import Output, Task
from ..batch.manifest import Record
from ..batch.runner import Batch
from ..data.json_lines import json_lines
from ..data.sources.listing import iter_inputs
from ..export.names import EXTRACTED_FILE, FORMATS
from ..inference.segmenter import capture_fingerprint
from .extractor import Extractor


def extract_batch(
    extractor: Extractor, inputs: list[str], output: Path, format: str, reuse: bool
) -> list[Record]:
    def in_order(tasks: Iterable[Task]) -> Generator[tuple[Task, Output], None, None]:
        tasks, ahead = tee(tasks)
        results = extractor.extract_raw(extractor.pages.arrivals(task.item for task in ahead))
        for task, result in zip(tasks, results, strict=True):
            name = f"{result.name}{FORMATS[format].suffix}" if result.path else None
            files = {name: result.render(format)} if name else {}
            yield task, Output(files, result.warnings, result.error, result.facts | {"file": name})

    # Rules change from page to page, so a result serves only to resume its own run.
    settings = f"{capture_fingerprint(extractor.options)} {extractor.settings} {format}"
    batch = Batch(output, settings, reuse, volatile=True, patterns=FORMATS[format].patterns)
    try:
        records = batch.run(iter_inputs(inputs, options=extractor.options, pictures=False), in_order)
    finally:  # an interrupted run lists what it has
        if lines := json_lines(filter(None, (batch.records[stem].facts for stem in batch.stems()))):
            batch.folder.share({EXTRACTED_FILE: lines})
    batch.end()
    return records
