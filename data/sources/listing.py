"""From a command's arguments to the pages that they name, each with a name for its results."""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path
from urllib.parse import unquote

from ..errors import PagecutError
from .addresses import as_url, without_secrets
from .kinds import SUFFIXES, is_page_folder, kind_of, name_of, place_of, saved_page_in

_LIST_SUFFIXES = ("", ".txt", ".urls", ".list", ".csv", ".tsv")
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]+')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # reserved on Windows
_NAME_BYTES = 180  # leaves room for a number and a format's suffix within the usual 255


@dataclass(frozen=True)
class Input:
    source: str | Path | bytes  # for `Loader.load`; bytes are a page that came on standard input
    name: str  # a file stem that no other input of the batch has

    @property
    def label(self) -> str:
        """The input as messages and manifests may show it."""
        return name_of(self.source)


def expand(inputs: list[str], skip: Callable[[Path], bool] = lambda _: False) -> list[Input]:
    """Open folders, lists of addresses and `-`. A missing page is kept, to fail alone when it is loaded.

    `skip` leaves out pages that are found in a folder, such as the results of an earlier run.
    """
    sources = list(dict.fromkeys(source for text in inputs for source in _sources(text, skip)))
    stems = [_stem(source) for source in sources]
    reserved = {_fold(stem) for stem in stems}
    numbers: dict[str, int] = {}
    found = []
    for source, stem in zip(sources, stems, strict=True):
        name, key = stem, _fold(stem)
        if key in numbers:
            while _fold(name) in reserved:
                numbers[key] += 1
                name = f"{stem}-{numbers[key]}"
            reserved.add(_fold(name))
        numbers.setdefault(key, 1)
        found.append(Input(source, name))
    return found


def page_folder_of(source: str | Path | bytes) -> Path | None:
    """The folder that is the page at `source`, whether that names the folder or the saved page in it."""
    if isinstance(source, bytes) or not (path := _path(source)):
        return None
    path = Path(os.path.abspath(path))
    with suppress(OSError):  # loading the page will report it
        folder = path.parent if path == saved_page_in(path.parent) else path
        return folder if is_page_folder(folder) else None


def _sources(text: str, skip: Callable[[Path], bool]) -> list[str | Path | bytes]:
    if text == "-":
        content = sys.stdin.buffer.read()
        return [content] if kind_of(content) else [*_listed(content, name_of(content), Path())]
    path = _path(text)
    if path and os.path.isdir(path) and not is_page_folder(path):
        if pages := [page for page in _pages_under(path) if not skip(page)]:
            return [*pages]
        raise PagecutError(f"{text}: this folder holds no page, screenshot or capture")
    if path and os.path.isfile(path) and path.suffix.lower() in _LIST_SUFFIXES and not kind_of(path):
        return [*_listed(path.read_bytes(), text, path.parent)]
    return [text]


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
            if path.suffix.lower() in SUFFIXES:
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
