"""Small copies of pictures, for the page."""

from base64 import b64encode

import cv2

from ridgegate.arrays import Array

PREVIEW_PX = 640
THUMBNAIL_PX = 160


def jpeg(grey: Array, longest_px: int = PREVIEW_PX) -> bytes:
    factor = longest_px / max(grey.shape)
    if factor < 1:
        rows, columns = (max(1, round(n * factor)) for n in grey.shape)
        grey = cv2.resize(grey, (columns, rows), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes()


def thumbnail(grey: Array) -> str:
    """Part of the page itself, so that no picture has an address that outlives its child's turn."""
    return f"data:image/jpeg;base64,{b64encode(jpeg(grey, THUMBNAIL_PX)).decode()}"
