"""A model that has learned its training rows by heart, at the cost of new ones."""

from dataclasses import replace

import numpy as np

from ...figures import brief
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .fit import SURE, Contest, answers_of, targets_of
from .phrases import percent
from .underfitting import comparison, has_few_voters

# The validation loss must rise by this share of its lowest value, and of its first.
OF_LOWEST, OF_FIRST = 0.3, 0.15
GROSS = 1.5  # times the validation loss of the untrained model
FEWEST_ROWS = 10


def check(evidence: Evidence) -> Finding | None:
    return of_the_kept_model(evidence) or _after_the_best(evidence)


def of_the_kept_model(evidence: Evidence) -> Finding | None:
    if evidence.text_fit and evidence.text_fit.validation:
        message = evidence.text_fit.overfitting
        found = _from_curves(evidence, evidence.state.step)
        return found or (Finding("overfitting", message) if message else None)
    if not evidence.fit or len(evidence.validation.rows) < FEWEST_ROWS:
        return None
    if has_few_voters(evidence) and (contest := evidence.fit.lost):
        message = (
            f"The model overfits: with k = {evidence.learner.model.k}, one odd row decides an "
            f"answer. With each row left out in turn, {comparison(evidence, contest)}."
        )
        return Finding("overfitting", message)
    return _from_curves(evidence, evidence.state.step) or _from_gap(evidence)


def _after_the_best(evidence: Evidence) -> Finding | None:
    """A run that keeps its best epoch has left its overfitting behind, so it has to be gross."""
    steps, held_out = evidence.curve("validation")
    if not evidence.fit or len(evidence.validation.rows) < 3 * FEWEST_ROWS or not len(steps):
        return None
    if not held_out[-1] > max(2 * held_out.min(), GROSS * held_out[0]):
        return None
    found = _from_curves(evidence, int(steps[-1]))
    kept = f" The model that is kept, at step {evidence.state.step}, is spared the worst."
    return found and replace(found, message=found.message + kept)


def _from_curves(evidence: Evidence, end: int) -> Finding | None:
    (steps, held_out), (_, training) = evidence.curve("validation"), evidence.curve("train")
    if not (count := int((steps <= end).sum())):
        return None
    best, last = int(held_out[:count].argmin()), count - 1
    rise = held_out[last] - held_out[best]
    # Random first weights can give a loss far above that of knowing nothing.
    first = min(held_out[0], evidence.blank_loss or np.inf)
    if not (rise > max(OF_LOWEST * held_out[best], OF_FIRST * first) > 0):
        return None
    if not training[last] < min(0.8 * training[best], held_out[last] / 2):
        return None
    message = (
        f"The model overfits: after step {steps[best]} the validation loss rose from "
        f"{brief(held_out[best], 3)} to {brief(held_out[last], 3)}, while the training loss fell "
        f"from {brief(training[best], 3)} to {brief(training[last], 3)}. It is learning its "
        "training rows by heart."
    )
    return Finding("overfitting", message, int(steps[best]))


def _from_gap(evidence: Evidence) -> Finding | None:
    """A gap between the splits is normal. It is a fault if a simple rule has a smaller one."""
    fit, learner, validation = evidence.fit, evidence.learner, evidence.validation
    assert fit
    targets, answers = (
        targets_of(learner, validation.labels),
        answers_of(learner, validation.scores),
    )
    own = Contest("", targets, answers, answers, np.ones(len(targets))).errors(answers)
    if (
        fit.training_gain < 0.9
        or own.mean() < 0.3
        or learner.dataset.inputs.sparse
        or not fit.rules
    ):
        return None
    rule = fit.rules[0]
    rival = rule.errors(rule.rival)
    error = (own.var() / len(own) + rival.var() / len(rival)) ** 0.5
    if not own.mean() - rival.mean() > max(SURE * error, 0.15):
        return None
    gains = (
        percent(max(gain, 0)) for gain in (fit.training_gain, 1 - own.mean(), 1 - rival.mean())
    )
    message = (
        "The model overfits: it explains {} of the target's variance on training rows, but only {} "
        "on validation rows. Even {rule} explains {} on rows that it has not seen."
    )
    return Finding("overfitting", message.format(*gains, rule=rule.rival_name))


def remedies(evidence: Evidence, finding: Finding) -> list[Remedy]:
    model, train = evidence.learner.model, evidence.train
    if not evidence.descends:
        return [Remedy({"model.k": k}) for k in (5, 15) if k > model.k]
    found = []
    if train.keep == "last" or evidence.learner.monitor != "loss":
        found.append(Remedy({"train.keep": "best", "train.monitor": "loss"}))
    if evidence.text_fit:
        shorter = {"train.epochs": max(evidence.timeline.epochs // 4, 1)}
        return [*found, Remedy(shorter), Remedy({"model.dropout": 0.3})]
    lightest = 1e-4 if evidence.dataset.inputs.sparse else 0.01
    found += [Remedy({"train.l2": max(lightest * by, train.l2 * 10 * by)}) for by in (1, 10)]
    return found


KIND = Kind("overfitting", check, remedies, metric="loss")
