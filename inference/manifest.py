"""The record of what became of each input of a batch, from which a killed run resumes."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from ..data.files import write_atomic

MANIFEST_FILE = "manifest.jsonl"


class Record(BaseModel):
    version: Literal[1] = 1
    name: str  # the stem of its files
    source: str
    status: Literal["done", "partial", "failed"]
    reason: str = ""
    files: list[str] = []
    key: str = ""  # digest of the input, weights and options; empty if the result may not be reused


class Manifest:
    """A line is added as each page ends, so a kill loses at most the pages in flight."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / MANIFEST_FILE
        self.records: dict[str, Record] = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            with suppress(ValidationError):  # a line that a kill cut short
                record = Record.model_validate_json(line)
                self.records[record.name] = record

    def finished(self, name: str, key: str) -> Record | None:
        """The record of this very work, if all its files are still there."""
        record = self.records.get(name)
        if record and record.key == key and all((self.path.parent / file).exists() for file in record.files):
            return record
        return None

    def add(self, record: Record) -> None:
        self.records[record.name] = record
        with self.path.open("ab") as file:
            file.write(record.model_dump_json().encode() + b"\n")

    def rewrite(self) -> None:
        """Leave one whole line a page."""
        write_atomic(self.path, "".join(self.records[name].model_dump_json() + "\n" for name in sorted(self.records)))
