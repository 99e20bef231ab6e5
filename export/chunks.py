"""The `chunks` format: JSON Lines for search and language models, one record a block."""

import json
from itertools import accumulate, groupby
from typing import Any

from ..data.content.lines import write_text
from ..data.content.parts import Paragraph, Span, plain
from ..data.locators import locate
from ..data.nodes import Nodes
from .headings import Section, box_of, sections
from .selection import Entry, Selection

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


def _records(selection: Selection, entry: Entry, found: list[Section]) -> list[dict[str, Any]]:
    nodes, block = selection.nodes, entry.block
    found = passages(found)
    records = []
    for index, section in enumerate(found, 1):
        box, locators = block.box, block.nodes
        if len(found) > 1:
            rows = [span.row for part in section.parts for span in part.spans]
            box = box_of(nodes, rows) or box
            locators = [
                locate(nodes, row) for row in _subtrees(nodes, selection.rows(entry), min(rows), max(rows))
            ]
        record = {
            **selection.header,
            "block": entry.number,
            "region": entry.region.role,
            "role": block.role,
            "importance": block.importance,
            **fields(section, index, nodes),
            "box": box,
            "nodes": [locator.model_dump() for locator in locators],
        }
        records.append(record)
    return records


def passages(found: list[Section]) -> list[Section]:
    """One for each record of a block."""
    whole = _joined(found)
    return _split(found) if len(write_text(whole.parts)) > _LONG else [whole]


def fields(section: Section, number: int, nodes: Nodes | None = None) -> dict[str, Any]:
    """What a record says. Rendered `nodes` give its pictures their boxes."""
    text = write_text(section.parts).rstrip()
    return {
        "part": number,
        "headings": [heading.text for heading in section.path],
        "text": text,
        "links": [link for part in section.parts for link in _links(part.spans)],
        "images": _images(nodes, [span for part in section.parts for span in part.spans], text),
    }


def _joined(found: list[Section]) -> Section:
    """The sections as one, under the headings of the first that has text."""
    first = next((section for section in found if write_text(section.parts)), found[0])
    return first._replace(parts=[part for section in found for part in section.parts])


def _split(found: list[Section]) -> list[Section]:
    """The sections, but with a bare heading or picture kept with the text that follows it."""
    split: list[Section] = []
    waiting = False
    for section in found:
        split.append(section._replace(parts=split.pop().parts + section.parts) if waiting else section)
        waiting = all(
            isinstance(part, Paragraph) and not part.text for part in section.parts[section.headed :]
        )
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


def _images(nodes: Nodes | None, spans: list[Span], text: str) -> list[dict[str, Any]]:
    """The pictures, each with `text` as its context; of a long text, only the stretch around the picture."""
    images = []
    offsets = [0, *accumulate(len(span.text) for span in spans)]
    for span, offset in zip(spans, offsets, strict=False):
        if not span.picture:
            continue
        url, alt = span.picture
        box = box_of(nodes, [span.row]) if nodes else None
        if max(box[2] - box[0], box[3] - box[1]) > _ICON if box else url:
            middle = len(text) * offset // max(offsets[-1], 1)
            start = max(min(middle - _LONG // 2, len(text) - _LONG), 0)
            image = {"url": url or None, "alt": alt, "box": box, "context": text[start : start + _LONG]}
            images.append({key: value for key, value in image.items() if box or key != "box"})
    return images
