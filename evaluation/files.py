"""Files of segmentations, in pagecut's format or Webis's, and the pages that they describe."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ..data.capture.browser import CaptureOptions
from ..data.datasets import webis
from ..data.datasets.labels import LABELS_FILE, Labels
from ..data.errors import PagecutError, first_problem
from ..data.inputs import Loader
from ..data.page import CAPTURE_FILE, Page
from ..data.segmentation import Segmentation
from .elements import Elements


def offline_loader() -> Loader:
    return Loader(CaptureOptions(offline=True))


def load_page(source: str | Path, width: int, loader: Loader) -> Page:
    """The page at `source`, laid out `width` pixels wide if it has to be rendered."""
    try:
        options = replace(loader.options, offline=True, width=width)
    except PagecutError:  # no window has that width, but a stored screenshot may
        options = replace(loader.options, offline=True)
    return loader.load(source, options)


def load_labelled(folder: Path, loader: Loader, page: str | Path | None = None) -> tuple[Page, Segmentation]:
    labels = Labels.load(folder)
    loaded = load_page(page or folder, labels.width, loader)
    return loaded, labels.on(loaded).model_copy(update={"source": str(folder / LABELS_FILE)})


@dataclass
class Stored:
    """The segmentations in one file. Their `source` is that file, so that messages name it."""

    path: Path
    segmentations: dict[str, Segmentation]
    page_id: str | None = None  # of a Webis file
    origin: str = ""  # the input that a pagecut file was made from

    @classmethod
    def read(cls, path: Path, pattern: str | None = None) -> Self:
        """Read either format. Of a Webis file, keep the segmentations in whose name `pattern` is found."""
        try:
            content = json.loads(path.read_bytes())
            if not isinstance(content, dict) or "segmentations" not in content:
                ours = Segmentation.model_validate(content)
                return cls(
                    path, {path.stem: ours.model_copy(update={"source": str(path)})}, origin=ours.source
                )
            file = webis.SegmentationFile.model_validate(content)
        except (OSError, ValueError) as error:
            raise PagecutError(f"{path}: not a readable segmentation ({first_problem(error)})") from error
        named = file.named(str(path))
        if pattern in named:
            return cls(path, {pattern: named[pattern]}, str(file.id))
        try:
            chosen = {name: one for name, one in named.items() if re.search(pattern or "", name)}
        except re.error as error:
            raise PagecutError(f"{pattern!r} is not a regular expression ({error})") from error
        if not chosen:
            cause = f"none of {', '.join(named)} matches {pattern!r}" if named else "holds no segmentation"
            raise PagecutError(f"{path}: {cause}")
        return cls(path, chosen, str(file.id))

    @property
    def first(self) -> Segmentation:
        return next(iter(self.segmentations.values()))

    def only(self, option: str) -> Segmentation:
        """The one segmentation, or an error that points to the `option` which chooses one."""
        if len(self.segmentations) > 1:
            raise PagecutError(f"{self.path}: choose one of {', '.join(self.segmentations)} with {option}")
        return self.first

    def elements(self, loader: Loader, page: str | Path | None = None) -> Elements:
        """The elements of `page`, or by default of the capture or Webis page folder that holds the file."""
        place, width, height = Path(page or self.path.parent), self.first.width, self.first.height
        if webis.is_page_folder(place) or not (page or (place / CAPTURE_FILE).exists()):
            elements = Elements.of_webis(place, width, height)
            elements.source = str(page or self.path)
            return elements
        elements = Elements.of(load_page(page or place, width, loader))
        elements.require_size(self.first)
        return elements

    def dump(self, segmentations: dict[str, Segmentation]) -> str:
        """`segmentations` as JSON in this file's format."""
        if self.page_id is not None:
            return webis.to_webis(segmentations, self.page_id)
        (segmentation,) = segmentations.values()
        return segmentation.model_copy(update={"source": self.origin}).to_json()


def read_segmentations(path: str | Path, name: str | None = None) -> dict[str, Segmentation]:
    """By name, the segmentations in a file of either format, or those in whose name `name` is found."""
    return Stored.read(Path(path), name).segmentations


def by_page(files: list[Stored]) -> list[list[Stored]]:
    """Webis files with different ids are of different pages; otherwise all are of one."""
    ids = list(dict.fromkeys(file.page_id for file in files))
    if len(set(ids) - {None}) < 2:
        return [files]
    return [[file for file in files if file.page_id == page_id] for page_id in ids]


def all_segmentations(files: list[Stored]) -> list[Segmentation]:
    return [segmentation for file in files for segmentation in file.segmentations.values()]
