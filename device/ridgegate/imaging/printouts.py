"""Pages to print: the calibration target with scale cards, and a QR card."""

import io

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ridgegate.arrays import Array
from ridgegate.imaging import targets
from ridgegate.imaging.plane import MM_PER_INCH

PX_PER_MM = 20
PAGE_MM = (210, 279)  # fits both A4 and Letter, so that neither is scaled
CHECK_LINE_MM = 100
QR_MM = 40


def target_page() -> Image.Image:
    page = _page()
    _write(page, (27, 18), "Ridgegate calibration target. Print at 100 %, on matt paper.", 4.5)
    size = tuple(_px(n * targets.SQUARE_MM) for n in targets.TARGET_SQUARES)
    page.paste(Image.fromarray(targets.TARGET.generateImage(size)), (_px(27), _px(32)))
    draw = ImageDraw.Draw(page)
    draw.line([_px(27), _px(156), _px(27 + CHECK_LINE_MM), _px(156)], 0, 5)
    for x_mm in 27, 27 + CHECK_LINE_MM:
        draw.line([_px(x_mm), _px(153), _px(x_mm), _px(159)], 0, 3)
    _write(page, (27, 161), f"This line must measure {CHECK_LINE_MM} mm.", 4.5)
    _write(page, (27, 180), "Scale cards. Cut one out, and lay it flat around the mark.", 4.5)
    for x_mm in 27, 82, 137:
        page.paste(scale_card(), (_px(x_mm), _px(192)))
    return page


def scale_card() -> Image.Image:
    """With a millimetre rule inside each arm, for the people who look at the photo."""
    margin = targets.CARD_MARGIN_MM
    card = Image.new("L", (_px(targets.CARD_ARM_MM + margin) + 1,) * 2, 255)
    draw = ImageDraw.Draw(card)
    draw.polygon([_px(n + margin) for n in targets.card_outline_mm().ravel()], outline=0)
    for number, (across, down) in targets.CARD_MARKERS.items():
        marker = targets.CARD_CODES.generateImageMarker(number, _px(targets.MARKER_MM))
        left, top = (_px(margin + n * targets.MARKER_PITCH_MM) for n in (across, down))
        card.paste(Image.fromarray(marker), (left, top))
    inner_mm = margin + targets.CARD_WIDTH_MM
    for mm in range(1, int(targets.CARD_ARM_MM - targets.CARD_WIDTH_MM) + 1):
        at, end = _px(inner_mm + mm), _px(inner_mm)
        start = end - _px(2.6 if mm % 10 == 0 else 1.9 if mm % 5 == 0 else 1.1)
        draw.line([at, start, at, end], 0, 3)
        draw.line([start, at, end, at], 0, 3)
    _write(card, (inner_mm - 4.2, inner_mm - 3.2), "mm", 2)
    return card


def qr_page(text: str, captions: list[str]) -> Image.Image:
    page = _page()
    page.paste(Image.fromarray(qr_code(text, _px(QR_MM))), (_px(25), _px(25)))
    for number, caption in enumerate(captions):
        _write(page, (27, 28 + QR_MM + 6 * number), caption, 4)
    return page


def qr_code(text: str, side_px: int) -> Array:
    modules = cv2.QRCodeEncoder.create().encode(text)
    return cv2.resize(modules, (side_px, side_px), interpolation=cv2.INTER_NEAREST)


def pdf_bytes(page: Image.Image) -> bytes:
    file = io.BytesIO()
    bilevel = Image.fromarray(np.asarray(page) > 127)  # Pillow would store grey as JPEG
    bilevel.save(file, "PDF", resolution=PX_PER_MM * MM_PER_INCH)
    return file.getvalue()


def _page() -> Image.Image:
    return Image.new("L", (_px(PAGE_MM[0]), _px(PAGE_MM[1])), 255)


def _write(page: Image.Image, at_mm: tuple[float, float], text: str, size_mm: float) -> None:
    spelt = text.encode("ascii", "backslashreplace").decode()
    font = ImageFont.load_default(_px(size_mm))
    ImageDraw.Draw(page).text((_px(at_mm[0]), _px(at_mm[1])), spelt, 0, font)


def _px(mm: float) -> int:
    return round(mm * PX_PER_MM)
