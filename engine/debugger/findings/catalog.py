"""Every kind of finding, gravest first. A cause comes before anything that it can bring about."""

from . import (
    dead_units,
    duplicates,
    imbalance,
    label_noise,
    leak,
    no_skill,
    overfitting,
    rate,
    saturated_units,
    scale,
    shift,
    underfitting,
    vanishing_gradient,
)
from .finding import Kind

_IN_ORDER = (
    # These make the score itself untrue.
    leak.KIND,
    duplicates.KIND,
    # These stop the model from learning.
    scale.KIND,
    rate.KIND,
    saturated_units.KIND,
    dead_units.KIND,
    vanishing_gradient.KIND,
    underfitting.KIND,
    # With these, what it learns is of less use on new rows.
    shift.KIND,
    no_skill.KIND,
    imbalance.KIND,
    label_noise.KIND,
    overfitting.KIND,
)
KINDS: dict[str, Kind] = {kind.name: kind for kind in _IN_ORDER}
