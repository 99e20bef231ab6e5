import json
import os
import shutil
from functools import partial
from pathlib import Path

import onnx
import pyarrow.parquet as pq
import pytest
from batches import article, contents, manifest, screenshot, screenshots

from pagecut import PagecutError, Segmentation, Segmenter, segment, segment_batch
from pagecut.batch import tables
from pagecut.batch.job import Task
from pagecut.data.sources.listing import Input
from pagecut.inference.baselines import xy_cut
from pagecut.model.runtime import SHIPPED

batch = partial(segment_batch, method="xy-cut")


def redone(records):
    return [record.name for record in records if not record.reused]


def test_results_are_those_of_single_calls_with_any_number_of_workers(tmp_path):
    shots = screenshots(tmp_path / "in", 5)
    records = segment_batch(shots[::-1], tmp_path / "one", workers=1)
    segment_batch(shots, tmp_path / "four", workers=4)
    assert [record.name for record in records] == [shot.stem for shot in shots[::-1]]
    assert contents(tmp_path / "one") == contents(tmp_path / "four")
    assert (tmp_path / "one/shot02.json").read_text() == segment(shots[2]).to_json() + "\n"


def test_every_input_gets_a_status(tmp_path):
    (tmp_path / "broken.png").write_bytes(b"\x89PNG and no more")
    (tmp_path / "long.html").write_text(article("Long") + "<div style='height:3000px'></div>End")
    inputs = [
        screenshot(tmp_path / "good.png"),
        *(tmp_path / name for name in ("broken.png", "absent.png", "long.html")),
    ]
    batch(inputs, tmp_path / "out", max_height=1000)
    lines = manifest(tmp_path / "out")
    assert {name: (line["status"], line["files"]) for name, line in lines.items()} == {
        "good": ("done", ["good.json"]),
        "long": ("partial", ["long.json"]),
        "broken": ("failed", []),
        "absent": ("failed", []),
    }
    assert lines["absent"]["reason"] == "no such file"
    assert "not a readable image" in lines["broken"]["reason"]
    assert "1,000 px" in lines["long"]["reason"]
    assert sorted(path.name for path in tmp_path.glob("out/[!.]*")) == [
        "good.json",
        "long.json",
        "manifest.jsonl",
    ]


def test_a_crash_fails_one_page_which_the_next_run_retries(tmp_path, monkeypatch):
    shots, sound = screenshots(tmp_path, 3), xy_cut.segment
    with monkeypatch.context() as patch:
        patch.setattr(xy_cut, "segment", lambda page, level: sound(page, level + 0 / (page.height - 300)))
        records = batch(shots, tmp_path / "out")
    assert [record.status for record in records] == ["done", "failed", "done"]
    assert records[1].reason.startswith("ZeroDivisionError")
    assert redone(batch(shots, tmp_path / "out")) == ["shot01"]


def test_only_changed_inputs_and_missing_or_edited_results_are_redone(tmp_path):
    shots, out = screenshots(tmp_path / "in", 5), tmp_path / "out"
    batch(shots, out)
    assert redone(batch(shots, out, workers=1, timeout=60.0)) == []

    before = shots[0].stat()
    screenshot(shots[0], paragraphs=4)
    os.utime(shots[0], ns=(before.st_atime_ns, before.st_mtime_ns))
    shots[1].touch()
    (out / "shot02.json").unlink()
    (out / "shot03.json").write_text("{}")
    assert redone(batch(shots, out)) == ["shot00", "shot02", "shot03-2"]
    assert Segmentation.load(out / "shot00.json").height == 600


@pytest.mark.parametrize(
    "change",
    [
        {"granularity": 0.9},
        {"scale": 2},
        {"method": "network"},
        {"formats": "json,webis"},
        {"min_importance": 1},
    ],
    ids=str,
)
def test_other_options_redo_the_work(tmp_path, change):
    shot = screenshot(tmp_path / "a.png")
    batch(shot, tmp_path / "out")
    assert redone(batch(shot, tmp_path / "out", **change)) == ["a"]


@pytest.mark.parametrize(
    "call", [Segmenter, partial(segment, "a.png"), partial(segment_batch, "a.png", "out")]
)
def test_an_unknown_keyword_is_named_beside_the_known_ones(call):
    with pytest.raises(PagecutError, match=r"no option is called 'widht'; choose from .*method.*width"):
        call(widht=390)


def test_a_run_of_the_first_release_is_resumed(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "stored/v1/batch", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    before = manifest(tmp_path / "results")
    screenshot(tmp_path / "late.png")
    records = batch(["b.png", "late.png"], "results", "json,coco")
    assert [(record.name, record.status) for record in records] == [("b", "done"), ("late", "done")]
    assert manifest(tmp_path / "results")["a"] == before["a"]
    assert sorted(path.stem for path in tmp_path.glob("results/*.json")) == ["a", "b", "coco", "late"]


def test_weights_count_by_their_content(tmp_path):
    shot, weights = screenshot(tmp_path / "a.png"), shutil.copytree(SHIPPED, tmp_path / "weights")
    segment_batch(shot, tmp_path / "out")
    assert redone(segment_batch(shot, tmp_path / "out", weights=weights)) == []
    head = onnx.load(weights / "head.onnx")
    head.doc_string = "trained again"
    onnx.save(head, weights / "head.onnx")
    assert redone(segment_batch(shot, tmp_path / "out", weights=weights)) == ["a"]


def test_a_url_is_loaded_again_after_its_run_has_ended_unless_reuse_is_asked(tmp_path, serve):
    pages = {"/": article("Monday")}
    url = serve(pages).replace("://", "://ann:sesame@")
    run = partial(segment_batch, url, tmp_path, method="dom")
    [record] = run()
    pages["/"] = article("Tuesday")
    assert redone(run(reuse=True)) == []
    assert redone(run()) == [record.name]
    assert "Tuesday" in (tmp_path / record.files[0]).read_text()
    assert "sesame" not in str(contents(tmp_path))


@pytest.mark.parametrize(
    ("html", "frozen"),
    [
        (article("Alone"), True),
        ("<link rel=stylesheet href=a.css>", False),
        ("<p><IMG SRC = a.png>", False),
        ("<p style='background: url(a.png)'>", False),
    ],
)
def test_html_that_loads_other_files_can_change_unseen(tmp_path, html, frozen):
    (tmp_path / "a.html").write_text(html)
    assert Task.of(Input(tmp_path / "a.html", "a"), "").frozen == frozen


def test_shared_files_cover_the_pages_of_earlier_runs(tmp_path):
    shots = screenshots(tmp_path / "in", 3)
    batch(shots[:2], tmp_path / "resumed", "coco,html")
    assert redone(batch(shots, tmp_path / "resumed", "coco,html")) == ["shot02"]
    batch(shots, tmp_path / "whole", "coco,html")
    assert contents(tmp_path / "resumed") == contents(tmp_path / "whole")


@pytest.mark.parametrize("inside", [".", "out"])
def test_results_among_the_inputs_are_not_more_pages(tmp_path, inside):
    screenshot(tmp_path / "index.png")
    for expected in (["index"], []):
        records = batch(tmp_path, tmp_path / inside, "overlay,html,crops,coco")
        assert (len(records), redone(records)) == (1, expected)


@pytest.mark.parametrize("scar", [b'{"vers', b'{"version":1,"name":"sh', b"\0" * 50])
def test_what_a_kill_left_half_written_is_cleared(tmp_path, scar):
    shots, out = screenshots(tmp_path / "in", 2), tmp_path / "out"
    batch(shots[0], out)
    with (out / "manifest.jsonl").open("ab") as file:
        file.write(scar)
    (half := out / f".{'0' * 32}.partial").touch()
    os.utime(half, (0, 0))
    assert redone(batch(shots, out)) == ["shot01"]
    assert sorted(os.listdir(out)) == [".parts", "manifest.jsonl", "shot00.json", "shot01.json"]
    assert len(manifest(out)) == 2


@pytest.mark.parametrize("line", ['{"audio": "a.wav"}\n', '{"version":2,"name":"a"}\n'])
def test_a_foreign_manifest_is_left_alone(tmp_path, line):
    (tmp_path / "manifest.jsonl").write_text(line)
    with pytest.raises(PagecutError, match="did not write it"):
        batch(screenshot(tmp_path / "a.png"), tmp_path)
    assert (tmp_path / "manifest.jsonl").read_text() == line


def test_tables_hold_each_page_once(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "ROWS", 2)
    shots, out = screenshots(tmp_path / "in", 3), tmp_path / "out"
    batch([*shots, tmp_path / "absent.png"], out, "webis,json")
    assert redone(batch(shots, out, "webis", table="jsonl")) == []
    results = [json.loads((out / f"{shot.stem}.json").read_text()) for shot in shots]
    lines = [line for part in sorted(out.glob("pages-*.jsonl")) for line in part.read_text().splitlines()]
    assert [*map(json.loads, lines)] == results

    batch(shots, out, table="parquet")
    assert pq.read_table(sorted(out.glob("*.parquet"))).to_pylist() == results
    batch(shots[:1], out, table="parquet")
    assert pq.read_table(sorted(out.glob("*.parquet"))).to_pylist() == [*results[1:], results[0]]
