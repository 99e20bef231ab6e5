"""What is scored: saved predictions, or a method that runs on each page."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from ..data.datasets.labels import LABELS_FILE, Labels
from ..data.errors import PagecutError
from ..data.page import Page
from ..data.segmentation import Segmentation
from ..inference.methods import METHODS, load_method
from .files import Stored
from .truth import TruePage, Truth

Contender = Callable[[Truth, TruePage], Segmentation]
# Names of methods, in a list or with commas between, or functions by label.
Methods = str | Iterable[str] | Mapping[str, Callable[[Page], Segmentation]]

_METHOD = re.compile(r"(?P<name>[\w-]+)(@(?P<granularity>0?\.\d+|0|1(\.0*)?))?(?P<bare>:screenshot)?")


def contenders(
    saved: Iterable[Path] = (),
    methods: Methods = (),
    pattern: str | None = None,
    weights: str | Path | None = None,
    device: str = "cpu",
) -> dict[str, Contender]:
    """By label: the `saved` predictions, then `methods`, of which `all` is every one."""
    found: dict[str, Contender] = {str(path): Saved(path, pattern) for path in saved}
    if isinstance(methods, Mapping):
        return found | {label: partial(_called, function) for label, function in methods.items()}
    names = methods if isinstance(methods, str) else ",".join(methods)
    for given in filter(None, map(str.strip, names.split(","))):
        for method in (METHODS[0], f"{METHODS[0]}:screenshot", *METHODS[1:]) if given == "all" else [given]:
            # A folder is often named after the method that filled it.
            label = f"{method} (run)" if isinstance(found.get(method), Saved) else method
            found[label] = running(method, weights, device)
    return found


def _called(function: Callable[[Page], Segmentation], _: Truth, example: TruePage) -> Segmentation:
    return function(example.page())


def running(method: str, weights: str | Path | None = None, device: str = "cpu") -> Contender:
    """`NAME`, then `@GRANULARITY` if not 0.5, then `:screenshot` to hide the DOM from it."""
    if not (parts := _METHOD.fullmatch(method)):
        raise PagecutError(
            f"{method!r} is not a method such as vips, vips@0.7 (0 to 1) or network:screenshot"
        )
    segment, granularity = load_method(parts["name"], weights, device), float(parts["granularity"] or 0.5)

    def run(_: Truth, example: TruePage) -> Segmentation:
        page = example.page()
        return segment(replace(page, nodes=None) if parts["bare"] else page, granularity)

    return run


class Saved:
    """One file, or a folder with a file for each page.

    A page's file is `<name>.json`, `<name>.webis.json`, `<name>/labels.json` or the only JSON file in
    `<name>/`, or else the one whose source or id names the page's folder.
    """

    def __init__(self, path: Path, pattern: str | None = None) -> None:
        if not path.exists():
            raise PagecutError(f"{path}: no such file or folder")
        self.path, self.pattern = path, pattern

    def __call__(self, truth: Truth, example: TruePage) -> Segmentation:
        file = self._file(truth)
        if file.name == LABELS_FILE:
            return Labels.load(file.parent).on(example.page())
        return Stored.read(file, self.pattern).only("--name")

    def _file(self, truth: Truth) -> Path:
        if self.path.is_file():
            return self.path
        named = [self.path / (truth.name + end) for end in (".json", ".webis.json", f"/{LABELS_FILE}")]
        if self.path.resolve().name == truth.name:
            named.append(self.path / LABELS_FILE)
        if file := next(filter(Path.is_file, named), None):
            return file
        # `segment -o` calls every `<site>/page.mhtml` some kind of `page`.
        wanted = Path(truth.name).parts
        files = [
            file for file, origins in self._origins if any(at[-len(wanted) :] == wanted for at in origins)
        ]
        files = sorted((self.path / truth.name).glob("*.json")) or files
        files = [file for file in files if not file.name.endswith(".webis.json")] or files
        if len(files) > 1:
            raise PagecutError(f"{self.path}: both {files[0].name} and {files[1].name} are of {truth.name}")
        if not files:
            raise PagecutError(f"{named[0]}: no such file")
        return files[0]

    @cached_property
    def _origins(self) -> list[tuple[Path, list[tuple[str, ...]]]]:
        """Each segmentation file, with the steps of the path it was made from and of that path's folder."""
        found = []
        for file in sorted(self.path.glob("*.json")):
            with suppress(PagecutError):  # a manifest, or another format's file
                stored = Stored.read(file)
                origin = Path(stored.page_id or stored.origin)
                found.append((file, [origin.parts, origin.parent.parts]))
        return found
