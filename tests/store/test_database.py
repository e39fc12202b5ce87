import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from ridgegate.errors import GalleryKeyError, StoreError, UsageError
from ridgegate.store.database import Database
from ridgegate.store.keys import create_key, key_path
from ridgegate.store.schema import FORMAT_VERSION


@pytest.fixture
def folder(tmp_path):
    Database(tmp_path / "data", None, create=True).close()
    return tmp_path / "data"


def test_the_key_is_made_once_and_for_its_owner_alone(folder, default_key):
    key = default_key.read_bytes()
    Database(folder.with_name("other"), None, create=True).close()
    assert default_key.read_bytes() == key
    assert stat.S_IMODE(default_key.stat().st_mode) == 0o600
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_an_argument_beats_the_environment_which_beats_the_default(default_key, monkeypatch):
    assert key_path() == default_key
    monkeypatch.setenv("RIDGEGATE_KEY_FILE", "from-environment")
    assert (key_path().name, key_path("given").name) == ("from-environment", "given")


def test_a_lost_key_is_not_replaced(folder, default_key):
    default_key.unlink()
    with pytest.raises(GalleryKeyError, match="cannot read the key"):
        Database(folder, None, create=True)
    assert not default_key.exists()


def test_a_wrong_key_is_named_and_changes_nothing(folder, tmp_path, capfd):
    before = (folder / "gallery.db").read_bytes()
    create_key(tmp_path / "wrong")
    (tmp_path / "text").write_text("hello")
    for name, cause in ("wrong", "is not the key of"), ("text", "is not a key"):
        with pytest.raises(GalleryKeyError, match=cause):
            Database(folder, tmp_path / name, create=True)
    assert (folder / "gallery.db").read_bytes() == before
    assert capfd.readouterr().err == ""


def test_the_key_may_not_lie_beside_the_data(tmp_path):
    with pytest.raises(UsageError, match="outside the data folder"):
        Database(tmp_path, tmp_path / "key", create=True)


def test_a_newer_format_is_refused(folder):
    database = Database(folder, None, create=False)
    with database.writing() as sql:
        assert sql.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)
        sql.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    database.close()
    with pytest.raises(StoreError, match="upgrade"):
        Database(folder, None, create=False)


def test_creators_at_the_same_moment_agree_on_one_key(tmp_path):
    def join(number):
        database = Database(tmp_path / "data", None, create=True)
        with database.writing() as sql:
            sql.execute("INSERT INTO settings VALUES (?1, ?1)", (str(number),))
            (count,) = sql.execute("SELECT count(*) FROM settings").fetchone()
        database.close()
        return count

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(join, range(6))) == [1, 2, 3, 4, 5, 6]
