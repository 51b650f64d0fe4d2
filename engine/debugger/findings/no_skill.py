"""A model whose answers on new rows are no better than a guess that ignores the inputs."""

import numpy as np

from ...arrays import distinct
from ...figures import brief
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .fit import SURE, Scored, agreement, answers_of, targets_of
from .imbalance import RARE
from .phrases import percent
from .remedies import LARGER_NETWORK

SIGN_OF_SKILL = 2.5  # standard errors
FEWEST_ROWS = 10


def check(evidence: Evidence) -> Finding | None:
    if evidence.text_fit and (message := evidence.text_fit.no_skill):
        return Finding("no-skill", message)
    fit, learner = evidence.fit, evidence.learner
    on_validation = len(evidence.validation.rows) >= FEWEST_ROWS
    judged = evidence.validation if on_validation else evidence.training
    if not fit or len(distinct(judged.labels)) < 2:
        return None
    if _is_for_want_of_rows(evidence, judged):
        return None
    skill = agreement(answers_of(learner, judged.scores), targets_of(learner, judged.labels))
    if skill >= SIGN_OF_SKILL:
        return None
    # A few validation rows may fail to show a skill that is real but slight. The training rows are
    # more, so they say whether there is any to be had, and how much of it should have shown.
    # Two rows help to answer each other, so a lucky pair counts twice, which doubles the variance.
    signs = [agreement(rule.rival, rule.targets) / 2**0.5 for rule in fit.rules]
    link = max(signs, default=0.0)
    if link >= SIGN_OF_SKILL:
        expected = link * (2 * len(judged.rows) / len(fit.rules[0].targets)) ** 0.5
        if expected - skill < SURE:
            return None
        why = "Simple rules do find a pattern in the training rows, but the model misses it."
    elif fit.rules:
        why = (
            "Simple rules find no link between the inputs and the target either. Check that each "
            "label is on its own row, and that the inputs could tell the answer."
        )
    else:
        why = "Either the inputs do not tell the answer, or this kind of model cannot see how."
    split = "validation" if on_validation else "training"
    found = learner.measure_scores(judged.scores, judged.rows)
    if evidence.task.chooses:
        commonest = int(np.bincount(evidence.training.labels).argmax())
        score = (
            f"it gets {percent(found['accuracy'])} of {len(judged.rows):,} {split} rows right, and "
            f"always saying {evidence.task.name(commonest)} gets "
            f"{percent((judged.labels == commonest).mean())}"
        )
    else:
        score = (
            f"its R² on {len(judged.rows):,} {split} rows is {brief(round(found['r2'], 2))}, and "
            "always giving the mean gets 0"
        )
    return Finding("no-skill", f"The model does no better than chance: {score}. {why}")


def _is_for_want_of_rows(evidence: Evidence, judged: Scored) -> bool:
    """A handful of rows of a rare class can neither teach a skill nor show one."""
    if not evidence.task.chooses:
        return False
    counts = np.bincount(evidence.dataset.labels[evidence.dataset.splits["train"]])
    rest = counts.sum() - counts.max()
    return rest <= RARE * counts.max() and (judged.labels != counts.argmax()).sum() < FEWEST_ROWS


def remedies(evidence: Evidence, finding: Finding) -> list[Remedy]:
    """If the inputs say nothing of the target, then no setting helps. A line may have missed it."""
    if (
        not evidence.descends
        or evidence.layers
        or evidence.dataset.inputs.sparse
        or evidence.text_fit
    ):
        return []
    return [Remedy(dict(LARGER_NETWORK))]


KIND = Kind("no-skill", check, remedies, explains=("imbalance", "label-noise", "overfitting"))
