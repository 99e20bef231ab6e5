"""The `records` format: JSON Lines, one for each item of the main content."""

from typing import Any

from ..data.blocks import whole_pixels
from ..data.boxes import union
from ..data.content.prices import places_of
from ..data.content.records import fields_of
from ..data.json_lines import json_lines
from ..data.locators import locate
from .listing import Listing
from .selection import Selection


def render(selection: Selection) -> str:
    return json_lines(records_of(selection))


def records_of(selection: Selection) -> list[dict[str, Any]]:
    nodes, listing = selection.nodes, Listing(selection)
    places = places_of(selection.whole.url, selection.whole.metadata.language)
    records = []
    for rows in listing.units:
        record = fields_of(nodes, rows, places)
        record["sponsored"] |= rows[0] in listing.sponsored
        record["box"] = whole_pixels(union(nodes.extent[rows])) if nodes.shown[rows].any() else None
        record["nodes"] = [locate(nodes, row).model_dump() for row in rows if nodes.xpath[row]]
        records.append(record)
    return records
