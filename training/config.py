"""A training recipe: one validated TOML file, saved with the weights that it makes."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from ..data.errors import PagecutError, first_problem

RECIPES = Path(__file__).parent.parent / "configs"

Render = Literal["plain", "wide", "narrow", "unstyled", "screen"]


def render_of(sample: Path) -> str:
    """A bundle's file is named `<page>-<render>-<digest>-<version>.npz`."""
    return sample.stem.split("-")[-3]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Data(_Section):
    train: list[Path] = []  # labelled folders, Webis folders, COCO files or Label Studio exports
    finer: list[Path] = []  # more of those, whose blocks are what granularity 0.75 should give
    main_texts: list[Path] = []  # pages whose main text is known, from which the head learns
    teacher: str | None = None  # the weights that find the other blocks of those; by default the shipped ones
    validation: list[Path] = []  # without these, `holdout` of the training sites validate
    holdout: float = Field(default=0.1, ge=0, lt=1)
    captures: Path | None = None  # capture folders named as the annotated images, which add their DOM
    folds: Path | None = None  # a Webis folds file; `fold` validates and the others train
    fold: int = 0
    renders: list[Render] = Field(default=["plain"], min_length=1)
    sampled: dict[Render, float] = {}  # the share of pages that get a render, where not all do
    bundle: Path | None = None  # default: "bundle" in the output folder


class Schedule(_Section):
    steps: int = Field(ge=0)
    batch: PositiveInt
    learning_rate: PositiveFloat
    weight_decay: float = Field(default=0.05, ge=0)
    average: float = Field(default=0.99, ge=0, lt=1)  # decay of the moving average of the weights
    shares: dict[
        Render | Literal["text"], PositiveFloat
    ] = {}  # how often a render is drawn, where that is not 1
    save_every: PositiveInt = 100
    validate_every: PositiveInt = 1000

    def share(self, sample: Path) -> float:
        return self.shares.get(render_of(sample), 1)  # pyright: ignore[reportArgumentType, reportCallIssue]


class Dense(Schedule):
    backbone: str = "mobilenetv4_conv_small.e2400_r224_in1k"
    pretrained: bool = True
    width: PositiveInt = 96
    crop: int = Field(default=384, gt=0, multiple_of=32)  # height, in pixels of the quarter-size page
    drop_dom: float = Field(default=0.65, ge=0, le=1)  # how often the DOM channels are hidden
    screens: float = Field(default=0.3, ge=0, le=1)  # the share of batches that show single screens
    frozen: int = Field(default=0, ge=0, le=4)  # levels of the backbone that stay as they start


class Head(Schedule):
    width: PositiveInt = 64
    layers: PositiveInt = 3
    members: PositiveInt = 1  # heads trained side by side, whose outputs are averaged
    dropout: float = Field(default=0.2, ge=0, lt=1)
    noise: float = Field(default=0.2, ge=0)  # added to each feature, in its standard deviations
    drop_maps: float = Field(default=0.5, ge=0, le=1)  # how often a DOM is shown without the dense maps
    min_sites: PositiveInt = 6  # a word joins the vocabulary when this many sites use it
    views: PositiveInt = 1  # passes of the dense network over each sample, each changed at random
    screens: int = Field(default=1, ge=0)  # single screens of a sample in each pass


class Config(_Section):
    output: Path
    init: str | None = None  # weights to start from: "shipped", or the weights folder of an earlier run
    seed: int = 0
    device: str = "auto"
    workers: int | None = Field(default=None, ge=0)  # default: the cores that the network does not need
    compile: bool = False
    data: Data
    dense: Dense
    head: Head
    thresholds: dict[Literal["dom", "ink"], dict[str, float]] = {}  # of the decoder, before they are fitted

    @property
    def bundle(self) -> Path:
        return self.data.bundle or self.output / "bundle"

    def shaped_as(self, recipe: dict[str, Any]) -> Self:
        """This config with the architecture of the `recipe` that some weights carry."""
        shapes = {"dense": ("backbone", "width"), "head": ("width", "layers", "members")}
        stages = {
            stage: getattr(self, stage).model_copy(update={name: recipe[stage][name] for name in names})
            for stage, names in shapes.items()
        }
        return self.model_copy(update=stages)

    @classmethod
    def load(cls, recipe: str | Path, overrides: Sequence[str] = ()) -> Self:
        """Read a file, or one of pagecut's recipes by its name, and apply `key.path=value` overrides."""
        path = Path(recipe)
        if not path.is_file():
            path = RECIPES / f"{path.stem}.toml" if path.parent.name in ("", "configs") else path
        if not path.is_file():
            names = ", ".join(sorted(file.stem for file in RECIPES.glob("*.toml")))
            raise PagecutError(f"{recipe}: no such recipe; name a TOML file or one of {names}")
        try:
            settings = tomllib.loads(path.read_text("utf-8-sig"))
            for override in overrides:
                _override(settings, override)
            return cls.model_validate(settings)
        except (tomllib.TOMLDecodeError, UnicodeError, ValidationError) as error:
            raise PagecutError(f"{recipe}: {first_problem(error)}") from error


def _override(settings: dict[str, Any], override: str) -> None:
    key, equals, text = override.partition("=")
    if not equals:
        raise PagecutError(f"{override}: an override is written key=value, as in dense.steps=500")
    *sections, name = key.split(".")
    for section in sections:
        settings = settings.setdefault(section, {})
        if not isinstance(settings, dict):
            raise PagecutError(f"{override}: {section} is a value, not a section")
    if (
        sections == ["data"]
        and name in ("train", "finer", "main_texts", "validation", "renders")
        and not text.startswith("[")
    ):
        settings[name] = [item for item in text.split(",") if item]
    elif text.startswith("["):
        settings[name] = tomllib.loads(f"value = {text}")["value"]
    else:
        settings[name] = text  # validation makes it a number or a flag where one is due
