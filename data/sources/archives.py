"""Recorded HTTP traffic: its pages, and its other responses for the browser to render them with."""

import hashlib
import io
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin

from ..errors import PagecutError
from .addresses import host_of, request_url
from .kinds import kind_of
from .raw import RawPage, about
from .redaction import without_secrets

_HOPS = 5


class ArchiveEntry(NamedTuple):
    """One response, or one stretch of the file that cannot be read."""

    position: int  # by which `read` finds it
    url: str = ""
    status: int = 0
    location: str = ""  # of a redirect
    is_page: bool = False
    error: str = ""


class Archive(ABC):
    def __init__(self, source: Path | bytes) -> None:
        self.source = source

    @abstractmethod
    def entries(self) -> Iterator[ArchiveEntry]: ...

    @abstractmethod
    def read(self, position: int) -> tuple[str, bytes]:
        """A response's content type and its decoded body."""

    @cached_property
    def checksum(self) -> str:
        with self.source.open("rb") if isinstance(self.source, Path) else io.BytesIO(self.source) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def find(self, url: str) -> tuple[str, bytes] | None:
        place: int | str | None = _key(url)
        for _ in range(_HOPS):
            place = self._places.get(place) if isinstance(place, str) else place
        with suppress(PagecutError, OSError):
            return self.read(place) if isinstance(place, int) else None

    @cached_property
    def _places(self) -> dict[str, int | str]:
        """For each address, the position of its response, or the address that it redirects to."""
        places: dict[str, int | str] = {}
        for entry in self.entries():
            if entry.status == 200 and not entry.error:
                places[_key(entry.url)] = entry.position
            elif entry.status // 100 == 3 and entry.location:
                with suppress(ValueError):
                    places.setdefault(_key(entry.url), _key(urljoin(entry.url, entry.location)))
        return places


@dataclass(frozen=True)
class ArchivedPage:
    archive: Path | bytes = field(repr=False)
    name: str  # of the archive, as it was named
    entry: ArchiveEntry = field(repr=False)

    @property
    def key(self) -> str:
        """All that the page is made from. The file is read once for all its pages."""
        return f"{_open(self.archive).checksum} {self.entry.position}"

    def page(self) -> RawPage:
        archive, url = _open(self.archive), self.entry.url
        with about(without_secrets(url)) if url else nullcontext():
            if self.entry.error or not host_of(url):
                raise PagecutError(self.entry.error or "not a valid address")
            content_type, html = archive.read(self.entry.position)
            if (kind := kind_of(html)) in ("binary", "pdf", "zip", "image"):
                raise PagecutError(f"is served as HTML, but its content is {kind}")

        def replay(wanted: str) -> tuple[str, bytes] | None:
            # The file may hold several versions of the page.
            return (content_type or "text/html", html) if _key(wanted) == _key(url) else archive.find(wanted)

        page = RawPage(self.name, url, replay=replay)
        page.fill(url, content_type, html)
        return page


def pages_in(source: Path | bytes, name: str) -> Iterator[ArchivedPage]:
    """The pages of a WARC or HAR file as they are found, with those that cannot be read."""
    entry = None
    for entry in filter(lambda entry: entry.is_page or entry.error, _open(source).entries()):
        yield ArchivedPage(source, name, entry)
    if entry is None:
        raise PagecutError("this archive holds no web page")


def _open(source: Path | bytes) -> Archive:
    state = source.stat() if isinstance(source, Path) else None
    return _opened(source, state and (state.st_ino, state.st_mtime_ns, state.st_size))


@lru_cache(2)
def _opened(source: Path | bytes, version: object) -> Archive:
    from .har import Har
    from .warc import Warc

    return Har(source) if kind_of(source) == "har" else Warc(source)


def _key(url: str) -> str:
    from w3lib.url import canonicalize_url

    try:
        return canonicalize_url(request_url(url))
    except ValueError:
        return url
