"""Small inputs for batches, and what a run leaves behind."""

import json

from PIL import Image, ImageDraw


def screenshot(path, paragraphs=3):
    """A picture of as many paragraphs, far apart."""
    image = Image.new("RGB", (600, 150 * paragraphs), "white")
    for number in range(paragraphs):
        ImageDraw.Draw(image).text(
            (40, 150 * number + 40), ("Some words. " * 5 + "\n") * 3, "black", font_size=16
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return path


def screenshots(folder, count):
    return [screenshot(folder / f"shot{number:02}.png", number % 3 + 1) for number in range(count)]


def article(title):
    return f"<!doctype html><nav><a href=/>Home</a></nav><h1>{title}</h1><p>{'Some words. ' * 60}"


def manifest(folder):
    """The lines of the manifest by name. No name may be there twice."""
    lines = [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]
    assert len({line["name"] for line in lines}) == len(lines)
    return {line["name"]: line for line in lines}


def contents(folder):
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
