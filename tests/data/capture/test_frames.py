"""Content in shadow roots and frames, and the locators that lead to it."""

from html import escape

import pytest
from painted import FILLER, TEXT, check, document, gap, mark, mhtml, red_box, row_of, text

from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.locators import locate

FRAME = "width:500px;height:300px;border:7px solid #00f;padding:3px;margin:20px;display:block"
INNER = document(mark("margin:10px"))


def path_to(page, name="mark"):
    place = locate(page.nodes, row_of(page, name))
    return [*(host.xpath for host in place.within), place.xpath]


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_shadow_roots_with_slots(capture, mode):
    shadow = f'<p id="own">Shadow text</p><slot name="b"></slot>{gap(30)}<slot name="a"></slot>'
    light = f'<div>Unslotted</div>{mark(attributes="slot=a")}<div slot="b">Slotted first</div>'
    page = capture(document(f'<x-card><template shadowrootmode="{mode}">{shadow}</template>{light}</x-card>'))
    check(page)
    assert text(page).split("\n") == ["Shadow text", "Slotted first", TEXT]
    assert path_to(page) == ["/html[1]/body[1]/x-card[1]/div[2]"]
    assert path_to(page, "own") == ["/html[1]/body[1]/x-card[1]", "/p[1]"]


def test_a_frame_of_the_same_origin(capture):
    page = capture({"/": document(f'{gap(900)}<iframe src="/in" style="{FRAME}"></iframe>'), "/in": INNER})
    check(page, [40, 940, 240, 1000])
    assert path_to(page) == ["/html[1]/body[1]/iframe[1]", "/html[1]/body[1]/div[1]"]


@pytest.mark.parametrize(("top", "picture"), [(0, True), (3000, True), (3000, False)])
def test_a_frame_of_another_site(capture, serve, top, picture):
    other = serve({"/": INNER}).replace("127.0.0.1", "localhost")
    bar = '<div style="position:fixed;top:0;left:0;right:0;height:30px;background:#f00;opacity:.2"></div>'
    html = document(f'{bar}{gap(top)}<iframe src="{other}" style="{FRAME}"></iframe>{gap(900)}')
    page = capture(html, allow_hosts=[other], picture=picture)
    check(page, [40, top + 40, 240, top + 100])
    assert page.screenshot[top + 34, 300].tolist() == [255, 255, 255]  # the bar has not come along
    assert path_to(page) == ["/html[1]/body[1]/iframe[1]", "/html[1]/body[1]/div[1]"]


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"], ids=["another process", "the same process"])
def test_a_frame_of_another_origin_that_is_taller_than_the_window(capture, serve, host):
    other = serve({"/": document(gap(1700) + mark())}).replace("127.0.0.1", host)
    html = document(f'<iframe src="{other}" style="{FRAME};height:1800px"></iframe>{gap(900)}')
    check(capture(html, allow_hosts=[other]), [30, 1730, 230, 1790])


def test_a_scaled_frame_in_a_scrolled_frame(capture):
    scaled = f'<iframe src="/in" style="{FRAME};transform:scale(.5);transform-origin:0 0"></iframe>'
    middle = document(f"{gap(400)}{scaled}{gap(900)}<script>scrollTo(0, 400)</script>")
    page = capture(
        {"/": document(f'<iframe src="/mid" style="{FRAME}"></iframe>'), "/mid": middle, "/in": INNER}
    )
    check(page, [60, 60, 160, 90])
    assert len(path_to(page)) == 3


def test_a_frame_cuts_off_its_content(capture):
    inner = escape(document(gap(280) + mark()))
    page = capture(document(f'<iframe srcdoc="{inner}" style="{FRAME}"></iframe>'))
    check(page, [30, 310, 230, 330])


def test_a_hidden_frame_shows_nothing(capture):
    frames = "".join(
        f'<iframe src="/in" style="{how}"></iframe>' for how in ("display:none", "visibility:hidden")
    )
    page = capture({"/": document(FILLER + frames), "/in": INNER})
    assert red_box(page.screenshot) is None
    assert TEXT not in text(page)


def test_a_frameset_shows_all_of_its_main_frame(capture):
    frameset = '<frameset cols="200,*" border="0"><frame src="/menu"><frame src="/main"></frameset>'
    page = capture({"/": frameset, "/menu": document("Menu"), "/main": document(gap(2000) + mark())})
    check(page, [200, 2000, 400, 2060])
    assert "Menu" in text(page)


def test_a_frame_in_an_archive(loader):
    html = document(f'{gap(2000)}<iframe src="http://other.invalid/in" style="{FRAME}"></iframe>')
    archive = mhtml(html, parts=[("http://other.invalid/in", "text/html", INNER)])
    check(loader.load(archive, CaptureOptions(offline=True)), [40, 2040, 240, 2100])
