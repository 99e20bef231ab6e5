from html import escape
from io import StringIO

from export_pages import AWKWARD, article, site
from pyRdfa import pyRdfa
from rdflib import RDF, Namespace, URIRef
from selectolax.lexbor import LexborHTMLParser

from pagecut.data.blocks import block_from_nodes, region_of
from pagecut.export.formats import render

SCHEMA = Namespace("https://schema.org/")
PAGE = URIRef("https://files.example/page.html")


def graph_of(html):
    return pyRdfa(base=str(PAGE), media_type="text/html").graph_from_source(StringIO(html))


def test_an_rdfa_parser_reads_the_blocks(loader):
    page = site(loader)
    graph = graph_of(render(page, "annotated-html"))
    blocks = [PAGE + f"#block-{number}" for number in range(1, 6)]
    assert (PAGE, RDF.type, SCHEMA.WebPage) in graph
    assert set(graph.objects(PAGE, SCHEMA.hasPart)) == set(blocks)
    assert set(graph.objects(PAGE, SCHEMA.mainContentOfPage)) == set(blocks[1:3])
    assert [{kind.removeprefix(SCHEMA) for kind in graph.objects(block, RDF.type)} for block in blocks] == [
        {"SiteNavigationElement", "WPHeader"},
        {"WebPageElement"},
        {"WebPageElement"},
        {"WPAdBlock", "WPSideBar"},
        {"WPFooter"},
    ]
    assert str(graph.value(blocks[1], SCHEMA.xpath)) == page.blocks[1].nodes[0].xpath


def test_elements_carry_boxes_and_blocks_their_facts(loader):
    page = site(loader)
    tree = LexborHTMLParser(render(page, "annotated-html", min_importance=2))
    assert all(element.attrs.get("data-box") for element in tree.css("body, body *"))
    for element, block in zip(tree.css("[data-block]"), page.blocks[:3], strict=True):
        assert tuple(map(int, element.attrs.get("data-box").split())) == block.box
        assert (element.attrs.get("data-role"), int(element.attrs.get("data-importance"))) == (
            block.role,
            block.importance,
        )
    assert "Buy boots" not in tree.text()


def test_a_block_of_loose_text_gets_an_element(loader):
    page = article(loader, "Loose <b>words</b>")
    row = page.page.nodes.text.index("Loose ")
    regions = [region_of([block_from_nodes(page.page.nodes, [row, row + 1])])]
    tree = LexborHTMLParser(render(page.model_copy(update={"regions": regions}), "annotated-html"))
    assert [node.text() for node in tree.css('[data-block="1"]')] == ["Loose ", "words"]


def test_nothing_runs_and_nothing_hidden_is_kept(loader):
    words = escape(AWKWARD)
    page = article(
        loader,
        f"""<p title="{words}" onclick="go()">{words}</p><a href="javascript:go()">Go</a><script>1</script>
        <svg onload="1"><script>1</script></svg><iframe srcdoc="<script>1</script>"></iframe>
        <xmp><b></xmp><p hidden>secret</p><input value="secret">""",
    ).model_copy(update={"title": AWKWARD, "url": "javascript:go()"})
    html = render(page, "annotated-html")
    tree = LexborHTMLParser(html)
    assert not tree.css("script, iframe, svg, img, b, a[href]")
    assert not [name for node in tree.css("*") for name in node.attributes if name.startswith("on")]
    title, paragraph = tree.css("title, p")
    assert [title.text(), paragraph.attrs["title"], paragraph.text()] == [AWKWARD] * 3
    assert "secret" not in html
    graph = graph_of(html)
    assert (str(graph.value(PAGE, SCHEMA.name)), graph.value(PAGE, SCHEMA.url)) == (AWKWARD, None)
