import json
import shutil

import pytest
import shapely
from export_pages import bare, random_shapes, site
from playwright.sync_api import expect

from pagecut import Segmentation
from pagecut.batch.exports import export_results
from pagecut.data.shapes import block_from_shape
from pagecut.export.formats import Exporter, render


def press(tab, name):
    tab.get_by_role("button", name=name).click()


def downloaded(tab):
    with tab.expect_download() as download:
        press(tab, "Download")
    return download.value.path()


def test_without_a_correction_the_download_is_the_json_format(loader, view):
    tab = view(site(loader), min_importance=2)
    assert json.loads(downloaded(tab).read_bytes()) == json.loads(
        render(site(loader), "json", min_importance=2)
    )


def test_corrections_come_back_as_a_result_that_export_takes(loader, view, tmp_path):
    result = site(loader)
    tab = view(result)
    tab.click('.row[data-block="5"]')
    tab.get_by_label("Role", exact=True).select_option("text")
    tab.get_by_label("Importance", exact=True).select_option("3")
    expect(tab.locator('.tag[data-block="5"]')).to_have_text("text")
    tab.click('.shape[data-block="4"]')
    press(tab, "Drop")
    tab.click('.row[data-block="3"]')
    press(tab, "Join with")
    tab.click('.shape[data-block="2"]')
    expect(tab.locator(".row b")).to_have_text(["navigation", "text", "text"])

    corrected = Segmentation.load(saved := shutil.copy(downloaded(tab), tmp_path / "a (1).json"))
    assert [region.role for region in corrected.regions] == ["header", "main", "footer"]
    assert corrected.blocks[0] == result.blocks[0]
    assert corrected.blocks[2] == result.blocks[4].model_copy(update={"role": "text", "importance": 3})
    joined, (title, text) = corrected.blocks[1], result.blocks[1:3]
    assert (joined.nodes, joined.box) == (title.nodes + text.nodes, (*title.box[:2], *text.box[2:]))
    Exporter(tmp_path / "out", "capture").write("a", result)
    export_results([saved], tmp_path / "final", "text", pages=tmp_path / "out")
    assert next((tmp_path / "final").glob("*.txt")).read_text() == f"{joined.text}\n\nNo rights reserved\n"


def test_corrections_outlast_a_reload_and_can_be_undone(loader, view):
    tab = view(site(loader))
    tab.click('.row[data-block="2"]')
    press(tab, "Drop")
    tab.keyboard.press("ArrowDown")
    press(tab, "Join with")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        tab.keyboard.press(key)
    tab.reload()
    expect(tab.locator(".row .number")).to_have_text(["1", "3", "4"])
    expect(tab.locator(".region h2")).to_have_text(["header", "main", "sidebar"])
    press(tab, "Undo")
    tab.keyboard.press("Control+z")
    expect(tab.get_by_role("button", name="Undo")).to_be_disabled()
    assert Segmentation.load(downloaded(tab)).regions == site(loader).regions


def test_a_join_can_be_called_off(loader, view):
    tab = view(site(loader))
    tab.click('.row[data-block="2"]')
    press(tab, "Join with")
    tab.keyboard.press("Escape")
    tab.click('.row[data-block="3"]')
    expect(tab.locator(".row")).to_have_count(5)


@pytest.mark.parametrize("side", [8, 200])  # on a small grid, shapes often touch at a corner
def test_a_joined_shape_is_valid_and_takes_nothing_from_other_blocks(view, side):
    shapes = [shape for seed in range(12) for shape in random_shapes(seed, 24, side, side)]
    outside = shapely.box(side, 0, side + 1, 1)
    cases = [*zip(shapes, shapes[1:], shapes[2:], strict=False), (*shapes[:2], outside)]
    blocks = [[block_from_shape(shape).model_dump() for shape in case] for case in cases]
    join = "(json) => JSON.stringify(JSON.parse(json).map(([a, b, other]) => joinedShape(a, b, [other])))"
    joined = json.loads(view(bare(shapes[:1], side, side)).evaluate(join, json.dumps(blocks)))
    boxes = 0
    for (first, second, other), found in zip(cases, joined, strict=True):
        shape = shapely.MultiPolygon([(rings[0], rings[1:]) for rings in found["polygon"]])
        box = (first | second).envelope
        boxes += (is_free := not (box & other).area)
        assert shape.is_valid and shape.equals(box if is_free else first | second)
        assert tuple(found["box"]) == box.bounds
    assert 0 < boxes < len(cases)
