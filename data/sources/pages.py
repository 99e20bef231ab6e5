"""From an input to its page: where it is for the browser, and its HTML for a site rule."""

import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..capture.options import CaptureOptions
from ..errors import PagecutError
from .archives import pages_in
from .compression import unpacked
from .kinds import ARCHIVES, NOT_PAGES, is_capture, is_page_folder, kind_of, place_of, saved_page_in
from .listing import Input, Named, is_one_page, iter_inputs
from .raw import RawPage, about, is_html
from .saved import read_saved

__all__ = ["Arrival", "Named", "Pages", "is_one_page", "locate"]

_FETCHES = 2  # at a time, so that no server is pressed harder than by a browser
_AHEAD = 4
_FOR_BROWSERS = (401, 403, 406, 503)  # what servers tell a client that they do not take for a browser


def locate(item: Input) -> RawPage:
    """What an input is and what it may read. No request is made."""
    with about(item.label):
        if item.error:
            raise PagecutError(item.error)
        if item.record:
            return item.record.page()
        place = item.source if isinstance(item.source, bytes) else place_of(item.source)
        if isinstance(place, str):
            return RawPage(item.label, place, named_by=item.named_by)
        if isinstance(place, Path) and place.is_dir():
            if is_capture(place):
                return RawPage(item.label, place, kind="capture")
            if not (saved := is_page_folder(place) and saved_page_in(place)):
                raise PagecutError("is a folder, but not a capture or a labelled page")
            place = saved
        elif isinstance(place, Path) and not place.is_file():
            place = place.read_bytes()  # a pipe can be read only once
        if (kind := kind_of(place)) is None or kind in NOT_PAGES:
            raise PagecutError(NOT_PAGES[kind])
        if kind in ARCHIVES:
            first, *more = islice(pages_in(place, item.label), 2)
            if more:
                raise PagecutError("holds several pages; give it to a batch")
            return first.page()
        folder = None
        if isinstance(place, Path):
            real = place.resolve()
            folder = item.folder if item.folder and real.is_relative_to(item.folder) else real.parent
        return RawPage(item.label, place, kind=kind, folder=folder)


class Arrival(NamedTuple):
    source: str
    name: str  # a file stem that no other page has
    page: RawPage | PagecutError


class Pages:
    """The HTML of inputs, without a browser. Threads may share one."""

    def __init__(self, options: CaptureOptions) -> None:
        self._options = options
        self._start()

    def _start(self) -> None:
        self._process = os.getpid()
        self._pool = ThreadPoolExecutor(_FETCHES, "pagecut fetch")
        self._fetcher = None
        self._lock = threading.Lock()

    def raw(self, item: Input) -> RawPage:
        self._outlive_fork()
        page = locate(item)
        with about(item.label):
            if page.kind == "image":
                raise PagecutError("is a picture, not HTML, MHTML or WARC")
            if page.kind == "capture":
                page.obstacle = "a capture has no HTML"
            elif not isinstance(page.place, str):
                read_saved(page, page.place)
            elif not page.replay:
                self._fetch(page, page.place)
        return page

    def read(self, named: Iterable[Named]) -> Iterator[Arrival]:
        return self.arrivals(iter_inputs(named, options=self._options, pictures=False))

    def arrivals(self, items: Iterable[Input]) -> Iterator[Arrival]:
        """The pages of `items`, in order. The next few are fetched meanwhile."""
        self._outlive_fork()
        waiting: deque[tuple[Input, Future[RawPage] | None]] = deque()
        try:
            for item in items:
                waiting.append((item, self._pool.submit(self.raw, item) if item.host else None))
                if len(waiting) > _AHEAD:
                    yield self._arrive(*waiting.popleft())
            while waiting:
                yield self._arrive(*waiting.popleft())
        finally:
            for fetch in filter(None, (fetch for _, fetch in waiting)):
                fetch.cancel()

    def _arrive(self, item: Input, fetch: Future[RawPage] | None) -> Arrival:
        try:
            return Arrival(item.label, item.name, fetch.result() if fetch else self.raw(item))
        except PagecutError as error:
            return Arrival(item.label, item.name, error)

    def _fetch(self, page: RawPage, url: str) -> None:
        from .fetch import Fetcher

        with self._lock:
            fetcher = self._fetcher = self._fetcher or Fetcher(self._options)
        response = fetcher.get(url, lambda kind: not kind or is_html(kind), page.named_by)
        content_type, html = response.headers.get("content-type", ""), unpacked(response.body)
        page.fill(response.url, content_type, html)
        page.obstacle = response.problem
        if response.problem:
            if response.status not in _FOR_BROWSERS:
                raise PagecutError(response.problem)
        elif content_type and not is_html(content_type):
            hint = "; save a sitemap or a feed, and name the file" * ("xml" in content_type)
            raise PagecutError(f"is {content_type.partition(';')[0]!r}, not a web page{hint}")
        elif (kind := kind_of(html)) != "html" and (kind or not content_type):
            raise PagecutError(NOT_PAGES.get(kind, "is not a web page"))

    def _outlive_fork(self) -> None:
        if self._process != os.getpid():  # a child has none of its parent's threads
            self._start()

    def close(self) -> None:
        self._outlive_fork()
        self._pool.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            fetcher, self._fetcher = self._fetcher, None
        if fetcher:
            fetcher.close()
