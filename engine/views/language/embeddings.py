"""The commonest words as points on a map, on which like vectors lie close together."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows, evenly
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ...layers.embedding import Embedding
from ...layers.signal import Form
from ...models.language.word_vectors import cosines_with, directions, steady_plane, word_vectors
from ..layers.inside import has, token_names
from ..pane import Pane
from ..picking import strongest

MOST = 300  # words on the map
NEAREST = 8
COUNTED, BETWEEN_YIELDS = 2000, 250  # training rows in which the words are counted


@dataclass(frozen=True)
class EmbeddingsContent:
    words: list[str]  # the commonest first
    points: Array  # (words, 2)
    vocabulary: int
    size: int  # of a vector. If it is at most 2, the points are the vectors themselves.
    kept: float  # the share of the words' variance that the map shows
    chosen: int | None  # an index into `words`, as are those of `nearest`
    nearest: list[tuple[int, float]]  # each with its cosine


def content(debugger: Debugger) -> Work[EmbeddingsContent]:
    common = yield from _commonest(debugger)
    vectors = word_vectors(debugger.parameters, debugger.state.weights)
    shown: list[int] = common.tolist()
    chosen, nearest = debugger.display.word, []
    if chosen is not None:
        alike = cosines_with(vectors, chosen)
        near = [w for w in strongest(alike + 2, NEAREST + 1).tolist() if w != chosen][:NEAREST]
        shown += [word for word in (chosen, *near) if word not in shown]
        chosen, nearest = shown.index(chosen), [(shown.index(w), float(alike[w])) for w in near]
    size, kept = vectors.shape[1], 1.0
    if size <= 2:
        points = np.pad(vectors[shown].astype(float), [(0, 0), (0, 2 - size)])
    else:
        # Only the common words set the plane, so that choosing a rare one moves nothing.
        centred = directions(vectors[shown])
        centred -= centred[: len(common)].mean(axis=0)
        points = centred @ steady_plane(centred[: len(common)])
        flat, whole = (float((each[: len(common)] ** 2).sum()) for each in (points, centred))
        kept = flat / (whole or 1)
    words = token_names(debugger.dataset, np.array(shown))
    points = np.nan_to_num(points).clip(-1e100, 1e100)
    return EmbeddingsContent(words, points, len(vectors), size, kept, chosen, nearest)


def _commonest(debugger: Debugger) -> Work[Rows]:
    dataset = debugger.dataset
    if (known := debugger.kept("commonest", dataset)) is not None:
        return known
    rows, counts = evenly(dataset.splits["train"], COUNTED), np.zeros(dataset.inputs.width)
    for start in range(0, len(rows), BETWEEN_YIELDS):
        some = [dataset.inputs.row(row)[0] for row in rows[start : start + BETWEEN_YIELDS].tolist()]
        counts += np.bincount(np.concatenate(some), minlength=len(counts))
        yield start / len(rows)
    return debugger.keep("commonest", dataset, np.argsort(-counts, kind="stable")[:MOST])


PANE = Pane(content, has(Embedding, Form.TOKENS))
