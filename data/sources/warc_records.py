"""The records of a WARC file. A damaged one is passed over, where a library's reader would stop at it."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedReader, RawIOBase
from typing import IO, Any

from .compression import GZIP

_CHUNK = 1 << 16
_MAX_FIELDS = 200
_NEXT_RECORD = (b"WARC/1.0\r\n", b"WARC/1.1\r\n")  # where a header was cut off
_START = re.compile(re.escape(GZIP) + rb"|WARC/\d\.\d+\r?\n")
_FIELD = re.compile(r"^([^\s:]+)[ \t]*:(.*(?:\n[ \t].*)*)", re.MULTILINE)


@dataclass
class WarcRecord:
    offset: int
    fields: dict[str, str]  # by their names in lower case
    block: bytes = b""  # as much as was asked for
    end: int = 0  # where the next record starts
    damage: str = ""
    shares_member: bool = False  # with the next record, as in a file that was gzipped as a whole

    def __getitem__(self, name: str) -> str:
        return self.fields.get(f"warc-{name}", "").strip("<>")


class _GzipMember(RawIOBase):
    """Reads one member, and leaves the file at the start of the next."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._stream = file, zlib.decompressobj(31)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = b""
        while not content and not self._stream.eof:
            packed = self._stream.unconsumed_tail or self._file.read(8192)
            content = self._stream.decompress(packed, len(buffer))
            if self._stream.eof:
                self._file.seek(-len(self._stream.unused_data), 1)
            elif not packed and not content:
                raise EOFError
        buffer[: len(content)] = content
        return len(content)


def parse_fields(head: bytes) -> dict[str, str]:
    """The named fields of a record or of an HTTP message. Codings that are listed apart are joined."""
    fields: dict[str, str] = {}
    for name, value in _FIELD.findall(head.decode(errors="replace")):
        earlier = fields.get(name.lower(), "") if name.lower().endswith("-encoding") else ""
        fields[name.lower()] = " ".join([*earlier.split(), *value.split()])
    return fields


def read_record(file: IO[bytes], offset: int, keep: int) -> WarcRecord:
    """The record at `offset`, with the first `keep` bytes of its block."""
    record = WarcRecord(offset, {})
    file.seek(offset)
    packed = file.read(3) == GZIP
    file.seek(offset)
    stream = BufferedReader(_GzipMember(file)) if packed else file
    try:
        if not stream.readline(64).lstrip(b"\xef\xbb\xbf").startswith(b"WARC/"):
            raise ValueError
        head = []
        while (line := stream.readline(_CHUNK)).strip():
            head.append(line)
            if len(head) > _MAX_FIELDS or len(line) == _CHUNK or line in _NEXT_RECORD:
                raise ValueError
        record.fields = parse_fields(b"".join(head))
        if not line:
            raise EOFError
        if (length := int(record.fields.get("content-length", ""))) < 0:
            raise ValueError
        record.block = stream.read(min(length, keep))
        _skip(stream, length - len(record.block), packed)
        after = stream.read(64 if packed else 4)
        record.shares_member = packed and after.lstrip().startswith(b"WARC/")
        # Two line ends follow a block, which shows that its length was right.
        if after.strip() if packed else after.strip() and not after.startswith(b"\n\n"):
            raise ValueError
        record.end = file.tell() - (0 if packed else len(after.lstrip()))
    except EOFError:
        record.damage = "its record is cut short"
    except (ValueError, OverflowError, zlib.error):
        record.damage = "its record is damaged" if record.fields else "not a readable WARC record"
    return record


def _skip(stream: IO[bytes], size: int, packed: bool) -> None:
    if not packed:
        goal = stream.tell() + size
        if goal > stream.seek(0, 2):
            raise EOFError
        stream.seek(goal)
    while packed and size:
        if not (chunk := stream.read(min(size, _CHUNK))):
            raise EOFError
        size -= len(chunk)


def scan(file: IO[bytes], keep: int) -> Iterator[WarcRecord]:
    """Every record in order. A stretch of damage without a record's header in it is given once."""
    offset, size, lost = 0, file.seek(0, 2), False
    while offset < size:
        record = read_record(file, offset, keep)
        offset = _next_start(file, offset + 1) if record.damage else record.end
        if not record.fields:
            file.seek(record.offset)
            if lost or not file.read(min(offset - record.offset, _CHUNK)).strip(b"\0 \t\r\n"):  # padding
                continue
        lost = bool(record.damage)
        yield record


def _next_start(file: IO[bytes], offset: int) -> int:
    while True:
        file.seek(offset)
        chunk = file.read(4096)
        if found := _START.search(chunk):
            return offset + found.start()
        if len(chunk) < 4096:
            return offset + len(chunk)
        offset += len(chunk) - 16
