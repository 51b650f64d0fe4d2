"""Where each head looks in one text, and what the model loses when some heads are silenced."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Rows
from ...debugger.debugger import Debugger
from ...debugger.timeline.measuring import rows_per_slice
from ...debugger.work import Work, finish, part
from ...features.text.next_token import as_texts
from ...layers.attention import Attention
from ...layers.signal import Form
from ...models.language.heads import Head, attention_maps, heads
from ...models.state import State
from ..layers.inside import has, or_numbered, written_words
from ..pane import Pane
from ..subject import subject
from .chosen import chosen_token, weights_in_use

MOST = 96  # Of a longer text, the maps hold only so many tokens, around the chosen one.
WHILE_PLAYING = 15_000  # microseconds: a split that takes longer is measured at the next pause


class Change(NamedTuple):
    """A loss with every head, and without the silenced ones."""

    rows: str  # what it is measured on
    whole: float
    silenced: float


@dataclass(frozen=True)
class AttentionContent:
    name: str
    tokens: list[str]
    following: list[str]  # for a language model, the token that comes after each
    by_words: bool
    causal: list[bool]  # for each head, whether a token is kept from seeing later ones
    position: int  # the token that asks
    heads: list[str]
    head: int
    silent: tuple[int, ...]
    shares: Array  # (heads, tokens): how the token that asks shares out its attention
    first: int  # the first token of the maps
    maps: Array  # (heads, the token that asks, the token that it looks at)
    prediction: str  # a language model's is that of the token after the one that asks
    confidence: float | None
    changes: list[Change]


def content(debugger: Debugger) -> Generator[float | AttentionContent, None, AttentionContent]:
    found = looks(debugger)
    if not (found.silent and found.tokens):
        return found
    own = list(filter(None, [_own_change(debugger)]))
    # These are the rows that the loss pane follows, so the two panes give the same figure.
    name = debugger.dataset.judging_split
    rows = debugger.timeline.history.rows[name]
    key = debugger.moment, found.silent
    if not (change := debugger.kept("silenced", key)):
        if 2 * len(rows) * debugger.learner.row_cost > WHILE_PLAYING:
            if debugger.display.playing:
                return replace(found, changes=own)
            yield replace(found, changes=own)
        change = debugger.keep("silenced", key, (yield from change_on(debugger, name, rows)))
    return replace(found, changes=[change, *own])


def change_on(debugger: Debugger, name: str, rows: Rows) -> Work[Change]:
    whole = yield from part(_loss(debugger, debugger.state.weights, rows), 0, 0.5)
    silenced = yield from part(_loss(debugger, weights_in_use(debugger), rows), 0.5, 0.5)
    return Change(name, whole, silenced)


def _loss(debugger: Debugger, weights: Array, rows: Rows) -> Work[float]:
    learner, lengths = debugger.learner, debugger.dataset.inputs.lengths
    size, total, count = rows_per_slice(learner, 1), 0.0, 0
    for start in range(0, len(rows), size):
        some = rows[start : start + size]
        # A language model's loss is a mean over tokens, and any other's a mean over rows.
        weight = int(lengths[some].sum()) if learner.language and lengths is not None else len(some)
        total += learner.measure(State(0, weights[None]), some, quickly=True)["loss"] * weight
        count += weight
        yield start / len(rows)
    return total / count


def _own_change(debugger: Debugger) -> Change | None:
    which, language = subject(debugger), debugger.learner.language
    rows = np.array([which.row])
    if not which.typed:
        return finish(change_on(debugger, "this text", rows))
    if not language:  # Typed text has no label, and so no loss.
        return None
    whole, silenced = (
        language.totals(weights, which.inputs, rows).metrics()["loss"]
        for weights in (debugger.state.weights, weights_in_use(debugger))
    )
    return Change("this text", whole, silenced)


def looks(debugger: Debugger) -> AttentionContent:
    learner, which, weights = debugger.learner, subject(debugger), weights_in_use(debugger)
    language, every, words = learner.language, heads(debugger.tracer), written_words(debugger)
    maps = attention_maps(debugger.tracer, weights, which.inputs, which.row)
    head = debugger.display.head % len(every)
    # A pool between two layers of attention leaves the upper one with fewer tokens.
    count = len(maps[head])
    maps = [each if len(each) == count else np.zeros((count, count)) for each in maps]
    words = words and or_numbered(words, count)
    position, following, inputs, row = chosen_token(debugger, count), [], which.inputs, which.row
    if language:
        texts, names = as_texts(inputs), [*language.names, ""]  # PADDING picks the empty name.
        following = [names[token] for token in texts.targets(np.array([row]))[0].tolist()]
        following[-1] *= not which.typed
        inputs, row = texts.prefix(row, position), 0
    task, scores = (
        learner.dataset.task,
        learner.scores(State(0, weights[None]), inputs, np.array([row])),
    )
    confidence = learner.confidence(scores)
    first = max(min(position - MOST // 2, count - MOST), 0)
    near = slice(first, first + MOST)
    return AttentionContent(
        name=which.name,
        tokens=words,
        following=following,
        by_words=not language or language.unit == "words",
        causal=[bool(language) or _is_causal(each) for each in every],
        position=position,
        heads=[each.name for each in every],
        head=head,
        silent=debugger.display.silent,
        shares=np.nan_to_num([each[position] for each in maps]),
        first=first,
        maps=np.nan_to_num([each[near, near] for each in maps]).astype(np.float32),
        prediction=task.name(task.predict(scores)[0]),
        confidence=None if confidence is None else float(confidence[0]),
        changes=[],
    )


def _is_causal(head: Head) -> bool:
    return isinstance(layer := head.block.layer, Attention) and bool(layer.causal)


PANE = Pane(content, has(Attention, Form.SEQUENCE))
