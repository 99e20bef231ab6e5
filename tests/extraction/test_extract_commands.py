import json
import subprocess
import sys

import pytest
from extraction_sites import Unrendered, classic, run, words_of
from typer.testing import CliRunner

from pagecut import PagecutError
from pagecut.batch.runner import Batch
from pagecut.cli.main import app


@pytest.fixture
def pagecut(tmp_path, monkeypatch):
    """Runs a command in a folder of two saved pages, whose template is rule 1 of `rules.sqlite`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "site").mkdir()
    for number in (5, 6):
        (tmp_path / f"site/{number}.html").write_text(classic(number))
    with Unrendered("rules.sqlite", site="./site") as extractor:
        run(extractor, map(classic, range(3)))

    def invoke(line, **options):
        return CliRunner().invoke(
            app, [*line.split(), "--rules", "rules.sqlite"], catch_exceptions=False, **options
        )

    return invoke


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_one_page_is_printed_as_it_is(pagecut):
    result = pagecut("extract site/5.html")
    assert (result.stdout.split(), result.stderr) == (words_of(5), "by rule 1\n")
    assert pagecut("extract site/5.html -f markdown").stdout.startswith("# Post 5\n")
    assert records(pagecut("extract site/5.html --json").stdout)[0]["path"] == "rule"
    assert pagecut("extract - --site ./site", input=classic(7)).stdout.split() == words_of(7)


def test_several_pages_are_records_and_a_failure_is_one_too(pagecut):
    result = pagecut("extract site missing.html")
    found = records(result.stdout)
    assert [(one["path"], one["error"]) for one in found] == [("rule", "")] * 2 + [
        (None, "missing.html: no such file")
    ]
    assert (found[1]["text"].split(), result.exit_code) == (words_of(6), 3)
    assert pagecut("extract missing.html").exit_code == 1


def test_a_folder_gets_a_file_for_each_page_and_the_records(pagecut, tmp_path):
    for _ in range(2):
        assert pagecut("extract site -f chunks -o out").stdout == ""
    found = records((tmp_path / "out/extracted.jsonl").read_text())
    assert [(one["file"], one["path"]) for one in found] == [
        ("5.chunks.jsonl", "rule"),
        ("6.chunks.jsonl", "rule"),
    ]
    assert records((tmp_path / "out/5.chunks.jsonl").read_text())[0]["text"].split() == words_of(5)


def test_chunks_are_bounded(pagecut):
    chunks = records(pagecut("extract site -f chunks --chunk-size 200").stdout)
    assert max(len(chunk["text"]) for chunk in chunks) <= 200
    assert " ".join(chunk["text"] for chunk in chunks).split() == words_of(5) + words_of(6)


def test_a_bad_line_fails_alone_and_a_users_file_stays(pagecut, tmp_path):
    (tmp_path / "list.txt").write_text("site/5.html\nnot an address\nsite/6.html\n")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/5.txt").write_text("mine")
    assert pagecut("extract list.txt -o out").exit_code == 3
    found = records((tmp_path / "out/extracted.jsonl").read_text())
    assert [one["path"] for one in found] == ["rule", None, "rule"]
    assert (tmp_path / "out" / found[0]["file"]).read_text().split() == words_of(5)
    assert (tmp_path / "out/5.txt").read_text() == "mine"


def test_a_run_that_was_cut_short_resumes_and_a_later_one_adds_to_the_folder(pagecut, tmp_path, monkeypatch):
    def interrupt(batch):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Batch, "end", interrupt)
        assert pagecut("extract site/5.html -o out").exit_code == 130
    assert "2 done, 0 partial, 0 failed (1 kept" in pagecut("extract site/5.html site/6.html -o out").stderr
    assert pagecut("extract missing.html -o out").exit_code == 1
    statuses = {one["name"]: one["status"] for one in records((tmp_path / "out/manifest.jsonl").read_text())}
    assert statuses == {"5": "done", "6": "done", "missing": "failed"}
    found = records((tmp_path / "out/extracted.jsonl").read_text())
    assert [one["file"] for one in found] == ["5.txt", "6.txt", None]


def test_rules_are_listed_edited_pinned_and_forgotten(pagecut):
    pagecut("rules pin 1")
    assert "learned, F1 1.000 when tested, pinned" in pagecut("rules list ./site").stdout
    rule = json.loads(pagecut("rules show 1").stdout)
    pagecut("rules edit 1 --from -", input=json.dumps(rule | {"keep": ["h1"]}))
    assert pagecut("extract site/5.html").stdout == "Post 5\n"
    assert pagecut("rules add ./site --keep #bottom").stdout == "2\n"
    assert pagecut("extract site/5.html").stdout == "All rights reserved\n"
    assert "2 pinned or hand-written" in pagecut("rules forget ./site").stderr
    pagecut("rules forget 2")
    assert [(one["id"], one["by_hand"]) for one in records(pagecut("rules --json").stdout)] == [(1, True)]
    with pytest.raises(PagecutError, match="no rule 2"):
        pagecut("rules show 2")


@pytest.mark.skipif(sys.platform != "linux", reason="the data folder is moved by XDG_DATA_HOME")
def test_the_default_file_is_in_the_data_folder_and_a_rule_needs_no_browser_or_model(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    CliRunner().invoke(app, ["rules", "add", "local", "--keep", "p"])
    assert (tmp_path / "pagecut/rules.sqlite").is_file()
    program = "import sys, pagecut; text = pagecut.extract(b'<p>Hi').text\n"
    program += "print(text, {'playwright', 'onnxruntime'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["Hi", "set()"]
