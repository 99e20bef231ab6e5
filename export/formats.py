"""Writing a segmentation in any format: as one stream, or as the files of a batch."""

import re
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TypedDict, Unpack

from ..data.errors import PagecutError, split_keywords
from ..data.files import Files, write_files
from ..data.segmentation import Segmentation
from .names import FORMAT_NAMES, FORMATS
from .selection import Filter, Selection, split_names

Names = str | Iterable[str]  # a list, or one string with commas
_LIKE_A_PAGE = re.compile(
    r"[^/]+\.(overlay\.png|(viewer|annotated)\.html|crops/[^/]+)|images/[^/]+\.(screenshot\.png|thumbnail\.jpg)"
)


class ExportKeywords(TypedDict, total=False):
    roles: Names | None
    min_importance: int | None


def render(segmentation: Segmentation, format: str, **options: Unpack[ExportKeywords]) -> str | bytes:
    """One page in one format: bytes for an image, otherwise text.

    `roles` (of blocks or regions) and `min_importance` choose the blocks. Without them, `text` and
    `markdown` hold the main content and the other formats hold every block.
    """
    format = stream_format(format)
    return _module(format).render(
        _select(segmentation, format, Filter(**split_keywords(options, ExportKeywords)[0]))
    )


def stream_format(formats: Names) -> str:
    """The one format in `formats`, if it can be written as one stream."""
    first, *others = _formats(formats)
    if others or FORMATS[first].suffix is None:
        raise PagecutError(f"{','.join((first, *others))} makes several files; name a folder with -o")
    return first


class Exporter:
    """Writes pages into `folder`. It keeps no state, so threads, processes and resumed runs can share one."""

    def __init__(self, folder: str | Path, formats: Names, **options: Unpack[ExportKeywords]) -> None:
        self.folder = Path(folder)
        self.formats = _formats(formats)
        self.filter = Filter(**split_keywords(options, ExportKeywords)[0])
        self.settings = f"{sorted(self.formats)} {vars(self.filter)}"  # all that decides the files
        if self.folder.exists() and not self.folder.is_dir():
            raise PagecutError(f"{folder}: not a folder")

    def write(self, name: str, segmentation: Segmentation) -> list[Path]:
        """Write one page's files, whose names start with `name`; none if a format cannot be made."""
        return self.save(name, self.files(name, segmentation))

    def files(self, name: str, segmentation: Segmentation) -> dict[str, str | bytes]:
        """The first half of `write`, which touches no disk: each file's content, by its relative path."""
        stem = self._stem(name)
        files: dict[str, str | bytes] = {}
        for format in self.formats:
            selection, module = _select(segmentation, format, self.filter), _module(format)
            if suffix := FORMATS[format].suffix:
                files[stem + suffix] = module.render(selection)
            if hasattr(module, "files"):
                files |= module.files(selection, stem)
        return files

    def save(self, name: str, files: Files) -> list[Path]:
        """The second half: write a page's `files`, and remove those of an earlier run that they replace."""
        stem = self._stem(name)
        modules = [module for module in map(_module, self.formats) if hasattr(module, "earlier")]
        earlier = {path for module in modules for path in module.earlier(self.folder, stem)}
        written = write_files(self.folder, files)
        for path in earlier.difference(written):
            path.unlink(missing_ok=True)
        return written

    def finish(self, names: Iterable[str]) -> list[Path]:
        """Write the files that the pages called `names` share, from what `write` left in the folder."""
        stems = [self._stem(name) for name in names]
        files: dict[str, str | bytes] = {}
        for module in map(_module, self.formats):
            if hasattr(module, "finish"):
                files |= module.finish(self.folder, stems)
        return write_files(self.folder, files)

    def wrote(self, path: Path) -> bool:
        """Whether a picture or HTML file is a result of some format in this folder, and so not a page."""
        folder, path = self.folder.resolve(), path.resolve()
        if not path.is_relative_to(folder):
            return False
        name = path.relative_to(folder).as_posix()
        if name in ("index.html", "index.pagecut.html"):
            return _module("html").is_index(path)
        return bool(_LIKE_A_PAGE.fullmatch(name))

    def _stem(self, name: str) -> str:
        if not name or any(mark in name for mark in "/\\\0") or Path(name).drive:
            raise PagecutError(f"{name!r} cannot name a file in {self.folder}")
        # The JSON of a page called `coco` or `a.webis` must not take the place of another format's file.
        bare = name.rstrip("_").lower()
        clashes = bare in self.formats if bare in ("coco", "label-studio") else False
        clashes |= any(
            bare.endswith(f".{format}") for format in ("outline", "webis") if format in self.formats
        )
        return name + "_" if clashes else name


def _formats(formats: Names) -> tuple[str, ...]:
    if not (names := split_names(formats, FORMAT_NAMES, "format")):
        raise PagecutError(f"no format was named; choose from {', '.join(FORMAT_NAMES)}")
    return names


def _module(format: str) -> ModuleType:
    return import_module("." + format.replace("-", "_"), __package__)


def _select(segmentation: Segmentation, format: str, filter: Filter) -> Selection:
    selection = filter.select(segmentation, FORMATS[format].importance)
    if FORMATS[format].needs_nodes:
        selection.page.require_nodes(f"the {format} format")
    return selection
