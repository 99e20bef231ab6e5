"""The record of what became of each input of a batch, from which a killed run resumes."""

from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from ..data.errors import PagecutError
from ..data.files import write_files
from ..export.names import MANIFEST_FILE
from ..export.upgrade import extracted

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
    facts: dict[str, Any] = Field(default={}, exclude_if=lambda facts: not facts)  # the command's own
    reused: bool = Field(default=False, exclude=True)  # in this run
    note: str = Field(default="", exclude=True)  # why this run gave the page another name


def tidy_manifest(
    folder: Path, changed: Iterable[Record] = (), dropped: Container[str] = ()
) -> dict[str, Record]:
    """Leave one whole line a page, and give them by name. Another run may have added some."""
    path, records = folder / MANIFEST_FILE, {}
    for line in path.read_bytes().splitlines() if path.exists() else ():
        try:
            record = Record.model_validate_json(line)
            records[record.name] = record
        except ValidationError:
            # A kill or a full disk cuts a line short, and a power cut leaves zeros.
            if not _START.startswith(line.partition(b"\0")[0][: len(_START)]):
                raise PagecutError(f"{path}: this pagecut did not write it; name another folder") from None
    if not any(record.facts for record in records.values()):  # `extract` of 0.1.0 kept no manifest
        for name, facts in extracted(folder):
            first = Record(name=name, source=facts["source"], status="done", files=[facts["file"]])
            records.setdefault(name, first).facts = facts
    records = {name: record for name, record in records.items() if name not in dropped}
    records |= {record.name: record for record in changed}
    lines = (records[name].model_dump_json() + "\n" for name in sorted(records))
    write_files(folder, {MANIFEST_FILE: "".join(lines)})
    return records
