"""Text from pixels: a bare screenshot's blocks as the nodes that the content reader takes."""

from importlib.util import find_spec

from ...errors import PagecutError


def installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnx")))


def require_ocr(source: str = "") -> None:
    if not installed():
        cause = "the text of a bare screenshot needs OCR: pip install 'pagecut[ocr]'"
        raise PagecutError(f"{source}: {cause}" if source else cause)
