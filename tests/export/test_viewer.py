import json
from html import escape

import pytest
import shapely
from export_pages import AWKWARD, article, bare, marked_up, site
from playwright.sync_api import expect

from pagecut import Segmentation
from pagecut.data.blocks import block_from_nodes, region_of
from pagecut.export.formats import render


def details(tab):
    return tab.locator(".details section:visible")


def copied(tab, label):
    button = details(tab).get_by_label(label, exact=True)
    button.click()
    expect(button).to_have_text("Copied")
    return tab.evaluate("navigator.clipboard.readText()")


def test_pointing_shows_a_block_and_clicking_keeps_it(loader, view):
    result = site(loader)
    tab = view(result)
    tab.hover('.shape[data-block="3"]')
    for fact in ("text", "1.00", "They come twice a month."):
        expect(details(tab)).to_contain_text(fact)
    tab.click('.shape[data-block="2"]')
    tab.hover('.row[data-block="5"]')
    expect(details(tab)).to_contain_text("Spring tides")
    assert copied(tab, "Copy XPath of the whole block") == result.blocks[1].nodes[0].xpath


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
        expect(details(tab)).to_have_attribute("data-number", number)
    for _ in range(2):
        tab.keyboard.press("Tab")
    expect(details(tab).get_by_role("button", name="Close")).to_be_focused()
    tab.keyboard.press("Escape")
    expect(tab.locator("#hint")).to_be_visible()


def test_awkward_text_stays_text(loader, view):
    facts = {"title": AWKWARD, "url": "javascript:ran=1", "source": AWKWARD, "warnings": [AWKWARD]}
    tab = view(article(loader, escape(AWKWARD)).model_copy(update=facts))
    tab.click(".row")
    assert tab.locator("h1, .warning, pre").all_text_contents() == [AWKWARD] * 3
    assert tab.locator("script").count() == 2 and tab.locator("a, img").count() == 0


def test_a_bare_screenshot_taller_than_a_jpeg_is_shown(view):
    tab = view(bare([shapely.box(0, 0, 30, 50), shapely.box(0, 69_000, 30, 69_050)], 32, 70_000))
    tab.keyboard.press("End")
    expect(tab.locator(".shape.chosen")).to_be_in_viewport()
    assert tab.locator("#screenshot").bounding_box()["height"] == 70_000


def test_a_filter_that_matches_nothing_says_so(loader, view):
    tab = view(site(loader))
    expect(tab.get_by_text("No block matches")).to_be_hidden()
    tab.get_by_label("Main content").check()
    tab.check("[name=role][value=notice]")
    expect(tab.get_by_text("No block matches")).to_be_visible()
    tab.get_by_role("button", name="Show all").click()
    expect(tab.locator(".shape:visible")).to_have_count(5)


def test_after_back_the_filters_and_the_picture_agree(loader, view):
    tab = view(site(loader))
    tab.get_by_label("No noise").check()
    tab.check("[name=role][value=text]")
    tab.goto(tab.url + "elsewhere")
    tab.go_back()
    expect(tab.get_by_label("No noise")).to_be_checked()
    expect(tab.locator("[name=role][value=text]")).to_be_checked()
    expect(tab.locator(".shape:visible")).to_have_count(1)


def test_the_arrow_keys_go_on_after_any_control(loader, view):
    tab = view(site(loader))
    for control in ("#labels", "[name=least][value='2']", ".text .copy", "#role", ".stage"):
        tab.click('.row[data-block="2"]')
        tab.click(control, position={"x": 5, "y": 5})
        if control == "#role":
            tab.keyboard.press("Enter")
        tab.keyboard.press("ArrowDown")
        expect(details(tab)).to_have_attribute("data-number", "1" if control == ".stage" else "3")
    expect(tab.get_by_label("No noise")).to_be_checked()
    expect(tab.locator("#undo")).to_be_disabled()


def test_a_menu_that_was_tabbed_to_keeps_its_arrow_keys(loader, view):
    tab = view(site(loader))
    for key in ("ArrowDown", "Tab", "Tab", "Tab", "ArrowDown"):
        tab.keyboard.press(key)
    expect(tab.locator(".row.chosen b")).to_have_text("search")


def test_on_a_phone_a_tapped_block_stays_in_view(tab, view):
    tab.set_viewport_size({"width": 320, "height": 640})
    view(bare([shapely.box(0, top, 200, top + 60) for top in range(0, 2400, 80)], 200, 2400, role="text"))
    shape = tab.locator('.shape[data-block="20"]')
    shape.scroll_into_view_if_needed()
    before = shape.bounding_box()
    shape.tap()
    expect(details(tab).get_by_role("button", name="Drop")).to_be_in_viewport()
    assert shape.bounding_box()["y"] == pytest.approx(before["y"], abs=2)
    tab.get_by_role("button", name="Close").tap()
    tab.tap('.row[data-block="3"]')
    expect(tab.locator('.shape[data-block="3"]')).to_be_in_viewport(ratio=0.9)
    assert tab.evaluate("[document.documentElement.scrollWidth, scrollY]") == [320, 0]


def test_one_locator_finds_all_the_nodes_of_a_block(loader, view):
    html = "<p>Before<div><h2>Tides</h2><p>One</p>Loose<p>Two</p></div>"
    page = marked_up(loader, html).page
    head, first, loose, _ = page.nodes.tree.children[page.nodes.tag.index("div")]
    blocks = [block_from_nodes(page.nodes, rows) for rows in ([head, first], [first, loose])]
    tab = view(Segmentation.of(page, [region_of(blocks)]))
    tab.click('.row[data-block="1"]')
    xpath, css = (copied(tab, f"Copy {kind} of the whole block") for kind in ("XPath", "CSS"))
    tab.get_by_text("Each of its 2 nodes").click()
    assert copied(tab, "Copy XPath of node 2") == blocks[0].nodes[1].xpath
    tab.click('.row[data-block="2"]')
    expect(details(tab).get_by_label("Copy CSS")).to_have_count(0)  # its parent holds more than the block
    tab.goto("about:blank")
    tab.set_content(html)
    for selector in (f"xpath={xpath}", f"css={css}"):
        assert tab.locator(selector).all_text_contents() == ["Tides", "One"]


def test_a_block_shows_its_items(loader, tab, serve):
    result = site(loader)
    node = result.blocks[0].nodes[0].model_dump()
    items = [{"box": [left, 8, left + 40, 26], "nodes": [node], "text": f"At {left}"} for left in (8, 52)]
    start, given = render(result, "html").split('id="given">')
    given, end = given.split("</script>", 1)
    given = json.loads(given)
    given["result"]["regions"][0]["blocks"][0]["items"] = items
    tab.goto(serve({"/": f'{start}id="given">{json.dumps(given)}</script>{end}'}))
    tab.click('.row[data-block="1"]')
    expect(details(tab)).to_contain_text("2 items")
    details(tab).get_by_text("At 52").click()
    expect(tab.locator("#item-shapes .pointed")).to_have_attribute("d", "M52,8 92,8 92,26 52,26 52,8Z")
    assert copied(tab, "Copy XPath of item 2") == node["xpath"]
    tab.click('.row[data-block="2"]')
    expect(tab.locator("#item-shapes path, .item")).to_have_count(0)
