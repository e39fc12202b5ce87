import numpy as np
import pytest
from studio import demo_print

from ridgegate.errors import ImageError
from ridgegate.imaging import wsq
from ridgegate.imaging.reading import read_picture

library = pytest.importorskip("_wsq")
GREY = demo_print("first")


def test_a_scanners_file_has_the_pixels_that_the_library_itself_gives(shared_data):
    file = shared_data / "photos" / "contact" / "left-index_1.wsq"
    pixels, width, height, _ = library.decompress(file.read_bytes())
    grey = read_picture(file).grey
    assert (grey.shape, grey.tobytes()) == ((height, width), pixels)


@pytest.mark.parametrize("shape", [(1, 1), (40, 300), (97, 131)])
def test_any_size_comes_back(shape):
    part = GREY[150 : 150 + shape[0], 10 : 10 + shape[1]]
    again = read_picture(wsq.encoded(part)).grey[: shape[0], : shape[1]]
    assert np.abs(again.astype(int) - part).mean() < 20


def test_a_remark_takes_the_place_of_the_resolution():
    content = wsq.encoded(GREY, "not 1:1")
    assert b"not 1:1" in content
    assert read_picture(content).tagged_ppi is None
    assert np.array_equal(read_picture(content).grey, read_picture(wsq.encoded(GREY)).grey)


@pytest.mark.parametrize("fault", ["import os; os.abort()", "while True: pass", "print('short')"])
def test_a_decoder_that_crashes_or_hangs_costs_only_its_file(fault, tmp_path, monkeypatch):
    content = wsq.encoded(GREY[:100, :100])
    (tmp_path / "child.py").write_text(fault)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(wsq, "_CHILD", tmp_path / "child.py")
    monkeypatch.setattr(wsq, "_START_UP_S", 0.3)
    with pytest.raises(ImageError, match="WSQ file is damaged"):
        read_picture(content)


def test_a_huge_frame_is_refused_before_the_decoder_sees_it(monkeypatch):
    content = bytearray(wsq.encoded(GREY))
    frame = content.index(b"\xff\xa2")
    content[frame + 6 : frame + 10] = b"\xff" * 4
    monkeypatch.delattr(wsq, "decoded")
    with pytest.raises(ImageError, match="65535x65535 is over the limit"):
        read_picture(bytes(content))


def test_without_the_library_the_way_to_it_is_named(monkeypatch):
    content = wsq.encoded(GREY)
    monkeypatch.setattr(wsq, "find_spec", lambda _: None)
    with pytest.raises(ImageError, match="pip install wsq"):
        read_picture(content)
