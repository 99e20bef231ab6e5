"""Text from the pixels of pages that a real browser drew."""

import json
import multiprocessing
import shutil
import socket
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from pagecut import Page, PagecutError, Segmentation, Segmenter, export_results, render, segment_batch
from pagecut.data.blocks import block_from_box, region_of
from pagecut.data.capture.options import CaptureOptions
from pagecut.data.content import ocr
from pagecut.data.content.ocr.models import Models
from pagecut.data.segmentation import Item
from pagecut.evaluation.shingles import shingle_score
from pagecut.export.names import FORMATS

HEAD = """<!doctype html><meta charset=utf-8><meta name=viewport content="width=device-width">
<style>body {font: 16px/1.5 sans-serif; margin: 20px} section {margin-bottom: 30px; max-width: 760px}
td, th {padding: 6px 40px 6px 0; text-align: left} pre {font: 14px/1.4 monospace}</style>"""
TIDES = (
    "Twice a day the sea covers the flats, and twice a day it draws back to leave a plain of rippled sand "
    "where birds come down in their thousands to feed."
)
LEFT = "The ferry leaves the north pier at seven and calls at both islands before it turns for home."
RIGHT = "Tickets are sold on board, and bicycles travel free outside the crowded summer weeks."
ARTICLE = f"""
<section role=navigation data-importance=2>Home | Maps | Contact</section>
<section role=title><h1>Walking the estuary</h1></section>
<section role=text><p>{TIDES}</p><h2>What to bring</h2>
<ul><li>Rubber boots<li>A tide table</ul><ol><li>Check the weather<li>Tell a friend</ol>
<p><b>Safety first</b></p><p>Never write &lt;script&gt; in the sand.</p>
<pre>def high_water(day):\n    return table[day].maximum()</pre></section>
<section role=text style="display: flex; gap: 40px; width: 520px">
<div>{LEFT}</div><div>{RIGHT}</div></section>
<section role=table>
<table><tr><th>Port<th>Height<tr><td>Dover<td>6.7 m<tr><td>Leith<td>5.6 m</table></section>
<section role=cards style="display: flex; gap: 60px">
<article><h3>Canvas jacket</h3>$49.00</article><article><h3>Wool socks</h3>$8.50</article></section>"""


def screenshot(loader, body, **options):
    """A bare screenshot, with a block for each `section` and an item for each `article`."""
    page = loader.load((HEAD + body).encode(), CaptureOptions(**options))
    nodes, blocks = page.nodes, []
    for row in np.flatnonzero(nodes.is_tag({"section"})):
        role = nodes.attributes[row].get("role", "text")
        articles = [one for one in nodes.tree.children[row] if nodes.tag[one] == "article"]
        items = [Item(box=block_from_box(nodes.box[one]).box) for one in articles]
        importance = 2 if role == "navigation" else 3
        blocks.append(block_from_box(nodes.box[row], role=role, importance=importance, items=items))
    bare = Page(page.screenshot, source="shot.png", scale=page.scale)
    return Segmentation.of(bare, [region_of(blocks, "main")])


def whole(pixels, scale=1.0):
    block = block_from_box(np.array([0, 0, pixels.shape[1], pixels.shape[0]]), role="text", importance=3)
    return Segmentation.of(Page(pixels, source="shot.png", scale=scale), [region_of([block], "main")])


@pytest.fixture(scope="module")
def article(loader):
    return screenshot(loader, ARTICLE, width=820)


@pytest.fixture(scope="module")
def note(loader):
    """The pixels of one short paragraph."""
    return screenshot(loader, f"<section>{LEFT}</section>", width=400).page.screenshot[:120].copy()


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize(
    "expected",
    [
        f"# Walking the estuary\n\n{TIDES}\n\n## What to bring\n",
        "\n- Rubber boots\n- A tide table\n\n1. Check the weather\n2. Tell a friend\n",
        "### Safety first\n\nNever write &lt;script> in the sand.\n",
        "```\ndef high_water(day):\n    return table[day].maximum()\n```",
        f"\n{LEFT}\n\n{RIGHT}\n",
        "| Port | Height |\n| --- | --- |\n| Dover | 6.7 m |\n| Leith | 5.6 m |\n",
    ],
)
def test_markdown_keeps_words_spaces_and_structure(article, expected):
    assert expected in render(article, "markdown")


def test_every_text_format_reads_a_screenshot_and_names_no_node(article):
    written = {name: render(article, name) for name, format in FORMATS.items() if format.needs_text}
    for name, text in written.items():
        assert "Canvas jacket" in text and "xpath" not in text, name
    assert "<h1>Walking the estuary</h1>" in written["reader"] and "<script>" not in written["reader"]
    chunk = next(one for one in lines_of(written["chunks"]) if "Rubber boots" in one["text"])
    assert chunk["headings"] == ["Walking the estuary", "What to bring"]
    records = [(one["title"], one["price"]["amount"], one["url"]) for one in lines_of(written["records"])]
    assert records == [("Canvas jacket", 49, None), ("Wool socks", 8.5, None)]
    assert not any(block.text or block.nodes for block in article.blocks)


def test_only_the_blocks_that_a_format_needs_are_read_and_only_once(article, monkeypatch):
    seen, detect = [], Models.detect
    monkeypatch.setattr(Models, "detect", lambda self, pixels: seen.append(1) or detect(self, pixels))
    fresh = article.model_copy(update={"page": Page(article.page.screenshot)})
    for name in ("json", "overlay"):
        render(fresh, name)
    assert not seen
    assert render(fresh, "text", roles="title") == "Walking the estuary\n"
    assert render(fresh, "markdown", roles="title").endswith("Walking the estuary\n")
    assert len(seen) == 1


def test_a_block_inside_another_keeps_its_own_lines(note):
    result = whole(note)
    result.regions[0].blocks.append(block_from_box(np.array([0, 0, 400, 44]), role="notice", importance=1))
    inner, outer = render(result, "text", roles="notice"), render(result, "text")
    assert inner and outer and (inner + outer).split() == LEFT.split()


@pytest.mark.parametrize(
    "style",
    [
        "background: #15181c; color: #c8ccd0",
        "background: linear-gradient(90deg, #036, #a25); color: white",
        "font: 12px/1.15 serif; color: #555",
        "font: 13px/1.05 sans-serif; width: 200px",
        "font: bold 56px sans-serif",
    ],
)
def test_colours_and_sizes(loader, style):
    result = screenshot(loader, f'<section style="padding: 20px; {style}">{LEFT}</section>')
    assert render(result, "text").split() == LEFT.split()


def test_chinese_has_no_spaces_where_its_lines_wrap(loader):
    fonts = shutil.which("fc-list") and subprocess.run(["fc-list", ":lang=zh"], capture_output=True).stdout
    if not fonts:
        pytest.skip("needs a Chinese font")
    text = "海水每天两次漫过滩涂，又两次退去，留下一片起伏的沙地。"
    text += "成千上万的候鸟在这里停留，寻找食物，然后继续向南飞行。"
    result = screenshot(loader, f'<section lang=zh style="width: 500px">{text}</section>')
    assert render(result, "text") == text + "\n"


def test_a_script_that_the_model_lacks_is_reported(loader):
    text = "Дважды в сутки море заливает отмели и дважды отступает, оставляя широкую полосу песка. " * 2
    result = screenshot(loader, f'<section style="width: 400px">{text}</section>')
    render(result, "text")
    assert "could not read" in result.warnings[0]


def test_a_phone_screenshot_as_jpeg(loader, tmp_path):
    body = f'<section style="zoom: 3"><h2>Walking the estuary</h2>{TIDES}</section>'
    Image.fromarray(screenshot(loader, body, width=1170).page.screenshot).save(tmp_path / "a.jpg", quality=70)
    with Segmenter(ocr=True) as segmenter:
        result = segmenter.segment(tmp_path / "a.jpg")
    assert " ".join(block.text for block in result.blocks).split() == f"Walking the estuary {TIDES}".split()
    assert not any(block.nodes for block in result.blocks)


def test_a_page_of_20000_px_is_read_to_its_end(loader):
    stops = [f"Stop number {number} on the way" for number in range(100, 150)]
    body = "".join(f'<div style="height: 400px">{stop}</div>' for stop in stops)
    result = screenshot(loader, f"<section>{body}</section>", width=600)
    assert result.height >= 20_000
    assert render(result, "text").split() == " ".join(stops).split()


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (200, 300)])
def test_pictures_without_text_give_none(shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    for pixels in (noise, cv2.blur(noise, (9, 9)), np.zeros_like(noise)):
        assert render(whole(pixels), "text") == ""


def test_a_batch_needs_no_network_and_the_option_is_part_of_its_key(note, tmp_path, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was tried"))
    Image.fromarray(note).save(shot := tmp_path / "a.png")
    texts = []
    for reads in (False, True):
        segment_batch(shot, tmp_path / "out", ocr=reads)
        texts.append(" ".join(block.text for block in Segmentation.load(tmp_path / "out/a.json").blocks))
    assert texts[0].split() == [] and texts[1].split() == LEFT.split()
    export_results(tmp_path / "out", tmp_path / "text", "text", min_importance=1)
    assert shingle_score((tmp_path / "text/a.txt").read_text(), LEFT).f1 == 1


def test_the_command_prints_the_text_and_nothing_else(note, tmp_path):
    Image.fromarray(note).save(tmp_path / "a.png")
    code = "from pagecut.cli.main import main; main()"
    command = [sys.executable, "-c", code, "segment", "a.png", "-f", "text", "--min-importance", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (LEFT.split(), "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_reads_with_the_models_of_its_parent(note):
    expected = render(whole(note), "text")
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(render(whole(note), "text") != expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_without_the_extra_one_line_says_how_to_get_it(note, monkeypatch):
    monkeypatch.setattr(ocr, "find_spec", lambda name: None)
    assert render(whole(note), "json")
    for attempt in (lambda: render(whole(note), "summary"), lambda: Segmenter(ocr=True)):
        with pytest.raises(PagecutError, match=r"^[^\n]*pip install 'pagecut\[ocr\]'$"):
            attempt()
