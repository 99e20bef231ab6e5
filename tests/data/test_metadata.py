"""A page's author, date, language, description and canonical address, from raw HTML and rendered."""

import json
import random

import pytest
from export_pages import article, bare, random_shapes

from pagecut.data.content.dates import read_day
from pagecut.data.content.document import Document
from pagecut.data.content.metadata import Metadata, read_metadata

COMMENT = """<div id="comments"><span class="author">Rude Reader</span>
<time datetime="2024-09-09">9 September 2024</time></div>"""


def read(html, url=""):
    return read_metadata(Document(html, url))


def linked(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


@pytest.mark.parametrize(
    ("html", "author"),
    [
        (meta("Author", "Ada Quill and Ben de Vries"), "Ada Quill; Ben de Vries"),
        (meta("author", "Food and Drug Administration"), "Food and Drug Administration"),
        (meta("citation_author", "Quill, Ada M.") + meta("citation_author", "Li, Bo"), "Ada M. Quill; Bo Li"),
        (meta("article:author", "https://social.example/ada") + meta("author", "admin"), ""),
        (linked({"@type": "NewsArticle", "author": [{"name": "Ada Quill"}, "Bo Li"]}), "Ada Quill; Bo Li"),
        (
            linked({"@graph": [{"@type": "Article", "author": {"@id": "#a"}}, {"@id": "#a", "name": "Ada"}]}),
            "Ada",
        ),
        (linked({"@type": "Product", "review": [{"@type": "Review", "author": "Rude Reader"}]}), ""),
        ('<p itemprop="author"><b itemprop="name">Ada Quill</b> writes on tides</p>', "Ada Quill"),
        ('<p class="byline">By <a>Ada Quill</a> and <a>Bo Li</a> on 3 May 2021</p>', "Ada Quill; Bo Li"),
        ("<h1>Tides</h1><p>03.05.2021 | von Jürgen Ebbe</p>", "Jürgen Ebbe"),
        ("<h1>潮汐</h1><p>作者：王小明</p>", "王小明"),
        ("<p>Designed <i></i>by <a>Theme Barn</a></p>", ""),
        ("<h1>Tides</h1><p>By noon the bay is dry.</p>", ""),
        (f"<h1>Tides</h1><p>{'Water. ' * 40}</p>{COMMENT}", ""),
        (meta("og:site_name", "Tideline") + meta("author", "Tideline"), "Tideline"),
        (
            meta("og:site_name", "Tideline")
            + meta("author", "Tideline")
            + '<a href="/author/a">Ada Quill</a>',
            "Ada Quill",
        ),
    ],
)
def test_author(html, author):
    assert read(html).author == author


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2021-05-03T23:10:00-07:00",
            "20210503",
            "Monday, May 3rd, 2021",
            "3. Mai 2021",
            "03.05.2021",
            "03.05.21",
        ),
        *("le 3 mai 2021", "3 de mayo de 2021", "3 мая 2021", "2021年5月3日", "3/5/2021", "03-May-2021"),
    ],
)
def test_a_day_is_read_however_it_is_written(text):
    assert read_day(text) == "2021-05-03"


@pytest.mark.parametrize("text", ["1970-01-01", "2021-02-30", "2099-01-01", "version 3.10.12", "10.11.12.13"])
def test_what_is_no_day_of_publication(text):
    assert read_day(text) == ""


@pytest.mark.parametrize(
    "html",
    [
        meta("article:modified_time", "2023-01-01")
        + meta("article:published_time", "2021-05-03T08:00+02:00"),
        linked([{"@type": ["BlogPosting"], "dateModified": "2023-01-01", "datePublished": "2021-05-03"}]),
        '<script type="application/ld+json">{"datePublished": "2021-05-03",}</script>',
        meta("article:published_time", "2021-05-04T01:00:00Z") + "<h1>Tides</h1>May 3, 2021",
        '<html lang="en-US"><h1>Tides</h1><p>5/3/2021',
        "<h1>Tides</h1><p>Updated 1 June 2023<p>Published 3 May 2021",
        '<link rel="canonical" href="https://tides.example/2021/05/03/spring">',
        f'{COMMENT}<time datetime="2021-05-03">last spring</time>',
    ],
)
def test_published(html):
    assert read(html).published == "2021-05-03"


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ('<html lang="ZH_hant_tw">', "zh-Hant-TW"),
        ('<html lang="{{lang}}"><meta property="og:locale" content="de_AT">', "de-AT"),
        ('<meta http-equiv="Content-Language" content="fr, en">', "fr"),
        ('<p lang="la">Aestus', ""),
    ],
)
def test_language(html, language):
    assert read(html).language == language


def test_the_canonical_address_is_whole_and_safe():
    def canonical(href, url="", more=""):
        return read(f'<link rel="canonical" href="{href}">{more}', url).canonical

    assert canonical("../b", "https://tides.example/a/c") == "https://tides.example/b"
    assert canonical("/b", "file:///tmp/a.html") == canonical("javascript:go()") == ""
    assert canonical("/b", more=meta("og:url", "https://tides.example/a")) == "https://tides.example/b"
    assert canonical("https://me:pw@tides.example/?token=x") == "https://tides.example/?token="


def test_a_description_is_one_line_of_text():
    assert read(meta("description", "Sun &amp;amp; moon\n\x1b<p>R&amp;D")).description == "Sun & moon R&D"


def test_any_linked_data_is_survived():
    choose = random.Random(0).choice
    keys = ("@type", "@graph", "@id", "name", "author", "datePublished", "mainEntity", "url", "inLanguage")

    def value(depth):
        if not depth or choose((0, 1, 1, 1)) == 0:
            return choose((None, 3, True, "", "Article", "\ud800", "2021-05-03", "//[", "; ,"))
        thing = {"@type": "Article"} | {choose(keys): value(depth - 1) for _ in range(4)}
        return choose((thing, [thing, value(depth - 1)]))

    for _ in range(300):
        found = read(linked(value(3)))
        assert found.published in ("", "2021-05-03") and json.loads(found.model_dump_json())


def test_a_rendered_page_says_what_its_html_says(loader):
    html = f"""<html lang="en-GB"><link rel="canonical" href="/tides">
        {meta("description", "Why &quot;tides&quot;")}
        {linked({"@type": "Article", "datePublished": "2021-05-03", "headline": "<b>"})}
        <iframe srcdoc="<a rel=author>Other Page</a>"></iframe><h1>Tides</h1><p>By Ada Quill</p>{COMMENT}"""
    expected = Metadata(
        author="Ada Quill",
        published="2021-05-03",
        language="en-GB",
        description='Why "tides"',
        canonical="https://site.example/tides",
    )
    assert article(loader, html).metadata == read(html, "https://site.example/a/") == expected
    assert bare(random_shapes(0)).metadata == Metadata()
