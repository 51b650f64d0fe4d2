"""The base class of every table in a scenario file, and the ranges that its numbers may take."""

from typing import Annotated

from msgspec import Meta, Struct

# The upper bounds also keep out inf and nan.
Count = Annotated[int, Meta(ge=1, le=2**53)]
Natural = Annotated[int, Meta(ge=0, le=2**53)]
Finite = Annotated[float, Meta(ge=-1e300, le=1e300)]
Positive = Annotated[float, Meta(gt=0, le=1e300)]
NonNegative = Annotated[float, Meta(ge=0, le=1e300)]
Fraction = Annotated[float, Meta(ge=0, lt=1)]


class Spec(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table of a scenario file. Its fields are the keys, and unknown keys are refused."""
