"""From Chromium's DOM snapshot to the table of nodes."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urljoin

import numpy as np

from .boxes import intersection, sizes
from .locators import xpath_step
from .nodes import TEXT, Nodes
from .tree import Tree

STYLES = (
    *("display", "position", "float", "direction", "visibility", "opacity", "overflow-x", "overflow-y"),
    *("clip", "clip-path", "font-size", "font-weight", "color", "background-color", "background-image"),
    *("border-left-width", "border-top-width", "border-right-width", "border-bottom-width"),
)
_ATTRIBUTES = frozenset(
    {"id", "class", "role", "aria-label", "alt", "title", "type", "name", "placeholder", "href", "src", "rel"}
    | {"lang", "dir", "itemprop", "colspan", "rowspan", "start"}
)
_OPAQUE = frozenset({"script", "style", "noscript", "template", "textarea", "select", "svg", "head"})
_NUMBER = re.compile(r"-?\d*\.?\d+")
_ELEMENT, _TEXT = 1, 3


def read_snapshot(snapshot: dict[str, Any], width: int, height: int) -> Nodes:
    """The nodes of the main document in a `DOMSnapshot.captureSnapshot` reply that asked for `STYLES`."""
    strings = [*snapshot["strings"], ""]  # the protocol writes -1 for no string
    document = snapshot["documents"][0]
    kept, columns = _structure(document, strings)
    layout = document["layout"]
    entry = np.full(len(document["nodes"]["parentIndex"]), -1)
    entry[layout["nodeIndex"][::-1]] = np.arange(len(layout["nodeIndex"]))[::-1]
    entry = entry[kept]
    blank = [-1] * len(STYLES)
    codes = np.array([*(row or blank for row in layout["styles"]), blank])[entry]
    box = np.array([*layout["bounds"], [0, 0, 0, 0]], np.float32)[entry]
    box[:, 2:] += box[:, :2]

    def style(name: str, parse: Callable[[str], Any]) -> np.ndarray:
        values, inverse = np.unique(codes[:, STYLES.index(name)], return_inverse=True)
        return np.array([parse(strings[value]) for value in values])[inverse]

    tree = Tree(np.array(columns["parent"]))
    element = np.array([tag != TEXT for tag in columns["tag"]])
    display = np.where(element, style("display", lambda value: value or "none"), "inline")
    position = np.where(element, style("position", lambda value: value or "static"), "static")
    clips = np.stack([style(name, lambda value: value not in ("", "visible")) for name in STYLES[6:8]], 1)
    clips &= (element & (display != "inline") & ~np.isin(columns["tag"], ("html", "body")))[:, None]
    box = _clip(tree, box, clips, position, np.array([0, 0, width, height], np.float32))
    gone = style("opacity", lambda value: _number(value, 1) < 0.02)
    gone |= style("clip", _clips_all) & np.isin(position, ("absolute", "fixed"))
    gone |= style("clip-path", lambda value: value in ("inset(50%)", "inset(100%)"))
    visible = style("visibility", lambda value: value == "visible") & (sizes(box) > 0).all(1)
    visible &= ~tree.spread(gone & element, np.logical_or) & (sizes(box) > 1).any(1)
    visible &= element | np.array([bool(text.strip()) for text in columns["text"]])
    return Nodes.from_columns(
        **columns,
        box=np.where(visible[:, None], box, 0),
        visible=visible,
        display=display.tolist(),
        position=position.tolist(),
        floating=element & style("float", lambda value: value not in ("", "none")),
        rtl=style("direction", lambda value: value == "rtl"),
        font_size=style("font-size", _number),
        font_weight=style("font-weight", lambda value: _number(value, 400)),
        color=style("color", _rgba),
        background=style("background-color", _rgba) * element[:, None],
        background_image=element & style("background-image", lambda value: "url(" in value),
        border=np.stack([style(name, _number) for name in STYLES[-4:]], 1) * element[:, None],
    )


def _structure(document: dict[str, Any], strings: list[str]) -> tuple[list[int], dict[str, list[Any]]]:
    """Which snapshot entries become rows, and the columns that do not depend on layout."""
    table = document["nodes"]
    base = strings[document["baseURL"]]
    pseudo = set(table["pseudoType"]["index"])
    kept: list[int] = []
    columns: dict[str, list[Any]] = {name: [] for name in ("parent", "tag", "xpath", "text", "attributes")}
    rows = {0: -1}
    seen: dict[tuple[int, str], int] = {}
    for index, (above, kind) in enumerate(zip(table["parentIndex"], table["nodeType"], strict=True)):
        parent = rows.get(above)
        if parent is None or kind not in (_ELEMENT, _TEXT):
            continue
        tag = strings[table["nodeName"][index]].lower()
        xpath = ""
        if index not in pseudo:
            seen[parent, tag] = position = seen.get((parent, tag), 0) + 1
            xpath = (columns["xpath"][parent] if parent >= 0 else "") + xpath_step(tag, position)
        elif tag not in ("::before", "::after"):
            continue
        pairs = table["attributes"][index]
        attributes = {
            strings[name]: strings[value]
            for name, value in zip(pairs[::2], pairs[1::2], strict=True)
            if strings[name] in _ATTRIBUTES
        }
        for name in ("href", "src"):
            if name in attributes:
                attributes[name] = _absolute(base, attributes[name])
        if tag not in _OPAQUE:
            rows[index] = len(kept)
        kept.append(index)
        text = strings[table["nodeValue"][index]] if kind == _TEXT else ""
        for column, value in zip(columns.values(), (parent, tag, xpath, text, attributes), strict=True):
            column.append(value)
    return kept, columns


def _clip(
    tree: Tree, box: np.ndarray, clips: np.ndarray, position: np.ndarray, page: np.ndarray
) -> np.ndarray:
    """Cut each box to the page and to the ancestors that clip it."""
    own = np.where(np.tile(clips, 2), box, page)
    window = np.tile(page, (len(tree), 1))  # what limits the node itself
    in_flow, out_of_flow = window.copy(), window.copy()  # what limits its two kinds of descendant
    for level in tree.levels:
        parent, kind = tree.parent[level], position[level, None]
        limit = np.where(kind == "absolute", out_of_flow[parent], in_flow[parent])
        window[level] = np.where(kind == "fixed", page, limit)
        in_flow[level] = intersection(window[level], own[level])
        out_of_flow[level] = np.where(kind == "static", out_of_flow[parent], in_flow[level])
    return intersection(intersection(box, window), page)


def _absolute(base: str, address: str) -> str:
    try:
        return "" if address.startswith("data:") else urljoin(base, address)
    except ValueError:
        return ""


def _number(value: str, default: float = 0) -> float:
    match = _NUMBER.search(value)
    return float(match[0]) if match else default


def _clips_all(value: str) -> bool:
    sides = [float(number) for number in _NUMBER.findall(value)]
    return len(sides) == 4 and (sides[2] - sides[0] <= 1 or sides[1] - sides[3] <= 1)


def _rgba(value: str) -> list[int]:
    if not value.startswith("rgb"):
        return [0, 0, 0, 0]
    red, green, blue, alpha = [*map(float, _NUMBER.findall(value)), 1][:4]
    return [round(red), round(green), round(blue), round(alpha * 255)]
