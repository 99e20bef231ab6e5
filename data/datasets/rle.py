"""COCO's run-length code: the lengths of alternate runs of 0 and 1, down each column in turn."""


def pack(runs: list[int]) -> str:
    """The runs as COCO's string: differences from the run before last, five bits a character."""
    characters = []
    for index, run in enumerate(runs):
        value = run - runs[index - 2] if index > 2 else run
        while not -16 <= value < 16:
            characters.append(chr(48 + 32 + (value & 31)))
            value >>= 5
        characters.append(chr(48 + (value & 31)))
    return "".join(characters)


def unpack(text: str) -> list[int]:
    runs: list[int] = []
    value = shift = 0
    for code in (ord(character) - 48 for character in text):
        value, shift = value | (code & 31) << shift, shift + 5
        if not code & 32:
            value -= (code & 16) << (shift - 4)  # the top bit is the sign
            runs.append(value + runs[-2] if len(runs) > 2 else value)
            value = shift = 0
    return runs
