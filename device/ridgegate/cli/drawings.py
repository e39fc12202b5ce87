"""Where `score --picture` puts its drawings."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ridgegate.errors import UsageError
from ridgegate.evidence.annotated import annotated
from ridgegate.pipeline import Analysis
from ridgegate.store.disk import store_errors


class Drawings:
    """One .png file for one picture, or a folder for any number."""

    def __init__(self, target: Path, sources: Sequence[Path]) -> None:
        self._target = target
        self._single = target.suffix.lower() == ".png"
        self._stems: Counter[str] = Counter()
        if self._single and (len(sources) > 1 or sources[0].is_dir()):
            raise UsageError("for several pictures, --picture must be a folder")
        if self._single and target.resolve() == sources[0].resolve():
            raise UsageError("--picture would overwrite the picture itself")

    def save(self, source: Path, analysis: Analysis) -> Path:
        path = self._target if self._single else self._target / self._name(source.stem)
        with store_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            annotated(analysis).save(path, "PNG")
        return path

    def _name(self, stem: str) -> str:
        """Pictures of one name, from different folders, are numbered."""
        self._stems[stem.casefold()] += 1
        count = self._stems[stem.casefold()]
        return f"{stem}-annotated{f'-{count}' if count > 1 else ''}.png"
