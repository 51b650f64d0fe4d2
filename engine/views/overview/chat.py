"""The conversation around the selected message, with its true and its predicted parent."""

from dataclasses import dataclass

import numpy as np

from ...data.dataset import SPLITS
from ...debugger.debugger import Debugger
from ...features.chat.candidates import Candidates
from ...models.learner import Learner
from ..pane import Pane

AFTER = 12  # how many later messages are offered
LONGEST = 400  # the most characters of a message


@dataclass(frozen=True)
class Message:
    number: int  # its row, counted from 1
    back: int  # 0 for the selected message, and negative after it
    time: str
    speaker: str
    text: str
    # The probability that it is the parent. For the selected message, that it has no parent.
    probability: float | None
    is_example: bool


@dataclass(frozen=True)
class ChatContent:
    messages: list[Message]  # the oldest first
    split: str
    predicted: int  # how far back; 0 is a new conversation
    parents: list[int]
    out_of_reach: int  # how many true parents lie too far back to be candidates


def content(debugger: Debugger) -> ChatContent:
    dataset, learner, row = debugger.dataset, debugger.learner, debugger.example
    assert isinstance(dataset.inputs, Candidates)
    log = dataset.inputs.log
    position = int(log.positions[row])
    first, last = (
        max(position - log.window, log.first[position]),
        min(position + AFTER, log.last[position]),
    )
    rows = log.rows[first : last + 1]
    table, layout = dataset.table.take(rows), log.layout
    scores = learner.scores(debugger.state, dataset.inputs, np.array([row]))
    probabilities = learner.probabilities(scores)[0].tolist()
    cells = zip(*map(table.texts, (layout.time, layout.speaker, layout.text)), strict=True)
    messages = [
        Message(
            other + 1,
            back,
            time[:40],
            speaker[:40],
            text[:LONGEST],
            probabilities[back] if back >= 0 else None,
            bool(dataset.split_of[other] >= 0),
        )
        for other, back, (time, speaker, text) in zip(
            rows.tolist(), range(position - first, position - last - 1, -1), cells, strict=True
        )
    ]
    links = dataset.labels[row]
    return ChatContent(
        messages,
        SPLITS[dataset.split_of[row]],
        int(dataset.task.predict(scores)[0]),
        np.flatnonzero(links[:-1]).tolist(),
        int(links[-1]),
    )


def is_chat(learner: Learner) -> bool:
    return learner.dataset.task.ranks and learner.gives_probabilities


PANE = Pane(content, is_chat)
