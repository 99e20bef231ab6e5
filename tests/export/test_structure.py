"""The formats that rank headings: outline and chunks."""

import json
from html import escape

from export_pages import AWKWARD, article, site

from pagecut.data.blocks import text_of
from pagecut.data.locators import resolve
from pagecut.data.segmentation import Locator
from pagecut.export.formats import render

PROSE = "<p>" + "The tide comes in and the tide goes out again. " * 14 + "</p>"


def headings(page):
    def tree(parent):
        return {heading["text"]: tree(heading) for heading in parent["headings"]}

    return tree(json.loads(render(page, "outline"))["regions"][0]["blocks"][0])


def chunks(page, **choice):
    return [json.loads(line) for line in render(page, "chunks", **choice).splitlines()]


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


def test_a_chunk_a_block_under_the_title_even_if_that_is_left_out(loader):
    page = site(loader)
    records = chunks(page)
    assert [(one["role"], tuple(one["box"])) for one in records] == [
        (one.role, one.box) for one in page.blocks
    ]
    assert records[0]["links"][1] == {"text": "Maps", "url": "https://site.example/a/maps"}
    assert records[-1]["headings"] == []
    assert chunks(page, roles="text") == [records[2]]
    assert records[2]["headings"] == ["Spring tides"]


def test_a_long_block_is_split_at_its_headings(loader):
    page = article(
        loader,
        f"""<h1>Seas</h1><h2>North</h2>{PROSE}<section><h3>Winter</h3>{PROSE}</section>
        <h2>South</h2>{PROSE}<img src="reef.png" alt="Reef" style="display:block;width:90px;height:60px">""",
    )
    records, nodes = chunks(page), page.page.nodes
    paths = [["Seas", "North"], ["Seas", "North", "Winter"], ["Seas", "South"]]
    assert [one["headings"] for one in records] == paths
    assert "\n\n".join(one["text"] for one in records) + "\n" == render(page, "text")
    for one in records:
        rows = resolve(nodes, [Locator(**node) for node in one["nodes"]])
        assert text_of(nodes, rows).split() == one["text"].split()
    assert len(records[1]["nodes"]) == 1
    assert records[0]["box"][3] <= records[1]["box"][1]
    (image,) = records[2]["images"]
    assert (image["url"], image["alt"]) == ("https://site.example/a/reef.png", "Reef")
    assert image["context"] == records[2]["text"]


def test_awkward_text_stays_on_its_line(loader):
    page = article(loader, f"<h1>{escape(AWKWARD)}</h1>").model_copy(update={"title": "a\u2028b\n"})
    (record,) = chunks(page)
    assert (record["title"], record["text"]) == ("a\u2028b\n", AWKWARD)
    assert headings(page) == {AWKWARD: {}}
