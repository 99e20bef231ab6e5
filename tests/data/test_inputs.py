"""Inputs as people have them."""

import io
import json
import sys

import numpy as np
import pytest
from painted import FILLER, check, document, gap, mark, mhtml, text
from PIL import Image
from typer.testing import CliRunner

from pagecut.cli.main import app
from pagecut.data.datasets.labels import Labels
from pagecut.data.errors import PagecutError
from pagecut.data.page import Page
from pagecut.data.sources.addresses import as_url
from pagecut.data.sources.listing import expand

PLAIN = document(mark())


def picture():
    """Grey on the left and white on the right, which every mode can hold."""
    pixels = np.full((48, 64, 3), 255, np.uint8)
    pixels[:, :32] = 102
    return Image.fromarray(pixels)


def transparent():
    pixels = np.array(picture().convert("RGBA"))
    pixels[:, 32:] = 0
    return Image.fromarray(pixels)


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return picture().transpose(Image.Transpose.ROTATE_90), {"exif": exif}


IMAGES = {
    "Screen Shot #1 (2).PNG": (picture(), {}),
    "снимок 画面.jpeg": (picture(), {"quality": 95}),
    "50% off?.webp": (picture(), {"lossless": True}),
    "alpha.png": (transparent(), {}),
    "palette.png": (transparent().quantize(), {}),
    "grey.png": (picture().convert("L"), {}),
    "deep.png": (Image.fromarray(np.array(picture().convert("L"), np.uint16) * 257), {}),
    "cmyk.jpg": (picture().convert("CMYK"), {"quality": 95}),
    "turned.jpg": turned(),
    "really a png.jpg": (picture(), {"format": "PNG"}),
    "no suffix": (picture(), {"format": "PNG"}),
}


@pytest.mark.parametrize("name", IMAGES)
def test_screenshots_of_every_kind(loader, tmp_path, name):
    image, settings = IMAGES[name]
    image.save(tmp_path / name, **settings)
    (item,) = expand([str(tmp_path / name)])
    page = loader.load(item.source)
    assert page.nodes is None
    np.testing.assert_allclose(page.screenshot, np.array(picture()), atol=2)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("My Page #2.MHTML", mhtml(PLAIN)),
        ("bare lines.mht", mhtml(PLAIN).replace(b"\r\n", b"\n")),
        ("marked.mhtml", b"\xef\xbb\xbf" + mhtml(PLAIN)),
        ("misnamed.html", mhtml(PLAIN)),
        ("страница 100% #1.HTM", PLAIN.encode()),
        ("fragment", mark().encode()),
        ("wide.html", PLAIN.encode("utf-16")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_saved_pages_of_every_kind(loader, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    check(loader.load(str(tmp_path / name)))


@pytest.mark.parametrize(
    ("encoding", "declared", "words"),
    [
        ("shift_jis", True, "日本語のページです"),
        ("windows-1251", True, "Привет, мир"),
        ("windows-1252", False, "Un café très chaud, s'il vous plaît, à côté de la fenêtre"),
        ("utf-8", False, "Un café, 日本語"),
    ],
)
def test_encodings(loader, encoding, declared, words):
    head = f'<meta http-equiv="Content-Type" content="text/html; charset={encoding}">' * declared
    assert text(loader.load(f"{head}<p>{words}</p>".encode(encoding))) == words


def test_a_page_saved_complete_is_one_page_with_its_styles(loader, tmp_path):
    (tmp_path / "News_files").mkdir()
    (tmp_path / "News_files" / "site.css").write_text("#mark{margin-left:77px}")
    (tmp_path / "News_files" / "frame.html").write_text(FILLER)
    head = "<!-- saved from url=(0023)https://news.invalid/a -->"
    head += '<link rel="stylesheet" href="./News_files/site.css">'
    (tmp_path / "News.html").write_text(document(head + mark()))
    (item,) = expand([str(tmp_path)])
    page = loader.load(item.source)
    check(page, [77, 0, 277, 60])
    assert page.url == "https://news.invalid/a"


def test_a_singlefile_page(loader):
    note = "<!--\n Page saved with SingleFile \n url: https://news.invalid/a \n-->"
    policy = """<meta http-equiv="content-security-policy" content="script-src 'none'">"""
    page = loader.load(f"<!DOCTYPE html><html>{note}{policy}{gap(900)}{mark()}".encode())
    check(page)
    assert page.url == "https://news.invalid/a"


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.org", "https://example.org"),
        ("www.example.org/a.html?b=1", "https://www.example.org/a.html?b=1"),
        ("localhost:3000/a", "http://localhost:3000/a"),
        ("192.168.0.5", "http://192.168.0.5"),
        ("page.html", None),
        ("shots/today", None),
    ],
)
def test_an_address_without_its_scheme(typed, url):
    assert as_url(typed) == url


def test_lists_and_folders(tmp_path):
    for name in ("a/b.html", "a/B.png", "a/notes.txt", "a/.hidden.html", "a/deep/b.mhtml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    listed = "\ufeffhttps://one.invalid/a\r\n\r\n  # a remark\r\n two.invalid \r\nhttps://one.invalid/a\r\na/b.html\r\n"
    (tmp_path / "urls.txt").write_bytes(listed.encode())
    sources = [item.source for item in expand([str(tmp_path / "urls.txt")])]
    assert sources == ["https://one.invalid/a", "two.invalid", str(tmp_path / "a/b.html")]
    assert [item.name for item in expand([str(tmp_path / "a")])] == ["B", "b-2", "b-3"]


@pytest.mark.parametrize(
    ("content", "sources"),
    [(PLAIN.encode(), [PLAIN.encode()]), (b"one.invalid\ntwo.invalid\n", ["one.invalid", "two.invalid"])],
    ids=["page", "list"],
)
def test_standard_input(monkeypatch, content, sources):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert [item.source for item in expand(["-"])] == sources


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.html", None, "no such file"),
        ("x" * 300 + ".html", None, "too long"),
        ("empty.html", b"", "is empty"),
        ("broken.png", b"\x89PNG\r\n\x1a\nrubbish", "not a readable image"),
        ("paper.pdf", b"%PDF-1.4 <a>", "is a PDF"),
        ("broken.mhtml", b"rubbish\r\n", "not a readable MHTML"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line(loader, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    (item,) = expand([str(tmp_path / name)])
    with pytest.raises(PagecutError, match=rf"^[^\n]*{name}: [^\n]*{cause}[^\n]*$"):
        loader.load(item.source)


def test_the_capture_command_keeps_labels_and_outlives_a_bad_page(tmp_path):
    (labelled := tmp_path / "site").mkdir()
    (labelled / "page.mhtml").write_bytes(mhtml(PLAIN))
    labels = {
        "regions": [{"role": "main", "blocks": [{"role": "text", "nodes": ["/html[1]/body[1]/div[1]"]}]}]
    }
    (labelled / "labels.json").write_text(json.dumps(labels))
    (tmp_path / "empty.html").touch()
    run = CliRunner().invoke(app, ["capture", str(tmp_path), "-o", str(tmp_path / "out")])
    assert run.exit_code == 3
    assert "empty.html: is empty" in run.output
    page = Page.load(tmp_path / "out" / "site")
    check(page)
    assert [block.box for block in Labels.load(tmp_path / "out" / "site").on(page).blocks] == [
        (0, 0, 200, 60)
    ]

    run = CliRunner().invoke(app, ["capture", str(labelled), "-o", str(tmp_path)])
    assert run.exit_code == 1
    assert "would overwrite" in run.output


def test_a_capture_of_a_later_version_is_refused(tmp_path):
    (tmp_path / "capture.json").write_text('{"version": 2}')
    with pytest.raises(PagecutError, match="needs a newer pagecut"):
        Page.load(tmp_path)
