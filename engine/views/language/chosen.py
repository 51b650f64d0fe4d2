"""The token and the head that these panes point at, and the heads that they leave out."""

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...models.language.heads import heads, silenced
from ...models.learner import Learner


def is_language_model(learner: Learner) -> bool:
    return learner.language is not None


def chosen_token(debugger: Debugger, count: int) -> int:
    """Until one is chosen, it is the last of typed text, or the middle of an example."""
    display = debugger.display
    usual = count // 2 if display.tried is None else count
    return max(min(usual if display.token is None else display.token, count - 1), 0)


def silent_names(debugger: Debugger) -> list[str]:
    every = heads(debugger.tracer) if debugger.display.silent else []
    return [every[index].name for index in debugger.display.silent]


def weights_in_use(debugger: Debugger) -> Array:
    """Those at the cursor, less the silenced heads. The caller must not change them."""
    if not debugger.display.silent:
        return debugger.state.weights
    every = heads(debugger.tracer)
    silent = (every[index] for index in debugger.display.silent)
    return silenced(debugger.tracer, debugger.state.weights, silent)
