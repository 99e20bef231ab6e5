"""`pagecut export` and the `capture` format."""

import json
import shutil
from pathlib import Path

import pytest
from batches import contents, screenshot
from export_pages import site
from typer.testing import CliRunner

from pagecut import Exporter, PagecutError, segment_batch
from pagecut.batch.exports import export_results
from pagecut.cli.main import app
from pagecut.data.inputs import Loader
from pagecut.export.names import FORMAT_NAMES


@pytest.fixture(autouse=True)
def stored(loader, tmp_path, monkeypatch):
    """`out/b.json` and its capture. From here on no page can be loaded."""
    monkeypatch.chdir(tmp_path)
    Exporter("out", "json,capture").write("b", result := site(loader))
    with monkeypatch.context() as patch:
        patch.setattr(Loader, "load", None)
        yield result, patch


def correct(path, change):
    result = json.loads(Path("out/b.json").read_text())
    change(result)
    Path(path).write_text(json.dumps(result, indent=1))


def test_every_format_is_what_segmenting_would_have_written(stored):
    direct = Exporter("direct", FORMAT_NAMES)
    direct.write("b", stored[0])
    direct.finish(["b"])
    assert [record.status for record in export_results("out", "later", FORMAT_NAMES)] == ["done"]
    later = contents(Path("later"))
    for name, content in contents(Path("direct")).items():
        assert name.startswith(".") or later[name] == content, name


def test_corrections_are_honoured_and_replace_the_earlier_export():
    def change(result):
        header, main = result["regions"][:2]
        header["blocks"][0] |= {"importance": 3, "role": "links"}
        first, second = main["blocks"][:2]
        main["blocks"] = [first | {"nodes": first["nodes"] + second["nodes"]}]

    export_results("out", "out", "text")
    before = Path("out/b.txt").read_text()
    correct("out/b.json", change)
    export_results("out", "out", "text,coco")
    after = Path("out/b.txt").read_text()
    assert ("Home" in before, after.startswith("Home"), "Spring" in after, "They" in after) == (0, 1, 1, 1)
    coco = json.loads(Path("out/coco.json").read_text())
    roles = [coco["categories"][one["category_id"] - 1]["name"] for one in coco["annotations"]]
    stored = json.loads(Path("out/b.json").read_text())
    assert roles == [block["role"] for region in stored["regions"] for block in region["blocks"]]
    assert roles[0] == "links"


def test_a_renamed_result_finds_its_capture_among_the_pages():
    shutil.copy("out/b.json", "b (1).json")
    [record] = export_results("b (1).json", "new", "markdown")
    assert (record.status, "--pages" in record.reason) == ("failed", True)
    run = CliRunner().invoke(app, ["export", "b (1).json", "--pages", "out", "-f", "markdown"])
    assert "Spring" in run.stdout


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda result: result.update(height=5), "is not the one that was segmented: it is"),
        (lambda result: result.update(source="other.html", url=""), "segmented: it is of"),
        (lambda result: result["regions"][0]["blocks"][0]["nodes"][0].update(xpath="/x[1]"), "lacks nodes"),
        (lambda result: result["regions"][0]["blocks"][0].update(role="menu"), "'menu'; choose from logo"),
        (lambda result: result["regions"][0]["blocks"][0].update(importance=5), "1, 2 or 3"),
        (lambda result: result.pop("width"), "not a readable segmentation"),
    ],
)
def test_a_result_that_does_not_fit_fails_alone(change, cause):
    shutil.copy("out/b.json", "out/good.json")
    correct("out/b.json", change)
    bad, good = export_results("out", "new", "text")
    assert (bad.status, good.status) == ("failed", "done")
    assert cause in bad.reason


def test_two_results_of_one_page_keep_their_own_names():
    shutil.copy("out/b.json", "out/corrected.json")
    for name in ("b", "corrected", "b"):
        assert export_results(f"out/{name}.json", "new", "text")[0].files == [f"{name}.txt"]


def test_results_are_never_replaced_by_their_own_export():
    with pytest.raises(PagecutError, match="would replace the results themselves"):
        export_results("out", "out", "json", roles="title")


def test_a_screenshot_is_its_own_page_and_a_capture_is_no_input(stored):
    stored[1].undo()
    screenshot(Path("shots/a.png"))
    for _ in range(2):
        assert len(segment_batch("shots", "shots", "json,capture", method="xy-cut")) == 1
    shutil.rmtree("shots/a.capture")
    assert export_results("shots", "shots", "overlay")[0].files == ["a.overlay.png"]
