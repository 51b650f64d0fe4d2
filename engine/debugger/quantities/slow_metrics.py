"""Metrics over so many rows that a key would have to wait, were they measured in one go."""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

from ...data.metric_names import OF_ORDER
from ...data.metrics import Metrics
from ...models.learner import Learner
from ...models.state import State
from ..timeline.measuring import scored, totalled
from ..work import Work

SLOW = 10_000  # microseconds

# Each split's latest metrics, with the state that they are of.
_latest: WeakKeyDictionary[Learner, dict[str, tuple[Hashable, Metrics]]] = WeakKeyDictionary()


def slow_metric(learner: Learner, state: State, split: str, name: str) -> Work[float]:
    """Asking again about the same state costs nothing, and nor do the split's other metrics."""
    # An edit of a weight keeps the step, so the step alone does not tell states apart.
    key = state.step, state.weights.tobytes()
    known, metrics = _latest.get(learner, {}).get(split, (None, {}))
    if known != key or name not in metrics:
        rows = learner.dataset.splits[split]
        if learner.language:
            metrics = (yield from totalled(learner, state, rows)).metrics()
        else:
            scores = yield from scored(learner, state, rows)
            metrics = learner.measure_scores(scores, rows, quickly=name not in OF_ORDER)
        _latest.setdefault(learner, {})[split] = key, metrics
    return metrics[name]
