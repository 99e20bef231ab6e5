"""Text keeps its meaning. A case is HTML, its Markdown and, where that differs, its plain text."""

import json
import random

import pytest
from export_pages import article
from markdown_it import MarkdownIt
from readings import SITE, Readings

from pagecut.data.content.document import Document
from pagecut.data.content.lines import write_text
from pagecut.data.content.reader import meaning_of, read
from pagecut.data.content.subtrees import UNSEEN_IN_TEXT, Subtrees
from pagecut.data.traits import Trait
from pagecut.export.formats import render
from pagecut.export.markdown import write_markdown

CSS = """.was{text-decoration:line-through} .up{vertical-align:super;font-size:.7em}
.cents{font-size:.5em;vertical-align:top} .price{font-size:30px} .off{position:absolute;left:-9999px}
.code{white-space:pre;font-family:monospace} .post{white-space:pre-line} .fixed{user-select:none}
.upper{text-transform:uppercase} .greek{list-style:upper-roman} .bare{list-style:none}
.steps{list-style:none;counter-reset:n 4} .steps li::before{counter-increment:n;content:counter(n)}
mjx-assistive-mml,.katex-mathml{position:absolute;clip:rect(1px,1px,1px,1px)} mjx-c::before{content:"x"}
.good::before{content:"✔"} .fa{display:inline-block;width:16px;height:16px}
.crossed::after{content:"";position:absolute;inset:50% 0 auto;border-top:2px solid}
.crossed{position:relative} .pill{display:inline-block;background:#eee}"""
LOOP = "for day in days:\n    rain += day.mm\n\nprint(rain)"
LINES = LOOP.split("\n")
FENCED = f"```\n{LOOP}\n```"
TICK = "<svg width=16 height=16 {}</svg>"


def table(*cells):
    return f"<table><tr><th>A<th>B<tr><td>{cells[0]}<td>{cells[1]}</table>"


def grid(*cells, plain=()):
    return f"| A | B |\n| --- | --- |\n| {' | '.join(cells)} |", "A\tB\n" + "\t".join(plain or cells)


def katex(tex):
    annotation = f'<annotation encoding="application/x-tex">{tex}</annotation>'
    source = f"<math><semantics><mi>x</mi>{annotation}</semantics></math>"
    return (
        f"<span class=katex><span class=katex-mathml>{source}</span><span aria-hidden=true>x2</span></span>"
    )


BY_MARKUP = {
    "powers": ("4 × 10<sup>6</sup> l, 10<sup>−3</sup> g, CO<sub>2</sub>", "4 × 10⁶ l, 10⁻³ g, CO₂"),
    "letters": (
        "x<sup>n</sup> 2<sup><i>n</i>+1</sup> V<sub>max</sub> a<sub>i</sub>b",
        r"x^n 2^(n+1) V_max a\_(i)b",
        "x^n 2^(n+1) V_max a_(i)b",
    ),
    "tower": ("2<sup>2<sup>3</sup></sup>", "2^2³"),
    "endings": (
        "1<sup>st</sup> XIX<sup>e</sup> Acme<sup>®</sup> <sub>small print</sub>",
        "1st XIXe Acme® small print",
    ),
    "cents": (
        "$19<sup>99</sup> <sup>$</sup>5<sup>25</sup> 1.299<sup>50</sup> €, 10<sup>12</sup>",
        "$19.99 $5.25 1.299,50 €, 10¹²",
    ),
    "footnote": ('in 1887<sup><a href="n">2</a></sup>', rf"in 1887[\[2\]]({SITE}n)", "in 1887[2]"),
    "struck": ("<s>120</s>80, <del>$9</del> $4, colo<del>u</del>r", "~~120~~ 80, ~~$9~~ $4, colo~~u~~r"),
    "inline-strike": ('<span style="text-decoration: line-through">£84</span>£59', "~~£84~~ £59"),
    "fraction": ("Add <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cup", r"Add $\frac{1}{2}$ cup"),
    "mathml": (
        """So <math display=block><mi>π</mi><msup><mi>r</mi><mn>10</mn></msup><mo>≤</mo><msqrt><mi>sin</mi>
        <mi>θ</mi></msqrt><munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mover><mi>x</mi><mo>^</mo>
        </mover></math> holds""",
        "So\n\n$$\\pi r^{10}\\leq\\sqrt{\\sin\\theta}\\sum_i^n\\hat{x}$$\n\nholds",
    ),
    "katex": (f"Both {katex('x^2')} and {katex('y_1')}.", "Both $x^2$ and $y_1$."),
    "mathjax3": (
        """by <mjx-container><mjx-math aria-hidden=true><mjx-c></mjx-c></mjx-math><mjx-assistive-mml><math>
        <mn>25.4</mn><mi>n</mi></math></mjx-assistive-mml></mjx-container> first""",
        "by $25.4n$ first",
    ),
    "mathjax2": ('is <span class=MathJax>a2</span><script type="math/tex">a^2</script> too', "is $a^2$ too"),
    "wiki": (
        r"""is <span class=mwe-math-element><span style="display: none"><math alttext="{\displaystyle e^x}">
        <mi>e</mi></math></span><img aria-hidden=true alt="e" width=9 height=9></span> too""",
        "is $e^x$ too",
    ),
    "ruby": (
        "<ruby>大雨<rp>(</rp><rt>おおあめ</rt><rp>)</rp></ruby>で<ruby>川<rt>かわかわかわ</rt></ruby>の",
        "大雨で川の",
    ),
    "unseen-signs": ("Soft&shy;hy&#8203;phen <span class=upper>mW</span>", "Softhyphen mW"),
    "permalinks": (
        """<h2 id=a><a href=#a>#</a> C#</h2><h2>Upkeep<a href=#b>¶</a></h2>
        <h2 id=c><a href=#c>Own words</a></h2>
        <h2>Tides<span><span>[</span><a href=edit>edit</a><span>]</span></span></h2>""",
        "## C\\#\n\n## Upkeep\n\n## Own words\n\n## Tides",
        "C#\n\nUpkeep\n\nOwn words\n\nTides",
    ),
    "numbers": ("<ol reversed start=9><li>a<li>b<li value=3>c</ol>", "9. a\n8. b\n3. c"),
    "lettered": ("<ol type=a start=2><li>x<li type=I>y</ol>", "- b. x\n- III. y", "b. x\nIII. y"),
    "tasks": (
        "<ul><li><input type=checkbox checked>done<li><label><input type=checkbox> open</label></ul>",
        "- [x] done\n- [ ] open",
    ),
    "gutter": (f"<table><tr><td><pre>41\n42\n43\n44</pre><td><pre>{LOOP}</pre></table>", FENCED, LOOP),
    "line-numbers": (
        "<pre>"
        + "\n".join(f"<span class=linenos>{n}</span>{line}" for n, line in enumerate(LINES))
        + "</pre>",
        FENCED,
        LOOP,
    ),
    "numbers-as-code": ("<pre><span>1</span> a\n<span>2</span> b</pre>", "```\n1 a\n2 b\n```", "1 a\n2 b"),
    "breaks": ("<code>if a:<br>&nbsp; b</code>", "```\nif a:\n  b\n```", "if a:\n  b"),
    "copy": (
        "<div><div><span>bash</span><button>Copy code</button></div><pre>ls<button>Copy</button></pre></div>",
        "```bash\nls\n```",
        "ls",
    ),
    "two-listings": ("<div><pre>a</pre><pre>b</pre></div>", "```\na\n```\n\n```\nb\n```", "a\n\nb"),
    "cell-items": (table("<ul><li>Funnel<li>Tube</ul>", "Can<br>Stake"), *grid("Funnel; Tube", "Can; Stake")),
    "cell-code": (
        table("1", "<pre>reset --all</pre>"),
        *grid("1", "`reset --all`", plain=("1", "reset --all")),
    ),
    "cell-listing": (
        table("loop", f"<pre>{LOOP}</pre>"),
        f"**A:** loop\n\n**B:**\n\n{FENCED}",
        f"A: loop\n\nB:\n\n{LOOP}",
    ),
    "cell-icons": (
        table(TICK.format("aria-label=Yes>"), TICK.format("><title>No</title>")),
        *grid("Yes", "No"),
    ),
    "cell-fonts": (table('<i class="fa fa-check"></i>', '<i class="fa" title=No></i>'), *grid("✓", "No")),
    "rating": (
        '<span class=fa role=img aria-label="4 of 5"></span>stars <img alt="🌧" width=9 height=9>',
        "4 of 5 stars 🌧",
    ),
    "ligature": ("<button>Next <i class=material-icons>arrow_forward</i></button>", "Next"),
    "lazy": (
        """<img src="data:," data-src=a.jpg alt=A width=50 height=50>
        <img src=blank.gif srcset="s.jpg 400w, w_1,h_2/l.jpg 900w" alt=B width=50 height=50>""",
        f"![A]({SITE}a.jpg) ![B]({SITE}w_1,h_2/l.jpg)",
        "",
    ),
    "embeds": (
        """<iframe src=embed/1 title=Gauges></iframe><video><source src=a.mp4>No video</video>
        <iframe src=ads/1></iframe><iframe src=count width=1 height=1></iframe>""",
        f"[Gauges]({SITE}embed/1)\n\n[Video]({SITE}a.mp4)",
        "Gauges\n\nVideo",
    ),
    "noscript": (
        "<details><summary>Q</summary>A<noscript><img src=a.png>Turn it on</noscript></details>",
        "Q\n\nA",
    ),
    "sharing": (
        """<p>Story <img src=dot.gif width=8 height=8><div><h3>Share this:</h3>
        <a href=https://www.facebook.com/sharer.php>Facebook</a> <a href="mailto:?body=a">Mail</a></div>""",
        "Story",
    ),
    "wide-span": (
        "<table><tr><th colspan=99999999 rowspan=99999999>A<th>B<tr><td>c</table>",
        "| A | B |\n| --- | --- |\n|  | c |",
        "A\tB\n\tc",
    ),
}
BY_CSS = {
    "css-strike": ("<span class=was>£84</span> <span>£59</span>", "~~£84~~ £59"),
    "css-power": ("10<span class=up>6</span>", "10⁶"),
    "css-cents": ("<p class=price>$19<span class=cents>99</span></p>", "$19.99"),
    "css-code": (f"<div class=code>{LOOP}</div>", FENCED, LOOP),
    "css-lines": (
        "<div class=code>" + "".join(f"<div>{line}</div>" for line in LINES) + "</div>",
        FENCED,
        LOOP,
    ),
    "css-rows": (
        "<table>"
        + "".join(f"<tr><td>{n}<td class=code>{line}</tr>" for n, line in enumerate(LINES, 7))
        + "</table>",
        FENCED,
        LOOP,
    ),
    "css-gutter": (
        "<pre><span class=fixed>1</span>a\n<span class=fixed>2</span>b</pre>",
        "```\na\nb\n```",
        "a\nb",
    ),
    "css-word": ("<p>Run <code class=code>ls</code> now", "Run `ls` now", "Run ls now"),
    "css-post": ("<p class=post>one\ntwo\n\nthree", "one\\\ntwo\n\nthree", "one\ntwo\n\nthree"),
    "css-bare": ("<ol class=bare><li>a</ol>", "- a"),
}
RENDERED = {
    "roman": ("<ul class=greek><li>a<li>b</ul>", "- I. a\n- II. b", "I. a\nII. b"),
    "drawn-strike": ("<span class=crossed>£84</span> £59", "~~£84~~ £59"),
    "font-power": ('10<span style="font-variant-position:super">6</span>', "10⁶"),
    "spaced-code": (
        '<div style="font-family:monospace"><div>if a:</div><div>&nbsp;&nbsp;b</div></div>',
        "```\nif a:\n  b\n```",
        "if a:\n  b",
    ),
    "cell-tags": (
        table("<span class=pill>Red oak</span><span class=pill>Ash</span>", "b"),
        *grid("Red oak; Ash", "b"),
    ),
    "cell-labelled": (
        table(TICK.format("aria-labelledby=yes>"), "b") + "<p id=yes hidden>Yes",
        *grid("Yes", "b"),
    ),
    "fallback-picture": (
        '<img width=99 height=99 alt=Gauge><noscript><img src="a.jpg"></noscript>',
        f"![Gauge]({SITE}a.jpg)",
        "",
    ),
    "counters": ("<ol class=steps><li>a<li>b</ol>", "5. a\n6. b"),
    "cell-drawn": (table("<span class=good></span>", "b"), *grid("✔", "b")),
    "boxed-gutter": ("<pre><i class=fa>8</i>a\n<i class=fa>9</i>b</pre>", "```\na\nb\n```", "a\nb"),
    "drawn-formula": (
        """<p id=above>So</p><mjx-container display=true style="display:block"><mjx-c></mjx-c>
        <mjx-assistive-mml><math><mi>x</mi></math></mjx-assistive-mml></mjx-container>
        <p id=below>holds</p>""",
        "So\n\n$$x$$\n\nholds",
    ),
    "cell-spoken": (table("<i class=fa></i><span class=off>Yes</span>", "b"), *grid("Yes", "b")),
}
CASES = BY_MARKUP | BY_CSS | RENDERED


@pytest.fixture(scope="module")
def readings(loader):
    return Readings(loader, CASES, CSS)


@pytest.mark.parametrize("name", CASES)
def test_a_rendered_page_keeps_its_meaning(readings, name):
    assert readings.rendered(name) == (CASES[name][1], CASES[name][-1])


@pytest.mark.parametrize("name", BY_MARKUP)
def test_raw_html_keeps_its_meaning(readings, name):
    assert readings.raw(name) == (CASES[name][1], CASES[name][-1])


@pytest.mark.parametrize("name", BY_CSS)
def test_raw_html_reads_the_same_once_it_is_told_what_css_does(readings, name):
    nodes, root = readings.page.nodes, readings.row(name)
    rows = [row for row in range(root, nodes.tree.end[root]) if nodes.tag[row][0] not in "#:"]
    elements = readings.document.select([f"#{name}", f"#{name} *"])
    styled = meaning_of(nodes).styled
    traits = {element.mem_id: int(styled[row]) for element, row in zip(elements, rows, strict=True)}
    assert not any(trait & Trait.COMPUTED for trait in traits.values())
    subtrees = Subtrees(elements[:1], unwrap=UNSEEN_IN_TEXT, traits=traits)
    assert write_text(read(subtrees.nodes(SITE), subtrees.roots)) == CASES[name][-1] + "\n"


def test_a_formula_that_only_css_draws_comes_with_the_text_around_it(readings):
    parts = read(readings.page.nodes, [readings.row("above"), readings.row("below")])
    assert write_text(parts) == "So\n\n$$x$$\n\nholds\n"


def test_every_format_has_the_meaning(loader):
    html = f"<p>10<sup>3</sup> l, <span style='text-decoration:line-through'>120</span>80, {katex('x^2')}"
    page = article(loader, html)
    said = "10³ l, ~~120~~ 80, $x^2$"
    assert page.blocks[0].text == json.loads(render(page, "chunks"))["text"] == said
    annotated = Subtrees(Document(render(page, "annotated-html")).select(["body"]))
    assert write_text(read(annotated.nodes(SITE), annotated.roots)) == said + "\n"


@pytest.mark.parametrize("tex", ["&lt;script>go()&lt;/script>", "[a](https://b.example)", "`&lt;b>", "a\\"])
def test_a_formula_cannot_bring_markup(tex):
    subtrees = Subtrees(Document(f"<p>{katex(tex)} <code>&lt;i></code>").select(["p"]))
    html = MarkdownIt().render(write_markdown(read(subtrees.nodes(SITE), subtrees.roots)))
    assert {node.tag for node in Document(html).select(["body *"])} == {"p", "code"}
    assert html.count("<") == 4


def test_spans_that_run_wild_make_no_huge_grid():
    html = "<table>" + "<tr><td rowspan=9999 colspan=999>a<td rowspan=9999>b" * 3000
    subtrees = Subtrees(Document(html).select(["table"]))
    assert len(write_text(read(subtrees.nodes(SITE), subtrees.roots))) < 20_000


def test_any_markup_is_read_without_an_error():
    tags = """p div span a b s sup sub pre code table tr td th ol li details summary h2 math mfrac msup mover
    mi mmultiscripts ruby rt button label svg img input iframe br"""
    attributes = ["", "", "", "hidden", "id=a", "href=#a", "aria-controls=a", "role=tabpanel", "role=tab"]
    attributes += ["class=katex", "class=more", "class=linenos", "type=checkbox", "colspan=-2", "reversed"]
    attributes += ["aria-label=A role=img", "style=white-space:pre", "style=font-family:monospace", "src=a"]
    texts = ["", "", "1", "2", "12", "$5", "word", " ", "\n", "a\n b", "¶", "Read more", "&shy;"]
    draw = random.Random(0)

    def markup(depth):
        tag = draw.choice(tags.split())
        inner = "".join(markup(depth - 1) for _ in range(draw.randint(0, 3))) if depth else ""
        return f"<{tag} {draw.choice(attributes)}>{draw.choice(texts)}{inner}</{tag}>{draw.choice(texts)}"

    for _ in range(600):
        html = f"<body><p>Kept.</p><div>{markup(4)}</div>"
        subtrees = Subtrees(Document(html).select(["body"]))
        parts = read(subtrees.nodes(SITE), subtrees.roots)
        assert write_text(parts).startswith("Kept.\n") and write_markdown(parts).startswith("Kept.\n"), html
