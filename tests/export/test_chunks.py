"""Chunks: bounded, never empty, with lasting ids and the headings that they lie under."""

import json
import random
from collections import Counter
from html import escape

import pytest
from export_pages import AWKWARD, article, marked_up, site

from pagecut import PagecutError
from pagecut.data.blocks import text_of
from pagecut.data.content.document import Document
from pagecut.data.content.lines import write_text
from pagecut.data.content.reader import read
from pagecut.data.content.subtrees import Subtrees
from pagecut.data.locators import resolve
from pagecut.data.segmentation import Locator
from pagecut.export.chunks import records_of
from pagecut.export.formats import render

SENTENCE = "The tide comes in and the tide goes out again."
PROSE = f"<p>{' '.join([SENTENCE] * 14)}</p>"


def chunks(page, **choice):
    return [json.loads(line) for line in render(page, "chunks", **choice).splitlines()]


def content(html):
    subtrees = Subtrees(Document(html).select(["body"]))
    nodes = subtrees.nodes("https://site.example/")
    return read(nodes, subtrees.roots), nodes


def raw_chunks(html, size=2000, page="a"):
    return records_of(*content(html), page, size)


def column(records, name):
    return [record[name] for record in records]


def test_small_blocks_are_joined_but_not_with_another_kind(loader):
    page = site(loader)
    records = chunks(page)
    assert [(one["block"], one["blocks"], one["role"]) for one in records] == [
        (1, [1], "navigation"),
        (2, [2, 3], "text"),
        (4, [4], "advertisement"),
        (5, [5], "notice"),
    ]
    assert records[0]["links"][1] == {"text": "Maps", "url": "https://site.example/a/maps"}
    assert records[1]["markdown"] == render(page, "markdown").rstrip()
    assert records[1]["box"] == list(page.regions[1].box) and len(records[1]["nodes"]) == 2
    assert records[1]["metadata"] == page.metadata.model_dump()
    assert chunks(page, min_importance=3) == [records[1]]
    assert column(chunks(page, roles="text"), "headings") == [["Spring tides"]]


def test_a_block_is_split_at_its_headings(loader):
    page = article(
        loader,
        f"""<h1>Seas</h1><h2>North</h2>{PROSE}<section><h3>Winter</h3>{PROSE}</section>
        <h2>South</h2>{PROSE}<img src="reef.png" alt="Reef" style="display:block;width:90px;height:60px">""",
    )
    records, nodes = chunks(page), page.page.nodes
    assert column(records, "headings") == [["Seas", "North"], ["Seas", "North", "Winter"], ["Seas", "South"]]
    assert column(records, "part") == [1, 2, 3]
    assert "\n\n".join(column(records, "text")) + "\n" == render(page, "text")
    for one in records:
        rows = resolve(nodes, [Locator(**node) for node in one["nodes"]])
        assert text_of(nodes, rows).split() == one["text"].split()
    assert len(records[1]["nodes"]) == 1
    assert records[0]["box"][3] <= records[1]["box"][1]
    (image,) = records[2]["images"]
    assert (image["url"], image["alt"]) == ("https://site.example/a/reef.png", "Reef")
    assert image["context"] == records[2]["text"]
    assert max(map(len, column(chunks(page, chunk_size=300), "markdown"))) in range(250, 301)


def test_headings_run_on_past_an_advertisement_and_end_with_their_aside_or_card(loader):
    def text(word):
        return f"<p>{word} {SENTENCE * 5}</p>"

    page = marked_up(
        loader,
        f"""<div class="main title 3 block"><h1>Seas</h1><h2>A subtitle</h2></div>
        <div class="main text 3 block">{text("intro")}<h2>North</h2>{text("north")}</div>
        <div class="main advertisement 1 block"><h2>Boots</h2>{text("advert")}</div>
        <div class="main text 3 block">{text("resumed")}<aside><h2>Aside</h2>{text("aside")}</aside>
          {text("back")}<div style="background:#eee"><h3>Card</h3>{text("card")}</div>{text("after")}</div>
        <h2 class="main title 3 block">South</h2><div class="main text 3 block">{text("south")}</div>
        <div class="main comments 2 block">{text("comment")}</div>""",
    )
    records = chunks(page)
    under = {"intro": [], "advert": ["Boots"], "aside": ["Aside"], "card": ["North", "Card"], "comment": []}
    under |= {"south": ["South"]} | {word: ["North"] for word in ("north", "resumed", "back", "after")}
    for word, path in under.items():
        assert [one["headings"] for one in records if f"{word} The" in one["text"]] == [["Seas", *path]], word


def test_an_article_lies_under_the_headline_in_its_hero(loader):
    hero = '<div class="header hero 3 block"><h1>Seas</h1><h2>A subtitle</h2></div>'
    page = marked_up(loader, f'{hero}<div class="main text 3 block">{PROSE}</div>')
    assert chunks(page)[-1]["headings"] == ["Seas"]


def test_joined_sections_keep_only_the_headings_that_they_share():
    (record,) = raw_chunks("<h1>Ports</h1><h2>Avery</h2><p>5 m<h2>Brine</h2><p>3 m")
    assert record["headings"] == ["Ports"]


def test_paragraphs_stay_whole_if_they_fit_and_else_end_with_a_sentence():
    assert column(raw_chunks(PROSE * 3, 1000), "text") == [PROSE[3:-4]] * 3
    for sentence in (
        SENTENCE + " ",
        "Dr. Quill, e.g. on deck, saw J. Smith go. ",
        "潮水涨了又落，落了又涨。",
    ):
        texts = column(raw_chunks(f"<h2>Tides</h2><p>{sentence * 40}", 200), "text")
        assert texts[0].startswith("Tides\n\n" + sentence) and min(map(len, texts)) >= 50
        assert all(text.endswith(sentence.strip()) for text in texts)


def test_a_table_repeats_its_header_and_a_listing_its_fence():
    rows = "".join(f"<tr><td>Port {number}<td>{number} m" for number in range(60))
    records = raw_chunks(f"<table><tr><th>Port<th>Height{rows}</table>", 200)
    assert all(one["markdown"].startswith("| Port | Height |\n| --- | --- |\n| Port") for one in records)
    lines = [line for text in column(records, "text") for line in text.split("\n")[1:]]
    assert lines == [f"Port {number}\t{number} m" for number in range(60)]
    code = "\n".join(f"    tide[{number}] = moon" for number in range(60))
    records = raw_chunks(f'<pre class="language-c">{code}</pre>', 200)
    assert "\n".join(column(records, "text")) == code
    assert all(one["markdown"] == f"```c\n{one['text']}\n```" for one in records)


def test_a_line_too_long_for_a_table_names_its_columns():
    records = raw_chunks(f"<table><tr><th>Port<th>Notes<tr><td>Avery<td>{SENTENCE * 8}</table>", 200)
    assert "Port: Avery\nNotes: The tide" in "\n".join(column(records, "text"))


def test_addresses_that_markdown_has_no_room_for_are_still_listed():
    pictures = "".join(f'<img src="{number}.png" width=99 height=99>' for number in range(50))
    records = raw_chunks(f'<p>{pictures}<p><a href="/{"x" * 300}">{SENTENCE}</a>', 200)
    assert column(records, "text") == [SENTENCE]
    assert len(records[0]["images"]) == 50 and records[0]["links"][0]["url"].endswith("x" * 300)
    assert raw_chunks(pictures) == []


def test_ids_are_distinct_and_outlast_a_change_elsewhere():
    ids = column(raw_chunks(PROSE * 3, 700), "id")
    assert len(set(ids)) == 3 and not set(ids) & set(column(raw_chunks(PROSE * 3, 700, "b"), "id"))
    assert column(raw_chunks(PROSE.replace("tide", "wave") + PROSE * 3, 700), "id")[1:] == ids


def random_html(choose, depth=0):
    def words():
        odd = (
            "q.",
            "Q",
            "*q*",
            "&lt;q&gt;",
            "q|`",
            "q" * 90,
            "<b>q</b>",
            "<del>q</del>",
            "<br>",
            "<code>q`</code>",
        )
        odd += (f'<a href="/{"u" * choose((3, 200))}">q q</a>', '<img src="a.png">')
        return " ".join(choose(odd) for _ in range(choose((1, 3, 40))))

    def inner():
        return random_html(choose, depth + 1) if depth < 3 else words()

    kinds = (
        lambda: f"<p>{words()}</p>",
        lambda: "<h{0}>{1}</h{0}>".format(choose((1, 2, 3)), words()),
        lambda: f"<pre>{words()}\n\n```{words()}</pre>",
        lambda: f"<table><tr><th>a<th>b{''.join(f'<tr><td>{words()}<td>q' for _ in range(3))}</table>",
        lambda: f'<ol type="{choose("1i")}" start="98"><li>{inner()}<li>{inner()}</ol>',
        lambda: f"<blockquote>{inner()}</blockquote>",
    )
    return "".join(choose(kinds)() for _ in range(choose((1, 3))))


@pytest.mark.parametrize("size", [20, 70, 300, 2000])
def test_any_content_keeps_to_the_size_and_loses_no_letter(size):
    choose = random.Random(size).choice
    for _ in range(25):
        parts, nodes = content(random_html(choose))
        records = records_of(parts, nodes, "a", size)
        assert all(
            len(one[name].strip()) > 0 and len(one[name]) <= size
            for one in records
            for name in ("text", "markdown")
        )
        written, whole = Counter("".join(column(records, "text"))), Counter(write_text(parts))
        assert (written["q"], written["Q"]) == (whole["q"], whole["Q"])


@pytest.mark.parametrize("size", [0, -5, 19, 2.5, "big"])
def test_a_useless_size_is_refused(loader, size):
    with pytest.raises(PagecutError, match="chunk size"):
        render(site(loader), "chunks", chunk_size=size)


def test_awkward_text_stays_on_its_line(loader):
    page = article(loader, f"<h1>{escape(AWKWARD)}</h1>").model_copy(update={"title": "a\u2028b\n"})
    (record,) = chunks(page)
    assert (record["title"], record["text"], record["headings"]) == ("a\u2028b\n", AWKWARD, [AWKWARD])
