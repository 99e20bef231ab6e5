"""MHTML files: finding the page among their parts."""

import codecs
import re
from collections.abc import Iterator
from email.message import Message
from email.parser import BytesHeaderParser
from typing import cast

from ..errors import PagecutError
from .raw import is_html

_HEAD = 16_384  # bytes of headers that are read
_MAX_DEPTH = 3  # of parts within parts


def is_as_chromium_wants(start: bytes) -> bool:
    """Whether a file that starts so needs no `normalised`."""
    clean = start[:1].isalpha() and start.partition(b"\n")[0].endswith(b"\r")
    return clean and not _parameter(_headers(start), "start")


def normalised(content: bytes) -> bytes:
    """The archive as Chromium wants it: nothing before it, CRLF line ends, and the `start` part first."""
    content = content.removeprefix(codecs.BOM_UTF8).lstrip()
    if not content.partition(b"\n")[0].endswith(b"\r"):
        content = re.sub(rb"\r?\n", b"\r\n", content)
    headers = _headers(content)
    if not (start := _parameter(headers, "start")):
        return content
    boundary = _boundary(headers)
    preamble, *parts = content.split(boundary)
    for index, part in enumerate(parts):
        own = _headers(part.partition(b"\n")[2])
        if start in (str(own[name]).strip("<> \t\r\n") for name in ("content-id", "content-location")):
            if index == len(parts) - 1:
                raise PagecutError("this MHTML file is cut short")
            return boundary.join([preamble, part, *parts[:index], *parts[index + 1 :]])
    raise PagecutError("this MHTML file lacks the part that it names as its start")


def page_of(content: bytes) -> tuple[str, bytes]:
    """The content type and the HTML of a normalised archive's page."""
    if not (part := next(_html_parts(content, _MAX_DEPTH), None)):
        raise PagecutError("this MHTML file holds no page")
    message = BytesHeaderParser().parsebytes(part)
    return str(message["content-type"]), cast(bytes, message.get_payload(decode=True))


def _html_parts(part: bytes, depth: int) -> Iterator[bytes]:
    """`email` would parse every picture line by line, and takes quadratic time on nested parts."""
    headers = _headers(part)
    if is_html(headers.get_content_type()):
        yield part
    elif depth and headers.get_content_maintype() == "multipart":
        children = [child.partition(b"\n")[2] for child in part.split(_boundary(headers))[1:]]
        for number, child in enumerate(children, 1):
            for found in _html_parts(child, depth - 1):
                if number == len(children):  # no boundary follows it
                    raise PagecutError("this MHTML file is cut short")
                yield found


def _boundary(headers: Message) -> bytes:
    return b"\r\n--" + _parameter(headers, "boundary").encode(errors="replace")


def _headers(content: bytes) -> Message:
    return BytesHeaderParser().parsebytes(content[:_HEAD].partition(b"\r\n\r\n")[0])


def _parameter(headers: Message, name: str) -> str:
    found = re.search(
        rf';\s*{name}\s*=\s*(?:"([^"]*)"|([^;\s]+))', str(headers["content-type"]), re.IGNORECASE
    )
    value = (found[1] or found[2] or "") if found else ""
    return value.strip("<> ") if name == "start" else value
