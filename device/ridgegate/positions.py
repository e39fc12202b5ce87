"""Which finger or foot an impression is of."""

from typing import Literal, get_args

Position = Literal[
    "right-thumb",
    "right-index",
    "right-middle",
    "right-ring",
    "right-little",
    "left-thumb",
    "left-index",
    "left-middle",
    "left-ring",
    "left-little",
    "right-foot",
    "left-foot",
]
POSITIONS: tuple[Position, ...] = get_args(Position)
