"""The `outline` format: regions, the blocks in them, and the headings in those, as one tree."""

import json
from typing import Any

from .headings import Section, sections
from .selection import Selection


def render(selection: Selection) -> str:
    found = sections(selection)
    regions = [
        {
            "role": region.role,
            "box": region.box,
            "blocks": [
                {
                    "id": number,
                    **block.model_dump(include={"role", "importance", "box"}),
                    "headings": _nested(found[number]),
                }
                for number, _, block in entries
            ],
        }
        for region, entries in selection.groups
    ]
    return json.dumps({**selection.header, "regions": regions}, ensure_ascii=False) + "\n"


def _nested(found: list[Section]) -> list[dict[str, Any]]:
    """A block's headings, each inside the last one of a higher rank."""
    open_headings: list[dict[str, Any]] = [{"level": 0, "headings": []}]
    for path, headed, _ in found:
        if headed:
            heading = {"text": path[-1].text, "level": len(path), "box": path[-1].box, "headings": []}
            while open_headings[-1]["level"] >= len(path):
                open_headings.pop()
            open_headings[-1]["headings"].append(heading)
            open_headings.append(heading)
    return open_headings[0]["headings"]
