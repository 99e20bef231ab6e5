"""Floors under the shipped weights' scores, on pages written for pagecut and on real ones."""

import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pagecut.data.blocks import block_from_nodes, region_of
from pagecut.data.datasets.frames import Frame
from pagecut.data.datasets.labels import Labels
from pagecut.data.page import Page
from pagecut.data.screens import as_jpeg, scrolled
from pagecut.data.segmentation import Segmentation
from pagecut.evaluation.scores import Scorer
from pagecut.inference.predictor import Predictor

PAGES = sorted((Path(__file__).parents[1] / "pages").glob("*.html"))


@pytest.fixture(scope="module")
def predictor():
    return Predictor()


@pytest.fixture(scope="module")
def written(loader):
    """Each page with its truth. A block is an element whose `title` is its role and importance."""
    found = []
    for page in map(loader.load, PAGES):
        labels = [
            (row, own["title"].split()) for row, own in enumerate(page.nodes.attributes) if "title" in own
        ]
        blocks = [
            block_from_nodes(page.nodes, [row], role=role, importance=int(level))
            for row, (role, level) in labels
        ]
        found.append((page, Segmentation.of(page, [region_of(blocks)])))
    return found


def mean_scores(predictor, labelled):
    """BCubed and block F1 with the DOM, and then without."""
    rows = []
    for page, truth in labelled:
        scorer = Scorer(page, truth)
        found = [scorer.score(predictor.segment(given)) for given in (page, replace(page, nodes=None))]
        rows.append([one[name] for one in found for name in ("bcubed", "block_f1")])
    return np.mean(rows, 0)


def test_scores_on_written_pages_keep_their_floor(predictor, written):
    assert len(written) == 4
    assert (mean_scores(predictor, written) >= [0.9, 0.85, 0.8, 0.75]).all()


def test_the_replies_of_a_thread_are_its_main_content(predictor, written):
    page, _ = written[PAGES.index(PAGES[0].with_name("thread.html"))]
    main = " ".join(block.text for block in predictor.segment(page).blocks if block.importance == 3)
    assert all(
        words in main for words in ("rises for an hour", "cold kitchen", "wholemeal rye", "doubled overnight")
    )
    assert "Forum rules" not in main


def test_a_browsers_bars_lie_in_no_block_and_the_pages_header_stays(predictor, written):
    right = []
    for seed in range(12):
        screen, frame = scrolled(written[seed % 4][0], 0), Frame(1366, seed)
        boxes = np.array(
            [b.box for b in predictor.segment(Page(as_jpeg(frame.around(screen.screenshot), 80))).blocks]
        )
        boxes -= frame.insets[:2] * 2
        inside = (boxes[:, :2] >= -8).all() and (boxes[:, 2:] <= [screen.width + 8, screen.height + 8]).all()
        right.append(inside and boxes[:, 1].min() < 40)
    assert sum(right) >= 9


def test_a_page_without_bars_is_taken_whole(predictor, written):
    for page, _ in written:
        for shown in (page, scrolled(page, 0), scrolled(page, 1)):
            assert predictor.predict(replace(shown, nodes=None)).viewport == (0, 0, shown.width, shown.height)


def test_scores_on_real_pages_keep_their_floor(predictor, loader, shared_data, tmp_path):
    with tarfile.open(shared_data / "modern-dev.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    pages = ((loader.load(file.parent), file.parent) for file in sorted(tmp_path.rglob("labels.json"))[::3])
    labelled = ((page, Labels.load(folder).on(page)) for page, folder in pages)
    assert (mean_scores(predictor, labelled) >= [0.87, 0.77, 0.78, 0.66]).all()
