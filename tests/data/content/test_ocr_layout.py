"""The order and structure that lines get from their places alone."""

import numpy as np
import pytest

from pagecut.data.content.ocr.layout import arrange
from pagecut.data.content.ocr.line import Line


def line(text, x, y, width=None, size=16):
    return Line(text, (x, y, x + (width or len(text) * size / 2), y + size), size)


def texts(elements):
    for element in elements:
        yield from [element.line.text] if element.line else texts(element.children)


def test_a_heading_spans_two_columns_whose_paragraphs_end_level():
    rows = (40, 64, 104, 128)
    columns = [line(f"{side}{y}", x, y, 300) for y in rows for side, x in (("a", 0), ("b", 340))]
    found = texts(arrange([*columns, line("heading", 0, 0, 600, 24)], "text"))
    assert list(found) == ["heading", "a40 a64", "a104 a128", "b40 b64", "b104 b128"]


def test_cards_come_row_by_row():
    places = [(x, y) for y in (0, 300) for x in (0, 200, 400)]
    cards = [
        line(f"{what}{x + y}", x, y + dy) for x, y in places for what, dy in (("name", 0), ("price", 40))
    ]
    assert list(texts(arrange(cards[::-1], "cards"))) == [one.text for one in cards]


def test_each_post_stays_with_the_name_beside_it():
    posts = [line("Ann", 0, 0), *(line("first", 150, y, 500) for y in (0, 24, 48))]
    posts += [line("Bob", 0, 120), line("second", 150, 120, 200)]
    assert list(texts(arrange(posts, "comments"))) == ["Ann", "first first first", "Bob", "second"]


def test_a_wrapped_cell_stays_in_its_row():
    cells = [line("Port", 0, 0), line("Note", 200, 0), line("Dover", 0, 36), line("very", 200, 36)]
    cells += [line("busy", 200, 56), line("Leith", 0, 92)]
    cells += [line("Hull", 0, 128), line("calm", 200, 128)]
    (table,) = arrange(cells, "table")
    rows = [["".join(texts([cell])) for cell in row.children] for row in table.children]
    assert rows == [["Port", "Note"], ["Dover", "very busy"], ["Leith", ""], ["Hull", "calm"]]


@pytest.mark.parametrize("role", ["text", "table", "cards"])
def test_no_line_is_lost_or_doubled(role):
    random = np.random.default_rng(0)
    for _ in range(100):
        lines = [
            line(f"w{at}", *random.integers(0, 500, 2), random.integers(5, 200), random.integers(6, 40))
            for at in range(random.integers(0, 30))
        ]
        lines = [one._replace(code=random.random() < 0.2) for one in lines]
        assert sorted(" ".join(texts(arrange(lines, role))).split()) == sorted(one.text for one in lines)
