"""The kinds of picture, and the ways to learn a picture's resolution."""

from typing import Literal, get_args

Kind = Literal["print", "mark", "photo", "ballprint"]
KINDS: tuple[Kind, ...] = get_args(Kind)
MIRRORABLE_KINDS: tuple[Kind, ...] = ("mark", "photo")  # by a lift, by glass, or by the camera

ResolutionMethod = Literal["auto", "none", "global", "rlaps"]
RESOLUTION_METHODS: tuple[ResolutionMethod, ...] = get_args(ResolutionMethod)

PpiSource = Literal["given", "scale", "calibration", "tag", "rlaps", "assumed", "unknown"]
