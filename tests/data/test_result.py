"""The result's published schema, and files as version 0.1.0 stored them."""

import json
from pathlib import Path

import jsonschema
import pytest
from export_pages import bare, random_shapes, site

from pagecut import Page, Segmentation
from pagecut.data.datasets.labels import Labels
from pagecut.export.formats import render

SCHEMA = Path(__file__).parents[2] / "docs" / "result.schema.json"
STORED = Path(__file__).parents[1] / "stored" / "v1"


def test_the_published_schema_is_the_models():
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schema |= Segmentation.model_json_schema(mode="serialization")
    assert json.loads(SCHEMA.read_text()) == schema, f"{SCHEMA} should be:\n{json.dumps(schema, indent=1)}"


def test_results_obey_the_schema(loader):
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA.read_text()))
    results = [json.loads(render(page, "json")) for page in (site(loader), bare(random_shapes(0)))]
    for result in (*results, json.loads((STORED / "tides.json").read_text())):
        validator.validate(result)
    results[0]["regions"][0]["blocks"][0]["role"] = "menu"
    with pytest.raises(jsonschema.ValidationError):
        validator.validate(results[0])


def test_a_stored_segmentation_opens_whole():
    stored = json.loads((STORED / "tides.json").read_text())
    again = json.loads(Segmentation.load(STORED / "tides.json").to_json())

    def holds(new, old):
        if isinstance(old, dict):
            return all(holds(new[key], old[key]) for key in old)
        return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old

    assert holds(again, stored) and len(stored["regions"]) > 1


def test_a_stored_capture_opens_with_its_labels_and_its_segmentation():
    page = Page.load(STORED / "tides")
    truth = Labels.load(STORED / "tides").on(page)
    assert (page.title, page.width) == ("Tides", 480)
    assert [block.role for block in truth.blocks] == ["navigation", "text", "notice"]
    markdown = (
        "# Spring tides\n\nThey come twice a month, when **sun and moon** line up.\n\n"
        "- Check the [tables](https://tides.example/tables)\n- Wear boots\n\n"
        "| Port | Height |\n| --- | --- |\n| Avery | 5.2 m |\n"
    )
    assert render(truth, "markdown") == markdown
    found = Segmentation.load(STORED / "tides.json").model_copy(update={"page": page})
    assert "when **sun and moon** line up" in render(found, "markdown", min_importance=1)
