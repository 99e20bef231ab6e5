"""The work on one page of a batch, which is the same on a thread and on a Ray actor."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from ..data.errors import PagecutError, first_problem
from ..data.sources.kinds import kind_of, place_of, saved_page_in
from ..data.sources.listing import Input
from ..export.formats import Exporter
from ..inference.segmenter import Segmenter
from .manifest import Record, digest

# The ways in which HTML can load something else. One that is found in mere text only costs a repeat.
_LOADS = re.compile(
    rb"<(?:script|link|object|use|image|feimage)\b|(?:src|srcset|srcdoc|poster|background)\s*=|url\("
    rb"|@import|image-set|refresh|\son\w+\s*=|\0",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Task:
    item: Input
    key: str = ""  # digest of the input and the settings; empty if the input cannot be read beforehand
    frozen: bool = False  # whether `key` covers everything that the page is made from
    host: str = ""  # of a URL

    @classmethod
    def of(cls, item: Input, settings: str) -> Self:
        known = [settings.encode(), os.fsencode(item.label)]
        with suppress(PagecutError, OSError):  # loading the page will report it
            place = item.source if isinstance(item.source, bytes) else place_of(item.source)
            if isinstance(place, str):
                return cls(item, digest([*known, os.fsencode(place)]), host=urlsplit(place).hostname or "")
            if isinstance(place, Path) and place.is_dir():
                known += [file.read_bytes() for file in sorted(place.iterdir()) if file.is_file()]
                if not (place := saved_page_in(place)):
                    return cls(item, digest(known), frozen=True)
            if isinstance(place, bytes) or place.is_file():  # a pipe can be read only once
                content = place if isinstance(place, bytes) else place.read_bytes()
                return cls(
                    item, digest([*known, content]), kind_of(place) != "html" or not _LOADS.search(content)
                )
        return cls(item)


@dataclass(frozen=True)
class Outcome:
    record: Record
    files: dict[str, bytes] = field(default_factory=dict)  # by name, still to be saved

    @classmethod
    def failure(cls, task: Task, reason: str) -> Self:
        return cls(Record(name=task.item.name, source=_text(task.item.label), reason=_text(reason)))


def run(task: Task, segmenter: Segmenter, exporter: Exporter) -> Outcome:
    """Load, segment and render one page. Whatever goes wrong with it fails it alone."""
    item = task.item
    try:
        result = segmenter.segment(item.source)
        made = exporter.files(item.name, result)
        files = {
            name: content.encode() if isinstance(content, str) else content for name, content in made.items()
        }
        record = Record(
            name=item.name,
            source=_text(item.label),
            status="partial" if result.warnings else "done",
            reason="; ".join(result.warnings),
            files=list(files),
            key=task.key,
            checksum=digest(files.values()),
        )
    except PagecutError as error:
        return Outcome.failure(task, str(error).removeprefix(f"{item.label}: "))
    except Exception as error:
        return Outcome.failure(task, f"{type(error).__name__}: {first_problem(error)}")
    return Outcome(record, files)


def _text(text: str) -> str:
    """A file's name need not be Unicode, and JSON must be."""
    return text.encode(errors="replace").decode()
