"""Saved pages: bringing them into a form that Chromium opens, and finding the address they came from."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.parsers import expat

from ..errors import PagecutError
from . import mhtml
from .addresses import COPY_PREFIX
from .compression import GZIP, opened, unpacked
from .kinds import SUFFIXES, head_of
from .raw import Kind, RawPage

_MAX_RENDERED = 1_000_000_000  # bytes of a file that only the browser reads; one may hold its pictures
# As MHTML, a browser's "save page" and SingleFile note it.
_ORIGIN = re.compile(
    rb"(?:^(?:Snapshot-)?Content-Location:|saved from url=\(\d+\)|with SingleFile\s+url:)\s*(https?://\S+)",
    re.MULTILINE,
)


def read_saved(page: RawPage, place: Path | bytes) -> None:
    """Fill in the HTML of a saved page."""
    content = _filled(unpacked(place))
    if page.kind == "mhtml":
        content = mhtml.normalised(content)
    url = _origin_of(content)
    page.fill(url, *(mhtml.page_of(content) if page.kind == "mhtml" else ("", content)))
    if page.kind != "mhtml" or not url:
        page.base = place.resolve().as_uri() if isinstance(place, Path) else ""


def html_stand_in(path: Path) -> bytes | None:
    """What Chromium must get for an HTML file that it would not read as it is, or None."""
    suffix = path.suffix.lower()
    if SUFFIXES.get(suffix) != "html" or _start_of(path).startswith(GZIP):
        return _content_of(path)
    return path.read_bytes() if suffix == ".xhtml" and not _is_xhtml(path.read_bytes()) else None


@contextmanager
def openable(source: Path | bytes, kind: Kind) -> Iterator[tuple[Path, str]]:
    """A file that Chromium takes for `kind`, and the page's own address if it says so.

    An HTML file stays in its folder, with its style sheets. An archive may be opened as a copy.
    """
    start = _filled(_start_of(source))
    if isinstance(source, Path):
        named = SUFFIXES.get(source.resolve().suffix.lower()) == "mhtml"
        if (named and mhtml.is_as_chromium_wants(start)) if kind == "mhtml" else not named:
            if start.startswith(GZIP):
                _filled(unpacked(source))  # to fail here, and not inside the browser
            yield source, _origin_of(source)
            return
    content = _content_of(source)
    with TemporaryDirectory(prefix=COPY_PREFIX) as folder:
        copy = Path(folder, f"page.{kind}")
        copy.write_bytes(mhtml.normalised(content) if kind == "mhtml" else content)
        yield copy, _origin_of(copy)


def _origin_of(source: Path | bytes) -> str:
    """The address that a saved page says it came from, or ""."""
    match = _ORIGIN.search(head_of(source))
    return match[1].decode(errors="replace") if match else ""


def _start_of(source: Path | bytes) -> bytes:
    with opened(source) as file:
        return file.read(16_384)


def _content_of(source: Path | bytes) -> bytes:
    return unpacked(source, None if _start_of(source).startswith(GZIP) else _MAX_RENDERED)


def _filled(content: bytes) -> bytes:
    if not content.strip():
        raise PagecutError("is empty")
    return content


def _is_xhtml(content: bytes) -> bool:
    """Chromium reads `.xhtml` as XML, and shows it only as far as its first slip."""
    try:
        expat.ParserCreate(namespace_separator=" ").Parse(content, True)
    except (expat.ExpatError, ValueError, LookupError):
        return False
    return b"http://www.w3.org/1999/xhtml" in head_of(content)
