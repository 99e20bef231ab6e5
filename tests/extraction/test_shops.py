"""Product pages, taught by a network that errs as real ones do."""

import pytest
from extraction_sites import MAIN, MENU, NOT, Unrendered, page, paths, prose, run

PRODUCT = '<script type="application/ld+json">{"@type": "Product"}</script>'


@pytest.fixture
def extractor(tmp_path):
    with Unrendered(tmp_path / "rules.sqlite") as one:
        yield one


def cards(count):
    return "".join(
        f'<li><a href="/other{n}"><img src="{n}.jpg"></a><h3><a href="/other{n}">OTHER {n}</a></h3>'
        f"<span>{n}9 €</span> <button>Add OTHER</button></li>"
        for n in range(count)
    )


def others(count, name="row"):
    return f'<div class="{name}"><h2>OTHER things</h2><ul>{cards(count)}</ul></div>'


def product(number, after="", meta="", head=PRODUCT):
    """All products have one description, as a shop's variants do."""
    inner = f"""<header><ul>{MENU}</ul></header><div id="product" {MAIN}>
        <a href="{number}.jpg"><img src="{number}.jpg"></a><h1>Item {number}</h1>
        <p class="price">{number}5 €</p><p class="meta" {meta}>Category: shirts</p>
        <p>{prose("all", 70)}</p>{after}</div>"""
    return page(number, inner, head)


def words_of(number):
    return f"Item {number} {number}5 € Category: shirts {prose('all', 70)}".split()


@pytest.mark.parametrize("lists", [[others(3)] * 6, [""] * 3 + [others(4), others(1, "upsells"), ""]])
def test_other_products_are_left_out_on_both_paths_though_the_network_takes_them(extractor, lists):
    results = run(extractor, [product(number, after) for number, after in enumerate(lists)])
    assert paths(results) == "nnnrrr"
    assert [result.text.split() for result in results] == [words_of(number) for number in range(6)]
    assert "OTHER" not in str([(result.markdown, result.chunks) for result in results])


def test_a_product_without_others_goes_by_the_same_rule(extractor):
    assert paths(run(extractor, [product(number, others(3) * (number < 3)) for number in range(4)])) == "nnnr"


@pytest.mark.parametrize(
    "html",
    [
        product(0, others(3), head=""),
        product(0, f"<form><ul>{cards(3)}</ul></form>"),
        product(0, others(1)),
        page(0, f"<div {MAIN}>{others(3)}</div>", PRODUCT),
    ],
    ids=["no product's page", "the parts of a set", "one card", "nothing else"],
)
def test_cards_that_may_be_the_content_stay(extractor, html):
    assert "OTHER 0" in run(extractor, [html])[0].text


def test_a_product_with_options_needs_no_render(extractor):
    def sold(number, options=""):
        return product(number, f'<form class="cart">{options}<button>Add to cart</button></form>')

    options = """<div class="sizes"><label>Pick a size</label><select><option>S</select></div>
        <div class="chosen"></div><script src="sizes.js"></script>"""
    results = run(extractor, [*map(sold, range(3)), sold(3, options)])
    assert paths(results) == "nnnr"
    assert results[3].text.split() == [*words_of(3), "Pick", "a", "size", "Add", "to", "cart"]


def test_where_the_network_wavers_the_rule_follows_most_pages(extractor):
    results = run(extractor, [product(number, meta=NOT * (number in (1, 4))) for number in range(8)])
    assert paths(results) == "nnnrrrrr"
    assert results[-1].text.split() == words_of(7)
