import struct
import tracemalloc

import pytest

from ridgegate.errors import ImageError
from ridgegate.imaging import reading
from ridgegate.imaging.limits import Limits, memory_bytes

ZERO_2_W = Limits.for_memory(416 * 2**20)
LAPTOP = Limits.for_memory(8 * 2**30)
PHONE_PHOTO, TENPRINT_CARD, CAMERA_FRAME = (16320, 12240), (8000, 8000), (4608, 2592)


@pytest.mark.parametrize("size", [PHONE_PHOTO, TENPRINT_CARD])
def test_what_users_bring_fits_unless_the_memory_is_small(size):
    LAPTOP.check_size(*size)
    ZERO_2_W.check_size(*CAMERA_FRAME)
    with pytest.raises(ImageError, match="21 megapixels that this machine's memory sets"):
        ZERO_2_W.check_size(*size)


def test_a_services_own_limit_counts(tmp_path):
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/cgroup").write_text("0::/system.slice/ridgegate.service\n")
    group = tmp_path / "sys/fs/cgroup/system.slice/ridgegate.service"
    group.mkdir(parents=True)
    (group / "memory.max").write_text("max\n")
    assert memory_bytes(tmp_path) > 300_000_000
    (group.parent / "memory.max").write_text("300000000\n")
    assert memory_bytes(tmp_path) == 300_000_000


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("head", "size_bytes", "cause"),
    [
        (b"P5 16000 16000 255\n", 256_000_019, "over the limit of 210 megapixels"),
        (b"P5 1 9000000 255\n", 9_000_017, "65535 pixels a side"),
        (b"P5 100 100 255\n", 901_000_000, "over the limit of 900 MB"),
        (struct.pack(">I8s", 24, b"ftypisom"), 800_000_000, "not a readable"),
    ],
)
def test_a_large_file_is_refused_without_being_read(head, size_bytes, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "limits", lambda: LAPTOP)
    with (tmp_path / "large").open("wb") as file:
        file.write(head)
        file.truncate(size_bytes)
    tracemalloc.start()
    try:
        with pytest.raises(ImageError, match=cause):
            reading.read_picture(tmp_path / "large")
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
