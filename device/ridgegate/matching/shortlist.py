"""Ranking a whole gallery quickly, from a small sketch of each template."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ridgegate.arrays import Array
from ridgegate.matching.pairing import consensus
from ridgegate.ridges.template import MIRRORED_SIGNS, Template

SKETCH_MINUTIAE = 48
SKETCH_DIMENSIONS = 32  # the descriptor is trained so that its first dimensions stand alone
PROBE_MINUTIAE = 48
BLOCK = 128  # sketches to a product, which then stays in the processor's cache
SURVIVORS = 200
SURVIVOR_SHARE = 0.01
PAIRS = 24
SHARPNESS = 14.0
REACH_PX = 200.0  # in a print of displaced pieces, the pairs that agree lie far apart
# A minutia that many prints resemble, as at a scar or a core, says little about whose it is.
COMMON_AMONG = 20  # more than the impressions of one finger
COMMON_DISCOUNT = 1.5
SAMPLED_BLOCKS = 8
_UNIT = 200

SKETCH = np.dtype(
    [
        ("vectors", "i1", (SKETCH_MINUTIAE, SKETCH_DIMENSIONS)),
        ("layout", "<f2", (SKETCH_MINUTIAE, 4)),
        ("maybe_mirrored", "?"),
    ]
)
_PLACED = np.dtype([("at_px", "c8"), ("frame_px", "c8")])


def sketch(template: Template) -> bytes:
    vectors, placed = _best_minutiae(template, SKETCH_MINUTIAE)
    record = np.zeros((), SKETCH)
    record["vectors"][: len(placed)] = np.rint(vectors * _UNIT).clip(-127, 127)
    record["layout"] = 0, 0, 9, 0
    record["layout"][: len(placed)] = placed.view(np.float32).reshape(-1, 4)
    record["maybe_mirrored"] = template.maybe_mirrored
    return record.tobytes()


class Ranked(NamedTuple):
    impression: int
    support: float


class Shortlist:
    """Kept in blocks, so that growing never copies the whole."""

    def __init__(self) -> None:
        self._blocks: list[Array] = []
        self._impressions: list[int] = []
        self._slots: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self._impressions)

    def add(self, impression: int, sketch: bytes) -> None:
        slot = self._slots.setdefault(impression, len(self))
        if slot == len(self):
            self._impressions.append(impression)
        if slot == BLOCK * len(self._blocks):
            self._blocks.append(np.zeros(BLOCK, SKETCH))
        self._bytes_at(slot)[:] = sketch

    def remove(self, impressions: Iterable[int]) -> None:
        """The last sketch moves into each gap, and its old place is wiped."""
        for slot in (self._slots.pop(i) for i in impressions if i in self._slots):
            last = self._impressions.pop()
            if slot < len(self):
                self._bytes_at(slot)[:] = self._bytes_at(len(self))
                self._impressions[slot], self._slots[last] = last, slot
            self._bytes_at(len(self))[:] = bytes(SKETCH.itemsize)

    def best(self, probe: Template, count: int) -> list[Ranked]:
        """The likeliest mates first: by descriptors alone, and then by their layout."""
        if not len(self) or not len(probe.minutiae):
            return []
        vectors, placed = _best_minutiae(probe, PROBE_MINUTIAE)
        slots, support = self._search(vectors, placed, count, only_mirrorable=False)
        flipped = placed.view(np.complex64).conj().view(_PLACED)
        signs = MIRRORED_SIGNS[:SKETCH_DIMENSIONS]
        more = self._search(vectors * signs, flipped, count, not probe.maybe_mirrored)
        slots, support = np.concatenate([slots, more[0]]), np.concatenate([support, more[1]])
        order = np.argsort(-support, kind="stable")
        firsts = order[np.sort(np.unique(slots[order], return_index=True)[1])][:count]
        return [Ranked(self._impressions[slots[n]], float(support[n])) for n in firsts]

    def _search(
        self, vectors: Array, placed: Array, count: int, only_mirrorable: bool
    ) -> tuple[Array, Array]:
        columns = np.ascontiguousarray(vectors.T) / np.float32(_UNIT)
        parts = list(self._parts(only_mirrorable))
        if not parts:
            return np.empty(0, np.intp), np.empty(0)
        slots = np.concatenate([slots for slots, _ in parts])
        kept = max(SURVIVORS, 2 * count, int(SURVIVOR_SHARE * len(slots)))
        if len(slots) > kept:
            resemblance = _resemblance([part for _, part in parts], columns)
            slots = slots[np.argpartition(resemblance, -kept)[-kept:]]
        sketches = np.frombuffer(b"".join(map(self._bytes_at, slots.tolist())), SKETCH)
        return slots, _support(sketches, columns, placed)

    def _parts(self, only_mirrorable: bool) -> Iterator[tuple[Array, Array]]:
        for start, block in zip(range(0, len(self), BLOCK), self._blocks, strict=False):
            part = block[: len(self) - start]
            if not only_mirrorable:
                yield start + np.arange(len(part)), part
            elif len(chosen := np.flatnonzero(part["maybe_mirrored"])):
                yield start + chosen, part[chosen]

    def _bytes_at(self, slot: int) -> memoryview:
        block, row = divmod(slot, BLOCK)
        return self._blocks[block][row : row + 1].view(np.uint8).data


def _best_minutiae(template: Template, count: int) -> tuple[Array, Array]:
    """Sure, central and not in a crowd, as along a scar: the likeliest to be seen again."""
    minutiae = template.minutiae
    middle = np.average(minutiae["at_px"], weights=minutiae["quality"]) if len(minutiae) else 0
    doubt = np.abs(minutiae["at_px"] - middle) / 1500 + 0.05 * template.crowding
    chosen = np.argsort(doubt - minutiae["quality"])[:count]
    vectors = template.descriptors[chosen, :SKETCH_DIMENSIONS].astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-6)
    return vectors, minutiae[chosen][["at_px", "frame_px"]].astype(_PLACED)


def _resemblance(blocks: list[Array], columns: Array) -> Array:
    step = -(-len(blocks) // SAMPLED_BLOCKS)
    sample = {n: _best_likeness(blocks[n], columns) for n in range(0, len(blocks), step)}
    weights = np.exp(-SHARPNESS * _discounts(np.concatenate(list(sample.values()))))
    bests = (sample[n] if n in sample else _best_likeness(b, columns) for n, b in enumerate(blocks))
    return np.concatenate([np.exp(SHARPNESS * best) @ weights for best in bests])


def _best_likeness(sketches: Array, columns: Array) -> Array:
    """A row for each sketch, and in it how near it comes to each of the probe's minutiae."""
    # With the sketches' minutiae outermost, the maximum runs over long rows, and is fast.
    rows = sketches["vectors"].swapaxes(0, 1).astype(np.float32, order="C")
    likeness = (rows.reshape(-1, SKETCH_DIMENSIONS) @ columns).reshape(SKETCH_MINUTIAE, -1)
    result: Array = likeness.max(0).reshape(len(sketches), -1)
    return result


def _discounts(best: Array) -> Array:
    if len(best) < 3 * COMMON_AMONG:
        return np.zeros(best.shape[1], np.float32)
    common = np.partition(best, -COMMON_AMONG, axis=0)[-COMMON_AMONG]
    result: Array = COMMON_DISCOUNT * (common - common.mean())
    return result


def _support(sketches: Array, columns: Array, placed: Array) -> Array:
    chunks = [slice(n, n + BLOCK // 2) for n in range(0, len(sketches), BLOCK // 2)]
    found = [_partners(sketches[chunk], columns) for chunk in chunks]
    partners, best = (np.concatenate(each) for each in zip(*found, strict=True))
    best -= _discounts(best)
    ours, each = np.argsort(-best)[:, :PAIRS], np.arange(len(sketches))[:, None]
    theirs = sketches["layout"][each, partners[each, ours]].astype(np.float32).view(_PLACED)[..., 0]
    best = best[each, ours]
    support = [consensus(placed[ours[c]], theirs[c], best[c], REACH_PX)[1] for c in chunks]
    result: Array = np.linalg.norm(np.concatenate(support), axis=1)
    return result


def _partners(sketches: Array, columns: Array) -> tuple[Array, Array]:
    likeness = columns.T @ sketches["vectors"].astype(np.float32).swapaxes(1, 2)
    partners = likeness.argmax(2)
    return partners, np.take_along_axis(likeness, partners[..., None], 2)[..., 0]
