"""Joining the documents of a recording into one tree: the columns that do not depend on layout."""

from functools import lru_cache
from typing import Any, NamedTuple

from ..locators import xpath_step
from ..nodes import TEXT
from ..sources.addresses import absolute
from .recording import Dump, Recording

# Only these are kept, so no form value and no page's private data attribute is ever stored.
_ATTRIBUTES = frozenset(
    {"id", "class", "role", "aria-label", "alt", "title", "type", "name", "placeholder", "href", "src", "rel"}
    | {"lang", "dir", "itemprop", "colspan", "rowspan", "start", "open"}
)
_OPAQUE = frozenset({"script", "style", "noscript", "template", "textarea", "select", "svg", "head"})
_ELEMENT, _TEXT = 1, 3


class FrameDocument(NamedTuple):
    data: dict[str, Any]  # a DocumentSnapshot of the protocol
    strings: list[str]  # the table that its numbers refer to
    owner: int  # row of the element that holds it; -1 for the main document
    inner: list[float]  # where it lies in that element's box, as fractions
    rows: list[int]
    entries: list[int]  # the index in `data` of each of `rows`


class Structure:
    def __init__(self, recording: Recording) -> None:
        self.columns: dict[str, list[Any]] = {
            name: [] for name in ("parent", "tag", "xpath", "host", "text", "attributes")
        }
        self.documents: list[FrameDocument] = []  # each after the one that holds it
        self._borrowed = recording.borrowed
        self._frames: dict[str, tuple[Dump, dict[str, Any], list[str]]] = {}
        for dump in recording.dumps:
            strings = [*dump.snapshot["strings"], ""]  # the protocol writes -1 for no string
            for data in dump.snapshot["documents"]:
                self._frames[strings[data["frameId"]]] = dump, data, strings
        self._add(next(iter(self._frames)), -1, [0, 0, 1, 1])

    def _add(self, frame: str, owner: int, inner: list[float]) -> None:
        dump, data, strings = self._frames.pop(frame)
        document = FrameDocument(data, strings, owner, inner, [], [])
        self.documents.append(document)
        table, base = data["nodes"], strings[data["baseURL"]]
        parents, tags, xpaths, hosts, texts, attributes = self.columns.values()
        pseudo = set(table["pseudoType"]["index"])
        open_rows = {0: owner}  # by entry, the nodes whose children are wanted
        by_id: dict[int, int] = {}
        seen: dict[tuple[int, str], int] = {}
        nodes = zip(table["parentIndex"], table["nodeType"], table["backendNodeId"], strict=True)
        for entry, (above, kind, node) in enumerate(nodes):
            parent = open_rows.get(above)
            if parent is None or kind not in (_ELEMENT, _TEXT):
                continue
            name = strings[table["nodeName"][entry]]
            tag = name.lower()
            path, host = (xpaths[parent], hosts[parent]) if above else ("", owner)
            if entry in pseudo:
                if tag not in ("::before", "::after"):
                    continue
                path = ""
            else:
                seen[parent, tag] = position = seen.get((parent, tag), 0) + 1
                if (place := dump.places.get(node)) and (real := by_id.get(place.parent)) is not None:
                    position = place.position
                    path, host = ("", real) if place.tops_shadow else (xpaths[real], hosts[real])
                path += _step(name, position)
            row = by_id[node] = len(parents)
            pairs = table["attributes"][entry]
            parents.append(parent)
            tags.append(tag)
            xpaths.append(path)
            hosts.append(host)
            texts.append(strings[table["nodeValue"][entry]] if tag == TEXT else "")
            attributes.append(_attributes(pairs, strings, base) if pairs else {})
            document.rows.append(row)
            document.entries.append(entry)
            if (held := dump.owners.get(node)) and held[0] in self._frames:
                self._add(held[0], row, held[1])
            elif tag not in _OPAQUE and not (self._borrowed and _editable(pairs, strings)):
                open_rows[entry] = row


@lru_cache(4096)
def _step(name: str, position: int) -> str:
    # The DOM gives the names of HTML elements, and of no others, in capitals.
    return xpath_step(name.lower(), position) if name.isupper() else xpath_step(name, position, foreign=True)


def _attributes(pairs: list[int], strings: list[str], base: str) -> dict[str, str]:
    found = {
        strings[name]: strings[value]
        for name, value in zip(pairs[::2], pairs[1::2], strict=True)
        if strings[name] in _ATTRIBUTES
    }
    for name in ("href", "src"):
        if name in found:
            found[name] = absolute(base, found[name].strip())
    return found


def _editable(pairs: list[int], strings: list[str]) -> bool:
    return any(
        strings[name] == "contenteditable" and strings[value].lower() != "false"
        for name, value in zip(pairs[::2], pairs[1::2], strict=True)
    )
