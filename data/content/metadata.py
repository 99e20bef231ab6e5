"""What a page says about itself, read one way from raw HTML and from a rendered page."""

import re
from html import escape
from itertools import chain

from pydantic import BaseModel

from ..nodes import FRAME_TAGS, TEXT, Nodes
from ..sources.addresses import absolute, host_of
from .bylines import author
from .clues import Clues
from .dates import published
from .document import Document
from .media import live_address

_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?(?![a-z\d])", re.IGNORECASE)
_READ = frozenset({"class", "id", "name", "property", "http-equiv", "itemprop", "content", "datetime"})
_READ |= {"rel", "href", "lang", "type", "title", "hidden", "open"}


class Metadata(BaseModel):
    """What the page says about itself. What it does not say is ""."""

    author: str = ""  # several are joined by "; "
    published: str = ""  # YYYY-MM-DD
    language: str = ""  # a BCP 47 tag
    description: str = ""
    canonical: str = ""


def read_metadata(document: Document) -> Metadata:
    clues = Clues(document)
    language, canonical = _language(clues), _canonical(clues)
    descriptions = clues.meta(
        "og:description description twitter:description dc.description dcterms.abstract"
    )
    return Metadata(
        author=author(clues),
        published=published(clues, canonical or (document.url if host_of(document.url) else ""), language),
        language=language,
        description=next(iter(descriptions or clues.first_linked("description")), ""),
        canonical=canonical,
    )


def rendered_metadata(nodes: Nodes, url: str, title: str) -> Metadata:
    return read_metadata(Document(_markup(nodes, title), url))


def _language(clues: Clues) -> str:
    declared = chain(
        (clues.document.attribute("html", name) for name in ("lang", "xml:lang")),
        clues.meta("content-language og:locale dc.language dcterms.language language"),
        clues.first_linked("inLanguage"),
        [clues.document.attribute("body", "lang")],
    )
    for match in filter(None, map(_LANGUAGE.match, declared)):
        language, script, region = match.groups("")
        return "-".join(filter(None, (language.lower(), script.title(), region.upper())))
    return ""


def _canonical(clues: Clues) -> str:
    document = clues.document
    declared = chain(
        [document.attribute('link[rel~="canonical" i]', "href")],
        clues.meta("og:url twitter:url"),
        clues.first_linked("url"),
    )
    # A saved page has no address of its own, but one of these may give it.
    declared = list(filter(None, declared))
    base = next(filter(host_of, [document.base, *declared]), "https:")
    return next(filter(host_of, (live_address(absolute(base, one)) for one in declared)), "")


def _markup(nodes: Nodes, title: str) -> str:
    """The page's own document as HTML again, without what it shows in frames."""
    written: list[str] = []
    opened: list[tuple[int, str]] = []  # the row at which each open element ends, and its end tag
    row, ends = 0, nodes.tree.end.tolist()
    while row < len(nodes):
        while opened and opened[-1][0] <= row:
            written.append(opened.pop()[1])
        tag, attributes = nodes.tag[row], nodes.attributes[row]
        if tag == TEXT:
            written.append(escape(nodes.text[row], quote=False))
        elif tag in FRAME_TAGS or tag.startswith("::"):
            row = ends[row] - 1
        elif tag == "script":
            if attributes.get("type", "").lower().startswith("application/ld+json"):
                source = attributes.get("content", "").replace("<", "\\u003c")
                written.append(f'<script type="application/ld+json">{source}</script>')
        else:
            pairs = "".join(
                f' {name}="{escape(value)}"' for name, value in attributes.items() if name in _READ
            )
            written.append(f"<{tag}{pairs}>" + (f"<title>{escape(title)}</title>" if tag == "head" else ""))
            opened.append((ends[row], f"</{tag}>"))
        row += 1
    return "".join(written)
