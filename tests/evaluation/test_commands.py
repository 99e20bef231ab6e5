"""The framework as a user runs it, on a data set of three drawn pages."""

import json
import sys

import pytest
from drawn import cut, page_of
from selectolax.lexbor import LexborHTMLParser

from pagecut import evaluate
from pagecut.cli.main import main
from pagecut.data.datasets.webis import to_webis
from pagecut.data.segmentation import Segmentation
from pagecut.evaluation.files import load_labelled
from pagecut.evaluation.summary import interval

FIRST, SECOND = (10, 10, 90, 30), (10, 60, 90, 80)
SITES = ("a.org", "b.org", "<b>c.org")
RIGHT = cut((*FIRST, "title"), (*SECOND, "text"))


@pytest.fixture
def pagecut(tmp_path, monkeypatch, capsys):
    """Runs a command line beside `truth/` and the perfect predictions `out/`: exit status, output, errors."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    blocks = [{"role": "title", "nodes": ["/html[1]/p[1]"]}, {"role": "text", "nodes": ["/html[1]/p[2]"]}]
    for site in SITES:
        page_of((FIRST, "one"), (SECOND, "two words")).save(tmp_path / "truth" / site)
        (tmp_path / "truth" / site / "labels.json").write_text(json.dumps({"regions": [{"blocks": blocks}]}))
        (tmp_path / "out" / f"{site}.json").write_text(RIGHT.to_json())

    def run(line):
        monkeypatch.setattr(sys, "argv", ["pagecut", *line.split()])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return run


def figures(result):
    assert result[0] == 0, result
    return json.loads(result[1])


@pytest.mark.parametrize(
    "truth", ["truth/a.org", "truth/a.org/labels.json", "out/b.org.json --page truth/a.org"]
)
def test_one_page(pagecut, tmp_path, truth):
    (tmp_path / "one.json").write_text(cut((10, 10, 90, 80)).to_json())
    found = figures(pagecut(f"evaluate one.json {truth} --elements chars --json"))
    assert found["chars"] == pytest.approx({"precision": 0.625, "recall": 1, "f1": 1.25 / 1.625})
    assert "pixels" not in found


def test_a_missing_or_broken_prediction_counts_against_the_method(pagecut, tmp_path):
    (tmp_path / "out/a.org.json").unlink()
    (tmp_path / "out/b.org.json").write_text("{")
    result = pagecut("evaluate out truth --json --coco")
    found = figures(result)
    assert found["bcubed"]["f1"] == found["blocks"]["f1"] == pytest.approx(1 / 3)
    assert found["coco"] == pytest.approx(dict.fromkeys(("ap", "ap50", "ap_by_role"), 34 / 101))
    assert found["roles"] == {"accuracy": 1, "blocks": 2}
    assert set(found["failed"]) == {"a.org", "b.org"}
    assert found["pages"][SITES[2]]["bcubed"]["f1"] == pytest.approx(1)
    assert "out/a.org.json: no such file" in result[2]
    assert "out/b.org.json: not a readable segmentation" in result[2]


def test_predictions_are_found_by_their_source_among_other_files(pagecut, tmp_path):
    for number, site in enumerate(SITES):
        (tmp_path / f"out/{site}.json").unlink()
        made = RIGHT.model_copy(update={"source": f"elsewhere/{site}/page.mhtml"})
        (tmp_path / f"out/page-{number}.json").write_text(made.to_json())
    for name in ("manifest.json", "manifest.jsonl", "coco.json"):
        (tmp_path / "out" / name).write_text("[]")
    assert figures(pagecut("evaluate out truth --json"))["bcubed"]["f1"] == pytest.approx(1)


def test_a_prediction_may_have_a_folder_to_itself(pagecut, tmp_path):
    for site in SITES:
        (tmp_path / "out" / site).mkdir()
        (tmp_path / f"out/{site}.json").rename(tmp_path / f"out/{site}/mine.json")
    (tmp_path / "out/a.org/other.json").write_text(RIGHT.to_json())
    found = figures(pagecut("evaluate out truth --json"))
    assert found["bcubed"]["f1"] == pytest.approx(2 / 3)
    assert found["failed"] == {"a.org": "out: both mine.json and other.json are of a.org"}


@pytest.mark.parametrize(
    "pair", ["truth truth", "truth/a.org truth/a.org", "truth/a.org/labels.json truth/b.org"]
)
def test_labels_can_be_the_prediction(pagecut, pair):
    assert figures(pagecut(f"evaluate {pair} --json"))["bcubed"]["f1"] == pytest.approx(1)


def test_methods_run_beside_saved_predictions_and_the_dom_can_be_hidden(pagecut):
    found = figures(pagecut("evaluate out truth -m dom,dom:screenshot -m xy-cut@0:screenshot --json"))
    assert [one["blocks"]["f1"] for one in found.values()] == pytest.approx([1, 1, 0, 0])
    assert [len(one["failed"]) for one in found.values()] == [0, 0, 3, 0]


def test_a_method_that_crashes_scores_zero(pagecut, monkeypatch):
    monkeypatch.setattr("pagecut.inference.baselines.dom.segment", lambda *_: 1 / 0)
    status, table, errors = pagecut("evaluate truth -m dom")
    assert status == 1
    assert "| dom    | 0.000" in table
    assert "truth/a.org: ZeroDivisionError" in errors


def test_a_broken_truth_is_left_out_and_fails_the_run(pagecut, tmp_path):
    (tmp_path / "truth/a.org/labels.json").write_text("{}")
    status, output, errors = pagecut("evaluate out truth --json")
    assert (status, len(json.loads(output)["pages"])) == (1, 2)
    assert "truth/a.org/labels.json" in errors


def test_the_report_draws_the_worst_page_first_and_keeps_names_as_text(pagecut, tmp_path):
    (tmp_path / "out/b.org.json").write_text(cut((0, 0, 100, 100)).to_json())
    assert "| b.org " in pagecut("evaluate out truth --pages --report report.html")[1]
    report = LexborHTMLParser((tmp_path / "report.html").read_text("utf-8"))
    assert [h3.text(deep=False).strip() for h3 in report.css("h3")] == ["b.org", "<b>c.org", "a.org"]
    assert len(report.css("image[href^='data:image/jpeg']")) == 3
    sides = [[path.attributes["class"] for path in figure.css("path")] for figure in report.css("figure")]
    assert sides[:4] == [["miss"], ["miss", "miss"], ["hit", "hit"], ["hit", "hit"]]


def test_a_report_that_cannot_be_written_costs_no_figures(pagecut):
    status, output, errors = pagecut("evaluate out truth --json --report out/a.org.json/report.html")
    assert (status, json.loads(output)["blocks"]["f1"]) == (1, 1)
    assert "out/a.org.json" in errors


def test_a_truth_without_a_page_is_drawn_as_outlines(pagecut, tmp_path):
    assert pagecut("evaluate out/a.org.json out/b.org.json --report report.html")[0] == 0
    report = LexborHTMLParser((tmp_path / "report.html").read_text("utf-8"))
    assert (len(report.css("figure path")), report.css("image")) == (4, [])


def test_python_scores_a_function_beside_saved_predictions(pagecut):
    result = evaluate("out", "truth", methods={"whole": lambda page: cut((0, 0, page.width, page.height))})
    assert [one["blocks"]["f1"] for one in result.summaries.values()] == [1, 0]
    assert result.summaries["whole"]["chars"]["precision"] == pytest.approx(0.625)
    assert (result.failures, result.skipped) == ([], [])


def test_a_set_in_the_webis_layout_scores_the_same_and_can_be_split_by_folds(pagecut, tmp_path):
    (tmp_path / "out/b.org.json").write_text(to_webis(cut((10, 10, 90, 80))))
    assert pagecut("webis truth -o webis --folds 2")[0] == 0
    before = figures(pagecut("evaluate out truth --json"))
    after = figures(pagecut("evaluate out webis --tolerance 2 --json"))
    assert all(after[kind] == before[kind] for kind in ("pixels", "edges-fine", "nodes", "chars", "blocks"))
    fold = figures(pagecut("evaluate webis -m dom --folds webis/folds.txt --fold 1 --json"))
    assert list(fold["pages"]) == ["a.org"]
    assert fold["edges-coarse"]["f1"] == pytest.approx(1)


def test_the_webis_layout_replaces_no_other_file(pagecut, tmp_path):
    assert [pagecut("webis truth -o webis")[0] for _ in range(2)] == [0, 0]
    (tmp_path / "webis/folds.txt").write_text("3 a.org")
    status, _, errors = pagecut("webis truth -o webis")
    assert status == 1 and "folds.txt" in errors
    assert (tmp_path / "webis/folds.txt").read_text() == "3 a.org"


def test_fit_fuse_flatten_and_agreement_keep_the_format(pagecut, tmp_path):
    loose = cut((0, 0, 100, 40), (0, 50, 100, 90))
    (tmp_path / "drawn.json").write_text(to_webis({"x": loose, "y": loose, "z": cut((5, 5, 95, 85))}, "007"))
    assert pagecut("fit drawn.json --page truth/a.org -o fitted.json")[0] == 0
    assert figures(pagecut("agreement fitted.json --name [xy] --json")) == {"pixels": {"f1": 1, "max": 1}}
    fused = figures(pagecut("fuse fitted.json"))
    assert (fused["id"], len(fused["segmentations"]["majority-vote"])) == ("007", 2)
    for line in ("fuse out/a.org.json fitted.json", "flatten out/a.org.json"):
        result = Segmentation.model_validate(figures(pagecut(line)))
        assert [(block.box, block.role) for block in result.blocks] == [(FIRST, "title"), (SECOND, "text")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate gone.json truth/a.org", "gone.json: no such file"),
        ("evaluate out gone", "gone: no such file"),
        ("evaluate out out", "out: holds no labels.json"),
        ("evaluate out/a.org.json truth", "out/a.org.json: this is one page"),
        ("evaluate wide.json truth/a.org", "wide.json: its size is 200 x 100"),
        ("evaluate two.json truth/a.org", "two.json: choose one of x, y with --name"),
        ("evaluate two.json truth/a.org --name z", "two.json: none of x, y matches 'z'"),
        ("evaluate out/a.org.json two.json --truth-name y", "two.json: the truth has no segments"),
        ("evaluate out/a.org.json out/b.org.json --elements nodes", "out/b.org.json: counting nodes needs"),
        ("evaluate out truth --elements words", "no kind of element is called 'words'"),
        ("evaluate truth -m vips@2", "'vips@2' is not a method"),
        ("evaluate out truth --folds two.json", "two.json: not lines of"),
        ("agreement wide.json", "wide.json: agreement needs two or more"),
        ("agreement two.json two.json --name y", "nothing to agree on"),
        ("fit two.json", "two.json: counting nodes needs"),
        ("fuse two.json other.json", "other.json: its id is not that of two.json"),
    ],
)
def test_bad_input_gives_one_line(pagecut, tmp_path, line, message):
    (tmp_path / "wide.json").write_text(cut(FIRST, size=(200, 100)).to_json())
    (tmp_path / "two.json").write_text(to_webis({"x": RIGHT, "y": cut()}, "1"))
    (tmp_path / "other.json").write_text(to_webis(RIGHT, "2"))
    status, output, errors = pagecut(line)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors


def test_a_saved_page_is_rendered_at_the_width_of_its_labels(tmp_path, loader):
    (tmp_path / "page.html").write_text("<body style='margin: 0'><p>Hello</p>")
    regions = [{"blocks": [{"nodes": ["/html[1]/body[1]/p[1]"]}]}]
    (tmp_path / "labels.json").write_text(json.dumps({"width": 500, "regions": regions}))
    page, truth = load_labelled(tmp_path, loader, tmp_path / "page.html")
    assert (page.width, truth.blocks[0].text) == (500, "Hello")


def test_the_interval_is_about_two_standard_errors_each_way():
    assert interval([0, 1] * 50) == pytest.approx([0.4, 0.6], abs=0.015)
