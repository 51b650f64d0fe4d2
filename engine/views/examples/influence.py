"""One prediction, and the training rows that pushed it most each way."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows, evenly
from ...data.dataset import SPLITS, Dataset
from ...data.fields import WORD
from ...data.inputs import Inputs
from ...debugger.debugger import Debugger
from ...debugger.explain.pushes.influence import Influence, influence
from ...debugger.parsing.examples import read_example, read_inputs
from ...debugger.work import Work
from ...features.text.units import on_one_line
from ...figures import brief_cell
from ..mentions import CAPTION, true_label
from ..pane import Pane, traces_examples
from ..picking import strongest

Asked = int | str  # the index of an example, or typed input

LISTED = 50  # how many rows are shown for each direction
COLUMNS, LONGEST = 16, 1200  # the most input columns, and the most characters of a cell
SAMPLE, COMMON = 200, 0.05  # A word is common if this share of so many training rows have it.
KINDS = {"net": "net pushes: those that cancel are left out", "raw": "raw pushes: many may cancel"}


@dataclass(frozen=True)
class Row:
    number: int  # counted from 1; 0 for typed input
    label: str
    cells: tuple[str, ...]
    image: Array | None
    push: float = 0.0
    step: int = 0  # from which it pushed hardest


@dataclass(frozen=True)
class InfluenceContent:
    subject: Row
    is_held: bool  # whether it stays the subject when another example is selected
    split: str
    prediction: str
    right: bool | None
    first_prediction: str  # at step 0, if a number is predicted
    up: str  # the answers that a higher and a lower score favour
    down: str
    score_name: str
    step: int
    start: float
    end: float
    columns: list[str]
    rare_words: list[set[str]]  # in each of the subject's cells, in lower case
    raised: list[Row]
    lowered: list[Row]
    kind: str  # "net" or "raw"; or "", if the model has no net pushes
    total: float  # the sum of every row's push
    other_causes: list[tuple[str, float]]
    coming: Row | None  # the selected example, if it is another and the next update learns from it


def asked_about(dataset: Dataset, asked: Asked) -> tuple[Inputs, int]:
    return (read_inputs(dataset, asked), 0) if isinstance(asked, str) else (dataset.inputs, asked)


def find_influence(debugger: Debugger, asked: Asked) -> Work[Influence]:
    """The last two answers are kept, so that going to an update and back costs one replay."""
    key, known = (debugger.moment, asked), debugger.kept("influence", debugger.timeline) or {}
    found = known.pop(key, None)
    found = found or (
        yield from influence(debugger.timeline, *asked_about(debugger.dataset, asked))
    )
    # The furthest step is the dearest to work out again, and the one that users come back to.
    furthest = sorted(known.items(), key=lambda item: (item[0][1] == asked, item[1].step))[-1:]
    debugger.keep("influence", debugger.timeline, dict([*furthest, (key, found)]))
    return found


def in_view(debugger: Debugger, found: Influence) -> tuple[Influence, str]:
    """The pushes to list, and which kind they are if there is a choice."""
    if not found.net:
        return found, ""
    is_raw = debugger.display.shows_raw(debugger.dataset.inputs.sparse)
    return (found, "raw") if is_raw else (found.net, "net")


def content(debugger: Debugger) -> Work[InfluenceContent]:
    dataset, display, task = debugger.dataset, debugger.display, debugger.dataset.task
    held = display.influenced
    if held is None or (isinstance(held, int) and held not in dataset.examples):  # It was dropped.
        held = debugger.example
    asked = held if display.tried is None else display.tried
    found, kind = in_view(debugger, (yield from find_influence(debugger, asked)))
    columns = [] if dataset.pipeline.image_shape else dataset.pipeline.reads[:COLUMNS]

    def rows(chosen: Rows) -> list[Row]:
        return _rows(dataset, chosen, columns, found)

    subject = (
        _typed(dataset, asked, columns) if isinstance(asked, str) else rows(np.array([asked]))[0]
    )
    batch = debugger.learner.batches.after(found.step)
    is_coming = display.example != asked and found.step < debugger.timeline.end
    return InfluenceContent(
        subject=subject,
        is_held=asked == display.influenced,
        split="" if isinstance(asked, str) else SPLITS[dataset.split_of[asked]],
        prediction=found.prediction[:CAPTION],
        right=found.right,
        first_prediction=""
        if task.chooses
        else task.name(task.predict(np.array([[found.start]]))[0]),
        up=found.up[:CAPTION],
        down=found.down[:CAPTION],
        score_name=found.name[: 2 * CAPTION],
        step=found.step,
        start=found.start,
        end=found.end,
        columns=[name[:CAPTION] for name in columns],
        rare_words=_rare_words(dataset, columns, subject),
        raised=rows(strongest(found.pushes, LISTED)),
        lowered=rows(strongest(-found.pushes, LISTED)),
        kind=kind,
        total=float(found.pushes.sum()),
        other_causes=found.notable_causes,
        coming=next(iter(rows(batch[batch == display.example])), None) if is_coming else None,
    )


def _rows(dataset: Dataset, chosen: Rows, columns: list[str], found: Influence) -> list[Row]:
    table = dataset.table.take(chosen)
    texts = [table.texts(name) for name in columns]
    if dataset.task.per_token:
        texts = [list(map(on_one_line, column)) for column in texts]
    return [
        Row(
            number=row + 1,
            label=true_label(dataset, row),
            cells=_cells(column[index] for column in texts),
            image=_image(dataset, dataset.inputs, row),
            push=float(found.pushes[row]),
            step=int(found.hardest[row]),
        )
        for index, row in enumerate(chosen.tolist())
    ]


def _typed(dataset: Dataset, text: str, columns: list[str]) -> Row:
    table = read_example(dataset, text)
    cells = _cells(table.texts(name)[0] for name in columns)
    return Row(0, "", cells, _image(dataset, *asked_about(dataset, text)))


def _cells(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(brief_cell(" ".join(text[:LONGEST].split())) for text in texts)


def _image(dataset: Dataset, inputs: Inputs, row: int) -> Array | None:
    shape = dataset.pipeline.image_shape
    return inputs.row(row)[1].reshape(shape) if shape else None


def _rare_words(dataset: Dataset, columns: list[str], subject: Row) -> list[set[str]]:
    """Two texts that share a rare word push each other hard, so such words are worth marking."""
    sample, found = dataset.table.take(evenly(dataset.splits["train"], SAMPLE)), []
    for name, cell in zip(columns, subject.cells, strict=True):
        texts = sample.texts(name)
        counts = Counter(word for text in texts for word in _words(text[:LONGEST]))
        most = max(COMMON * len(texts), 3)
        found.append({word for word in _words(cell) if counts[word] <= most and len(word) > 1})
    return found


def _words(text: str) -> set[str]:
    return {word for word in WORD.findall(text.lower()) if not word.isdecimal()}


PANE = Pane(content, traces_examples)
