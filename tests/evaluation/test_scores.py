import numpy as np
import pytest
import shapely
from drawn import cut, page_of, random_boxes

from pagecut.data.errors import PagecutError
from pagecut.data.segmentation import Block
from pagecut.evaluation.elements import Elements, find_edges
from pagecut.evaluation.geometry import boxes_within, count_marks
from pagecut.evaluation.scores import Scorer

BLANK = Elements("blank", 100, 100)
TWO_TEXTS = page_of(((10, 10, 90, 30), "a" * 30), ((10, 60, 90, 80), "b" * 10))


def precision_by_definition(ours, theirs, side):
    """Amigó's formula, pixel by pixel."""
    x, y = (grid.reshape(-1, 1) for grid in np.mgrid[:side, :side])

    def shared(boxes):
        left, top, right, bottom = np.array(boxes).T
        member = ((x >= left) & (x < right) & (y >= top) & (y < bottom)).astype(int)
        return member @ member.T

    rows = zip(shared(ours), shared(theirs), strict=True)
    return np.mean([(np.minimum(a, b)[a > 0] / a[a > 0]).mean() for a, b in rows if a.any()])


@pytest.mark.parametrize("seed", range(15))
def test_overlapping_and_nested_segments_follow_the_definition(seed):
    random = np.random.default_rng(seed)
    ours, true = random_boxes(random, 5), random_boxes(random, 4)
    scores = Scorer(BLANK, cut(*true)).score(cut(*ours))
    assert scores["pixels_precision"] == pytest.approx(precision_by_definition(ours, true, 25))
    assert scores["pixels_recall"] == pytest.approx(precision_by_definition(true, ours, 25))


@pytest.mark.parametrize("seed", range(10))
def test_marks_and_boxes_are_found_in_slanted_shapes_with_holes(seed):
    random = np.random.default_rng(seed)
    blobs = shapely.make_valid(shapely.polygons(random.uniform(-10, 50, (4, 7, 2))))
    shapes = shapely.difference(blobs, shapely.box(15, 15, 22, 25))
    marked = random.random((40, 30)) < 0.4
    y, x = np.nonzero(marked)
    expected = [shapely.contains_xy(shape, x + 0.5, y + 0.5).sum() for shape in shapes]
    assert count_marks(shapes, np.flatnonzero(marked), 30).tolist() == expected
    boxes = np.array(random_boxes(random, 300, 12), float) + random.integers(0, 30, (300, 1))
    assert (boxes_within(shapes, boxes) == shapely.contains(shapes, shapely.box(*boxes.T)[:, None])).all()


def test_each_kind_weighs_the_page_its_own_way():
    scores = Scorer(TWO_TEXTS, cut((10, 10, 90, 30), (10, 60, 90, 80))).score(cut((0, 0, 100, 100)))
    assert scores["pixels_precision"] == pytest.approx(2 * 0.16**2)
    assert scores["edges-fine_precision"] == pytest.approx(0.5, abs=0.01)
    assert scores["nodes_precision"] == pytest.approx(2 * 0.4**2)  # <html> is in no true block
    assert scores["chars_precision"] == pytest.approx(0.75**2 + 0.25**2)
    kinds = ("pixels", "edges-fine", "nodes", "chars")
    assert [scores[f"{kind}_recall"] for kind in kinds] == pytest.approx([1] * 4)
    assert scores["bcubed"] == pytest.approx(np.mean([scores[kind] for kind in kinds]))


@pytest.mark.parametrize(("inset", "tolerance", "f1"), [(2, 2, 1), (3, 2, 0), (1, 0, 0)])
def test_a_node_may_stick_out_by_the_tolerance(inset, tolerance, f1):
    scorer = Scorer(TWO_TEXTS, cut((10, 10, 90, 30)), ["chars"], tolerance)
    assert scorer.score(cut((10 + inset, 10 + inset, 90, 30)))["chars"] == f1


def test_blocks_are_trimmed_to_their_content_and_matched_once():
    truth = cut((10, 10, 90, 30, "title"), (10, 60, 90, 80, "text"))
    scores = Scorer(TWO_TEXTS, truth).score(
        cut((0, 0, 100, 50, "title"), (0, 50, 100, 100, "links"), (0, 55, 99, 99))
    )
    assert (scores["matched"], scores["roles_right"], scores["roles_compared"]) == (2, 1, 2)
    assert scores["block_f1"] == pytest.approx(0.8)
    assert scores["importance_compared"] == 0


def test_an_empty_prediction_scores_zero():
    assert set(Scorer(TWO_TEXTS, cut((10, 10, 90, 30))).score(cut()).values()) == {0}


def test_a_page_without_text_is_judged_on_the_other_kinds():
    page, truth = page_of(((10, 10, 90, 30), "")), cut((10, 10, 90, 30))
    scores = Scorer(page, truth).score(truth)
    assert "chars" not in scores
    assert scores["bcubed"] == pytest.approx(1)


SQUARE = [(0, 0), (20, 0), (20, 20), (0, 20), (0, 0)]


@pytest.mark.parametrize(
    ("polygon", "area"),
    [
        ([[[(0, 0), (20, 20), (20, 0), (0, 20), (0, 0)]]], 200),  # a bow tie
        ([[SQUARE[:-1]]], 400),  # not closed
        ([[SQUARE], [[(0, 0), (10, 0), (10, 10), (0, 10), (0, 0)]]], 400),  # overlapping parts
        ([[SQUARE, [(1, 1)]], [[(5, 5), (9, 9)]], []], 400),  # rings that enclose nothing
        ([[[(0, 0), (9, 9), (0, 0)]]], 0),
        ([], 0),
    ],
)
def test_invalid_polygons_count_for_the_area_that_they_enclose(polygon, area):
    scores = Scorer(BLANK, cut((0, 0, 20, 20))).score(cut(Block(box=(0, 0, 20, 20), polygon=polygon)))
    assert scores["pixels_recall"] == pytest.approx((area / 400) ** 2)


def test_what_cannot_be_scored_is_refused():
    with pytest.raises(PagecutError, match="drawn: the truth has no segments"):
        Scorer(BLANK, cut())
    with pytest.raises(PagecutError, match="blank: counting nodes needs"):
        Scorer(BLANK, cut((0, 0, 9, 9)), ["nodes"])
    with pytest.raises(PagecutError, match="drawn: its size is 100 x 101, but that of blank is 100 x 100"):
        Scorer(BLANK, cut((0, 0, 9, 9))).score(cut(size=(100, 101)))


def test_coarse_edges_miss_the_faint_ones_and_a_blank_page_has_none():
    picture = np.full((100, 200, 3), 255, np.uint8)
    assert not find_edges(picture, "edges-fine").any()
    picture[:, :50], picture[:, 150:] = 0, 240
    for kind, sides in (("edges-fine", {50, 150}), ("edges-coarse", {50})):
        assert set(np.nonzero(find_edges(picture, kind))[1].round(-1)) == sides
