"""Telling what kind of input a name or some bytes stand for."""

import codecs
import os
import re
import zlib
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ..datasets import webis
from ..datasets.labels import LABELS_FILE
from ..errors import PagecutError
from ..page import CAPTURE_FILE
from .addresses import as_url, host_of
from .compression import GZIP, opened
from .raw import Kind
from .redaction import without_secrets

STANDARD_INPUT = "standard input"
SUFFIXES: dict[str, Kind] = {
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    **dict.fromkeys((".mhtml", ".mht"), "mhtml"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"), "image"),
    ".warc": "warc",
    ".har": "har",
}
LIST_SUFFIXES = (".txt", ".urls", ".list", ".csv", ".tsv")
ARCHIVES = ("warc", "har")
# Kinds that are told apart only so that the message can name them.
NOT_PAGES: dict[Kind | None, str] = {
    "feed": "is a sitemap or a feed, not a web page; a batch takes the pages that such a file lists",
    "pdf": "is a PDF, not a web page",
    "zip": "is a ZIP or Office file; unpack it, or save a spreadsheet as CSV",
    "json": "is JSON, not a web page; save each page's HTML as a file, or list their addresses",
    "xml": "is XML, but not a web page, a sitemap or a feed",
    "binary": "is not HTML, MHTML or an image, or it is damaged",
    None: "is not HTML, MHTML or an image",
}
_SIGNATURES: dict[Kind, re.Pattern[bytes]] = {
    "image": re.compile(rb"\x89PNG|\xff\xd8\xff|RIFF[\0-\xff]{4}WEBP|GIF8[79]a"),
    "pdf": re.compile(rb"%PDF-"),
    "zip": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "warc": re.compile(rb"WARC/\d"),
    "mhtml": re.compile(rb"(?i)(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?content-type:\s*multipart/related"),
    "feed": re.compile(
        rb"(?s)(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)\s*)*+"
        rb"<(?:\w+:)?(?:rss|feed|RDF|urlset|sitemapindex)[\s>/]"
    ),
    "har": re.compile(rb'\{\s*"log"\s*:'),
    "json": re.compile(rb'(?:\[\s*)?\{\s*"|\[\s*"'),
    "xml": re.compile(rb"(?is)<\?xml(?!.*<(?:html|body|svg|div|p|!doctype html)\b)"),
}
_NO_CONTRADICTION = {("json", "har"), ("xml", "html")}  # a signature, and a suffix that says more
_HTML = re.compile(rb"<(?:!doctype html|!--|[a-z][a-z0-9-]*(?:\s[^<>]*)?/?>)", re.IGNORECASE)
_HEAD = 16_384  # bytes that are enough to tell the kinds apart


def place_of(source: str | Path) -> str | Path:
    """A path, or a URL with its scheme. A file that exists wins over a site of the same name."""
    if isinstance(source, Path):
        return source
    if not source.strip() or "\0" in source:
        raise PagecutError("an input's name is empty, or holds a null character")
    url = as_url(source)
    if url is None or ("://" not in source and os.path.exists(source)):
        return Path(source)
    with suppress(ValueError):
        if (parts := urlsplit(url)).scheme == "file" and "%00" not in url:
            return Path(url2pathname(parts.path))
    if not host_of(url):
        raise PagecutError(f"{name_of(source)}: not a valid address")
    return url


def path_of(source: str | Path | bytes) -> Path | None:
    """The file or folder that `source` names, if it names one."""
    if isinstance(source, bytes) or (isinstance(source, str) and source.startswith(("http://", "https://"))):
        return None
    with suppress(PagecutError):
        return place if isinstance(place := place_of(source), Path) else None


def name_of(source: str | Path | bytes) -> str:
    """How results and messages refer to an input: as it was named, but without secrets."""
    if isinstance(source, bytes):
        return STANDARD_INPUT
    text = str(source)
    url = as_url(text) or text  # one that is mistyped holds the same secrets
    shown = without_secrets(url) if isinstance(source, str) and ("://" in url or "=" in url) else url
    return text if shown == url or os.path.exists(text) else shown


def suffix_of(source: Path | bytes) -> str:
    return Path(source.name.lower().removesuffix(".gz")).suffix if isinstance(source, Path) else ""


def head_of(source: Path | bytes) -> bytes:
    """How a file starts, past any gzip, byte-order mark and white space."""
    with opened(source) as file:
        head = file.read(_HEAD)
    with suppress(zlib.error):
        head = zlib.decompressobj(31).decompress(head, _HEAD) if head.startswith(GZIP) else head
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        head = head.decode("utf-16", "ignore").encode()
    return head.removeprefix(codecs.BOM_UTF8).lstrip()


def kind_of(source: Path | bytes) -> Kind | None:
    """What a file holds; None for plain text. Its first bytes count for more than its suffix."""
    head, suffix = head_of(source), suffix_of(source)
    by_suffix = SUFFIXES.get(suffix)
    for kind, signature in _SIGNATURES.items():
        if signature.match(head) and (kind, by_suffix) not in _NO_CONTRADICTION:
            return kind
    if head.startswith(b"<") and by_suffix != "image" and _HTML.search(head):
        return "html"
    unreadable = head.startswith(GZIP) or (b"\0" in head[:512] and suffix not in LIST_SUFFIXES)
    if unreadable and by_suffix not in ("image", "warc"):
        return "binary"
    return by_suffix or ("html" if suffix not in LIST_SUFFIXES and _HTML.search(head) else None)


def is_archive(path: Path) -> bool:
    """Whether `path` is a WARC or HAR file; by its name, if it cannot be read."""
    with suppress(OSError):
        if path.is_file():
            return kind_of(path) in ARCHIVES
    return SUFFIXES.get(suffix_of(path)) in ARCHIVES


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
