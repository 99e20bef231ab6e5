"""Telling what kind of input a name or some bytes stand for."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ..datasets import webis
from ..datasets.labels import LABELS_FILE
from ..errors import PagecutError
from ..page import CAPTURE_FILE
from .addresses import as_url, without_secrets
from .raw import Kind

STANDARD_INPUT = "standard input"
SUFFIXES: dict[str, Kind] = {
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    **dict.fromkeys((".mhtml", ".mht"), "mhtml"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"), "image"),
}
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|RIFF....WEBP|GIF8[79]a", re.DOTALL)
_MHTML = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?content-type:\s*multipart/related", re.IGNORECASE)
_HTML = re.compile(rb"<(?:!doctype html|!--|[a-z][a-z0-9-]*(?:\s[^<>]*)?/?>)", re.IGNORECASE)
_HEAD = 8192  # bytes that are enough to tell the kinds apart


def place_of(source: str | Path) -> str | Path:
    """A path, or a URL with its scheme. A file that exists wins over a site of the same name."""
    if isinstance(source, Path):
        return source
    if not source.strip():
        raise PagecutError("an input's name is empty")
    url = as_url(source)
    if url is None or ("://" not in source and os.path.exists(source)):
        return Path(source)
    try:
        parts = urlsplit(url)
        if parts.scheme == "file":
            return Path(url2pathname(parts.path))
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("it must start with http:// or https:// and name a host")
    except ValueError as error:
        raise PagecutError(f"{without_secrets(url)}: not a valid address") from error
    return url


def name_of(source: str | Path | bytes) -> str:
    """How results and messages refer to an input: as it was named, but without secrets."""
    if isinstance(source, bytes):
        return STANDARD_INPUT
    url = as_url(source) if isinstance(source, str) else None
    return without_secrets(url) if url and without_secrets(url) != url else str(source)


def kind_of(source: Path | bytes) -> Kind | None:
    """What a file holds. Its first bytes count for more than its suffix, which is often wrong or absent."""
    if isinstance(source, bytes):
        head, suffix = source[:_HEAD], ""
    else:
        with source.open("rb") as file:
            head, suffix = file.read(_HEAD), source.suffix.lower()
    if _IMAGE.match(head):
        return "image"
    if _MHTML.match(head.removeprefix(b"\xef\xbb\xbf").lstrip()):
        return "mhtml"
    if suffix in SUFFIXES:
        return SUFFIXES[suffix]
    return "html" if not head.startswith((b"%PDF", b"PK", b"\x1f\x8b")) and _HTML.search(head) else None


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".warc", ".warc.gz"))


def is_page_folder(folder: Path) -> bool:
    """Whether `folder` is one page (a capture, a labelled page or a Webis page) and not a set of them."""
    labelled = (folder / LABELS_FILE).exists() and saved_page_in(folder)
    return bool(labelled) or is_capture(folder)


def is_capture(folder: Path) -> bool:
    return (folder / CAPTURE_FILE).exists() or webis.is_page_folder(folder)


def saved_page_in(folder: Path) -> Path | None:
    """The page or screenshot of a labelled folder."""
    paths = (folder / name for name in ("page.mhtml", "page.html", "screenshot.png"))
    return next((path for path in paths if path.exists()), None)
