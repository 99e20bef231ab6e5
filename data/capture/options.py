"""How a page is captured."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from ..errors import PagecutError
from ..limits import MAX_HEIGHT, MAX_WIDTH

WINDOW_HEIGHT = 768
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


@dataclass(frozen=True)
class CaptureOptions:
    width: int = 1366  # of the browser window, in CSS pixels
    offline: bool = False  # make no request at all
    script: str = ""  # JavaScript to run in the loaded page before it is captured
    scale: float | None = None  # a bare screenshot's pixels to one CSS pixel; None infers it
    picture: bool = True  # False is quicker: the screenshot has only the detail that the network reads
    timeout: float = 60  # seconds for one page, from opening it to its last pixel
    max_height: int | None = None  # keep only this much of a page, and follow endless scroll this far
    allow_hosts: Sequence[str] | None = None  # private addresses that pages may reach, as HOST or HOST:PORT
    folder: Path | None = None  # that a saved HTML page may read; by default its own
    # Stands in for the network: gives the content type and body at a URL, or None.
    replay: Callable[[str], tuple[str, bytes] | None] | None = field(default=None, repr=False)
    # The two that hold secrets stay out of logs.
    storage_state: str | Path | Mapping[str, Any] | None = field(default=None, repr=False)
    headers: Mapping[str, str] | Sequence[str] | None = field(default=None, repr=False)  # or "Name: value"
    viewport: bool = False  # take only what is on the screen now, and scroll nothing
    sheets: bool = False  # also give the text of the page's linked style sheets
    ignore_robots: bool = False  # take the pages of a sitemap or feed even where robots.txt disallows them

    def __post_init__(self) -> None:
        ranges = {"width": (200, MAX_WIDTH), "scale": (0.25, 8), "max_height": (100, MAX_HEIGHT)}
        for name, (low, high) in (*ranges.items(), ("timeout", (1, 3600))):
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise PagecutError(f"{name.replace('_', ' ')} must be from {low} to {high}, not {value}")
        if not all(_HEADER_NAME.fullmatch(name) for name in self.header_values()):
            raise PagecutError("a header must be written as 'Name: value'")
        if isinstance(self.storage_state, str | Path) and not Path(self.storage_state).is_file():
            raise PagecutError(f"{self.storage_state}: no such storage state file")

    def header_values(self) -> dict[str, str]:
        if isinstance(self.headers, Mapping):
            return dict(self.headers)
        lines = (line.partition(":") for line in self.headers or ())
        return {name.strip() if colon else "": value.strip() for name, colon, value in lines}


class CaptureKeywords(TypedDict, total=False):
    """The fields of `CaptureOptions`, for a function that takes `**capture: Unpack[CaptureKeywords]`."""

    width: int
    offline: bool
    script: str
    scale: float | None
    picture: bool
    timeout: float
    max_height: int | None
    allow_hosts: Sequence[str] | None
    folder: Path | None
    replay: Callable[[str], tuple[str, bytes] | None] | None
    storage_state: str | Path | Mapping[str, Any] | None
    headers: Mapping[str, str] | Sequence[str] | None
    viewport: bool
    sheets: bool
    ignore_robots: bool
