"""Named values about tokens, heads and word vectors, for `print`, breakpoints and narrations.

probability e after th      count e after h           similarity cat to dog
attention 1 to 6 of abcde>  validation.loss without head 1
"""

import re
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ...errors import UserError
from ...layers.embedding import Embedding
from ...layers.signal import Form
from ...models.language.bigram_counts import follower_counts
from ...models.language.heads import attention_maps, silenced
from ...models.language.model import require_language
from ...models.language.word_vectors import cosines_with, word_vectors
from ...models.learner import Learner
from ...models.state import State
from ..parsing.examples import read_inputs
from ..parsing.tokens import read_head, read_token, require_heads
from ..parsing.values import read_count, read_prompt
from .quantity import Quantity

T = TypeVar("T")


def token_quantity(learner: Learner, text: str) -> Quantity | None:
    """None if the text has none of these forms, or the model reads no sequence of tokens."""
    if learner.dataset.inputs.lengths is None:
        return None
    for form, reader in _FORMS:
        if found := re.fullmatch(form, text):
            return reader(learner, *found.groups())
    return None


def _probability(learner: Learner, name: str, prompt: str) -> Quantity:
    language = require_language(learner.language)
    token, texts = read_token(learner.dataset, name), language.read(read_prompt(prompt))
    return Quantity(
        lambda state: float(language.next_probabilities(state.weights, texts)[token]),
        30 + learner.row_cost,
    )


def _count(learner: Learner, second: str, first: str) -> Quantity:
    require_language(learner.language)
    dataset = learner.dataset
    count = int(follower_counts(dataset, read_token(dataset, first))[read_token(dataset, second)])
    return Quantity(lambda state: count, 0)


def _similarity(learner: Learner, first: str, second: str) -> Quantity:
    if not (learner.tracer and learner.tracer.blocks_of(Embedding, Form.TOKENS)):
        raise UserError("This model has no embedding, and so no vectors to compare.")
    pair = [read_token(learner.dataset, word) for word in (first, second)]
    return Quantity(
        lambda state: float(
            cosines_with(word_vectors(learner.parameters, state.weights)[pair], 0)[1]
        ),
        20,
    )


def _attention(learner: Learner, name: str, place: str, text: str) -> Quantity:
    """The share of its attention that the last token of a text gives to one of the tokens."""
    head, inputs = read_head(learner, name), read_inputs(learner.dataset, text)
    tracer, seen = learner.tracer, read_count(place)
    assert tracer

    def read(state: State) -> float:
        shares = attention_maps(tracer, state.weights, inputs, 0)[head][-1]
        if not 1 <= seen <= len(shares):
            raise UserError(f"There is no token {seen}. Give one from 1 to {len(shares)}.")
        return float(shares[seen - 1])

    return Quantity(read, 30 + learner.row_cost)


def without_head(learner: Learner, name: str, read: Callable[[State], T]) -> Callable[[State], T]:
    """Reads any value from the model as it would be with a head silenced."""
    head, tracer = require_heads(learner)[read_head(learner, name)], learner.tracer
    assert tracer
    return lambda state: read(
        State(state.step, silenced(tracer, state.weights, [head])[np.newaxis])
    )


_FORMS: list[tuple[str, Callable[..., Quantity]]] = [
    (r'probability (\S+|" ") after (.+)', _probability),
    (r'count (\S+|" ") after (.+)', _count),
    (r'similarity (\S+|" ") to (.+)', _similarity),
    (r"attention (\S+) to (\S+) of (.+)", _attention),
]
