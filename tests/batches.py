"""Small inputs for batches, and what a run leaves behind."""

import json

import numpy as np
from PIL import Image


def screenshot(path, bars=3):
    """A picture of as many black bars, far apart."""
    pixels = np.full((150 * bars, 600, 3), 255, np.uint8)
    for bar in range(bars):
        pixels[150 * bar + 40 : 150 * bar + 80, 40:560] = 0
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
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
