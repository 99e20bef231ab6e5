"""The true segmentations of a data set: labelled folders, Webis page folders, or one file."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..data.datasets import webis
from ..data.datasets.labels import LABELS_FILE, Labels
from ..data.errors import PagecutError
from ..data.files import write_atomic
from ..data.inputs import Loader
from ..data.page import Page
from ..data.segmentation import Segmentation
from .elements import Elements
from .files import Stored, load_labelled, load_page
from .screenshots import Screenshot, bare, taken_as


class TruePage(NamedTuple):
    truth: Segmentation
    elements: Elements
    page: Callable[[], Page]  # scoring a file against a Webis folder never needs it


@dataclass(frozen=True)
class Truth:
    """Where one page's truth is."""

    name: str
    file: Path
    pattern: str | None = None  # chooses among the segmentations of a Webis file
    page: str | Path | None = None  # where the page is, if not beside the file
    taken_as: Screenshot | None = None  # methods get only this screenshot of the labelled page

    @property
    def folder(self) -> Path:
        return self.file.parent

    @property
    def is_labelled(self) -> bool:
        return self.file.name == LABELS_FILE

    def load(self, loader: Loader) -> TruePage:
        if self.taken_as:
            page = taken_as(self.taken_as, self.folder, loader)
            return TruePage(Labels.load(self.folder).on(page), Elements.of(page), cache(lambda: bare(page)))
        if self.is_labelled:
            page, truth = load_labelled(self.folder, loader, self.page)
            return TruePage(truth, Elements.of(page), lambda: page)
        stored = Stored.read(self.file, self.pattern)
        truth = stored.only("--truth-name")
        load = cache(lambda: load_page(self.page or self.folder, truth.width, loader))
        return TruePage(truth, stored.elements(loader, self.page), load)


def truth_file(path: Path) -> Path | None:
    """The truth of the one page at `path`, or None if that is a folder of pages."""
    if not path.exists():
        raise PagecutError(f"{path}: no such file or folder")
    return next(filter(Path.is_file, (path, path / LABELS_FILE, path / webis.TRUTH_FILE)), None)


def find_truths(path: Path, pattern: str | None = None, page: str | Path | None = None) -> list[Truth]:
    """The pages in or under `path`, each named by its folder."""
    if file := truth_file(path):
        in_folder = file.name in (LABELS_FILE, webis.TRUTH_FILE)
        return [Truth(file.absolute().parent.name if in_folder else file.stem, file, pattern, page)]
    if page:
        raise PagecutError(f"{path}: --page needs the truth of one page, and this is a folder of them")
    files = {
        folder: file
        for folder in sorted({path, *path.glob("*/"), *path.rglob("*/")})  # the first glob follows links
        if folder.is_dir() and (file := truth_file(folder))
    }
    if not files:
        raise PagecutError(f"{path}: holds no {LABELS_FILE} or {webis.TRUTH_FILE}")
    distinct = len({folder.name for folder in files}) == len(files)
    return [
        Truth(folder.name if distinct else folder.relative_to(path).as_posix(), file, pattern)
        for folder, file in files.items()
    ]


def in_folds(truths: list[Truth], folds_file: Path, folds: Collection[int] = ()) -> list[Truth]:
    """The pages that the folds file lists, in `folds` if any are given."""
    fold_of = webis.read_folds(folds_file)
    wanted = {name for name, fold in fold_of.items() if not folds or fold in folds}
    if not wanted:
        raise PagecutError(f"{folds_file}: lists no page" + (f" in folds {list(folds)}" if folds else ""))
    if missing := sorted(wanted - {truth.name for truth in truths}):
        raise PagecutError(
            f"{folds_file}: the data set lacks {len(missing)} of its pages, such as {missing[0]}"
        )
    return [truth for truth in truths if truth.name in wanted]


def write_as_webis(truths: Iterable[Truth], folder: Path, loader: Loader, folds: int = 10) -> None:
    """Write a page folder for each of `truths`, and a `folds.txt` that deals them out in turn.

    A file that is there already, and differs, is the user's: then nothing is written.
    """
    truths = list(truths)
    for truth in truths:
        if (folder / truth.name).resolve() == truth.folder.resolve():
            raise PagecutError(f"{truth.folder}: this would overwrite the page; name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".pagecut-", dir=folder) as scratch:
        _write_pages(truths, Path(scratch), loader, folds)
        places = {
            file: folder / file.relative_to(scratch) for file in Path(scratch).rglob("*") if file.is_file()
        }
        for file, place in places.items():
            if place.exists() and place.read_bytes() != file.read_bytes():
                raise PagecutError(f"{place}: this would overwrite another file; name another folder")
        for file, place in places.items():
            place.parent.mkdir(parents=True, exist_ok=True)
            file.replace(place)


def _write_pages(truths: Iterable[Truth], folder: Path, loader: Loader, folds: int) -> None:
    fold_of = {}
    for index, truth in enumerate(truths):
        example, place = truth.load(loader), folder / truth.name
        webis.write_page(
            example.page(), place, {kind: find() for kind, find in example.elements.edges.items()}
        )
        write_atomic(place / webis.TRUTH_FILE, webis.to_webis({"truth": example.truth}, truth.name))
        fold_of[truth.name] = index % folds
    webis.write_folds(folder / "folds.txt", fold_of)
