"""One page of a run, and the name that its results get."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from .addresses import as_url, host_of
from .archives import ArchivedPage
from .kinds import is_page_folder, name_of, path_of, saved_page_in
from .redaction import without_secrets

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]+')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # reserved on Windows
_NAME_BYTES = 180  # leaves room for a number and a format's suffix within the usual 255


@dataclass(frozen=True)
class Input:
    """Load the input itself: `source` alone lacks what the page may and may not read."""

    source: str | Path | bytes = field(repr=False)
    name: str = ""  # a file stem that no other input of the run has
    folder: Path | None = None  # that the user named, and that a saved page in it may read
    record: ArchivedPage | None = None
    error: str = ""  # why it cannot be loaded, where listing it has shown that
    # For an address that is not the user's own: the one that they named and that led to it, or "".
    named_by: str | None = field(default=None, repr=False)

    @property
    def label(self) -> str:
        """The input as messages and manifests may show it."""
        return self.record.name if self.record else name_of(self.source)

    @property
    def host(self) -> str:
        """The site that loading it asks, or ""."""
        remote = isinstance(self.source, str) and not (self.record or self.error or path_of(self.source))
        return host_of(as_url(str(self.source)) or "") if remote else ""


def page_folder_of(source: str | Path | bytes) -> Path | None:
    """The folder that is the page at `source`, whether that names the folder or the saved page in it."""
    if not (path := path_of(source)):
        return None
    path = Path(os.path.abspath(path))
    with suppress(OSError):  # loading the page will report it
        folder = path.parent if path == saved_page_in(path.parent) else path
        return folder if is_page_folder(folder) else None


def stem_of(source: str | Path | bytes) -> str:
    if isinstance(source, bytes):
        return "stdin"
    if path := page_folder_of(source) or path_of(source):
        path = Path(os.path.abspath(path if os.path.exists(path) else name_of(source)))
        stem = path.name if os.path.isdir(path) else Path(re.sub(r"(?i)\.gz$", "", path.name)).stem
    else:
        address = without_secrets(as_url(str(source)) or "").partition("://")[2]
        stem = re.sub(r"[^\w.-]+", "-", unquote(address)).strip("-")
    stem = _UNSAFE.sub("-", stem).encode()[:_NAME_BYTES].decode(errors="ignore").strip(". ") or "page"
    return f"_{stem}" if _DEVICE.fullmatch(stem) else stem


def named_apart(items: Iterable[Input], stems: Iterable[str]) -> Iterator[Input]:
    """Number the inputs whose name is taken. No number makes a name that is among `stems`."""
    reserved, taken = set(map(_fold, stems)), Counter[str]()
    for item in items:
        name, key = item.name, _fold(item.name)
        while taken[_fold(name)] or (name != item.name and _fold(name) in reserved):
            taken[key] += 1
            name = f"{item.name}-{taken[key]}"
        taken[_fold(name)] = 1
        yield replace(item, name=name)


def _fold(name: str) -> str:
    """What a file system that ignores case and accent forms takes `name` for."""
    return unicodedata.normalize("NFC", name).casefold()
