"""For each word of the selected example, the words whose vectors point most nearly the same way."""

from dataclasses import dataclass

import numpy as np

from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ...layers.embedding import Embedding
from ...layers.signal import Form
from ...models.language.word_vectors import cosines_with, lengths_of_vectors, word_vectors
from ..pane import Pane
from ..subject import subject
from .inside import has, token_names, written_words

MOST = 60  # the most words of the example that are shown
NEAREST = 12


@dataclass(frozen=True)
class Word:
    text: str
    length: float  # the length of its vector
    nearest: list[tuple[str, float]]  # each with its cosine similarity; empty for an unseen word


@dataclass(frozen=True)
class WordsContent:
    name: str
    words: list[Word]


def content(debugger: Debugger) -> Work[WordsContent]:
    dataset, which = debugger.dataset, subject(debugger)
    table = word_vectors(debugger.parameters, debugger.state.weights)
    lengths = lengths_of_vectors(table)
    read = which.inputs.row(which.row)[0]
    # A word with no vector of its own is written otherwise than the one that stands in for it.
    each = zip(written_words(debugger), token_names(dataset, read), read.tolist(), strict=True)
    features = {written: feature if written == word else None for written, word, feature in each}
    count, words = min(NEAREST, len(table) - 1), []
    for text, feature in list(features.items())[:MOST]:
        if feature is None:
            words.append(Word(text, 0.0, []))
            continue
        cosines = cosines_with(table, feature, lengths)
        cosines[feature] = -np.inf
        near = np.argpartition(-cosines, count)[:count]
        near = near[np.argsort(-cosines[near], kind="stable")]
        nearest = list(zip(token_names(dataset, near), cosines[near].tolist(), strict=True))
        words.append(Word(text, float(lengths[feature]), nearest))
        yield len(words) / len(features)
    return WordsContent(which.name, words)


PANE = Pane(content, has(Embedding, Form.TOKENS))
