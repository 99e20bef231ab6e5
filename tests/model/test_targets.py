from dataclasses import replace

import numpy as np
import pytest
from labelled import write_site

from pagecut.data.blocks import region_of
from pagecut.data.channels import DOM_CHANNELS, SHRINK, View
from pagecut.data.datasets.frames import Frame
from pagecut.data.datasets.labels import Labels
from pagecut.data.page import Page
from pagecut.data.tree import Tree
from pagecut.inference.align import align
from pagecut.inference.boxes import block_boxes
from pagecut.inference.decode import decode
from pagecut.inference.viewport import find_viewport
from pagecut.model.declaration import Thresholds
from pagecut.model.features.anchors import anchor_features
from pagecut.model.maps import CELL, Maps
from pagecut.model.outputs import ANCHORS, CLASSES, unsquash
from pagecut.model.targets import TrueBlocks, dense_targets, node_targets
from pagecut.model.trees.skeleton import Skeleton, dom_skeleton
from pagecut.training.augment import in_frame, random_warp

THRESHOLDS = Thresholds(cohesion=5, reluctance=0, finer=7, rise=0.5, slope=1, offset=0)


@pytest.fixture(scope="module")
def labelled(loader, tmp_path_factory):
    folder = write_site(tmp_path_factory.mktemp("targets") / "site", 0)
    page = loader.load(folder)
    return page, Labels.load(folder).on(page)


def targets_of(page, segmentation):
    truth, owner = TrueBlocks.of(page, segmentation)
    skeleton = dom_skeleton(page.nodes, page.scale)
    return skeleton, node_targets(skeleton, page.nodes.tree.gather(owner, np.maximum)[skeleton.inner], truth)


def perfect_output(targets):
    output = {name: 10 * targets[name] - 5 for name in ("cut", "split", "keep")}
    output["padding"] = targets["padding"]
    for (name, count), classes in zip(CLASSES.items(), targets["classes"].T, strict=True):
        output[name] = 5 * (classes[:, None] == np.arange(count))
    return output


def test_targets_decode_to_the_labels(labelled):
    page, truth = labelled
    skeleton, targets = targets_of(page, truth)
    output = perfect_output(targets)
    groups = decode(skeleton, output, THRESHOLDS)
    boxes = block_boxes(skeleton, output, groups, THRESHOLDS)
    regions = align(page, skeleton, groups, boxes, (0, 0, page.width, page.height))

    def facts(regions):
        return [(r.role, b.role, b.importance, b.box, b.text) for r in regions for b in r.blocks]

    assert facts(regions) == facts(truth.regions)


def test_granularity_runs_from_regions_to_paragraphs(labelled):
    skeleton, targets = targets_of(*labelled)
    output = perfect_output(targets)
    counts = [len(decode(skeleton, output, THRESHOLDS, granularity)) for granularity in np.linspace(0, 1, 11)]
    assert counts == sorted(counts)
    assert (counts[0], counts[5]) == (4, 6)
    assert counts[-1] >= 8


def test_unlabelled_content_and_missing_roles_have_no_weight(labelled):
    page, truth = labelled
    sidebar = next(block for block in truth.blocks if block.role == "links")
    rest = [b.model_copy(update={"role": None}) for b in truth.blocks if b is not sidebar]
    partial = truth.model_copy(update={"regions": [region_of(rest)]})

    skeleton, targets = targets_of(page, partial)
    inside = (skeleton.content[:, :2] > sidebar.box[:2]).all(1) & (skeleton.content[:, 3] < sidebar.box[3])
    assert inside.sum() >= 6
    assert not targets["split_weight"][inside].any() and not targets["cut_weight"][inside].any()
    assert (targets["classes"][:, 0] == -1).all()

    cells = TrueBlocks.of(page, partial)[0].moved(lambda boxes: boxes / CELL)
    dense = dense_targets(cells, 48, 86, *np.array([[0, 0, 86, 48]] * 2))
    x, y = (skeleton.content[inside][-1, :2] / CELL).astype(int)
    assert not dense["joined_weight"][:, y, x].any()
    assert dense["joined_weight"][:, y, 20].all()


@pytest.mark.parametrize("seed", range(4))
def test_augmentation_keeps_pixels_channels_and_boxes_in_step(labelled, seed):
    page, _ = labelled
    random, nodes = np.random.default_rng(seed), page.nodes
    box = nodes.box[(nodes.characters > 0) & nodes.inside({"h1"})][:1]
    left, top, right, bottom = box[0].astype(int)
    picture = np.full_like(page.screenshot, 255)
    picture[top:bottom, left:right] = 0
    view = View.of(replace(page, screenshot=picture))
    warp = random_warp(view, int(random.integers(240, 440)), random)._replace(top=5, mirror=seed % 2 == 1)
    view, move = warp.view(view), warp.boxes

    left, top, right, bottom = move(box)[0] / SHRINK
    rows, columns = np.nonzero(view.image[..., 0] < 128)
    assert [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1] == pytest.approx(
        [left, top, right, bottom], abs=1.5
    )
    headings = view.dom >> DOM_CHANNELS.index("headings") & 1
    assert headings[rows, columns].mean() > 0.8


@pytest.mark.parametrize("seed", range(10))
def test_the_target_for_a_frame_decodes_to_the_viewport(labelled, seed):
    frame, page = Frame(1366, seed), labelled[0]
    view, truth, viewport = in_frame(
        View.of(page), TrueBlocks.of(*labelled)[0], frame, np.random.default_rng(seed)
    )
    picture = np.array([0, 0, *view.edges.shape[::-1]]) / 4
    targets = dense_targets(
        truth.moved(lambda boxes: boxes / CELL), *np.ceil(picture[:1:-1]).astype(int), viewport / 4, picture
    )
    found = find_viewport(
        Page(frame.around(page.screenshot)), Maps({"frame": targets["frame"][0, ..., None]}, CELL)
    )
    left, top = frame.insets[:2]
    assert found == pytest.approx((left, top, left + page.width, top + page.height), abs=4)


def test_anchors_find_the_panel_the_column_and_the_neighbour():
    picture = np.full((400, 800, 3), 255, np.uint8)
    picture[20:380, 60:700] = 230
    boxes = np.float32([[100, 40, 600, 300], [100, 40, 300, 60], [100, 100, 600, 300]])
    features = anchor_features(
        Skeleton(Tree(np.array([-1, 0, 0])), boxes, boxes, "ink"), View.of(Page(picture))
    )
    left, top, right, bottom = unsquash(features["distance"][1]).reshape(4, ANCHORS)
    assert right == pytest.approx([0, 300, 300, 300, 400, 400, 500], abs=4)
    assert (left[-2], top[-2], bottom[-1]) == pytest.approx((40, 20, 40), abs=5)
