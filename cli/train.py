"""`pagecut train`."""

from .console import progress
from .recipe import Overrides, Recipe, training_extra


def command(recipe: Recipe, overrides: Overrides = None) -> None:
    """Train the network on labelled pages, on a GPU if there is one.

    Run the same command again to resume. The weights end up in OUTPUT/weights, for `segment --weights`.

    \b
      pagecut train finetune data.train=my-pages output=runs/mine
      torchrun --nproc-per-node 4 --no-python pagecut train large data.train=my-pages
    """
    with training_extra():
        from ..training.config import Config

        config = Config.load(recipe, overrides or ())
        from ..training.run import train

        train(config, progress)
