"""All that a reader can scroll to or unfold is read, and nothing that nobody can see."""

import pytest
from readings import Readings

from pagecut.data.blocks import text_of
from pagecut.data.capture.options import CaptureOptions
from pagecut.data.page import Page

CSS = """p{margin:0;height:20px} .off{display:none} .box{height:30px;width:200px}
.shut{height:0;overflow:hidden}
.stack{position:relative;height:60px} .stack>*{position:absolute;inset:0;height:auto;background:#fff}"""
THREE = "<p>one<p>two<p>three</p>"
ALL = "one\n\ntwo\n\nthree"
LINKS = "<a href=a>Home</a> <a href=b>Shop</a>"
ANSWER = "The answer takes a few words."

BY_MARKUP = {
    "scroll-box": (f'<div class=box style="overflow:auto">{THREE}</div>', ALL),
    "clamped": (f'<div class=box style="overflow:hidden">{THREE}</div><button>Read more</button>', ALL),
    "past-the-edge": (
        '<div style="display:flex;width:3000px"><p style="width:2000px">one<p>two</div>',
        "one\n\ntwo",
    ),
    "details": (
        "<details><summary>Q</summary>one<p hidden>no</p>"
        "<details><summary>two</summary><p>three</details></details>",
        "Q\n\n" + ALL,
    ),
    "until-found": ("<p>Q<div hidden=until-found><p>one<p>two</div>", "Q\n\none\n\ntwo"),
    "tabs": (
        """<div role=tablist><button role=tab>A</button><button role=tab>B</button></div>
        <div role=tabpanel hidden id=first>one</div><div role=tabpanel id=second>two</div>""",
        "A\n\none\n\nB\n\ntwo",
    ),
    "linked-tabs": (
        """<ul><li><a href=#t1 data-toggle=tab>A</a><li><a href=#t2 data-toggle=tab>B</a></ul>
        <div><div id=t1>one</div><div id=t2 style="display:none"><p>two<p>three</div></div>""",
        "A\n\none\n\nB\n\ntwo\n\nthree",
    ),
    "target": (
        "<h3 id=question><button aria-controls=x>Q</button></h3><div id=x hidden>one</div>",
        "Q\n\none",
    ),
    "accordion": (
        """<div role=tablist><h3><a role=tab href=#q1>A</a></h3><div role=tabpanel id=q1 hidden>one</div>
        <h3><a role=tab href=#q2>B</a></h3><div role=tabpanel id=q2 hidden>two</div></div>""",
        "A\n\none\n\nB\n\ntwo",
    ),
    "hidden-control": ("<p>Q</p><a class=show-more hidden>Show all the older comments on this</a>", "Q"),
    "neighbour": ("<button aria-expanded=false>Q</button><div hidden>one</div>", "Q\n\none"),
    "more": ('<p>one <span style="display:none">two</span></p><button>Show more</button>', "one two"),
    "teaser": (
        f"<p>{ANSWER} It goes…<div class=full-text hidden>{ANSWER} It goes on and on.</div>",
        f"{ANSWER} It goes on and on.",
    ),
    "scripted": (
        """<p><a onclick="$('#s1').show()">Q</a></p><p>one</p><div id=s1 hidden>two</div>
        <p><a data-tab=s2>R</a></p><div id=s2 hidden>three</div>""",
        "Q\n\none\n\ntwo\n\nR\n\nthree",
    ),
    "scripted-tabs": (
        """<div><button class=tablinks onclick="openCity(event, 'c1')">A</button>
        <button class=tablinks onclick="openCity(event, 'c2')">B</button></div>
        <div id=c1>one</div><div id=c2 hidden>two</div>""",
        "A\n\none\n\nB\n\ntwo",
    ),
    "tabs-of-another-set": (
        """<div class=tab-pane>one</div><div class=tab-pane hidden>two</div>
        <div><p><a role=tab href=#o1>A</a> <a role=tab href=#o2>B</a></p>
        <div id=o1>x</div><div id=o2 hidden>y</div></div>""",
        "one\n\ntwo\n\nA\n\nx\n\nB\n\ny",
    ),
    "definition": ("<dl><dt>Q<dd hidden>one</dl>", "Q\n\none"),
    "named-as-a-popup": (
        "<button aria-controls=cookies>Cookies?</button><div id=cookies hidden>one</div>",
        "Cookies?\n\none",
    ),
    "no-control": ("<p>Q<div id=y hidden>no</div><button aria-controls=y hidden>Open</button>", "Q"),
    "menu": (f"<button aria-controls=m>Q</button><div id=m hidden>{LINKS}</div>", "Q"),
    "details-menu": (f"<details><summary>Q</summary><div>{LINKS}</div></details>", "Q"),
    "dialog": (
        "<button aria-controls='d e'>Q</button><dialog id=d>no</dialog><div id=e role=dialog hidden>no</div>",
        "Q",
    ),
    "styled-away": (
        """<p>Q<p style="color:transparent">no<p style="font-size:1px">no<p style="filter:opacity(0)">no
        <p style="visibility:hidden">no<p style="position:absolute;left:-9999px">no</p>""",
        "Q",
    ),
}
RENDERED = {
    "collapsed": (
        "<a href=#c data-toggle=collapse>Q</a><div id=c class=shut>one<i class=off>no</i></div>",
        "Q\n\none",
    ),
    "hidden-in-fold": (
        f"<details><summary>Q</summary><p>{ANSWER}<p class=off>no</details>",
        f"Q\n\n{ANSWER}",
    ),
    "no-height": (f"<p>Q<div class=shut>{THREE}</div>", "Q"),
    "slides": (
        '<div class=box style="overflow:hidden;display:flex"><p style="min-width:100%">Q<p>no</div>',
        "Q",
    ),
    "frame": ('<iframe srcdoc="<p>one<p style=margin-top:500px>two"></iframe>', "one\n\ntwo"),
    "white": ('<p>Q <span style="color:#fefefe">no</span><p style="background:#123;color:#123">no', "Q"),
    "white-on-dark": (
        """<div class=stack><div style="background:#000"></div>
        <p style="background:none;color:#fff">one</div>
        <p style="background:linear-gradient(red,blue);color:#fff">two
        <p style="background:linear-gradient(red,blue);background-clip:text;color:transparent">three""",
        ALL,
    ),
    "recoloured": (
        """<div style="color:#fff"><p style="filter:invert(1)">one<p style="mix-blend-mode:difference">two
        <p style="box-shadow:inset 0 0 0 50px #036">three</div>""",
        ALL,
    ),
    "shrunk": ('<p>Q<p style="transform:scale(.05)">no', "Q"),
    "covered": ('<div class=stack><p>no<p style="z-index:1">Q<p>no</div>', "Q"),
    "in-one-cell": (
        '<div style="display:grid"><p style="grid-area:1/1">no'
        '<p style="grid-area:1/1;background:#eee">Q</div>',
        "Q",
    ),
    "sunk": (
        '<div class=stack style="z-index:0">one<div style="z-index:-1;background:#eee"></div></div>',
        "one",
    ),
    "see-through": ('<div class=stack><p>one<p style="opacity:.5">two</div>', "one\n\ntwo"),
    "under-a-dialog": ("<div class=stack><p>one</p><div role=dialog>two</div></div>", "one\n\ntwo"),
    "under-a-bar": (
        '<p>one<div style="position:sticky;top:0;margin-top:-20px;height:20px;background:#eee"></div>',
        "one",
    ),
}
CASES = BY_MARKUP | RENDERED


@pytest.fixture(scope="module")
def readings(loader):
    return Readings(loader, CASES, CSS)


@pytest.mark.parametrize("name", CASES)
def test_a_rendered_page(readings, name):
    assert readings.rendered(name)[1] == CASES[name][1]


@pytest.mark.parametrize("name", BY_MARKUP)
def test_raw_html(readings, name):
    assert readings.raw(name)[1] == CASES[name][1]


def test_folded_text_goes_with_the_block_that_shows_its_question_or_its_fellow_panel(readings):
    nodes, row = readings.page.nodes, readings.row
    assert text_of(nodes, [row("question")]) == "Q\n\none"
    assert text_of(nodes, [row("second")]) == CASES["tabs"][1]
    assert text_of(nodes, [row("tabs") + 1]) == "A B"


def test_a_saved_capture_reads_the_same(readings, tmp_path):
    readings.page.save(tmp_path)
    assert text_of(Page.load(tmp_path).nodes, [0]) == text_of(readings.page.nodes, [0])


def test_nothing_is_read_from_below_the_height_that_was_asked_for(loader):
    html = b'<div style="overflow:hidden"><p>one<p class=answer style="margin-top:2000px">two</div>'
    assert text_of(loader.load(html, CaptureOptions(max_height=900)).nodes, [0]) == "one"


def test_a_capture_keeps_descriptions_and_states_but_no_value(capture):
    page = capture(
        """<html lang=cy><meta name=author content=Ann><meta name=csrf-token content=hunter2>
        <link rel=canonical href=/a><script type=application/ld+json>{"a": 1}</script>
        <time datetime=2026-03-14>Then</time><label for=f>Name</label><input id=f value=hunter2 disabled>
        <input type=checkbox id=c><textarea></textarea><p style="background:url(/b.png)" data-id=hunter2>x</p>
        <script>c.checked = !!'hunter2'</script>"""
    )
    nodes = page.nodes
    first = dict(zip(nodes.tag[::-1], nodes.attributes[::-1], strict=True))
    assert (first["html"]["lang"], first["meta"]["content"], first["time"]["datetime"]) == (
        "cy",
        "Ann",
        "2026-03-14",
    )
    assert first["link"]["href"].endswith("/a") and first["p"]["background"].endswith("/b.png")
    assert (first["script"]["content"], first["label"]["for"]) == ('{"a": 1}', "f")
    assert {"filled", "disabled"} <= first["input"].keys() and "filled" not in first["textarea"]
    assert [own["id"] for own in nodes.attributes if "checked" in own] == ["c"]
    assert "hunter2" not in str(nodes.to_columns())
