"""A whole training run: the dense network, then the node head on its maps, then the export."""

import logging
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.utils.tensorboard import SummaryWriter

from ..data.errors import PagecutError
from ..data.files import write_atomic
from ..data.parallel import Progress, no_progress
from ..model.dense import DenseNet
from ..model.export import as_function, export_weights, import_weights, recipe_of
from ..model.head import NodeHead
from ..model.losses import dense_losses, head_losses
from ..model.runtime import DENSE_FILE, HEAD_FILE, Networks, load_networks, weights_folder
from .bundle import Bundle, prepare
from .checkpoints import Best
from .config import Config
from .crops import Crops
from .hardware import Hardware
from .loop import Stage, fit
from .samples import Sample
from .trees import Trees, common_tokens, examples
from .validation import validate_dense, validate_head

_log = logging.getLogger(__name__)


def train(config: Config, progress: Progress = no_progress) -> Path:
    """Prepare, train and export, going on from whatever `config.output` holds. Returns the weights."""
    hardware = Hardware.choose(config.device)
    progress = progress if hardware.leads else no_progress
    if config.init:
        config = config.shaped_as(recipe_of(weights_folder(config.init)))
    if hardware.leads:
        _log.info("Training on %s, in %d process(es)", hardware.device, hardware.processes)
        if config.data.train:
            prepare(config.data, config.bundle, progress)
    hardware.wait_for_all()
    bundle = Bundle.load(config.bundle)
    if hardware.leads:
        write_atomic(config.output / "recipe.json", config.model_dump_json(indent=1))
        if config.init and bundle.validation:
            with SummaryWriter(config.output / "tensorboard") as board:
                validate_head(load_networks(config.init), bundle.pages(config.bundle), board, 0)
    torch.manual_seed(config.seed)
    files = readable(config.bundle, bundle.train)
    dense = _train_dense(config, files, readable(config.bundle, bundle.validation), hardware, progress)
    head, vocabulary = _train_head(config, list(files), bundle, dense, hardware, progress)
    folder = config.output / "weights"
    if hardware.leads:
        # Weights get passed around, so their recipe names no folder of the machine that made them.
        recipe = config.model_dump_json(
            include={"seed": True, "dense": True, "head": True, "data": {"renders"}}
        )
        export_weights(folder, dense, head, vocabulary, recipe)
        _log.info("Done. Use it with: pagecut segment --weights %s INPUT", folder)
    hardware.wait_for_all()
    return folder


def readable(folder: Path, names: list[str]) -> dict[Path, tuple[int, int]]:
    """The height and width of the view of each sample that loads. The others are named and skipped."""
    files = {}
    for path in (folder / f"{name}.npz" for name in names):
        try:
            files[path] = Sample.load(path).view.edges.shape
        except PagecutError as error:
            _log.warning("Skipped %s", error)
    if names and not files:
        raise PagecutError(f"{folder}: no sample can be read; remove the bundle and prepare it again")
    return files


def _train_dense(
    config: Config,
    files: dict[Path, tuple[int, int]],
    validation: dict[Path, tuple[int, int]],
    hardware: Hardware,
    progress: Progress,
) -> nn.Module:
    settings = config.dense
    fresh = not config.init and not (config.output / "dense.safetensors").exists()
    model = DenseNet(settings.backbone, settings.width, settings.pretrained and fresh)
    if config.init:
        import_weights(weights_folder(config.init) / DENSE_FILE, model)

    def validate(average: nn.Module, board: SummaryWriter, step: int) -> None:
        if validation:
            validate_dense(average, Crops(validation, settings, 0), board, step)

    crops = Crops(files, settings, config.seed)
    stage = Stage(
        "dense",
        model,
        crops,
        lambda run, b: dense_losses(run(b["planes"], b["place"]), b),
        settings,
        validate,
    )
    return fit(stage, config, hardware, progress)


def _train_head(
    config: Config,
    files: list[Path],
    bundle: Bundle,
    dense: nn.Module,
    hardware: Hardware,
    progress: Progress,
) -> tuple[nn.Module, np.ndarray]:
    settings, run_dense = config.head, as_function(dense)
    if config.init:
        vocabulary = load_networks(config.init).vocabulary
    else:
        vocabulary = common_tokens(map(Sample.load, files), settings.min_sites)
    model = NodeHead(len(vocabulary), settings.width, settings.layers, settings.members, settings.dropout)
    if config.init:
        import_weights(weights_folder(config.init) / HEAD_FILE, model)

    mine, found = files[hardware.rank :: hardware.processes] or files, []
    for index, path in enumerate(progress(mine, "Pooling maps over nodes", len(mine))):
        sample = Sample.load(path)
        for view in range(settings.views):
            random = np.random.default_rng([config.seed, index, view]) if view else None
            found += [(path, example) for example in examples(sample, run_dense, random)]
    best = Best(config.output / "best-head.safetensors")
    pages = bundle.pages(config.bundle)

    def validate(average: nn.Module, board: SummaryWriter, step: int) -> None:
        if pages:
            best.offer(
                average,
                validate_head(Networks(run_dense, as_function(average), vocabulary), pages, board, step),
            )

    trees = Trees(found, vocabulary, settings, config.seed)
    stage = Stage(
        "head",
        model,
        trees,
        lambda run, b: head_losses(run(b["features"], b["tokens"], b["links"], b["style"]), b),
        settings,
        validate,
    )
    head = fit(stage, config, hardware, progress)
    if hardware.leads:
        best.restore(head)
    return head, vocabulary
