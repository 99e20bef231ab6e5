"""Saving many inputs as capture folders."""

from collections.abc import Generator
from pathlib import Path

from ..data.capture.browser import CaptureOptions
from ..data.datasets.labels import LABELS_FILE
from ..data.errors import PagecutError, first_problem
from ..data.files import write_atomic
from ..data.inputs import Loader
from ..data.page import CAPTURE_FILE
from ..data.parallel import in_parallel
from ..data.sources.listing import Input, page_folder_of


def is_capture_in(output: Path, page: Path) -> bool:
    return page.resolve().parent == output.resolve() and (page / CAPTURE_FILE).exists()


def capture_all(
    items: list[Input], output: Path, options: CaptureOptions, workers: int
) -> Generator[tuple[bool, list[str]], None, None]:
    """For each page as it ends: whether it was saved, and its warnings or the cause of its failure.

    A bad page fails alone. A file that cannot be written ends the run.
    """

    def save(item: Input) -> tuple[bool, list[str]]:
        folder, home = output / item.name, page_folder_of(item.source)
        if home and home.resolve() == folder.resolve():
            return False, [f"{item.label}: its capture would overwrite it; name another folder with -o"]
        try:
            page = loader.load(item.source)
        except PagecutError as error:
            return False, [str(error)]
        except Exception as error:
            return False, [f"{item.label}: {type(error).__name__}: {first_problem(error)}"]
        if home and (home / LABELS_FILE).exists():
            write_atomic(folder / LABELS_FILE, (home / LABELS_FILE).read_bytes())
        page.save(folder)
        return True, [f"{item.label}: {warning}" for warning in page.warnings]

    with Loader(options) as loader:
        yield from in_parallel(save, items, workers)
