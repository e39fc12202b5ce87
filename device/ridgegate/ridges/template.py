"""What is kept of a print for comparison: its ridge wave, and its described minutiae."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ridgegate.arrays import TAU, Array, resized, turn
from ridgegate.ridges.maps import FLOW_STEP_PX, NOMINAL_PERIOD_PX, RidgeMaps, phasor

CROWDED_WITHIN_PX = 20
DESCRIPTOR_SIZE = 96
DESCRIPTOR_UNIT = 300  # a descriptor has unit length, and is stored times this, in bytes
MIRRORED_SIGNS = np.resize(np.array([1, -1], np.int8), DESCRIPTOR_SIZE)

# A frame is the minutia's direction as a complex number, as long as the ridge period there.
MINUTIA = np.dtype([("at_px", "<c8"), ("frame_px", "<c8"), ("quality", "<f4")])

_HEADER = struct.Struct("<3H2?")
_CELL_UNIT = np.array([TAU / 256, TAU / 256, 1 / 128, 1 / 255], np.float32)
_CELL_ZERO = np.array([0, 0, -1, 0], np.float32)


class Ridges(NamedTuple):
    phase_rad: Array
    normal: Array  # complex, of unit length: the phase grows along it
    period_px: Array
    quality: Array


@dataclass(frozen=True, eq=False)
class Template:
    cells: Array  # four bytes for each cell of the flow grid: phase, normal, period, quality
    minutiae: Array  # of MINUTIA, the best first
    descriptors: Array
    to_scale: bool  # its pixels are those of 500 ppi; otherwise it was sized by its ridge period
    maybe_mirrored: bool

    def to_bytes(self) -> bytes:
        sizes = *self.cells.shape[:2], len(self.minutiae)
        header = _HEADER.pack(*sizes, self.to_scale, self.maybe_mirrored)
        return header + self.minutiae.tobytes() + self.descriptors.tobytes() + self.cells.tobytes()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Template":
        rows, columns, count, *flags = _HEADER.unpack_from(stored)
        minutiae = np.frombuffer(stored, MINUTIA, count, _HEADER.size)
        rest = np.frombuffer(stored, np.uint8, offset=_HEADER.size + minutiae.nbytes)
        descriptors = rest[: count * DESCRIPTOR_SIZE].view(np.int8).reshape(count, DESCRIPTOR_SIZE)
        return cls(
            rest[descriptors.size :].reshape(rows, columns, 4), minutiae, descriptors, *flags
        )

    @cached_property
    def mirrored(self) -> "Template":
        """Flipped top to bottom. The descriptor network is built so that only signs change."""
        cells, minutiae = self.cells[::-1].copy(), self.minutiae.copy()
        cells[..., 1] = -cells[..., 1]
        minutiae["at_px"] = minutiae["at_px"].conj() + 1j * (len(cells) * FLOW_STEP_PX - 1)
        minutiae["frame_px"] = minutiae["frame_px"].conj()
        descriptors = self.descriptors * MIRRORED_SIGNS
        return replace(self, cells=cells, minutiae=minutiae, descriptors=descriptors)

    @cached_property
    def area_cells(self) -> float:
        return float(self.cells[..., 3].sum()) / 255

    @cached_property
    def crowding(self) -> Array:
        """How many others lie close to each minutia. Rows of them mark a scar or a crease."""
        at = self.minutiae["at_px"]
        result: Array = (np.abs(at[:, None] - at) < CROWDED_WITHIN_PX).sum(1) - 1
        return result

    @cached_property
    def scarring(self) -> float:
        """The share of its minutiae that lie in such rows."""
        return float((self.crowding >= 2).sum()) / max(len(self.minutiae), 1)

    @cached_property
    def without_crowds(self) -> "Template":
        apart = self.crowding == 0
        return replace(self, minutiae=self.minutiae[apart], descriptors=self.descriptors[apart])

    def ridges_at(self, at_px: Array) -> Ridges:
        """At a 2-D array of positions. The phase is carried on from the nearest cell's centre."""
        position = (at_px * np.float32(1 / FLOW_STEP_PX) - np.complex64(0.375 + 0.375j)).view("f4")
        nearest = np.rint(position)
        pairs = nearest.reshape(*at_px.shape, 2)
        ridges = decoded(cv2.remap(self.cells, pairs, None, cv2.INTER_NEAREST))
        across = ((position - nearest).view(np.complex64) * ridges.normal.conj()).real
        ridges.phase_rad[...] += across * np.float32(TAU * FLOW_STEP_PX) / ridges.period_px
        return ridges


def encoded(maps: RidgeMaps) -> Array:
    z = phasor(resized(maps.wave, maps.flow.shape), maps.normal_rad)
    channels = [
        np.arctan2(z.imag, z.real),
        maps.normal_rad,
        maps.flow[..., 2].clip(-0.99, 0.99),
        maps.quality,
    ]
    levels = [
        np.rint((c - zero) / unit)
        for c, zero, unit in zip(channels, _CELL_ZERO, _CELL_UNIT, strict=True)
    ]
    return np.asarray(cv2.merge(levels), np.int16).astype(np.uint8)


def decoded(cells: Array) -> Ridges:
    channels: Sequence[Array] = cv2.split(cells)
    phase, normal, period, quality = channels
    return Ridges(
        phase * _CELL_UNIT[0],
        _NORMALS.take(normal),
        _PERIODS_PX.take(period),
        quality * _CELL_UNIT[3],
    )


_NORMALS = turn(np.arange(256) * _CELL_UNIT[1])
_PERIODS_PX = (NOMINAL_PERIOD_PX * np.exp(np.arange(256) * _CELL_UNIT[2] + _CELL_ZERO[2])).astype(
    "f4"
)
