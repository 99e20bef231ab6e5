"""`pagecut diff` as a scheduled job runs it: exit statuses, the stored version and the side-by-side page."""

import json
from dataclasses import replace

import pytest
from compare_pages import shop
from export_pages import AWKWARD, article, marked_up
from typer.testing import CliRunner

import pagecut
from pagecut import Page
from pagecut.cli.main import app


def run(*arguments):
    return CliRunner().invoke(app, ["diff", *map(str, arguments), "--min-importance", "1"])


@pytest.fixture
def versions(loader, tmp_path):
    """Capture folders, by name."""
    old, new = (marked_up(loader, html).page for html in (shop(), shop().replace("1200", "1250")))
    pages = {"old": old, "new": new, "partial": replace(old, warnings=["the page had not finished loading"])}
    for name, page in pages.items():
        page.save(tmp_path / name)
    return {name: tmp_path / name for name in pages}


def test_the_exit_status_is_that_of_diff(versions, serve, tmp_path):
    same = run(versions["old"], versions["old"])
    assert (same.exit_code, same.stdout) == (0, "")
    changed = run(versions["old"], versions["new"], "--json")
    [change] = json.loads(changed.stdout)["changes"]
    assert (changed.exit_code, change["kind"]) == (1, "changed")
    assert (
        "1200" in change["old"]["text"] and "1250" in change["new"]["text"] and len(change["new"]["box"]) == 4
    )
    for new, cause in ((tmp_path / "gone.html", "gone.html"), (serve({}), "404"), (tmp_path, "3 pages")):
        trouble = run(versions["old"], new)
        assert (trouble.exit_code, trouble.stdout) == (2, "")
        assert cause in trouble.stderr and len(trouble.stderr.splitlines()) == 1


def test_update_stores_each_version_that_is_whole(versions, loader, tmp_path):
    stored = tmp_path / "watch" / "stored"
    assert [run(stored, versions[name], "--update").exit_code for name in ("old", "new", "new")] == [0, 1, 0]
    (stored / "notes.txt").write_text("mine")
    before = {path.name: path.read_bytes() for path in stored.iterdir()}
    article(loader, "<h1>503 Service Unavailable</h1>").page.save(tmp_path / "error")
    assert run(stored, tmp_path / "error", "--update").exit_code == 2
    assert "kept as it was" in run(stored, versions["partial"], "--update").stderr
    assert {path.name: path.read_bytes() for path in stored.iterdir()} == before
    assert run(stored, versions["old"], "--update").exit_code == 1
    assert (stored / "notes.txt").read_text() == "mine"


def test_an_update_that_was_killed_is_finished(versions):
    Page.load(versions["new"]).save(versions["old"] / ".next")
    (versions["old"] / ".next" / "screenshot.png").replace(versions["old"] / "screenshot.png")
    assert run(versions["old"], versions["new"]).exit_code == 0


def test_update_replaces_nothing_of_the_users(versions, tmp_path):
    (tmp_path / "mine").mkdir()
    for path in (tmp_path / "old.html", tmp_path / "mine" / "screenshot.png"):
        path.write_text("<p>mine")
    for old in (tmp_path / "old.html", tmp_path / "mine"):
        refused = run(old, versions["new"], "--update")
        assert refused.exit_code == 2 and "only a stored capture" in refused.stderr
    assert (
        (tmp_path / "old.html").read_text() == (tmp_path / "mine" / "screenshot.png").read_text() == "<p>mine"
    )


def test_the_side_by_side_page_shows_text_as_text_and_spares_the_users_file(loader, tmp_path):
    escaped = AWKWARD.replace("&", "&amp;").replace("<", "&lt;")
    old, new = (article(loader, f"<p>Tides</p><p>{text}") for text in ("Calm", escaped))
    (tmp_path / "page.diff.html").write_text("mine")
    for _ in range(2):
        pagecut.diff(old, new, output=tmp_path)
    assert (tmp_path / "page.diff.html").read_text() == "mine"
    [written] = tmp_path.glob("page-*.diff.html")
    nodes = loader.load(written).nodes
    assert {"Calm", AWKWARD} <= set(nodes.text)
    assert nodes.tag.count("img") == 0
    assert sum("chosen" in given.get("class", "") for given in nodes.attributes) == 1  # its own script ran
