"""Commands that make and copy the gallery's key, and how all commands unlock it."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from ridgegate.cli.options import Key, OptionalData
from ridgegate.cli.output import complain
from ridgegate.errors import GalleryKeyError, PassphraseError, UsageError
from ridgegate.text import printable

if TYPE_CHECKING:
    from ridgegate.models import Models
    from ridgegate.store import keys
    from ridgegate.store.gallery import Gallery

PASSPHRASE_VARIABLE = "RIDGEGATE_PASSPHRASE_FILE"

app = typer.Typer(no_args_is_help=True, help="Make the gallery's key, and copies of it.")

Protect = Annotated[bool, Option("--passphrase", help="Protect the new file with a passphrase.")]


def opened_gallery(
    data: Path, key: Path | None, models: Models | None = None, create: bool = False
) -> Gallery:
    from ridgegate.store.database import has_gallery
    from ridgegate.store.gallery import Gallery
    from ridgegate.store.keys import key_path

    new = create and not has_gallery(data)
    try:
        gallery = Gallery(data, key, models=models, create=create)
    except PassphraseError:
        gallery = Gallery(data, unlocked(key), models=models, create=create)
    if new:  # a mistyped --data would otherwise split the subjects unnoticed
        complain(f"made a new gallery in {data}. Keep a copy of its key, {key_path(key)}")
    return gallery


def unlocked(key: Path | None) -> keys.Key:
    from ridgegate.store.keys import key_path, read_key

    try:
        return read_key(key)
    except PassphraseError:
        return read_key(key, _passphrase(f"Passphrase of {key_path(key)}"))


@app.command()
def create(
    key: Key = None,
    recovery: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a copy, with no passphrase, here.")
    ] = None,
    protect: Protect = False,
    data: OptionalData = None,
) -> None:
    """Make a key, unless there is one; with --data, also its empty gallery."""
    from ridgegate.store import keys, owner
    from ridgegate.store.database import check_key_place, has_gallery
    from ridgegate.store.gallery import Gallery

    path = keys.key_path(key)
    for plain in filter(None, (recovery, None if protect else path)):
        if data and not plain.exists():
            check_key_place(plain, data)
    if path.exists():
        secret, done = unlocked(path), "kept"
        if protect and not secret.wrapped:
            raise UsageError(f"{path} exists without a passphrase: `key copy` can give it one")
    elif data and (has_gallery(data) or owner.has_owner(data)):
        raise GalleryKeyError(f"{data} has its key already, and {path} is missing")
    else:
        passphrase = _passphrase("New passphrase", new=True) if protect else None
        keys.create_key(path, passphrase)
        secret, done = keys.read_key(path, passphrase), "made"
    print(printable(f"{done} {path}"))
    if recovery and not (recovery.exists() and keys.read_key(recovery).secret == secret.secret):
        keys.copy_key(secret, recovery)
        print(printable(f"made {recovery}: keep it away from the unit"))
    if data:
        Gallery(data, secret).close()


@app.command()
def copy(
    to: Annotated[Path, Argument(metavar="FILE", help="The new file.")],
    key: Key = None,
    protect: Protect = False,
) -> None:
    """Copy the key: for recovery, for another stick, or under a new passphrase."""
    from ridgegate.store.keys import copy_key

    copy_key(unlocked(key), to, _passphrase("New passphrase", new=True) if protect else None)
    print(printable(f"made {to}"))


def _passphrase(prompt: str, new: bool = False) -> str:
    """Never from an argument or a variable, which other users can see."""
    if file := os.environ.get(PASSPHRASE_VARIABLE):
        try:
            return Path(file).read_text("utf-8-sig").rstrip("\r\n")
        except (OSError, UnicodeError) as error:
            raise PassphraseError(f"cannot read the passphrase in {file}: {error}") from error
    if not sys.stdin.isatty():
        raise PassphraseError(f"a passphrase is needed: use a terminal, or {PASSPHRASE_VARIABLE}")
    return str(typer.prompt(prompt, hide_input=True, confirmation_prompt=new, err=True))
