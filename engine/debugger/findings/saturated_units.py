"""Units such as tanh that sit at a limit, where they are flat and pass almost no gradient."""

from ...figures import brief
from ..work import Work
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .phrases import percent
from .remedies import for_idle_units
from .units import LayerHealth

# A unit that has learned a sharp boundary is often at a limit. That is a fault only if it was there
# before it learned anything, or if the model then fits badly.
MOSTLY = 0.6  # of a layer's activations


def check(evidence: Evidence) -> Work[Finding | None]:
    model = evidence.learner.model
    if not evidence.timeline.frontier:
        return None
    for index, layer in enumerate(evidence.layers):
        if not _is_saturated(layer):
            continue
        is_chosen = isinstance(model.init, list)
        at_first = not is_chosen and _is_saturated(
            evidence.layers_at((yield from evidence.state_at(0)))[index]
        )
        if not (at_first or evidence.struggles):
            continue
        step = yield from evidence.onset_in(layer, _is_saturated)
        why = f"That was so by step {step}."
        if step == 0:
            scale = f" (model.init_scale is {brief(model.init_scale)})" if model.init_scale else ""
            why = f"They began that way, since the first weights are too large{scale}."
        message = (
            f"The {layer.block.activation} units of {layer.name} are saturated: "
            f"{percent(layer.flat.mean())} of their values are at a limit, where they are flat and "
            f"pass almost no gradient. Worst: {layer.units(layer.flat >= layer.flat.mean())}. {why}"
        )
        return Finding("saturated-units", message, step)
    return None


def _is_saturated(layer: LayerHealth) -> bool:
    return layer.flat.mean() >= MOSTLY


def remedies(evidence: Evidence, finding: Finding) -> list[Remedy]:
    return for_idle_units(evidence, finding, "relu")


KIND = Kind(
    "saturated-units",
    check,
    remedies,
    explains=("vanishing-gradient", "underfitting", "no-skill", "imbalance", "label-noise"),
    pane="units",
)
