"""Names for the columns of an array."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any, Self, TypeVar

import numpy as np

Named = dict[str, np.ndarray]  # each [N] or [N, width]
Array = TypeVar("Array", bound=Any)  # of numpy or torch


class Columns(dict[str, slice]):
    """Where each name's columns lie, given their widths in order."""

    def __init__(self, widths: Mapping[str, int]) -> None:
        ends = accumulate(widths.values())
        super().__init__(
            {name: slice(end - widths[name], end) for name, end in zip(widths, ends, strict=True)}
        )
        self.widths, self.count = dict(widths), sum(widths.values())

    @classmethod
    def of(cls, named: Named) -> Self:
        return cls({name: values[0].size for name, values in named.items()})

    @property
    def labels(self) -> list[tuple[str, int]]:
        return [(name, index) for name, width in self.widths.items() for index in range(width)]

    def under(self, *prefixes: str) -> np.ndarray:
        """[count] the columns whose names start with one of `prefixes`."""
        return np.repeat([name.startswith(prefixes) for name in self], list(self.widths.values()))

    def stack(self, named: Named, rows: int) -> np.ndarray:
        """[rows, count] float32, with zeros for what `named` lacks."""
        array = np.zeros((rows, self.count), np.float32)
        for name in self.keys() & named.keys():
            array[:, self[name]] = named[name].reshape(rows, -1)
        return array

    def split(self, array: Array) -> dict[str, Array]:
        """The parts of the last axis. A single column loses that axis."""
        return {name: array[..., at.start if self.widths[name] == 1 else at] for name, at in self.items()}


def prefixed(prefix: str, named: Named) -> Named:
    return {f"{prefix}.{name}": values for name, values in named.items()}
