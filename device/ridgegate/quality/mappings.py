"""Zuo et al.'s three mappings, from quality features to what matching will make of a sample."""

from collections.abc import Mapping

import numpy as np

from ridgegate.models import Models
from ridgegate.quality.features import RIDGE_FEATURES

Quality = Mapping[str, float]  # an analysis's features


def sample_quality(sample: Quality, models: Models) -> float:
    """The predicted d-prime: how far the sample's mated scores will lie from its other scores."""
    return models["sample_quality"].predict(sample)


def score_confidence(first: Quality, second: Quality, models: Models) -> float:
    """From 0 to 1: how clear of the overlap of mates and non-mates this pair's score will be."""
    model = models["score_confidence"]
    return min(max(model.predict(paired(first, second)), 0.0), 1.0)


def enhanced_score(first: Quality, second: Quality, score: float, models: Models) -> float:
    """The score reconsidered in the light of both qualities, on the same scale."""
    if not score:
        return 0.0
    model = models["enhanced_decision"]
    odds = model.predict({**paired(first, second), "score": score})
    return float(np.interp(odds, model.thresholds["log_odds"], model.thresholds["scores"]))


def paired(first: Quality, second: Quality) -> dict[str, float]:
    """Both samples' features, named so that the order of the two does not matter."""
    smaller, larger = sorted((first, second), key=lambda sample: sample["ridge_area"])
    sides = {"smaller": smaller, "larger": larger}
    return {f"{side}_{name}": sides[side][name] for side in sides for name in RIDGE_FEATURES}
