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
    # This makes every score untrue, however well the training goes.
    leak.KIND,
    # These stop the model from learning.
    scale.KIND,
    rate.KIND,
    saturated_units.KIND,
    dead_units.KIND,
    vanishing_gradient.KIND,
    # With these, the held-out rows are no fair test.
    duplicates.KIND,
    shift.KIND,
    # With these, what it learns is of less use on new rows.
    underfitting.KIND,
    no_skill.KIND,
    imbalance.KIND,
    label_noise.KIND,
    overfitting.KIND,
)
KINDS: dict[str, Kind] = {kind.name: kind for kind in _IN_ORDER}
