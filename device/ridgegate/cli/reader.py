"""From the paths on a command line to analysed prints."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ridgegate.cli.output import Output, complain
from ridgegate.errors import ImageError
from ridgegate.folders import pictures_in
from ridgegate.kinds import Kind, ResolutionMethod
from ridgegate.models import load_models
from ridgegate.pipeline import Analysis, analyze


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
        self.models = load_models(models_folder)
        if (learnt := self.models["ev"].thresholds.get("resolution", resolution)) != resolution:
            complain(f"this EV model was trained with --resolution {learnt}, not {resolution}")
        self._output = output
        self._ppi = ppi
        self._kind = kind
        self._resolution = resolution

    def analyses(self, paths: Iterable[Path]) -> Iterator[tuple[Path, Analysis]]:
        for file in self.files(paths):
            if analysis := self.analysis(file):
                yield file, analysis

    def analysis(self, file: Path) -> Analysis | None:
        try:
            return analyze(
                file, self._ppi, self._kind, resolution=self._resolution, models=self.models
            )
        except ImageError as error:
            self._output.failure(file, error)
            return None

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
