import random
from html import escape

import pytest
from export_pages import AWKWARD, article
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from pagecut.data.content.lines import write_text
from pagecut.data.content.reader import read
from pagecut.data.nodes import TEXT, Nodes
from pagecut.export.formats import render
from pagecut.export.markdown import write_markdown

GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def parsed(markdown):
    return LexborHTMLParser(f"<body>{GFM.render(markdown)}").body


def texts(tree, selector):
    return [node.text() for node in tree.css(selector)]


def tags(tree):
    return {node.tag for node in tree.css("body *")}


def table_of(*children):
    """Nodes without a layout, from nested (tag, attributes, *children) and strings."""
    rows = []

    def add(node, parent):
        tag, attributes, *inner = (TEXT, {}) if isinstance(node, str) else node
        display = "block" if tag in ("div", "p", "h2", "li") else "inline"
        rows.append((parent, tag, attributes, node if tag == TEXT else "", display))
        row = len(rows) - 1
        for child in inner:
            add(child, row)

    add(("div", {}, *children), -1)
    names = ("parent", "tag", "attributes", "text", "display")
    return Nodes.from_columns(**dict(zip(names, zip(*rows, strict=True), strict=True)))


def test_structure_survives_a_markdown_parser(loader):
    page = article(
        loader,
        """<h2>Steps <code>x</code></h2>
        <p>See <a href="../b c(1).html?x=1&amp;copy;">the <b>map</b></a>, <em>then</em> go.<br>Next line
        <img src="pic.png" alt="A [wide] view" width=40 height=40>
        <ol start=3><li>Three<ul><li>Inner</ul><li hidden>Gone<li><p>Four<pre>  in list</pre></ol>
        <blockquote><p>One<p>Two</blockquote>
        <pre><code class="language-python">if a:\n\n    <span>```</span>&lt;b&gt;</code></pre>""",
    )
    tree = parsed(render(page, "markdown"))
    assert [child.tag for child in tree.iter()] == ["h2", "p", "ol", "blockquote", "pre"]
    assert tree.css_first("a").attrs["href"] == "https://site.example/b%20c%281%29.html?x=1&copy;"
    assert texts(tree, "h2 > code, a > strong, em") == ["x", "map", "then"]
    assert tree.css_first("p > br ~ img").attrs["src"] == "https://site.example/a/pic.png"
    assert texts(tree, "ol[start='3'] :is(ul > li, li + li > pre)") == ["Inner", "  in list\n"]
    assert texts(tree, "blockquote > p") == ["One", "Two"]
    assert texts(tree, "pre > code.language-python") == ["if a:\n\n    ```<b>\n"]


def test_a_table_keeps_its_grid(loader):
    page = article(
        loader,
        """<table><caption>Tides</caption><tr><th>Port<th colspan=2>Height
        <tr><td rowspan=2>Avery<td>a|b<td><code>c|d</code><tr><td><td><p>e<p>f</table>""",
    )
    tree = parsed(render(page, "markdown"))
    grid = [[cell.text() for cell in line.iter()] for line in tree.css("tr")]
    assert grid == [["Port", "Height", ""], ["Avery", "a|b", "c|d"], ["", "", "e; f"]]
    assert render(page, "text") == "Tides\n\nPort\tHeight\nAvery\ta|b\tc|d\n\t\te; f\n"


def test_a_table_for_layout_is_just_its_content(loader):
    page = article(loader, "<table><tr><td>Menu<td><h1>News</h1><p>Story<tr><td>Left<td>Right</table>")
    assert render(page, "markdown") == "Menu\n\n# News\n\nStory\n\nLeft\n\nRight\n"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            """<p>Seen<span hidden>A</span><span style="visibility:hidden">B</span> <i style="opacity:0">C</i>
            here<script>"D"</script><style>e{}</style><details><summary>More</summary>F</details>""",
            "Seen here\n\nMore\n\nF\n",
        ),
        (
            f'<pre style="width:99px;overflow:auto">{"x" * 60}<b>far</b><b hidden>no</b></pre>',
            "x" * 60 + "far\n",
        ),
        ("<pre><div>one</div><div>  two</div></pre>", "one\n  two\n"),
        (
            '<p><span style="float:left;font-size:50px;margin:5px">O</span>nce un<b>like</b>ly',
            "Once unlikely\n",
        ),
        ('<a style="margin:9px">tag</a><a style="margin:9px">next</a>', "tag next\n"),
        (
            '<div style="display:flex;gap:6px"><div>By</div><div>Ann</div></div><div>Story</div>',
            "By Ann\n\nStory\n",
        ),
        ("one<br>two<br><br>three<div></div>four", "one\ntwo\n\nthree\n\nfour\n"),
        ("<ul><li>a<ol><li>b<li>c</ol><li>d</ul>", "- a\n  1. b\n  2. c\n- d\n"),
        ("red&#27;[31m", "red[31m\n"),
    ],
)
def test_text_is_what_a_reader_sees(loader, html, text):
    page = article(loader, html)
    assert render(page, "text") == page.blocks[0].text + "\n" == text


def test_awkward_text_stays_text(loader):
    words = escape(AWKWARD)
    page = article(loader, f"<h2>{words}</h2><p>{words}<pre>{words}</pre><p><code>{words}</code>")
    tree = parsed(render(page, "markdown"))
    assert [child.text().strip() for child in tree.iter()] == [AWKWARD] * 4
    assert tags(tree) == {"h2", "p", "pre", "code"}
    assert render(page, "text") == "\n\n".join([AWKWARD] * 4) + "\n"


@pytest.mark.parametrize(
    "address",
    ["javascript:go()", " JavaScript:go()", "java\tscript:go()", "data:text/html,x", "file://host/x"],
)
def test_an_address_that_could_run_is_not_a_link(address):
    nodes = table_of(("a", {"href": address}, "Go"), ("img", {"src": address}))
    assert write_markdown(read(nodes, [0])) == "Go\n"


def test_any_text_in_any_style_reads_back_the_same():
    pieces = [
        *"\\`*_[]()<>!#+-=|~&;:.\"' ",
        " ",
        " ",
        "a",
        "b",
        "1",
        "1.",
        "2)",
        "amp;",
        "&#35;",
        "é",
        "<b>",
        "---",
    ]
    draw = random.Random(0)

    def inline(depth):
        if depth == 0 or draw.random() < 0.5:
            return "".join(draw.choices(pieces, k=draw.randint(1, 3)))
        tag = draw.choice(["b", "i", "code", "a", "br"])
        inner = [] if tag == "br" else [inline(depth - 1) for _ in range(draw.randint(1, 2))]
        return (tag, {"href": "https://site.example/"}, *inner)

    for _ in range(1500):
        tag = draw.choice(["p", "h2"])
        nodes = table_of((tag, {}, *(inline(2) for _ in range(4))))
        markdown = write_markdown(read(nodes, [0]))
        tree = parsed(markdown)
        assert tree.text().split() == write_text(read(nodes, [0])).split(), markdown
        assert tags(tree) <= {tag, "strong", "em", "code", "pre", "a", "br"}, markdown


def test_very_deep_lists_keep_their_text():
    count = 2000
    nodes = Nodes.from_columns(
        parent=range(-1, count - 1), tag=["li"] * (count - 1) + [TEXT], text=[""] * (count - 1) + ["deep"]
    )
    assert parsed(write_markdown(read(nodes, [0]))).text().strip() == "deep"
