"""Saved pages: bringing them into a form that Chromium opens, and finding the address they came from."""

import email
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import PagecutError
from .addresses import without_secrets
from .kinds import SUFFIXES
from .raw import Kind, RawPage, read_limited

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


def read_saved(page: RawPage, place: Path | bytes) -> None:
    """Fill in the HTML of a saved page."""
    with place.open("rb") if isinstance(place, Path) else BytesIO(place) as file:
        page.html = read_limited(file)
    page.url = origin_of(page.html)
    if page.kind == "mhtml":
        archive = email.message_from_bytes(page.html.removeprefix(b"\xef\xbb\xbf").lstrip())
        part = next((part for part in archive.walk() if part.get_content_type() == "text/html"), None)
        if part is None or not isinstance(html := part.get_payload(decode=True), bytes):
            raise PagecutError("this MHTML file holds no page")
        page.html, page.content_type, page.base = html, str(part["content-type"]), page.url
    page.base = page.base or (place.resolve().as_uri() if isinstance(place, Path) else "")


def html_stand_in(path: Path) -> bytes | None:
    """What Chromium must get for an HTML file that it would not take for one, or None."""
    return None if SUFFIXES.get(path.suffix.lower()) == "html" else path.read_bytes()


@contextmanager
def openable(source: Path | bytes, kind: Kind) -> Iterator[tuple[Path, str]]:
    """A file that Chromium takes for `kind`, and the page's own address if it says so.

    Chromium goes by the suffix, and wants MHTML with CRLF line ends. Other pages are opened as a copy.
    """
    if isinstance(source, Path):
        with source.open("rb") as file:
            head = file.read(_HEAD)
    else:
        head = source[:_HEAD]
    if not head.strip():
        raise PagecutError("is empty")
    url = origin_of(head)
    bare_lines = kind == "mhtml" and not head.partition(b"\n")[0].endswith(b"\r")
    padded = kind == "mhtml" and not head[:1].isalpha()
    suffix = source.resolve().suffix.lower() if isinstance(source, Path) else ""
    named = (SUFFIXES.get(suffix) == "mhtml") == (kind == "mhtml")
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
