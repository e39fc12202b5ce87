"""Keeping prints and keys out of core dumps."""

import resource
from contextlib import suppress
from pathlib import Path


def forbid_core_dumps() -> None:
    """Linux ignores the limit where dumps go to a program; the filter then leaves memory out."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
    with suppress(OSError):
        Path("/proc/self/coredump_filter").write_text("0")
