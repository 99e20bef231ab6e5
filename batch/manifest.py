"""The record of what became of each input of a batch, from which a killed run resumes."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from ..data.errors import PagecutError
from ..data.files import write_atomic

MANIFEST_FILE = "manifest.jsonl"
_START = b'{"version":1,"name":'  # of every line


class Record(BaseModel):
    """What became of one input."""

    version: Literal[1] = 1
    name: str  # the stem of its files
    source: str
    status: Literal["done", "partial", "failed"] = "failed"
    reason: str = ""
    files: list[str] = []  # from the output folder
    key: str = ""  # digest of the input, weights and options; empty if the result may never be reused
    checksum: str = ""  # digest of the files
    expired: bool = False  # its run has ended, and the page can have changed in ways that `key` cannot see
    reused: bool = Field(default=False, exclude=True)  # in this run


def digest(parts: Iterable[bytes]) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part).digest())
    return total.hexdigest()[:32]


class Manifest:
    """A line is added as each page ends, so a kill loses at most the pages in flight."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / MANIFEST_FILE
        self.records = self._read()

    def keep(self, name: str, key: str, even_expired: bool) -> bool:
        """Take an earlier result into this run, if it is of this very work and its files are unchanged."""
        record = self.records.get(name)
        if record and key and record.key == key and (even_expired or not record.expired):
            with suppress(OSError):
                if digest((self.path.parent / file).read_bytes() for file in record.files) == record.checksum:
                    record.reused, record.expired = True, False
                    return True
        return False

    def add(self, record: Record) -> None:
        self.records[record.name] = record
        with self.path.open("a", encoding="utf-8") as file:
            file.write(_line(record))

    def rewrite(self, changed: Iterable[Record] = ()) -> None:
        """Leave one whole line a page. The file is read anew, as another run may have added to it."""
        self.records = self._read() | {record.name: record for record in changed}
        write_atomic(self.path, "".join(_line(self.records[name]) for name in sorted(self.records)))

    def _read(self) -> dict[str, Record]:
        records = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            try:
                record = Record.model_validate_json(line)
                records[record.name] = record
            except ValidationError:
                # A kill or a full disk cuts a line short, and a power cut leaves zeros.
                if not _START.startswith(line.partition(b"\0")[0][: len(_START)]):
                    raise PagecutError(
                        f"{self.path}: this version of pagecut did not write it; name another folder"
                    ) from None
        return records


def _line(record: Record) -> str:
    return record.model_dump_json() + "\n"
