from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from drawn import page_of

from pagecut.data.errors import PagecutError
from pagecut.data.locators import resolve
from pagecut.data.page import Page
from pagecut.evaluation.geometry import shapes_of
from pagecut.inference.baselines import block_fusion, vips, xy_cut
from pagecut.inference.methods import METHODS, load_method

CLASSIC = [name for name in METHODS if name != "network"]
PROSE = "Plain words that run on and on across the line, as the body of an article does. " * 8
HTML = f"""<!doctype html><body style="margin: 0; font: 16px/22px sans-serif">
<header style="background: #135; color: white; padding: 30px"><a>Home</a> <a>About</a></header>
<div style="display: flex; gap: 120px; margin: 90px 40px">
  <main style="width: 800px"><h1>Headline</h1>{f"<p>{PROSE}</p>" * 5}</main>
  <aside><ul>{"<li><a>Side link</a></li>" * 14}</ul></aside>
</div>
<footer style="background: #ddd; padding: 30px">Small print</footer>"""


@pytest.fixture(scope="module")
def render(loader, tmp_path_factory):
    def load(html):
        path = tmp_path_factory.mktemp("page") / "page.html"
        path.write_text(html)
        return loader.load(path)

    return load


@pytest.fixture(scope="module")
def page(render):
    return render(HTML)


def first_words(segmentation):
    return [block.text.removeprefix("- ").split()[0] for block in segmentation.blocks]


@pytest.mark.parametrize("granularity", [0, 0.5, 1])
@pytest.mark.parametrize("name", CLASSIC)
def test_blocks_are_disjoint_and_hold_every_text_once(page, name, granularity):
    result = load_method(name)(page, granularity)
    shapes = shapes_of(result)
    assert shapely.area(shapes).sum() == shapely.union_all(shapes).area
    held = np.zeros(len(page.nodes), int)
    for block in result.blocks:
        for row in resolve(page.nodes, block.nodes):
            held[row : page.nodes.tree.end[row]] += 1
    assert set(held[page.nodes.characters > 0]) == {1}


@pytest.mark.parametrize("name", ["vips", "xy-cut", "dom"])
def test_more_granularity_gives_more_blocks(page, name):
    counts = [len(load_method(name)(page, granularity).blocks) for granularity in (0, 0.25, 0.5, 0.75, 1)]
    assert counts == sorted(counts)
    assert counts[0] < counts[-1]


@pytest.mark.parametrize(("name", "granularity"), [("vips", 0.25), ("xy-cut", 0.5), ("dom", 0.4)])
def test_the_parts_of_a_plain_layout_are_found_in_reading_order(page, name, granularity):
    assert first_words(load_method(name)(page, granularity)) == ["Home", "Headline", "Side", "Small"]


def test_a_right_to_left_page_is_read_from_the_right(render):
    result = load_method("dom")(render(HTML.replace("<body", "<body dir=rtl")), 0.4)
    assert first_words(result) == ["Home", "Headline", "Side", "Small"]
    assert result.blocks[1].box[0] > result.blocks[2].box[0]


@pytest.mark.parametrize("name", CLASSIC)
def test_a_retina_page_is_cut_alike(page, name):
    nodes = replace(page.nodes, box=page.nodes.box * 2)
    doubled = Page(
        cv2.resize(page.screenshot, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST), nodes, scale=2
    )
    texts = [[block.text for block in load_method(name)(one, 0.5).blocks] for one in (page, doubled)]
    assert texts[0] == texts[1]


@pytest.mark.parametrize("size", [(1, 1), (300, 200)])
@pytest.mark.parametrize("name", CLASSIC)
def test_an_empty_page_has_no_blocks(name, size):
    assert load_method(name)(page_of(size=size), 0.5).regions == []


def test_only_xy_cut_takes_a_bare_screenshot(page):
    bare = replace(page, nodes=None)
    with_dom, without = ([block.box for block in xy_cut.segment(one, 0.5).blocks] for one in (page, bare))
    assert with_dom == without
    for name in set(CLASSIC) - {"xy-cut"}:
        with pytest.raises(PagecutError, match=f"the {name} method needs the page's DOM"):
            load_method(name)(bare, 0.5)


@pytest.mark.parametrize(
    "style", ["border-top: 1px solid", "background: #cde", "margin-top: 60px", "font-size: 30px"]
)
def test_vips_cuts_first_at_the_heaviest_separator(render, style):
    lines = [f"<div style='margin: 4px; {style * (line == 'c')}'>{line}</div>" for line in "abc"]
    page = render("<!doctype html>" + "".join(lines))
    parts = vips.structure(page, 10).children
    assert [len(part.rows) for part in parts] == [2, 1]


def test_coherence_grows_down_the_vips_hierarchy(page):
    root = vips.structure(page, 7)
    waiting = [root]
    for block in waiting:
        assert all(child.coherence >= block.coherence for child in block.children)
        waiting += block.children
    assert min(leaf.coherence for leaf in root.leaves()) > 7 >= root.coherence


def test_block_fusion_joins_like_densities_but_never_across_a_heading(render):
    page = render(f"<div>Menu</div><div>Login</div><p>{PROSE}<b>Bold</b></p><p>{PROSE}</p><h2>{PROSE}</h2>")
    result = block_fusion.segment(page, 0.5)
    assert [block.text.count("\n\n") + 1 for block in result.blocks] == [2, 2, 1]


def test_text_wraps_at_eighty_characters_with_or_without_spaces():
    assert block_fusion.wrap("word " * 20) == [16, 4]
    assert block_fusion.wrap("字" * 80) == [16, 4]
