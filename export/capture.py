"""The `capture` format: the page itself, from which `pagecut export` writes other formats later."""

from .selection import Selection


def files(selection: Selection, stem: str) -> dict[str, bytes]:
    return {f"{stem}.capture/{name}": content for name, content in selection.page.files().items()}
