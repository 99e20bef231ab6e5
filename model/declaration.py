"""What a set of weights says of itself: its inputs and outputs, and how to decode them."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

Kind = Literal["dom", "ink"]  # of skeleton


class Thresholds(BaseModel):
    """The decoder's constants for one kind of skeleton. The first three are logits."""

    model_config = ConfigDict(extra="forbid")

    cohesion: float  # against cuts in running text
    reluctance: float  # against any cut
    finer: float  # for cuts between cards, in the finer style of labelling
    rise: float  # how far a node's split follows that of its surest descendant, from 0 to 1
    generosity: float = 0.6  # the quantile of the places for a block's side at which it is put
    slope: float  # Platt scaling of a block's score
    offset: float


class Declaration(BaseModel):
    """Each dict gives the names of an array's columns, in order, with their widths."""

    planes: list[str]  # that the dense network reads
    maps: dict[str, int]  # that it writes
    cell: int  # CSS pixels to one cell of the maps
    features: dict[str, int]  # that the node head reads
    vocabulary: list[int] = []  # sorted hashes of the tokens that it knows
    outputs: dict[str, int]
    thresholds: dict[Kind, Thresholds]

    @classmethod
    def of_version_1(cls, vocabulary: list[int]) -> Self:
        """For the weights, checkpoints and samples that were made before there were declarations."""
        declared = cls.model_validate_json(Path(__file__).with_name("version1.json").read_bytes())
        return declared.model_copy(update={"vocabulary": vocabulary})
