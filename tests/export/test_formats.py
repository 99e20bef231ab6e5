import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import shapely
from export_pages import bare, marked_up, site

from pagecut import PagecutError, Segmentation
from pagecut.export.formats import Exporter, render
from pagecut.export.names import FORMAT_NAMES, FORMATS

BOXES = [shapely.box(0, 0, 90, 50), shapely.box(0, 60, 90, 150)]


def names_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix() for path in files if path.suffix not in (".claim", "")}


def test_write_and_finish_return_every_file_they_make(loader, tmp_path):
    exporter = Exporter(tmp_path, FORMAT_NAMES)
    paths = exporter.write("b", site(loader)) + exporter.finish(["b"])
    assert {path.relative_to(tmp_path).as_posix() for path in paths} == names_in(tmp_path)
    assert {"b.json", "b.txt", "b.md", "b.overlay.png", "coco.json", "index.html"} <= names_in(tmp_path)
    assert Segmentation.load(tmp_path / "b.json").blocks == site(loader).blocks


def test_its_own_pictures_and_html_are_told_from_pages(loader, tmp_path):
    exporter = Exporter(tmp_path / "out", FORMAT_NAMES)
    paths = exporter.write("b", site(loader)) + exporter.finish(["b"])
    assert all(exporter.wrote(path) for path in paths if path.suffix in (".png", ".jpg", ".html"))
    (tmp_path / "out" / "index.html").write_text("<p>A site's own")
    assert not any(
        exporter.wrote(tmp_path / name) for name in ("out/index.html", "out/b.png", "b.overlay.png")
    )


def test_another_exporter_finishes_a_batch_from_disk(tmp_path):
    formats, names = "coco,html,label-studio", [f"page{index}" for index in range(6)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(Exporter(tmp_path, formats).write, names, [bare(BOXES)] * 6))
    Exporter(tmp_path, formats).finish(names)
    coco = json.loads((tmp_path / "coco.json").read_text())
    assert [one["id"] for one in coco["annotations"]] == list(range(1, 13))
    assert len(json.loads((tmp_path / "label-studio.json").read_text())) == 6
    assert (tmp_path / "index.html").read_text("utf-8").count(".viewer.html") == 6
    with pytest.raises(PagecutError, match="export that page again"):
        Exporter(tmp_path, formats).finish(["never-written"])


@pytest.mark.parametrize("name", ["../up", "a/b", "/absolute", "a\\b", "", "a\0"])
def test_a_name_cannot_leave_the_folder(tmp_path, name):
    with pytest.raises(PagecutError, match="cannot name a file"):
        Exporter(tmp_path / "out", "json,crops").write(name, bare(BOXES))
    assert not names_in(tmp_path)


def test_no_page_takes_the_place_of_another_file(tmp_path):
    exporter = Exporter(tmp_path / "out", "json,webis,coco,html,crops")
    names = ["coco", "coco_", "a", "a.webis", "index", ".."]
    paths = [path for name in names for path in exporter.write(name, bare(BOXES))] + exporter.finish(names)
    assert len(paths) == len(names_in(tmp_path / "out")) == len(names_in(tmp_path))


def test_a_site_keeps_its_own_index(tmp_path):
    (tmp_path / "index.html").write_text("<p>Mine")
    exporter = Exporter(tmp_path, "html")
    exporter.write("index", bare(BOXES))
    assert exporter.finish(["index"])[0] == tmp_path / "index.pagecut.html"
    assert (tmp_path / "index.html").read_text() == "<p>Mine"


@pytest.mark.parametrize("format", [name for name in FORMAT_NAMES if FORMATS[name].needs_nodes])
def test_a_bare_screenshot_is_refused_before_anything_is_written(tmp_path, format):
    with pytest.raises(PagecutError, match=f"shot.png: the {format} format needs the page's DOM"):
        Exporter(tmp_path, ["json", format]).write("shot", bare(BOXES))
    assert not names_in(tmp_path)


@pytest.mark.parametrize("format", [name for name in FORMAT_NAMES if FORMATS[name].suffix])
def test_a_page_without_blocks_is_written(loader, format):
    assert "twice a month" not in str(render(site(loader), format, roles="comments"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"formats": "pdf"}, "no format is called 'pdf'"),
        ({"formats": []}, "no format was named"),
        ({"roles": ["menu"]}, "no role is called 'menu'"),
        ({"min_importance": 4}, "must be 1, 2 or 3"),
        ({"importance": 3}, "no option is called 'importance'; choose from .*min_importance"),
    ],
)
def test_bad_arguments_are_refused_at_once(tmp_path, arguments, message):
    with pytest.raises(PagecutError, match=message):
        Exporter(tmp_path, **{"formats": "json", **arguments})


@pytest.mark.parametrize("format", ["crops", "coco", "label-studio", "json,text"])
def test_several_files_are_not_one_stream(format):
    with pytest.raises(PagecutError, match="-o"):
        render(bare(BOXES), format)


@pytest.mark.parametrize(
    ("choice", "first_words"),
    [
        ({}, ["Spring", "They", "Why", "Sun"]),
        ({"min_importance": 2}, ["Home", "Spring", "They", "Why", "Sun"]),
        ({"roles": ["navigation", "footer"]}, ["Home", "No"]),
        ({"roles": "navigation,footer", "min_importance": 2}, ["Home"]),
    ],
)
def test_roles_and_importance_choose_blocks(loader, choice, first_words):
    paragraphs = render(site(loader), "text", **choice).split("\n\n")
    assert [paragraph.split()[0] for paragraph in paragraphs] == first_words


def test_a_filter_drops_empty_regions(loader):
    regions = json.loads(render(site(loader), "json", min_importance=2))["regions"]
    assert [region["role"] for region in regions] == ["header", "main"]


def test_a_method_without_importance_gives_all_its_text(loader):
    whole = site(loader)
    blocks = [block.model_copy(update={"role": None, "importance": None}) for block in whole.blocks]
    region = whole.regions[0].model_copy(update={"role": None, "blocks": blocks})
    classic = Segmentation.of(whole.page, [region])
    assert render(classic, "text") == render(whole, "text", min_importance=1)
    for choice in ({"roles": "text"}, {"min_importance": 3}):
        with pytest.raises(PagecutError, match="no roles or importance"):
            render(classic, "text", **choice)


def test_a_page_without_main_content_gives_the_next_best(loader):
    page = marked_up(loader, '<p class="main form 2 block">Sign in<p class="footer notice 1 block">Terms')
    assert render(page, "text") == "Sign in\n"
    assert render(page, "text", min_importance=3) == ""


def test_format_names_load_nothing_heavy(tmp_path):
    code = "import sys, pagecut.export.names; print({'numpy', 'pydantic', 'jinja2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip() == "set()"
