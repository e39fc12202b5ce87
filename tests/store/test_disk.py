from pathlib import Path

import pytest

from ridgegate.errors import StoreError
from ridgegate.store.disk import make_folder


def test_a_folder_that_another_process_makes_meanwhile_will_do(tmp_path, monkeypatch):
    def overtaken(folder, is_dir=Path.is_dir):
        found = is_dir(folder)
        if not found:
            folder.mkdir()
        return found

    with monkeypatch.context() as patch:
        patch.setattr(Path, "is_dir", overtaken)
        make_folder(tmp_path / "data")
    assert (tmp_path / "data").is_dir()


@pytest.mark.parametrize("folder", ["taken", "taken/data"])
def test_a_file_in_the_way_is_named(tmp_path, folder):
    (tmp_path / "taken").touch()
    with pytest.raises(StoreError, match="taken: a file, where a folder is needed"):
        make_folder(tmp_path / folder)
