"""What extraction gives for one page."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from ..data.content.metadata import Metadata
from ..data.errors import PagecutError
from ..data.json_lines import json_lines
from ..export.selection import CHUNK_SIZE
from .content import MainContent


@dataclass(eq=False)
class Extraction:
    """A page's main content, and how it was found. A page that failed has only an `error`."""

    source: str  # the input as it was named; for a page of a WARC file, that file
    name: str = ""  # a file stem that no other page of the batch has
    url: str = ""
    title: str = ""
    site: str = ""
    path: Literal["rule", "network"] | None = None
    rule: int | None = None  # the number of the rule that was applied
    reason: str = ""  # why the page went to the network
    warnings: list[str] = field(default_factory=list)
    error: str = ""
    content: MainContent | None = field(default=None, repr=False)
    chunk_size: int = field(default=CHUNK_SIZE, repr=False)

    @cached_property
    def text(self) -> str:
        return self._content.text()

    @cached_property
    def markdown(self) -> str:
        return self._content.markdown()

    @cached_property
    def chunks(self) -> list[dict[str, Any]]:
        """The records of `pagecut extract -f chunks`."""
        return [
            self.facts | chunk for chunk in self._content.chunks(self.url or self.source, self.chunk_size)
        ]

    @cached_property
    def metadata(self) -> Metadata:
        return self.content.metadata() if self.content else Metadata()

    def render(self, format: str) -> str:
        return json_lines(self.chunks) if format == "chunks" else getattr(self, format)

    @property
    def facts(self) -> dict[str, Any]:
        """The fields that open every record."""
        names = ("source", "url", "title", "site", "path", "rule", "reason", "warnings", "error")
        return (
            {"schema": 1}
            | {name: getattr(self, name) for name in names}
            | {"metadata": self.metadata.model_dump()}
        )

    @property
    def _content(self) -> MainContent:
        if self.content is None:
            raise PagecutError(self.error)
        return self.content
