"""One prediction, explained: its words tinted, its reasons in order, and its loss along the run."""

import re
from collections import Counter, defaultdict
from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import Array
from ...data.dataset import SPLITS
from ...data.fields import WORD
from ...debugger.debugger import Debugger
from ...debugger.work import Work, part
from ...features.template import Span
from ...features.text.next_token import TEXT
from ...models.explaining.explanation import Explanation
from ...models.explaining.reasons import explain
from ..mentions import true_label
from ..pane import Pane, has_examples
from ..subject import Subject, subject

TERMS, CELLS = 150, 12  # the most terms, and the most input cells, that are shown
LONGEST = 3000  # the most characters of a text
POINTS = 41  # how many points make the curve of the example's loss
_PIECES = re.compile(rf"{WORD.pattern}|\s+|.", re.DOTALL)

Piece = tuple[str, float | None]  # some text and its part of the score; None if it is unseen


@dataclass(frozen=True)
class WhyContent:
    name: str
    typed: bool
    split: str
    label: str | None
    right: bool | None
    has_probabilities: bool
    has_two_probabilities: bool  # If so, log-odds can be read as a probability.
    found: Explanation  # with its largest terms and columns only; or the contrast, in its place
    more_columns: int
    shows_terms: bool  # whether the user has asked for the plain terms
    other_view: str  # what `toggle terms` would show, if that differs
    more_terms: int
    more_sum: float  # the sum of the parts of the terms that were left out
    cells: list[tuple[str, str]]  # the inputs that are not tinted
    texts: list[tuple[str, list[Piece]]]
    unseen_items: list[str]  # what is new where a piece is unseen: words, or their tags or arcs
    image: Array | None
    saliency: Array | None  # each pixel's part of the score
    step: int
    losses: tuple[Array, Array] | None = None  # steps, and the example's loss there


def content(debugger: Debugger) -> Generator[Any, None, WhyContent]:
    timeline, which = debugger.timeline, subject(debugger)
    table = which.table if which.typed else debugger.dataset.table
    found = explain(debugger.learner, debugger.state, table, which.inputs, which.row)
    yield 0.0
    if which.spans:  # In a long text, finding these takes as long as all the rest.
        yield 0.0
    draft = _without_losses(debugger, which, found)
    if (
        which.typed
        or debugger.display.playing
        or not (timeline.frontier and debugger.learner.loss_name)
    ):
        return draft
    key = timeline, which.row, timeline.frontier
    if (losses := debugger.kept("losses", key)) is None:
        yield draft
        losses = debugger.keep("losses", key, (yield from _losses(debugger, which.row)))
    return replace(draft, losses=losses)


def _without_losses(debugger: Debugger, which: Subject, whole: Explanation) -> WhyContent:
    found, other_view = _in_view(whole, debugger.display.terms)
    dataset, rest = debugger.dataset, found.terms[TERMS:]
    if language := debugger.learner.language:
        texts = [(TEXT, _tokens_read(which, found, language.unit))]
    else:
        texts = _tinted(which, _span_parts(which, found))
    image = saliency = None
    plain = [name for name in dataset.pipeline.reads[:CELLS] if name not in dict(texts)]
    if shape := dataset.pipeline.image_shape:
        image, plain = which.inputs.row(which.row)[1].reshape(shape), []
        saliency = _saliency(found, shape) if found.terms else None
    neighbors = found.neighbors[:TERMS]
    if shape:  # An image's caption would be a list of its pixels, which helps nobody.
        neighbors = [replace(near, caption="") for near in neighbors]
    return WhyContent(
        name=which.name + ", hardest token" * bool(found.following),
        typed=which.typed,
        split="" if which.typed else SPLITS[dataset.split_of[which.row]],
        label=None if which.typed else found.following or true_label(dataset, which.row),
        right=found.prediction == found.following
        if found.following
        else _is_right(debugger, which),
        has_probabilities=debugger.learner.gives_probabilities,
        has_two_probabilities=debugger.learner.gives_probabilities
        and len(dataset.task.class_names) == 2,
        found=replace(_with_largest(found), token_parts=[], neighbors=neighbors, contrast=None),
        more_columns=max(len(found.columns.parts) - TERMS, 0) if found.columns else 0,
        shows_terms=debugger.display.terms,
        other_view=other_view,
        more_terms=len(rest),
        more_sum=sum(term.part for term in rest),
        cells=[(name, which.table.texts(name)[0][:LONGEST]) for name in plain],
        texts=texts,
        unseen_items=sorted({span.items for span in which.spans if span.feature is None}),
        image=image,
        saliency=saliency,
        step=debugger.state.step,
    )


def _in_view(whole: Explanation, terms: bool) -> tuple[Explanation, str]:
    """The reasons to show, and the name of those that `toggle terms` would bring."""
    if not (whole.columns or whole.contrast):
        return whole, ""
    if terms:
        return replace(whole, columns=None), "by column" if whole.columns else "against the label"
    shown = replace(whole.contrast or whole, columns=whole.columns)
    return shown, whole.method if whole.columns else "prediction alone"


def _with_largest(found: Explanation) -> Explanation:
    columns = found.columns
    if columns:
        columns = replace(columns, parts=dict(list(columns.parts.items())[:TERMS]))
    return replace(found, terms=found.terms[:TERMS], columns=columns)


def _is_right(debugger: Debugger, which: Subject) -> bool | None:
    dataset, rows = debugger.dataset, np.array([which.row])
    if which.typed or not dataset.task.chooses:
        return None
    answer = dataset.task.predict(debugger.learner.scores(debugger.state, which.inputs, rows))
    return bool(np.all(dataset.task.right(answer, dataset.labels[rows])))


def _saliency(found: Explanation, shape: tuple[int, ...]) -> Array:
    parts = np.zeros(shape)
    for term in found.terms:
        if term.index >= 0:
            parts.flat[term.index] = term.part
    return parts


def _losses(debugger: Debugger, row: int) -> Work[tuple[Array, Array]]:
    timeline, state, losses = debugger.timeline, None, []
    steps = np.unique(np.linspace(0, timeline.frontier, POINTS).astype(int))
    spacing = timeline.checkpoints.spacing
    # A step that has a checkpoint needs no training, so a long run is sampled at those steps.
    if timeline.frontier > POINTS // 2 * spacing:
        steps = np.unique([*(steps - steps % spacing), timeline.frontier])
    for done, step in enumerate(steps.tolist()):
        state = yield from part(timeline.state_at(step, state), done / len(steps), 0)
        losses.append(debugger.learner.measure(state, np.array([row]))["loss"])
        yield done / len(steps)
    return steps, np.array(losses)


def _tokens_read(which: Subject, found: Explanation, unit: str) -> list[Piece]:
    """A language model's tokens, as far as the one whose prediction is explained."""
    names, parts = which.dataset.pipeline.names, found.token_parts
    tokens = [names[token] for token in which.inputs.row(which.row)[0][: len(parts)]]
    gap, pieces = [(" ", 0.0)] if unit == "words" else [], []
    for piece in zip(tokens, parts, strict=True):
        pieces += [piece, *gap]
    return pieces


def _span_parts(which: Subject, found: Explanation) -> list[float]:
    """Each span's part of the score."""
    if found.token_parts:  # Each token has a part of its own, even if its word comes twice.
        return found.token_parts[: len(which.spans)]
    # A feature's part is shared evenly among the spans that it came from.
    by_feature: dict[int | None, float] = {term.index: term.part for term in found.terms}
    uses = Counter(span.feature for span in which.spans)
    return [by_feature.get(span.feature, 0) / uses[span.feature] for span in which.spans]


def _tinted(which: Subject, parts: list[float]) -> list[tuple[str, list[Piece]]]:
    by_column: dict[str, list[tuple[Span, float]]] = defaultdict(list)
    for span, size in zip(which.spans, parts, strict=True):
        by_column[span.column].append((span, size))
    return [
        (column, _pieces(which.table.texts(column)[0][:LONGEST], spans))
        for column, spans in by_column.items()
    ]


def _pieces(text: str, spans: list[tuple[Span, float]]) -> list[Piece]:
    """Cut a text into words and gaps. A span's part is divided evenly among its words."""
    pieces = _PIECES.findall(text)
    piece_at = [index for index, piece in enumerate(pieces) for _ in piece]
    parts, unseen = [0.0] * len(pieces), set()
    for span, size in spans:
        covered = [p for p in set(piece_at[span.start : span.end]) if not pieces[p].isspace()]
        if span.feature is None:
            unseen.update(covered)
        for index in covered:
            parts[index] += size / len(covered)
    # A word that is unseen may still count, through its letters or a pattern.
    marked = [None if index in unseen and not size else size for index, size in enumerate(parts)]
    return list(zip(pieces, marked, strict=True))


PANE = Pane(content, has_examples)
