"""Nothing of the user's is replaced, and a second run adds to the first."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from archived import http, record, warc
from batches import article, contents, manifest, screenshot
from typer.testing import CliRunner

from pagecut import Exporter, Page, PagecutError, Segmentation, segment, segment_batch
from pagecut.cli.main import app
from pagecut.data.files import digest
from pagecut.export import folder as output_folder
from pagecut.inference.baselines import xy_cut

batch = partial(segment_batch, method="xy-cut")
cut = partial(segment, method="xy-cut")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    screenshot(Path("one/a.png"), 1)
    screenshot(Path("two/a.png"), 2)


@pytest.fixture
def release(tmp_path):
    """The folders that 0.1.0 wrote, in the working folder, as if all were written at one moment."""
    shutil.copytree(Path(__file__).parents[1] / "stored/v1/batch", tmp_path, dirs_exist_ok=True)
    for path in tmp_path.rglob("*"):
        os.utime(path, (1e9, 1e9))


def pagecut(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


def names(folder, pattern="[!.]*"):
    return sorted(path.name for path in Path(folder).glob(pattern))


def height(path):
    return Segmentation.load(path).height


def images(path):
    return [image["source"] for image in json.loads(Path(path).read_text())["images"]]


def by_batch(source, formats="json", folder="out"):
    batch(source, folder, formats)


def by_exporter(source, formats="json", folder="out"):
    exporter = Exporter(folder, formats)
    exporter.write(Path(source).stem, cut(source))
    exporter.finish([Path(source).stem])


each_way = pytest.mark.parametrize("run", [by_batch, by_exporter])


@each_way
@pytest.mark.parametrize(
    "own", ["a.json", "a.overlay.png", "a.crops/001-block.png", "images/a.screenshot.png"]
)
def test_a_users_file_is_kept(run, own):
    (path := Path("out", own)).parent.mkdir(parents=True)
    path.write_text("mine")
    for _ in range(2):
        run("one/a.png", "json,overlay,crops,coco")
    assert path.read_text() == "mine"
    assert names("out", "a-*.json") == ["a-2.json"]
    assert images("out/coco.json") == ["one/a.png"]


@each_way
def test_each_input_keeps_its_name_and_replaces_only_its_own(run):
    run("one/a.png")
    run("two/a.png")
    screenshot(Path("two/a.png"), 3)
    run(os.path.abspath("two/a.png"))
    assert {name: height(f"out/{name}") for name in names("out", "*.json")} == {
        "a.json": 150,
        "a-2.json": 450,
    }


@each_way
def test_an_edited_result_is_the_users_and_the_page_is_listed_once(run):
    run("one/a.png", "json,coco")
    edited = Path("out/a.json").read_text().replace('"role":null', '"role":"main"', 1)
    Path("out/a.json").write_text(edited)
    for _ in range(2):
        run("one/a.png", "json,coco")
    assert Path("out/a.json").read_text() == edited
    assert names("out", "a*.json") == ["a-2.json", "a.json"]
    assert images("out/coco.json") == ["one/a.png"]


@each_way
def test_a_second_run_adds_to_the_shared_files(run):
    for source in ("two/a.png", screenshot(Path("0.png")).name, "one/a.png"):
        run(source, "coco,label-studio,html")
    assert images("out/coco.json") == ["two/a.png", "0.png", "one/a.png"]
    assert len(json.loads(Path("out/label-studio.json").read_text())) == 3
    assert all(f"{name}.viewer.html" in Path("out/index.html").read_text() for name in ("a", "0", "a-2"))
    Path("out/images/0.screenshot.png").unlink()
    run("one/a.png", "coco")
    assert images("out/coco.json") == ["two/a.png", "one/a.png"]


@each_way
def test_an_edited_shared_file_is_kept(run):
    run("one/a.png", "coco")
    Path("out/coco.json").write_text("mine")
    run("two/a.png", "coco")
    assert Path("out/coco.json").read_text() == "mine"
    assert images("out/coco.pagecut.json") == ["one/a.png", "two/a.png"]


def test_tables_gain_the_second_run_and_spare_the_users():
    batch("one/a.png", "out", table="parquet")
    Path("out/pages-00001.parquet").write_text("mine")
    Path("out/a.json").write_text(json.dumps(json.loads(Path("out/a.json").read_text()), indent=2))
    batch(["two/a.png", "one/a.png"], "out", table="parquet")
    assert pq.read_table("out/pages-00000.parquet")["source"].to_pylist() == ["two/a.png", "one/a.png"]
    assert Path("out/pages-00001.parquet").read_text() == "mine"
    assert sorted(manifest(Path("out"))) == ["a-2", "a-2-2"]


def test_the_same_relative_name_in_another_folder_is_another_page(monkeypatch):
    for folder in ("one", "../two"):
        monkeypatch.chdir(folder)
        batch("a.png", "../out")
    assert [height("../out/a.json"), height("../out/a-2.json")] == [150, 300]


def test_a_project_may_move(tmp_path):
    batch(tmp_path / "one/a.png", "one/out")
    screenshot(Path("one").rename("moved") / "a.png", 3)
    batch(tmp_path / "moved/a.png", "moved/out")
    assert (names("moved/out", "*.json"), height("moved/out/a.json")) == (["a.json"], 450)


def test_a_failure_does_not_take_another_pages_line():
    for source in ("one/a.png", "absent/a.png", "gone/a.png", "absent/a.png"):
        batch(source, "out")
    assert [line["source"] for line in manifest(Path("out")).values()] == [
        "one/a.png",
        "absent/a.png",
        "gone/a.png",
    ]


def test_a_file_that_comes_during_the_run_is_kept(monkeypatch):
    sound = xy_cut.segment
    with monkeypatch.context() as patch:
        patch.setattr(
            xy_cut, "segment", lambda *given: Path("out/a.json").write_text("mine") and sound(*given)
        )
        [record] = batch("one/a.png", "out")
    assert (record.status, Path("out/a.json").read_text()) == ("failed", "mine")
    assert batch("one/a.png", "out")[0].files == ["a-2.json"]


@pytest.mark.parametrize("writes", range(3))
def test_a_run_that_dies_among_a_pages_files_still_knows_them(monkeypatch, writes):
    batch("one/a.png", "out", "json,webis")
    screenshot(Path("one/a.png"), 3)
    sound = output_folder.write_files

    def dying(folder, files):
        sound(folder, dict([*files.items()][:writes]))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(output_folder, "write_files", dying)
        batch("one/a.png", "out", "json,webis")
    screenshot(Path("one/a.png"), 4)
    batch("one/a.png", "out", "json,webis")
    assert (names("out", "*.json"), height("out/a.json")) == (["a.json", "a.webis.json"], 600)


def test_threads_that_write_one_name_lose_no_page():
    results = [cut(screenshot(Path(f"{number}/a.png"), number)) for number in range(1, 7)]
    with ThreadPoolExecutor(6) as pool:
        written = [*pool.map(partial(Exporter("out", "json,overlay").write, "a"), results)]
    assert [height(paths[0]) for paths in written] == [result.height for result in results]


def test_the_command_says_which_name_a_page_got():
    Path("one/a.json").write_text("mine")
    assert "called a-2, as one/a.json is not from pagecut" in pagecut("segment one/a.png -o one").stderr


def test_capture_spares_a_users_folder_and_labels():
    Path("out/a").mkdir(parents=True)
    Path("out/a/screenshot.png").write_text("mine")
    pagecut("capture one/a.png -o out")
    screenshot(Path("one/a.png"), 3)
    pagecut("capture one/a.png -o out")
    assert (contents(Path("out/a")), Page.load("out/a-2").height) == ({"screenshot.png": b"mine"}, 450)
    Path("out/a-2/labels.json").write_text("mine")
    screenshot(Path("one/a.png"), 4)
    pagecut("capture one/a.png -o out")
    assert [Page.load(f"out/{name}").height for name in ("a-2", "a-3")] == [450, 600]


@each_way
def test_results_of_the_first_release_are_replaced_unless_edited(release, run):
    Path("results/b.json").write_text(
        edited := Path("results/b.json").read_text().replace("null", '"main"', 1)
    )
    screenshot(Path("a.png"), 3)
    for source in ("a.png", "b.png"):
        run(source, "json,coco", "results")
    assert names("results", "*.json") == ["a.json", "b-2.json", "b.json", "coco.json"]
    assert (height("results/a.json"), Path("results/b.json").read_text()) == (450, edited)
    assert images("results/coco.json") == ["a.png", "b.png"]


def test_the_first_releases_shared_files_are_added_to_unless_edited(release):
    Path("results/coco.json").write_text(edited := Path("results/coco.json").read_text() + "\n")
    batch("two/a.png", "results", "coco", table="jsonl")
    assert Path("results/coco.json").read_text() == edited
    assert images("results/coco.pagecut.json") == ["a.png", "b.png", "two/a.png"]
    assert len(Path("results/pages-00000.jsonl").read_text().splitlines()) == 3


def test_what_the_first_release_wrote_without_a_manifest_is_replaced_but_not_lost(release):
    before = contents(Path("exported"))
    screenshot(Path("a.png"), 3)
    assert Exporter("exported", "json,webis").write("first", cut("a.png"))[0] == Path("exported/first.json")
    assert contents(Path("exported/.parts/replaced")) == before
    pagecut("capture a.png two/a.png -o captures")
    assert [Page.load(f"captures/{name}").height for name in ("a", "a-2")] == [450, 300]


def extract(*pages, folder="out"):
    """The source and file of each line of the folder's list. A rule spares the browser."""
    if not Path("rules.sqlite").exists():
        pagecut("rules add local --keep p --rules rules.sqlite")
    pagecut(f"extract {' '.join(pages)} -o {folder} --site local --rules rules.sqlite")
    lines = map(json.loads, Path(folder, "extracted.jsonl").read_text().splitlines())
    return [(line["source"], line["file"]) for line in lines]


def test_extract_spares_the_users_files_and_adds_to_its_list():
    for folder in ("one", "two"):
        Path(folder, "notes.html").write_text(f"<p>Page {folder}")
    Path("out").mkdir()
    Path("out/notes.txt").write_text("mine")
    extract("one/notes.html")
    for _ in range(2):
        assert extract("two/notes.html") == [
            ("one/notes.html", "notes-2.txt"),
            ("two/notes.html", "notes-3.txt"),
        ]
    assert [Path(f"out/notes{end}.txt").read_text() for end in ("", "-3")] == ["mine", "Page two\n"]


@pytest.mark.parametrize("edited", [False, True])
def test_extract_takes_over_from_the_first_release(release, edited):
    if edited:
        Path("extracted/c.txt").write_text("mine")
    for name in "cd":
        Path(f"{name}.html").write_text("<p>New")
    assert extract("d.html", folder="extracted") == [("c.html", "c.txt"), ("d.html", "d.txt")]
    assert extract("c.html", folder="extracted") == [("d.html", "d.txt"), ("c.html", f"c{'-2' * edited}.txt")]
    assert Path("extracted/c.txt").read_text() == ("mine" if edited else "New\n")


def test_a_secret_that_the_first_release_put_in_a_name_is_not_written_again(release, serve):
    url = serve({"/": article("Signed")}) + "/?sig=Zx81kQp0sesame77"
    lines = manifest(Path("results"))
    Path("results/a.json").rename("results/sesame77.json")
    checksum = digest([Path("results/sesame77.json").read_bytes()])
    old = {"name": "sesame77", "source": url, "files": ["sesame77.json"], "checksum": checksum}
    Path("results/manifest.jsonl").write_text(json.dumps(lines["a"] | old) + "\n")
    [record] = segment_batch(url, "results", method="dom")
    assert list(manifest(Path("results"))) == [record.name]
    assert "sesame77" not in Path("results/manifest.jsonl").read_text()


@pytest.mark.parametrize(
    "bad", ["a\0b.png", "x" * 5000 + ".png", "http://[", " "], ids=["nul", "long", "address", "blank"]
)
def test_a_name_that_no_file_can_have_fails_alone(bad):
    assert [record.status for record in batch([bad, "one/a.png"], "out")] == ["failed", "done"]


def test_a_name_that_is_not_unicode_keeps_its_claim():
    result = cut("one/a.png")
    assert {Exporter("out", "json").write("caf\udce9", result)[0].stem for _ in range(2)} == {"caf\udce9"}


def test_each_page_of_an_archive_keeps_its_own_results():
    records = [record(http(f"<p>Page {name}".encode()), name) for name in "ab"]
    for order, reused in ((records, False), (records, True), (records[::-1], False)):
        Path("crawl.warc").write_bytes(warc(order, packed=False))
        lines = segment_batch(["crawl.warc"], "out", "text", method="dom")
        assert [(line.status, line.reused) for line in lines] == [("done", reused)] * 2
        assert [Path("out", name).read_text() for name in names("out", "*.txt")] == ["Page a\n", "Page b\n"]


def test_a_folder_that_is_a_file_is_refused():
    with pytest.raises(PagecutError, match="not a folder"):
        pagecut("capture one/a.png -o two/a.png")
