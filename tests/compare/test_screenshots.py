"""Changes between bare screenshots, from their pixels alone."""

from dataclasses import replace

import numpy as np
import pytest
from compare_pages import CARDS, LAMP, shop
from export_pages import marked_up

import pagecut
from pagecut import Page, PagecutError, Segmentation
from pagecut.data.images import read_image
from pagecut.export.pictures import jpeg

MUG, VASE, TRAY = CARDS
BANNER = "<p class='header notice 1 block' style='height:91px'>Closed on Monday</p>"


@pytest.fixture(params=["png", "jpeg"])
def shot(loader, request):
    def take(html, height=None):
        result = marked_up(loader, html).model_copy(deep=False)
        pixels = result.page.screenshot[:height]
        pixels = pixels if request.param == "png" else read_image(jpeg(pixels, 80))
        return result.model_copy(update={"page": replace(result.page, screenshot=pixels, nodes=None)})

    return take


def box_of(loader, html, text):
    nodes = marked_up(loader, html).page.nodes
    return nodes.box[next(row for row, words in enumerate(nodes.text) if text in words)]


def holds(box, inner):
    middle = (inner[:2] + inner[2:]) / 2
    return box[0] <= middle[0] <= box[2] and box[1] <= middle[1] <= box[3]


@pytest.mark.parametrize("height", [None, 450])
def test_a_banner_changes_nothing_below_it_even_in_a_window(shot, height):
    [change] = pagecut.diff(shot(shop(), height), shot(shop(banner=BANNER), height), min_importance=1).changes
    assert (change.kind, change.role) == ("added", "notice")


def test_one_digit_is_seen_under_a_banner(shot, loader):
    html = shop([MUG, ("Tall vase", "$29", "Sold out"), TRAY], banner=BANNER)
    [change] = pagecut.diff(shot(shop()), shot(html)).changes
    assert change.kind == "changed"
    assert holds(change.new.box, box_of(loader, html, "$29"))
    assert holds(change.old.box, box_of(loader, shop(), "$24"))


def test_a_new_item_is_added_and_one_in_another_place_has_moved(shot, loader):
    html = shop([LAMP, *CARDS])
    [added] = pagecut.diff(shot(shop()), shot(html)).changes
    assert added.kind == "added"
    assert holds(added.new.box, box_of(loader, html, "Brass lamp"))
    html = shop([TRAY, MUG, VASE])
    [moved] = pagecut.diff(shot(shop()), shot(html)).changes
    assert moved.kind == "moved"
    assert holds(moved.new.box, box_of(loader, html, "Oak tray"))


def test_a_swapped_picture_is_seen_though_it_is_of_one_colour(shot):
    plain = "<p>A glaze</p><div style='width:200px;height:100px;background:{}'></div>"
    for old, new in (
        (shop(), shop(photo=1)),
        [shop(text=plain.format(colour)) for colour in ("#c33", "#36c")],
    ):
        assert [change.kind for change in pagecut.diff(shot(old), shot(new)).changes] == ["changed"]


def test_a_screenshot_is_compared_with_a_page_by_their_pixels(shot, loader):
    assert not pagecut.diff(marked_up(loader, shop()), shot(shop())).changes


def test_a_blank_screenshot_a_bare_notice_and_another_width_are_trouble(shot):
    old = shot(shop([*CARDS, LAMP]))
    blank = Segmentation.of(Page(np.full((768, 1366, 3), 250, np.uint8)), [])
    narrow = Segmentation.of(Page(old.page.screenshot[:, :700].copy()), [])
    notice = shot("<h1 class='main title 3 block'>Sivua ei löydy</h1>")
    for new, cause in ((blank, "blank"), (notice, "error page"), (narrow, "one width")):
        with pytest.raises(PagecutError, match=cause):
            pagecut.diff(old, new)
