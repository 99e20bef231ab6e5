"""Unpacking files and HTTP bodies, within a bound, and never taking a part for the whole."""

import gzip
import sys
import zlib
from io import BytesIO
from pathlib import Path
from typing import IO, Any, cast

from ..errors import PagecutError
from . import raw

GZIP = b"\x1f\x8b\x08"
ACCEPT_ENCODING = "gzip, deflate, br, zstd"


def opened(source: Path | bytes) -> IO[bytes]:
    return source.open("rb") if isinstance(source, Path) else BytesIO(source)


def unpacked(source: Path | bytes, limit: int | None = None) -> bytes:
    """What a file holds, whether or not it is gzipped."""
    with opened(source) as file:
        content = raw.read_limited(file, limit)
    return decoded(content, "gzip", limit) if content.startswith(GZIP) else content


def decoded(body: bytes, codings: str, limit: int | None = None) -> bytes:
    """A body without the codings that its Content-Encoding lists."""
    names = [name for name in codings.lower().replace(",", " ").split() if name not in ("identity", "none")]
    if len(names) > 4:
        raise PagecutError("is compressed more than four times over")
    for name in reversed(names):
        if name.removeprefix("x-") not in _DECODERS:
            if body.lstrip().startswith(b"<"):  # some servers put their charset here
                continue
            raise PagecutError(f"is compressed with {name[:20]!r}, which pagecut cannot read")
        try:
            body = body and _DECODERS[name.removeprefix("x-")](body, (limit or raw.MAX_BYTES) + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise PagecutError(f"its {name} compression is damaged or cut short") from error
        raw.check_size(len(body), limit)
    return body


def _gzip(body: bytes, size: int) -> bytes:
    return gzip.GzipFile(fileobj=BytesIO(body)).read(size)


def _deflate(body: bytes, size: int) -> bytes:
    wrapped = body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0  # many servers leave zlib's header out
    stream = zlib.decompressobj(zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS)
    content = stream.decompress(body, size)
    if len(content) < size and not stream.eof:
        raise EOFError
    return content


def _brotli(body: bytes, size: int) -> bytes:
    import brotli

    stream = brotli.Decompressor()
    try:
        content = stream.process(body, output_buffer_limit=size)
    except brotli.error as error:
        raise OSError from error
    if len(content) < size and not stream.is_finished():
        raise EOFError
    return content


def _zstd(body: bytes, size: int) -> bytes:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        return cast(Any, zstd).ZstdFile(BytesIO(body)).read(size)
    except zstd.ZstdError as error:
        raise OSError from error


_DECODERS = {"gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
