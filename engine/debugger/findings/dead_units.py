"""ReLU units that give 0 for every example. No gradient reaches them, so they never recover."""

from ..work import Work
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .remedies import for_idle_units, lighter_penalties
from .underfitting import penalty_is_heavy

# These are shares of a layer's units. A few dead ones are normal, and cost nothing.
HARMFUL, GRAVE = 0.5, 0.75
FEW_UNITS = 8  # In a smaller layer, most may be dead by the luck of the first weights.


def check(evidence: Evidence) -> Work[Finding | None]:
    # A penalty switches units off on purpose. If it goes too far, the penalty is the fault.
    if not evidence.timeline.frontier or penalty_is_heavy(evidence):
        return None
    for layer in evidence.layers:
        dead, units = int(layer.dead.sum()), len(layer.dead)
        is_spared = (evidence.train.l1 or evidence.train.l2 or units < FEW_UNITS) and dead < units
        is_grave = dead >= GRAVE * units and not is_spared
        is_fault = dead >= HARMFUL * units if evidence.struggles else is_grave
        if not (is_fault and layer.block.traits.continuous):
            continue
        step = yield from evidence.onset_in(layer, lambda then: then.dead.mean() >= HARMFUL)
        when = "from the start" if step == 0 else f"by step {step}"
        message = (
            f"{dead} of the {units} units of {layer.name} are dead: {layer.units(layer.dead)}. "
            "They give 0 for every example, so no gradient reaches them and they cannot recover. "
            f"At least half were dead {when}."
        )
        return Finding("dead-units", message, step)
    return None


def remedies(evidence: Evidence, finding: Finding) -> list[Remedy]:
    lighter = lighter_penalties(evidence.train)[:1]
    return for_idle_units(evidence, finding, "leaky-relu") + lighter


KIND = Kind(
    "dead-units",
    check,
    remedies,
    explains=("vanishing-gradient", "underfitting", "no-skill", "imbalance", "label-noise"),
    pane="units",
)
