"""The network path in a real browser."""

import pytest
from extraction_sites import Rendered, body, classic, modern, paths, prose, run, words_of, write_warc

import pagecut

STYLE = ".anchor { visibility: hidden } .line { display: block } .tags li { display: inline }"


@pytest.fixture
def extractor(tmp_path, loader):
    with Rendered(tmp_path / "rules.sqlite", loader) as one:
        yield one


def rich(number):
    return classic(
        number,
        f"""{body(number)}<h2>Part {number}<a class="anchor" href="#part">#</a></h2>
        <p><b>Bold</b> and <a href="../other?token=secret">a link</a> <code>{number}</code>
        <p><span class="line">one{number}</span><span class="line">two</span>
        <ul class="tags"><li>red{number}</li> <li>green</li></ul>
        <ol start="3"><li>third {number}<ul><li>inner</ul></ol><pre class="language-py">if a:\n    b</pre>
        <table><tr><th>Name<th>Size<tr><td>n{number}<td>4</table>
        <h2>More {number}</h2><p>{prose(("more", number), 200)}
        <p><img src="p.svg" alt="plot" width=90 height=90>
        <p hidden>never</p><details><summary>Why {number}</summary>folded</details>""",
        before='<link rel="stylesheet" href="/style.css"><meta name="author" content="Ann Lee">',
    )


def test_a_site_changes_its_layout_halfway_and_no_page_is_wrong(extractor, serve):
    pages = {f"/{number}": (classic if number < 6 else modern)(number) for number in range(12)}
    site = serve(pages)
    results = list(extractor.extract_all(f"{site}/{number}" for number in range(12)))
    assert [result.text.split() for result in results] == [words_of(number) for number in range(12)]
    assert paths(results) == "nnnrrrnnnrrr"
    assert results[6].reason == "unknown template"

    pages["/late"] = classic(20, f"<p id=rest>Loading</p><script>rest.outerHTML = {body(20)!r}</script>")
    late = extractor.extract(f"{site}/late")
    assert (late.path, late.text.split()) == ("network", words_of(20))


def test_a_page_whose_content_comes_from_a_script_teaches_no_rule(extractor):
    def scripted(number):
        return classic(
            number, f"<div id=app></div><script>app.innerHTML = {body(number)!r}</script>"
        ).encode()

    results = list(extractor.extract_all(map(scripted, range(3))))
    assert [result.text.split() for result in results] == [words_of(number) for number in range(3)]
    assert extractor.rules.templates() == []


def test_a_warc_is_rendered_from_itself_and_both_paths_write_the_same(extractor, serve, tmp_path):
    site = serve({})
    replies = {f"{site}/posts/{number}": ("text/html", rich(number)) for number in range(3)}
    replies[f"{site}/style.css"] = "text/css", STYLE
    archive = write_warc(tmp_path / "crawl.warc.gz", replies)
    rendered, ruled = list(extractor.extract_all(archive)), list(extractor.extract_all(archive))
    assert (paths(rendered), paths(ruled), site.requests) == ("nnn", "rrr", [])

    def chunks(result):
        return [{key: chunk[key] for key in chunk.keys() - result.facts.keys()} for chunk in result.chunks]

    for one, other in zip(rendered, ruled, strict=True):
        assert (one.text, one.markdown, chunks(one)) == (other.text, other.markdown, chunks(other))
    assert (
        f"## Part 0\n\n**Bold** and [a link]({site}/other?token=) `0`\n\none0\n\ntwo\n" in ruled[0].markdown
    )
    assert [chunk["headings"] for chunk in ruled[0].chunks] == [
        ["Post 0"],
        ["Post 0", "Part 0"],
        ["Post 0", "More 0"],
    ]
    assert (ruled[0].metadata, ruled[0].chunks[0]["metadata"]["author"]) == (rendered[0].metadata, "Ann Lee")
    assert {chunk["path"] for chunk in ruled[0].chunks} == {"rule"}


SHEET = """.off { display: none } .faint { opacity: 0 } .was { text-decoration: line-through }
    @media (min-width: 800px) { .narrow { position: absolute; left: -9999px } } .note { color: navy }"""
LATE = {
    '<p class="off">HIDDEN</p>': "",
    '<p>Now <span class="off">HIDDEN</span>99</p>': "Now 99",
    '<p>Only <b class="narrow">HIDDEN</b> <i class="faint">HIDDEN</i> here</p>': "Only here",
    '<p><span class="was">120</span> 80</p>': "~~120~~ 80",
    '<iframe srcdoc="<p>In a frame"></iframe>': "In a frame",
    "<div><template shadowrootmode=open><p>In a shadow</template></div>": "In a shadow",
}


@pytest.mark.parametrize(
    "styles", ['<link rel="stylesheet" href="/a.css">', f"<style>{SHEET}</style>"], ids=["linked", "own"]
)
def test_what_the_samples_never_showed_goes_to_the_network_and_styles_are_then_learned(
    extractor, serve, styles
):
    late = [*LATE] if "link" in styles else [*LATE][:2]
    added = ["", "", "", *late, "".join(late[:4]), '<p><span class="note"></span></p>']
    pages = {f"/{n}": classic(n, body(n) + more, before=styles) for n, more in enumerate(added)}
    site = serve(pages | {"/a.css": SHEET})
    results = list(extractor.extract_all(site + path for path in pages))
    for number, (result, more) in enumerate(zip(results, added, strict=True)):
        said = " ".join(text for html, text in LATE.items() if html in more)
        assert result.text.split() == words_of(number) + said.split()
    assert paths(results) == ("nnnnrnnnnrr" if "link" in styles else "nnnnrrr")


def test_a_new_version_of_a_style_sheet_is_learned_afresh(extractor, serve):
    link = '<link rel="stylesheet" href="/a.css?v={}">'
    pages = {
        f"/{n}": classic(n, body(n) + '<p><b class="off">Sold</b>', before=link.format(n // 3))
        for n in range(4)
    }
    site = serve(pages | {"/a.css": lambda request: SHEET * request.path.endswith("0")})
    results = list(extractor.extract_all(site + path for path in pages))
    assert [result.text.endswith("Sold\n") for result in results] == [False] * 3 + [True]
    assert "unknown style sheet" in results[3].reason
    assert extractor.extract(f"{site}/3").text.endswith("Sold\n")


def test_one_page_that_hides_its_text_teaches_nothing_about_the_others(extractor):
    hiding = "<style>.post p:nth-of-type(n+2) { display: none }</style>"
    results = run(extractor, [classic(n, before=hiding * (n == 3)) for n in range(5)])
    assert paths(results) == "nnnnr"
    assert [result.text.split() for result in results[3:]] == [words_of(3)[:62], words_of(4)]


def test_both_paths_read_an_unstated_encoding_alike(extractor):
    texts = [
        "Café Zürich “quoted”".encode("cp1252"),
        "これは日本語の文章です。東京の話を書きます。".encode("cp932"),
    ]
    pages = [
        classic(9, body(9) + "<p>TEXT").replace("<meta charset=utf-8>", "").encode().replace(b"TEXT", text)
        for text in texts
    ]
    rendered = [extractor.extract(html).text for html in pages]
    extractor.rules.add("local", keep=[".post"], drop=[".tools"])
    assert [extractor.extract(html).text for html in pages] == rendered
    assert "Zürich" in rendered[0]


def test_a_saved_site_is_rendered_with_the_styles_of_its_folder(extractor, tmp_path):
    (tmp_path / "site/posts").mkdir(parents=True)
    (tmp_path / "site/style.css").write_text(STYLE)
    (tmp_path / "site/logo.png").write_bytes(b"\x89PNG")
    (tmp_path / "site/posts/a.html").write_text(rich(0).replace("/style.css", "../style.css"))
    (result,) = extractor.extract_all(tmp_path / "site")
    assert (result.site, result.name) == (str(tmp_path / "site"), "a")
    assert "Part 0\n" in result.text


def test_a_server_that_turns_plain_clients_away_is_asked_by_the_browser(extractor, serve):
    site = serve(
        {"/": lambda request: (403, {}, "") if "pagecut" in request.headers["User-Agent"] else classic(0)}
    )
    result = extractor.extract(site)
    assert (result.text.split(), result.reason) == (words_of(0), "the server answered 403 Forbidden")


def test_the_shipped_network_gives_what_segment_gives(tmp_path):
    html = modern(0).encode()
    result = pagecut.extract(html, tmp_path / "rules.sqlite")
    assert result.path == "network"
    assert result.text
    assert result.markdown == pagecut.render(pagecut.segment(html, picture=False), "markdown")
