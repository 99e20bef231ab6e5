"""HAR files, as a browser's developer tools and Playwright export them. Their cookies are never used."""

import json
from base64 import b64decode
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from ..errors import PagecutError, first_problem
from .archives import Archive, ArchiveEntry
from .compression import unpacked
from .raw import check_size, is_html

MAX_HAR_BYTES = 500_000_000


class _Header(BaseModel):
    name: str
    value: object = ""


class _HarMessage(BaseModel):
    headers: list[_Header] = []

    def header(self, name: str) -> str:
        return next((str(header.value) for header in self.headers if header.name.lower() == name), "")


class _HarRequest(_HarMessage):
    url: str
    method: str = "GET"


class _HarBody(BaseModel):
    type: str | None = Field(None, alias="mimeType")
    text: str | None = None
    encoding: str | None = None


class _HarResponse(_HarMessage):
    status: int = 0
    content: _HarBody = _HarBody(mimeType=None)
    redirect: str | None = Field(None, alias="redirectURL")

    @property
    def content_type(self) -> str:
        return self.header("content-type") or self.content.type or ""


class _Exchange(BaseModel):
    request: _HarRequest
    response: _HarResponse
    resource_type: str | None = Field(None, alias="_resourceType")

    def is_page(self) -> bool:
        """Frames, and the HTML that scripts fetch, are parts of a page."""
        use = self.request.header("sec-fetch-dest") or self.resource_type or "document"
        shown = self.response.status in (200, 304) and self.request.method.upper() != "HEAD"
        web = self.request.url.lower().startswith("http")
        return use == "document" and shown and web and is_html(self.response.content_type)


class Har(Archive):
    def __init__(self, source: Path | bytes) -> None:
        super().__init__(source)
        try:
            self._entries = json.loads(unpacked(source, MAX_HAR_BYTES))["log"]["entries"]
            if not isinstance(self._entries, list):
                raise TypeError
        except (ValueError, RecursionError) as error:
            raise PagecutError(f"not a readable HAR file ({first_problem(error)})") from error
        except (KeyError, TypeError) as error:
            raise PagecutError("not a HAR file: it has no list at log.entries") from error

    def entries(self) -> Iterator[ArchiveEntry]:
        for position, stored in enumerate(self._entries):
            try:
                exchange = _Exchange.model_validate(stored)
            except ValidationError as error:
                yield ArchiveEntry(
                    position, error=f"entry {position + 1} is damaged ({first_problem(error)})"
                )
                continue
            response = exchange.response
            # The answer to a revalidation is stored with the cached body.
            status = (
                response.status if response.status not in (200, 304) else 200 if response.content.text else 0
            )
            location = response.redirect or response.header("location")
            yield ArchiveEntry(position, exchange.request.url, status, location, exchange.is_page())

    def read(self, position: int) -> tuple[str, bytes]:
        response = _Exchange.model_validate(self._entries[position]).response
        if not (text := response.content.text):
            raise PagecutError("the HAR file lacks this page's HTML; export it with content")
        check_size(len(text))
        if response.content.encoding != "base64":  # text is stored decoded, whatever its charset was
            return f"{response.content_type.partition(';')[0]}; charset=utf-8", text.encode(errors="replace")
        try:
            return response.content_type, b64decode("".join(text.split()), validate=True)
        except ValueError as error:
            raise PagecutError("its content is not valid base64") from error
