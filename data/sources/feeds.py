"""Sitemaps, their indexes, and RSS and Atom feeds: the addresses that they list."""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from typing import NamedTuple
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, ParseError, iterparse

from ..errors import PagecutError

# Asking every address what it is would fetch each page twice, and spend a link that works once.
_ADDRESS = re.compile(
    r"://[^/?#]*/(?:[^?#]*\.(?:xml|rss|atom|rdf)(?:\.gz)?(?:[?#]|$)"
    r"|(?:[^?#]*/)?(?:[\w-]*sitemap[\w.-]*|(?:feeds?|rss2?|atom)(?:\.\w+|/[^?#]*)?)/?(?:[?#]|$)"
    r"|[^#]*[?&](?:feed=|\w+=(?:rss2?|atom|feed|sitemap)\b))",
    re.IGNORECASE,
)
_BARE_AMPERSAND = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|(&)(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.DOTALL
)
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_MAX_DEPTH = 200


class FeedLink(NamedTuple):
    url: str
    is_sitemap: bool


def looks_like_feed(url: str) -> bool:
    return bool(_ADDRESS.search(url))


def read_feed(content: bytes, base: str = "", content_type: str = "") -> Iterator[FeedLink]:
    """The links in order. Damage is raised after those that come before it."""
    from w3lib.encoding import html_to_unicode

    text = html_to_unicode(content_type, content)[1].lstrip()
    # Many feeds leave an ampersand bare. This also leaves every entity of a document's own unexpanded.
    text = _BARE_AMPERSAND.sub(lambda match: "&amp;" if match[1] else match[0], text)
    bases, inside = [base], 0  # the base of each open element, and the depth of the open entry
    try:
        for event, element in iterparse(StringIO(text), ("start", "end")):
            name = _name(element)
            if event == "start":
                bases.append(_joined(bases[-1], element.get(_XML_BASE, "")))
                # An RSS channel's picture has a `url` too, one level further down.
                entry = name in ("item", "entry") or (name in ("url", "sitemap") and len(bases) == 3)
                inside = inside or (len(bases) if entry else 0)
                if len(bases) > _MAX_DEPTH:
                    raise ParseError("it is nested too deeply")
                continue
            if len(bases) == inside and (link := _link(element)):
                yield FeedLink(_joined(bases[-1], link), name == "sitemap")
            if len(bases) <= inside or not inside:
                element.clear()
                inside = 0
            bases.pop()
    except (ParseError, ValueError) as error:
        raise PagecutError(f"is damaged or cut short ({error})") from error


def _link(entry: Element) -> str:
    links = [child for child in entry if _name(child) in ("loc", "link")]
    written = [child.text or "" for child in links]
    pages = [child for child in links if child.get("rel", "alternate") == "alternate"]
    pages.sort(key=lambda child: "html" not in child.get("type", "html"))
    ids = [child for child in entry if _name(child) == "guid" and child.get("isPermaLink") != "false"]
    permanent = [child.text for child in ids if child.text and "://" in child.text]
    found = (*written, *(child.get("href", "") for child in pages), *permanent)
    return next(filter(None, map(str.strip, found)), "")


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _joined(base: str, link: str) -> str:
    with suppress(ValueError):
        return urljoin(base, link) if link and "://" not in link[:8] else link or base
    return link
