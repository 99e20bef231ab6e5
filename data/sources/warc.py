"""The responses of a WARC file: revisits followed, segments joined, and bodies decoded."""

import gzip
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..errors import PagecutError
from . import raw
from .archives import Archive, ArchiveEntry
from .compression import decoded, opened
from .kinds import kind_of
from .warc_records import WarcRecord, parse_fields, read_record, scan

_HEAD = 1 << 16  # bytes of a block in which its HTTP headers end
_MAX_RATIO = 200  # to which a file that was gzipped as a whole may swell
_HTTP_HEAD = re.compile(rb"\s*HTTP/\S+ +(\d{3})\b(.*?)(?:\n\r?\n|\Z)", re.DOTALL)
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[ \t]*(?:;[^\n]*)?\r?\n")


class _StoredResponse(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes  # as it travelled
    content_type: str


class Warc(Archive):
    def __init__(self, source: Path | bytes) -> None:
        super().__init__(source)
        if self._record(0, 0).shares_member:
            self._unpack()

    def entries(self) -> Iterator[ArchiveEntry]:
        for record in self._records():
            url = record["target-uri"]
            if record.damage:
                yield ArchiveEntry(record.offset, url, error=f"{record.damage} (at byte {record.offset:,})")
            elif record["type"] in ("response", "resource", "revisit") and url.lower().startswith("http"):
                try:
                    yield self._entry(record, url)
                except PagecutError as error:
                    yield ArchiveEntry(record.offset, url, error=str(error))

    def _entry(self, record: WarcRecord, url: str) -> ArchiveEntry:
        stored = _stored(record)
        if record["type"] == "revisit" and (stored.status == 304 or not record.block.strip()):
            stored = _stored(self._original(record, _HEAD))  # which has all that is known of it
        status, is_page = 200 if stored.status == 203 else stored.status, raw.is_html(stored.content_type)
        if status == 200 and not stored.content_type:
            with suppress(PagecutError):
                coded = stored.headers.get("content-encoding") or record["type"] == "revisit"
                is_page = kind_of(self.read(record.offset)[1] if coded else stored.body) == "html"
        return ArchiveEntry(
            record.offset, url, status, stored.headers.get("location", ""), is_page and status == 200
        )

    def read(self, position: int) -> tuple[str, bytes]:
        record = self._record(position, raw.MAX_BYTES + 1)
        if record["type"] == "revisit":
            record = self._original(record, raw.MAX_BYTES + 1)
        if record["segment-number"]:
            record.block = self._joined(record)
        raw.check_size(len(record.block))
        if record.damage or record["truncated"]:
            raise PagecutError(record.damage or "its record is cut short")
        stored = _stored(record)
        return stored.content_type, _payload(stored)

    def _original(self, revisit: WarcRecord, keep: int) -> WarcRecord:
        url = revisit["refers-to-target-uri"] or revisit["target-uri"]
        for key in (revisit["refers-to"], revisit["payload-digest"], f"{url} {revisit['refers-to-date']}"):
            if key and key in self._index:
                earlier = [offset for offset in self._index[key] if offset < revisit.offset]
                original = self._record((earlier or self._index[key])[-1], keep)
                digests = [record["payload-digest"].partition(":") for record in (original, revisit)]
                # Of the responses for one address, another version is not the one that is meant.
                if key == revisit["refers-to"] or digests[0][0] != digests[1][0] or digests[0] == digests[1]:
                    return original
        raise PagecutError("it is a revisit of a record that is not in this file")

    def _joined(self, first: WarcRecord) -> bytes:
        offsets = self._index.get(f"+{first['record-id']}") or self._index.get(f"+{first['target-uri']}", [])
        block, total = bytearray(first.block), ""
        for number, offset in enumerate(offsets, 2):
            segment = self._record(offset, raw.MAX_BYTES + 1)
            if segment["segment-number"] != str(number):
                break
            block += segment.block
            raw.check_size(len(block))
            total = segment["segment-total-length"]
        if total != str(len(block)) and (total or not _ends_as_html(bytes(block[-64:]))):
            raise PagecutError("its record is split into segments, and not all are in this file")
        return bytes(block)

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        """The offsets of responses by each thing that a revisit may know them by, and of continuations."""
        index, numbers = defaultdict[str, list[int]](list), {}
        for record in self._records():
            url = record["target-uri"]
            if record["type"] == "continuation" and not record.damage:
                index[f"+{record['segment-origin-id'] or url}"].append(record.offset)
                numbers[record.offset] = record["segment-number"].zfill(9)
            elif record["type"] in ("response", "resource"):
                for key in (
                    record["record-id"],
                    record["payload-digest"],
                    f"{url} {record['date']}",
                    f"{url} ",
                ):
                    index[key].append(record.offset)
        return {
            key: sorted(found, key=lambda offset: numbers.get(offset, "")) for key, found in index.items()
        }

    def _records(self) -> Iterator[WarcRecord]:
        with opened(self.source) as file:
            yield from scan(file, _HEAD)

    def _record(self, offset: int, keep: int) -> WarcRecord:
        with opened(self.source) as file:
            return read_record(file, offset, keep)

    def _unpack(self) -> None:
        """Records can be sought only where each is gzipped alone, so read from an unpacked copy."""
        self._folder = TemporaryDirectory(prefix="pagecut-")
        copy = Path(self._folder.name, "unpacked.warc")
        with opened(self.source) as file, copy.open("wb") as out:
            stream = gzip.GzipFile(fileobj=file)
            try:
                while chunk := stream.read1(_HEAD):
                    out.write(chunk)
                    if out.tell() > raw.MAX_BYTES + _MAX_RATIO * file.tell():
                        raise PagecutError(f"unpacks to over {_MAX_RATIO} times its size; unpack it first")
            except (EOFError, zlib.error, gzip.BadGzipFile):
                out.write(b"WARC/1.1\r\nWARC-Type: lost\r\n")  # which reads as a record that is cut short
        self.source = copy


def _stored(record: WarcRecord) -> _StoredResponse:
    guess, own = record["identified-payload-type"], record.fields.get("content-type", "")
    if record["type"] == "resource" or not (record.block.strip() or record["type"] == "response"):
        return _StoredResponse(
            200, {}, record.block, "" if own.startswith("application/http") else own or guess
        )
    end = 0
    while head := _HTTP_HEAD.match(record.block, end):
        end = head.end()
        if (status := int(head[1])) >= 200:  # and not an interim response, such as 103
            headers = parse_fields(head[2])
            return _StoredResponse(status, headers, record.block[end:], headers.get("content-type") or guess)
    if raw.is_html(own):  # a response that was stored without its headers
        return _StoredResponse(200, {}, record.block, own)
    raise PagecutError("its record holds no HTTP response")


def _payload(stored: _StoredResponse) -> bytes:
    """Some crawlers store a body decoded, and leave the headers that say it is not."""
    body, headers = stored.body, stored.headers
    transfer = headers.get("transfer-encoding", "").lower()
    codings = f"{headers.get('content-encoding', '')} {transfer.replace('chunked', '')}"
    length = re.fullmatch(r"[0-9]{1,15}", headers.get("content-length", ""))
    if "chunked" in transfer and _CHUNK_SIZE.match(body):
        body = _unchunked(body)
    elif not transfer and length and len(body) < int(length[0]) and not _ends_as_html(body):
        raise PagecutError("its response is cut short")
    try:
        return decoded(body, codings)
    except PagecutError:
        if body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and kind_of(body) == "html":
            return body
        raise


def _unchunked(body: bytes) -> bytes:
    content, end = bytearray(), 0
    while line := _CHUNK_SIZE.match(body, end):
        if not (size := int(line[1], 16)):
            return bytes(content)
        end = line.end() + size
        content += body[line.end() : end]
    raise PagecutError("its chunked response is damaged or cut short")


def _ends_as_html(body: bytes) -> bool:
    return body.rstrip().lower().endswith(b"</html>")
