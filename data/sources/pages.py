"""From what the user names to raw pages, one at a time and in order."""

import email
import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from ..capture.options import CaptureOptions
from ..errors import PagecutError, first_problem
from .kinds import SUFFIXES, kind_of, place_of, saved_page_in
from .listing import Input, expand
from .raw import RawPage, read_limited
from .saved import origin_of

Named = str | os.PathLike[str] | bytes  # bytes are a page's HTML

_WARC = (".warc", ".warc.gz")
_FETCHES = 2  # at a time, so that no server is pressed harder than by a browser
_AHEAD = 4


class Arrival(NamedTuple):
    source: str
    name: str  # a file stem that no other page has
    page: RawPage | PagecutError


class Pages:
    """The pages of URLs, saved pages, WARC files, and folders and lists of these."""

    def __init__(self, options: CaptureOptions) -> None:
        self._options = options
        self._pool = ThreadPoolExecutor(_FETCHES, "pagecut fetch")
        self._fetcher = None

    def read(self, named: Iterable[Named]) -> Iterator[Arrival]:
        inputs, folders = _listed(list(named))
        taken = {one.name.casefold() for one in inputs}
        waiting: deque[tuple[Input, Future[RawPage] | None]] = deque()
        try:
            for one in inputs:
                waiting.append((one, self._start_fetch(one)))
                if len(waiting) > _AHEAD:
                    yield from self._arrive(*waiting.popleft(), folders, taken)
            while waiting:
                yield from self._arrive(*waiting.popleft(), folders, taken)
        finally:
            for _, fetch in waiting:
                if fetch:
                    fetch.cancel()

    def _start_fetch(self, one: Input) -> Future[RawPage] | None:
        try:
            place = None if isinstance(one.source, bytes) else place_of(one.source)
        except PagecutError:
            return None  # to fail in its turn
        if not isinstance(place, str):
            return None
        from .fetch import Fetcher

        self._fetcher = self._fetcher or Fetcher(self._options)
        return self._pool.submit(self._fetcher.fetch, place, one.label)

    def _arrive(
        self, one: Input, fetch: Future[RawPage] | None, folders: list[Path], taken: set[str]
    ) -> Iterator[Arrival]:
        try:
            if fetch:
                yield Arrival(one.label, one.name, fetch.result())
            elif isinstance(one.source, bytes):
                yield Arrival(one.label, one.name, _saved(one.source, one.source, one.label))
            elif (path := Path(place_of(one.source))).name.lower().endswith(_WARC):
                yield from _archived(path, one, taken)
            else:
                yield Arrival(one.label, one.name, _file(path, one.label, folders))
        except OSError as error:
            cause = "no such file" if isinstance(error, FileNotFoundError) else first_problem(error)
            yield Arrival(one.label, one.name, PagecutError(f"{one.label}: {cause}"))
        except PagecutError as error:
            yield Arrival(one.label, one.name, error)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        if self._fetcher:
            self._fetcher.close()


def is_one_page(named: list[str]) -> bool:
    """Whether the arguments are one page by their form, and not a collection that happens to hold one."""
    if len(named) > 1 or os.path.isdir(named[0]) or named[0].lower().endswith(_WARC):
        return False
    return not os.path.isfile(named[0]) or kind_of(Path(named[0])) is not None


def _listed(named: list[Named]) -> tuple[list[Input], list[Path]]:
    """The inputs, and the folders that were named: the roots of saved sites."""
    texts = [os.fspath(one) for one in named if not isinstance(one, bytes)]
    folders = [Path(text) for text in texts if os.path.isdir(text)]
    opened = []
    for text in texts:
        found = Path(text).rglob("*.warc*") if os.path.isdir(text) else ()
        archives = sorted(str(path) for path in found if path.name.endswith(_WARC))
        opened += archives
        if not archives or any(SUFFIXES.get(path.suffix) == "html" for path in Path(text).rglob("*")):
            opened.append(text)
    # A saved site's pictures are not its pages.
    inputs = [
        one
        for one in expand(opened)
        if not (isinstance(one.source, Path) and SUFFIXES.get(one.source.suffix.lower()) == "image")
    ]
    given = (one for one in named if isinstance(one, bytes))
    inputs += [Input(html, f"html-{number}") for number, html in enumerate(given, 1)]
    if named and not inputs:
        raise PagecutError(f"{texts[0]}: this folder holds no HTML, MHTML or WARC file")
    return inputs, [folder.resolve() for folder in folders]


def _file(path: Path, name: str, folders: list[Path]) -> RawPage:
    if path.is_dir():
        saved = saved_page_in(path)
        if not saved or SUFFIXES[saved.suffix] == "image":
            return RawPage(name, path, obstacle="a capture has no HTML")
        path = saved
    with path.open("rb") as file:
        content = read_limited(file, name)
    if not path.is_file():  # a pipe can be read only once
        return _saved(content, content, name)
    real = path.resolve()
    page = _saved(content, path, name)
    page.base = page.base or real.as_uri()
    page.folder = next((folder for folder in folders if real.is_relative_to(folder)), real.parent)
    return page


def _saved(content: bytes, place: Path | bytes, name: str) -> RawPage:
    kind = kind_of(place)
    if kind not in ("html", "mhtml"):
        raise PagecutError(f"{name}: is not HTML, MHTML or WARC")
    page = RawPage(name, place, content, url=origin_of(content))
    if kind == "mhtml":
        archive = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip())
        part = next((part for part in archive.walk() if part.get_content_type() == "text/html"), None)
        if part is None or not isinstance(html := part.get_payload(decode=True), bytes):
            raise PagecutError(f"{name}: this MHTML file holds no page")
        page.html, page.content_type, page.base = html, str(part["content-type"]), page.url
    return page


def _archived(path: Path, one: Input, taken: set[str]) -> Iterator[Arrival]:
    from .warc import Archive

    for page in Archive(path, one.label).pages():
        name = stem = expand([page.url])[0].name if isinstance(page, RawPage) else one.name
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}-{number}"
        taken.add(name.casefold())
        yield Arrival(one.label, name, page)
