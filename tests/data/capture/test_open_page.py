"""A page that the user opened with Playwright."""

import json

import pytest
from painted import check, document, gap, mark, row_of
from playwright.sync_api import sync_playwright

from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.capture.chromium import find_browser
from pagecut.data.errors import PagecutError

STATE = """() => [document.documentElement.outerHTML, scrollY, document.querySelector("main")?.scrollTop,
    innerWidth, innerHeight, devicePixelRatio, document.activeElement.id, Object.keys(window).length,
    document.getAnimations().map((animation) => [animation.playState, animation.playbackRate])]"""
SPINNER = "@keyframes spin{to{rotate:1turn}}#spinner{animation:spin 1s infinite;width:9px;height:9px}"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


@pytest.mark.parametrize(
    ("device", "picture"),
    [({}, False), ({"device_scale_factor": 1.25}, True), ({"device_scale_factor": 2}, True)],
    ids=["draft", "1.25", "2"],
)
def test_it_is_captured_in_css_pixels_and_left_as_found(loader, browser, device, picture):
    frame = f"<iframe style='border:4px solid;display:block' srcdoc='{document(mark())}'></iframe>"
    with browser.new_context(viewport={"width": 1000, "height": 700}, **device) as context:
        tab = context.new_page()
        tab.set_content(document(f'{gap(1200)}{frame}<div id="spinner"></div>{gap(900)}', SPINNER))
        tab.evaluate("scrollTo(0, 900)")
        before = tab.evaluate(STATE)
        page = loader.load(tab, CaptureOptions(picture=picture))
        assert tab.evaluate(STATE) == before
    assert page.width == 1000
    check(page, [4, 1204, 204, 1264], slack=0 if device.get("device_scale_factor") == 2 else 1)


@pytest.mark.parametrize(
    "head", ['<meta name="viewport" content="width=device-width">', ""], ids=["fits", "zoomed out"]
)
def test_an_emulated_phone(loader, browser, head):
    with browser.new_context(
        viewport={"width": 390, "height": 800}, device_scale_factor=3, is_mobile=True
    ) as context:
        tab = context.new_page()
        tab.set_content(document(head + gap(2500) + mark("margin-left:100px")))
        before = tab.evaluate(STATE)
        page = loader.load(tab)
        assert tab.evaluate(STATE) == before
    check(page, [100, 2500, 300, 2560], slack=1)


def test_a_scrolling_container_is_put_back(loader, browser):
    with browser.new_page() as tab:
        tab.set_content(document(f'<main style="height:100vh;overflow:auto">{gap(2000)}{mark()}</main>'))
        tab.evaluate("document.querySelector('main').scrollTop = 500")
        before = tab.evaluate(STATE)
        check(loader.load(tab), [0, 2000, 200, 2060])
        assert tab.evaluate(STATE) == before


def test_what_was_typed_is_neither_stored_nor_shown(loader, browser):
    fields = ["input", "textarea", "div contenteditable"]
    body = "".join(f'<{field} id="f{i}"></{field.split()[0]}>' for i, field in enumerate(fields))
    with browser.new_page() as tab:
        tab.set_content(document(body, "[id]{display:block;height:40px;border:0;outline:0;resize:none}"))
        for i in range(len(fields)):
            tab.fill(f"#f{i}", "hunter2")
        tab.evaluate("document.activeElement.blur()")
        page = loader.load(tab)
        assert tab.input_value("#f0") == "hunter2"
    assert page.nodes.visible[row_of(page, "f2")]
    assert "hunter2" not in json.dumps(page.nodes.to_columns())
    assert page.screenshot.min() == 255


def test_a_closed_page_is_refused(loader, browser):
    tab = browser.new_page()
    tab.close()
    with pytest.raises(PagecutError, match="closed"):
        loader.load(tab)
