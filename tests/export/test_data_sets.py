"""The formats for data sets and annotation, and reading them back."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from export_pages import bare, pixels_in, random_shapes, site
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from pagecut import PagecutError
from pagecut.data.datasets import webis
from pagecut.data.datasets.coco import read_coco
from pagecut.data.datasets.label_studio import read_label_studio
from pagecut.data.datasets.labels import Labels
from pagecut.data.datasets.webis import SegmentationFile
from pagecut.data.shapes import shape_of
from pagecut.export.formats import Exporter, render

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")


def exported(folder, format, result):
    exporter = Exporter(folder, format)
    exporter.write("a b&c", result)
    return exporter.finish(["a b&c"])[0]


def submitted(folder, result):
    """The export of a project in which every prediction was accepted."""
    path = exported(folder, "label-studio", result)
    tasks = json.loads(path.read_text())
    path.write_text(
        json.dumps([{"data": task["data"], "annotations": task["predictions"]} for task in tasks])
    )
    return path


def facts(result):
    return [
        (region.role, [(block.role, block.importance, block.box) for block in region.blocks])
        for region in result.regions
    ]


@pytest.mark.parametrize("seed", range(5))
def test_pycocotools_sees_the_right_pixels(tmp_path, seed):
    shapes = [*random_shapes(seed), shapely.box(150, 100, 900, 900)]
    result = bare(shapes, role="cards", importance=2)
    coco = COCO(exported(tmp_path, "coco", result))
    assert (np.array(Image.open(tmp_path / coco.imgs[1]["file_name"])) == result.page.screenshot).all()
    for one, shape in zip(coco.anns.values(), shapes, strict=True):
        assert (coco.annToMask(one) == pixels_in(shape)).all()
        assert one["area"] == coco_mask.area(coco.annToRLE(one))
        assert one["bbox"] == coco_mask.toBbox(coco.annToRLE(one)).tolist()
        assert (coco.cats[one["category_id"]]["name"], one["iscrowd"]) == ("cards", 0)


@pytest.mark.parametrize("seed", range(10))
def test_any_shape_is_read_back(tmp_path, seed):
    shapes = random_shapes(seed)
    result = bare(shapes)
    for ((page, back),) in (
        read_coco(exported(tmp_path, "coco", result)),
        read_label_studio(submitted(tmp_path, result)),
    ):
        assert (page.screenshot == result.page.screenshot).all()
        assert all(
            shape_of(block.polygon).equals(shape) for block, shape in zip(back.blocks, shapes, strict=True)
        )
        assert facts(back) == facts(result)


def test_regions_roles_and_importance_are_read_back(loader, tmp_path):
    result = site(loader)
    assert facts(next(read_coco(exported(tmp_path, "coco", result)))[1]) == facts(result)
    assert facts(next(read_label_studio(submitted(tmp_path, result)))[1]) == facts(result)


def test_predictions_use_only_what_the_labelling_config_offers(tmp_path):
    path = exported(tmp_path, "label-studio", bare(random_shapes(0), role="text", importance=3))
    tools = {tool.get("name"): tool for tool in ElementTree.parse(path.with_suffix(".xml")).getroot()}
    assert tools["image"].get("maxHeight") == "none"  # or a tall page is shrunk to the window
    results = json.loads(path.read_text())[0]["predictions"][0]["result"]
    assert {one["from_name"] for one in results} == {"region", "block", "shape", "importance"}
    for one in results:
        tool = tools[one["from_name"]]
        assert (tool.tag.lower(), tool.get("toName")) == (one["type"], one["to_name"])
        assert set(one["value"][one["type"]]) <= {option.get("value") for option in tool}


def test_a_corrected_export_gives_the_latest_work_on_an_uploaded_image(tmp_path):
    (tmp_path / "shots").mkdir()
    Image.new("RGB", (200, 400)).save(tmp_path / "shots" / "home.png")

    def drawn(label, x, y, width, height):
        return {"value": {"x": x, "y": y, "width": width, "height": height, "rectanglelabels": [label]}}

    triangle = {"value": {"points": [[0, 50], [50, 50], [0, 120]], "polygonlabels": ["Teaser"]}}
    annotations = [
        {
            "updated_at": "2026-02",
            "result": [drawn("Logo", 10, 5, 25.1, 10), drawn("header", 0, 0, 100, 20), triangle],
        },
        {"updated_at": "2026-01", "result": [drawn("text", 0, 0, 9, 9)]},
        {"updated_at": "2026-03", "result": [], "was_cancelled": True},
    ]
    tasks = [
        {"data": {"image": "/data/upload/1/0a1b2c3d-home.png"}, "annotations": annotations},
        {"data": {}},
    ]
    (tmp_path / "export.json").write_text(json.dumps(tasks))
    ((_, result),) = read_label_studio(tmp_path / "export.json")
    assert facts(result) == [
        ("header", [("logo", None, (20, 20, 70, 60))]),
        (None, [(None, None, (0, 200, 100, 400))]),
    ]


def test_coco_from_elsewhere_may_hold_boxes_and_plain_runs(tmp_path):
    Image.new("RGB", (4, 3)).save(tmp_path / "a.png")
    one = {"image_id": 7, "category_id": 0}
    dataset = {
        "images": [{"id": 7, "file_name": "elsewhere/a.png", "width": 4, "height": 3}],
        "categories": [{"id": 0, "name": "Form"}],
        "annotations": [one | {"bbox": [0, 1, 2, 2]}, one | {"segmentation": {"counts": [6, 2, 1, 2, 1]}}],
    }
    (path := tmp_path / "set.json").write_text(json.dumps(dataset))
    assert facts(next(read_coco(path))[1]) == [
        (None, [("form", None, (0, 1, 2, 3)), ("form", None, (2, 0, 4, 2))])
    ]
    Image.new("RGB", (8, 6)).save(tmp_path / "a.png")
    with pytest.raises(PagecutError, match="is not 4 x 3 pixels"):
        list(read_coco(path))
    (tmp_path / "a.png").unlink()
    with pytest.raises(PagecutError, match="not in or under its folder"):
        list(read_coco(path))


def test_label_studios_coco_export_gives_regions_as_regions(tmp_path):
    (tmp_path / "images").mkdir()
    Image.new("RGB", (200, 400)).save(tmp_path / "images" / "a b.png")
    boxes = {"header": [0, 0, 200, 80], "main": [0, 80, 200, 300], "logo": [9.9999, 10, 50, 40]}
    boxes |= {"text": [10, 90, 100, 200], "notice": [0, 380, 200, 20]}
    dataset = {
        "images": [
            {"id": 0, "file_name": "/data/local-files/?d=images/a%20b.png", "width": 200, "height": 400},
            {"id": 1, "file_name": "images/0a1b2c3d__not-annotated.png", "width": None, "height": None},
        ],
        "categories": [{"id": id, "name": name} for id, name in enumerate(boxes)],
        "annotations": [
            {"image_id": 0, "category_id": id, "segmentation": [], "bbox": box}
            for id, box in enumerate(boxes.values())
        ],
        "info": {"contributor": "Label Studio"},
    }
    (tmp_path / "result.json").write_text(json.dumps(dataset))
    ((_, result),) = read_coco(tmp_path / "result.json")
    assert facts(result) == [
        ("header", [("logo", None, (10, 10, 60, 50))]),
        ("main", [("text", None, (10, 90, 110, 290))]),
        (None, [("notice", None, (0, 380, 200, 400))]),
    ]


def test_a_byte_order_mark_changes_nothing(loader, tmp_path):
    def marked(path):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
        return path

    result = site(loader)
    assert facts(next(read_coco(marked(exported(tmp_path, "coco", result))))[1]) == facts(result)
    assert facts(next(read_label_studio(marked(submitted(tmp_path, result))))[1]) == facts(result)
    webis.write_page(result.page, tmp_path / "webis", {})
    before = webis.read_nodes(tmp_path / "webis")
    for path in (tmp_path / "webis").glob("*.csv"):
        marked(path)
    assert webis.read_nodes(tmp_path / "webis").text == before.text
    webis.write_folds(tmp_path / "folds.txt", {"a": 3})
    assert webis.read_folds(marked(tmp_path / "folds.txt")) == {"a": 3}
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "labels.json").write_text('{"width": 390, "regions": []}', encoding)
        assert Labels.load(tmp_path).width == 390


@pytest.mark.parametrize("delimiter", [";", "\t", ", "])
def test_a_table_of_nodes_may_have_been_through_a_spreadsheet(tmp_path, delimiter):
    table = "Left,Bottom,Right,Top,XPath\r\n,,,,\r\n1,40,30.5,2,/HTML[1]\r\n  \r\n"
    (tmp_path / "nodes.csv").write_text(table.replace(",", delimiter))
    nodes = webis.read_nodes(tmp_path)
    assert (nodes.xpath, nodes.box.tolist()) == (["/HTML[1]"], [[1, 2, 30.5, 40]])
    (tmp_path / "nodes.csv").write_text("")
    with pytest.raises(PagecutError, match="it is empty"):
        webis.read_nodes(tmp_path)


def test_the_wrong_file_is_refused(tmp_path):
    tasks = exported(tmp_path, "label-studio", bare(random_shapes(0)))
    with pytest.raises(PagecutError, match="no task has a submitted annotation"):
        list(read_label_studio(tasks))
    with pytest.raises(PagecutError, match="not a readable COCO file"):
        list(read_coco(tasks))
    with pytest.raises(PagecutError, match="not a readable Label Studio export"):
        list(read_label_studio(tmp_path / "missing.json"))


def test_webis_holds_the_chosen_polygons(loader):
    result = site(loader)
    file = SegmentationFile.model_validate_json(render(result, "webis", roles="main"))
    assert file.segmentations == {"pagecut": [block.polygon for block in result.regions[1].blocks]}
