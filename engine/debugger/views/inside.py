"""The selected example's way through an encoder, which the panes that look inside one share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows
from ...dataset import Dataset
from ...models.graph import Graph, Values
from ...models.learner import Learner
from ...models.network import Network
from ...models.stages import Stage
from ...tasks import Classify
from ..debugger import Debugger
from .subject import subject


@dataclass(frozen=True)
class Pass:
    values: Values
    gradients: Values  # of the score, since typed input has no label and so no loss
    towards: str  # the class that a higher score means, if there are classes


def scored_pass(debugger: Debugger) -> Pass:
    network, which, weights = debugger.network, subject(debugger), debugger.state.weights
    wiring, task = network.wiring, network.dataset.task
    values = wiring.bind(weights)[: wiring.scores + 1]
    network.load_inputs(values, weights, which.inputs, np.array([which.row]))
    graph = network.graph.cut(wiring.scores, wiring.x)
    with np.errstate(all="ignore"):
        graph.forward(values)
        count, unit = values[-1].shape[1], int(values[-1].argmax())
        gradients = graph.backward(values, np.eye(1, count, unit))
    towards = task.name(unit if count > 1 else 1) if isinstance(task, Classify) else ""
    return Pass(values, gradients, towards)


def state_gradients(graph: Graph, stage: Stage, values: Values, gradients: Values) -> Array:
    """(tokens, units): at a recurrent layer's states for one row, with what later tokens send."""
    assert stage.inner is not None
    node = graph.nodes[stage.inner]
    assert node.op and node.op.prepare
    operands = (values[index] for index in (stage.inner, *node.inputs))
    with np.errstate(all="ignore"):
        return node.op.prepare(gradients[stage.inner], *operands).states[:, :, 0]


def words_of(dataset: Dataset, features: Rows) -> list[str]:
    names, prefix = dataset.pipeline.names, f"{dataset.pipeline.reads[0]}:"
    return [names[feature].removeprefix(prefix) for feature in features.tolist()]


def written_words(debugger: Debugger) -> list[str]:
    """The selected example's tokens. One that the model has no vector for is shown as typed."""
    which = subject(debugger)
    words = words_of(which.dataset, which.inputs.row(which.row)[0])
    text = which.table.texts(which.dataset.pipeline.reads[0])[0]
    return [
        f"{text[span.start : span.end]}?" if span.feature is None else word
        for word, span in zip(words, which.spans, strict=True)
    ]


def stages_of(learner: Learner, form: str, *kinds: str) -> list[Stage]:
    stages = learner.wiring.stages if isinstance(learner, Network) else []
    return [stage for stage in stages if stage.below.form == form and stage.spec.kind in kinds]


def has(form: str, *kinds: str) -> Callable[[Learner], bool]:
    return lambda learner: bool(stages_of(learner, form, *kinds))
