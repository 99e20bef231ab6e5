"""The values that Kiesel et al.'s R scripts give."""

import csv
import json

import pytest

from pagecut import segment
from pagecut.data.datasets.webis import SegmentationFile
from pagecut.evaluation.elements import KINDS, Elements
from pagecut.evaluation.files import Stored
from pagecut.evaluation.reshape import fit, fuse
from pagecut.evaluation.scores import Scorer


@pytest.fixture(scope="module")
def folder(shared_data):
    return shared_data / "webis" / "000000"


@pytest.fixture(scope="module")
def elements(folder):
    return Elements.of_webis(folder, 1366, 5590)


def test_all_five_kinds(folder, elements):
    scorer = Scorer(elements, Stored.read(folder / "ground-truth.json").first, KINDS, tolerance=0)
    rows = list(csv.DictReader((folder.parent / "reference-scores.csv").read_text().splitlines()))
    assert {row["elements"] for row in rows} == set(KINDS)
    for row in rows:
        scores = scorer.score(Stored.read(folder / "fitted-annotations.json", row["annotation"]).first)
        found = [scores[row["elements"] + part] for part in ("_precision", "_recall", "")]
        assert found == pytest.approx([float(row[part]) for part in ("precision", "recall", "f1")], abs=1e-9)


def test_pixels_of_sixty_pages(folder):
    cases = list(map(json.loads, (folder.parent / "pixel-cases.jsonl").read_text().splitlines()))
    assert len(cases) == 60
    for case in cases:
        pair = SegmentationFile(**case, segmentations={side: case[side] for side in ("truth", "predicted")})
        truth, predicted = pair.named(case["id"]).values()
        scores = Scorer(Elements(case["id"], case["width"], case["height"]), truth).score(predicted)
        found = scores["pixels_precision"], scores["pixels_recall"]
        assert found == pytest.approx((case["precision"], case["recall"]), abs=1e-9)


def test_fitting_and_fusing_give_the_published_files(folder, elements):
    published = Stored.read(folder / "fitted-annotations.json").segmentations
    drawn = Stored.read(folder / "annotations.json").segmentations
    fitted = {f"{name}.fitted": fit(one, elements) for name, one in drawn.items()}
    pairs = [(published[name], one) for name, one in fitted.items()]
    pairs.append((Stored.read(folder / "ground-truth.json").first, fuse(list(fitted.values()))))
    for theirs, ours in pairs:
        assert Scorer(elements, theirs, ["pixels"]).score(ours)["pixels"] > 0.9999
        assert len(ours.blocks) == len(theirs.blocks)


def test_vips_segments_a_page_folder_much_as_people_did(folder, elements):
    result = segment(folder, method="vips")
    assert Scorer(elements, Stored.read(folder / "ground-truth.json").first).score(result)["bcubed"] > 0.8
    listed = {row["xpath"] for row in csv.DictReader((folder / "nodes.csv").read_text().splitlines())}
    assert all(listed & {node.xpath for node in block.nodes} for block in result.blocks)
