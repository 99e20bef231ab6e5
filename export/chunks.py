"""The `chunks` format: JSON Lines for search and language models, one record a block."""

import json
from itertools import accumulate, groupby
from typing import Any

from ..data.content.parts import Paragraph, Span, plain
from ..data.locators import locate
from ..data.nodes import Nodes
from .headings import Section, box_of, sections
from .selection import Entry, Selection
from .text import write_text

_LONG = 1500  # characters; a longer block is split at its headings
_ICON = 32  # pixels; a picture no larger than this is not worth a record
# JSON allows these raw, but many readers take them for the end of a line.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def render(selection: Selection) -> str:
    found = sections(selection)
    records = [
        record for entry in selection.entries for record in _records(selection, entry, found[entry.number])
    ]
    return "".join(json.dumps(record, ensure_ascii=False).translate(_LINE_ENDS) + "\n" for record in records)


def _records(selection: Selection, entry: Entry, parts: list[Section]) -> list[dict[str, Any]]:
    nodes, block = selection.nodes, entry.block
    parts = _split(parts) if len(block.text) > _LONG else [_joined(parts)]
    records = []
    for index, part in enumerate(parts, 1):
        spans = [span for item in part.items for span in item.spans]
        text = write_text(part.items).rstrip()
        box, locators = block.box, block.nodes
        if len(parts) > 1:
            rows = [span.row for span in spans]
            box = box_of(nodes, rows) or box
            locators = [
                locate(nodes, row) for row in _subtrees(nodes, selection.rows(entry), min(rows), max(rows))
            ]
        record = {
            **selection.header,
            "block": entry.number,
            "part": index,
            "region": entry.region.role,
            "role": block.role,
            "importance": block.importance,
            "headings": [heading.text for heading in part.path],
            "text": text,
            "links": [link for item in part.items for link in _links(item.spans)],
            "images": _images(nodes, spans, text),
            "box": box,
            "nodes": [locator.model_dump() for locator in locators],
        }
        records.append(record)
    return records


def _joined(parts: list[Section]) -> Section:
    """The parts as one, under the headings of the first that has text."""
    first = next((part for part in parts if write_text(part.items)), parts[0])
    return first._replace(items=[item for part in parts for item in part.items])


def _split(parts: list[Section]) -> list[Section]:
    """The parts, but with a bare heading or picture kept with the text that follows it."""
    split: list[Section] = []
    waiting = False
    for part in parts:
        split.append(part._replace(items=split.pop().items + part.items) if waiting else part)
        waiting = all(isinstance(item, Paragraph) and not item.text for item in part.items[part.headed :])
    return split


def _subtrees(nodes: Nodes, roots: list[int], first: int, last: int) -> list[int]:
    """The fewest subtrees under `roots` that hold what is shown from row `first` to row `last`."""
    chosen, end = [], nodes.tree.end
    content = (nodes.characters > 0) | nodes.is_image
    waiting = roots[::-1]
    while waiting:
        row = waiting.pop()
        if row > last or end[row] <= first or not nodes.shown[row] or not nodes.xpath[row]:
            continue
        if content[row:first].any() or content[last + 1 : end[row]].any():
            waiting += nodes.tree.children[row][::-1]
        else:
            chosen.append(row)
    return chosen


def _links(spans: list[Span]) -> list[dict[str, str]]:
    runs = groupby(spans, lambda span: span.href)
    return [{"text": plain(run), "url": href} for href, run in runs if href]


def _images(nodes: Nodes, spans: list[Span], text: str) -> list[dict[str, Any]]:
    """The pictures, each with `text` as its context; of a long text, only the stretch around the picture."""
    images = []
    offsets = [0, *accumulate(len(span.text) for span in spans)]
    for span, offset in zip(spans, offsets, strict=False):
        box = span.picture and box_of(nodes, [span.row])
        if span.picture and box and max(box[2] - box[0], box[3] - box[1]) > _ICON:
            url, alt = span.picture
            middle = len(text) * offset // max(offsets[-1], 1)
            start = max(min(middle - _LONG // 2, len(text) - _LONG), 0)
            images.append(
                {"url": url or None, "alt": alt, "box": box, "context": text[start : start + _LONG]}
            )
    return images
