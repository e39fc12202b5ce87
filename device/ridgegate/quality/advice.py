"""What to change about a capture, in plain words, from causes measured in the picture."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from ridgegate.arrays import Array, blurred
from ridgegate.imaging.resolution import rescaled
from ridgegate.ridges.maps import NOMINAL_PERIOD_PX

Cause = Literal[
    "too_dark", "glare", "moved", "out_of_focus", "too_far", "pressed_too_hard", "too_little_area",
    "no_print", "unclear", "resolution_contradicted",
]  # fmt: skip

ADVICE: dict[Cause, str] = {
    "too_dark": "Too dark: add light.",
    "glare": "Glare: move the light to one side.",
    "moved": "Moved or smeared: hold still.",
    "out_of_focus": "Out of focus: change the distance.",
    "too_far": "Too far away: move closer.",
    "pressed_too_hard": "Pressed too hard: use a lighter touch.",
    "too_little_area": "Too little of the print: show more of it.",
    "no_print": "No print found: put it in the middle of the picture.",
    "unclear": "The ridges are unclear: try again, with light from another side.",
    "resolution_contradicted": "The ridge spacing does not fit the resolution: check the ppi.",
}

# Below this EV, a fault of the camera is named even if the gate accepts: a retake would be better.
SOUND_EV = 0.65
OF_THE_CAMERA: tuple[Cause, ...] = ("too_dark", "glare", "moved", "out_of_focus")

DARK_GREY = 50
GLARE_GREY = 250
GLARE_SHARE = 0.01
MIN_PERIOD_PX = 4.2  # in the picture as given
MIN_SCENE_CONTRAST = 4.0
SHARP = 1.55  # a crisp edge gives 1.8, and crisp ridges far more
ONE_WAY_BLUR = 1.3
FLOODED = 0.74
SMALL_AREA = (4, 200)
CLEAN_RIDGES = 0.8
SURVEY_PX = 640
NOISE_GAIN = 0.014  # of white noise's power, what is left in a gradient blurred by 1.2 px


@dataclass(frozen=True, eq=False)
class Symptoms:
    """What is known of a poor picture."""

    grey: Array
    period_px: float | None  # seen, or to be expected from its ppi; in the picture as given
    found: bool
    ridges: Array  # the local quality, wherever any ridges were seen
    ridge_area: float  # in square ridge periods


def causes_of(symptoms: Symptoms) -> list[Cause]:
    """The light first, and then the one likeliest fault of the print itself."""
    grey = _surveyed(symptoms)
    light: list[Cause] = []
    if np.percentile(grey, 99) < DARK_GREY:
        light.append("too_dark")
    if _glare_share(grey) > GLARE_SHARE:
        light.append("glare")
    return light or [_fault_of_print(symptoms, grey.astype(np.float32))]


def _fault_of_print(symptoms: Symptoms, image: Array) -> Cause:
    if symptoms.period_px and symptoms.period_px < MIN_PERIOD_PX:
        return "too_far"
    outline = blurred(image, 6)
    if min(image.shape) < 32 or np.ptp(outline) < 2 * MIN_SCENE_CONTRAST:
        return "unclear" if symptoms.found else "no_print"
    sharpness = _sharpness_by_direction(image)
    small = SMALL_AREA[0] < symptoms.ridge_area < SMALL_AREA[1]
    if sharpness.min() < SHARP:
        one_way = sharpness.max() > max(SHARP, ONE_WAY_BLUR * sharpness.min())
        return "moved" if one_way else "out_of_focus"
    if _flooding(image, outline) > FLOODED:
        return "pressed_too_hard"
    if small and np.quantile(symptoms.ridges, 0.75) > CLEAN_RIDGES:
        return "too_little_area"
    return "unclear" if symptoms.found else "no_print"


def _surveyed(symptoms: Symptoms) -> Array:
    """The middle of the picture, at about 500 ppi."""
    grey = symptoms.grey
    whole = SURVEY_PX / max(grey.shape)
    factor = min(1, NOMINAL_PERIOD_PX / symptoms.period_px if symptoms.period_px else whole)
    side = round(SURVEY_PX / factor)
    top, left = (max(0, (n - side) // 2) for n in grey.shape)
    return rescaled(grey[top : top + side, left : left + side], factor)


def _glare_share(grey: Array) -> float:
    """Burnt-out patches wider than any ridge; but white paper is not glare."""
    if np.median(_rim(grey)) >= GLARE_GREY - 15:
        return 0.0
    burnt = (grey >= GLARE_GREY).view(np.uint8)
    return float(cv2.morphologyEx(burnt, cv2.MORPH_OPEN, np.ones((15, 15), np.uint8)).mean())


def _sharpness_by_direction(image: Array) -> Array:
    """Fine detail against coarse, least and greatest. Sensor noise is taken off the fine."""
    noise = np.median(np.abs(cv2.Laplacian(image, cv2.CV_32F, ksize=1))) / 3
    fine, coarse = (_gradient_power(blurred(image, sigma_px)) for sigma_px in (1.2, 4))
    result: Array = np.sqrt(np.maximum(fine - NOISE_GAIN * noise**2, 0) / (coarse + 1e-4))
    return result


def _gradient_power(image: Array) -> Array:
    along_y, along_x = np.gradient(image)
    xx, yy, xy = np.mean(along_x**2), np.mean(along_y**2), np.mean(along_x * along_y)
    angle = np.arange(12) * np.pi / 12
    result: Array = xx * np.cos(angle) ** 2 + yy * np.sin(angle) ** 2 + xy * np.sin(2 * angle)
    return result


def _flooding(image: Array, outline: Array) -> float:
    """The share of the print that is as dark as its ridges: a half, until the valleys close."""
    ground = np.median(_rim(image))
    depth = np.abs(outline - ground)
    tones = np.abs(image - ground)[depth > 0.6 * depth.max()]
    return float(tones.mean() / (np.percentile(tones, 90) + 1e-3))


def _rim(image: Array) -> Array:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
