"""The rules of a page's CSS that hide text or change its meaning, which raw HTML does not show."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import get_args

from selectolax.lexbor import LexborNode

from ..data.content.document import Document
from ..data.files import digest
from ..data.traits import Trait, declared_traits
from .rule import Style, TraitName, is_selector

BITS: dict[TraitName, int] = {name: int(Trait[name.upper()]) for name in get_args(TraitName)}
_WATCHED: tuple[TraitName, ...] = ("hidden", "struck", "raised", "lowered", "lines", "icon_font")
_MAY_MATTER = re.compile(
    r"none|hidden|collapse|opacity|clip|absolute|fixed|scale\(0|transparent|font|line-through|vertical-align"
    r"|white-space",
    re.IGNORECASE,
)
_NO_SYNTAX = re.compile(r"""/\*.*?(?:\*/|$)|url\([^()]*\)|["'][{}]["']""", re.DOTALL)
_BRACE = re.compile("([{}])")
_COMMA = re.compile(r"(?:[^,(]|\((?:[^()]|\([^()]*\))*\))+")  # what lies between those of a selector list
_NO_TEXT = re.compile(r"::|:(?:before|after|first-l)")
_ARGUMENT = re.compile(r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]")
_NAME = re.compile(r"[.#](?:\\.|[\w-])+")
_WIDTH = re.compile(r"\(\s*(?:(min|max)-(?:device-)?width\s*:|width\s*([<>])=?)\s*(\d+\.?\d*)(px|r?em)")


@lru_cache(128)
def styles_in(css: str, width: int) -> frozenset[Style]:
    """What a style sheet declares for a window of this width. Whether the cascade obeys, samples tell."""
    found = set()
    for selectors, declarations in _blocks(css, width):
        traits = declared_traits(declarations) if _MAY_MATTER.search(declarations) else 0
        traits |= BITS["hidden"] if traits & int(Trait.ILLEGIBLE) else 0
        for trait in _WATCHED if traits else ():
            for one in _COMMA.findall(re.sub(":focus-(within|visible)", ":focus", selectors)):
                if traits & BITS[trait] and not _NO_TEXT.search(one):
                    found.add(Style(trait, " ".join(one.replace("&", "*").split())))
    return frozenset(found)


def _blocks(css: str, width: int) -> Iterator[tuple[str, str]]:
    """Each selector list with its declarations."""
    opened = [("", True)]  # the selectors of each open block, and whether its conditions may hold
    pieces = _BRACE.split(_NO_SYNTAX.sub("", css))
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        selectors, holds = opened[-1]
        declarations, _, prelude = text.rpartition(";") if brace == "{" else (text, "", "")
        if selectors and holds and declarations:
            yield selectors, declarations
        if brace == "}":
            opened = opened[:-1] or opened
        elif (prelude := prelude.strip()).startswith("@"):
            opened.append((selectors, holds and _may_hold(prelude.lower(), width)))
        else:
            opened.append((prelude, holds))


def _may_hold(condition: str, width: int) -> bool:
    if not condition.startswith("@media") or "not " in condition:
        return "keyframes" not in condition
    return any(
        "print" not in query
        and all(
            (width >= float(size) * (1 if unit == "px" else 16)) == (bound == "min" or sign == ">")
            for bound, sign, size, unit in _WIDTH.findall(query)
        )
        for query in condition.split(",")
    )


def own_styles(document: Document, width: int) -> set[Style]:
    return set().union(*(styles_in(css, width) for css in document.styles))


def sheets_of(document: Document) -> dict[str, str]:
    """For each linked style sheet, a digest of its file's name and one of its query."""
    links = document.select(['link[rel~="stylesheet" i][href]:not([media="print"])'])
    # An MHTML file links what were the page's own styles, under new names each time.
    addresses = (link.attrs.sget("href") for link in links)
    return dict(_sheet(address) for address in addresses if not address.startswith("cid:"))


@lru_cache(4096)
def _sheet(address: str) -> tuple[str, str]:
    path, _, query = address.partition("?")
    return digest([path.rpartition("/")[2]])[:8], digest([query])[:8]


def within_reach(styles: Iterable[Style], roots: list[LexborNode]) -> list[Style]:
    """Those of `styles` whose classes and ids are all found in the `roots` or above them: a few of many."""
    elements = [element for root in roots for element in root.css("[class], [id]")]
    for root in roots:
        while (root := root.parent) and root.is_element_node:
            elements.append(root)
    names = {f"#{element.id}" for element in elements}
    names.update(f".{name}" for name in " ".join(one.attrs.sget("class") for one in elements).split())
    return [style for style in styles if _names_in(style.selector) <= names and is_selector(style.selector)]


@lru_cache(1 << 15)
def _names_in(selector: str) -> frozenset[str]:
    """The classes and ids that a matching element and its ancestors must have between them."""
    line = re.split("[+~]", _ARGUMENT.sub("", selector))[-1]
    return frozenset(name.replace("\\", "") for name in _NAME.findall(line) if not re.search(r"\\\d", name))
