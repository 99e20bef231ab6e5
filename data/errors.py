"""The error that pagecut raises for anything a user can put right."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError


class PagecutError(Exception):
    """A failure whose message is one line that names the input and the cause."""


class KeywordError(PagecutError, TypeError):
    """An option that the function does not take."""


def split_keywords(given: Mapping[str, Any], *kinds: type) -> list[Any]:
    """The keywords of each of some TypedDicts. One that belongs to none of them is an error."""
    known = [name for kind in kinds for name in kind.__annotations__]
    if unknown := [name for name in given if name not in known]:
        raise KeywordError(f"no option is called {unknown[0]!r}; choose from {', '.join(sorted(known))}")
    return [{name: given[name] for name in given if name in kind.__annotations__} for kind in kinds]


def first_problem(error: Exception) -> str:
    """The cause of a library's error, in one line."""
    if isinstance(error, ValidationError):
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        return f"{place}: {problem['msg']}" if place else problem["msg"]
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error).strip().partition("\n")[0] or type(error).__name__
