"""The probability of each token coming next: after typed text, or at one token of an example."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...features.text.next_token import as_texts
from ...features.text.sequences import PADDING
from ...layers.bigram import Bigram
from ...layers.signal import Form
from ...models.language.bigram_counts import follower_counts
from ...models.language.model import require_language
from ..pane import Pane
from ..picking import by_size
from ..subject import subject
from .chosen import chosen_token, is_language_model, silent_names, weights_in_use

MOST = 100  # tokens that are listed


@dataclass(frozen=True)
class Choice:
    token: str
    probability: float  # at the temperature in use
    plain: float  # at a temperature of 1, which is the model's own
    count: int | None  # for a bigram table: how often it followed in the training text
    came: bool  # whether it is the token that comes next in the text


@dataclass(frozen=True)
class ProbabilitiesContent:
    name: str
    read: list[str]  # the tokens so far
    position: int
    positions: int
    by_words: bool
    temperature: float
    silent: list[str]
    choices: list[Choice]  # the likeliest first; none if the scores have overflowed
    vocabulary: int
    counted: int  # the sum of the counts, over the whole vocabulary


def content(debugger: Debugger) -> ProbabilitiesContent:
    language, which = require_language(debugger.learner.language), subject(debugger)
    texts, temperature = as_texts(which.inputs), debugger.display.temperature
    x, y = texts.row(which.row)[0], texts.targets(np.array([which.row]))[0]
    position = chosen_token(debugger, len(x))
    # Typed text has not ended just because the user has typed no more of it.
    came = PADDING if which.typed and position == len(x) - 1 else int(y[position])
    weights, prefix = weights_in_use(debugger), texts.prefix(which.row, position)
    plain = tempered = language.next_probabilities(weights, prefix)
    if temperature != 1:
        tempered = language.next_probabilities(weights, prefix, temperature)
    counts = _counts(debugger, int(x[position]))
    listed = by_size(plain, MOST).tolist() if np.isfinite(plain).all() else []
    if counts is not None:  # Before training all are equally likely, and the counts say more.
        listed.sort(key=lambda token: (-plain[token], -counts[token]))
    if listed and came not in (PADDING, *listed):
        listed.append(came)
    choices = [
        Choice(
            language.names[token],
            float(tempered[token]),
            float(plain[token]),
            None if counts is None else int(counts[token]),
            token == came,
        )
        for token in listed
    ]
    return ProbabilitiesContent(
        which.name,
        [language.names[token] for token in x[: position + 1].tolist()],
        position,
        len(x),
        language.unit == "words",
        temperature,
        silent_names(debugger),
        choices,
        len(plain),
        0 if counts is None else int(counts.sum()),
    )


def _counts(debugger: Debugger, token: int) -> Array | None:
    """Only a bigram table can be held to these counts: any other model reads further back."""
    if not debugger.tracer.blocks_of(Bigram, Form.TOKENS):
        return None
    key = debugger.dataset, token
    return debugger.cached("followers", key, lambda: follower_counts(*key))


PANE = Pane(content, is_language_model)
