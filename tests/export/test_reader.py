import os
from html import escape
from pathlib import Path

import pytest
from export_pages import AWKWARD, article, marked_up, site
from playwright.sync_api import expect

from pagecut import Segmentation, Segmenter
from pagecut.export.formats import render
from pagecut.export.typeset import typeset

ROOT = Path(__file__).parents[2]
AXE = Path(os.environ.get("PAGECUT_AXE", ROOT / "node_modules/axe-core/axe.min.js"))
SIDEWAYS = """() => [...document.querySelectorAll("html, body *")]
    .filter((one) => !one.parentElement?.closest("table, pre"))
    .filter((one) => one.getBoundingClientRect().right > innerWidth + 1
        || (one.matches("html") && one.scrollWidth > innerWidth))
    .map((one) => one.outerHTML.slice(0, 80))"""
PICTURE = """<img width=900 height=120 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'>\
<circle r='90' fill='red'/></svg>" """
SUM = "+".join(rf"\frac{{a_{step}}}{{b}}" for step in range(40))
MATRIX = r"\begin{matrix}" + "&amp;".join("123456789" * 3) + r"\end{matrix}"


def formula(tex, display="inline"):
    return f'<math display="{display}" alttext="{tex}"><mi>x</mi></math>'


@pytest.fixture
def hard(loader):
    """A page that does all that it can to be wide and inaccessible."""
    return marked_up(
        loader,
        f"""<html lang=english><title>Tides</title>
        <nav class="header navigation 2 block"><a href=/>Home</a> | <a href=m>Maps</a></nav>
        <nav class="header navigation 2 block"><a href=/>Home</a> | <a href=m>Maps</a></nav>
        <div class="overlay notice 2 block">Accept cookies</div>
        <div class="main text 3 block"><h4>Spring</h4><p>{"long" * 60}<h1>Neap</h1><h6>Why</h6>
          <p>H<sub>2</sub>O, 10<sup>3</sup> l, <del>120</del> 80, {formula(r"x^2")}
          <p>{formula(SUM, "block")}<ul><li>{formula(MATRIX)}</ul>
          <p><a href=big>{PICTURE}></a><p>{PICTURE} alt=Chart> Chart
          <table><tr><th><th>{"<th>Height" * 12}<tr><th>Noon<td>{"<td>4.5" * 12}</table>
          <pre>{"wide = 1; " * 30}</pre><ol start=7><li>Seven<ul><li><blockquote>Deep</blockquote></ul></ol>
        </div>
        <div class="sidebar links 2 block"><h5>Popular</h5><a href=a>Gales</a><br><a href=b>Fog</a></div>
        <div class="sidebar text 2 block"><h6>About</h6><p>Since 1887</div>
        <p class="footer text 2 block">Write to us""",
    )


@pytest.fixture(scope="module")
def example(loader) -> Segmentation:
    with Segmenter() as segmenter:
        return segmenter.segment(loader.load(ROOT / "examples/article.html"))


def test_main_content_comes_first_navigation_is_folded_and_noise_is_gone(loader, view):
    tab = view(site(loader), "reader")
    assert tab.inner_text("body").startswith("Spring tides\n\nThey come twice a month.")
    expect(tab.get_by_role("heading", level=1)).to_have_text("Spring tides")
    assert "Buy boots" not in tab.content() and "No rights" not in tab.content()
    menu = tab.get_by_role("banner").get_by_role("navigation")
    expect(menu.get_by_text("Maps", exact=True)).to_be_hidden()
    menu.locator("summary").click()
    expect(menu.get_by_role("listitem")).to_have_text(["Home", "Maps"])
    expect(menu.get_by_role("link", name="Maps")).to_have_attribute("href", "https://site.example/a/maps")
    assert "Buy boots" in render(site(loader), "reader", min_importance=1)


def test_landmarks_and_headings_are_in_order(hard, view):
    tab = view(hard, "reader")
    tags = "(all) => all.map((one) => one.localName)"
    assert tab.locator("body > *").evaluate_all(tags) == ["main", "aside", "header", "footer"]
    headings = tab.locator("main :is(h1, h2, h3, h4, h5, h6)")
    expect(headings).to_have_text(["Tides", "Spring", "Neap", "Why"])
    assert headings.evaluate_all(tags) == ["h1", "h2", "h2", "h3"]
    expect(tab.locator("aside summary")).to_have_text("Popular")
    assert "cookies" not in tab.content()


def test_a_kicker_and_a_byline_are_no_headings(loader, view):
    title = "<h4>Coast</h4><h1>Spring tides</h1><p><b>Ann Rowe</b><p><small>14 March</small>"
    text = "They come twice a month. " * 5
    html = f'<div class="main title 3 block">{title}</div><p class="main text 3 block">{text}'
    tab = view(marked_up(loader, html), "reader")
    expect(tab.get_by_role("heading")).to_have_text(["Spring tides"])
    expect(tab.locator("h1")).to_have_text("Spring tides")


def test_content_keeps_its_meaning(hard, view):
    tab = view(hard, "reader")
    expect(tab.locator("main")).to_contain_text("H₂O, 10³ l, 120 80,")
    expect(tab.locator("del")).to_have_text("120")
    expect(tab.locator("msup > *")).to_have_text(["x", "2"])
    expect(tab.locator("mfrac")).to_have_count(40)
    expect(tab.get_by_role("columnheader")).to_have_count(12)
    expect(tab.get_by_role("rowheader")).to_have_text("Noon")
    expect(tab.locator("ol > li[value='7'] > ul blockquote")).to_have_text("Deep")
    assert tab.locator("img").evaluate_all("(all) => all.map((one) => one.naturalWidth)") == [900, 900]


def test_aligned_equations_become_rows():
    markup = typeset(r"\begin{aligned}a&=b\\&=c\end{aligned}", apart=True)
    assert markup.count("<mtr>") == 2 and "&" not in markup


def test_only_tables_and_code_scroll_sideways_on_a_phone(hard, example, tab, view):
    tab.set_viewport_size({"width": 320, "height": 640})
    for result in (example, hard):
        assert view(result, "reader").evaluate(SIDEWAYS) == []
    for wide in ("table", "pre"):
        assert tab.locator(wide).evaluate("(one) => { one.scrollLeft = 50; return one.scrollLeft }") == 50


@pytest.mark.skipif(not AXE.is_file(), reason="needs axe-core: npm install --no-save axe-core")
def test_axe_finds_nothing(hard, example, tab, view):
    tab.set_viewport_size({"width": 320, "height": 640})
    for result, scheme in ((example, "light"), (hard, "dark")):
        tab.emulate_media(color_scheme=scheme)
        view(result, "reader").evaluate(AXE.read_text("utf-8"))
        tab.locator("details").evaluate_all("(all) => all.forEach((one) => (one.open = true))")
        assert tab.evaluate("axe.run().then((found) => found.violations)") == []


def test_a_page_keeps_its_language_and_direction(loader, view):
    html = '<html lang=he_il dir=rtl><div class="main text 3 block"><p>שלום עולם יפה<p dir=ltr>Hello</div>'
    tab = view(marked_up(loader, html), "reader")
    expect(tab.locator("html[lang=he-IL][dir=rtl] p[dir=ltr]")).to_have_text("Hello")


def test_a_picture_under_an_overlay_is_not_cut_out(loader):
    banner = '<p class="overlay notice 1 block" style="position:fixed;top:0;width:500px;height:99px">Accept'
    html = f'<p class="main media 3 block">{PICTURE} alt=Chart></p>'
    assert "<img" in render(marked_up(loader, html), "reader")
    assert "<img" not in render(marked_up(loader, html + banner), "reader")


def test_awkward_text_stays_text(loader, view):
    formulas = [r"\href{javascript:a}{\text{<img src=x>}}", r"\def\a{\a\a}\a", r"\frac{<b>}"]
    html = f"<p>{escape(AWKWARD)}<pre>{escape(AWKWARD)}</pre><p><a href='javascript:ran=1'>Run</a>"
    result = article(loader, html + "".join(f"<p>{formula(escape(tex))}" for tex in formulas))
    facts = {"title": AWKWARD, "url": "javascript:ran=1", "warnings": [AWKWARD]}
    tab = view(result.model_copy(update=facts), "reader")
    assert tab.locator("h1, div > p:first-child, pre").all_text_contents() == [AWKWARD] * 3
    expect(tab.locator(".warning")).to_contain_text(AWKWARD)
    expect(tab.locator("main")).to_contain_text(formulas[1])
    expect(tab.locator("script, body [href], img, b")).to_have_count(0)
