"""`pagecut flatten`."""

from .scoring import File, Name, Output, deliver


def command(file: File, output: Output = None, name: Name = None) -> None:
    """Cut nested and overlapping segments into disjoint ones.

    Two points stay together only if just the same segments hold them. The result has the format of FILE.

    \b
      pagecut flatten hierarchy.json -o flat.json
    """
    from ..evaluation.files import Stored
    from ..evaluation.reshape import flatten

    stored = Stored.read(file, name)
    deliver(stored.dump({key: flatten(one) for key, one in stored.segmentations.items()}), output)
