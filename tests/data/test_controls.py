import numpy as np
import pytest
from browsing import browser  # noqa: F401

import pagecut
from pagecut.data.blocks import block_from_nodes
from pagecut.data.capture.options import CaptureOptions
from pagecut.data.controls.finding import page_controls
from pagecut.inference.controls import find_controls

PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
STYLE = """<!doctype html><meta charset=utf-8><style>body { margin: 0 } img, svg { width: 20px; height: 20px }
.sr { position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0 0 0 0) }
.over { position: absolute; inset: 0 } .place { position: relative; width: 200px }</style>"""

# The HTML, and the role, name and state of each control in it.
CASES = {
    "link": ('<a href="/a">Read <b>on</b></a> <a>no address</a>', [("link", "Read on")]),
    "picture": (f'<a href=/><img src="{PIXEL}" alt=Home></a>', [("link", "Home")]),
    "drawing": ("<button><svg><title>Close</title></svg></button>", [("button", "Close")]),
    "label": (
        '<button aria-label="Open menu" aria-expanded=false>≡</button>',
        [("button", "Open menu", "collapsed")],
    ),
    "screen-reader": (
        "<button><i aria-hidden=true>x</i><span class=sr>Delete</span><b hidden>a</b>"
        '<b style="visibility: hidden">b</b></button>',
        [("button", "Delete")],
    ),
    "boxes": ("<a href=/><div>One</div><div>Two</div>Three<br>Four</a>", [("link", "One Two Three Four")]),
    "labelled-by": (
        '<b id=n1 hidden>Billing</b><b id=n2>name</b><input aria-labelledby="n1 n2 n0" required>',
        [("textbox", "Billing name", "required")],
    ),
    "for": ("<label for=e>Mail</label><input id=e type=email value=SECRET>", [("textbox", "Mail", "filled")]),
    "around": (
        "<label>Size <select><option>SECRET</select></label>"
        '<select title=Colour><option value="">Choose<option>Red</select>'
        "<select multiple title=Many></select>",
        [("combobox", "Size", "filled"), ("combobox", "Colour"), ("listbox", "Many")],
    ),
    "password": ("<input type=password placeholder=PIN value=SECRET>", [("textbox", "PIN", "filled")]),
    "area": ("<textarea title=Note readonly>SECRET</textarea>", [("textbox", "Note", "filled", "readonly")]),
    "editable": (
        "<div contenteditable aria-label=Post><p>SECRET</div><div contenteditable><br></div>",
        [("textbox", "Post", "filled"), ("textbox", "")],
    ),
    "drawn-list": ("<div role=combobox aria-labelledby=v><b id=v>SECRET</b></div>", [("combobox", "")]),
    "kinds": (
        "<input type=search><input type=number><input type=range><input type=hidden value=SECRET>",
        [("searchbox", ""), ("spinbutton", ""), ("slider", "")],
    ),
    "submit": ("<input type=submit><input type=button value=Go>", [("button", "Submit"), ("button", "Go")]),
    "ticks": (
        "<label><input type=checkbox checked>Yes</label><label><input type=radio>No</label>",
        [("checkbox", "Yes", "checked"), ("radio", "No")],
    ),
    "redrawn": (
        "<input type=checkbox id=r checked hidden><label for=r>Agree</label>"
        '<p style="height: 20px"><input type=radio style="opacity: 0" title=Clear></p>',
        [("checkbox", "Agree", "checked"), ("radio", "Clear")],
    ),
    "aria": (
        "<p role=tab aria-selected=true>A<p role=switch aria-checked=true>B"
        "<p><a href=/ aria-current=page>C</a>",
        [("tab", "A", "selected"), ("switch", "B", "checked"), ("link", "C", "current")],
    ),
    "details": (
        "<details><summary>Why</summary><a href=/>Folded</a></details>",
        [("button", "Why", "collapsed")],
    ),
    "disabled": (
        "<fieldset disabled><legend><button>A</button></legend><button>B</button></fieldset>"
        "<p inert><a href=/>C</a><p><button disabled>D</button>",
        [
            ("button", "A"),
            ("button", "B", "disabled"),
            ("link", "C", "disabled"),
            ("button", "D", "disabled"),
        ],
    ),
    "scripted": (
        '<div onclick="0"><b onclick="0">Buy</b></div><p style="cursor: pointer"><b>More</b></p>'
        '<div onclick="0"><button>Own</button></div>',
        [("generic", "Buy"), ("generic", "More"), ("button", "Own")],
    ),
    "unseen": ('<button hidden>A</button><a href=/ style="visibility: hidden">B</a><input hidden>', []),
    "shadow": (
        "<b id=s>Outer</b><div><template shadowrootmode=open><b id=s>Inner</b><input aria-labelledby=s>"
        "<button><slot></slot></button></template>Slotted</div>",
        [("textbox", "Inner"), ("button", "Slotted")],
    ),
    "frame": ('<iframe srcdoc="<button>Framed</button>"></iframe>', [("button", "Framed")]),
}


def by_name(page):
    return {control.name: control for _, control in page_controls(page.nodes)}


def named(page, flag):
    return {name for name, control in by_name(page).items() if getattr(control, flag)}


@pytest.fixture(scope="module")
def page(loader):
    sections = "".join(f"<section id=case-{name}>{html}</section>" for name, (html, _) in CASES.items())
    return loader.load((STYLE + sections).encode(), CaptureOptions(offline=True))


@pytest.fixture(scope="module")
def found(page):
    blocks = [
        block_from_nodes(page.nodes, [row])
        for row, tag in enumerate(page.nodes.tag)
        if tag == "section" and page.nodes.attributes[row]["id"] != "case-unseen"
    ]
    return dict(zip((name for name in CASES if name != "unseen"), find_controls(page, blocks), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_role_name_and_state(found, case):
    assert [(one.role, one.name, *one.state) for one in found.get(case, [])] == CASES[case][1]


def test_no_value_is_told(found):
    assert not any("SECRET" in one.model_dump_json() for controls in found.values() for one in controls)


def test_a_hidden_checkbox_has_the_box_of_its_label(found):
    control = found["redrawn"][0]
    assert [node.css.split()[-1] for node in control.nodes] == [
        "input:nth-of-type(1)",
        "label:nth-of-type(1)",
    ]
    assert control.box[2] - control.box[0] > 30


def test_a_control_in_no_block_goes_to_the_nearest(loader):
    html = "<div><p>One</div><div><a href=x>Before</a><p>Two</p><a href=y><p>Three</p></a><input title=After>"
    page = loader.load(html.encode(), CaptureOptions(offline=True))
    blocks = [block_from_nodes(page.nodes, [row]) for row in np.flatnonzero(page.nodes.is_tag({"p"}))]
    names = [[control.name for control in own] for own in find_controls(page, blocks)]
    assert names == [[], ["Before"], ["Three", "After"]]


def test_what_is_covered_and_what_only_looks_so(capture):
    page = capture(
        f"""{STYLE}
        <div class=place><button>Painted</button><div class=over style="background: red"></div></div>
        <div class=place><button>Clear</button><div class=over style="opacity: 0"></div></div>
        <div class=place><iframe srcdoc="<button>Framed</button>"></iframe><div class=over></div></div>
        <div class=place><button>Through</button><div class=over style="pointer-events: none"></div></div>
        <div class=place><button>Hidden</button><div class=over style="visibility: hidden"></div></div>
        <div class=place><button>Sunk</button><div class=over style="z-index: -1"></div></div>
        <div class=place><div class=over></div><button style="position: relative">Raised</button></div>
        <div class=place><button>Own<span class=over></span></button></div>
        <div class=place><input id=f><label class=over for=f>Floating</label></div>
        <div class=place><a href=/a>Twin</a><a class=over href=/a title=Card></a></div>
        <div style="height: 40px; overflow: auto"><p style="height: 200px"></p><a href=/>Scrolled</a></div>
        <button style="position: absolute; top: 720px">Banner</button>
        <div style="position: fixed; inset: auto 0 0; height: 80px; background: red"><button>OK</button></div>
        <p style="margin-top: 900px"><a href="javascript:go()">Below</a>"""
    )
    assert named(page, "covered") == {"Painted", "Clear", "Framed", "Banner"}
    assert named(page, "off_screen") == {"Scrolled", "Below"}
    assert by_name(page)["Twin"].url.endswith("/a") and by_name(page)["Below"].url == ""


@pytest.mark.parametrize(
    "dialog",
    [
        "<dialog><button>Yes</button></dialog><script>document.querySelector('dialog').showModal()</script>",
        '<div style="position: fixed; inset: 0; background: #0008"><button>Yes</button></div>',
    ],
    ids=["modal", "backdrop"],
)
def test_a_dialog_covers_the_whole_page(capture, dialog):
    page = capture(
        f'{STYLE}<p><a href=/>Top</a><p style="margin-top: 1500px"><a href=/>Below</a></p>{dialog}'
    )
    assert named(page, "covered") == {"Top", "Below"} and "Yes" in by_name(page)


BUTTONS = "".join(
    f'<p style="margin: 0; height: 200px"><button>B{number}</button></p>' for number in range(12)
)
BAR = "top: 0; width: 100%; height: 60px; background: gray"
HOME = "<a href=/>Home</a></nav>"
SCROLLED = {
    "fixed": f'<nav style="position: fixed; {BAR}">{HOME}<div style="height: 60px"></div>{BUTTONS}',
    "sticky": f'<nav style="position: sticky; {BAR}">{HOME}{BUTTONS}',
    "pane": f'<nav style="{BAR}">{HOME}<main style="height: 540px; overflow: auto">{BUTTONS}</main>',
}


@pytest.mark.parametrize("kind", SCROLLED)
def test_the_screen_of_an_open_page_is_where_the_user_has_scrolled(loader, browser, kind):  # noqa: F811
    with browser.new_page(viewport={"width": 800, "height": 600}) as tab:
        tab.set_content(STYLE + SCROLLED[kind])
        tab.evaluate("(document.querySelector('main') ?? window).scrollTo(0, 1030)")
        page, screen = (loader.load(tab, CaptureOptions(viewport=viewport)) for viewport in (False, True))
    under_bar = set() if kind == "pane" else {"B5"}
    assert by_name(page).keys() - named(page, "off_screen") == {"Home", "B6", "B7", *under_bar}
    assert named(page, "covered") == named(screen, "covered") == under_bar
    assert by_name(screen).keys() == {"Home", "B6", "B7", *under_bar} and not named(screen, "off_screen")


def test_an_agent_can_act_on_the_viewport_of_its_own_page(browser):  # noqa: F811
    with browser.new_page(viewport={"width": 800, "height": 600}) as tab:
        tab.set_content(
            f"""{STYLE}{BUTTONS}<form><h2>Sign in</h2><label>Mail <input></label>
            <button type=button onclick="pressed = true">Send</button></form>
            <div style="height: 900px"></div>"""
        )
        tab.fill("input", "someone@site.example")
        tab.evaluate("scrollTo(0, 2300)")
        tab.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        tab.evaluate("scrolls = 0; onscroll = onresize = () => scrolls++; 0")
        result = pagecut.segment(tab, viewport=True)
        assert (result.width, result.height) == (800, 600)
        assert tab.evaluate("[scrollY, scrolls]") == [2300, 0]
        mail, send = (control for block in result.blocks for control in block.controls)
        assert (mail.name, mail.state, send.text) == ("Mail", ["filled"], "Send")
        assert "someone" not in result.to_json() + pagecut.render(result, "summary")
        assert tab.locator(mail.nodes[0].css).input_value() == "someone@site.example"
        tab.mouse.click((send.box[0] + send.box[2]) / 2, (send.box[1] + send.box[3]) / 2)
        assert tab.evaluate("pressed")
