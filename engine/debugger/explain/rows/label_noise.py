"""Tells wrong labels from a task that is merely hard, by where the model's mistakes fall.

On a hard task, mistakes thin out as the model grows surer. Wrong labels fall anywhere, so even the
model's surest answers then disagree with a steady share of them. That share is the noise.
"""

import numpy as np
from msgspec import Struct

from ....arrays import Array, Rows, evenly
from ....models.learner import Learner
from ....models.state import State
from ...timeline.timeline import Timeline
from ...work import Work
from .suspects import can_rank, class_probabilities, rank_rows

SAMPLE = 3000  # the most rows of a split that are scored
FEWEST_MISTAKES = 8  # among the surest answers; fewer could be chance
HARDEST = 0.6  # On a harder task, wrong labels cannot be told from hard rows.
LEAST_SHARE = 0.03  # Nearly all data has a few wrong labels.


class LabelNoise(Struct, frozen=True):
    step: int  # of the model that was asked
    sure: int  # how many rows had the surest answers: a quarter or a half of those looked at
    wrong: Rows  # those of them whose label disagrees, the surest first

    @property
    def share(self) -> float:
        """A rough estimate of the share of all labels that are wrong."""
        return len(self.wrong) / self.sure


def label_noise(learner: Learner, state: State) -> LabelNoise | None:
    """The evidence of wrong classes, if there is any. It scores a sample of the rows once."""
    dataset = learner.dataset
    if not (can_rank(learner) and dataset.task.chooses and learner.size):
        return None
    held_out = evenly(dataset.splits["validation"], SAMPLE)
    rows = np.concatenate((held_out, evenly(dataset.splits["train"], SAMPLE)))
    probabilities = class_probabilities(learner, learner.scores(state, dataset.inputs, rows))
    labels, count = dataset.labels[rows], len(held_out)
    # A model that learns wrong labels by heart hides them, except among the validation rows.
    found = _evidence(state.step, probabilities[:count], labels[:count], held_out)
    return found or _evidence(state.step, probabilities, labels, rows)


def _evidence(step: int, probabilities: Array, labels: Array, rows: Rows) -> LabelNoise | None:
    if len(rows) < 2 * FEWEST_MISTAKES:
        return None
    mistaken = probabilities.argmax(axis=1) != labels
    error, baseline = mistaken.mean(), 1 - np.bincount(labels).max() / len(labels)
    order = np.argsort(-probabilities.max(axis=1), kind="stable")
    quarter, half = (
        LabelNoise(step, len(surest), rows[surest[mistaken[surest]]])
        for surest in (order[: len(rows) // 4], order[: len(rows) // 2])
    )
    # With right labels, the surest answers have far fewer than their share of the mistakes. The
    # harder the task, the less that is so, and a model with no skill is as often wrong anywhere.
    hardness = error / (1 - 1 / probabilities.shape[1])  # It is 1 for a random guess.
    is_level = quarter.share >= 0.8 * half.share
    if hardness >= HARDEST or not error < (0.9 if is_level else 0.8) * baseline:
        return None
    # A quarter of a small table holds too few wrong labels to tell, so half is looked at too.
    for found, expected in (
        (quarter, max(1 / 3, hardness * (0.75 if is_level else 1))),
        (half, max(0.4, 3 * error)),
    ):
        is_many = len(found.wrong) >= FEWEST_MISTAKES
        if is_many and found.share >= max(expected * error, LEAST_SHARE):
            return found
    return None


def rows_to_drop(timeline: Timeline, noise: LabelNoise) -> Work[list[int]]:
    """The example numbers of the training rows that are likeliest to be wrong, for `data.drop`.

    Validation rows are left in, so that a run without these can be compared with one that has them.
    """
    ranking = yield from rank_rows(timeline)
    training = timeline.learner.dataset.splits["train"]
    rows = ranking.rows[np.isin(ranking.rows, training)]
    return sorted((rows[: round(noise.share * len(training))] + 1).tolist())
