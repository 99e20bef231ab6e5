"""A listing as a table."""

import csv
import io
import json

import pytest
from export_pages import marked_up

from pagecut import Exporter, export_results, render
from pagecut.inference.items import find_items

SITE = "https://site.example/"
CSS = """<style>body { font: 15px sans-serif }
.grid { display: grid; grid-template-columns: repeat(4, 240px); gap: 20px }
.grid > * { position: relative; display: block } img, .photo { display: block; width: 200px; height: 100px }
.before { text-decoration: line-through } .over { position: absolute; inset: 0 }</style>"""
BLANK = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


def product(name, picture, price, tag="div", more=""):
    return f"<{tag} {more}>{picture}<h3>{name}</h3><p>In stock now</p><div>{price}</div></{tag}>"


def linked(name):
    return f'<a href="/{name.lower()}">{name}</a>'


PRODUCTS = [
    product(linked("Kettle"), '<img src="/kettle.jpg">', "<s>1.499,00 €</s> 1.299,00 €"),
    product(
        linked("Lamp"),
        f'<img src="{BLANK}" data-src="/lamp.jpg">',
        "$1,299.00<span class=before>$1,400</span>",
    ),
    product(
        "Mug",
        "<div class=photo style='background: url(/mug.jpg)'></div>",
        "£<b>4</b><sup>50</sup>",
        "a",
        "href=/mug",
    ),
    product("<a href=/nails>Nails and a $5 voucher</a>", "", "Pack of 200<br>Free delivery over £40"),
    product(linked("Oil"), '<img src="/blank.gif" srcset="/oil.jpg 2x">', "(9,98 €/l) 4,99 €<p>Sponsored"),
    product(
        "Pan", '<a class=over href="/pan"></a><div class=photo data-bg="/pan.jpg"></div>', "Was $30 Now $20"
    ),
    product('=1+1;@SUM(A1) "Quilt"', '<img src="/quilt.jpg">', '<a href="javascript:buy()">Buy now</a> $7'),
    product(linked("Rug") + " for sponsored walks", '<img src="/rug.jpg">', "Save $5<br>$45"),
]
RELATED = "".join(product(linked(name), '<img src="/a.jpg">', "$1") for name in ("Saw", "Tin", "Urn"))


def segmented(loader, html):
    result = marked_up(loader, CSS + html)
    for block, items in zip(result.blocks, find_items(result.page, result.blocks), strict=True):
        block.items = items
    return result


def records(result, **options):
    return [json.loads(line) for line in render(result, "records", **options).splitlines()]


@pytest.fixture(scope="module")
def shop(loader):
    return segmented(
        loader,
        f"""<h1 class="main title 3 block">Kitchen</h1><div>
        <div class="main cards 3 block"><div class=grid>{"".join(PRODUCTS)}</div></div></div>
        <div class="main cards 3 block"><h2>You may also like</h2><div class=grid>{RELATED}</div></div>
        <div class="footer cards 2 block"><div class=grid>{RELATED}</div></div>""",
    )


def test_each_field_comes_from_its_own_item(shop):
    def brief(record):
        addresses = (record[name] and record[name].removeprefix(SITE) for name in ("url", "image"))
        amounts = (record[name] and record[name]["amount"] for name in ("price", "old_price"))
        return record["title"], *addresses, *amounts, record["sponsored"]

    assert list(map(brief, records(shop))) == [
        ("Kettle", "kettle", "kettle.jpg", 1299, 1499, False),
        ("Lamp", "lamp", "lamp.jpg", 1299, 1400, False),
        ("Mug", "mug", "mug.jpg", 4.5, None, False),
        ("Nails and a $5 voucher", "nails", None, None, None, False),
        ("Oil", "oil", "oil.jpg", 4.99, None, True),
        ("Pan", "pan", "pan.jpg", 20, 30, False),
        ('=1+1;@SUM(A1) "Quilt"', None, "quilt.jpg", 7, None, False),
        ("Rug for sponsored walks", "rug", "rug.jpg", 45, None, False),
    ]


def test_a_record_is_its_item(shop):
    record, item = records(shop)[0], shop.blocks[1].items[0].model_dump(mode="json")
    assert list(record) == [
        "text",
        "title",
        "url",
        "image",
        "price",
        "old_price",
        "sponsored",
        "box",
        "nodes",
    ]
    assert record["price"] == {"text": "1.299,00 €", "amount": 1299.0, "currency": "EUR"}
    assert {name: record[name] for name in item} == item


def test_a_result_that_was_stored_without_items_gives_its_records(shop, tmp_path):
    Exporter(tmp_path, "json,capture").write("a", shop)
    without = {"regions": {"__all__": {"blocks": {"__all__": {"items", "controls"}}}}}
    (tmp_path / "a.json").write_text(shop.model_dump_json(exclude=without), "utf-8")
    export_results(tmp_path / "a.json", tmp_path / "later", "records")
    assert (tmp_path / "later" / "a.records.jsonl").read_text("utf-8") == render(shop, "records")


def test_related_items_come_when_asked_for(shop):
    assert [record["title"] for record in records(shop, roles="cards")][8:] == ["Saw", "Tin", "Urn"] * 2


def test_the_table_opens_in_a_spreadsheet_and_runs_nothing(shop):
    table = render(shop, "records-csv")
    assert table.startswith("\ufefftitle,")
    rows = list(csv.DictReader(io.StringIO(table[1:])))
    assert [rows[0][name] for name in ("title", "price", "old_price", "currency")] == [
        "Kettle",
        "1299",
        "1499",
        "EUR",
    ]
    assert len(rows) == len(PRODUCTS) and rows[3]["price"] == ""
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(table), delimiter=delimiter) for cell in row]
        assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in cells)


def test_rows_out_of_view_are_records_of_their_own(loader):
    rows = "".join(f"<div><h3>{linked(f'Part{n}')}</h3><p>${n + 1}</div>" for n in range(30))
    found = records(
        segmented(loader, f'<div class="main cards 3 block" style="height: 400px; overflow: auto">{rows}')
    )
    assert [record["text"] for record in found] == [f"Part{n}\n\n${n + 1}" for n in range(30)]


def test_a_card_that_was_cut_off_as_an_advert_stays_in_its_listing(loader):
    cards = [
        product(linked(name), '<img src="/a.jpg">', f"$1{label}", more=f'class="main {kind} block"')
        for name, label, kind in [
            *(("Saw", "", "cards 3"), ("Tin", "<p>Ad", "advertisement 1")),
            *(("Urn", "", "cards 3"), ("Vat", "", "cards 3")),
        ]
    ]
    found = records(segmented(loader, f"<div class=grid>{''.join(cards)}</div>"))
    assert [(one["title"], one["sponsored"]) for one in found] == [
        *(("Saw", False), ("Tin", True), ("Urn", False), ("Vat", False))
    ]


def test_an_article_has_no_records(loader):
    result = segmented(loader, '<div class="main text 3 block"><h2>Tides</h2><p>They come.<p>They go.</div>')
    assert render(result, "records") == ""
    assert render(result, "records-csv").count("\n") == 1
