"""What the shipped weights make of whole pages."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from labelled import write_site

from pagecut import Page
from pagecut.evaluation.scores import Scorer
from pagecut.inference.predictor import Predictor

EXAMPLE = Path(__file__).parents[2] / "examples" / "article.html"


@pytest.fixture(scope="module")
def predictor():
    return Predictor()


@pytest.fixture(scope="module")
def example(loader):
    return loader.load(EXAMPLE)


def test_the_example_page(predictor, example):
    result = predictor.segment(example)
    assert [region.role for region in result.regions] == ["header", "main", "sidebar", "footer"]

    def block_with(text):
        (block,) = (block for block in result.blocks if text in block.text)
        return block

    story = block_with("The ferry reaches Skerrow")
    assert (story.role, story.importance) == ("text", 3)
    assert story is block_with("nearly home")
    assert block_with("Podcast").role == "navigation"
    assert block_with("Nine days on the mail boat") is block_with("Knowing a whale")
    assert block_with("© 2026").importance == 1


def test_a_bare_screenshot_is_cut_much_as_its_page_at_any_scale(predictor, example):
    bare = predictor.segment(replace(example, nodes=None))
    assert Scorer(example, predictor.segment(example)).score(bare)["bcubed"] > 0.75
    assert not any(block.nodes or block.text for block in bare.blocks)
    doubled = cv2.resize(example.screenshot, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    retina = predictor.segment(Page(doubled, scale=2))
    assert np.array([b.box for b in retina.blocks]) / 2 == pytest.approx(
        np.array([b.box for b in bare.blocks]), abs=2
    )


def test_an_article_of_20000_pixels_stays_one_block(predictor, loader, tmp_path):
    page = loader.load(write_site(tmp_path / "site", 1, paragraphs=180))
    assert page.height > 20_000
    for given in (page, replace(page, nodes=None)):
        heights = [block.box[3] - block.box[1] for block in predictor.segment(given).blocks]
        assert max(heights) > page.height - 500


@pytest.mark.parametrize("size", [(1, 1), (3, 5000), (768, 1366)])
def test_a_blank_picture_has_no_blocks(predictor, size):
    assert predictor.segment(Page(np.full((*size, 3), 255, np.uint8))).regions == []
