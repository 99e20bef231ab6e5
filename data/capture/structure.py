"""Joining the documents of a recording into one tree: the columns that do not depend on layout."""

import re
from functools import lru_cache
from html import unescape
from itertools import takewhile
from typing import Any, NamedTuple

from ..attributes import kept_attributes, without_secret_addresses
from ..locators import xpath_step
from ..nodes import TEXT
from ..sources.addresses import absolute
from ..traits import Trait, declared_traits
from .recording import Dump, Recording

_OPAQUE = frozenset({"script", "style", "noscript", "template", "textarea", "select", "svg"})
_IN_HEAD = frozenset({"meta", "link", "script"})
_DATA_SCRIPTS = ("application/ld+json", "math/tex")
_LONGEST_SCRIPT = 500_000  # characters
_UNTYPED = frozenset({"hidden", "checkbox", "radio", "submit", "button", "reset", "image"})
_COUNTER = re.compile(r"(?:\w+ )?-?\d[\d.]*[.):]?|\(?\w{1,8}[.)、]")
_FALLBACK = re.compile(r"""^\s*<img\b[^>]*?\ssrc=["']?([^"'\s>]+)""")
_TICKS = frozenset("✓✔☑✅✗✘✕✖×❌")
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
            name: [] for name in ("parent", "tag", "xpath", "host", "text", "attributes", "traits")
        }
        self.documents: list[FrameDocument] = []  # each after the one that holds it
        self._borrowed, self._unrendered = recording.borrowed, recording.unrendered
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
        parents, tags, xpaths, hosts, texts, attributes, traits = self.columns.values()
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
            if parent >= 0 and tags[parent] == "head" and tag not in _IN_HEAD:
                continue
            row = by_id[node] = len(parents)
            pairs = table["attributes"][entry]
            given = {strings[key]: strings[value] for key, value in zip(pairs[::2], pairs[1::2], strict=True)}
            parents.append(parent)
            tags.append(tag)
            xpaths.append(path)
            hosts.append(host)
            texts.append(strings[table["nodeValue"][entry]] if tag == TEXT else "")
            attributes.append(kept_attributes(tag, given, base) if given else {})
            if host < 0 and path in self._unrendered:
                traits.append(declared_traits(self._unrendered[path]) | int(Trait.COMPUTED))
            else:
                traits.append(declared_traits(given["style"]) if "style" in given else 0)
            document.rows.append(row)
            document.entries.append(entry)
            if (held := dump.owners.get(node)) and held[0] in self._frames:
                self._add(held[0], row, held[1])
            elif tag not in _OPAQUE and not (self._borrowed and _editable(given)):
                open_rows[entry] = row
        self._note_states(document)
        self._note_texts(document)

    def _note_states(self, document: FrameDocument) -> None:
        """Add the attributes `checked`, `filled` and `clickable`, by how things stand now."""
        table, attributes = document.data["nodes"], self.columns["attributes"]
        rows = dict(zip(document.entries, document.rows, strict=True))
        filled = [
            entry
            for values in (table["inputValue"], table["textValue"])
            for entry, value in zip(values["index"], values["value"], strict=True)
            if entry in rows
            and document.strings[value]
            and attributes[rows[entry]].get("type", "").lower() not in _UNTYPED
        ]
        filled += _chosen_lists(document) + _written_areas(document, attributes)
        states = {"checked": table["inputChecked"]["index"], "clickable": table["isClickable"]["index"]}
        for name, entries in (states | {"filled": filled}).items():
            for entry in rows.keys() & entries:
                attributes[rows[entry]][name] = ""

    def _note_texts(self, document: FrameDocument) -> None:
        """Add texts that have no row: an item's `marker`, a drawing's `title`, a data script's `content`."""
        table, layout, strings = document.data["nodes"], document.data["layout"], document.strings
        tags, attributes = self.columns["tag"], self.columns["attributes"]
        parents, values, names = table["parentIndex"], table["nodeValue"], table["nodeName"]
        rows = dict(zip(document.entries, document.rows, strict=True))
        for entry, row in rows.items():
            if tags[row] == "script" and attributes[row].get("type", "").lower().startswith(_DATA_SCRIPTS):
                source = strings[values[entry + 1]] if parents[entry + 1 : entry + 2] == [entry] else ""
                base = strings[document.data["baseURL"]]
                attributes[row]["content"] = without_secret_addresses(source[:_LONGEST_SCRIPT], base)
            elif tags[row] == "noscript" and parents[entry + 1 : entry + 2] == [entry]:
                # The address of the lazy picture before it, for browsers without scripts.
                image = row - 1 - (tags[row - 1] == TEXT)
                match = tags[image] == "img" and _FALLBACK.search(strings[values[entry + 1]])
                if match and not attributes[image].get("src"):
                    base = strings[document.data["baseURL"]]
                    attributes[image].setdefault("data-src", absolute(base, unescape(match[1])))
            elif tags[row] == "svg":
                for inner in range(entry + 1, min(entry + 3, len(parents) - 1)):
                    if strings[names[inner]] == "title" and parents[inner] == entry:
                        attributes[row].setdefault("title", strings[values[inner + 1]])
        generated = dict.fromkeys(table["pseudoType"]["index"], "")
        for entry, text in zip(layout["nodeIndex"], layout["text"], strict=True):
            if entry in generated:
                generated[entry] += strings[text]
        for entry, text in generated.items():
            if entry in rows and text.strip() in _TICKS:
                attributes[rows[entry]]["title"] = text.strip()
            # A counter may also stand before the item's first child, as before its heading.
            owners = (rows.get(above) for above in (parents[entry], parents[parents[entry]]))
            item = next((row for row in owners if row is not None and tags[row] == "li"), None)
            if item is not None and strings[names[entry]] != "::after" and _COUNTER.fullmatch(text.strip()):
                attributes[item].setdefault("marker", text.strip())


@lru_cache(4096)
def _step(name: str, position: int) -> str:
    # The DOM gives the names of HTML elements, and of no others, in capitals.
    return xpath_step(name.lower(), position) if name.isupper() else xpath_step(name, position, foreign=True)


def _chosen_lists(document: FrameDocument) -> list[int]:
    """The entries of the `select` elements whose chosen option has a value."""
    table, strings, found = document.data["nodes"], document.strings, []
    for entry in table["optionSelected"]["index"]:
        words = [strings[index] for index in table["attributes"][entry]]
        if ("value", "") not in zip(words[::2], words[1::2], strict=True):
            while entry > 0 and strings[table["nodeName"][entry]].lower() != "select":
                entry = table["parentIndex"][entry]
            found.append(entry)
    return found


def _written_areas(document: FrameDocument, attributes: list[dict[str, str]]) -> list[int]:
    """The entries of the editable elements that hold a text."""
    table, found = document.data["nodes"], []
    parents, values = table["parentIndex"], table["nodeValue"]
    for entry, row in zip(document.entries, document.rows, strict=True):
        if "contenteditable" in attributes[row] and _editable(attributes[row]):
            inside = takewhile(lambda one, top=entry: parents[one] >= top, range(entry + 1, len(parents)))
            if any(
                table["nodeType"][one] == _TEXT and document.strings[values[one]].strip() for one in inside
            ):
                found.append(entry)
    return found


def _editable(attributes: dict[str, str]) -> bool:
    return attributes.get("contenteditable", "false").lower() != "false"
