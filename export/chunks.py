"""The `chunks` format: JSON Lines for search and language models, one record a passage."""

import json
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, groupby
from typing import Any

from ..data.content.lines import write_text
from ..data.content.parts import Paragraph, Part, Span, plain
from ..data.json_lines import json_lines
from ..data.locators import locate
from ..data.nodes import Nodes
from ..data.segmentation import Box, Locator
from .headings import Section, box_of, sections, sections_by_tags
from .markdown import write_markdown
from .passages import Passage, passages
from .selection import CHUNK_SIZE, Entry, Selection

_CONTEXT = 1500  # characters around a picture
_ICON = 32  # pixels; a picture no larger than this is not worth a record


def render(selection: Selection) -> str:
    return json_lines(_records(selection, selection.filter.chunk_size))


def records_of(parts: list[Part], nodes: Nodes, page: str, size: int = CHUNK_SIZE) -> list[dict[str, Any]]:
    """The chunks of `parts`, less what only a rendered page has: roles, boxes and the look of text.

    `page` is the page's address or else its source, which tells its chunks' ids from those of other pages.
    """
    found = passages(((0, section) for section in sections_by_tags(parts, nodes)), size)
    return [{"part": number} | fields for number, fields in enumerate(_contents(found, page), 1)]


def _records(selection: Selection, size: int) -> Iterator[dict[str, Any]]:
    whole, by_block = selection.whole, sections(selection)
    found = [
        passage
        for run in _runs(selection.entries)
        for passage in passages(
            ((entry.number, _with_level(section)) for entry in run for section in by_block[entry.number]),
            size,
        )
    ]
    found.sort(key=lambda passage: passage.pieces[0][0])
    entries = {entry.number: entry for entry in selection.entries}
    lengths = [_lengths(passage) for passage in found]
    shares = Counter(number for blocks in lengths for number in blocks)
    seen: Counter[int] = Counter()
    header = selection.header | {"metadata": whole.metadata.model_dump()}
    contents = _contents(found, whole.url or whole.source, selection.nodes)
    for passage, blocks, fields in zip(found, lengths, contents, strict=True):
        seen.update(blocks.keys())
        first, chief = min(blocks), entries[max(blocks, key=blocks.__getitem__)]
        boxes, locators = zip(
            *(_place(selection, entries[number], passage, shares[number] > 1) for number in blocks),
            strict=True,
        )
        left, top, right, bottom = zip(*boxes, strict=True)
        yield header | {
            "block": first,
            "blocks": list(blocks),
            "part": seen[first],
            "region": chief.region.role,
            "role": chief.block.role,
            "importance": chief.block.importance,
            **fields,
            "box": (min(left), min(top), max(right), max(bottom)),
            "nodes": [locator.model_dump() for own in locators for locator in own],
        }


def _runs(entries: list[Entry]) -> list[list[Entry]]:
    """The blocks that may share a chunk: neighbours of one kind. Main content reaches past interruptions."""
    runs: dict[object, list[Entry]] = {}
    kinds = groupby(
        entries,
        lambda entry: (entry.region.role, entry.block.importance, entry.block.role == "advertisement"),
    )
    for index, (kind, run) in enumerate(kinds):
        runs.setdefault(kind if kind[1] == 3 else index, []).extend(run)
    return list(runs.values())


def _with_level(section: Section) -> Section:
    """`section`, with a heading that is one only to the eye made one for Markdown too."""
    if section.headed and isinstance(first := section.parts[0], Paragraph) and not first.level:
        return section._replace(parts=[replace(first, level=min(len(section.path), 6)), *section.parts[1:]])
    return section


def _lengths(passage: Passage) -> Counter[int]:
    """How much text each block gives."""
    lengths: Counter[int] = Counter()
    for number, piece in passage.pieces:
        lengths[number] += piece.length
    return lengths


def _place(selection: Selection, entry: Entry, passage: Passage, shared: bool) -> tuple[Box, list[Locator]]:
    """Where the passage's share of a block is."""
    nodes, block = selection.nodes, entry.block
    rows = [span.row for number, piece in passage.pieces if number == entry.number for span in piece.spans]
    if not (shared and rows):
        return block.box, block.nodes
    subtrees = _subtrees(nodes, selection.rows(entry), min(rows), max(rows))
    return box_of(nodes, rows) or block.box, [locate(nodes, row) for row in subtrees] or block.nodes


def _contents(found: Iterable[Passage], page: str, nodes: Nodes | None = None) -> Iterator[dict[str, Any]]:
    """What each record says. Rendered `nodes` give its pictures their boxes."""
    repeats: Counter[str] = Counter()
    for passage in found:
        pieces = [piece for _, piece in passage.pieces]
        parts, headings = [piece.part for piece in pieces], [heading.text for heading in passage.path]
        text = write_text(parts).rstrip()
        # No place goes into the id, so a chunk keeps it when the page changes elsewhere.
        name = json.dumps([page, headings, text])
        repeats[name] += 1
        yield {
            "id": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{name}{repeats[name]}")),
            "headings": headings,
            "text": text,
            "markdown": write_markdown(parts).rstrip(),
            "links": [link for piece in pieces for link in _links(piece.spans)],
            "images": _images(nodes, [span for piece in pieces for span in piece.spans], text),
        }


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
            start = max(min(middle - _CONTEXT // 2, len(text) - _CONTEXT), 0)
            image = {"url": url or None, "alt": alt, "box": box, "context": text[start : start + _CONTEXT]}
            images.append({key: value for key, value in image.items() if box or key != "box"})
    return images
