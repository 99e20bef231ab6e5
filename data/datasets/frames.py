"""What surrounds a page in a screenshot as people take it, drawn at random: a browser, a phone, a desktop."""

import colorsys
import random
import string
from collections.abc import Callable
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..segmentation import Box

Colour = tuple[int, ...]
_PHONE = 600  # CSS pixels; a narrower screen is a phone's


class Frame:
    """Bars, a scroll bar and a desktop for a screen of about `width` CSS pixels. `insets` is their depth."""

    def __init__(self, width: int, seed: int, desktop: bool | None = None) -> None:
        self.random = rng = random.Random(seed)
        self.phone, hue = width < _PHONE, rng.random()
        dark, tint = rng.random() < 0.35, rng.choice([0, 0, 0, 0.15, 0.35, rng.random()])
        light = rng.uniform(0.1, 0.3) if dark else rng.uniform(0.86, 1)
        self.face = _colour(hue, light, tint)
        self.strip = _colour(hue, light - rng.uniform(-0.03, 0.2 if not dark else 0.1), tint)
        self.strip = (
            _colour(rng.random(), rng.uniform(0.1, 0.7), rng.random()) if rng.random() < 0.2 else self.strip
        )
        self.field = _colour(hue, light + rng.choice([-1, 1]) * rng.uniform(0.03, 0.12), tint)
        self.ink = _colour(hue, rng.uniform(0.7, 1) if dark else rng.uniform(0, 0.45), 0)
        self.above, self.below = self._phone_bars() if self.phone else self._browser_bars()
        self.scroll_bar = rng.randint(10, 17) if not self.phone and rng.random() < 0.55 else 0
        if (
            not self.phone and desktop is None and rng.random() < 0.06
        ):  # the page alone, but for its scroll bar
            self.above, self.below, self.scroll_bar = [], [], 15
        self.margins = [0, 0, 0, 0]
        if not self.phone and (rng.random() < 0.25 if desktop is None else desktop):
            self.margins = [
                rng.choice([0, rng.randint(4, most), rng.randint(20, most)]) for most in (160, 90, 160, 90)
            ]
        own = 0, sum(size for _, size in self.above), self.scroll_bar, sum(size for _, size in self.below)
        left, top, right, bottom = (a + b for a, b in zip(self.margins, own, strict=True))
        self.insets: Box = left, top, right, bottom

    def around(self, screen: np.ndarray) -> np.ndarray:
        """`screen` [height, width, 3] inside the frame."""
        (height, width), (left, top, right, bottom) = screen.shape[:2], self.insets
        picture = Image.new("RGB", (left + width + right, top + height + bottom), self.face)
        self.pen = ImageDraw.Draw(picture)
        start, stop, y = left, left + width + self.scroll_bar, self.margins[1]
        if any(self.margins):
            self._desktop(picture, (start, y, stop, picture.height - self.margins[3]))
        for bars, y in ((self.above, self.margins[1]), (self.below, top + height)):
            for draw, size in bars:
                self.pen.rectangle((start, y, stop - 1, y + size - 1), self.face)
                draw((start, y, stop, y + size))
                y += size
        if self.above and self.random.random() < 0.7:
            self.pen.line((start, top - 1, stop - 1, top - 1), _mix(self.face, self.ink, 0.25))
        if self.scroll_bar:
            self._scroll_bar((left + width, top, stop, top + height))
        picture.paste(Image.fromarray(screen), (left, top))
        return np.asarray(picture)

    def _browser_bars(self) -> tuple[list[tuple[Callable[[Box], None], int]], ...]:
        rng = self.random
        bars = [(self._tabs, rng.randint(28, 46)), (self._toolbar, rng.randint(34, 54))]
        bars = rng.choices([bars, bars[::-1], bars[1:]], [8, 1, 1])[0]
        if rng.random() < 0.2:
            bars.insert(0, (rng.choice([self._title, self._bookmarks]), rng.randint(20, 36)))
        if rng.random() < 0.3:
            bars.append((self._bookmarks, rng.randint(24, 34)))
        if rng.random() < 0.08:
            bars.append((self._message, rng.randint(36, 56)))
        return bars, [(self._message, rng.randint(20, 26))] * (rng.random() < 0.05)

    def _phone_bars(self) -> tuple[list[tuple[Callable[[Box], None], int]], ...]:
        rng = self.random
        above, below = [(self._status, rng.randint(20, 56))], []
        if rng.random() < 0.9:
            (above if rng.random() < 0.6 else below).append((self._toolbar, rng.randint(44, 60)))
        below += [(self._buttons, rng.randint(40, 52))] * (rng.random() < 0.6)
        return above, below + [(self._home, rng.randint(16, 34))] * (rng.random() < 0.6)

    def _tabs(self, box: Box) -> None:
        (left, top, right, bottom), rng = box, self.random
        self.pen.rectangle((left, top, right - 1, bottom - 1), self.strip)
        ink, y = self._ink_on(self.strip), (top + bottom) // 2 + 2
        x, count = self._window_buttons(box, ink), rng.choice([1, 1, 1, 2, 3, 4, rng.randint(5, 16)])
        width, active = min(rng.randint(170, 250), (right - x - 160) // count), rng.randrange(count)
        gap, radius, size, filled = (
            rng.choice([0, 0, 4]),
            rng.randint(0, 10),
            rng.randint(11, 14),
            rng.random() < 0.3,
        )
        for tab in range(count if width > 30 else 0):
            if tab == active or filled:
                shape = (x, top + 5, x + width - 3, bottom - gap - 1)
                fill = self.face if tab == active else _mix(self.face, self.strip, 0.6)
                self.pen.rounded_rectangle(shape, radius, fill, corners=(True, True, gap > 0, gap > 0))
            else:
                self.pen.line((x + width, y - 8, x + width, y + 8), _mix(self.strip, ink, 0.4))
            own, inset = self.ink if tab == active else ink, rng.choice([32, 32, 32, 12])
            if inset > 12:
                self._icon(x + 17, y, self._any_colour())
            self._words(x + inset, y, rng.uniform(0.3, 1) * (width - 60), own, size)
            self._text(x + width - 22, y, "x", own, 14)
            x += width
        self._text(x + 12, y, "+", ink, 20)

    def _toolbar(self, box: Box) -> None:
        (left, top, right, bottom), rng = box, self.random
        y, step, half = (
            (top + bottom) // 2,
            rng.randint(28, 40),
            min(rng.randint(12, 19), (bottom - top) // 2 - 3),
        )
        before, after = (
            (rng.randint(0, 1), rng.randint(0, 2)) if self.phone else (rng.randint(2, 5), rng.randint(0, 7))
        )
        for index in range(before):
            self._icon(left + 20 + index * step, y, self.ink, index if not self.phone else None)
        for index in range(after):
            self._icon(right - 20 - index * step, y, self.ink if rng.random() < 0.75 else self._any_colour())
        slack = 0 if self.phone else rng.choice([0, 0, rng.randint(0, (right - left) // 4)])
        start, stop = left + 12 + before * step + slack, right - 12 - after * step - slack
        if stop - start > 120:
            outline = _mix(self.field, self.ink, 0.3) if rng.random() < 0.3 else None
            radius = rng.choice([half, half, rng.randint(0, 10)])
            self.pen.rounded_rectangle((start, y - half, stop, y + half), radius, self.field, outline)
            host = f"{rng.choice(['', 'www.', 'https://', 'https://www.', 'file:///'])}{self._word()}{self._word()}.com"
            address = "/".join([host, *(self._word() for _ in range(rng.randint(0, 9)))])[
                : (stop - start) // 9 - 6
            ]
            x = (start + stop) // 2 - 4 * len(address) if rng.random() < 0.2 else start + 38
            if rng.random() < 0.8:
                self._icon(x - 20, y, self.ink)
            self._text(x, y, address, self.ink, rng.randint(13, 16))
            for index in range(rng.randint(0, 2)):
                self._icon(stop - 20 - 28 * index, y, self.ink)

    def _bookmarks(self, box: Box) -> None:
        (left, top, right, bottom), rng = box, self.random
        x, y, icons = left + 12, (top + bottom) // 2, rng.random() < 0.8
        for _ in range(rng.randint(2, 16)):
            if x < right - 160:
                if icons:
                    self._icon(x + 8, y, self._any_colour())
                x = self._words(x + 22 * icons, y, rng.randint(25, 110), self.ink, 12) + 16

    def _title(self, box: Box) -> None:
        left, top, right, bottom = box
        self.pen.rectangle((left, top, right - 1, bottom - 1), self.strip)
        x = self.random.choice(
            [self._window_buttons(box, self._ink_on(self.strip)), (left + right) // 2 - 120]
        )
        self._words(x, (top + bottom) // 2, self.random.randint(100, 360), self._ink_on(self.strip), 13)

    def _message(self, box: Box) -> None:
        left, top, right, bottom = box
        self.pen.line((left, top, right - 1, top), _mix(self.face, self.ink, 0.2))
        self._words(
            left + 16, (top + bottom) // 2, (right - left) * self.random.uniform(0.2, 0.6), self.ink, 13
        )
        self._icon(right - 22, (top + bottom) // 2, self.ink)

    def _status(self, box: Box) -> None:
        (left, top, right, bottom), rng = box, self.random
        back = rng.choice([self.face, self.face, self.strip, (0, 0, 0)])
        self.pen.rectangle((left, top, right - 1, bottom - 1), back)
        ink, y, middle = self._ink_on(back), (top + bottom) // 2, (left + right) // 2
        time = f"{rng.randint(1, 23)}:{rng.randint(10, 59)}"
        self._text(rng.choice([left + 16, left + 44, middle - 16]), y, time, ink, rng.randint(12, 17))
        x = right - rng.randint(10, 34)
        self.pen.rounded_rectangle((x - 23, y - 5, x, y + 5), 3, ink)
        self.pen.pieslice((x - 50, y - 6, x - 26, y + 18), 225, 315, ink)
        for bar in range(4):
            self.pen.rectangle((x - 72 + 5 * bar, y + 2 - 2 * bar, x - 70 + 5 * bar, y + 5), ink)
        if bottom - top > 44 and rng.random() < 0.4:
            self.pen.rounded_rectangle((middle - 60, y - 17, middle + 60, y + 17), 17, (0, 0, 0))

    def _buttons(self, box: Box) -> None:
        (left, top, right, bottom), count = box, self.random.choice([3, 5, 5])
        colour = self.random.choice([self.ink, (10, 122, 255)])
        for index in range(count):
            self._icon(left + (2 * index + 1) * (right - left) // (2 * count), (top + bottom) // 2, colour)

    def _home(self, box: Box) -> None:
        x, y = (box[0] + box[2]) // 2, box[3] - 10
        self.pen.rounded_rectangle((x - 64, y - 2, x + 64, y + 2), 2, self._ink_on(self.face))

    def _scroll_bar(self, box: Box) -> None:
        (left, top, right, bottom), rng = box, self.random
        track = (rng.choice([241, 252, 250, 230, 44]),) * 3
        self.pen.rectangle((left, top, right - 1, bottom - 1), track)
        length, inset = (bottom - top) * rng.uniform(0.04, 0.7), rng.randint(1, 3)
        y = top + 16 + rng.choice([0, rng.random()]) * max(bottom - top - length - 32, 0)
        thumb = _mix(track, self._ink_on(track), rng.uniform(0.2, 0.55))
        self.pen.rounded_rectangle(
            (left + inset, y, right - 1 - inset, y + length), rng.choice([0, 4]), thumb
        )
        for tip, base in ((top + 5, top + 11), (bottom - 6, bottom - 12)) if rng.random() < 0.6 else ():
            self.pen.polygon([((left + right) // 2, tip), (left + 3, base), (right - 4, base)], thumb)

    def _desktop(self, picture: Image.Image, window: Box) -> None:
        rng, (width, height), side = self.random, picture.size, self.random.choice([1, 1, 2, 3, 8, 40])
        base, noise = (
            np.array(rng.choice([self._any_colour(), (0, 0, 0)])),
            np.random.default_rng(rng.getrandbits(32)),
        )
        wallpaper = (
            (base + noise.normal(0, rng.uniform(10, 60), (side, side, 3))).clip(0, 255).astype(np.uint8)
        )
        picture.paste(Image.fromarray(wallpaper).resize(picture.size, Image.Resampling.BILINEAR))
        for y in range(50, height - 60, 76)[: rng.randint(0, 9) * (window[0] > 50)]:
            self.pen.rounded_rectangle((12, y, 52, y + 40), 8, self._any_colour())
            self._words(8, y + 52, 44, (255, 255, 255), 11)
        if window[1] >= 26 and rng.random() < 0.6:
            self.pen.rectangle((0, 0, width, 25), self.strip)
            self._words(16, 13, rng.randint(60, 400), self._ink_on(self.strip), 13)
            self._words(width - 170, 13, 150, self._ink_on(self.strip), 13)
        if height - window[3] >= 40 and rng.random() < 0.7:
            start = rng.choice([0, width // 3])
            self.pen.rectangle(
                (rng.choice([0, start]), height - 40, width, height), rng.choice([self.strip, (32,) * 3])
            )
            for x in range(start + 10, width - 100, 46)[: rng.randint(3, 14)]:
                self.pen.rounded_rectangle((x, height - 33, x + 26, height - 7), 6, self._any_colour())
        self.pen.rectangle((window[0] - 1, window[1] - 1, window[2], window[3]), (rng.randint(20, 160),) * 3)

    def _window_buttons(self, box: Box, ink: Colour) -> int:
        """Draws them, and returns where the bar's content starts."""
        (left, top, right, bottom), style = box, self.random.random()
        y = (top + bottom) // 2
        if style < 0.4:
            for index, colour in enumerate(((255, 95, 87), (254, 188, 46), (40, 200, 64))):
                self.pen.circle((left + 20 + 20 * index, y), 6, colour)
            return left + 84
        for index in range(3 * (style < 0.8)):
            self._icon(right - 22 - 42 * index, y, ink)
        if self.random.random() < 0.5:
            self._icon(left + 20, y, ink)
            return left + 42
        return left + 8

    def _icon(self, x: int, y: int, colour: Colour, shape: int | None = None) -> None:
        """Shapes 0 to 2 are back, forward and reload."""
        shape, r = self.random.randrange(8) if shape is None else shape, self.random.randint(5, 8)
        if shape < 2:
            tip = x + (2 * shape - 1) * r
            self.pen.line([(x, y - r), (tip, y), (x, y + r), (tip, y), (2 * x - tip, y)], colour, 2)
        elif shape == 2:
            self.pen.arc((x - r, y - r, x + r, y + r), 20, 330, colour, 2)
        elif shape == 3:
            self.pen.rounded_rectangle((x - r, y - r, x + r, y + r), 2, None, colour, 2)
        elif shape < 6:
            for row in (-5, 0, 5):
                self.pen.line(
                    (x - (r if shape == 4 else 1), y + row, x + (r if shape == 4 else 1), y + row), colour, 2
                )
        else:
            self.pen.regular_polygon((x, y, r + 1), self.random.choice([4, 5, 12]), 0, colour)

    def _words(self, x: int, y: int, length: float, colour: Colour, size: int) -> int:
        """Draws about `length` pixels of them, and returns where they end."""
        text = " ".join(self._word() for _ in range(int(length) // 12 + 1))[
            : max(int(length / size * 1.9), 0)
        ]
        return self._text(x, y, text.title(), colour, size)

    def _text(self, x: int, y: int, text: str, colour: Colour, size: int) -> int:
        self.pen.text((x, y), text, colour, _font(size), "lm")
        return x + round(_font(size).getlength(text))

    def _word(self) -> str:
        return "".join(self.random.choices(string.ascii_lowercase + "aeeiost", k=self.random.randint(2, 8)))

    def _any_colour(self) -> Colour:
        return _colour(self.random.random(), self.random.uniform(0.2, 0.7), self.random.random())

    @staticmethod
    def _ink_on(back: Colour) -> Colour:
        return (235,) * 3 if sum(back) < 400 else (40,) * 3


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _colour(hue: float, lightness: float, saturation: float) -> Colour:
    return tuple(
        round(255 * part) for part in colorsys.hls_to_rgb(hue, min(max(lightness, 0), 1), saturation)
    )


def _mix(first: Colour, second: Colour, share: float) -> Colour:
    return tuple(round(a + share * (b - a)) for a, b in zip(first, second, strict=True))
