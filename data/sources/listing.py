"""From a command's arguments to the pages that they name."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from ..capture.options import CaptureOptions
from ..errors import PagecutError
from .addresses import as_url
from .archives import pages_in
from .compression import unpacked
from .feeds import looks_like_feed
from .items import Input, named_apart, page_folder_of, stem_of
from .kinds import (
    ARCHIVES,
    LIST_SUFFIXES,
    SUFFIXES,
    is_page_folder,
    kind_of,
    name_of,
    path_of,
    place_of,
    suffix_of,
)
from .lists import read_list
from .raw import Kind, about

__all__ = ["Input", "Named", "expand", "is_one_page", "iter_inputs", "page_folder_of", "untrusted_input"]

Named = str | os.PathLike[str] | bytes  # bytes are a page's HTML
Skip = Callable[[Path], bool]


def expand(named: Iterable[Named], skip: Skip | None = None, **how: Any) -> list[Input]:
    return list(iter_inputs(named, skip, **how))


def iter_inputs(
    named: Iterable[Named],
    skip: Skip | None = None,
    options: CaptureOptions | None = None,
    pictures: bool = True,
) -> Iterator[Input]:
    """Open folders, lists, feeds, archives and `-`. A bad page is kept, to fail alone when it is loaded.

    `skip` leaves out pages that are found in a folder, such as the results of an earlier run.
    """
    numbers, found = count(1), dict[object, Input]()
    for one in named:
        if isinstance(one, bytes):
            number = next(numbers)
            found[number] = Input(one, f"html-{number}")
            continue
        for item in _inputs(os.fspath(one), skip, options or CaptureOptions(), pictures):
            if item.named_by is None or item.source not in found:  # the user's own word counts for more
                found[item.source] = item
    items = [replace(item, name=item.name or stem_of(item.source)) for item in found.values()]
    return named_apart(chain.from_iterable(map(_archived, items)), [item.name for item in items])


def untrusted_input(text: str, folders: Iterable[Path] = ()) -> Input:
    """One page that a stranger names: a file in `folders`, or an address that is public or in `allow_hosts`.

    It gets none of the user's headers, and is never opened as a list.
    """
    place = place_of(text)
    if isinstance(place, str):
        return Input(place, stem_of(place), named_by="")
    real = Path(os.path.realpath(place))
    for folder in map(Path.resolve, folders):
        if real.is_relative_to(folder) and not any(
            name.startswith(".") for name in real.relative_to(folder).parts
        ):
            # What a page's folder holds may be links to elsewhere.
            inside = real.iterdir() if os.path.isdir(real) else ()
            special = os.path.exists(real) and not (real.is_file() or real.is_dir())
            if not special and all(path.resolve().is_relative_to(folder) for path in inside):
                return Input(real, stem_of(real))
    raise PagecutError(f"{name_of(text)}: is not a file in a folder that is allowed")


def is_one_page(named: list[str]) -> bool:
    """Whether the arguments are one page by their form, and not a collection that happens to hold one."""
    if len(named) > 1 or os.path.isdir(named[0]):
        return False
    return not os.path.isfile(named[0]) or _kind(Path(named[0])) not in (None, "feed", "warc")


def _inputs(text: str, skip: Skip | None, options: CaptureOptions, pictures: bool) -> list[Input]:
    path = None if text == "-" else path_of(text)
    if path and os.path.isdir(path) and not is_page_folder(path):
        pages = (
            page for page in _pages_under(path) if pictures or SUFFIXES.get(page.suffix.lower()) != "image"
        )
        if items := [Input(page, folder=path.resolve()) for page in pages if not (skip and skip(page))]:
            return items
        raise PagecutError(f"{text}: this folder holds no page{', screenshot' * pictures} or capture")
    source = sys.stdin.buffer.read() if text == "-" else path
    if source is None or _kind(source) or suffix_of(source) not in ("", *LIST_SUFFIXES):
        return _entries(source if isinstance(source, bytes) else text, options)
    name = name_of(source) if isinstance(source, bytes) else text
    with about(name):
        lines = read_list(unpacked(source), name, suffix_of(source), path.parent if path else Path())
    items = []
    for number, entry, problem in lines:
        failed = Input(f"{name}, line {number}", f"{stem_of(source)}-line-{number}", error=problem)
        items += _entries(entry, options) if entry else [failed]
    return items


def _entries(source: str | bytes, options: CaptureOptions) -> list[Input]:
    """The pages of a sitemap or a feed. Anything else is itself."""
    item = Input(source)
    place = source if isinstance(source, bytes) else path_of(source)
    url = (as_url(source) or "") if isinstance(source, str) else ""
    remote = looks_like_feed(url) and item.host and not options.offline
    if not remote and (place is None or _kind(place) != "feed"):
        return [item]
    from . import discovery

    try:
        with about(item.label):
            if place is None:
                return discovery.entries_at(url, options) or [item]
            return discovery.entries_of_file(unpacked(place), item.label, options)
    except PagecutError as error:
        return [replace(item, error=str(error))]


def _archived(item: Input) -> Iterator[Input]:
    place = item.source if isinstance(item.source, bytes) else path_of(item.source)
    if item.error or place is None or _kind(place) not in ARCHIVES:
        yield item
        return
    try:
        with about(item.label):
            for page in pages_in(place, item.label):
                url = page.entry.url
                yield Input(url, stem_of(url), record=page) if url else replace(item, error=page.entry.error)
    except PagecutError as error:
        yield replace(item, error=str(error))


def _kind(source: Path | bytes) -> Kind | None:
    """What is no file that can be read twice counts as a page, and loading it will tell."""
    with suppress(OSError):
        if isinstance(source, bytes) or source.is_file():
            return kind_of(source)
    return "html"


def _pages_under(folder: Path) -> Iterator[Path]:
    entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    # "Save page, complete" puts the pictures and frames of x.html in x_files.
    parts = {f"{path.stem}_files" for path in entries if SUFFIXES.get(path.suffix.lower()) == "html"}
    for path in entries:
        if not path.is_dir():
            twin = path.suffix == ".gz" and path.with_suffix("").exists()  # as servers keep beside each page
            if suffix_of(path) in SUFFIXES and not twin:
                yield path
        elif is_page_folder(path):
            yield path
        elif path.name not in parts and not path.is_symlink():
            yield from _pages_under(path)
