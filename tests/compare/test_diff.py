"""Changes between pages with a DOM, whose blocks are given, so that no test depends on the weights."""

import random
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from compare_pages import CARDS, LAMP, picture, prose, shop
from drawn import page_of
from export_pages import article, marked_up

import pagecut
from pagecut import PagecutError, Segmentation
from pagecut.compare.noise import RELATIVE_TIME
from pagecut.compare.sequences import heaviest_rising
from pagecut.compare.summary import describe
from pagecut.data.blocks import block_from_nodes, region_of

MUG, VASE, TRAY = CARDS


def whole(page, importance=3):
    """The page as one block."""
    return Segmentation.of(
        page, [region_of([block_from_nodes(page.nodes, [0], importance=importance)], "main")]
    )


def told(result):
    return [(one.kind, one.old and one.old.text, one.new and one.new.text) for one in result.changes]


def edits(result):
    return [(edit.what, edit.old, edit.new) for change in result.changes for edit in change.edits]


@pytest.fixture
def against(loader):
    return lambda html, **options: pagecut.diff(marked_up(loader, shop()), marked_up(loader, html), **options)


def test_a_banner_new_wrappers_and_other_cuts_change_nothing_else(loader):
    html = shop(banner="<p style='height:90px'>Closed on Monday</p>", age="about an hour ago")
    html = html.replace("<p>Read", "<section><p class=x1>Read").replace("<img", "</section><img")
    result = pagecut.diff(marked_up(loader, shop()), whole(marked_up(loader, html).page))
    assert told(result) == [("added", None, "Closed on Monday")]


def test_one_figure_is_shown_with_its_place(against):
    result = against(shop().replace("1200", "1250"))
    [change] = result.changes
    assert (change.kind, change.role, change.importance) == ("changed", "text", 3)
    assert edits(result) == [("words", "1200", "1250")]
    assert change.new.box[3] - change.new.box[1] < 60  # the paragraph, not the block
    assert "Fired at [-1200-]{+1250+} degrees." in describe(result)


def test_items_that_trade_prices_and_stock_have_changed_and_not_moved(against):
    result = against(shop([("Blue mug", "$24", "Sold out"), ("Tall vase", "$10", "In stock"), TRAY]))
    assert {(one.kind, one.context, one.old.text, one.new.text) for one in result.changes} == {
        ("changed", "Blue mug", "$10", "$24"),
        ("changed", "Blue mug", "In stock", "Sold out"),
        ("changed", "Tall vase", "$24", "$10"),
        ("changed", "Tall vase", "Sold out", "In stock"),
    }


def test_a_new_item_is_added_whole_and_the_one_that_it_pushes_out_is_removed(against):
    assert sorted(told(against(shop([LAMP, MUG, VASE])))) == [
        ("added", None, "Brass lamp\n$10\nTwo left\nAdd to cart"),
        ("removed", "Oak tray\n$10\nTwo left\nAdd to cart", None),
    ]


def test_an_item_can_move_and_change_at_once(against):
    result = against(shop([("Oak tray", "$12", "Two left"), MUG, VASE]))
    moved, changed = result.changes
    assert (moved.kind, moved.new.text) == ("moved", "Oak tray\n$12\nTwo left\nAdd to cart")
    assert moved.new.box[0] < moved.old.box[0]
    assert (changed.old.text, changed.new.text) == ("$10", "$12")


def test_order_is_what_the_eye_sees(against):
    assert {one.kind for one in against(shop(style="flex-direction:row-reverse")).changes} == {"moved"}
    assert not against(shop(CARDS[::-1], style="flex-direction:row-reverse;justify-content:left")).changes


def test_a_new_target_and_a_swapped_picture_count_but_tracking_does_not(against):
    link, swap = edits(against(shop(link="/returns", photo=1)))
    assert link == ("link", "https://site.example/care", "https://site.example/returns")
    assert swap[0] == "picture"
    assert not against(shop(link="/care?utm_source=mail&fbclid=7")).changes


def test_a_picture_is_judged_by_its_pixels_and_a_link_as_it_is_written(capture):
    html = "<p><a href=more>More of it</a> <a href=#top>Top</a><p><img src=a.png><p><img src=b.png?v={}>"
    html += "<div style='width:120px;height:90px;background:url(c.png)'></div>"
    old = capture({"/": html.format(1), "/a.png": picture(1), "/b.png": picture(2), "/c.png": picture(3)})
    new = capture({"/": html.format(2), "/a.png": picture(4), "/b.png": picture(2), "/c.png": picture(5)})
    first, backdrop = edits(pagecut.diff(whole(old), whole(new)))
    assert first == ("picture", f"{old.url}a.png", f"{new.url}a.png")
    assert backdrop == ("picture", "", "")


def test_a_picture_that_is_drawn_a_pixel_off_is_the_same(loader):
    old = marked_up(loader, shop())
    nudged = replace(old.page, screenshot=np.roll(old.page.screenshot, (1, 1), (0, 1)))
    assert not pagecut.diff(old, whole(nudged)).changes


def test_links_of_saved_pages_start_from_their_own_folders(loader, tmp_path):
    html = "<p><a href=next.html>Next</a> <a href=#notes>Notes</a> <a href={}.pdf>Manual</a>"
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.html").write_text(html.format(name))
    pages = [whole(loader.load(tmp_path / name / f"{name}.html")) for name in ("one", "two")]
    assert [(old[-7:], new[-7:]) for _, old, new in edits(pagecut.diff(*pages))] == [("one.pdf", "two.pdf")]


def test_noise_is_left_out_unless_it_is_asked_for(against):
    html = shop(advert="Buy hats", age="6 minutes ago")
    assert not against(html).changes
    assert edits(against(html, min_importance=1)) == [("words", "boots", "hats")]
    assert edits(against(html, roles="advertisement")) == [("words", "boots", "hats")]
    assert not against(shop().replace("1200", "1250"), roles="cards").changes


def test_a_price_counts_though_its_block_is_taken_for_noise(loader):
    html = "<h1 class='main title 3 block'>Mug</h1><p class='main notice 1 block'>Now {} €</p>"
    result = pagecut.diff(*(marked_up(loader, html.format(price)) for price in ("9,99", "8,99")))
    assert [change.importance for change in result.changes] == [2]


def test_a_paragraph_that_is_split_says_the_same(against):
    assert not against(shop(text=f"<p>{prose(1)}<p>Fired at 1200 degrees.<p>{prose(2)}")).changes


def test_rows_lines_of_code_and_unspaced_words_are_compared_one_by_one(loader):
    html = "<table><tr><th>Port<th>Fee{}</table>"
    html += "<pre>if late:\n{}pay()\nsail()\n{} days ago</pre><p>今天的潮水很{}。"
    old = article(loader, html.format("<tr><td>Hull<td>4<tr><td>Leith<td>5", "  ", 2, "高"))
    new = article(loader, html.format("<tr><td>Cork<td>4<tr><td>Hull<td>4<tr><td>Leith<td>6", "", 3, "低"))
    result = pagecut.diff(old, new)
    assert told(result)[:2] == [("added", None, "Cork | 4"), ("changed", "Leith | 5", "Leith | 6")]
    assert [edit[1:] for edit in edits(result)] == [("5", "6"), ("pay()", "pay()"), ("高", "低")]


def test_rows_whose_figures_all_change_keep_their_places(loader):
    rows = ("".join(f"<tr><td>Berth {i}<td>{i * step % 23}" for i in range(1, 23)) for step in (3, 5))
    result = pagecut.diff(*(article(loader, f"<table>{one}</table>") for one in rows))
    assert [(kind, old.split(" |")[0], new.split(" |")[0]) for kind, old, new in told(result)] == [
        ("changed", f"Berth {i}", f"Berth {i}") for i in range(1, 23)
    ]


def test_a_partial_capture_reports_no_removals(loader):
    old, new = marked_up(loader, shop()), marked_up(loader, shop([LAMP, MUG, VASE]))
    result = pagecut.diff(old, new.model_copy(update={"warnings": ["a script did not end"]}))
    assert [change.kind for change in result.changes] == ["added"]
    assert "a script did not end" in result.warnings[0]


def lines(*texts, size=(400, 400)):
    return whole(page_of(*(((0, 20 * i, 300, 20 * i + 16), text) for i, text in enumerate(texts)), size=size))


@pytest.mark.parametrize(
    "headline",
    ["404", "502 Bad Gateway", "Oops! That page can’t be found.", "Just a moment...", "Access denied"],
)
def test_an_error_page_is_trouble_on_either_side(headline):
    error, fine = lines(headline, prose(1)), lines("Tides", prose(1))
    for pair in ((error, fine), (fine, error)):
        with pytest.raises(PagecutError, match="error page"):
            pagecut.diff(*pair)


@pytest.mark.parametrize(
    "headline", ["Room 404", "Error handling", "How to fix a 502 Bad Gateway", "500 recipes"]
)
def test_a_page_may_speak_of_errors(headline):
    assert edits(pagecut.diff(lines(headline, "It is late"), lines(headline, "It is early"))) == [
        ("words", "late", "early")
    ]


def test_an_error_in_the_sites_own_frame_a_blank_page_and_an_unknown_notice_are_trouble(loader):
    frame = f"<nav class='header navigation 2 block'>{prose(3, 150)}</nav>"
    framed = marked_up(loader, f"{frame}<h2 class='main title 3 block'>Sorry, page not found</h2>")
    for new, cause in (
        (framed, "error page"),
        (lines(" "), "blank"),
        (lines("Sivua ei löydy"), "short notice"),
    ):
        with pytest.raises(PagecutError, match=cause):
            pagecut.diff(marked_up(loader, shop()), new)


def test_what_is_pushed_off_the_screen_is_not_removed():
    texts = [prose(i, 5) for i in range(5)]
    old, new = lines(*texts, size=(400, 100)), lines("Closed today", *texts[:4], size=(400, 100))
    assert told(pagecut.diff(old, new, viewport=True)) == [("added", None, "Closed today")]
    assert len(pagecut.diff(old, new).changes) == 2


def test_a_method_without_importances_watches_everything():
    old, new = (whole(lines(text).page, None) for text in ("High tide", "Low tide"))
    assert edits(pagecut.diff(old, new)) == [("words", "High", "Low")]
    with pytest.raises(PagecutError, match="no roles or importance"):
        pagecut.diff(old, new, min_importance=3)
    with pytest.raises(PagecutError, match="needs the page"):
        pagecut.diff(old, new.model_copy(update={"page": None}))


def test_a_pages_text_cannot_steer_the_terminal():
    new = lines("Low \x1b[2J tide")
    assert "\x1b" not in describe(pagecut.diff(lines("High tide"), whole(replace(new.page, source="\x1b"))))


@pytest.mark.parametrize("seed", range(25))
def test_random_edits_of_a_list_are_told_exactly(seed):
    draw = random.Random(seed)
    old = [f"{prose(seed * 100 + i, 3)} item{i} part{i} lot{i}" for i in range(14)]
    new = old.copy()
    gone, edited = draw.sample(old, 2)
    new[new.index(edited)] = f"{edited} sold"
    new.insert(0 if old.index(gone) > 6 else 14, "Something else entirely")
    new.remove(gone)
    assert set(told(pagecut.diff(lines(*old), lines(*new)))) == {
        ("removed", gone, None),
        ("added", None, "Something else entirely"),
        ("changed", edited, f"{edited} sold"),
    }
    shuffled = pagecut.diff(lines(*old), lines(*draw.sample(old, len(old))))
    assert {change.kind for change in shuffled.changes} == {"moved"}


@pytest.mark.parametrize("seed", range(10))
def test_the_heaviest_rising_subsequence_is_that_of_brute_force(seed):
    draw = np.random.default_rng(seed)
    values, weights = draw.permutation(8).tolist(), draw.integers(1, 20, 8)
    subsets = (list(one) for size in range(1, 9) for one in combinations(range(8), size))
    rising = [one for one in subsets if all(values[a] < values[b] for a, b in pairwise(one))]
    kept = sorted(heaviest_rising(values, weights.tolist()))
    assert kept in rising
    assert weights[kept].sum() == max(weights[one].sum() for one in rising)


@pytest.mark.parametrize(
    "text",
    [
        "1 hour, 5 minutes ago",
        "3h ago",
        "a few seconds ago",
        "Just now",
        "vor 2 Tagen",
        "il y a 5 minutes",
        "5分钟前",
    ],
)
def test_relative_times_are_known(text):
    assert RELATIVE_TIME.search(f"$5 ({text})")[0] == text


@pytest.mark.parametrize(
    "text", ["ships in 3 days", "$5 a month", "5 minutes", "2 days agony", "vor 3 Häusern"]
)
def test_other_figures_are_no_relative_times(text):
    assert not RELATIVE_TIME.search(text)
