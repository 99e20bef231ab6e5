"""A whole training run: the dense network, then the node head on its maps, then the export."""

import logging
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter

from ..data.channels import PLANE_NAMES
from ..data.files import write_atomic
from ..data.parallel import Progress, no_progress
from ..model.columns import Columns
from ..model.declaration import Declaration, Thresholds
from ..model.dense import DenseNet
from ..model.export import as_function, export_weights, import_weights, recipe_of
from ..model.features import all_features
from ..model.head import NodeHead
from ..model.losses import dense_losses, head_losses
from ..model.maps import CELL, MAPS
from ..model.networks import Networks
from ..model.outputs import OUTPUTS
from ..model.runtime import DENSE_FILE, HEAD_FILE, load_networks, weights_folder
from .bundle import Bundle, prepare, readable
from .checkpoints import facts_of, load_checkpoint, save_checkpoint
from .config import Config, render_of
from .crops import Crops
from .hardware import Hardware
from .loop import Stage, fit
from .samples import Sample
from .thresholds import fit_thresholds
from .trees import Trees, common_tokens, trees_of
from .validation import predict, validate_dense, validate_head

_SETTLING = 0.04  # of the dense network's steps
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
        write_atomic(config.output / "recipe.json", config.model_dump_json(indent=1))
    hardware.wait_for_all()
    run = Run(config, hardware, progress)
    dense = run.train_dense()
    head = run.train_head(dense)
    folder = config.output / "weights"
    if hardware.leads:
        declaration = run.fit_decoder(dense, head)
        # Weights get passed around, so their recipe names no folder of the machine that made them.
        recipe = config.model_dump_json(
            include={"seed": True, "dense": True, "head": True, "data": {"renders"}}
        )
        export_weights(folder, dense, head, declaration, recipe)
        _log.info("Done. Use it with: pagecut segment --weights %s INPUT", folder)
    hardware.wait_for_all()
    return folder


class Run:
    """The stages of training, on one bundle."""

    def __init__(self, config: Config, hardware: Hardware, progress: Progress) -> None:
        self.config, self.hardware, self.progress = config, hardware, progress
        bundle, start = Bundle.load(config.bundle), load_networks(config.init)
        self.finer = set(bundle.finer)
        self.files = readable(config.bundle, bundle.train)
        self.validation = readable(
            config.bundle, [name for name in bundle.validation if name not in self.finer]
        )
        tokens = common_tokens(map(Sample.load, self.files), config.head.min_sites)
        self.declaration = Declaration(
            planes=list(PLANE_NAMES),
            maps=MAPS.widths,
            cell=CELL,
            features=all_features().widths,
            vocabulary=sorted(tokens.union(start.declaration.vocabulary if config.init else ())),
            outputs=OUTPUTS.widths,
            thresholds={
                kind: Thresholds(**thresholds.model_dump() | config.thresholds.get(kind, {}))
                for kind, thresholds in start.declaration.thresholds.items()
            },
        )
        if config.init and hardware.leads and not (config.output / "dense.safetensors").exists():
            with SummaryWriter(config.output / "tensorboard") as board:
                validate_head(start, self.validation, board, 0)
        torch.manual_seed(config.seed)

    def train_dense(self) -> nn.Module:
        config, settings = self.config, self.config.dense
        fresh = not config.init and not (config.output / "dense.safetensors").exists()
        model = DenseNet(settings.backbone, settings.width, settings.pretrained and fresh)
        model.freeze(settings.frozen)

        def validate(average: nn.Module, board: SummaryWriter, step: int) -> None:
            if self.validation:
                validate_dense(average, Crops(self.validation, settings, 0), board, step)

        def losses(run: Callable[..., Tensor], batch: dict[str, Tensor]) -> dict[str, Tensor]:
            return dense_losses(run(batch["planes"], batch["place"]), batch)

        pictured = {path: size for path, size in self.files.items() if render_of(path) != "text"}
        crops = Crops(pictured, settings, config.seed)
        stage = Stage(
            "dense", self._started(model, DENSE_FILE), self.declaration, crops, losses, settings, validate
        )
        dense = cast(DenseNet, fit(stage, config, self.hardware, self.progress))
        # A few more steps, with the batch norms as they will be on a user's page.
        if steps := round(_SETTLING * settings.steps):
            schedule = settings.model_copy(
                update={"steps": steps, "learning_rate": settings.learning_rate / 10}
            )
            crops = Crops(pictured, settings, config.seed + 1)
            stage = replace(
                stage, name="settled", model=dense.fix_statistics(), batches=crops, schedule=schedule
            )
            return fit(stage, config, self.hardware, self.progress)
        return dense

    def train_head(self, dense: nn.Module) -> nn.Module:
        config, settings, declaration = self.config, self.config.head, self.declaration
        model = NodeHead(declaration, settings.width, settings.layers, settings.members, settings.dropout)
        anchors = Columns(declaration.features)["anchors.distance"]
        best = config.output / "best-head.safetensors"

        def validate(average: nn.Module, board: SummaryWriter, step: int) -> None:
            score = validate_head(self.networks(dense, average), self.validation, board, step)
            if score >= float(facts_of(best).get("score", 0)):
                save_checkpoint(best, declaration, {"model": average}, score=score)

        def losses(run: Callable[..., Tensor], batch: dict[str, Tensor]) -> dict[str, Tensor]:
            features, tokens, links = (batch.pop(name) for name in ("features", "tokens", "links"))
            return head_losses(
                run(features, tokens.long(), links), batch | {"anchor_distance": features[:, anchors]}
            )

        trees = self.trees(self.networks(dense, model))
        stage = Stage("head", self._started(model, HEAD_FILE), declaration, trees, losses, settings, validate)
        head = fit(stage, config, self.hardware, self.progress)
        if self.hardware.leads and best.exists():
            load_checkpoint(best, declaration, {"model": head})
        return head

    def trees(self, networks: Networks) -> Trees:
        config, files, found = self.config, list(self.files), []
        mine = files[self.hardware.rank :: self.hardware.processes] or files
        for index, path in enumerate(self.progress(mine, "Pooling maps over nodes", len(mine))):
            sample = Sample.load(path)
            for view in range(config.head.views):
                random = np.random.default_rng([config.seed, index, view])
                trees = trees_of(sample, float(path.stem in self.finer), networks, config.head, random)
                # A page that is labelled by its main text teaches only with its DOM, which comes first.
                trees = islice(trees, 1) if render_of(path) == "text" else trees
                found += [(config.head.share(path), tree) for tree in trees]
        return Trees(found, self.declaration, config.head, config.seed)

    def fit_decoder(self, dense: nn.Module, head: nn.Module) -> Declaration:
        start, found = self.declaration.thresholds, predict(self.networks(dense, head), self.validation)
        thresholds = {kind: fit_thresholds(found[kind], start[kind]) for kind in start}
        return self.declaration.model_copy(update={"thresholds": thresholds})

    def _started(self, model: nn.Module, file: str) -> nn.Module:
        if self.config.init:
            import_weights(weights_folder(self.config.init) / file, model, self.declaration)
        return model

    def networks(self, dense: nn.Module, head: nn.Module) -> Networks:
        return Networks(as_function(dense), as_function(head), self.declaration)
