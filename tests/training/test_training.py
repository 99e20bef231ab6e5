import json
import logging
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from labelled import write_site
from PIL import Image
from safetensors.torch import load_file
from typer.testing import CliRunner

import pagecut
from pagecut import PagecutError
from pagecut.cli.main import app
from pagecut.data.datasets.labels import Labels
from pagecut.data.parallel import no_progress
from pagecut.evaluation.scores import Scorer
from pagecut.model.runtime import load_networks
from pagecut.training import run
from pagecut.training.bundle import Bundle, prepare, readable
from pagecut.training.config import RECIPES, Config
from pagecut.training.samples import Sample
from pagecut.training.thresholds import FEWEST_SITES, fit_thresholds
from pagecut.training.validation import predict

SMALL = ["dense.batch=2", "dense.crop=64", "head.batch=2"]


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")
    for seed in range(4):
        write_site(folder / f"page{seed}", seed)
    return folder


@pytest.fixture(scope="module")
def bundle(sites, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    prepare(Config.load("finetune", [f"data.train={sites}"]).data, folder, no_progress)
    return folder


@pytest.fixture
def messages(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("pagecut"), "handlers", [caplog.handler])
    return caplog


def prepared(folder, *overrides):
    data = Config.load("finetune", ["data.renders=plain", "data.holdout=0", *overrides]).data
    return prepare(data, folder, no_progress)


@pytest.mark.parametrize("recipe", sorted(file.stem for file in RECIPES.glob("*.toml")))
def test_every_recipe_loads_and_takes_overrides(recipe):
    config = Config.load(f"configs/{recipe}", ["dense.steps=7", "data.train=a,b", "compile=true"])
    assert (config.dense.steps, [p.name for p in config.data.train], config.compile) == (7, ["a", "b"], True)


@pytest.mark.parametrize(
    ("override", "cause"),
    [("dense.stepz=1", "stepz"), ("dense.steps=many", "steps"), ("steps", "key=value"), ("seed.x=1", "seed")],
)
def test_a_wrong_override_is_named(override, cause):
    with pytest.raises(PagecutError, match=cause):
        Config.load("finetune", [override])


def test_a_bundle_splits_by_site_and_is_reused(sites, bundle):
    index = Bundle.load(bundle)
    train, validation = (
        [Sample.load(bundle / f"{name}.npz") for name in names] for names in (index.train, index.validation)
    )
    assert (len(train), len(validation)) == (6, 1)
    assert validation[0].site not in {sample.site for sample in train}
    assert len({sample.view.edges.shape[1] for sample in train}) > 1
    written = {file: file.stat().st_mtime_ns for file in bundle.glob("*.npz")}
    assert prepare(Config.load("finetune", [f"data.train={sites}"]).data, bundle, no_progress) == index
    assert written == {file: file.stat().st_mtime_ns for file in bundle.glob("*.npz")}


def test_a_bad_page_and_a_corrupt_sample_are_named_and_skipped(sites, tmp_path, messages):
    pages = shutil.copytree(sites, tmp_path / "pages")
    (pages / "page0" / "labels.json").write_text("{")
    names = prepared(tmp_path / "bundle", f"data.train={pages}").train
    assert len(names) == 3 and "page0" in messages.text
    (tmp_path / "bundle" / f"{names[0]}.npz").write_bytes(b"PK\x03\x04 cut short")
    assert len(readable(tmp_path / "bundle", names)) == 2 and names[0] in messages.text


@pytest.mark.parametrize("kind", ["coco", "label-studio"])
def test_exported_annotations_are_training_data(sites, loader, tmp_path, kind):
    page = loader.load(sites / "page0")
    truth = Labels.load(sites / "page0").on(page)
    exporter = pagecut.Exporter(tmp_path / "export", [kind])
    exporter.write("page", truth)
    exporter.finish(["page"])
    file = tmp_path / "export" / f"{kind}.json"
    file.write_text(file.read_text().replace('"predictions"', '"annotations"'))  # as if submitted unchanged
    (name,) = prepared(tmp_path / "bundle", f"data.train={file}").train
    sample = Sample.load(tmp_path / "bundle" / f"{name}.npz")
    assert sample.dom is None
    assert sorted(sample.truth.box.round().tolist()) == sorted(list(block.box) for block in truth.blocks)
    assert (sample.truth.classes[:, 0] >= 0).all()

    page.save(tmp_path / "captures" / "page")
    (name,) = prepared(tmp_path / "bundle", f"data.train={file}", f"data.captures={tmp_path}/captures").train
    assert set(Sample.load(tmp_path / "bundle" / f"{name}.npz").dom.owner) == set(range(6))


def test_a_corrected_result_is_training_data(sites, loader, tmp_path):
    page = loader.load(sites / "page0")
    truth = Labels.load(sites / "page0").on(page)
    page.save(tmp_path / "out" / "page.capture")
    truth.blocks[0].role = "search"
    (tmp_path / "corrected").mkdir()
    (tmp_path / "corrected" / "page (1).json").write_text(truth.to_json())
    (name,) = prepared(
        tmp_path / "bundle", f"data.train={tmp_path}/corrected", f"data.captures={tmp_path}/out"
    ).train
    sample = Sample.load(tmp_path / "bundle" / f"{name}.npz")
    assert sample.truth.classes[0, 0] == 2 and set(sample.dom.owner) == set(range(6))


def test_webis_folds_choose_what_validates(sites, tmp_path):
    assert CliRunner().invoke(app, ["webis", str(sites), "-o", str(tmp_path / "webis")]).exit_code == 0
    overrides = [f"data.train={tmp_path / 'webis'}", f"data.folds={tmp_path / 'webis' / 'folds.txt'}"]
    index = prepared(tmp_path / "bundle", *overrides, "data.fold=2")
    assert [name[:5] for name in index.validation] == ["page2"]
    samples = [Sample.load(tmp_path / "bundle" / f"{name}.npz") for name in index.train]
    assert len(samples) == 3
    assert all(sample.dom and (sample.truth.classes == -1).all() for sample in samples)


def test_preview_draws_a_batch(bundle, tmp_path):
    arguments = ["preview", "finetune", f"data.bundle={bundle}", *SMALL, "-o", str(tmp_path / "batch.png")]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    picture = np.array(Image.open(tmp_path / "batch.png"))
    assert picture.shape[0] == 2 * 70 and picture.std() > 20


def test_a_killed_run_resumes_to_the_same_weights(bundle, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "export_weights", lambda *_: None)
    steps = ["dense.steps=4", "dense.save_every=2", "head.steps=4", "head.save_every=2"]
    whole, killed = (
        Config.load("finetune", [f"data.bundle={bundle}", f"output={tmp_path / name}", *SMALL, *steps])
        for name in ("whole", "killed")
    )
    lengths = []

    def kill_at_the_fourth_step(items, description, total):
        if description.startswith("Training"):
            lengths.append(total)
        for index, item in enumerate(items):
            if index == 3 and description.startswith("Training"):
                raise KeyboardInterrupt
            yield item

    run.train(whole)
    for _ in ("dense", "head"):
        with pytest.raises(KeyboardInterrupt):
            run.train(killed, kill_at_the_fourth_step)
    run.train(killed, kill_at_the_fourth_step)
    assert lengths == [4, 2, 4, 0, 2]
    for name in ("dense.safetensors", "head.safetensors"):
        torch.testing.assert_close(load_file(killed.output / name), load_file(whole.output / name))


def test_two_processes_fine_tune_without_a_browser(sites, bundle, tmp_path, loader):
    """The labels call the menu a search box, which the shipped weights would never say."""
    page = loader.load(sites / "page0")
    truth = Labels.load(sites / "page0").on(page)
    bundle = shutil.copytree(bundle, tmp_path / "bundle")
    for name in Bundle.load(bundle).train:
        sample = Sample.load(bundle / f"{name}.npz")
        sample.truth.classes[1, 0] = 2
        sample.save(bundle / f"{name}.npz")
    steps = ["dense.steps=2", "head.steps=60", "head.validate_every=60", "head.learning_rate=2e-3"]
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--standalone", "--local-addr=127.0.0.1"]
    command = ["--no-python", "pagecut", "train", "finetune", f"data.bundle={bundle}", f"output={tmp_path}"]
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    for missing in ("shapely", "playwright"):  # as on a machine that only trains
        (tmp_path / f"{missing}.py").write_text("raise ModuleNotFoundError(name=__name__)")
    modules = os.pathsep.join([str(tmp_path), *os.environ.get("PYTHONPATH", "").split(os.pathsep)[:1]]).strip(
        os.pathsep
    )
    done = subprocess.run(
        [sys.executable, *launch, *command, *SMALL, *steps],
        env=os.environ | {"PATH": path, "PYTHONPATH": modules},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "2 process" in done.stderr and "dom_bcubed" in done.stderr
    assert json.loads((tmp_path / "recipe.json").read_text())["head"]["steps"] == 60
    assert list((tmp_path / "tensorboard").iterdir())

    tuned = pagecut.segment(page, weights=tmp_path / "weights")
    assert Scorer(page, truth).score(tuned)["block_f1"] > 0.8
    assert tuned.blocks[1].role == "search" != pagecut.segment(page).blocks[1].role


def test_finer_pages_are_marked_and_renders_are_sampled(sites, tmp_path):
    paths = [f"data.train={sites / 'page0'}", f"data.finer={sites / 'page1'}"]
    index = prepared(tmp_path, *paths, "data.renders=plain,screen,wide", "data.sampled.wide=0")
    assert sorted(name.split("-")[1] for name in index.train) == ["plain", "plain", "screen", "screen"]
    assert index.finer == [name for name in index.train if name.startswith("page1")] != []


def test_thresholds_are_fitted_only_on_enough_sites(bundle):
    networks = load_networks()
    (prediction,) = predict(networks, readable(bundle, Bundle.load(bundle).validation))["dom"]
    wrong = networks.declaration.thresholds["dom"].model_copy(update={"reluctance": 50})
    sites = [prediction._replace(site=str(index)) for index in range(FEWEST_SITES)]
    assert fit_thresholds(sites[1:], wrong) == wrong
    assert (
        prediction.score(wrong).block_f1 < 0.5
        and prediction.score(fit_thresholds(sites, wrong)).block_f1 > 0.8
    )
