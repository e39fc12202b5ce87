"""Where `score --picture` puts its drawings."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from PIL.PngImagePlugin import PngInfo

from ridgegate.errors import UsageError
from ridgegate.evidence.annotated import annotated
from ridgegate.folders import PICTURE_SUFFIXES
from ridgegate.pipeline import Analysis
from ridgegate.store.disk import replacing, store_errors

SIGNATURE = "Drawn by ridgegate score"
HEAD_BYTES = 256  # Pillow writes a PNG's text straight after its header


class Drawings:
    """One .png file for one picture, or a folder for any number."""

    def __init__(self, target: Path, sources: Sequence[Path]) -> None:
        self._target = target
        self._single = target.suffix.lower() == ".png"
        self._names: Counter[str] = Counter()
        if target.suffix.lower() in PICTURE_SUFFIXES - {".png"}:
            raise UsageError(f"{target}: --picture is a folder, or a name ending in .png")
        if self._single and (len(sources) > 1 or sources[0].is_dir()):
            raise UsageError("for several pictures, --picture must be a folder")
        if any(s.is_dir() and target.resolve().is_relative_to(s.resolve()) for s in sources):
            raise UsageError(f"{target}: drawings among the prints would later be read as prints")
        if self._single and target.resolve() == sources[0].resolve():
            raise UsageError("--picture would overwrite the picture itself")

    def save(self, source: Path, analysis: Analysis) -> Path:
        path = self._target if self._single else self._target / f"{source.stem}-annotated.png"
        path = self._numbered(path, analysis.picture.record)
        signed = PngInfo()
        signed.add_text("Comment", SIGNATURE)
        with store_errors(path):
            _check_replaceable(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                annotated(analysis).save(file, "PNG", pnginfo=signed)
        return path

    def _numbered(self, path: Path, record: int | None) -> Path:
        """By its record in a file of several prints, and again if that name is taken."""
        if record is not None:
            path = path.with_stem(f"{path.stem}-{record}")
        self._names[path.name.casefold()] += 1
        count = self._names[path.name.casefold()]
        return path if count == 1 else self._numbered(path, count)


def _check_replaceable(path: Path) -> None:
    """`--picture *.png` must not cost the first print."""
    if path.exists():
        with path.open("rb") as file:
            if SIGNATURE.encode() not in file.read(HEAD_BYTES):
                raise UsageError(f"{path} is there already, and is not an earlier drawing")
