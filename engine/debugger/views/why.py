"""One prediction, explained: its words tinted, its terms in order, and its loss along the run."""

import re
from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import Array
from ...dataset import SPLITS
from ..debugger import Debugger
from ..why import Explanation, explain
from ..work import Work, part
from .listing import true_label
from .pane import Pane, has_examples
from .subject import Subject, subject

TERMS = 150
LONGEST = 3000  # characters of a text
_PIECES = re.compile(r"\w+(?:['’]\w+)?|\s+|.", re.DOTALL)

Piece = tuple[str, float | None]  # some text and its part of the score; None if it is unseen


@dataclass(frozen=True)
class WhyView:
    name: str
    split: str
    label: str | None
    right: bool | None
    found: Explanation  # with its largest terms only
    others: tuple[int, float]  # how many more terms there are, and their sum
    cells: list[tuple[str, str]]  # the inputs that are not tinted
    texts: list[tuple[str, list[Piece]]]
    image: Array | None
    saliency: Array | None  # each pixel's part
    losses: tuple[Array, Array] | None = None  # steps, and the example's loss there
    step: int = 0


def look(debugger: Debugger) -> Generator[Any, None, WhyView]:
    dataset, which = debugger.dataset, subject(debugger)
    found = explain(debugger.learner, debugger.state, which.inputs, which.row)
    label = None if which.typed else true_label(dataset, which.row)
    right = None
    if label is not None and found.confidence is not None:
        truth = dataset.truth[[which.row]]
        answer = dataset.task.predict(
            debugger.learner.scores(debugger.state, which.inputs, np.array([which.row]))
        )
        right = bool(np.all(dataset.task.right(answer, truth)))
    texts = _tinted(which, found) if found.terms or which.spans else []
    image = saliency = None
    if shape := dataset.pipeline.image_shape:
        image, saliency = which.inputs.row(which.row)[1].reshape(shape), np.zeros(shape)
        for term in (term for term in found.terms if term.place >= 0):
            saliency.flat[term.place] = term.part
    plain = (
        [] if shape else [name for name in dataset.pipeline.reads[:12] if name not in dict(texts)]
    )
    rest = found.terms[TERMS:]
    view = WhyView(
        which.name,
        "" if which.typed else SPLITS[dataset.split_of[which.row]],
        label,
        right,
        replace(found, terms=found.terms[:TERMS], neighbors=found.neighbors[:TERMS]),
        (len(rest), sum(term.part for term in rest)),
        [(name, which.table.texts(name)[0][:LONGEST]) for name in plain],
        texts,
        image,
        saliency if found.terms else None,
        step=debugger.state.step,
    )
    timeline = debugger.timeline
    if which.typed or debugger.display.playing or not (timeline.frontier and debugger.learner.size):
        return view
    key = timeline, which.row, timeline.frontier
    if (losses := debugger.kept("losses", key)) is None:
        yield view
        losses = debugger.keep("losses", key, (yield from _losses(debugger, which.row)))
    return replace(view, losses=losses)


def _losses(debugger: Debugger, row: int) -> Work[tuple[Array, Array]]:
    timeline, state, losses = debugger.timeline, None, []
    steps = np.unique(np.linspace(0, timeline.frontier, 41).astype(int))
    spacing = timeline.checkpoints.spacing
    if timeline.frontier > 20 * spacing:  # steps that have a checkpoint need no training
        steps = np.unique([*(steps - steps % spacing), timeline.frontier])
    for done, step in enumerate(steps.tolist()):
        state = yield from part(timeline.state_at(step, state), done / len(steps), 0)
        losses.append(debugger.learner.measure(state, np.array([row]))["loss"])
        yield done / len(steps)
    return steps, np.array(losses)


def _tinted(which: Subject, found: Explanation) -> list[tuple[str, list[Piece]]]:
    """Each feature's part is shared evenly among the words that it came from."""
    parts: Counter[int | None] = Counter()
    for term in found.terms:
        parts[term.place] += term.part  # pyright: ignore[reportArgumentType]
    uses = Counter(span.feature for span in which.spans)
    texts = []
    for column in dict.fromkeys(span.column for span in which.spans):
        text = which.table.texts(column)[0][:LONGEST]
        pieces = _PIECES.findall(text)
        piece_at = [place for place, piece in enumerate(pieces) for _ in piece]
        shares, unseen = [0.0] * len(pieces), set()
        for span in (span for span in which.spans if span.column == column):
            covered = [
                p for p in dict.fromkeys(piece_at[span.start : span.end]) if not pieces[p].isspace()
            ]
            if span.feature is None:
                unseen.update(covered)
            for place in covered:
                shares[place] += parts[span.feature] / uses[span.feature] / len(covered)
        # A word that is unseen may still count, through its letters or a pattern.
        marked = [None if p in unseen and not share else share for p, share in enumerate(shares)]
        texts.append((column, list(zip(pieces, marked, strict=True))))
    return texts


PANE = Pane(look, has_examples)
