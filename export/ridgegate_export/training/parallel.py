"""Spreading a stage's work over the cores."""

import logging
import multiprocessing
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import cv2

from ridgegate_export.packaging import replace_file

T = TypeVar("T")

log = logging.getLogger(__name__)
_work: Callable[[int], Any]


def mapped(work: Callable[[int], T], count: int, name: str) -> list[T]:
    """work(0) to work(count - 1). Workers are forked, so `work` may hold any amount of data."""
    global _work
    _work = work
    results: list[T] = []
    cores = len(os.sched_getaffinity(0))
    with multiprocessing.get_context("fork").Pool(cores, initializer=_keep_to_one_thread) as pool:
        for result in pool.imap(_call, range(count), chunksize=4):
            results.append(result)
            if len(results) % max(1, count // 5) == 0:
                log.info("%s: %d of %d", name, len(results), count)
    return results


def remembered(path: Path, make: Callable[[], T]) -> T:
    """A stage's result, kept in the work folder so that training can resume after it."""
    if not path.exists():
        replace_file(path, pickle.dumps(make()))
    result: T = pickle.loads(path.read_bytes())
    return result


def _keep_to_one_thread() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    cv2.setNumThreads(0)


def _call(index: int) -> Any:
    return _work(index)
