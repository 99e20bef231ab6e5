"""A page before it is parsed or rendered."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal

from ..errors import PagecutError, first_problem
from .addresses import as_url, host_of
from .redaction import concealer, without_secrets

MAX_BYTES = 50_000_000  # of one page's HTML, after any decompression
HTML_TYPES = ("text/html", "application/xhtml+xml")

Kind = Literal[
    "html", "mhtml", "image", "capture", "warc", "har", "feed", "pdf", "zip", "json", "xml", "binary"
]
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
    kind: Kind = "html"
    named_by: str | None = field(default=None, repr=False)  # as in `Input`

    def fill(self, url: str, content_type: str, html: bytes) -> None:
        """Take the HTML that was found at `url`, without the secrets of that address or the one asked for."""
        asked = self.place if isinstance(self.place, str) else url
        for conceal in filter(None, map(concealer, dict.fromkeys((url, asked)))):
            html = conceal(html.decode("latin-1")).encode("latin-1")
        self.html = html
        self.url = self.base = without_secrets(url)
        self.content_type = content_type


@contextmanager
def about(name: str) -> Iterator[None]:
    """Start the message of whatever goes wrong with the input's name."""
    try:
        yield
    except OSError as error:
        cause = "no such file" if isinstance(error, FileNotFoundError) else first_problem(error)
        raise PagecutError(f"{name}: {cause}") from error
    except PagecutError as error:
        if str(error).startswith(f"{name}: "):
            raise
        raise PagecutError(f"{name}: {error}") from error


def check_size(size: int, limit: int | None = None) -> None:
    if size > (limit := limit or MAX_BYTES):
        raise PagecutError(f"is larger than the limit of {limit // 10**6} MB")


def read_limited(stream: IO[bytes], limit: int | None = None) -> bytes:
    content = bytearray()
    while chunk := stream.read(1 << 20):
        content += chunk
        check_size(len(content), limit)
    return bytes(content)


def is_html(content_type: str) -> bool:
    return content_type.partition(";")[0].strip().lower() in HTML_TYPES


def site_named(text: str) -> str:
    """The site that a user means by a host, a URL, a folder or a name of their own."""
    if not text.strip():
        raise PagecutError("a site's name is empty")
    if "://" not in text and "/" in text and Path(text).is_dir():
        return str(Path(text).resolve())
    return host_of(as_url(text) or "") or text
