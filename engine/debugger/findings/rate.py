"""A learning rate that is too high, so that updates overshoot; or too low to get anywhere."""

from typing import NamedTuple

import numpy as np

from ...figures import brief
from ..timeline.divergence import MODEST
from ..work import Work
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .remedies import lower_rates, rates, usual_rate
from .underfitting import penalty_is_heavy
from .vanishing_gradient import vanishes_from_the_start

# These are multiples of the loss of a model that knows nothing.
WORSE, LEAP, RUNAWAY = 1.5, 2, 10
BOUNCE = 0.15  # how far above its lowest the loss may hover in the second half of a run
FAR = 30  # A learning rate this many times the usual one, or a part this small, is suspect.


class Overshoot(NamedTuple):
    step: int  # where the loss began to rise
    story: str


def overshoot(evidence: Evidence) -> Overshoot | None:
    """The signs that updates were too long, whatever made them so."""
    (steps, losses), divergence = evidence.curve("train"), evidence.timeline.divergence
    if not evidence.descends or not len(steps):
        return None
    start, losses = _ignorant_loss(evidence, losses[0]), np.where(np.isnan(losses), np.inf, losses)
    peak = int(losses.argmax())
    began = _start_of_rise(evidence, LEAP * start if losses[peak] > LEAP * start else WORSE * start)
    grew = f"the training loss has grown from {brief(losses[0], 3)} to {brief(losses[-1], 3)}"
    if divergence or losses[-1] == np.inf:
        if not evidence.task.has_examples and np.abs(evidence.state.weights).max() < MODEST:
            return None  # A formula was taken out of its domain, as its own message says.
        return Overshoot(began, "each update overshoots by more than the last")
    # The perceptron's loss starts at 0, and a formula's may be negative, so neither has a scale.
    if not start > 0 or peak == 0 == len(steps) - 1:
        return None
    is_judged = evidence.finished and not evidence.is_toy
    if losses[-1] > (WORSE if is_judged else RUNAWAY) * start:
        return Overshoot(began, grew)
    leap = f"{brief(losses[0], 3)} to {brief(losses[peak], 3)} by step {steps[peak]}"
    if not is_judged:
        # A worked example may leap and recover. But a leap can also kill its units for good.
        is_ruined = losses[peak] > RUNAWAY * start and losses[-1] >= losses[0]
        story = f"the training loss leapt from {leap}, and came down only to {brief(losses[-1], 3)}"
        return Overshoot(began, story) if evidence.finished and is_ruined else None
    if (
        losses[peak]
        > (LEAP if evidence.struggles or _has_idle_units(evidence) else RUNAWAY) * start
    ):
        if not (evidence.struggles or _has_idle_units(evidence)):
            leap += f", though it later came down to {brief(losses[-1], 3)}"
        return Overshoot(began, f"the training loss leapt from {leap}")
    late = losses[steps > steps[-1] / 2]
    # A loss that is still falling is above its lowest too, but it does not go up and down.
    bounces = len(late) >= 4 and 3 * np.maximum(np.diff(late), 0).mean() > BOUNCE * start
    if bounces and np.median(late) - losses.min() > BOUNCE * start:
        span = f"{brief(late.min(), 3)} and {brief(late.max(), 3)}"
        first_rise = int(np.argmax(np.diff(losses) > BOUNCE * start))
        story = f"the training loss never settles, but bounces between {span}"
        return Overshoot(int(steps[first_rise]), story)
    return None


def check(evidence: Evidence) -> Work[Finding | None]:
    if not evidence.descends:
        return None
    train, usual = evidence.train, usual_rate(evidence.train)
    if found := overshoot(evidence):
        # A model whose first layers cannot learn only jitters about the mean, at any rate.
        losses = evidence.curve("train")[1]
        is_mild = not evidence.timeline.divergence and losses.max() < RUNAWAY * losses[0]
        if is_mild and train.rate < FAR * usual and (yield from vanishes_from_the_start(evidence)):
            return None
        train = evidence.timeline.train_at(found.step)
        # The penalty multiplies each weight by 1 − rate × l2, whose size must stay below 1.
        if _penalty_overshoots(evidence):
            product = brief(evidence.train.rate * evidence.train.l2)
            message = (
                f"The learning rate times train.l2 is {product}, so the penalty takes weights "
                f"past 0, and {found.story}. Keep that product below 1."
            )
        else:
            message = f"The learning rate, {brief(train.rate)}, is too high: {found.story}."
        return Finding("rate", message, found.step)
    if not evidence.struggles or penalty_is_heavy(evidence):
        return None
    # A linear model has no units to break, so it does well at rates that would ruin a network.
    if train.rate >= FAR * usual * (1 if evidence.layers else 10):
        message = (
            f"The learning rate, {brief(train.rate)}, is too high: about {brief(usual)} is usual "
            f"for {train.optimizer}, and the model does not even fit its training rows."
        )
        return Finding("rate", message, _since_rate_was_set(evidence))
    if train.rate <= usual / FAR and train.rate * evidence.timeline.frontier < 30 * usual:
        _, losses = evidence.curve("train")
        message = (
            f"The learning rate, {brief(train.rate)}, is too low: in "
            f"{evidence.timeline.frontier:,} updates the training loss went only from "
            f"{brief(losses[0], 3)} to {brief(losses[-1], 3)}, so the model underfits."
        )
        return Finding("rate", message, _since_rate_was_set(evidence))
    return None


def _penalty_overshoots(evidence: Evidence) -> bool:
    train = evidence.train
    return train.optimizer in ("sgd", "momentum") and train.rate * train.l2 >= 2


def _has_idle_units(evidence: Evidence) -> bool:
    return any(max(layer.dead.mean(), layer.flat.mean()) > 0.7 for layer in evidence.layers)


def _ignorant_loss(evidence: Evidence, first: float) -> float:
    """The loss at the start, unless the model began with some skill."""
    if (blank := evidence.blank_loss) is None:
        return first
    return max(first, blank) if blank else 0.0


def _start_of_rise(evidence: Evidence, limit: float) -> int:
    """The last low point of the loss before it first passed a limit."""
    steps, losses = evidence.curve("train")
    beyond = np.flatnonzero(~(losses <= limit))
    index = max(beyond[0] - 1, 0) if len(beyond) else len(steps) - 1
    while index and losses[index - 1] < losses[index]:
        index -= 1
    # A record may be from before the edit that did the harm.
    passed = steps[beyond[0]] if len(beyond) else evidence.timeline.frontier + 1
    edits = [edit.step for edit in evidence.timeline.edits if edit.step < passed]
    return max([int(steps[index]), *edits])


def _since_rate_was_set(evidence: Evidence) -> int:
    return max((e.step for e in evidence.timeline.edits if e.key == "train.rate"), default=0)


def remedies(evidence: Evidence, finding: Finding) -> list[Remedy]:
    train, usual = evidence.train, usual_rate(evidence.train)
    if train.rate <= usual / FAR and not overshoot(evidence):
        return rates([usual, usual / 10])
    # A linear model may need a rate far above the usual one to finish in its epochs.
    between = [10 * usual] if train.rate >= FAR * usual and not evidence.layers else []
    return lower_rates(train) + rates(between)


KIND = Kind(
    "rate",
    check,
    remedies,
    explains=(
        "vanishing-gradient",
        "underfitting",
        "no-skill",
        "imbalance",
        "label-noise",
        "overfitting",
    ),
    brings_about=("saturated-units", "dead-units"),
    cause="the learning rate",
    pane="weights",
)
