"""Writing a model into a folder: conversion to ONNX, the parity check and the manifest."""

import copy
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ridgegate.arrays import Array
from ridgegate.errors import ModelError
from ridgegate.models import MANIFEST, MANIFEST_FORMAT, SHIPPED, Model, read_manifest

PARITY_TOLERANCE = 1e-3
OPSET = 17  # onnxruntime 1.18 runs it
_LEARNS_FROM = {"ridges": (), "descriptor": ("ridges",), "ev": ("ridges",)}


def write_classifier(
    folder: Path,
    role: str,
    estimator: Any,
    inputs: Sequence[str],
    examples: Array,
    *,
    thresholds: Mapping[str, Any],
    training: str,
) -> Model:
    """A fitted two-class classifier or a regressor, which must agree with its ONNX form."""
    from skl2onnx import to_onnx

    examples = np.asarray(examples, np.float32)
    classifies = hasattr(estimator, "classes_")
    if classifies and not (len(estimator.classes_) == 2 and hasattr(estimator, "predict_proba")):
        raise ModelError("the classifier must have two classes and give probabilities")
    try:
        options = {"zipmap": False} if classifies else None
        opsets = {"": OPSET, "ai.onnx.ml": 3}
        graph = to_onnx(_exportable(estimator), examples[:1], options=options, target_opset=opsets)
    except Exception as error:  # each converter raises what it likes
        cause = str(error).partition("\n")[0][:200]
        raise ModelError(f"the model cannot be converted to ONNX: {cause}") from error
    onnx = graph.SerializeToString()
    expected = (
        estimator.predict_proba(examples)[:, 1] if classifies else estimator.predict(examples)
    )
    actual = unwritten(onnx).run(examples)[-1].reshape(len(examples), -1)[:, -1]
    parity = check_parity(role, float(np.abs(actual - np.ravel(expected)).max()), PARITY_TOLERANCE)
    return write_model(folder, role, onnx, inputs, thresholds, training, parity)


def unwritten(onnx: bytes) -> Model:
    return Model("new", onnx, hashlib.sha256(onnx).hexdigest(), (), {}, {})


def check_parity(role: str, difference: float, tolerance: float) -> float:
    if not difference <= tolerance:
        raise ModelError(
            f"the {role} model in ONNX differs from its source by {difference:.2g},"
            f" where {tolerance:g} is allowed"
        )
    return float(f"{difference:.2g}")


def write_model(
    folder: Path,
    role: str,
    onnx: bytes,
    inputs: Sequence[str],
    thresholds: Mapping[str, Any],
    training: str,
    parity: float,
) -> Model:
    sha256 = hashlib.sha256(onnx).hexdigest()
    known = _manifest(SHIPPED)["models"] | _manifest(folder)["models"]
    sources = _LEARNS_FROM.get(role, ("ridges", "descriptor"))
    made_for = {source: known[source]["sha256"] for source in sources}
    entry = {
        "file": f"{role}.onnx",
        "sha256": sha256,
        "inputs": list(inputs),
        "thresholds": dict(thresholds),
        "made_for": made_for,
        "difference_from_source": parity,
        "training": training,
    }
    folder.mkdir(parents=True, exist_ok=True)
    replace_file(folder / f"{role}.onnx", onnx)
    update_manifest(folder, "models", {role: entry})
    return Model(role, onnx, sha256, inputs, thresholds, made_for)


def update_manifest(folder: Path, section: str, entries: Mapping[str, Any]) -> None:
    manifest = _manifest(folder)
    manifest.setdefault(section, {}).update(entries)
    replace_file(folder / MANIFEST, (json.dumps(manifest, indent=1) + "\n").encode())


def replace_file(path: Path, content: bytes) -> None:
    """An interruption leaves the old file or the new, never half of one."""
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(content)
    partial.replace(path)


def _manifest(folder: Path) -> dict[str, Any]:
    exists = (folder / MANIFEST).exists()
    return read_manifest(folder) if exists else {"format": MANIFEST_FORMAT, "models": {}}


def _exportable(estimator: Any) -> Any:
    """skl2onnx turns two-class discriminant analysis into sigmoid(2d), so d is halved."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    exported = copy.deepcopy(estimator)
    last = exported.steps[-1][1] if hasattr(exported, "steps") else exported
    if isinstance(last, LinearDiscriminantAnalysis):
        last.coef_, last.intercept_ = last.coef_ / 2, last.intercept_ / 2
    return exported
