"""From a picture and what is stated of its resolution, to a view of the print and its scale."""

from dataclasses import dataclass

from ridgegate.arrays import Array
from ridgegate.imaging.resolution import STANDARD_PPI, Resolution
from ridgegate.kinds import Kind
from ridgegate.models import Model
from ridgegate.ridges.maps import NOMINAL_PERIOD_PX
from ridgegate.ridges.view import MIN_AREA, View, view_at, view_by_period, view_to_scale

MIN_SAMPLED_PERIOD_PX = 2.5  # finer ridges than this may be an artefact of the pixel grid


@dataclass(frozen=True, eq=False)
class Sighting:
    view: View
    resolution: Resolution
    to_scale: bool
    contradicted: bool = False  # the ridge spacing does not fit the stated resolution

    @property
    def found(self) -> bool:
        return self.view.clear_area >= MIN_AREA

    @property
    def resolved(self) -> bool:
        return self.view.period_px / self.view.crop.factor >= MIN_SAMPLED_PERIOD_PX


def sighted(grey: Array, stated: Resolution, kind: Kind, network: Model) -> Sighting:
    if kind == "ballprint":  # an infant's ridges are finer, and grow: they tell no resolution
        return Sighting(view_by_period(grey, network), stated, to_scale=False)
    if stated.source == "assumed":
        return Sighting(view_at(grey, 1, network), stated, to_scale=True)
    if stated.ppi and (view := view_to_scale(grey, stated.ppi, network)):
        # A finger in the air is curved, and no one distance from the lens.
        return Sighting(view, stated, to_scale=kind != "photo")
    by_period = Sighting(view_by_period(grey, network), stated, False, stated.ppi is not None)
    if stated.source in ("given", "calibration") or not by_period.found:
        return by_period
    period_px = by_period.view.period_px / by_period.view.crop.factor
    estimate = Resolution(round(STANDARD_PPI * period_px / NOMINAL_PERIOD_PX, 1), "rlaps")
    return Sighting(by_period.view, estimate, False, by_period.contradicted)
