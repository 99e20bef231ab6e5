"""Sums of money as shops write them."""

import random

import pytest

from pagecut.data.content.prices import places_of, sums


def read(text, url="", language=""):
    return [(one.amount, one.currency, one.sense) for one in sums(text, places_of(url, language))]


PRICES = {
    "1.299,00 €": (1299, "EUR"),
    "$1,299.00": (1299, "USD"),
    "€ 1.299": (1299, "EUR"),
    "1 299,50 zł": (1299.5, "PLN"),
    "CHF 1'299.–": (1299, "CHF"),
    "19,- €": (19, "EUR"),
    "19€99": (19.99, "EUR"),
    "$19⁹⁹": (19.99, "USD"),
    "$\t19\t.99": (19.99, "USD"),
    "$13^(.49)": (13.49, "USD"),
    "CAD$120.95": (120.95, "CAD"),
    "£0.125": (0.125, "GBP"),
    "₹1,29,999": (129999, "INR"),
    "12,800円": (12800, "JPY"),
    "R$ 49,90": (49.9, "BRL"),
    "US $36-40": (36, "USD"),
    "CA$\n72": (72, "CAD"),
    "72\n€": (72, "EUR"),
    "$19.99 CAD": (19.99, "CAD"),
    "EUR 12,5": (12.5, "EUR"),
    "Pack of 6 $12.50": (12.5, "USD"),
    "Pack of 6 € 12,50": (12.5, "EUR"),
    "20 € 4 Stück": (20, "EUR"),
    "Phone 15\t999 €": (999, "EUR"),
    "Rated 4.5\n$ 20": (20, "USD"),
    "From $19": (19, "USD"),
    "$19.99 Free shipping": (19.99, "USD"),
    "Free shipping\t$19.99": (19.99, "USD"),
    "ab 19,99 € zzgl. Versand": (19.99, "EUR"),
    "19,99 € versandkostenfrei": (19.99, "EUR"),
    "Kettle - $25": (25, "USD"),
}


@pytest.mark.parametrize("text", PRICES)
def test_a_price(text):
    assert read(text) == [(*PRICES[text], "price")]


@pytest.mark.parametrize(
    "text", ["6 x 330 ml", "Pack of 12", "500 g", "4.5 (1,299)", "12 Eurovision hits", "3 krill"]
)
def test_a_number_is_no_sum(text):
    assert read(text) == []


SENSES = {
    "other": [
        *("Free delivery over £40", "Free shipping on orders $35+", "Versandkostenfrei ab 29 €", "+ $4.99"),
        *("ab 29 € versandkostenfrei", "Livraison gratuite dès 25 €", "$4.99 shipping", "Delivery: £3"),
        *("Save $10", "$10 off", "raised $5 million", "Spend $50 for free delivery", "zzgl. 0,25 € Pfand"),
        "Help me build a quiet $1300 computer for games",
    ],
    "former": ["Was $30", "UVP: 30,00 €", "List Price: $30"],
    "rate": ["(2,49 €/kg)", "1 kg = 3,98 €", "$9 per month", "or 4 payments of $5"],
}


@pytest.mark.parametrize(("sense", "text"), [(sense, text) for sense in SENSES for text in SENSES[sense]])
def test_the_words_around_a_sum(sense, text):
    assert [found[2] for found in read(text)] == [sense]


def test_two_prices_in_a_row():
    assert [found[0] for found in read("19,99 € 29,99 € $5 $7")] == [19.99, 29.99, 5, 7]


def test_shared_signs_go_by_the_page():
    assert read("$5", "https://shop.example.ca/")[0][1] == "CAD"
    assert read("$5", language="ar")[0][1] == "USD"
    assert read("¥5", language="zh-CN")[0][1] == "CNY"
    assert [read("5 kr", language=one)[0][1] for one in ("sv", "")] == ["SEK", None]


def test_any_amount_survives_any_way_of_writing_it():
    generator = random.Random(0)
    for _ in range(300):
        amount = generator.randrange(10 ** generator.randint(1, 9)) / 100
        marks = generator.choice([",.", ".,", " ,", "'."])
        written = f"{amount:,.2f}".translate(str.maketrans(",.", marks))
        assert read(generator.choice(["€{}", "{} €", "EUR {}"]).format(written)) == [(amount, "EUR", "price")]
