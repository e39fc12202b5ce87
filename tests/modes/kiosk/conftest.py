from contextlib import ExitStack, closing

import pytest
from ward import PINS, Kiosk

from ridgegate import Gallery


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(closing(Kiosk(tmp_path, **options)))


@pytest.fixture
def gallery(tmp_path):
    """The kiosk's own, opened a second time, with a supervisor and a nurse."""
    with Gallery(tmp_path / "unit") as gallery:
        for name, pin in PINS.items():
            gallery.staff.add(name, pin, name.lower())
        yield gallery


@pytest.fixture
def nurse(gallery, start):
    kiosk = start()
    kiosk.sign_in("Nurse")
    return kiosk


@pytest.fixture
def supervisor(gallery, start):
    kiosk = start()
    kiosk.sign_in("Supervisor")
    return kiosk


@pytest.fixture
def stick(tmp_path, monkeypatch):
    """Once made, this folder counts as a mounted USB stick."""
    folder = tmp_path / "media" / "sda1"
    monkeypatch.setattr("os.path.ismount", lambda path: path == folder)
    return folder
