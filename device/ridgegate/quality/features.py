"""What the ridge network's output says about a print's worth. All of it is cheap to compute."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

import cv2
import numpy as np

from ridgegate.arrays import Array, resized, sampled
from ridgegate.quality.eva import EVA_FEATURES
from ridgegate.ridges.maps import FLOW_STEP_PX
from ridgegate.ridges.view import View

RIDGE_FEATURES = (
    "extractor_quality",
    "minutia_count",
    "ridge_area",
    "sure_area",
    "very_sure_area",
    "clarity",
    "clear_area",
    "very_clear_area",
    "sure_minutiae",
    "very_sure_minutiae",
    "clear_minutiae",
    "minutia_quality",
    "best_minutiae",
    "best_clear_minutiae",
    "unsure_share",
    "crowded_minutiae",
    "minutia_density",
    "inner_radius",
    "core_depth",
    "core_clarity",
    "curvature",
    "flow_variety",
    "ridge_period",
    "period_spread",
    "ridge_contrast",
    "good_minutiae",
    "good_share",
    "inner_quality",
    "inner_sure_share",
)
ENOUGH_MINUTIAE = 20  # beyond these, more add little
QUALITY_FEATURES = (*RIDGE_FEATURES, *EVA_FEATURES)


class Features(Mapping[str, float]):
    """The paper's image features are slow, so they are computed only if they are asked for."""

    def __init__(self, ridge: Mapping[str, float], eva: Callable[[], Mapping[str, float]]) -> None:
        self._ridge, self._compute_eva = ridge, eva

    @cached_property
    def _eva(self) -> Mapping[str, float]:
        return self._compute_eva()

    def __getitem__(self, name: str) -> float:
        return (self._eva if name in EVA_FEATURES else self._ridge)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(QUALITY_FEATURES)

    def __len__(self) -> int:
        return len(QUALITY_FEATURES)


def ridge_features(view: View, minutiae: Array) -> dict[str, float]:
    """Areas are square roots of square ridge periods, and lengths are in ridge periods."""
    quality, flow = view.maps.quality, view.maps.flow
    inside = quality > 0.3
    if not inside.any() or not len(minutiae):
        return dict.fromkeys(RIDGE_FEATURES, 0.0)
    cell = FLOW_STEP_PX / view.period_px
    clarity, contrast = _clarity(view)
    sure, clear = quality[inside], clarity[inside]
    trust = minutiae["quality"]
    seen = sampled(clarity, minutiae["at_px"][None], FLOW_STEP_PX)[0]
    apart = np.abs(minutiae["at_px"][:, None] - minutiae["at_px"])
    padded = np.pad((quality > 0.5).view(np.uint8), 1)
    depth = cv2.distanceTransform(padded, cv2.DIST_L2, 3)[1:-1, 1:-1] * cell
    bend = _bend(flow, quality)
    core = np.unravel_index(bend.argmax(), bend.shape)
    # Every print fades at its rim, which says nothing of its quality.
    inner = _ramp(depth, 1, 4)
    inner /= inner.sum() + 10
    deep = sampled(depth, minutiae["at_px"][None], FLOW_STEP_PX)[0]
    good = (_ramp(trust, 0.7, 0.92) * _ramp(seen, 0.4, 0.8) * _ramp(deep, 0.5, 2)).sum()
    values = [
        sure.mean(),
        len(minutiae),
        *(
            cell * np.sqrt(mass.sum())
            for mass in (sure, _ramp(sure, 0.7, 0.9), _ramp(sure, 0.9, 1))
        ),
        clear.mean(),
        *(cell * np.sqrt(_ramp(clear, low, low + 0.2).sum()) for low in (0.5, 0.7)),
        *(np.sqrt(_ramp(trust, low, low + 0.15).sum()) for low in (0.55, 0.8)),
        np.sqrt(_ramp(seen, 0.5, 0.75).sum()),
        trust.mean(),
        trust[:ENOUGH_MINUTIAE].sum() / ENOUGH_MINUTIAE,
        np.sort(trust * seen)[-ENOUGH_MINUTIAE:].sum() / ENOUGH_MINUTIAE,
        np.sqrt(np.mean(sure < 0.85)),
        ((apart < 1.6 * view.period_px).sum(1) > 2).mean(),
        len(minutiae) / (len(sure) * cell**2 + 20),
        depth.max(),
        depth[core] * min(1, bend[core] / 0.5),
        cv2.blur(clarity, (25, 25), borderType=cv2.BORDER_CONSTANT)[core],
        cell * np.sqrt(bend.sum()),
        1 - np.hypot(*(sure @ flow[inside][:, :2])) / sure.sum(),
        view.period_px,
        flow[..., 2][inside].std(),
        np.log(contrast[inside].mean() + 1),
        np.log(good + 1),
        good / (len(minutiae) + 5),
        (inner * quality).sum(),
        (inner * _ramp(quality, 0.9, 0.98)).sum(),
    ]
    return dict(zip(RIDGE_FEATURES, map(float, values), strict=True))


def _clarity(view: View) -> tuple[Array, Array]:
    """How closely the picture itself follows the ridges that the network drew; and its contrast."""
    wave, grey = view.maps.wave[..., 0], view.crop.grey
    padding = [
        (0, 2 * cells - pixels) for cells, pixels in zip(wave.shape, grey.shape, strict=True)
    ]
    image = resized(np.pad(grey, padding, "edge"), wave.shape).astype(np.float32)
    detail = cv2.blur(image, (7, 7)) - image
    products = resized(
        cv2.merge([detail * wave, detail * detail, wave * wave]), view.maps.quality.shape
    )
    both, ours, theirs = cv2.split(cv2.blur(products, (5, 5)))
    contrast = np.sqrt(np.maximum(ours, 0))
    clarity = both / ((contrast + 0.5) * np.sqrt(np.maximum(theirs, 0) + 0.01))
    return clarity * (view.maps.quality > 0), contrast


def _bend(flow: Array, quality: Array) -> Array:
    """0 where ridges run parallel; near 1 at a core or a delta."""
    weighted = cv2.merge([flow[..., 0] * quality, flow[..., 1] * quality, quality])
    x, y, weight = cv2.split(cv2.blur(weighted, (13, 13), borderType=cv2.BORDER_CONSTANT))
    result: Array = np.maximum(weight - np.sqrt(x * x + y * y), 0) * quality
    return result


def _ramp(values: Array, low: float, high: float) -> Array:
    return np.clip((values - low) / (high - low), 0, 1)
