"""The engine's half of a pane: when it applies, and how to get what it shows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..debugger.debugger import Debugger
from ..models.learner import Learner


@dataclass(frozen=True)
class Pane:
    # `content` changes nothing. Its result is sent to the process that draws, so it must be frozen,
    # fit to pickle, and the same at any size of pane. If it may take more than a few milliseconds,
    # it is a generator (see work.py), which may also yield a draft to be shown meanwhile.
    content: Callable[[Debugger], Any]
    applies: Callable[[Learner], bool]


def always(learner: Learner) -> bool:
    return True


def has_weights(learner: Learner) -> bool:
    return learner.size > 0


def has_graph(learner: Learner) -> bool:
    return learner.tracer is not None


def has_examples(learner: Learner) -> bool:
    """A scenario with a `[graph]` table is a bare formula, and has no examples."""
    return learner.dataset.task.has_examples


def traces_examples(learner: Learner) -> bool:
    return has_graph(learner) and has_examples(learner)
