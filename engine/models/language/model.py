"""What a next-token model can do besides train: judge each token of a text, and write its own.

Every method takes the weights, so a pane can ask about any step, or about altered weights.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator
from functools import cached_property

import numpy as np
from msgspec import Struct

from ...arrays import Array, Rows, stream
from ...autograd import Graph, ops
from ...data.inputs import Inputs
from ...data.metrics import Metrics
from ...data.table import Table
from ...errors import UserError
from ...features.text.next_token import TEXT, UNSEEN, Texts, Vocabulary, as_texts
from ...features.text.sequences import PADDING
from ...features.text.units import Unit, joined
from ..explaining.attribution import with_reasons
from ..explaining.explanation import Explanation
from ..tracer import Tracer
from ..training.costs import row_groups
from ..training.token_loss import token_losses

MOST_SAMPLES, LONGEST_SAMPLE = 10_000, 100_000
USUAL_LINES = 10
STREAM_LENGTH = {"characters": 200, "words": 50}  # of a sample, where no line's end will stop it
TOGETHER = 2048  # Samples are drawn in groups that read about this many tokens at once.


class Reading(Struct, frozen=True):
    """How the model fared along one text. Each field has an entry for each position."""

    read: list[str]  # the token that it read there, as it is shown
    following: list[str]  # the token that came next; empty at the end of a prompt
    losses: Array  # in nats; exp(−loss) is the probability that it gave to that token
    likeliest: list[str]
    confidence: Array  # the probability that it gave to the likeliest token


class Totals(Struct, frozen=True):
    """Sums over the tokens of each of some rows."""

    losses: Array
    hits: Array  # the tokens that were also the likeliest
    tokens: Array

    @property
    def mean_losses(self) -> Array:
        return self.losses / np.maximum(self.tokens, 1)

    def metrics(self) -> Metrics:
        """Every token counts equally, so a long row counts for more than a short one."""
        count = max(int(self.tokens.sum()), 1)
        return _metrics(float(self.losses.sum()) / count, int(self.hits.sum()) / count)


class LanguageModel:
    def __init__(self, tracer: Tracer) -> None:
        ((template, self._fitted),) = tracer.dataset.pipeline.blocks
        assert isinstance(template, Vocabulary)
        self._tracer, self._vocabulary = tracer, template
        self._texts = as_texts(tracer.dataset.inputs)
        self.tokens: list[str] = self._fitted.state["tokens"]  # as they are written
        self.names = self._fitted.names  # the tokens as they are shown
        # UNSEEN is the last token, if it is one at all.
        self._known = len(self.tokens) - (self.tokens[-1] == UNSEEN)
        self.lines: bool = self._fitted.state["lines"]
        self.unit: Unit = template.unit or "characters"
        self._last_input = tracer.blocks[-1].below.node
        self._below, self._scoring = Graph(self._last_input), Graph(tracer.scores)

    def read(self, text: str) -> Texts:
        """Typed text as one row. A token that is not in the vocabulary is refused."""
        self._vocabulary.require_known(text, self._fitted)
        return as_texts(self._tracer.dataset.pipeline.transform(Table({TEXT: [text]}, "the input")))

    # Judging

    def token_scores(self, weights: Array, inputs: Inputs, rows: Rows) -> Array:
        """(rows, tokens, vocabulary). It is large, so give few rows."""
        return self._tracer.activations(weights, inputs, rows)[self._tracer.scores]

    def next_scores(self, weights: Array, inputs: Inputs, rows: Rows) -> Array:
        """(rows, vocabulary), for the token after the last one that each row reads."""
        found = np.zeros((len(rows), len(self.names)))
        for group in row_groups(self._tracer, inputs, rows):
            found[group] = self._last_scores(weights, as_texts(inputs), rows[group])
        return found

    @np.errstate(all="ignore")
    def _last_scores(self, weights: Array, texts: Texts, rows: Rows) -> Array:
        values = self._tracer.leaves(weights)
        self._tracer.load_inputs(values, weights, texts, rows, cut=False)
        self._below.evaluate(values)
        # With many words, the last layer is most of the work, and only one position needs it.
        last = texts.extra("lengths", rows) - 1
        values[self._last_input] = values[self._last_input][np.arange(len(rows))[:, None], last]
        return self._scoring.evaluate(values)[self._tracer.scores][:, 0]

    def next_probabilities(
        self, weights: Array, prompt: str | Texts, temperature: float = 1.0
    ) -> Array:
        """The probability of sampling each token after a prompt, in the order of `names`."""
        check_temperature(temperature)
        texts = self.read(prompt) if isinstance(prompt, str) else prompt
        scores = self._drawable(self.next_scores(weights, texts, np.array([0])))[0]
        if not temperature:
            return np.eye(1, len(scores), int(scores.argmax()))[0]
        with np.errstate(all="ignore"):
            return ops.softmax((scores - scores.max()) / temperature)

    @np.errstate(all="ignore")
    def reading(self, weights: Array, inputs: Inputs, row: int) -> Reading:
        rows, names = np.array([row]), [*self.names, ""]  # PADDING, −1, picks the empty name.
        scores = self.token_scores(weights, inputs, rows).astype(float)
        x, y = inputs.block(rows), as_texts(inputs).targets(rows)
        best = scores.argmax(-1)
        return Reading(
            read=[names[token] for token in x[0]],
            following=[names[token] for token in y[0]],
            losses=token_losses(scores, y).ravel(),
            likeliest=[names[token] for token in best[0]],
            confidence=np.exp(-token_losses(scores, best).ravel()),
        )

    def totals(self, weights: Array, inputs: Inputs, rows: Rows) -> Totals:
        found = Totals(*np.zeros((3, len(rows))))
        for _ in self.fill(found, weights, inputs, rows):
            pass
        return found

    def fill(self, found: Totals, weights: Array, inputs: Inputs, rows: Rows) -> Iterator[int]:
        """All the rows' scores would not fit in memory. After each few, this yields how many."""
        for group in row_groups(self._tracer, inputs, rows):
            scores = self.token_scores(weights, inputs, rows[group])
            y = as_texts(inputs).targets(rows[group])
            with np.errstate(all="ignore"):
                found.losses[group] = token_losses(scores, y).sum(axis=(1, 2), dtype=float)
            # To answer UNSEEN is to name no token, so it is never right.
            found.hits[group] = ((scores.argmax(-1) == y) & (y < self._known)).sum(axis=1)
            found.tokens[group] = (y != PADDING).sum(axis=1)
            yield len(y)

    def explain(self, weights: Array, inputs: Inputs, row: int) -> Explanation:
        """One prediction, by gradient × input for each token that led up to it.

        Of an example, it is the token that the model found hardest. Of typed text, it is the next.
        """
        reading, is_example = self.reading(weights, inputs, row), inputs is self._texts
        position = len(reading.read) - 1
        if is_example and position:  # The first is often the hardest, but has nothing to go on.
            position = 1 + int(reading.losses[1:].argmax())
        prefix = as_texts(inputs).prefix(row, position)
        found = Explanation(
            prediction=reading.likeliest[position],
            confidence=float(reading.confidence[position]),
            score=float(self.next_scores(weights, prefix, np.array([0])).max()),
            towards=reading.likeliest[position],
            following=reading.following[position] if is_example else "",
        )
        return with_reasons(found, self._tracer, weights, prefix, 0)

    def baseline(self, rows: Rows) -> Metrics:
        """The metrics of always giving each token its share of the training text.

        Each count is raised by one, so that no token is impossible.
        """
        seen, counts = self._training_counts + 1, self._counts(rows)
        shares = counts / max(counts.sum(), 1)
        commonest = seen[: self._known].argmax()
        return _metrics(float(shares @ -np.log(seen / seen.sum())), float(shares[commonest]))

    @cached_property
    def _training_counts(self) -> Array:
        return self._counts(self._tracer.dataset.splits["train"])

    def _counts(self, rows: Rows) -> Array:
        return np.bincount(self._texts.pairs(rows)[1], minlength=len(self.names))

    # Writing

    def generate(
        self,
        weights: Array,
        prompt: str = "",
        count: int | None = None,
        length: int | None = None,
        temperature: float = 1.0,
        seed: int = 0,
    ) -> Generator[float, None, list[str]]:
        """Samples that each start with the prompt, and go on for at most `length` more tokens.

        A sample's randomness depends on the seed and its own number alone. So from step to step it
        changes only as far as the model does, and asking for more samples keeps the first ones.
        """
        count = (USUAL_LINES if self.lines else 1) if count is None else count
        if length is None:
            length = self._texts.context if self.lines else STREAM_LENGTH[self.unit]
        check_temperature(temperature)
        _check_range("count", count, 1, MOST_SAMPLES)
        _check_range("length", length, 1, LONGEST_SAMPLE)
        _check_range("seed", seed, 0, 2**53)
        start, samples = self.read(prompt).block(np.array([0])), []
        size = max(1, TOGETHER // min(start.size + length, self._texts.context))
        for first in range(0, count, size):
            numbers = range(first, min(first + size, count))
            drawn: list[list[int]] = [[] for _ in numbers]
            randoms = [stream(seed, "sample", number) for number in numbers]
            x, writing = start.repeat(len(numbers), 0), np.arange(len(numbers))
            for position in range(length):
                tokens = self._draw(weights, x, [randoms[i] for i in writing], temperature)
                goes_on = (tokens != 0) | (not self.lines)
                x = np.column_stack((x, tokens))[goes_on, -self._texts.context :]
                writing = writing[goes_on]
                for index, token in zip(writing.tolist(), tokens[goes_on].tolist(), strict=True):
                    drawn[index].append(token)
                if not len(writing):
                    break
                yield (first + len(numbers) * position / length) / count
            samples += (
                joined([prompt, *(self.tokens[t] for t in each)], self.unit) for each in drawn
            )
        return samples

    def _draw(
        self, weights: Array, x: Array, randoms: list[np.random.Generator], temperature: float
    ) -> Array:
        scores = self._last_scores(weights, self._texts.prompts(x), np.arange(len(x)))
        if not np.isfinite(scores).all():
            raise UserError("This model's scores have overflowed. Go back to an earlier step.")
        # The highest of score / temperature + Gumbel noise is a fair draw from the softmax. Unlike
        # a search of the running total, it picks the same token until another overtakes it.
        noise = np.array([random.gumbel(size=scores.shape[1]) for random in randoms])
        return (self._drawable(scores) + temperature * noise).argmax(axis=1)

    def _drawable(self, scores: Array) -> Array:
        """UNSEEN stands for no text in particular, so it is never written."""
        scores[:, self._known :] = -np.inf
        return scores


def require_language(language: LanguageModel | None) -> LanguageModel:
    if language is None:
        raise UserError(
            "Only a next-token model writes text. `stepgrad reverse` opens one, and "
            "`stepgrad FILE --task next-token` trains one on your own text."
        )
    return language


def _metrics(loss: float, accuracy: float) -> Metrics:
    with np.errstate(over="ignore"):
        return {"loss": loss, "perplexity": float(np.exp(loss)), "accuracy": accuracy}


def check_temperature(temperature: float) -> None:
    if not (isinstance(temperature, int | float | np.number) and 0 <= temperature <= 100):
        raise UserError(
            f"The temperature cannot be {temperature!r}. Give a number from 0, which always takes "
            "the likeliest token, to 100. At 1, the model's own probabilities are used."
        )


def _check_range(name: str, value: int, least: int, most: int) -> None:
    if not (isinstance(value, int | np.integer) and least <= value <= most):
        raise UserError(
            f"The {name} cannot be {value!r}. Give a whole number from {least} to {most:,}."
        )
