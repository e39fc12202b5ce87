"""From the paths on a command line to analysed prints."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ridgegate.cli.batches import in_parallel, with_progress
from ridgegate.cli.output import Output, complain
from ridgegate.errors import ImageError
from ridgegate.folders import pictures_in
from ridgegate.imaging.limits import limits
from ridgegate.imaging.reading import Part, PictureSource, pixel_count, prints_of
from ridgegate.imaging.resolution import stated_resolution
from ridgegate.kinds import Kind, ResolutionMethod
from ridgegate.models import load_models
from ridgegate.pipeline import Analysis
from ridgegate.scene import analyze_picture


@dataclass(frozen=True)
class _Job:
    file: Path
    source: PictureSource | ImageError
    record: int | None = None


class Reader:
    """What cannot be read is reported to `output`, and stops nothing."""

    def __init__(
        self,
        output: Output,
        ppi: float | None,
        kind: Kind,
        resolution: ResolutionMethod,
        models_folder: Path | None,
    ) -> None:
        stated_resolution(resolution, ppi, None, None)  # a wrong call, whatever the files hold
        self.models = load_models(models_folder)
        if (learnt := self.models["ev"].thresholds.get("resolution", resolution)) != resolution:
            complain(f"this EV model was trained with --resolution {learnt}, not {resolution}")
        self._output = output
        self._ppi = ppi
        self._kind = kind
        self._resolution = resolution

    def analyses(self, paths: Iterable[Path]) -> Iterator[tuple[Path, Analysis]]:
        """Every print of every file, in order."""
        jobs = (job for file in with_progress(list(self.files(paths))) for job in _jobs(file))
        for job, outcome in in_parallel(self._analysed, jobs):
            if isinstance(outcome, ImageError):
                self._output.failure(job.file, outcome, job.record)
            else:
                yield job.file, outcome

    def files(self, paths: Iterable[Path]) -> Iterator[Path]:
        for path in paths:
            try:
                files = pictures_in(path) if path.is_dir() else [path]
                if not files:
                    raise ImageError("there are no pictures in this folder")
            except ImageError as error:
                self._output.failure(path, error)
            except OSError as error:
                self._output.failure(path, ImageError(error.strerror))
            else:
                yield from files

    def _analysed(self, job: _Job) -> tuple[_Job, Analysis | ImageError]:
        if isinstance(job.source, ImageError):
            return job, job.source
        try:
            return job, analyze_picture(
                job.source, self._ppi, self._kind, resolution=self._resolution, models=self.models
            )
        except ImageError as error:
            return job, error


def _jobs(file: Path) -> Iterator[tuple[_Job, float]]:
    """Each with its share of the memory."""
    try:
        sources = prints_of(file)
    except ImageError as error:
        yield _Job(file, error), 0
        return
    for source in sources:
        record = source.record if isinstance(source, Part) else None
        try:
            yield _Job(file, source, record), pixel_count(source) / limits().pixels
        except ImageError as error:
            yield _Job(file, error, record), 0
