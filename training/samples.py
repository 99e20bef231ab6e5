"""One labelled render, reduced to what training needs, and the file that holds it."""

import zipfile
import zlib
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from ..data.channels import View
from ..data.errors import PagecutError, first_problem
from ..data.files import write_atomic
from ..data.images import read_image
from ..data.page import Page
from ..data.segmentation import Segmentation
from ..data.tree import Tree
from ..model.features.markup import markup_features, markup_tokens
from ..model.targets import Truth
from ..model.trees.skeleton import Skeleton, dom_skeleton

SAMPLE_VERSION = 1
_WEBP_LIMIT = 16383  # pixels a side


@dataclass(frozen=True)
class Markup:
    """A sample's DOM, as the node head reads it."""

    skeleton: Skeleton
    features: np.ndarray  # [N, MARKUP_FEATURES]
    tokens: np.ndarray  # [T, 2] node and hash
    owner: np.ndarray  # [N] the true block of each node


@dataclass(frozen=True)
class Sample:
    site: str
    view: View
    truth: Truth
    markup: Markup | None

    @classmethod
    def of(cls, site: str, page: Page, segmentation: Segmentation) -> Self:
        truth, owner = Truth.of(page, segmentation)
        markup = None
        if page.nodes is not None and (skeleton := dom_skeleton(page.nodes, page.scale)):
            features = markup_features(page.nodes, skeleton, page.scale)
            owner = page.nodes.tree.gather(owner, np.maximum)[skeleton.inner]
            markup = Markup(skeleton, features, markup_tokens(page.nodes, skeleton), owner)
        return cls(site, View.of(page), truth, markup)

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
        if markup := self.markup:
            skeleton = markup.skeleton
            arrays |= {"parent": skeleton.tree.parent, "box": skeleton.box, "content": skeleton.content}
            arrays |= {"features": markup.features.T.astype(np.float16, "C"), "tokens": markup.tokens}
            arrays["owner"] = markup.owner
        np.savez_compressed(archive, **arrays)
        write_atomic(path, archive.getvalue())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path) as file:
                if file["version"] != SAMPLE_VERSION:
                    raise PagecutError(f"{path}: made by another version of pagecut; prepare the data again")
                view = View(read_image(file["image"].tobytes(), str(path)), file["edges"], file.get("dom"))
                truth = Truth(*(file[f"truth_{name}"] for name in Truth.__dataclass_fields__))
                markup = None
                if "parent" in file:
                    skeleton = Skeleton(Tree(file["parent"]), file["box"], file["content"])
                    markup = Markup(skeleton, file["features"].T, file["tokens"], file["owner"])
                return cls(str(file["site"]), view, truth, markup)
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile, zlib.error) as error:
            raise PagecutError(f"{path}: not a readable sample ({first_problem(error)})") from error
