"""The error that pagecut raises for anything a user can put right."""

from pydantic import ValidationError


class PagecutError(Exception):
    """A failure whose message is one line that names the input and the cause."""


def first_problem(error: Exception) -> str:
    """The cause of a library's error, in one line."""
    if isinstance(error, ValidationError):
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        return f"{place}: {problem['msg']}" if place else problem["msg"]
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error).strip().partition("\n")[0] or type(error).__name__
