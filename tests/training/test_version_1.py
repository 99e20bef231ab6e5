"""The weights, checkpoints and bundle of a very small run of pagecut 0.1.0."""

import json
import logging
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import pagecut
from pagecut.data.parallel import no_progress
from pagecut.inference.predictor import Predictor
from pagecut.model.runtime import load_networks
from pagecut.training.config import Config
from pagecut.training.hardware import Hardware
from pagecut.training.run import Run

STORED = Path(__file__).parents[1] / "stored" / "v1" / "training"


@pytest.fixture
def run(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("pagecut"), "handlers", [caplog.handler])

    def start(*overrides):
        settings = [f"output={tmp_path}", f"data.bundle={STORED / 'bundle'}", *overrides]
        return Run(Config.load(STORED / "recipe.toml", settings), Hardware.choose("cpu"), no_progress)

    return start


def test_its_weights_give_the_blocks_that_they_gave():
    page = pagecut.Page.load(next(path for path in (STORED / "bundle").iterdir() if path.is_dir()))
    inputs = {"dom": (page, 0.5), "bare": (replace(page, nodes=None), 0.5), "fine": (page, 0.7)}
    for name, expected in json.loads((STORED / "blocks.json").read_text()).items():
        given, granularity = inputs[name]
        found = pagecut.segment(given, weights=STORED / "run" / "weights", granularity=granularity).blocks
        assert [[block.role, block.importance] for block in found] == [row[:2] for row in expected]
        for block, (*_, score, box) in zip(found, expected, strict=True):
            assert (block.score, block.box) == (pytest.approx(score, abs=0.01), pytest.approx(box, abs=1))


def test_its_checkpoints_resume_on_its_bundle_and_name_what_starts_anew(run, tmp_path, caplog):
    shutil.copytree(STORED / "run", tmp_path, dirs_exist_ok=True)
    resumed = run("dense.steps=61", "head.steps=151", "dense.learning_rate=1e-6", "head.learning_rate=1e-6")
    dense = resumed.train_dense()
    resumed.train_head(dense)
    assert "start anew: frame\n" in caplog.text and "markup.path_twins" in caplog.text
    for stage, name in (("dense", "model.lateral.0.0.weight"), ("head", "model.members.0.read.2.weight")):
        old, new = (load_file(folder / f"{stage}.safetensors")[name] for folder in (STORED / "run", tmp_path))
        assert 0 < (old - new).abs().max() < 1e-4


def test_a_run_that_starts_from_its_weights_keeps_each_named_column(run):
    weights = STORED / "run" / "weights"
    started = run(f"init={weights}", "dense.steps=0", "head.steps=0", "head.min_sites=1")
    dense = started.train_dense()
    networks = started.networks(dense, started.train_head(dense))
    assert networks.declaration.features != load_networks(weights).declaration.features
    page = pagecut.Page.load(next(path for path in (STORED / "bundle").iterdir() if path.is_dir()))
    ours, theirs = (Predictor(one).predict(page).output for one in (networks, weights))
    for name in ("cut", "split", "role"):  # but for the old head's guess at the style, which is near 0
        torch.testing.assert_close(ours[name], theirs[name], atol=0.15, rtol=0)
