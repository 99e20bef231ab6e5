"""The arguments of every command that reads a training recipe."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from .console import show_log

Recipe = Annotated[
    str,
    typer.Argument(
        metavar="CONFIG",
        help="A TOML file, or a recipe that comes with pagecut: shipped, large, finetune, webis.",
    ),
]
Overrides = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[KEY=VALUE]...", help="Changes to the recipe, such as dense.steps=500.", show_default=False
    ),
]


@contextmanager
def training_extra() -> Iterator[None]:
    """Run the training code inside this, to get its messages and a clear word on a missing library."""
    show_log()
    try:
        yield
    except ModuleNotFoundError as error:
        from ..data.errors import PagecutError

        raise PagecutError(
            f"training needs {error.name}; in pagecut's folder, run: pip install '.[train]'"
        ) from error
