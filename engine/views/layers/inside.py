"""The selected example's way through an encoder, for all the panes that show its layers."""

from collections.abc import Callable

import numpy as np

from ...arrays import Array, Rows
from ...data.dataset import Dataset
from ...debugger.debugger import Debugger
from ...layers.layer import Block, Layer
from ...layers.signal import Form
from ...models.edges import Edge
from ...models.learner import Learner
from ...models.tracer import Trace
from ..subject import subject


def subject_trace(debugger: Debugger) -> Trace:
    """The subject's pass. Typed input has no loss, so the gradients are those of its score."""
    which = subject(debugger)
    return debugger.tracer.score_trace(debugger.state.weights, which.inputs, which.row)


def state_gradients(block: Block, trace: Trace) -> Array:
    """(tokens, units): the gradient at each state of a recurrent layer, for one row.

    It includes what comes back through time from the later tokens.
    """
    assert block.sums
    with np.errstate(all="ignore"):
        unrolled = Edge(block.sums, 0).prepared(trace.values, trace.gradients[block.sums])
    return unrolled.d_states


def token_names(dataset: Dataset, features: Rows) -> list[str]:
    names, prefix = dataset.pipeline.names, f"{dataset.pipeline.reads[0]}:"
    return [names[feature].removeprefix(prefix) for feature in features.tolist()]


def written_words(debugger: Debugger) -> list[str]:
    """The selected example's tokens. One that the model has no vector for is shown as typed."""
    which = subject(debugger)
    words = token_names(which.dataset, which.inputs.row(which.row)[0])
    if which.dataset.task.per_token:  # Typed text is refused if it has any such token.
        return words
    texts = {name: which.table.texts(name)[0] for name in which.dataset.pipeline.reads}
    return [
        f"{texts[span.column][span.start : span.end]}?" if span.feature is None else word
        for word, span in zip(words, which.spans, strict=True)
    ]


def or_numbered(words: list[str], count: int) -> list[str]:
    """Where a window has merged tokens, its `count` positions match no words, and get numbers."""
    return words if len(words) == count else [f"#{position}" for position in range(1, count + 1)]


def has(kind: type[Layer], form: Form) -> Callable[[Learner], bool]:
    return lambda learner: bool(learner.tracer and learner.tracer.blocks_of(kind, form))
