"""Working through many pictures on every core, in order, with progress shown."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[tuple[Item, float]]
) -> Iterator[Result]:
    """Each item comes with its share of the memory; those in hand never add up to more than 1."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    least_share = 1 / (2 * (cores or 1))
    pending: deque[tuple[Future[Result], float]] = deque()
    with ThreadPoolExecutor(cores) as pool:
        for item, share in items:
            share = max(share, least_share)
            while pending and share + sum(taken for _, taken in pending) > 1:
                yield pending.popleft()[0].result()
            pending.append((pool.submit(work, item), share))
        while pending:
            yield pending.popleft()[0].result()


def with_progress(items: Sequence[Item]) -> Iterator[Item]:
    """A bar on standard error, if that is a terminal. Results scroll by above it."""
    if len(items) < 2 or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    with Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as progress:
        yield from progress.track(items)
