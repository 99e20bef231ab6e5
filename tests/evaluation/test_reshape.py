import numpy as np
import pytest
import shapely
from drawn import cut, page_of, random_boxes

from pagecut.data.errors import PagecutError
from pagecut.evaluation.agreement import agreement
from pagecut.evaluation.elements import Elements
from pagecut.evaluation.geometry import shapes_of
from pagecut.evaluation.reshape import fit, flatten, fuse

TOP, BOTTOM, WHOLE = (0, 0, 100, 50), (0, 50, 100, 100), (0, 0, 100, 100)


def boxes(segmentation):
    return [block.box for block in segmentation.blocks]


def test_fitting_keeps_nodes_that_are_mostly_inside_and_drops_empty_and_repeated_blocks():
    page = page_of(((10, 10, 90, 30), "one"), ((10, 60, 90, 80), "two"))
    drawn = cut((0, 0, 70, 40, "title"), (5, 5, 95, 35), (0, 50, 69, 90))
    assert [(block.box, block.role) for block in fit(drawn, page).blocks] == [((10, 10, 90, 30), "title")]
    assert boxes(fit(drawn, page, containment=0.7)) == [(10, 10, 90, 30), (10, 60, 90, 80)]


@pytest.mark.parametrize("seed", range(10))
def test_flattening_covers_the_same_area_once(seed):
    nested = cut(*random_boxes(np.random.default_rng(seed), 6))
    before, after = shapes_of(nested), shapes_of(flatten(nested))
    assert shapely.area(after).sum() == shapely.union_all(after).area == shapely.union_all(before).area
    for piece in after:
        assert set(shapely.area(shapely.intersection(piece, before))) <= {0, piece.area}


def test_a_nested_block_keeps_its_role_and_leaves_a_hole():
    outer, inner = flatten(cut((*WHOLE, "text"), (20, 20, 40, 40, "media"))).blocks
    assert (outer.role, len(outer.polygon[0]), inner.role, inner.box) == (
        "text",
        2,
        "media",
        (20, 20, 40, 40),
    )


def test_fusion_follows_the_majority():
    halves = cut((*TOP, "hero"), (*BOTTOM, "text"))
    fused = fuse([cut((*WHOLE, "cards")), halves, halves])
    assert [(block.box, block.role) for block in fused.blocks] == [(TOP, "hero"), (BOTTOM, "text")]
    assert boxes(fuse([halves, cut(WHOLE), cut(WHOLE)])) == [WHOLE]
    assert boxes(fuse([halves, cut(WHOLE), cut(WHOLE)], threshold=0.3)) == [TOP, BOTTOM]
    assert boxes(fuse([halves, cut(TOP), cut()])) == [TOP]
    assert boxes(fuse([halves, cut(TOP), cut()], min_votes=1)) == [TOP, BOTTOM]
    assert boxes(fuse([cut(), cut()])) == []


def test_fusion_refuses_other_sizes_and_impossible_votes():
    with pytest.raises(PagecutError, match="other: its size is 100 x 90"):
        fuse([cut(TOP), cut(TOP, size=(100, 90), source="other")])
    with pytest.raises(PagecutError, match="2 segmentations cannot give 3 votes"):
        fuse([cut(TOP), cut(TOP)], min_votes=3)


def test_max_agreement_forgives_a_finer_cut():
    found = agreement([cut(WHOLE), cut(TOP, BOTTOM), cut(TOP, BOTTOM)], Elements("blank", 100, 100))
    assert found == {"pixels": pytest.approx({"f1": (2 / 3 + 2 / 3 + 1) / 3, "max": 1})}
