"""Selectors for an element that are likely to outlive a new build of its site: no hashes, no positions."""

import re
from functools import lru_cache

from ..data.content.subtrees import Subtrees
from ..data.nodes import HEADING_TAGS, TEXT

NAMING_ATTRIBUTES = ("role", "itemprop", "data-testid")
BOILERPLATE_TAGS = ("nav", "aside", "footer", "form")
_LANDMARKS = frozenset({"body", "main", "article", "header", "h1", *BOILERPLATE_TAGS})
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]{0,59}", re.ASCII)
_TAG = re.compile(r"[a-z][a-z0-9-]*")
# Emotion, styled-components, styled-jsx, Svelte, Astro, JSS and Angular.
_TOOL = re.compile(r"(?:css|sc|jsx|svelte|astro|emotion|ng-tns)-|jss\d|_ng")
# Words, in camel case or capitals, and at most a small number: `sect1`, `navBar`, `TOC`.
_WORDS = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+)?\d{0,2}")
_CAMEL = re.compile(r"[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})+\d?")
_UNSPEAKABLE = re.compile(r"[^aeiouy\d]{6}", re.IGNORECASE)
_MODULE = re.compile(r"([A-Za-z][\w-]*__)[\w-]{5,8}|(_[A-Za-z]{3,}_)[a-z0-9]{5}_\d+", re.ASCII)
_PLAIN = re.compile("[a-z-]+")
_BOILERPLATE = re.compile(
    r"(?:^|[^a-z])(?:ads?|advert\w*|banner|breadcrumbs?|comments?|consent|cookies?|footer|menu|nav\w*|newsletter"
    r"|pager|pagination|popup|promo\w*|recommend\w*|related|share|sharing|sidebar|signup|social|sponsor\w*"
    r"|subscri\w*|teasers?|widgets?|(?:up|cross)-?sells?)(?:$|[^a-z])"
)
_STEPS = 4  # of a path from a named ancestor


@lru_cache(8192)
def is_stable(name: str) -> bool:
    """Whether a class or id reads as a person's choice, and not as a tool's hash or a record's number."""
    if not _IDENTIFIER.fullmatch(name) or _TOOL.match(name):
        return False
    pieces = re.split("[-_]", name)
    return all(
        (_WORDS.fullmatch(one) or _CAMEL.fullmatch(one)) and not _UNSPEAKABLE.search(one) for one in pieces
    )


@lru_cache(8192)
def class_names(classes: str) -> tuple[str, ...]:
    """A selector for each stable class. Of a CSS module's `Post_body__x7Kq2`, the stem is stable."""
    found = []
    for name in classes.split():
        module = _MODULE.fullmatch(name)
        stem = module and (module[1] or module[2])
        # BEM's `card__title` has the same shape, but ends in plain words.
        if stem and is_stable(stem) and not (is_stable(name) and _PLAIN.fullmatch(name, len(stem))):
            found.append(f'[class*="{stem}"]')
        elif is_stable(name):
            found.append(f".{name}")
    return tuple(found)


@lru_cache(8192)
def sounds_like_boilerplate(name: str) -> bool:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", "-", name).lower()
    return name in BOILERPLATE_TAGS or bool(_BOILERPLATE.search(spaced))


def own_names(table: Subtrees, row: int) -> dict[str, float]:
    """The selectors that name an element by itself, each with a cost: the lower, the more it is trusted."""
    tag, attributes = _tag(table, row), table.attributes[row]
    names = {tag: 1.0} if tag in _LANDMARKS or "-" in tag else {}
    for attribute in NAMING_ATTRIBUTES:
        if is_stable(value := attributes.get(attribute, "")):
            names[f'[{attribute}="{value}"]'] = 1.0
    if is_stable(value := attributes.get("id", "")):
        names[f"#{value}"] = 1.1
    for name in class_names(attributes.get("class", ""))[:4]:
        # A number tells of a grid or of spacing, which is the first thing to change.
        names[tag.strip("*") + name] = 2.5 if any(map(str.isdigit, name)) else 1.2
    return names


def selectors_for(table: Subtrees, row: int) -> dict[str, float]:
    """Selectors that match an element, by its own names or by those around it, each with its cost."""
    tag, named = _tag(table, row), own_names(table, row)
    found = dict(named)
    subjects = {name: cost for name, cost in named.items() if name[0] != "#"} | {tag: 2.0}
    path, above = "", table.parent[row]
    for step in range(_STEPS):
        if above <= 0:
            break
        anchors = own_names(table, above)
        for anchor, anchor_cost in anchors.items():
            for subject, cost in subjects.items():
                found.setdefault(f"{anchor} > {path}{subject}", anchor_cost + cost + step)
        if anchors and step:
            break
        path, above = f"{_tag(table, above)} > {path}", table.parent[above]
    if tag in HEADING_TAGS or tag in ("img", "button", "table"):
        found.setdefault(tag, 4.5)
    for child in _elements(table, row)[:3]:
        if table.tag[child] in HEADING_TAGS or table.tag[child] not in ("a", "span", "code"):
            found |= {f"{tag}:has(> {name})": cost + 2.5 for name, cost in own_names(table, child).items()}
    before = table.tree.previous[row]
    while before >= 0 and table.tag[before] == TEXT:
        before = table.tree.previous[before]
    if before >= 0:
        found |= {f"{name} + {tag}": cost + 3.5 for name, cost in own_names(table, int(before)).items()}
    return found


def _tag(table: Subtrees, row: int) -> str:
    return table.tag[row] if _TAG.fullmatch(table.tag[row]) else "*"


def _elements(table: Subtrees, row: int) -> list[int]:
    return [child for child in table.tree.children[row] if table.tag[child] != TEXT]
