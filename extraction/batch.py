"""Extracting many inputs into a folder."""

from collections.abc import Generator, Iterable
from itertools import tee
from pathlib import Path

from ..batch.job import Output, Task
from ..batch.manifest import Record
from ..batch.runner import Batch
from ..data.files import write_files
from ..data.sources.listing import iter_inputs
from ..export.names import FORMATS
from ..inference.segmenter import capture_fingerprint
from .extractor import Extractor
from .result import json_lines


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
    batch = Batch(output, settings, reuse, volatile=True)
    records = batch.run(iter_inputs(inputs, options=extractor.options, pictures=False), in_order)
    write_files(
        output, {"extracted.jsonl": json_lines(one.facts for one in batch.records.values() if one.facts)}
    )
    batch.end()
    return records
