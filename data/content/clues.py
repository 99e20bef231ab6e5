"""Where a page tells about itself: its meta elements, its JSON-LD, and what stands around its headline."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from html import unescape
from typing import Any

from selectolax.lexbor import LexborNode

from .document import Document
from .survey import printable

_WORK = re.compile(r"Article|Posting|Recipe|Report|Review$|Question|HowTo|Blog$")
_PAGE = re.compile(r"Page$|CreativeWork")
# Names of the parts of a page that speak of other people and other pages.
_ELSEWHERE = re.compile(
    r"(?:^|[\s_-])(?:comments?(?:list)?|kommentare?|related|recommend\w*|recent|popular|teasers?|sidebar|widget)"
    r"(?![a-z])",
    re.IGNORECASE,
)


def tidy(text: str) -> str:
    """One line of words. Publishing systems often escape a value twice, or leave its tags in."""
    text = re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), text)
    return " ".join(printable(re.sub(r"</?(?:p|br|b|i|a|em|strong|span|div)\b[^<>]*>", " ", text)).split())


class Clues:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._meta: dict[str, list[str]] = {}
        for node in document.select(["meta[content]"]):
            given = node.attributes
            for name in {(given.get(key) or "").lower() for key in ("name", "property", "http-equiv")}:
                self._meta.setdefault(name, []).append(given["content"] or "")

    def meta(self, names: str) -> list[str]:
        """The values of the meta elements with one of some names, in the order of the names."""
        return [value for name in names.split() for one in self._meta.get(name, ()) if (value := tidy(one))]

    def meta_like(self, pattern: re.Pattern[str]) -> list[str]:
        return self.meta(" ".join(filter(pattern.search, self._meta)))

    @cached_property
    def _things(self) -> list[dict[str, Any]]:
        """The things that the JSON-LD is about, but not those that it merely lists or cites."""
        waiting: list[Any] = []
        for source in self.document.linked_data:
            try:
                waiting.append(json.loads(source, strict=False))
            except (ValueError, RecursionError):
                continue
        things = []
        for thing in waiting:  # which grows
            if isinstance(thing, list):
                waiting += thing
            elif isinstance(thing, dict):
                things.append(thing)
                waiting += [thing.get("@graph"), thing.get("mainEntity")]
        return things

    @cached_property
    def _subjects(self) -> list[dict[str, Any]]:
        """The work that the page shows, and then the page."""
        firsts = (
            next((thing for thing in self._things if any(map(kind.search, _types(thing)))), None)
            for kind in (_WORK, _PAGE)
        )
        return [thing for thing in firsts if thing]

    def linked(self, key: str) -> Iterator[list[str]]:
        """For each of the page's subjects, the values of a property. A thing stands as its name."""
        names = {
            str(thing["@id"]): thing["name"] for thing in self._things if "@id" in thing and "name" in thing
        }
        for subject in self._subjects:
            values = [
                one.get("name") or one.get("@value") or names.get(str(one.get("@id")))
                if isinstance(one, dict)
                else one
                for one in _listed(subject.get(key))
            ]
            yield [tidy(one) for value in values for one in _listed(value) if isinstance(one, str)]

    def first_linked(self, key: str) -> list[str]:
        return [values[0] for values in self.linked(key) if values]

    def own(self, selector: str, most: int = 30) -> Iterator[LexborNode]:
        """Of the first elements that match, those that lie in no comment, teaser or sidebar."""
        return (node for node in self.document.select([selector])[:most] if not self._is_elsewhere(node))

    def _is_elsewhere(self, node: LexborNode | None) -> bool:
        while node is not None and node.mem_id not in self._around_headline and node.tag != "body":
            given = node.attributes
            if node.tag in ("aside", "nav") or _ELSEWHERE.search(f"{given.get('class')} {given.get('id')}"):
                return True
            node = node.parent
        return False

    @cached_property
    def headline(self) -> LexborNode | None:
        """The heading that says what the page's title says, or else the first h1."""
        title = set(re.findall(r"\w+", f"{self.document.title} {' '.join(self.meta('og:title'))}".lower()))

        def rank(node: LexborNode) -> tuple[float, bool]:
            words = re.findall(r"\w+", node.text(separator=" ")[:300].lower())
            shared = [word for word in words if word in title]
            return len("".join(shared)) * (len(shared) >= 0.7 * len(words)), node.tag == "h1"

        best = max(self.document.select(["h1, h2, h3"])[:60], key=rank, default=None)
        return best if best is not None and any(rank(best)) else None

    @cached_property
    def _around_headline(self) -> set[int]:
        found, node = set(), self.headline
        while node is not None:
            found.add(node.mem_id)
            node = node.parent
        return found

    @cached_property
    def lines_near_headline(self) -> list[str]:
        """The texts just after the headline, and then those just before it."""
        return self._lines_beside(after=True, length=700) + self._lines_beside(after=False, length=120)

    def _lines_beside(self, after: bool, length: int) -> list[str]:
        lines, node = [], self.headline
        while node is not None and node.tag != "body" and length > 0:
            if (sibling := node.next if after else node.prev) is None:
                node = node.parent
                continue
            node = sibling
            if not node.is_comment_node:
                for line in lines_of(node)[:: 1 if after else -1]:
                    if length > 0:
                        lines.append(line)
                    length -= min(len(line), 250)
        return lines

    @cached_property
    def lines(self) -> list[str]:
        return [line for body in self.document.select(["body"]) for line in lines_of(body)]


def lines_of(node: LexborNode) -> list[str]:
    """The text of each text node in `node`."""
    return [line for text in node.text(separator="\x1e").split("\x1e") if (line := " ".join(text.split()))]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _types(thing: dict[str, Any]) -> list[str]:
    return [name for name in _listed(thing.get("@type")) if isinstance(name, str)]
