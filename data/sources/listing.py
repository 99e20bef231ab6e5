"""From a command's arguments to the pages that they name, each with a name for its results."""

import os
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from io import BytesIO, TextIOWrapper
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from ..capture.options import CaptureOptions
from ..errors import PagecutError
from .addresses import as_url, host_of, without_secrets
from .kinds import SUFFIXES, is_archive, is_page_folder, kind_of, name_of, place_of, saved_page_in
from .raw import about

if TYPE_CHECKING:
    from .warc import ArchivedPage

_LIST_SUFFIXES = ("", ".txt", ".urls", ".list", ".csv", ".tsv")
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]+')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # reserved on Windows
_NAME_BYTES = 180  # leaves room for a number and a format's suffix within the usual 255


Named = str | os.PathLike[str] | bytes  # bytes are a page's HTML
Skip = Callable[[Path], bool]


@dataclass(frozen=True)
class Input:
    """One page of a run. Load the input itself: `source` alone lacks what the page may read."""

    source: str | Path | bytes = field(repr=False)
    name: str = ""  # a file stem that no other input of the run has
    folder: Path | None = None  # that the user named, and that a saved page in it may read
    record: "ArchivedPage | None" = None
    error: str = ""  # why it cannot be loaded, where listing it has shown that

    @property
    def label(self) -> str:
        """The input as messages and manifests may show it."""
        return self.record.name if self.record else name_of(self.source)

    @property
    def host(self) -> str:
        """The site that loading it asks, or ""."""
        remote = isinstance(self.source, str) and not (self.record or self.error or _path(self.source))
        return host_of(as_url(str(self.source)) or "") if remote else ""


def expand(named: Iterable[Named], skip: Skip | None = None, **how: Any) -> list[Input]:
    return list(iter_inputs(named, skip, **how))


def iter_inputs(
    named: Iterable[Named],
    skip: Skip | None = None,
    options: CaptureOptions | None = None,
    pictures: bool = True,
) -> Iterator[Input]:
    """Open folders, lists, archives and `-`. A bad page is kept, to fail alone when it is loaded.

    `skip` leaves out pages that are found in a folder, such as the results of an earlier run.
    """
    numbers, found = count(1), {}
    for one in named:
        if isinstance(one, bytes):
            number = next(numbers)
            found[number] = Input(one, f"html-{number}")
        else:
            found |= {item.source: item for item in _inputs(os.fspath(one), skip, pictures)}
    items = [replace(item, name=item.name or _stem(item.source)) for item in found.values()]
    reserved, taken = {_fold(item.name) for item in items}, Counter[str]()
    for item in chain.from_iterable(map(_unpacked, items)):
        name, key = item.name, _fold(item.name)
        while taken[_fold(name)] or (name != item.name and _fold(name) in reserved):
            taken[key] += 1
            name = f"{item.name}-{taken[key]}"
        taken[_fold(name)] = 1
        yield replace(item, name=name)


def _unpacked(item: Input) -> Iterator[Input]:
    if isinstance(item.source, bytes) or not (path := _path(item.source)) or not is_archive(path):
        yield item
        return
    from .warc import Archive

    record = None
    try:
        with about(item.label):
            for record in Archive(path).pages(item.label):
                yield Input(record.url, _stem(record.url), record=record)
            if not record:
                raise PagecutError("this WARC file holds no web page")
    except PagecutError as error:
        yield replace(item, error=str(error))


def page_folder_of(source: str | Path | bytes) -> Path | None:
    """The folder that is the page at `source`, whether that names the folder or the saved page in it."""
    if isinstance(source, bytes) or not (path := _path(source)):
        return None
    path = Path(os.path.abspath(path))
    with suppress(OSError):  # loading the page will report it
        folder = path.parent if path == saved_page_in(path.parent) else path
        return folder if is_page_folder(folder) else None


def _inputs(text: str, skip: Skip | None, pictures: bool) -> list[Input]:
    if text == "-":
        content = sys.stdin.buffer.read()
        return [*map(Input, [content] if kind_of(content) else _listed(content, name_of(content), Path()))]
    path = _path(text)
    if path and os.path.isdir(path) and not is_page_folder(path):
        pages = (
            page for page in _pages_under(path) if pictures or SUFFIXES.get(page.suffix.lower()) != "image"
        )
        if items := [Input(page, folder=path.resolve()) for page in pages if not (skip and skip(page))]:
            return items
        raise PagecutError(f"{text}: this folder holds no page{', screenshot' * pictures} or capture")
    if path and os.path.isfile(path) and path.suffix.lower() in _LIST_SUFFIXES and not kind_of(path):
        return [*map(Input, _listed(path.read_bytes(), text, path.parent))]
    return [Input(text)]


def _path(source: str | Path) -> Path | None:
    try:
        place = place_of(source)
    except PagecutError:
        return None
    return place if isinstance(place, Path) else None


def _pages_under(folder: Path) -> Iterator[Path]:
    entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    # "Save page, complete" puts the pictures and frames of x.html in x_files.
    parts = {f"{path.stem}_files" for path in entries if SUFFIXES.get(path.suffix.lower()) == "html"}
    for path in entries:
        if not path.is_dir():
            if path.suffix.lower() in SUFFIXES or is_archive(path):
                yield path
        elif is_page_folder(path):
            yield path
        elif path.name not in parts and not path.is_symlink():
            yield from _pages_under(path)


def _listed(content: bytes, name: str, folder: Path) -> list[str]:
    """The lines of a list: addresses, or paths that start from `folder`."""
    try:
        lines = TextIOWrapper(BytesIO(content), encoding="utf-8-sig").readlines()
    except UnicodeDecodeError as error:
        raise PagecutError(f"{name}: neither a page nor a list of addresses in UTF-8") from error
    entries = []
    for number, line in enumerate(lines, 1):
        entry = line.strip().strip('"')
        if not entry or entry.startswith("#"):
            continue
        if "://" not in entry and (Path(entry).suffix.lower() in SUFFIXES or not as_url(entry)):
            path = folder / entry
            if os.path.exists(path) or (path.suffix.lower() in SUFFIXES and not as_url(entry)):
                entries.append(str(path))
                continue
        if not as_url(entry) or re.search(r"\s", entry):
            raise PagecutError(f"{name}, line {number}: not one address or file; a list has one on each line")
        entries.append(entry)
    if not entries:
        raise PagecutError(f"{name}: is empty")
    return entries


def _stem(source: str | Path | bytes) -> str:
    if isinstance(source, bytes):
        return "stdin"
    if path := page_folder_of(source) or _path(source):
        path = Path(os.path.abspath(path))
        stem = path.name if os.path.isdir(path) else path.stem
    else:
        address = without_secrets(as_url(str(source)) or "").partition("://")[2]
        stem = re.sub(r"[^\w.-]+", "-", unquote(address)).strip("-")
    stem = _UNSAFE.sub("-", stem).encode()[:_NAME_BYTES].decode(errors="ignore").strip(". ") or "page"
    return f"_{stem}" if _DEVICE.fullmatch(stem) else stem


def _fold(name: str) -> str:
    """What a file system that ignores case and accent forms takes `name` for."""
    return unicodedata.normalize("NFC", name).casefold()
