"""The whole training, stage by stage. Run again with the same work folder, it resumes."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from torch import nn

from ridgegate.matching.features import MATCH_FEATURES
from ridgegate.models import Model
from ridgegate.quality.features import QUALITY_FEATURES
from ridgegate.ridges.description import PATCH_CELLS, patches
from ridgegate_export.packaging import check_parity, unwritten, update_manifest, write_model
from ridgegate_export.quality_aware.training import write_mappings
from ridgegate_export.synthetic.skin import grow_finger
from ridgegate_export.training import conversion, crops
from ridgegate_export.training.corpus import Sample, gather
from ridgegate_export.training.correspondence import on_one_skin
from ridgegate_export.training.descriptor import train_descriptor
from ridgegate_export.training.evidential_value import write_ev
from ridgegate_export.training.matcher import scored, write_matcher
from ridgegate_export.training.parallel import mapped, remembered
from ridgegate_export.training.ridges import train_ridge_network
from ridgegate_export.training.scans import Scan, read_scans
from ridgegate_export.training.trials import run_trials

FLOAT_TOLERANCE = 1e-4
INT8_TOLERANCE = 0.05  # root mean square, on outputs of about unit size

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Effort:
    ridge_steps: int = 15_000
    synthetic_skins: int = 500
    descriptor_steps: int = 5_000


def train_all(data: Path, out: Path, work: Path, effort: Effort = Effort()) -> None:
    scans = read_scans(data)
    work.mkdir(parents=True, exist_ok=True)
    ridges = _ridge_model(scans, train_ridge_network(scans, work, effort.ridge_steps), effort, out)
    _forget_if_made_with_another(ridges, work)
    samples = remembered(
        work / "samples.pickle", lambda: gather(scans, effort.synthetic_skins, ridges)
    )
    network = train_descriptor(samples, work, effort.descriptor_steps, _runnable)
    descriptor = _descriptor_model(samples, network, effort, out)
    samples = _described(on_one_skin(samples, descriptor), descriptor)
    trials = remembered(work / "trials.pickle", lambda: run_trials(samples))
    comparisons = scored(trials, write_matcher(samples, trials, out))
    write_ev(samples, comparisons, out)
    write_mappings([s.features for s in samples], [s.person for s in samples], comparisons, out)
    update_manifest(out, "features", {"ev": QUALITY_FEATURES, "matcher": MATCH_FEATURES})
    log.info("the models are in %s", out)


def _forget_if_made_with_another(ridges: Model, work: Path) -> None:
    note = work / "ridges.sha256"
    if not note.exists() or note.read_text() != ridges.sha256:
        for later in "samples.pickle", "descriptor.pt", "trials.pickle":
            (work / later).unlink(missing_ok=True)
        note.write_text(ridges.sha256)


def _ridge_model(scans: Sequence[Scan], network: nn.Module, effort: Effort, out: Path) -> Model:
    rng = np.random.default_rng(5)
    skins = [grow_finger(rng) for _ in range(12)]
    check, *examples = (crops.batch(skins, 8, rng).picture for _ in range(9))
    axes = dict.fromkeys(("picture", "wave", "flow"), (0, 1, 2))
    exact = conversion.converted(network, check, axes)
    check_parity("ridges", conversion.difference(network, exact, check), FLOAT_TOLERANCE)
    onnx = conversion.quantised(exact, "picture", examples)
    parity = check_parity(
        "8-bit ridges", conversion.difference(network, onnx, check), INT8_TOLERANCE
    )
    training = (
        f"A U-Net, trained in torch for {effort.ridge_steps} steps on simulated captures of"
        f" synthetic skin and of {len(scans)} NIST MINEX III prints, whose ridges are"
        " model-labelled by the network itself. Quantised to 8 bits."
    )
    return write_model(out, "ridges", onnx, ["picture"], {}, training, parity)


def _runnable(network: nn.Module) -> Model:
    example = np.zeros((2, PATCH_CELLS, PATCH_CELLS, 8), np.float32)
    return unwritten(conversion.converted(network, example, {"patches": [0], "descriptors": [0]}))


def _descriptor_model(
    samples: Sequence[Sample], network: nn.Module, effort: Effort, out: Path
) -> Model:
    onnx, template = _runnable(network).onnx, samples[0].template
    check = patches(template.cells, template.minutiae, template.minutiae)
    parity = check_parity(
        "descriptor", conversion.difference(network, onnx, check), FLOAT_TOLERANCE
    )
    training = (
        f"A small convolutional network, trained in torch for {effort.descriptor_steps} steps on"
        f" the minutiae of {len(samples)} real and simulated impressions. Correspondence between"
        " two real scans is model-labelled, by the matcher."
    )
    return write_model(out, "descriptor", onnx, ["patches"], {}, training, parity)


def _described(samples: Sequence[Sample], network: Model) -> list[Sample]:
    network = replace(network)  # a session's threads do not survive a fork
    vectors = mapped(
        lambda n: samples[n].described_by(network).template.descriptors, len(samples), "descriptors"
    )
    return [
        replace(s, template=replace(s.template, descriptors=v))
        for s, v in zip(samples, vectors, strict=True)
    ]
