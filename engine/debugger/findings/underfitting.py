"""A model that does not fit even its training rows as well as a simple rule would."""

import numpy as np

from ...figures import brief
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .fit import Contest
from .phrases import percent
from .remedies import LARGER_NETWORK, fresh_weights, lighter_penalties, rates

HEAVY = {"l2": 0.05, "l1": 0.02}  # for inputs of size 1; sparse ones are far smaller
SPARSE_SHARE = 0.02
FEW_UPDATES, FEW_VOTERS = 200, 5
TWINS = (
    "Its weights all start equal, so each layer's units stay twins, and act as one. "
    "Random first weights would break that symmetry."
)


def check(evidence: Evidence) -> Finding | None:
    if evidence.text_fit and (story := evidence.text_fit.underfitting):
        return Finding("underfitting", f"The model underfits: {story}. {_cause(evidence)}")
    if evidence.is_toy and evidence.finished and has_twins(evidence) and not evidence.start:
        # A worked example is too small for statistics, but this fault needs none.
        losses = evidence.curve("train")[1]
        if len(losses) and losses[-1] > losses[0] / 2 > 0:
            story = f"its loss went only from {brief(losses[0], 3)} to {brief(losses[-1], 3)}"
            return Finding("underfitting", f"The model underfits: {story}. {_cause(evidence)}", 0)
    if not (evidence.fit and (contest := evidence.fit.lost)):
        return None
    if has_few_voters(evidence):
        return None
    message = f"The model underfits: {comparison(evidence, contest)}. {_cause(evidence)}"
    return Finding("underfitting", message.strip())


def has_few_voters(evidence: Evidence) -> bool:
    """Nearest neighbours that fit badly with a small k follow the noise, which is overfitting."""
    return not evidence.descends and evidence.learner.model.k < FEW_VOTERS


def comparison(evidence: Evidence, contest: Contest) -> str:
    model, rival = (brief(round(contest.gain(a), 2)) for a in (contest.model, contest.rival))
    if not contest.rival_name:
        return (
            "its answers lean the right way, but stay close to the average. They explain "
            f"{percent(max(contest.gain(contest.model), 0))} of the target's variance on "
            f"validation rows, and would explain {percent(contest.gain(contest.rival))} if bolder"
        )
    if not evidence.task.chooses:
        return f"its R² on training rows is {model}, where {contest.rival_name} gets {rival}"
    right, better = contest.accuracies
    if better > right + 0.03:
        return (
            f"it gets {percent(right)} of its training rows right, where {contest.rival_name} "
            f"gets {percent(better)}"
        )
    sure, surer = ((a * contest.targets).sum(axis=1).mean() for a in (contest.model, contest.rival))
    return (
        f"it gives its training rows' labels a mean probability of {percent(sure)}, where "
        f"{contest.rival_name} gives {percent(surer)}"
    )


def _cause(evidence: Evidence) -> str:
    if not evidence.descends:
        return ""
    if key := penalty_is_heavy(evidence):
        size = brief(getattr(evidence.train, key))
        return f"The penalty, train.{key} = {size}, probably holds the weights too near 0."
    if has_twins(evidence):
        return TWINS
    if _stopped_early(evidence):
        return f"It was probably stopped too soon, after {evidence.timeline.frontier:,} updates."
    if _is_linear(evidence):
        return "A linear model probably cannot follow the pattern."
    return "It is probably too small, or needs longer."


def penalty_is_heavy(evidence: Evidence) -> str:
    """The key of a penalty that is enough to explain a poor fit, if there is one."""
    train, share = evidence.train, SPARSE_SHARE if evidence.dataset.inputs.sparse else 1
    heavy = [key for key, size in HEAVY.items() if getattr(train, key) >= share * size]
    if train.optimizer == "adamw" and train.weight_decay > 1:
        heavy.append("weight_decay")
    return heavy[0] if heavy else ""


def _stopped_early(evidence: Evidence) -> bool:
    """Whether the run was short, or its second half still made a good part of its progress."""
    steps, losses = evidence.curve("train")
    halfway = np.interp((steps[0] + steps[-1]) / 2, steps, losses)
    still_falling = halfway - losses[-1] > 0.2 * (losses[0] - losses[-1]) > 0
    return bool(still_falling or steps[-1] < FEW_UPDATES)


def has_twins(evidence: Evidence) -> bool:
    init = evidence.learner.model.init
    has_layers = bool(evidence.layers or evidence.learner.model.hidden)
    return has_layers and (init == "zeros" or isinstance(init, int | float))


def _is_linear(evidence: Evidence) -> bool:
    return not evidence.text_fit and all(
        layer.block.activation == "linear" for layer in evidence.layers
    )


def remedies(evidence: Evidence, finding: Finding) -> list[Remedy]:
    model, train = evidence.learner.model, evidence.train
    if not evidence.descends:
        return [Remedy({"model.k": k}) for k in (5, 15) if k != model.k]
    if penalty_is_heavy(evidence):
        return lighter_penalties(train)
    if has_twins(evidence):
        return fresh_weights(evidence)
    epochs, per_epoch = evidence.timeline.epochs, evidence.learner.batches.per_epoch
    longer = {"train.epochs": max(4 * epochs, min(-(-1000 // per_epoch), 200))}
    if train.schedule == "exponential":  # Otherwise the added epochs would have no rate left.
        longer["train.decay"] = round(train.decay ** (epochs / longer["train.epochs"]), 4)
    larger = LARGER_NETWORK | {"train.schedule": "constant"}
    found = [Remedy(longer), *rates([10 * train.rate])]
    if not evidence.text_fit and (sum(model.hidden) < 128 or _is_linear(evidence)):
        more = longer if evidence.timeline.frontier < 1000 else {}
        more = {key: value for key, value in more.items() if key != "train.decay"}
        found.insert(2 if _stopped_early(evidence) else 0, Remedy(larger | more))
    return found


KIND = Kind(
    "underfitting",
    check,
    remedies,
    explains=("no-skill", "imbalance", "label-noise"),
    pane="weights",
)
