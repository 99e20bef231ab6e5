"""Boxes lie on their pixels, whatever the CSS. These pages need no script, so they are opened as archives."""

import numpy as np
import pytest
from painted import FILLER, TEXT, check, document, gap, mark, mhtml, red_box, row_of, text

from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.channels import View
from pagecut.data.inputs import Loader

SCREEN = '<section style="height:100vh">A screen</section>'
APP = "html,body{height:100%;overflow:hidden}"
CASES = {
    "taller than 8,192": (gap(9000) + mark() + gap(500), "", [0, 9000, 200, 9060]),
    "taller than 16,384": (mark() + gap(17000) + FILLER, "", [0, 0, 200, 60]),
    "at the foot of a tall page": (gap(17000) + mark(), "", [0, 17000, 200, 17060]),
    "across two tiles": (gap(7970) + mark() + gap(100), "", [0, 7970, 200, 8030]),
    "100vh sections": (SCREEN * 3 + mark(), "", [0, 2304, 200, 2364]),
    "fixed at the top": (mark("position:fixed;top:0") + gap(9000), "", [0, 0, 200, 60]),
    "fixed at the bottom": (mark("position:fixed;bottom:0") + gap(9000), "", [0, 708, 200, 768]),
    "sticky": (gap(50) + mark("position:sticky;top:0") + gap(9000), "", [0, 50, 200, 110]),
    "entrance animation": (
        mark("opacity:0;animation:in 1s 30s forwards"),
        "@keyframes in{from{translate:0 90px}to{opacity:1}}",
        [0, 0, 200, 60],
    ),
    "endless animation": (mark("animation:go 1s infinite"), "@keyframes go{to{translate:900px}}", None),
    "scroll-driven entrance": (
        gap(2000) + mark("animation:in linear both;animation-timeline:view()") + gap(900),
        "@keyframes in{from{opacity:0}to{opacity:1}}",
        [0, 2000, 200, 2060],
    ),
    "content-visibility": (
        gap(5000) + f'<div style="content-visibility:auto;contain-intrinsic-size:9px">{mark()}</div>',
        "",
        [0, 5000, 200, 5060],
    ),
    "one scrolling container": (
        f'<div style="height:100%;overflow:auto">{gap(2500)}{mark()}</div>',
        APP,
        [0, 2500, 200, 2560],
    ),
    "scrolling pane of an app": (
        f'<nav style="width:250px">Menu</nav><main style="flex:1;overflow:auto">{gap(2500)}{mark()}</main>',
        APP + "body{display:flex}",
        [250, 2500, 450, 2560],
    ),
    "scrolling body": (gap(2500) + mark(), APP + "body{overflow:auto}", [0, 2500, 200, 2560]),
    "zoom": (f'<div style="zoom:1.5">{gap(100)}{mark()}</div>', "", [0, 150, 300, 240]),
    "a screen as wide as the window": (
        mark(),
        "@media(max-device-width:1365px){#mark{margin:50px}}",
        [0, 0, 200, 60],
    ),
    "zoomed root": (gap(1000) + mark(), "html{zoom:2}", [0, 2000, 400, 2120]),
    "transforms": (
        f'<div style="transform:translate(40px,30px) scale(2);transform-origin:0 0">{mark()}</div>',
        "",
        [40, 30, 440, 150],
    ),
    "turned": (mark("margin:200px;rotate:90deg"), "", [270, 130, 330, 330]),
    "clipped": (f'<div style="width:150px;height:40px;overflow:hidden">{mark()}</div>', "", [0, 0, 150, 40]),
    "escapes a clip": (
        f'<div style="height:9px;overflow:hidden">{mark("position:absolute;top:99px")}</div>',
        "",
        [0, 99, 200, 159],
    ),
    "clipped by a moved holder": (
        f'<div style="height:40px;overflow:hidden;translate:0 5px">{mark("position:absolute")}</div>',
        "",
        [0, 5, 200, 45],
    ),
    "float in a collapsed parent": (f"<div>{mark('float:right')}</div>", "", [1166, 0, 1366, 60]),
    "display contents": (f'<div style="display:contents;overflow:hidden">{mark()}</div>', "", None),
    "visible in a hidden parent": (
        f'<div style="visibility:hidden">{mark("visibility:visible")}</div>',
        "",
        [0, 0, 200, 60],
    ),
    "wider than the window": (mark("width:3000px"), "", [0, 0, 1366, 60]),
    "right to left": (
        '<a href="#a" style="position:absolute;left:-9999px">Skip</a>' + gap(900) + mark(),
        "html{direction:rtl}",
        [1166, 900, 1366, 960],
    ),
}
HIDDEN = [
    "display:none",
    "visibility:hidden",
    "opacity:0",
    "height:0;overflow:hidden",
    "max-height:0;overflow:clip",
    "position:absolute;left:-9999px",
    "position:absolute;width:1px;height:1px;overflow:hidden",
    "position:absolute;clip:rect(0,0,0,0)",
    "clip-path:inset(50%)",
    "transform:scale(0)",
    "text-indent:-9999px",
    "font-size:0",
    "content-visibility:hidden",
    "position:fixed;top:100%",
    "position:fixed;left:100%",
]


@pytest.mark.parametrize(("body", "css", "box"), CASES.values(), ids=CASES)
def test_the_box_covers_its_pixels(each_loader, body, css, box):
    page = each_loader.load(mhtml(document(body, css)))
    check(page, box)
    assert not page.warnings


def test_a_phone_width_applies_its_media_queries(each_loader):
    html = document(mark(), "@media(max-width:400px){#mark{margin-left:90px}}")
    page = each_loader.load(mhtml(html), CaptureOptions(width=390))
    assert page.width == 390
    check(page, [90, 0, 290, 60])


def test_content_that_cannot_be_seen_is_left_out(each_loader):
    hidden = "".join(f'<div style="{style}"><b>Unseen {style}</b></div>' for style in HIDDEN)
    page = each_loader.load(mhtml(document(hidden + mark() + gap(2000))))
    assert text(page).split("\n") == [TEXT]


def test_boxes_side_by_side_are_separate_words(each_loader):
    html = document("<p><b>O</b>nce<b>Sitemap</b><b>Privacy</b>policy", "b{display:inline-block}")
    assert text(each_loader.load(mhtml(html))) == "Once Sitemap Privacy policy"


def test_modern_colours_are_read_as_painted(each_loader):
    colours = ["oklch(0.7 0.1 200)", "lab(50 20 -30)", "color(display-p3 .3 .6 .4)", "hwb(40 10% 20%)"]
    colours += ["color-mix(in oklab, teal, white)", "oklab(0.5 0.05 0.05)", "lch(60 30 100)"]
    body = "".join(f'<div id="c{i}" style="height:10px;background:{c}"></div>' for i, c in enumerate(colours))
    page = each_loader.load(mhtml(document(body + '<p id="faint" style="color:oklch(0 0 0 / 40%)">Faint')))
    for i in range(len(colours)):
        painted = [*page.screenshot[10 * i + 5, 5], 255]
        np.testing.assert_allclose(page.nodes.background[row_of(page, f"c{i}")], painted, atol=1)
    assert page.nodes.color[row_of(page, "faint")].tolist() == [0, 0, 0, 102]


def test_a_draft_screenshot_looks_the_same_to_the_network(each_loader):
    archive = mhtml(document(FILLER * 5 + mark("position:absolute;top:8100px;left:100px") + gap(8201)))
    full, draft = (each_loader.load(archive, CaptureOptions(width=1001, picture=on)) for on in (True, False))
    assert draft.screenshot.shape == full.screenshot.shape
    assert red_box(draft.screenshot) == [100, 8100, 300, 8160]
    np.testing.assert_array_equal(draft.nodes.box, full.nodes.box)
    assert np.abs(View.of(draft).image[:50].astype(int) - View.of(full).image[:50]).mean() < 3


def test_the_viewport_is_one_screen(each_loader):
    html = document(gap(700) + mark() + gap(100) + "<p>Below the screen" + gap(2000))
    page = each_loader.load(mhtml(html), CaptureOptions(viewport=True))
    assert (page.width, page.height, text(page), page.warnings) == (1366, 768, TEXT, [])
    check(page, [0, 700, 200, 760])


def test_a_picture_changes_no_font(browser_path, monkeypatch, tmp_path):
    """The shell's own monospace font is Courier New, to which a screenshot can reset it."""
    larger = '<edit name="family" mode="assign" binding="strong"><string>DejaVu Serif</string></edit>'
    rule = f'<match><test name="family" compare="eq"><string>monospace</string></test>{larger}</match>'
    (tmp_path / "fonts.conf").write_text(
        f"<fontconfig>{rule}<include>/etc/fonts/fonts.conf</include></fontconfig>"
    )
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    monkeypatch.setenv("PAGECUT_BROWSER", browser_path)
    html = document(f"<code>{'i' * 60}</code>{mark('display:inline-block;vertical-align:top')}{gap(2000)}")
    with Loader() as loader:
        first, second = loader.load(mhtml(html)), loader.load(mhtml(html))
    check(first, slack=1)
    np.testing.assert_array_equal(first.screenshot, second.screenshot)
