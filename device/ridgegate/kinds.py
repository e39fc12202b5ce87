"""The kinds of picture, and the ways to learn a picture's resolution."""

from typing import Literal, get_args

Kind = Literal["print", "mark", "photo", "ballprint"]
KINDS: tuple[Kind, ...] = get_args(Kind)

ResolutionMethod = Literal["auto", "none", "global", "rlaps"]
RESOLUTION_METHODS: tuple[ResolutionMethod, ...] = get_args(ResolutionMethod)

PpiSource = Literal["given", "calibration", "tag", "rlaps", "assumed", "unknown"]
