"""A picture as the bytes of a file."""

import io

from PIL import Image

from ridgegate.imaging.reading import Picture


def file_bytes(picture: Picture) -> bytes:
    """The untouched original, or a lossless PNG of a picture that never was a file."""
    if picture.original is not None:
        return picture.original
    file = io.BytesIO()
    tag = (picture.tagged_ppi, picture.tagged_ppi) if picture.tagged_ppi else None
    Image.fromarray(picture.grey).save(file, "PNG", dpi=tag, compress_level=1)
    return file.getvalue()
