import shutil

import numpy as np
import onnx
import pytest
from labelled import write_site

from pagecut import PagecutError
from pagecut.data.channels import View
from pagecut.inference.predictor import Predictor
from pagecut.model.dense import DenseNet
from pagecut.model.export import as_function, import_weights, recipe_of
from pagecut.model.head import NodeHead
from pagecut.model.networks import Networks
from pagecut.model.runtime import DENSE_FILE, HEAD_FILE, SHIPPED, load_networks
from pagecut.training.config import Config


def test_torch_and_onnx_agree_on_the_shipped_weights(loader, tmp_path):
    recipe, shipped = Config.load("shipped"), load_networks()
    dense, declared = DenseNet(recipe.dense.backbone, recipe.dense.width).eval(), shipped.declaration
    head = NodeHead(declared, recipe.head.width, recipe.head.layers, recipe.head.members).eval()
    import_weights(SHIPPED / DENSE_FILE, dense, declared)
    import_weights(SHIPPED / HEAD_FILE, head, declared)
    in_torch = Networks(as_function(dense), as_function(head), declared)
    page = loader.load(write_site(tmp_path / "site", 0))

    ours, theirs = (networks.maps(View.of(page)).named for networks in (in_torch, shipped))
    assert max(np.abs(ours[name] - theirs[name]).max() for name in ours) < 0.02
    ours, theirs = (Predictor(networks).predict(page)[1] for networks in (in_torch, shipped))
    assert max(np.abs(ours[name] - theirs[name]).max() for name in ours) < 0.05
    assert theirs["cut"].std() > 1


def test_the_shipped_weights_are_small_and_carry_their_recipe():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) <= 20e6
    recipe = Config.load("shipped").model_dump()
    assert all(recipe_of(SHIPPED)[stage] == recipe[stage] for stage in ("dense", "head"))


def test_bad_weights_are_named(tmp_path):
    with pytest.raises(PagecutError, match="weights are a folder"):
        load_networks(tmp_path)
    shutil.copy(SHIPPED / DENSE_FILE, tmp_path)
    (tmp_path / HEAD_FILE).write_bytes(b"not a model")
    with pytest.raises(PagecutError, match=r"head\.onnx: not readable weights"):
        load_networks(tmp_path)
    newer = onnx.load(SHIPPED / HEAD_FILE)
    onnx.helper.set_model_props(newer, {"pagecut_weights": "99"})
    onnx.save(newer, tmp_path / HEAD_FILE)
    with pytest.raises(PagecutError, match="needs a newer pagecut"):
        load_networks(tmp_path)
