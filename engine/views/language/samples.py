"""Text that the model writes at the cursor's step, always from the same random draws."""

from collections.abc import Generator
from dataclasses import dataclass, replace

from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ...errors import UserError
from ...models.language.model import STREAM_LENGTH, require_language
from ..pane import Pane
from .chosen import is_language_model, silent_names, weights_in_use

LINES = (40, 96, 96)  # how many are drawn, for a small, a medium and a large terminal
FEWEST_LINES = 8
SCORES = 300_000  # Each line draws among the whole vocabulary, and so many are quick at once.
PASSAGES = (2, 4, 4)  # how many times longer than usual a passage is, in the same terminals
WHILE_PLAYING = 20_000  # about how many microseconds the samples may take from training
NODE = 5  # microseconds to visit a node of the graph, which a pass of one row is mostly spent on


@dataclass(frozen=True)
class SamplesContent:
    texts: list[str]  # a sample each; or of a stream, the lines of one passage
    prompt: str
    temperature: float
    silent: list[str]
    lines: bool
    longest: int  # how many characters a sample may have, or 0 if that is not known
    fault: str = ""  # why there are no samples


def content(debugger: Debugger) -> Generator[float | SamplesContent, None, SamplesContent]:
    """Fewer are drawn while training runs. They are the start of what a pause would show."""
    display, language = debugger.display, require_language(debugger.learner.language)
    lengths = debugger.dataset.inputs.lengths
    assert lengths is not None
    by_letter = language.lines and language.unit == "characters"
    empty = SamplesContent(
        [],
        display.prompt,
        display.temperature,
        silent_names(debugger),
        language.lines,
        int(lengths.max()) * by_letter,
    )
    most = min(LINES[display.room], max(SCORES // len(language.names), FEWEST_LINES))
    if not language.lines:
        most = PASSAGES[display.room] * STREAM_LENGTH[language.unit]
    few = min(_affordable(debugger), most)
    key = debugger.moment, display.prompt, display.temperature, display.silent
    amount, texts = debugger.kept("samples", key) or (0, [])
    try:
        if amount < few:
            amount, texts = debugger.keep("samples", key, (few, (yield from _drawn(debugger, few))))
        if amount < most and not display.playing:
            yield replace(empty, texts=texts)
            _, texts = debugger.keep("samples", key, (most, (yield from _drawn(debugger, most))))
    except UserError as error:  # The scores have overflowed.
        return replace(empty, fault=str(error))
    return replace(empty, texts=texts)


def _affordable(debugger: Debugger) -> int:
    """How many lines, or how many tokens of a passage, are quick to draw."""
    learner, language = debugger.learner, require_language(debugger.learner.language)
    if language.lines:  # Each token is drawn from a pass over those before it.
        each = learner.row_cost * debugger.dataset.inputs.active / 2
        return max(int(WHILE_PLAYING / each), FEWEST_LINES)
    each = learner.row_cost + NODE * len(debugger.tracer.graph.nodes)
    return max(int(WHILE_PLAYING / each), STREAM_LENGTH[language.unit] * 3 // 4)


def _drawn(debugger: Debugger, amount: int) -> Work[list[str]]:
    display, language = debugger.display, require_language(debugger.learner.language)
    count, length = (amount, None) if language.lines else (1, amount)
    yield 0.0  # The quick panes go first, so that they are in the first answer to a key.
    samples = yield from language.generate(
        weights_in_use(debugger), display.prompt, count, length, display.temperature
    )
    return samples if language.lines else samples[0].split("\n")


PANE = Pane(content, is_language_model)
