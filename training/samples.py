"""One labelled render, reduced to what training needs, and the file that holds it."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from ..data.channels import View
from ..data.errors import PagecutError, first_problem
from ..data.files import write_atomic
from ..data.images import read_image
from ..data.page import Page
from ..data.segmentation import Segmentation
from ..data.tree import Tree
from ..model.columns import Columns
from ..model.declaration import Declaration
from ..model.features.markup import Markup
from ..model.targets import TrueBlocks
from ..model.trees.skeleton import Skeleton, dom_skeleton

SAMPLE_VERSION = 2
_WEBP_LIMIT = 16383  # pixels a side


class LabelledDom(NamedTuple):
    skeleton: Skeleton
    markup: Markup
    owner: np.ndarray  # [N] the true block of each node


@dataclass(frozen=True)
class Sample:
    site: str
    view: View
    truth: TrueBlocks
    dom: LabelledDom | None

    @classmethod
    def of(cls, site: str, page: Page, segmentation: Segmentation) -> Self:
        truth, owner = TrueBlocks.of(page, segmentation)
        dom = None
        if page.nodes is not None and (skeleton := dom_skeleton(page.nodes, page.scale)):
            owner = page.nodes.tree.gather(owner, np.maximum)[skeleton.inner]
            dom = LabelledDom(skeleton, Markup.of(page.nodes, skeleton, page.scale), owner)
        return cls(site, View.of(page), truth, dom)

    def save(self, path: Path) -> None:
        picture, archive = BytesIO(), BytesIO()
        kind = "WEBP" if max(self.view.edges.shape) <= _WEBP_LIMIT else "JPEG"
        Image.fromarray(self.view.image).save(picture, kind, quality=80, method=1)
        arrays = {
            "version": SAMPLE_VERSION,
            "site": self.site,
            "image": np.frombuffer(picture.getvalue(), np.uint8),
            "edges": self.view.edges,
            **{f"truth_{name}": values for name, values in vars(self.truth).items()},
        }
        if self.view.dom is not None:
            arrays["dom"] = self.view.dom
        if self.dom:
            skeleton, markup, arrays["owner"] = self.dom
            columns = Columns.of(markup.features)
            arrays |= {"parent": skeleton.tree.parent, "box": skeleton.box, "content": skeleton.content}
            arrays |= {"tokens": markup.tokens, "names": json.dumps(columns.widths)}
            arrays["features"] = columns.stack(markup.features, len(skeleton)).T.astype(np.float16, "C")
        np.savez_compressed(archive, **arrays)
        write_atomic(path, archive.getvalue())

    @classmethod
    def load(cls, path: Path, skeleton: bool = True) -> Self:
        """The dense network needs no `skeleton`, and loading is quicker without."""
        try:
            with np.load(path) as file:
                if file["version"] > SAMPLE_VERSION:
                    raise PagecutError(f"{path}: made by a newer pagecut; prepare the data again")
                view = View(read_image(file["image"].tobytes(), str(path)), file["edges"], file.get("dom"))
                truth = TrueBlocks(*(file[f"truth_{name}"] for name in TrueBlocks.__dataclass_fields__))
                return cls(
                    str(file["site"]), view, truth, _dom(file) if skeleton and "parent" in file else None
                )
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile, zlib.error) as error:
            raise PagecutError(f"{path}: not a readable sample ({first_problem(error)})") from error


def _dom(file: Mapping[str, np.ndarray]) -> LabelledDom:
    if "names" in file:
        widths = json.loads(str(file["names"]))
    else:
        declared = Declaration.of_version_1([]).features
        widths = {
            name.removeprefix("markup."): n for name, n in declared.items() if name.startswith("markup.")
        }
    markup = Markup(Columns(widths).split(file["features"].T.astype(np.float32)), file["tokens"])
    return LabelledDom(
        Skeleton(Tree(file["parent"]), file["box"], file["content"], "dom"), markup, file["owner"]
    )
