"""ReLU units that give 0 for every example. No gradient reaches them, so they never recover."""

from ...models.state import State
from ..work import Work
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .remedies import fresh_weights, lighter_penalties, lower_rates
from .underfitting import penalty_is_heavy

# These are shares of a layer's units. A few dead ones are normal, and cost nothing.
HARMFUL, GRAVE = 0.5, 0.75
FEW_UNITS = 8  # In a smaller layer, most may be dead by the luck of the first weights.


def check(evidence: Evidence) -> Work[Finding | None]:
    # A penalty switches units off on purpose. If it goes too far, the penalty is the fault.
    if not evidence.timeline.frontier or penalty_is_heavy(evidence):
        return None
    for index, layer in enumerate(evidence.layers):
        dead, units = int(layer.dead.sum()), len(layer.dead)
        is_spared = (evidence.train.l1 or evidence.train.l2 or units < FEW_UNITS) and dead < units
        least = HARMFUL if evidence.struggles else 2 if is_spared else GRAVE
        if dead < least * units or not layer.block.traits.continuous:
            continue

        def holds(state: State, index: int = index) -> bool:
            return evidence.layers_at(state)[index].dead.mean() >= HARMFUL

        step = yield from evidence.onset(holds)
        when = "from the start" if step == 0 else f"by step {step}"
        message = (
            f"{dead} of the {units} units of {layer.name} are dead: {layer.units(layer.dead)}. "
            "They give 0 for every example, so no gradient reaches them and they cannot recover. "
            f"At least half were dead {when}."
        )
        return Finding("dead-units", message, step)
    return None


def remedies(evidence: Evidence, finding: Finding) -> list[Remedy]:
    leaky = [Remedy({"model.activation": "leaky-relu"})] if evidence.learner.model.hidden else []
    slower = lower_rates(evidence.train)[:2] if finding.step else []
    return [*fresh_weights(evidence), *slower, *leaky, *lighter_penalties(evidence.train)[:1]]


KIND = Kind(
    "dead-units",
    check,
    remedies,
    explains=("vanishing-gradient", "underfitting", "no-skill", "imbalance", "label-noise"),
    pane="units",
)
