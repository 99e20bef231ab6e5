"""Writing a segmentation in any format: as one stream, or as the files of a batch."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TypedDict, Unpack

from ..data.errors import PagecutError, split_keywords
from ..data.segmentation import Segmentation
from .claims import Origin
from .folder import NameTaken, OutputFolder
from .names import FORMAT_NAMES, FORMATS
from .parts import stems_with_part
from .selection import Filter, Selection, split_names

Names = str | Iterable[str]  # a list, or one string with commas
_RESULTS = {pattern.removesuffix("/*").format("*") for one in FORMATS.values() for pattern in one.patterns}


class ExportKeywords(TypedDict, total=False):
    roles: Names | None
    min_importance: int | None
    chunk_size: int | None


def render(segmentation: Segmentation, format: str, **options: Unpack[ExportKeywords]) -> str | bytes:
    """One page in one format: bytes for an image, otherwise text.

    `roles` (of blocks or regions) and `min_importance` choose the blocks. Without them, `text` and
    `markdown` hold the main content and the other formats hold every block.
    """
    split_keywords(options, ExportKeywords)
    format = stream_format(format)
    return _module(format).render(_select(segmentation, format, Filter(**options)))


def stream_format(formats: Names) -> str:
    """The one format in `formats`, if it can be written as one stream."""
    first, *others = _formats(formats)
    if others or FORMATS[first].suffix is None:
        raise PagecutError(f"{','.join((first, *others))} makes several files; name a folder with -o")
    return first


class Exporter:
    """Adds pages to `folder`. Threads may share one, and several processes or runs may share a folder."""

    def __init__(self, folder: str | Path, formats: Names, **options: Unpack[ExportKeywords]) -> None:
        split_keywords(options, ExportKeywords)
        self.formats, self.filter = _formats(formats), Filter(**options)
        self.settings = f"{sorted(self.formats)} {vars(self.filter)}"  # all that decides the files
        self.patterns = [pattern for format in self.formats for pattern in FORMATS[format].patterns]
        self.folder, self._output = Path(folder), OutputFolder(folder)
        self._stems: dict[str, str] = {}  # under which the names were written

    def write(self, name: str, segmentation: Segmentation) -> list[Path]:
        """Write one page's files, or none if a format cannot be made.

        They are called `name`, or `name-2` and so on where that would replace a file of the user's or the
        results of another input.
        """
        origin = Origin.of(segmentation.source, self.folder, segmentation.url)
        while True:
            slot = self._output.slot(self.stem(name), origin, self.patterns)
            self._stems[name] = slot.stem
            try:
                return self._output.save(slot, self.files(slot.stem, segmentation))
            except NameTaken:  # by another thread, unless the same name is chosen again
                if self._output.slot(self.stem(name), origin, self.patterns).stem == slot.stem:
                    raise

    def finish(self, names: Iterable[str] = ()) -> list[Path]:
        """Write the files that all pages of the folder share. Those called `names` come last, in order."""
        stems = [self._stems.get(name) or self.stem(name) for name in names]
        for format in self._shared_formats():
            written = set(stems_with_part(self.folder, format))
            numbered = {stem.rpartition("-")[0] for stem in written}  # perhaps by another process
            if missing := [stem for stem in stems if stem not in written and stem not in numbered]:
                raise PagecutError(f"{self.folder}: has no {format} of {missing[0]}; export that page again")
        return self.share(stems)

    def files(self, stem: str, segmentation: Segmentation) -> dict[str, str | bytes]:
        """Each of a page's files, by its path from the folder. Nothing is written."""
        files: dict[str, str | bytes] = {}
        for format in self.formats:
            selection, module = _select(segmentation, format, self.filter), _module(format)
            if hasattr(module, "files"):
                files |= module.files(selection, stem)
            if (suffix := FORMATS[format].suffix) and stem + suffix not in files:
                files[stem + suffix] = module.render(selection)
        return files

    def share(self, latest: Sequence[str], failed: Sequence[tuple[str, str, str]] = ()) -> list[Path]:
        """`finish` for a batch, which also knows the name, source and reason of each page that `failed`."""
        written = []
        for format in self._shared_formats():
            stems = self._output.in_order(stems_with_part(self.folder, format), latest)
            more = [failed] if failed and FORMATS[format].lists_failures else []
            if stems or more:
                written += self._output.share(_module(format).finish(self.folder, stems, *more))
        return written

    def wrote(self, path: Path) -> bool:
        """Whether a picture, HTML file or capture is a result in this folder, and so not a page."""
        folder, path = self.folder.resolve(), path.resolve()
        if not path.is_relative_to(folder):
            return False
        if path.suffix == ".html" and path.is_file() and _module("html").is_index(path):
            return True
        names = [place.as_posix() for place in (path.relative_to(folder), *path.relative_to(folder).parents)]
        return any(fnmatchcase(name, result) for name in names for result in _RESULTS)

    def stem(self, name: str) -> str:
        if not name or any(mark in name for mark in "/\\\0") or Path(name).drive:
            raise PagecutError(f"{name!r} cannot name a file in {self.folder}")
        # The JSON of a page called `coco` or `a.webis` must not take the place of another format's file.
        file = f"{name.rstrip('_').lower()}.json"
        others = [f"*{FORMATS[format].suffix}" for format in self.formats if format != "json"]
        others += [f"{format}.json" for format in self.formats if not FORMATS[format].suffix]
        return name + "_" if any(fnmatchcase(file, other) for other in others) else name

    def _shared_formats(self) -> list[str]:
        return [format for format in self.formats if hasattr(_module(format), "finish")]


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
    return selection.worded() if FORMATS[format].needs_text else selection
