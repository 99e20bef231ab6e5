"""The `label-studio` format: tasks whose predictions a person can correct, and the set-up to show them."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..data.datasets.label_studio import IMPORTANCE_CHOICES
from ..data.segmentation import BLOCK_ROLES, REGION_ROLES, Block, Box, MultiPolygon
from ..data.shapes import shape_of
from .names import SCREENSHOT
from .palette import REGION_COLOUR, ROLE_COLOURS
from .parts import part, read_parts
from .pictures import png
from .selection import Selection

_NO_ROLE = "block"


def files(selection: Selection, stem: str) -> dict[str, str | bytes]:
    name = SCREENSHOT.format(stem)
    task = {
        "data": {
            "image": f"/data/local-files/?d={quote(name, errors='replace')}",
            "source": selection.whole.source,
        },
        "predictions": [{"model_version": "pagecut", "result": _results(selection)}],
    }
    return {name: png(selection.page.screenshot), **part(stem, "label-studio", task)}


def finish(folder: Path, stems: list[str]) -> dict[str, str]:
    tasks = list(read_parts(folder, stems, "label-studio"))
    return {"label-studio.json": json.dumps(tasks), "label-studio.xml": _config()}


def _results(selection: Selection) -> list[dict[str, Any]]:
    size = width, height = selection.whole.width, selection.whole.height
    image = {"to_name": "image", "original_width": width, "original_height": height, "image_rotation": 0}
    regions, blocks = [], []
    for index, (region, entries) in enumerate(selection.groups, 1):
        parent = {}
        if region.role in REGION_ROLES:
            parent = {"parentID": f"region-{index}"}
            value = _rectangle(region.box, size) | {"rectanglelabels": [region.role]}
            regions.append(
                {"id": f"region-{index}", "from_name": "region", "type": "rectanglelabels", "value": value}
            )
        for number, _, block in entries:
            blocks += [{"id": f"block-{number}", **parent, **fact} for fact in _facts(block, size)]
    # Regions come first so that blocks lie on top, where they can be clicked.
    return [result | image for result in regions + blocks]


def _facts(block: Block, size: tuple[int, int]) -> list[dict[str, Any]]:
    shape = shape_of(block.polygon)
    if shape.area == shape.envelope.area:
        tool, kind, place = "block", "rectanglelabels", _rectangle(block.box, size)
    else:
        points = [[100 * x / size[0], 100 * y / size[1]] for x, y in _one_outline(block.polygon)]
        tool, kind, place = "shape", "polygonlabels", {"points": points, "closed": True}
    role = block.role if block.role in BLOCK_ROLES else _NO_ROLE
    facts = [{"from_name": tool, "type": kind, "score": block.score, "value": place | {kind: [role]}}]
    if block.importance:
        choice = {"choices": [IMPORTANCE_CHOICES[block.importance]]}
        facts.append({"from_name": "importance", "type": "choices", "value": place | choice})
    return facts


def _rectangle(box: Box, size: tuple[int, int]) -> dict[str, Any]:
    left, top, right, bottom = (100 * value / whole for value, whole in zip(box, size * 2, strict=True))
    return {"x": left, "y": top, "width": right - left, "height": bottom - top, "rotation": 0}


def _one_outline(polygon: MultiPolygon) -> list[tuple[int, int]]:
    """Label Studio's polygons have one ring, so each other ring is joined on by a cut of no width."""
    outline, *others = (ring[:-1] for rings in polygon for ring in rings)
    for ring in others:
        pairs = (
            (abs(a[0] - b[0]) + abs(a[1] - b[1]), i, j)
            for i, a in enumerate(outline)
            for j, b in enumerate(ring)
        )
        _, i, j = min(pairs)
        (_, y), (x, _) = outline[i], ring[j]
        # The cut turns a corner: upright lines cross others on whole pixels.
        outline = [*outline[: i + 1], (x, y), *ring[j:], *ring[: j + 1], (x, y), *outline[i:]]
    return outline


def _config() -> str:
    def labels(colours: dict[str, str]) -> str:
        return "".join(
            f'    <Label value="{role}" background="{colour}"/>\n' for role, colour in colours.items()
        )

    roles = labels(ROLE_COLOURS | {_NO_ROLE: REGION_COLOUR})
    choices = "".join(f'    <Choice value="{choice}"/>\n' for choice in IMPORTANCE_CHOICES.values())
    return f"""<View>
  <Header value="Regions"/>
  <RectangleLabels name="region" toName="image" opacity="0" canRotate="false">
{labels(dict.fromkeys(REGION_ROLES, REGION_COLOUR))}  </RectangleLabels>
  <Header value="Blocks"/>
  <RectangleLabels name="block" toName="image" canRotate="false">
{roles}  </RectangleLabels>
  <Header value="Blocks of other shapes"/>
  <PolygonLabels name="shape" toName="image">
{roles}  </PolygonLabels>
  <Choices name="importance" toName="image" perRegion="true" showInline="true">
{choices}  </Choices>
  <Image name="image" value="$image" zoom="true" maxWidth="100%" maxHeight="none"/>
</View>
"""
