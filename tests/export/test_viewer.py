from html import escape

import pytest
import shapely
from export_pages import AWKWARD, article, bare, site
from playwright.sync_api import expect, sync_playwright

from pagecut.data.capture.chromium import find_browser
from pagecut.export.formats import Exporter, render


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(
            executable_path=find_browser(), args=[loopback_only, "--disable-gpu"]
        )


@pytest.fixture
def tab(browser):
    """A tab in which any error, or any breach of the viewer's own security policy, fails the test."""
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(viewport={"width": 1400, "height": 800}, permissions=permissions) as context:
        tab, errors = context.new_page(), []
        tab.on("pageerror", errors.append)
        tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
        yield tab
    assert not errors


@pytest.fixture
def view(tab, serve):
    def show(result):
        server = serve({"/": render(result, "html")})
        tab.goto(server)
        assert [path for path, _ in server.requests] == ["/"]
        return tab

    return show


def details(tab):
    return tab.locator(".details section:visible")


def test_pointing_shows_a_block_and_clicking_keeps_it(loader, view):
    result = site(loader)
    tab = view(result)
    tab.hover('.shape[data-block="3"]')
    for fact in ("text", "1.00", "They come twice a month."):
        expect(details(tab)).to_contain_text(fact)
    tab.click('.shape[data-block="2"]')
    tab.hover('.row[data-block="5"]')
    expect(details(tab)).to_contain_text("Spring tides")
    button = details(tab).get_by_label("Copy XPath")
    button.click()
    expect(button).to_have_text("Copied")
    assert tab.evaluate("navigator.clipboard.readText()") == result.blocks[1].nodes[0].xpath


def test_polygons_lie_on_the_screenshot(loader, view):
    result = site(loader)
    tab = view(result)
    tab.get_by_label("Actual size").check()
    measure = """() => {
        const [image, shape] = ["image", '.shape[data-block="3"]'].map(
            (selector) => document.querySelector(selector).getBoundingClientRect());
        return [shape.left - image.x, shape.top - image.y, shape.right - image.x, shape.bottom - image.y];
    }"""
    assert tab.evaluate(measure) == pytest.approx(result.blocks[2].box, abs=1)


def test_filters_hide_rows_and_shapes(loader, view):
    tab = view(site(loader))
    tab.get_by_label("No noise").check()
    expect(tab.locator(".row:visible b")).to_have_text(["navigation", "title", "text"])
    tab.check("[name=role][value=title]")
    tab.check("[name=role][value=notice]")
    expect(tab.locator(".shape:visible")).to_have_count(1)
    expect(tab.locator(".region:visible h2")).to_have_text(["main"])
    expect(tab.locator("#count")).to_have_text("1")


def test_the_keyboard_walks_the_tree(loader, view):
    tab = view(site(loader))
    steps = {"ArrowDown": "1", "ArrowRight": "2", "End": "5", "ArrowUp": "4", "ArrowLeft": "2", "Home": "1"}
    for key, number in steps.items():
        tab.keyboard.press(key)
        expect(tab.locator(".row[aria-selected=true]:focus")).to_have_attribute("data-block", number)
        expect(details(tab)).to_have_attribute("data-block", number)
    for _ in range(2):
        tab.keyboard.press("Tab")
    expect(details(tab).get_by_label("Copy text")).to_be_focused()
    tab.keyboard.press("Escape")
    expect(tab.locator("#hint")).to_be_visible()


def test_awkward_text_stays_text(loader, view):
    facts = {"title": AWKWARD, "url": "javascript:ran=1", "source": AWKWARD, "warnings": [AWKWARD]}
    tab = view(article(loader, escape(AWKWARD)).model_copy(update=facts))
    tab.click(".row")
    assert tab.locator("h1, .warning, pre").all_text_contents() == [AWKWARD] * 3
    assert tab.locator("script").count() == 1 and tab.locator("a, img").count() == 0


def test_a_bare_screenshot_taller_than_a_jpeg_is_shown(view):
    tab = view(bare([shapely.box(0, 0, 30, 50), shapely.box(0, 69_000, 30, 69_050)], 32, 70_000))
    tab.emulate_media(reduced_motion="reduce")
    tab.keyboard.press("End")
    expect(tab.locator(".shape.chosen")).to_be_in_viewport()
    assert tab.locator("#screenshot").bounding_box()["height"] == 70_000


def test_the_index_leads_to_each_viewer(loader, tab, tmp_path):
    pages = {"javascript:a #1?": site(loader).model_copy(update={"title": AWKWARD}), "b": site(loader)}
    exporter = Exporter(tmp_path, "html")
    for name, result in pages.items():
        exporter.write(name, result)
    tab.goto(exporter.finish(pages)[0].as_uri())
    expect(tab.locator(".card strong")).to_have_text([AWKWARD, "Tides"])
    expect(tab.locator(".card img").first).to_have_js_property("naturalWidth", 520)
    tab.locator(".card").first.click()
    expect(tab.locator(".row")).to_have_count(5)
