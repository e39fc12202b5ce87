"""Says whether a friction-ridge print is worth keeping, and whose it is."""

import os

# onnxruntime reads this when it is imported; its API switch comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ridgegate.errors import RidgegateError
    from ridgegate.imaging.reading import prints_of
    from ridgegate.lookup import Candidate, Lookup
    from ridgegate.pipeline import Analysis, analyze, compare
    from ridgegate.store.gallery import Gallery
    from ridgegate.store.impressions import Enrolment

__version__ = "0.1.0"
__all__ = [
    "Analysis",
    "Candidate",
    "Enrolment",
    "Gallery",
    "Lookup",
    "RidgegateError",
    "analyze",
    "compare",
    "prints_of",
]

# Imported at first use, so that `ridgegate --help` does not wait for numpy and onnxruntime.
_HOMES = {
    "Analysis": "pipeline",
    "Candidate": "lookup",
    "Enrolment": "store.impressions",
    "Gallery": "store.gallery",
    "Lookup": "lookup",
    "RidgegateError": "errors",
    "analyze": "pipeline",
    "compare": "pipeline",
    "prints_of": "imaging.reading",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'ridgegate' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"ridgegate.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
