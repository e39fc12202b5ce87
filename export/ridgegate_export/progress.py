"""Progress bars, on standard error so that results can be piped."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import track

Item = TypeVar("Item")

console = Console(stderr=True)


def tracked(items: Sequence[Item], description: str) -> Iterable[Item]:
    return track(items, escape(description), console=console, refresh_per_second=2)
