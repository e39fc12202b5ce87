"""QR codes in a picture."""

from dataclasses import dataclass

import cv2

from ridgegate.arrays import Array
from ridgegate.imaging.targets import shrunk

SEARCH_PIXELS = 1.4e6


@dataclass(frozen=True, eq=False)
class QrCode:
    text: str
    outline_px: Array


def qr_codes(grey: Array) -> list[QrCode]:
    small, divisor = shrunk(grey, SEARCH_PIXELS)
    try:
        found, texts, outlines, _ = cv2.QRCodeDetectorAruco().detectAndDecodeMulti(small)
    except (cv2.error, UnicodeDecodeError):  # a degenerate outline; a code that holds no text
        return []
    pairs = zip(texts, outlines, strict=True) if found else ()
    return [QrCode(text, outline * divisor) for text, outline in pairs if text]
