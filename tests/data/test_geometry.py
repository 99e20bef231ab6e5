import numpy as np
import pytest
import shapely
from drawn import random_boxes

from pagecut.data.blocks import block_from_box
from pagecut.data.boxes import iou
from pagecut.data.segmentation import Locator
from pagecut.data.tree import Tree
from pagecut.inference.shapes import carve, reading_order


def random_tree(random, count):
    parents, path = [-1], [0]
    for node in range(1, count):
        path = path[: random.integers(1, len(path) + 1)]
        parents.append(path[-1])
        path.append(node)
    return Tree(np.array(parents))


def ancestors(tree, node):
    return [node, *ancestors(tree, tree.parent[node])] if node >= 0 else []


@pytest.mark.parametrize("seed", range(10))
def test_tree_passes_agree_with_walking_the_tree(seed):
    random = np.random.default_rng(seed)
    tree, values = random_tree(random, 40), random.integers(100, size=40)
    for node in range(40):
        below = [other for other in range(40) if node in ancestors(tree, other)]
        elder = [other for other in range(node) if tree.parent[other] == tree.parent[node]]
        assert below == list(range(node, tree.end[node]))
        assert tree.total(values)[node] == values[below].sum()
        assert tree.gather(values, np.maximum)[node] == values[below].max()
        assert tree.spread(values, np.add)[node] == values[ancestors(tree, node)].sum()
        assert tree.previous[node] == (elder[-1] if elder else -1)


@pytest.mark.parametrize("seed", range(10))
def test_iou_agrees_with_shapely(seed):
    boxes = random_boxes(np.random.default_rng(seed), 2)
    a, b = (shapely.box(*box) for box in boxes)
    assert iou(*np.array(boxes)) == pytest.approx((a & b).area / (a | b).area)


@pytest.mark.parametrize("seed", range(20))
def test_carved_blocks_are_disjoint_and_lose_no_area_text_or_node(seed):
    boxes = random_boxes(np.random.default_rng(seed), 9, side=10)
    blocks = carve(
        [
            block_from_box(np.array(box), text=str(i), nodes=[Locator(xpath=str(i))])
            for i, box in enumerate(boxes)
        ]
    )
    shapes = [shapely.MultiPolygon([(rings[0], rings[1:]) for rings in block.polygon]) for block in blocks]
    covered = shapely.union_all([shapely.box(*box) for box in boxes])
    assert sum(shape.area for shape in shapes) == shapely.union_all(shapes).area == covered.area
    assert [shape.bounds for shape in shapes] == [block.box for block in blocks]
    assert sorted(line for block in blocks for line in block.text.split()) == list("012345678")
    assert sorted(node.xpath for block in blocks for node in block.nodes) == list("012345678")


def test_columns_are_read_one_after_the_other_even_when_their_gaps_line_up():
    top, bottom = (0, 0, 200, 20), (0, 240, 200, 260)
    left, right = [(0, 30, 90, 120), (0, 130, 90, 230)], [(110, 30, 200, 120), (110, 130, 200, 230)]
    boxes = np.array([bottom, *right, *left, top])
    assert reading_order(boxes) == [5, 3, 4, 1, 2, 0]
    assert reading_order(boxes, rtl=True) == [5, 1, 2, 3, 4, 0]
