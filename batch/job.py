"""One page of a batch: what is known of it beforehand, and what the work on it gives."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from ..data.errors import PagecutError, first_problem
from ..data.files import Files, digest
from ..data.sources.kinds import kind_of, place_of, saved_page_in
from ..data.sources.listing import Input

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
            if item.record:
                return cls(item, digest([*known, item.record.key]), frozen=True)
            place = item.source if isinstance(item.source, bytes) else place_of(item.source)
            if isinstance(place, str) or item.error:
                return cls(item, digest([*known, os.fsencode(place)]), host=item.host)
            if isinstance(place, Path) and place.is_dir():
                known += [file.read_bytes() for file in sorted(place.iterdir()) if file.is_file()]
                if not (place := saved_page_in(place)):
                    return cls(item, digest(known), frozen=True)
            if isinstance(place, bytes) or place.is_file():  # a pipe can be read only once
                content = place if isinstance(place, bytes) else place.read_bytes()
                frozen = kind_of(place) != "html" or not _LOADS.search(content)
                return cls(item, digest([*known, content]), frozen)
        return cls(item)


@dataclass(frozen=True)
class Output:
    """What the work on a page hands back. Only the runner writes."""

    files: Files = field(default_factory=dict)  # their names start from the input's `name`
    warnings: Sequence[str] = ()
    error: str = ""  # why the page failed
    facts: Mapping[str, Any] = field(default_factory=dict)  # for the page's line of the manifest


Work = Callable[[Input], Output]


def attempt(work: Work, task: Task) -> tuple[Task, Output]:
    """Whatever goes wrong with a page fails it alone."""
    try:
        return task, work(task.item)
    except PagecutError as error:
        return task, Output(error=str(error))
    except Exception as error:
        return task, Output(error=f"{type(error).__name__}: {first_problem(error)}")
