"""The pieces of training that a GPU or an Arm CPU depends on, as far as any CPU can test them."""

import pickle
from copy import deepcopy

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F

from pagecut.model.declaration import Declaration
from pagecut.model.dense import Context, DenseNet
from pagecut.training.checkpoints import load_checkpoint, save_checkpoint
from pagecut.training.config import Schedule
from pagecut.training.convolution import use_matrix_products
from pagecut.training.hardware import Hardware
from pagecut.training.loop import loader_of, optimizer_of
from pagecut.training.thresholds import platt_scaling


@pytest.mark.parametrize("seed", range(12))
def test_matrix_products_give_a_convolutions_values_and_gradients(seed):
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    kernel, groups = random.choice([1, 3, 5], 2).tolist(), (1, 6)[seed % 2]
    usual = nn.Conv2d(
        6, 6 if groups > 1 else 4, kernel, 1 + seed // 2 % 2, [k // 2 for k in kernel], groups=groups
    )
    use_matrix_products(quick := deepcopy(usual))
    assert "forward" in vars(quick)
    x, found = torch.randn(2, 6, *random.integers(5, 12, 2), requires_grad=True), []
    for layer in (usual, quick):
        y = layer(x)
        found.append([y, *torch.autograd.grad(y.sin().sum(), [x, *layer.parameters()])])
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)


def test_resumed_moments_are_laid_out_as_their_channels_last_parameters(tmp_path):
    declared, schedule = Declaration.of_version_1([]), Schedule(steps=2, batch=1, learning_rate=0.1)
    first, resumed = (nn.Conv2d(4, 4, 3).to(memory_format=torch.channels_last) for _ in range(2))
    optimizers = [optimizer_of(model, schedule) for model in (first, resumed)]

    def step(model, optimizer):
        optimizer.zero_grad()
        model(torch.arange(100.0).sin().view(1, 4, 5, 5)).square().sum().backward()
        optimizer.step()

    step(first, optimizers[0])
    save_checkpoint(tmp_path / "step", declared, {"model": first}, optimizers[0])
    load_checkpoint(tmp_path / "step", declared, {"model": resumed}, optimizers[1])
    assert optimizers[1].state[resumed.weight]["exp_avg"].stride() == resumed.weight.stride()
    step(first, optimizers[0])
    step(resumed, optimizers[1])
    torch.testing.assert_close(resumed.weight, first.weight)


def test_the_context_asks_no_pooling_to_pad(monkeypatch):
    pool, x = F.avg_pool2d, torch.randn(1, 4, 9, 5)
    monkeypatch.setattr(F, "avg_pool2d", lambda x, kernel, stride: pool(x, kernel, stride))
    assert Context(4, 3)(x).shape == x.shape


class Numbered(torch.utils.data.Dataset):
    def __getitem__(self, index):
        return {"values": np.full(1000, index, np.float16)}


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
def test_loader_processes_put_no_tensor_in_shared_memory():
    batches = list(loader_of(Numbered(), range(3, 6), 1, Hardware(torch.device("cpu"))))
    assert b"torch" not in pickle.dumps(batches)
    assert [batch.to(torch.device("cpu"))["values"].mean() for batch in batches] == [3, 4, 5]


def test_frozen_levels_keep_their_weights_and_statistics():
    model = DenseNet("test_efficientnet", 12)
    model.freeze(1)
    before = deepcopy(model.train().state_dict())
    model(torch.randint(255, (2, 64, 64, 12), dtype=torch.uint8), torch.full((2, 3), 64.0)).sum().backward()
    assert model.backbone.conv_stem.weight.grad is None and model.fine.weight.grad is not None
    moved = {name for name, value in model.state_dict().items() if not value.equal(before[name])}
    assert "backbone.bn1.running_mean" not in moved and "lateral.0.1.running_mean" in moved


def test_platt_scaling_finds_the_curve_that_made_its_data():
    random = np.random.default_rng(0)
    logits = random.normal(0, 3, 20_000)
    right = random.random(len(logits)) < 1 / (1 + np.exp(-(0.4 * logits - 0.3)))
    assert platt_scaling(1 / (1 + np.exp(-logits)), right) == pytest.approx((0.4, -0.3), abs=0.04)
