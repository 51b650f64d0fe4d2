"""The engine's half of a pane: when it applies, and how to get what it shows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..debugger.debugger import Debugger
from ..models.learner import Learner


@dataclass(frozen=True)
class Pane:
    # Gives a frozen value that can be pickled and does not depend on the pane's size. If that may
    # take more than a few milliseconds, it is a generator (see work.py), which may also yield a
    # draft of the value to be shown meanwhile. It changes nothing.
    content: Callable[[Debugger], Any]
    applies: Callable[[Learner], bool]


def always(learner: Learner) -> bool:
    return True


def has_weights(learner: Learner) -> bool:
    return learner.size > 0


def has_graph(learner: Learner) -> bool:
    return learner.tracer is not None


def has_examples(learner: Learner) -> bool:
    """A [graph] has none."""
    return learner.dataset.task.has_examples


def traces_examples(learner: Learner) -> bool:
    return has_graph(learner) and has_examples(learner)
