"""A page before it is parsed or rendered."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit

from ..errors import PagecutError
from .addresses import as_url

MAX_BYTES = 50_000_000  # of one page's HTML, after any decompression
HTML_TYPES = ("text/html", "application/xhtml+xml")

Replay = Callable[[str], tuple[str, bytes] | None]  # from a URL to its content type and body


@dataclass(eq=False)
class RawPage:
    source: str  # the input as it was named, without secrets
    place: str | Path | bytes = field(repr=False)  # what the browser opens, should it come to that
    html: bytes = field(default=b"", repr=False)
    content_type: str = ""  # as the server gave it, for its charset
    url: str = ""  # the page's own address, where known
    base: str = ""  # where its relative links start from
    folder: Path | None = None  # of a saved site
    replay: Replay | None = None  # of an archived site
    obstacle: str = ""  # why there is no HTML to apply a rule to


def read_limited(stream: BinaryIO, name: str) -> bytes:
    content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise PagecutError(f"{name}: is larger than the limit of {MAX_BYTES // 10**6} MB")
    return content


def is_html(content_type: str) -> bool:
    return content_type.partition(";")[0].strip().lower() in HTML_TYPES


def host_of(url: str) -> str:
    """The site of a web address: its host without `www.`, and its port if it has one. Otherwise ""."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            return ""
        port = f":{parts.port}" if parts.port not in (None, 80, 443) else ""
    except ValueError:
        return ""
    host = parts.hostname.removeprefix("www.")
    return (f"[{host}]" if ":" in host else host) + port


def site_named(text: str) -> str:
    """The site that a user means by a host, a URL, a folder or a name of their own."""
    if not text.strip():
        raise PagecutError("a site's name is empty")
    if "://" not in text and "/" in text and Path(text).is_dir():
        return str(Path(text).resolve())
    return host_of(as_url(text) or "") or text
