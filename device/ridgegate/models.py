"""Loading the ONNX models, verified against their manifest."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

import ridgegate_models
from ridgegate.arrays import Array
from ridgegate.errors import ModelError, UsageError

SHIPPED = Path(ridgegate_models.__file__).parent
MANIFEST = "manifest.json"
MANIFEST_FORMAT = 1
TEMPLATE_FORMAT = 1  # raise it when the code that makes templates or sketches changes
MAX_THREADS = 4


@dataclass(frozen=True, eq=False)
class Model:
    role: str
    onnx: bytes = field(repr=False)
    sha256: str
    inputs: Sequence[str]
    thresholds: Mapping[str, Any]
    made_for: Mapping[str, str]  # the checksums of the models whose output it learnt from

    def run(self, batch: Array) -> list[Array]:
        session = self._session
        outputs: list[Array] = session.run(None, {session.get_inputs()[0].name: batch})
        return outputs

    def predict(self, features: Mapping[str, float]) -> float:
        """A classifier's probability of yes, or a regressor's value."""
        row = np.array([[features[name] for name in self.inputs]], np.float32)
        return float(self.run(row)[-1].flat[-1])

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = _thread_count()
        # Idle workers would otherwise spin, and take the cores from the stages that follow.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # every picture has a shape of its own
        options.log_severity_level = 3
        try:
            return onnxruntime.InferenceSession(self.onnx, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"the {self.role} model cannot be run: {error}") from error


@dataclass(frozen=True, eq=False)
class Models:
    by_role: Mapping[str, Model]

    def __getitem__(self, role: str) -> Model:
        if role not in self.by_role:
            raise ModelError(f"there is no {role} model")
        return self.by_role[role]

    @cached_property
    def version(self) -> str:
        return self._digest(sorted(self.by_role))

    @cached_property
    def template_version(self) -> str:
        """Templates of different versions cannot be compared."""
        return f"{TEMPLATE_FORMAT}-{self._digest(['ridges', 'descriptor'])}"

    def _digest(self, roles: Sequence[str]) -> str:
        facts = [(self[role].sha256, self[role].thresholds) for role in roles]
        return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:12]


def load_models(folder: str | os.PathLike[str] | None = None) -> Models:
    """The shipped models, with those in `folder` taking their places. Raises `ModelError`."""
    if folder is None:
        return _shipped()
    own = read_models(Path(folder))
    models = Models({**_shipped().by_role, **own.by_role})
    offered = read_manifest(SHIPPED)["features"]
    for role, model in models.by_role.items():
        if unknown := [n for n in model.inputs if role in offered and n not in offered[role]]:
            raise ModelError(f"{folder}: the {role} model asks for unknown features {unknown}")
        for other, sha256 in model.made_for.items():
            if models[other].sha256 != sha256:
                raise ModelError(
                    f"{folder}: the {role} model was made for another {other} model; train it again"
                )
    for role, model in own.by_role.items():
        if role in _shipped().by_role:
            _check_takes_the_place_of(model, _shipped()[role], Path(folder))
    return models


def read_models(folder: Path) -> Models:
    """Exactly the models of one folder."""
    try:
        entries = read_manifest(folder)["models"]
        return Models({role: _model(folder, role, entry) for role, entry in entries.items()})
    except (KeyError, TypeError, AttributeError) as error:
        raise ModelError(f"{folder / MANIFEST}: incomplete ({error})") from error


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    try:
        manifest = json.loads(_file_bytes(path))
    except ValueError as error:
        raise ModelError(f"{path}: not JSON ({error})") from error
    if not isinstance(manifest, dict) or manifest.get("format") != MANIFEST_FORMAT:
        raise ModelError(f"{path}: not a model manifest of format {MANIFEST_FORMAT}")
    return manifest


@cache
def _shipped() -> Models:
    return read_models(SHIPPED)


def _model(folder: Path, role: str, entry: Mapping[str, Any]) -> Model:
    onnx = _file_bytes(folder / entry["file"])
    if hashlib.sha256(onnx).hexdigest() != entry["sha256"]:
        raise ModelError(f"{folder / entry['file']}: damaged (its checksum is not the manifest's)")
    return Model(role, onnx, *(entry[k] for k in ("sha256", "inputs", "thresholds", "made_for")))


def _check_takes_the_place_of(model: Model, shipped: Model, folder: Path) -> None:
    if missing := sorted(set(shipped.thresholds) - set(model.thresholds)):
        raise ModelError(f"{folder}: the {model.role} model lacks the thresholds {missing}")
    width = model._session.get_inputs()[0].shape[-1]
    if len(shipped.inputs) > 1 and width != len(model.inputs):
        raise ModelError(
            f"{folder}: the {model.role} model takes {width} features, not {len(model.inputs)}"
        )


def _file_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}") from error


def _thread_count() -> int:
    """OMP_NUM_THREADS limits it, as it does numpy's."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores or 1, int(asked) if asked.isdigit() else MAX_THREADS)


def loaded(given: object) -> Models:
    if not isinstance(given, Models):
        raise UsageError(f"models must be the result of load_models(), not {type(given).__name__}")
    return given
