"""Speed and memory through the public API, beside NBIS (nbis-py) in the same run, on one core."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from rich import print as show
from rich.table import Table

import ridgegate
from ridgegate.imaging.reading import Picture
from ridgegate.pipeline import Analysis
from ridgegate.store.impressions import Enrolment
from ridgegate_export.progress import tracked
from ridgegate_export.samples.folders import picture_paths

PRINTS = 120
GALLERY_SIZES = (1_000, 10_000, 100_000)
BATCH = 500
PROBES = 20

T = TypeVar("T")


def run_bench(data: Path) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    paths = picture_paths(data)
    paths = paths[:: max(1, len(paths) // PRINTS)]
    ours, theirs = list(map(ridgegate.analyze, paths)), list(map(_nbis(with_quality=False), paths))
    pairs = [(n, (7 * n + 11) % len(paths)) for n in range(len(paths))]
    bozorth_ms = _mean_ms(lambda pair: theirs[pair[0]].compare(theirs[pair[1]]), pairs)
    compare_ms = _mean_ms(lambda pair: ridgegate.compare(ours[pair[0]], ours[pair[1]]), pairs)
    table = Table("", "Ridgegate", "NBIS", title=f"{len(paths)} prints, one core")
    analyses_ms = (_median_ms(work, paths) for work in (ridgegate.analyze, _nbis(True)))
    table.add_row("file to template and quality", *(f"{ms:.1f} ms" for ms in analyses_ms))
    table.add_row("one comparison", f"{compare_ms:.2f} ms", f"{bozorth_ms:.2f} ms")
    with tempfile.TemporaryDirectory() as folder:
        for size in GALLERY_SIZES:
            _fill(Path(folder), ours, size)
            command = [sys.executable, "-m", __name__, folder, *map(str, paths[:PROBES])]
            figures = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
            table.add_row(f"lookup in {size:,}", figures.strip(), f"{bozorth_ms * size:,.0f} ms")
    table.caption = "The galleries repeat those prints. NBIS's lookup is its comparison multiplied."
    show(table)


def _fill(folder: Path, prints: Sequence[Analysis], size: int) -> None:
    """Without the pictures, which a lookup never reads and which would fill a small disk."""
    blank = Picture(np.zeros((1, 1), np.uint8))
    filler = cycle([replace(p, picture=blank) for p in prints[PROBES:] or prints])
    with ridgegate.Gallery(folder / "data", folder / "key") as gallery:
        numbers = range(len(gallery.impressions()), size)
        for start in tracked(numbers[::BATCH], f"Enrolling {size:,}"):
            batch = enumerate(islice(filler, min(BATCH, size - start)), start)
            gallery.enroll_many([Enrolment(str(n), p) for n, p in batch], force=True)


def _look_up(folder: Path, paths: Sequence[Path]) -> str:
    """Run in a process of its own, whose peak memory is then the gallery's."""
    probes = list(map(ridgegate.analyze, paths))
    start = time.perf_counter()
    with ridgegate.Gallery(folder / "data", folder / "key") as gallery:
        gallery.identify(probes[0], force=True)
        first_s = time.perf_counter() - start
        lookup_ms = _median_ms(lambda probe: gallery.identify(probe, force=True), probes)
    return f"{lookup_ms:.0f} ms; {first_s:.2f} s to open and search once; {_peak_mb():.0f} MB"


def _peak_mb() -> float:
    # Not getrusage: on Linux its peak is inherited from the parent.
    (line,) = (s for s in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in s)
    return int(line.split()[1]) * 1024 / 1e6


def _nbis(with_quality: bool) -> Callable[[Path], Any]:
    import nbis

    settings = nbis.NbisExtractorSettings(
        min_quality=0.0,
        get_center=False,
        check_fingerprint=False,
        compute_nfiq2=with_quality,
        ppi=None,
    )
    extractor = nbis.new_nbis_extractor(settings)

    def extract(path: Path) -> Any:
        try:
            return extractor.extract_minutiae(path.read_bytes())
        except nbis.NbisError:
            if not with_quality:
                raise
            return None  # NFIQ 2 refuses about one print in a hundred

    return extract


def _times_ms(work: Callable[[T], object], inputs: Sequence[T]) -> list[float]:
    times = []
    for item in inputs:
        start = time.perf_counter()
        work(item)
        times.append(1000 * (time.perf_counter() - start))
    return times


def _median_ms(work: Callable[[T], object], inputs: Sequence[T]) -> float:
    return statistics.median(_times_ms(work, inputs))


def _mean_ms(work: Callable[[T], object], inputs: Sequence[T]) -> float:
    return statistics.fmean(_times_ms(work, inputs))


if __name__ == "__main__":
    print(_look_up(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]]))
