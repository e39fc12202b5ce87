import shutil
import textwrap

import pytest

from ridgegate.errors import GalleryKeyError, PassphraseError, UsageError
from ridgegate.store import identity, keys
from ridgegate.store.identity import unit_identity
from ridgegate.store.keys import copy_key, create_key, read_key

PASSPHRASE = "crème brûlée for two"


@pytest.fixture(autouse=True)
def quick_passphrases(monkeypatch):
    monkeypatch.setattr(keys, "PASSPHRASE_COST", 2**10)


def test_a_passphrase_guards_a_key_that_may_then_lie_on_the_card(gallery, open_gallery):
    wrapped = gallery.folder / "key.wrapped"
    copy_key(gallery.key, wrapped, PASSPHRASE)
    assert gallery.key.secret.hex() not in wrapped.read_text()
    for passphrase, cause in (None, "needs its"), ("not the passphrase", "is not the"):
        with pytest.raises(PassphraseError, match=cause):
            read_key(wrapped, passphrase)
    typed_otherwise = PASSPHRASE.replace("è", "e\u0300")
    assert open_gallery("data", read_key(wrapped, typed_otherwise)).key.secret == gallery.key.secret


def test_a_short_passphrase_is_refused(tmp_path):
    with pytest.raises(UsageError, match="at least 12"):
        create_key(tmp_path / "key", "short")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_recovery_copy_can_be_typed_back_from_paper(gallery, tmp_path, encoding):
    typed = "-".join(textwrap.wrap(gallery.key.secret.hex().upper(), 8)).replace("-", " \r\n", 2)
    (tmp_path / "typed.txt").write_text(typed, encoding)
    assert read_key(tmp_path / "typed.txt").secret == gallery.key.secret


def test_a_copy_replaces_no_key(gallery, tmp_path):
    create_key(tmp_path / "other")
    with pytest.raises(GalleryKeyError, match="never replaced"):
        copy_key(gallery.key, tmp_path / "other")
    assert read_key(tmp_path / "other").secret != gallery.key.secret


def test_the_stick_can_be_pulled(open_gallery, tmp_path, demo_prints):
    gallery = open_gallery("data", tmp_path / "stick" / "key")
    shutil.rmtree(tmp_path / "stick")
    gallery.enroll("Ann", demo_prints["first"])
    gallery.erase("Ann")
    assert gallery.custody.verify().problems == ()  # this opens the database again


def test_a_unit_keeps_its_identity_and_a_cloned_card_takes_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(identity, "BOARD_SERIAL", serial := tmp_path / "serial-number")
    serial.write_bytes(b"10000000aaaaaaaa\0")
    first = unit_identity(tmp_path / "data")
    assert unit_identity(tmp_path / "data") == first != unit_identity(tmp_path / "other")
    serial.write_bytes(b"10000000bbbbbbbb\0")
    assert unit_identity(tmp_path / "data").unit != first.unit
