"""Saving many inputs as capture folders."""

from pathlib import Path
from typing import Unpack

from ..data.capture.options import CaptureKeywords, CaptureOptions
from ..data.datasets.labels import LABELS_FILE
from ..data.errors import PagecutError
from ..data.inputs import Loader
from ..data.page import CAPTURE_FILE
from ..data.parallel import Progress
from ..data.sources.listing import Input, expand, page_folder_of
from ..inference.segmenter import capture_fingerprint
from .job import Output
from .manifest import Record
from .runner import Batch, threads


def capture_batch(
    inputs: list[str],
    output: Path,
    workers: int | None,
    per_host: int,
    reuse: bool,
    progress: Progress,
    **capture: Unpack[CaptureKeywords],
) -> list[Record]:
    def is_result(page: Path) -> bool:
        return page.resolve().parent == output.resolve() and (page / CAPTURE_FILE).exists()

    def work(item: Input) -> Output:
        home = page_folder_of(item.source)
        if home and home.parent.resolve() == output.resolve():
            raise PagecutError("its capture would overwrite it; name another folder with -o")
        page = loader.load(item)
        labels = {path.name: path.read_bytes() for path in (home.glob(LABELS_FILE) if home else ())}
        files = {f"{item.name}/{name}": content for name, content in {**labels, **page.files()}.items()}
        return Output(files, page.warnings)

    items = expand(inputs, is_result, options=(options := CaptureOptions(**capture)))
    with Loader(options) as loader:
        batch = Batch(output, capture_fingerprint(options), reuse, patterns=["{}/*"])
        records = batch.run(items, threads(work, workers, per_host), progress, "Capturing")
    batch.end()
    return records
