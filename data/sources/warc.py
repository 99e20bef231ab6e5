"""The pages of a WARC file, and its other records for the browser to render them with."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urljoin

from w3lib.url import canonicalize_url
from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from ..errors import PagecutError, first_problem
from .addresses import host_of, without_secrets
from .raw import RawPage, about, is_html, read_limited

_DAMAGE = (ArchiveLoadFailed, EOFError, zlib.error, ValueError)
_HOPS = 5


@dataclass(frozen=True)
class ArchivedPage:
    archive: Path
    name: str  # of the archive, as it was named
    url: str
    offset: int

    def page(self) -> RawPage:
        archive, shown = _opened(self.archive, self.archive.stat().st_mtime_ns), without_secrets(self.url)
        with about(shown):
            kind, html = archive.read(self.offset)

        def replay(wanted: str) -> tuple[str, bytes] | None:
            # The file may hold several versions of the page.
            return (kind, html) if _key(wanted) == _key(shown) else archive.find(wanted)

        return RawPage(self.name, shown, html, kind, shown, shown, replay=replay)


class Archive:
    def __init__(self, path: Path) -> None:
        self.path = path

    def pages(self, name: str) -> Iterator[ArchivedPage]:
        """Every HTML page that was served with status 200."""
        try:
            for records, url, record in self._records():
                if _status(record) == "200" and is_html(_content_type(record)):
                    yield ArchivedPage(self.path, name, url, records.get_record_offset())
        except _DAMAGE as error:
            raise PagecutError(f"not a readable WARC file ({_problem(error)})") from error

    def _records(self) -> Iterator[tuple[ArchiveIterator, str, Any]]:
        with self.path.open("rb") as file:
            records = ArchiveIterator(file)
            end = 0
            for record in records:
                url = (record.rec_headers.get_header("WARC-Target-URI") or "").strip("<>")
                if record.rec_type in ("response", "resource") and host_of(url):
                    yield records, url, record
                records.read_to_end()
                end = records.offset if _is_whole(record) else end
        # warcio takes the end of a file that was cut short for the end of its records.
        if end < self.path.stat().st_size:
            raise EOFError("it is cut short")

    @cached_property
    def _index(self) -> dict[str, int | str]:
        """For each address, where its record starts, or the address that it redirects to."""
        index: dict[str, int | str] = {}
        try:
            for records, url, record in self._records():
                status = _status(record)
                if status == "200":
                    index[_key(url)] = records.get_record_offset()
                elif status.startswith("3") and (location := record.http_headers.get_header("Location")):
                    index.setdefault(_key(url), _key(urljoin(url, location)))
        except _DAMAGE:
            pass  # `pages` reports it
        return index

    def find(self, url: str) -> tuple[str, bytes] | None:
        place: int | str | None = _key(url)
        for _ in range(_HOPS):
            place = self._index.get(place) if isinstance(place, str) else place
        with suppress(PagecutError, *_DAMAGE):
            return self.read(place) if isinstance(place, int) else None

    def read(self, offset: int) -> tuple[str, bytes]:
        with self.path.open("rb") as file:
            file.seek(offset)
            record = next(ArchiveIterator(file))
            body = read_limited(record.content_stream())
            record.raw_stream.read(64)  # what follows the last chunk
        if record.rec_headers.get_header("WARC-Truncated") or not _is_whole(record):
            raise PagecutError("its record is cut short")
        return _content_type(record), body


@lru_cache(4)
def _opened(path: Path, changed: int) -> Archive:
    return Archive(path)


def _key(url: str) -> str:
    return canonicalize_url(urldefrag(url).url)


def _status(record: Any) -> str:
    return record.http_headers.get_statuscode() if record.http_headers else "200"


def _content_type(record: Any) -> str:
    return (record.http_headers or record.rec_headers).get_header("Content-Type") or ""


def _is_whole(record: Any) -> bool:
    """Once a record has been read, whether it was as long as it said."""
    return record.length is not None and not getattr(record.raw_stream, "limit", 0)


def _problem(error: Exception) -> str:
    if "non-chunked gzip" in str(error):
        return "it is compressed as a whole; unpack it, or use `warcio recompress`"
    return first_problem(error).partition(", first line")[0]
