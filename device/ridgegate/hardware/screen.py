"""What a status display says, and how it is drawn on a small panel."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from PIL import Image, ImageDraw, ImageFont

from ridgegate.errors import HardwareError
from ridgegate.text import printable

Tone = Literal["good", "bad", "unsure", "neutral"]
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

_BANNER_COLOURS: dict[Tone, str] = {
    "good": "#3ddc84",
    "bad": "#ff6b5e",
    "unsure": "#ffc933",
    "neutral": "#d8dee6",
}
_BITMAP_TEXT_PX = 11  # at this size, on one bit, an outline font runs its words together
_BITMAP_PITCH_PX = 10


@dataclass(frozen=True)
class Screen:
    """The headline carries the verdict by itself; the tone's colour only repeats it."""

    headline: str
    lines: tuple[str, ...] = ()
    tone: Tone = "neutral"


def draw_screen(
    screen: Screen, size: tuple[int, int], mode: str, font_file: Path | None = None
) -> list[Image.Image]:
    """One page, or several to show in turn. `mode` is Pillow's: "1" for an OLED, else "RGB"."""
    image = Image.new(mode, size)
    draw = ImageDraw.Draw(image)
    width, height = size
    margin, banner = width // 40, min(height // 3, width // 4)
    room = width - 2 * margin

    colour = "white" if mode == "1" else _BANNER_COLOURS[screen.tone]
    draw.rectangle((0, 0, width, banner - 1), colour)
    for headline_px in range(banner * 7 // 8, _BITMAP_TEXT_PX, -1):
        font = _font(font_file, headline_px)
        if draw.textlength(screen.headline, font) <= room:
            break
    draw.text((width / 2, banner / 2), screen.headline, "black", font, anchor="mm")

    top = banner + height // 50
    # Spelt out where the font lacks them, or two different IDs would show as the same boxes.
    encoding = "utf-8" if font_file else "ascii"
    lines = [printable(line).encode(encoding, "backslashreplace").decode() for line in screen.lines]
    for text_px in (max(_BITMAP_TEXT_PX, min(size) // share) for share in (10, 12)):
        font = _font(font_file, text_px)
        pitch = text_px * 11 // 10 if isinstance(font, ImageFont.FreeTypeFont) else _BITMAP_PITCH_PX
        paragraphs = [_wrapped(line, draw, font, room) for line in lines]
        pages = _paged(paragraphs, (height - top) // pitch)
        if len(pages) == 1:
            break
    images = [image.copy() for _ in pages]
    for page, rows in zip(images, pages, strict=True):
        for number, row in enumerate(rows):
            ImageDraw.Draw(page).text((margin, top + number * pitch), row, "white", font)
    return images


def _paged(paragraphs: list[list[str]], rows_a_page: int) -> list[list[str]]:
    """A paragraph is split only if it is longer than a page."""
    pages: list[list[str]] = [[]]
    for rows in paragraphs:
        for start in range(0, len(rows), rows_a_page):
            part = rows[start : start + rows_a_page]
            if len(pages[-1]) + len(part) > rows_a_page:
                pages.append([])
            pages[-1] += part
    return pages


def _wrapped(line: str, draw: ImageDraw.ImageDraw, font: Font, room_px: int) -> list[str]:
    """Broken at spaces, and inside a word only if it is wider than the panel."""
    rows = [""]
    for character in line:
        rows[-1] += character
        if draw.textlength(rows[-1].rstrip(), font) > room_px:
            head, space, tail = rows[-1].rpartition(" ")
            rows[-1:] = [head, tail] if space else [tail[:-1], character]
    return rows


@cache
def _font(file: Path | None, size_px: int) -> Font:
    if file is None:
        small = size_px <= _BITMAP_TEXT_PX
        return ImageFont.load_default_imagefont() if small else ImageFont.load_default(size_px)
    try:
        return ImageFont.truetype(file, size_px)
    except OSError as error:
        raise HardwareError(f"cannot read the font {file}: {error}") from error
