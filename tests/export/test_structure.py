"""Ranking headings, and the outline."""

import json
from html import escape

from export_pages import AWKWARD, article, site

from pagecut.export.formats import render

PROSE = "<p>" + "The tide comes in and the tide goes out again. " * 14 + "</p>"


def headings(page):
    def tree(parent):
        return {heading["text"]: tree(heading) for heading in parent["headings"]}

    return tree(json.loads(render(page, "outline"))["regions"][0]["blocks"][0])


def test_headings_are_ranked_by_their_look_without_tags(loader):
    page = article(
        loader,
        f"""<div style="font-size:32px">Seas</div>{PROSE}
        <div style="font-size:22px;font-weight:bold">North</div>{PROSE}
        <p><b>Winter</b></p>{PROSE}<p><b>Note:</b> only a word is bold</p>{PROSE}
        <p><b>A bold sentence is no heading.</b></p>{PROSE}
        <div style="font-size:22px;font-weight:bold">South</div>{PROSE}
        <div style="color:#c00;text-align:center">Summer</div>{PROSE}""",
    )
    assert headings(page) == {"Seas": {"North": {"Winter": {}}, "South": {"Summer": {}}}}


def test_markdown_takes_headings_by_their_look_where_no_tag_gives_one(loader):
    html = f'<div style="font-size:32px">Seas</div>{PROSE}<p><b>Winter</b></p>{PROSE}'
    by_look = render(article(loader, html), "markdown").splitlines()
    assert [line for line in by_look if "tide" not in line and line] == ["# Seas", "## Winter"]
    assert "\n**Winter**\n" in render(article(loader, f"<h1>Water</h1>{html}"), "markdown")


def test_a_plain_line_above_small_print_is_no_heading(loader):
    assert headings(article(loader, f"{PROSE}<p>He wrote<p style='font-size:11px'>a note{PROSE}")) == {}


def test_look_outranks_tags_and_tags_settle_ties(loader):
    page = article(
        loader,
        f"""<h4 style="font-size:40px">Big</h4>{PROSE}<h1 style="font-size:20px">Small</h1>{PROSE}
        <h2 style="font-size:20px">Same</h2>{PROSE}""",
    )
    assert headings(page) == {"Big": {"Small": {"Same": {}}}}


def test_a_bold_menu_has_no_headings(loader):
    assert (
        headings(article(loader, f"{PROSE}<ul style='font-weight:bold'><li>One<li>Two<li>Three</ul>")) == {}
    )


def test_the_outline_holds_regions_and_blocks(loader):
    regions = json.loads(render(site(loader), "outline"))["regions"]
    assert [region["role"] for region in regions] == ["header", "main", "sidebar", "footer"]
    levels = [(one["text"], one["level"]) for block in regions[1]["blocks"] for one in block["headings"]]
    assert levels == [("Spring tides", 1), ("Why", 2)]


def test_an_awkward_heading_stays_text(loader):
    assert headings(article(loader, f"<h1>{escape(AWKWARD)}</h1>")) == {AWKWARD: {}}
