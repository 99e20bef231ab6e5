"""The repeated units of blocks, from the DOM and from pixels."""

import cv2
import numpy as np
import pytest
from export_pages import marked_up

from pagecut import Page, Segmentation
from pagecut.data.blocks import block_from_box
from pagecut.data.boxes import centres
from pagecut.data.locators import resolve
from pagecut.inference.items import find_items
from pagecut.inference.methods import load_method

NAMES = ["Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir"]
ABOUT = "grows by the river and keeps its leaves late into the year"
CSS = """<style>body { font: 15px sans-serif; margin: 0 } .block { margin: 40px; width: 900px }
.grid { display: grid; grid-template-columns: repeat(3, 1fr); gap: 32px; margin-bottom: 32px }
.card { border: 1px solid #bbb; padding: 12px } h3 { margin: 20px 0 4px } p { margin: 4px 0 }
i { display: block; height: 90px; background: url(/x.png), linear-gradient(40deg, #135, #e94) }</style>"""


def card(name, picture=True):
    return f"<div class=card>{'<i></i>' * picture}<h3><a href=/{name}>{name}</a></h3><p>It {ABOUT}</div>"


def cards(names):
    return "".join(map(card, names))


def run(name):
    return f"<h3><a href=/{name}>{name}</a></h3><p>It {ABOUT}</p><small>3 May</small>"


def comment(name, replies=""):
    replies = replies and f"<ul>{replies}</ul>"
    return f"<li><div><b>{name}</b> <small>3 May</small><p>It {ABOUT}</div>{replies}</li>"


def each(template):
    return "".join(template.format(name=name, about=ABOUT) for name in NAMES)


PAGER = "<div><a href=/1>1</a> <a href=/2>2</a> <a href=/2>Next</a></div>"
BANNER = "<div style='grid-column: 1 / -1; font-size: 24px'>Next day delivery</div>"
SET_APART = (
    f"<aside class=card style='color: #a00'><b><h3>Birch</h3></b><div><p>It {ABOUT}<p>Ad</div></aside>"
)
# The role and the HTML of blocks whose items are NAMES, in that order.
LISTS = {
    "grid": ("cards", f"<h2>Trees</h2><div class=grid>{cards(NAMES)}</div>"),
    "rows": ("cards", f"<div class=grid>{cards(NAMES[:3])}</div><div class=grid>{cards(NAMES[3:])}</div>"),
    "columns": (
        "cards",
        f"<div class=grid>{''.join(f'<div>{cards(NAMES[at::3])}</div>' for at in range(3))}</div>",
    ),
    "right to left": ("cards", f"<div class=grid dir=rtl>{cards(NAMES)}</div>"),
    "one without a picture": (
        "cards",
        f"<div class=grid>{''.join(card(one, one != 'Cedar') for one in NAMES)}</div>",
    ),
    "heading and pager": (
        "cards",
        f"<div><h2>Trees</h2></div>{each('<div>' + run('{name}') + '</div>')}{PAGER}",
    ),
    "runs": ("cards", f"<h2>Trees</h2>{''.join(map(run, NAMES))}{PAGER}"),
    "runs between rules": ("cards", "<hr>".join(map(run, NAMES))),
    "runs that lack pictures": (
        "cards",
        "".join("<i></i>" * (one not in "Alder Elm") + run(one) for one in NAMES),
    ),
    "runs that lack dates": (
        "cards",
        "".join(run(one).replace("3 May", "3 May" * (one < "E")) for one in NAMES),
    ),
    "a banner among them": ("cards", f"<div class=grid>{cards(NAMES[:3])}{BANNER}{cards(NAMES[3:])}</div>"),
    "one set apart": ("cards", f"<div class=grid>{cards(NAMES[:1])}{SET_APART}{cards(NAMES[2:])}</div>"),
    "runs of lines": ("cards", each("<a href=/{name}>{name}</a><br>It {about}<br><br>")),
    "terms": ("cards", f"<dl>{each('<dt><b>{name}</b><dd>It {about}')}</dl>"),
    "pairs of rows": (
        "cards",
        f"<table>{each('<tr><td><a href=/a>{name}</a><tr><td><small>It {about}</small>')}</table>",
    ),
    "thread": (
        "comments",
        f"<h2>6 replies</h2><ul>{comment('Alder', comment('Birch', comment('Cedar')) + comment('Dogwood'))}"
        f"{comment('Elm')}{comment('Fir')}</ul>",
    ),
    "table": ("table", f"<table><tr><th>Tree<th>Height{each('<tr><td>{name}<td>20 m')}</table>"),
    "links": ("links", f"<h2>Trees</h2><ul>{each('<li><a href=/{name}>{name}</a>')}</ul>"),
    "taken for a hero": ("hero", f"<h1>Trees</h1><div class=grid>{cards(NAMES)}</div>"),
    "taken for text": ("text", "".join(map(run, NAMES))),
}
OTHERS = {
    "article": ("text", each("<h3>{name}</h3><p>It {about}.<p>It {about}, and it {about}.")),
    "form": ("form", each("<p><label>{name}</label><br><input>") + "<button>Send</button>"),
    "folded": (
        "cards",
        each("<h3 aria-expanded=false aria-controls={name}>{name}</h3><p id={name} hidden>{about}</p>"),
    ),
    "single": ("cards", card("Alder")),
}
CASES = LISTS | OTHERS


@pytest.fixture(scope="module")
def result(loader):
    blocks = (f'<section class="main {role} 3 block">{html}</section>' for role, html in CASES.values())
    return marked_up(loader, CSS + "".join(blocks))


@pytest.fixture(scope="module")
def items(result):
    return dict(zip(CASES, find_items(result.page, result.blocks), strict=True))


@pytest.mark.parametrize("case", LISTS)
def test_items_come_whole_and_row_by_row(result, items, case):
    assert [item.text.split()[0] for item in items[case]] == NAMES
    for item in items[case]:
        assert item.text.count(ABOUT) == (ABOUT in LISTS[case][1])
        assert "Next" not in item.text and "\n\n\n" not in item.text
        assert len(resolve(result.page.nodes, item.nodes)) == len(item.nodes) > 0


def test_a_picture_goes_with_the_run_that_it_opens(items):
    heights = [item.box[3] - item.box[1] for item in items["runs that lack pictures"]]
    assert [height > min(heights) + 80 for height in heights] == [False, True, True, True, False, True]


def test_a_folded_answer_goes_with_its_question(items):
    assert [item.text for item in items["folded"]] == [f"{name}\n\n{ABOUT}" for name in NAMES]


def test_an_article_has_none_and_a_card_alone_is_one(items):
    assert items["article"] == items["form"] == []
    assert [item.text for item in items["single"]] == [f"Alder\n\nIt {ABOUT}"]


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("case", ["grid", "rows", "heading and pager", "links", "taken for a hero"])
def test_a_screenshot_gives_the_same_items(result, items, case, scale):
    block = result.blocks[list(CASES).index(case)]
    left, top, right, bottom = block.box
    pixels = cv2.resize(result.page.screenshot[top - 20 : bottom + 20], None, fx=scale, fy=scale)
    box = np.array([left, 20, right, 20 + bottom - top]) * scale
    [found] = find_items(Page(pixels, scale=scale), [block_from_box(box, role=block.role)])
    assert len(found) == len(NAMES) and not any(item.nodes or item.text for item in found)
    middles = centres(np.array([item.box for item in found])) / scale + (0, top - 20)
    true = np.array([item.box for item in items[case]])
    assert ((true[:, :2] <= middles) & (middles <= true[:, 2:])).all()


def test_any_picture_and_any_box_give_items_inside_the_block():
    random = np.random.default_rng(0)
    for _ in range(40):
        pixels = np.full((300, 400, 3), 255, np.uint8)
        for x, y, width, height in random.integers(1, (400, 300, 90, 60), (random.integers(30), 4)):
            pixels[y : y + height, x : x + width] = random.integers(256)
        corner = random.integers(-20, 200, 2)
        block = block_from_box(np.append(corner, corner + random.integers(1, 400, 2)), role="cards")
        for item in find_items(Page(pixels), [block])[0]:
            assert (np.subtract(item.box, block.box) * (1, 1, -1, -1) >= 0).all()


def test_a_method_fills_items_in_and_a_stored_result_keeps_them(loader, tmp_path):
    page = marked_up(loader, f'{CSS}<div class="grid">{cards(NAMES)}</div>').page
    found = load_method("dom")(page, 0)
    (tmp_path / "a.json").write_text(found.to_json())
    again = Segmentation.load(tmp_path / "a.json")
    assert [item.text.split()[0] for block in again.blocks for item in block.items] == NAMES
