import json
import os
import shutil

import cv2
import numpy as np
import pytest
from compare_pages import prose, site
from typer.testing import CliRunner

import pagecut
from pagecut import PagecutError
from pagecut.cli.main import app
from pagecut.compare import look
from pagecut.compare.wording import Wording, fingerprint_of
from pagecut.data.capture.browser import CaptureOptions
from pagecut.export.pictures import jpeg, png

LAYOUTS = ("blog", "login", "grid")


@pytest.fixture(scope="module")
def screens(loader):
    """For each layout: the original, and a copy of another width with other words and colours."""
    copies = {name: site(name, 50, "#eee", "#102", "#e83").encode() for name in LAYOUTS}
    return {
        name: (
            loader.load(site(name, 1).encode()).screenshot,
            loader.load(copy, CaptureOptions(1680)).screenshot,
        )
        for name, copy in copies.items()
    }


@pytest.fixture
def folder(screens, tmp_path):
    (tmp_path / "known").mkdir()
    for name, (original, _) in screens.items():
        (tmp_path / "known" / f"{name}.png").write_bytes(png(original))
    return tmp_path / "known"


def alike(found):
    return [os.path.basename(match.source) for match in found.matches if match.alike]


def test_a_disguised_copy_is_alike_only_to_its_original(screens, folder):
    results = pagecut.similar([copy for _, copy in screens.values()], among=folder)
    assert [alike(found) for found in results] == [[f"{name}.png"] for name in LAYOUTS]


@pytest.mark.parametrize("scale", [0.6, 2])
def test_a_resized_and_compressed_screenshot_is_found(screens, folder, scale):
    resized = cv2.resize(screens["blog"][0], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    assert alike(pagecut.similar(jpeg(resized, 70), folder)) == ["blog.png"]


def test_the_command_says_no_match_too_little_and_failed_apart(folder, tmp_path):
    (tmp_path / "blank.png").write_bytes(png(np.full((768, 1366, 3), 255, np.uint8)))
    queries = [str(path) for path in (folder / "login.png", tmp_path / "blank.png", tmp_path / "gone.png")]
    result = CliRunner().invoke(app, ["similar", *queries, "--among", str(folder), "--json"])
    own, blank, gone = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 3
    assert own.keys() == {"source", "matches"}
    assert [match["alike"] for match in own["matches"]] == [False, False]  # a page is not its own match
    assert own["matches"][0]["score"] >= own["matches"][1]["score"]
    assert blank["matches"] == [] and "too little to tell" in blank["reason"] and "failed" not in blank
    assert gone["failed"]
    result = CliRunner().invoke(app, ["similar", queries[0], "--among", str(folder)])
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, f"{queries[0]}: no match")


def test_a_folder_is_read_once_and_then_only_where_it_changes(screens, folder, monkeypatch, caplog):
    read, fingerprints = [], look.Look.fingerprints

    def counted(self, source, query):
        read.extend([] if query else [source.name])
        return fingerprints(self, source, query)

    def search(among=folder, **options):
        read.clear()
        return alike(pagecut.similar(screens["blog"][1], among, **options)), sorted(read)

    monkeypatch.setattr(look.Look, "fingerprints", counted)
    assert search() == (["blog.png"], ["blog", "grid", "login"])
    assert search(timeout=5) == (["blog.png"], [])
    assert search(shutil.copytree(folder, folder.with_name("moved"))) == (["blog.png"], [])
    (folder / "blog.png").replace(folder / "grid.png")
    (folder / "broken.png").write_bytes(b"\x89PNG and no more")
    assert search() == (["grid.png"], ["broken", "grid"])
    assert search() == (["grid.png"], ["broken"])
    monkeypatch.setattr(look, "_VERSION", 0)
    assert search()[1] == ["broken", "grid", "login"]
    for path in (folder / ".pagecut").iterdir():
        path.write_bytes(b"damaged" * 1000)
    assert search() == (["grid.png"], ["broken", "grid", "login"])


def test_a_folder_that_cannot_be_written_is_indexed_elsewhere(screens, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "access", lambda path, _: path != folder)  # the tests may run as root
    assert alike(pagecut.similar(screens["grid"][1], folder)) == ["grid.png"]
    assert not (folder / ".pagecut").exists() and list((tmp_path / "cache").rglob("*.sqlite"))


def test_the_same_article_is_found_in_another_frame_and_the_same_frame_is_not(loader, screens, tmp_path):
    def page(frame, story):
        text = "".join(f"<p>{prose(story * 10 + i, 90)}" for i in range(5))
        menu = "".join(f"<a href=/{i} style=margin:12px>{prose(frame + i, 1)}</a>" for i in range(6))
        return loader.load(
            f"<nav>{menu}</nav><main style='width:{600 + frame}px;margin:40px auto'><article>"
            f"<h1>{prose(story, 6)}</h1>{text}</article></main><footer>{prose(frame, 12)}</footer>".encode()
        )

    page(100, 1).save(tmp_path / "same-story")
    page(200, 2).save(tmp_path / "same-frame")
    found, shot = pagecut.similar([page(200, 1), screens["blog"][0][:40]], tmp_path, by="content")
    assert alike(found) == ["same-story"] and found.matches[1].score < 0.15
    assert "too little to tell" in shot.reason


@pytest.mark.parametrize("shared", [0, 100, 300, 400])
def test_the_content_score_estimates_the_share_of_words_in_common(shared):
    words = [f"w{i}" for i in range(800)]
    ours, theirs = (fingerprint_of(" ".join(words[start : start + 400])) for start in (0, 400 - shared))
    [score] = Wording.estimate(None, ours, np.frombuffer(theirs.sketch, np.uint8)[None])
    assert score == pytest.approx(shared / 400, abs=0.08)


def test_bad_arguments_are_named(screens, folder, tmp_path):
    (tmp_path / "empty").mkdir()
    for query, among, options, cause in (
        (screens["blog"][0], tmp_path / "nowhere", {}, "no such folder"),
        (screens["blog"][0], tmp_path / "empty", {}, "holds no page"),
        (screens["blog"][0], folder, {"by": "smell"}, "smell"),
        (screens["blog"][0], folder, {"colour": 1}, "no option is called"),
        (tmp_path / "gone.png", folder, {}, "gone.png"),
        (folder, folder, {}, "several pages"),
    ):
        with pytest.raises(PagecutError, match=cause):
            pagecut.similar(query, among, **options)
    assert not list((tmp_path / "empty").iterdir())
