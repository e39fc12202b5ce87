import subprocess
from dataclasses import replace

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from ridgegate import Gallery
from ridgegate.imaging.reading import Picture
from ridgegate.store.database import PAGE_BYTES


@pytest.fixture
def open_gallery(tmp_path):
    """Opens galleries by name, and closes them all afterwards."""
    opened = []

    def open_gallery(name="data", *arguments, **options):
        opened.append(Gallery(tmp_path / name, *arguments, **options))
        return opened[-1]

    yield open_gallery
    for gallery in opened:
        gallery.close()


@pytest.fixture
def gallery(open_gallery):
    return open_gallery()


@pytest.fixture(scope="session")
def marked(demo_prints):
    """A print whose file and template are made of one word, so that its traces can be sought."""

    def marked(word, length=3000):
        pattern, print_ = f"<{word}>".encode(), demo_prints["stranger"]
        cells = np.resize(np.frombuffer(pattern, np.uint8), (12, 12, 4))
        few = {name: getattr(print_.template, name)[:0] for name in ("minutiae", "descriptors")}
        picture = Picture(print_.picture.grey, None, pattern * (length // len(pattern)))
        return replace(
            print_, picture=picture, template=replace(print_.template, cells=cells, **few)
        )

    return marked


@pytest.fixture
def on_the_card(tmp_path_factory):
    """Every file of a gallery, by name. Reading them in this process would drop SQLite's locks."""

    def on_the_card(gallery):
        copy = tmp_path_factory.mktemp("card")
        subprocess.run(["cp", "-r", f"{gallery.folder}/.", copy], check=True)
        files = (file for file in copy.rglob("*") if file.is_file())
        return {str(file.relative_to(copy)): file.read_bytes() for file in files}

    return on_the_card


@pytest.fixture
def with_the_key(on_the_card):
    """Every page, decrypted without SQLite: also the free ones, and the write-ahead log's."""

    def with_the_key(gallery):
        files = on_the_card(gallery)
        main, log = files["gallery.db"], files.get("gallery.db-wal", b"")
        pages = [main[at : at + PAGE_BYTES] for at in range(0, len(main), PAGE_BYTES)]
        pages += [log[at : at + PAGE_BYTES] for at in range(32 + 24, len(log), PAGE_BYTES + 24)]
        plain = []
        for page in pages:  # each ends with its IV, 16 bytes, and its HMAC, 64
            cipher = Cipher(algorithms.AES(gallery.key.secret), modes.CBC(page[-80:-64]))
            plain.append(cipher.decryptor().update(page[:-80]))
        return b"".join(plain)

    return with_the_key
