"""The record of what became of each input of a batch, from which a killed run resumes."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from ..data.files import write_atomic

MANIFEST_FILE = "manifest.jsonl"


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

    def finished(self, name: str, key: str) -> Record | None:
        """The record of this very work, if its files are still as it left them."""
        record = self.records.get(name)
        if record and key and record.key == key and record.status != "failed":
            with suppress(OSError):
                if digest((self.path.parent / file).read_bytes() for file in record.files) == record.checksum:
                    return record
        return None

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
            with suppress(ValidationError):  # a line that a kill or a full disk cut short
                record = Record.model_validate_json(line)
                records[record.name] = record
        return records


def _line(record: Record) -> str:
    return record.model_dump_json() + "\n"
