"""The `pagecut` command. Command modules import their heavy parts when they run, so help is instant."""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import typer

from .console import say

app = typer.Typer(
    help="Cut a web page into the blocks that a person sees.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
# A module of this package that has a function `command` is the command of that name.
for _module in pkgutil.iter_modules([str(Path(__file__).parent)]):
    if _module.name != "main" and (
        _run := getattr(import_module(f".{_module.name}", __package__), "command", None)
    ):
        app.command(_module.name)(_run)


@app.callback()
def _commands() -> None:
    pass


def _print_help(words: list[str]) -> bool:
    """Print the help of the command that `words` name. Typer would load pydantic to parse the flag."""
    command: Any = typer.main.get_command(app)
    context = typer.Context(command, info_name="pagecut")
    for word in words:
        if not (command := getattr(command, "commands", {}).get(word)):
            return False
        context = typer.Context(command, context, word)
    typer.echo(context.get_help())
    return True


def main() -> None:
    if sys.argv[-1] == "--help" and _print_help(sys.argv[1:-1]):
        return
    try:
        app()
    except Exception as error:
        from ..data.errors import PagecutError, first_problem

        if isinstance(error, PagecutError):
            say(f"pagecut: {error}")
        elif isinstance(error, OSError):
            say(f"pagecut: {error.filename or 'error'}: {first_problem(error)}")
        else:
            raise
        sys.exit(1)
