"""Saved pages: bringing them into a form that Chromium opens, and finding the address they came from."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import PagecutError
from .addresses import without_secrets
from .kinds import SUFFIXES, Kind

_HEAD = 16_384  # bytes
# As MHTML, a browser's "save page" and SingleFile note it.
_ORIGIN = re.compile(
    rb"(?:^(?:Snapshot-)?Content-Location:|saved from url=\(\d+\)|with SingleFile\s+url:)\s*(https?://\S+)",
    re.MULTILINE,
)


def origin_of(content: bytes) -> str:
    """The address that a saved page says it came from, or ""."""
    match = _ORIGIN.search(content[:_HEAD])
    return without_secrets(match[1].decode(errors="replace")) if match else ""


@contextmanager
def openable(source: Path | bytes, kind: Kind, name: str) -> Iterator[tuple[Path, str]]:
    """A file that Chromium takes for `kind`, and the page's own address if it says so.

    Chromium goes by the suffix, and wants MHTML with CRLF line ends. Other pages are opened as a copy.
    """
    if isinstance(source, Path):
        with source.open("rb") as file:
            head = file.read(_HEAD)
    else:
        head = source[:_HEAD]
    if not head.strip():
        raise PagecutError(f"{name}: is empty")
    url = origin_of(head)
    bare_lines = kind == "mhtml" and not head.partition(b"\n")[0].endswith(b"\r")
    padded = kind == "mhtml" and not head[:1].isalpha()
    named = isinstance(source, Path) and SUFFIXES.get(source.resolve().suffix.lower()) == kind
    if isinstance(source, Path) and named and not bare_lines and not padded:
        yield source, url
        return
    content = source.read_bytes() if isinstance(source, Path) else source
    if padded:
        content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    with TemporaryDirectory(prefix="pagecut-") as folder:
        copy = Path(folder, f"page.{kind}")
        copy.write_bytes(re.sub(rb"\r?\n", b"\r\n", content) if bare_lines else content)
        yield copy, url
