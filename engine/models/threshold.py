"""`model.threshold` belongs to the task, since that is what turns every score into an answer."""

from __future__ import annotations

import dataclasses

from msgspec.structs import replace

from ..data.dataset import Dataset
from ..data.tasks import Classify
from ..errors import UserError
from .traits import LearnerTraits

KEY = "model.threshold"
USUAL = 0.5  # With none set, the likelier class is predicted.


def two_classes(learner: LearnerTraits) -> Classify | None:
    task = learner.dataset.task
    return task if isinstance(task, Classify) and len(task.classes) == 2 else None


def why_no_threshold(learner: LearnerTraits) -> str:
    """Empty if it can have one."""
    if len(learner.dataset.task.class_names) != 2:
        return "only a choice between two classes has a threshold"
    if not learner.gives_probabilities:
        source = f"the {learner.loss_name} loss" if learner.loss_name else learner.title
        return f"a threshold is a probability, and {source} gives none"
    return ""


def dataset_with_threshold(learner: LearnerTraits, threshold: float | None) -> Dataset:
    """The learner's own dataset, unless its task has to change."""
    dataset = learner.dataset
    if threshold is not None and (reason := why_no_threshold(learner)):
        other = ", or use the logistic loss" if two_classes(learner) else ""
        raise UserError(f"{reason}. Remove the key by setting it to `unset`{other}.", key=KEY)
    if not (task := two_classes(learner)):
        return dataset
    wanted = replace(task, threshold=threshold, votes=learner.scores_are_votes)
    return dataset if wanted == task else dataclasses.replace(dataset, task=wanted)
