"""A page's HTML as the server sent it, parsed as a browser would, without what can never be seen."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from ..attributes import SCRIPTED
from ..errors import PagecutError
from ..limits import MAX_DEPTH, MAX_NODES
from ..sources.addresses import absolute
from .folds import MAY_FOLD, targets_of

_UNSEEN = (
    "script, style, noscript, template:not([shadowrootmode]), datalist, noembed, "
    "noframes, rp, annotation-xml, dialog:not([open])"
)
_HIDDEN = '[hidden], [style*="display:none" i], [style*="display: none" i]'
_OPAQUE = "svg, select, textarea, iframe, video, audio, canvas, object, template"
_CONTROLS = 'a[href*="#"], [aria-controls], [data-target], [data-bs-target]'
_CONTROLS += "".join(f", [{name}]" for name in SCRIPTED)
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{2}")  # Thai, Japanese and Chinese
_NESTING = re.compile(
    r"<(/?)(div|span|section|article|aside|main|nav|header|footer|blockquote|center|[uod]l|font|[biu])[\s>]",
    re.I,
)
_FEW_TAGS = 10_000


def _check_size(html: str) -> None:
    """Refuse before parsing, whose time grows as the square of the depth. `Subtrees` is exact."""
    if (tags := html.count("<")) > 4 * MAX_NODES:
        raise PagecutError(f"more than the limit of {MAX_NODES:,} nodes")
    opened: Counter[str] = Counter()
    for match in _NESTING.finditer(html) if tags > _FEW_TAGS else ():
        name = match[2].lower()
        opened[name] = max(opened[name] + (-1 if match[1] else 1), 0)
        if opened[name] > 5 * MAX_DEPTH:
            raise PagecutError(f"more than the limit of {MAX_DEPTH:,} levels of nesting")


def count_words(text: str) -> int:
    """Where a script has no spaces, two characters count as a word."""
    return len((text if text.isascii() else _UNSPACED.sub(" x ", text)).split())


def attributes_of(node: LexborNode) -> dict[str, str]:
    return {name: value or "" for name, value in node.attributes.items()}


def _beside(node: LexborNode | None, way: str) -> LexborNode | None:
    """The `prev` or `next` element."""
    while node and (node := getattr(node, way)) and not node.is_element_node:
        pass
    return node


class Document:
    """`url` is where the page's relative links start from."""

    def __init__(self, html: str, url: str = "") -> None:
        _check_size(html)
        self._tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS, scripting=True)
        self.url = url
        self.title = " ".join(title.text().split()) if (title := self._tree.css_first("head title")) else ""
        self.scripts = 0
        self.linked_data: list[str] = []  # the texts of JSON-LD scripts
        self.styles: list[str] = []  # and of style elements
        unseen = self.select([_UNSEEN])
        for node in unseen:
            self._note(node)
        # Backwards, so that a node goes before the one that holds it.
        for node in reversed(unseen):
            if not node.attrs.sget("type").startswith("math/tex"):
                node.decompose()
        for node in reversed(self.select([_OPAQUE])):
            for child in list(node.iter(include_text=True)):
                if child.tag == "title" and node.tag == "svg":
                    node.attrs["title"] = child.text()
                if child.tag != "source":
                    child.decompose()
        for node in reversed(self.select([_HIDDEN])):
            # The root and the body are hidden only until a script has run.
            if node.tag not in ("html", "body") and not self._may_show(node):
                node.decompose()

    def _note(self, node: LexborNode) -> None:
        if node.tag == "style":
            self.styles.append(node.text())
        elif node.tag == "script":
            kind = node.attrs.sget("type").lower()
            self.scripts += "json" not in kind
            self.linked_data += [node.text()] if kind.startswith("application/ld+json") else []

    def _may_show(self, node: LexborNode) -> bool:
        """Whether a hidden element may be a fold or the source of a formula. The reader decides."""
        own = node.attrs
        names = f"{own.sget('role')} {own.sget('id')} {own.sget('class')}".lower()
        if own.sget("hidden") == "until-found" or MAY_FOLD.search(names) or node.css_first("math"):
            return True
        if node.tag == "dd" or (own.sget("id") and own.sget("id") in self._targets):
            return True
        beside = (_beside(node, "prev"), _beside(node, "next") or _beside(node.parent, "next"))
        return any(
            one
            and (one.css_first("button, label, [aria-expanded]") or MAY_FOLD.search(one.attrs.sget("class")))
            for one in beside
        )

    @cached_property
    def _targets(self) -> set[str]:
        return {name for node in self.select([_CONTROLS]) for name in targets_of(attributes_of(node))}

    def select(self, selectors: Iterable[str]) -> list[LexborNode]:
        """The elements that match any of `selectors`, each once, in document order."""
        query = ", ".join(selectors)
        return list({node.mem_id: node for node in self._tree.css(query)}.values()) if query else []

    def has(self, selector: str) -> bool:
        return self._tree.css_first(selector) is not None

    def attribute(self, selector: str, name: str) -> str:
        """An attribute of the first element that matches."""
        node = self._tree.css_first(selector)
        return node.attrs.sget(name).strip() if node else ""

    @cached_property
    def base(self) -> str:
        return absolute(self.url, self.attribute("base[href]", "href")) or self.url

    @cached_property
    def prose(self) -> int:
        """The words of the whole page that are not in links."""
        if not (body := self._tree.body):
            return 0
        linked = " ".join(link.text(separator=" ") for link in body.css("a[href]"))
        return count_words(body.text(separator=" ")) - count_words(linked)
