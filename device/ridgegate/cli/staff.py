"""Commands that manage a kiosk's staff, also when its last supervisor has lost their PIN."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer
from typer import Argument, Option

from ridgegate.cli.keys import opened_gallery
from ridgegate.cli.options import Data, Json, Key
from ridgegate.cli.output import Output
from ridgegate.text import printable

app = typer.Typer(no_args_is_help=True, help="Manage who may sign in at a kiosk.")

Name = Annotated[str, Argument(metavar="NAME")]


@app.command()
def add(
    name: Name,
    data: Data,
    supervisor: Annotated[bool, Option("--supervisor", help="Instead of a nurse.")] = False,
    key: Key = None,
) -> None:
    """Add a nurse or a supervisor. The PIN is asked for, or read from standard input."""
    with opened_gallery(data, key, create=True) as gallery:
        added = gallery.staff.add(name, _new_pin(), "supervisor" if supervisor else "nurse")
    print(printable(f"added {added.name}, {added.role}"))


@app.command("list")
def list_staff(data: Data, key: Key = None, as_json: Json = False) -> None:
    """List the staff, with the references that stand for them in the custody record."""
    with Output(as_json) as output, opened_gallery(data, key) as gallery:
        for member in gallery.staff.all():
            output.result(asdict(member), f"{member.name}  {member.role}  {member.reference}")


@app.command()
def remove(name: Name, data: Data, key: Key = None) -> None:
    """End somebody's access."""
    with opened_gallery(data, key) as gallery:
        gallery.staff.remove(name)
    print(printable(f"removed {name}"))


@app.command()
def pin(name: Name, data: Data, key: Key = None) -> None:
    """Give somebody a new PIN, which also ends a lock-out."""
    with opened_gallery(data, key) as gallery:
        gallery.staff.set_pin(name, _new_pin())
    print(printable(f"changed the PIN of {name}"))


def _new_pin() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().strip()
    return str(typer.prompt("New PIN", hide_input=True, confirmation_prompt=True, err=True))
