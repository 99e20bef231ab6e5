"""The GPU's path, with the CPU standing in for it. No test here has run CUDA."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from pagecut import PagecutError, Segmenter
from pagecut.data.channels import PLANES, View
from pagecut.model import gpu, runtime

EXAMPLE = Path(__file__).parents[2] / "examples" / "article.html"


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setattr(runtime, "_CUDA", "CPUExecutionProvider")


@pytest.fixture(scope="module")
def page(loader):
    return loader.load(EXAMPLE)


def test_every_convolution_is_in_half_precision():
    model = onnx.load_from_string(gpu.in_half_precision(runtime.SHIPPED / runtime.DENSE_FILE))
    graph = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True).graph
    types = {value.name: value.type.tensor_type.elem_type for value in graph.value_info}
    types |= {tensor.name: tensor.data_type for tensor in graph.initializer}
    inputs = [name for node in graph.node if node.op_type == "Conv" for name in node.input]
    assert {types[name] for name in inputs} == {onnx.TensorProto.FLOAT16}


@pytest.mark.filterwarnings("ignore:Duplicate provider")
def test_half_precision_agrees_with_the_cpu_to_the_foot_of_a_page_of_20000_pixels(stand_in, page):
    view = View.of(replace(page, screenshot=np.resize(page.screenshot, (20_000, page.width, 3)), nodes=None))
    on_gpu = runtime.load_networks(device="cuda")
    halves = replace(on_gpu, dense=on_gpu.dense._network).maps(view).named  # without a batch's padding
    wholes = runtime.load_networks().maps(view).named
    for name in wholes:
        assert 0 < np.abs(halves[name] - wholes[name]).mean((1, 2)).max() < 0.01


@pytest.mark.filterwarnings("ignore:Duplicate provider")
def test_the_device_counts_among_the_settings_and_finds_the_same_blocks(stand_in, page):
    on_gpu, on_cpu = Segmenter(device="cuda:0"), Segmenter()
    assert on_gpu.fingerprint != on_cpu.fingerprint
    ours, usual = ({block.box for block in each.segment(page).blocks} for each in (on_gpu, on_cpu))
    assert len(ours & usual) >= 0.7 * len(usual) > 0


def test_without_a_gpu_cuda_is_refused_and_auto_takes_the_cpu(monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(PagecutError, match="needs an NVIDIA GPU"):
        Segmenter(device="cuda")
    assert Segmenter(device="auto").fingerprint == Segmenter().fingerprint


class Device:
    """A network that answers each page with its own number, and is busy until all pages have come."""

    def __init__(self, heights, broken=-1):
        self.heights, self.broken, self.batches, self.busy = heights, broken, [], threading.Event()
        self.batcher = gpu.Batcher(self.network)

    def network(self, planes, places):
        self.busy.set()
        while not self.batches and len(self.batcher._waiting) < len(self.heights) - 1:
            time.sleep(0.001)
        self.batches.append(sorted(places[:, 0].tolist()))
        if self.broken in places[:, 0]:
            raise MemoryError
        return planes[:, None, ::4, ::4, 0]

    def page(self, number):
        if number:
            self.busy.wait()
        planes = np.full((1, self.heights[number], 64, PLANES), number, np.uint8)
        return self.batcher(planes, np.array([[number, 0, 0]]))

    def run(self):
        with ThreadPoolExecutor(len(self.heights)) as pool:
            return [pool.submit(self.page, number) for number in range(len(self.heights))]


def test_waiting_pages_of_like_size_run_together_and_get_their_own_maps():
    device = Device([64, 288, 64, 512, 256, 320])
    for number, future in enumerate(device.run()):
        assert np.array_equal(future.result(), np.full((1, 1, device.heights[number] // 4, 16), number))
    assert sorted(device.batches) == [[0], [1, 3, 5], [2, 4]]


def test_a_batch_is_bounded(monkeypatch):
    monkeypatch.setattr(gpu, "_PIXELS", 2 * 256 * 64)
    device = Device([64] * 6)
    device.run()
    assert sorted(map(len, device.batches)) == [1, 1, 2, 2]


def test_a_failed_batch_fails_only_the_page_that_cannot_run():
    futures = Device([64] * 5, broken=2).run()
    assert [bool(future.exception()) for future in futures] == [False, False, True, False, False]
