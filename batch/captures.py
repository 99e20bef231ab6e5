"""Saving many inputs as capture folders."""

from pathlib import Path
from tempfile import TemporaryDirectory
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
        if home and home.resolve() == (output / item.name).resolve():
            raise PagecutError("its capture would overwrite it; name another folder with -o")
        page = loader.load(item)
        with TemporaryDirectory() as folder:
            page.save(folder)
            paths = [*(home.glob(LABELS_FILE) if home else ()), *sorted(Path(folder).iterdir(), reverse=True)]
            return Output({f"{item.name}/{path.name}": path.read_bytes() for path in paths}, page.warnings)

    items = expand(inputs, is_result, options=(options := CaptureOptions(**capture)))
    with Loader(options) as loader:
        batch = Batch(output, capture_fingerprint(options), reuse)
        records = batch.run(items, threads(work, workers, per_host), progress, "Capturing")
    batch.end()
    return records
