"""A page that the user opened with Playwright."""

import json
from contextlib import closing

import pytest
from painted import FILLER, TEXT, check, document, gap, mark, red_box, row_of, text
from playwright.sync_api import sync_playwright

from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.errors import PagecutError

STATE = """() => [document.documentElement.outerHTML, scrollY, document.querySelector("main")?.scrollTop,
    innerWidth, innerHeight, devicePixelRatio, document.activeElement.id, Object.keys(window).length,
    document.getAnimations().map((animation) => [animation.playState, animation.playbackRate])]"""
LISTEN = """() => {
    window.heard = [];
    for (const name of ["resize", "transitionrun", "scroll"]) addEventListener(name, () => heard.push(name));
    visualViewport.onresize = matchMedia("(max-width: 600px)").onchange = (event) => heard.push(event.type);
    (function tick() { window.ticks = (window.ticks ?? 0) + 1; setTimeout(tick, 5) })();
}"""
SPINNER = "@keyframes spin{to{rotate:1turn}}#spinner{animation:spin 1s infinite;width:9px;height:9px}"


@pytest.fixture(scope="module")
def browser(browser_path):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser_path)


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


def test_mirrored_values_and_closed_shadow_roots_show_nothing_typed(loader, browser):
    body = """<input id="a" oninput="this.setAttribute('value', this.value)"><input id="q" type="search">
        <input id="b" oninput="echo.append(this.value)"><p id="echo" style="color:#f00"></p>
        <p>A lighthouse</p><p>lighthouse</p><div id="host"></div><script>
        const inner = host.attachShadow({mode: "closed"});
        inner.innerHTML = '<input style="color:#f00;font-size:40px">'</script>"""
    with browser.new_page() as tab:
        tab.set_content(document(body, "#a,#b{color:#f00;font-size:40px}p{font-size:40px}"))
        tab.fill("#a", "first secret")
        tab.fill("#b", "hunter2 (x)")
        tab.fill("#q", "lighthouse")
        tab.evaluate("inner.firstChild.focus()")
        tab.keyboard.type("third secret")
        before = tab.evaluate(STATE)
        page = loader.load(tab)
        assert tab.evaluate(STATE) == before
        assert tab.evaluate("[inner.firstChild.style.color, CSS.highlights.size]") == ["rgb(255, 0, 0)", 0]
    assert red_box(page.screenshot) is None
    stored = json.dumps(page.nodes.to_columns())
    assert "secret" not in stored and "hunter2" not in stored
    assert text(page).count("lighthouse") == 2


@pytest.mark.parametrize(
    ("window", "picture"), [({}, True), ({"no_viewport": True}, False)], ids=["emulated", "as it is"]
)
def test_its_picture_moves_nothing_and_is_not_heard(loader, browser, window, picture):
    css = "#mark{margin-left:250px;transition:9s}@media(max-width:600px){#mark{margin-left:0}}"
    with browser.new_page(**window) as tab:
        tab.set_content(document(gap(1000) + mark() + gap(1000), css))
        tab.screenshot()  # a new window has found its size after this
        tab.evaluate(LISTEN)
        before = tab.evaluate(STATE)
        page = loader.load(tab, CaptureOptions(picture=picture))
        tab.wait_for_function("(then) => ticks > then + 10", arg=tab.evaluate("ticks"))
        assert tab.evaluate(STATE) == before
        assert tab.evaluate("heard") == []
        tab.set_viewport_size({"width": 700, "height": 500})
        tab.wait_for_function("heard.includes('resize')")
    check(page, [250, 1000, 450, 1060])
    assert not page.warnings


@pytest.mark.parametrize(
    "device",
    [
        {},
        {"no_viewport": True},
        {"viewport": {"width": 390, "height": 800}, "device_scale_factor": 3, "is_mobile": True},
    ],
    ids=["emulated", "as it is", "a phone, zoomed out"],
)
def test_the_viewport_is_what_is_on_the_screen_now(loader, browser, device):
    bar = '<div style="position:fixed;top:0">A bar</div>'
    with browser.new_page(**device) as tab:
        tab.set_content(
            document(bar + '<div style="height:3000px">Above</div>' + mark() + gap(3000) + FILLER)
        )
        tab.evaluate("scrollTo(0, 2900)")
        tab.screenshot()
        tab.evaluate(LISTEN)
        size = tab.evaluate("[innerWidth, innerHeight]")
        page = loader.load(tab, CaptureOptions(viewport=True))
        assert tab.evaluate("[heard, Math.round(scrollY)]") == [[], 2900]
    assert [page.width, page.height] == pytest.approx(size, abs=1)
    check(page, [0, 100, 200, 160], slack=1)
    assert text(page).split("\n") == ["A bar", TEXT]


def test_its_monospace_font_stays(loader, browser):
    html = document(
        f"<code>{'i' * 60}</code>{mark('display:inline-block')}{gap(2000)}", "code{font-size:25px}"
    )
    with browser.new_page() as tab:
        tab.set_content(html)
        before = tab.screenshot()
        check(loader.load(tab), slack=1)
        assert tab.screenshot() == before


def test_a_window_with_scroll_bars(loader, browser, browser_path):
    settings = {"executable_path": browser_path, "ignore_default_args": ["--hide-scrollbars"]}
    with closing(browser.browser_type.launch(**settings)) as other:
        tab = other.new_page()
        tab.set_content(document(mark("margin:auto") + gap(2000)))
        before = tab.evaluate(STATE)
        for viewport in (False, True):
            page = loader.load(tab, CaptureOptions(viewport=viewport))
            check(page, slack=1)
            assert not page.warnings
        assert tab.evaluate(STATE) == before


def test_the_pages_own_scripts_run_on(loader, browser):
    beat = "debugger; dispatchEvent(new Event('resize')); sent++; setTimeout(beat, 20)"
    script = f"<script>sent = heard = 0; onresize = () => heard++; (function beat() {{ {beat} }})()</script>"
    with browser.new_page() as tab:
        tab.set_content(document(gap(2000) + mark() + script))
        check(loader.load(tab))
        tab.wait_for_function("(then) => sent > then && heard === sent", arg=tab.evaluate("sent"))


def test_the_viewport_of_a_phone_that_shows_a_part_of_its_window(loader, browser):
    head = '<meta name="viewport" content="width=device-width,initial-scale=1">'
    with browser.new_page(
        viewport={"width": 390, "height": 800}, device_scale_factor=2, is_mobile=True
    ) as tab:
        tab.set_content(document(head + gap(3000) + mark("margin-left:700px") + gap(3000)))
        tab.evaluate("mark.scrollIntoView({block: 'center', inline: 'center'})")
        page = loader.load(tab, CaptureOptions(viewport=True))
    assert (page.width, page.height) == (390, 800)
    check(page, slack=1)


def test_a_closed_page_is_refused(loader, browser):
    tab = browser.new_page()
    tab.close()
    with pytest.raises(PagecutError, match="closed"):
        loader.load(tab)
