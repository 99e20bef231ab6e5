import json

import numpy as np
import pytest
from drawn import cut, page_of

from pagecut.data.datasets import webis
from pagecut.data.errors import PagecutError


def test_a_page_folder_round_trips(tmp_path, loader):
    page = page_of(((10, 10, 90, 30), 'say "a, b"'), ((10, 60, 90, 80), "字" * 200_000))
    webis.write_page(page, tmp_path, {})
    assert (tmp_path / "nodes.csv").read_text().splitlines()[:3] == [
        "left,bottom,right,top,xpath",
        "0,100,100,0,/HTML[1]",
        "10,30,90,10,/HTML[1]/P[1]",
    ]
    read = loader.load(tmp_path)
    assert np.array_equal(read.screenshot, page.screenshot)
    for column in ("parent", "tag", "box", "text", "display"):
        assert np.array_equal(getattr(read.nodes, column), getattr(page.nodes, column))


def test_rows_out_of_order_and_missing_ancestors_still_make_a_tree(tmp_path):
    webis.write_page(page_of(), tmp_path, {})
    paths = ["DIV[1]/P[1]", "DIV[2]", "DIV[1]/P[2]"]
    rows = [f"0,9,9,0,/HTML[1]/BODY[1]/{path}" for path in paths]
    (tmp_path / "nodes.csv").write_text("\n".join(["left,bottom,right,top,xpath", *rows]))
    nodes = webis.read_page(tmp_path).nodes
    assert nodes.tag == ["html", "body", "div", "p", "p", "div"]
    assert nodes.parent.tolist() == [-1, 0, 1, 2, 2, 1]
    assert nodes.visible.tolist() == [False, False, False, True, True, True]


@pytest.mark.parametrize(
    "table",
    ["left,top\n1,2", "left,bottom,right,top,xpath\n1,2", "left,bottom,right,top,xpath\n1,2,3,nan,/A[1]"],
)
def test_a_broken_table_is_named(tmp_path, table):
    (tmp_path / "nodes.csv").write_text(table)
    with pytest.raises(PagecutError, match=r"nodes\.csv: not a readable table"):
        webis.read_nodes(tmp_path)


def test_the_published_page_reads_without_its_screenshot(shared_data):
    page = webis.read_page(shared_data / "webis" / "000000")
    assert (page.width, page.height, page.nodes.visible.sum()) == (1366, 5590, 442)
    assert "screenshot.png" in page.warnings[0]


@pytest.mark.parametrize("source", ["set/000123", "set/000123/screenshot.png"])
def test_a_segmentation_round_trips_under_its_folder_name(source):
    segmentation = cut((0, 0, 10, 20), (5, 30, 50, 60), source=source)
    content = json.loads(webis.to_webis(segmentation))
    assert content["id"] == "000123"
    assert webis.SegmentationFile(**content).named(source) == {"pagecut": segmentation}
