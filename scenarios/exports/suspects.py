"""The rows whose label is likeliest to be wrong, for Python and as CSV."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.data.dataset import SPLITS, Dataset
from ...engine.debugger.explain.rows.suspects import Ranking
from .exporting import Row, predicted_rows


class Suspect(NamedTuple):
    example: int  # counted from 1
    label: Any
    suggested: Any  # the label itself, unless the run prefers another; for numbers, the prediction
    score: float  # the higher, the likelier the label is to be wrong
    split: str
    confidence: float  # the mean probability of the label; for numbers, the mean residual
    variability: float  # its standard deviation along the run


def suspects_in(
    ranking: Ranking, dataset: Dataset, as_given: Callable[[list[Any]], list[Any]]
) -> list[Suspect]:
    """`as_given` turns the names of classes back into the values that the user gave."""
    rows, classes = ranking.rows, as_given(dataset.task.class_names)

    def labels(answers: Array) -> list[Any]:
        return [classes[index] for index in answers.tolist()] if classes else answers.tolist()

    columns = (
        (rows + 1).tolist(),
        labels(dataset.labels[rows]),
        labels(ranking.suggested),
        ranking.score.tolist(),
        [SPLITS[index] for index in dataset.split_of[rows].tolist()],
        ranking.confidence.tolist(),
        ranking.variability.tolist(),
    )
    return list(map(Suspect, *columns))


def suspect_rows(dataset: Dataset, suspects: list[Suspect]) -> Iterator[Row]:
    def written(answer: Any, digits: int) -> Any:
        return answer if dataset.task.chooses else float(f"{answer:.{digits}g}")

    examples = [each.example for each in suspects]
    leading = [
        ("example", examples),
        ("label", [written(each.label, 15) for each in suspects]),
        ("suggested", [written(each.suggested, 6) for each in suspects]),
        ("score", [round(each.score, 6) for each in suspects]),
    ]
    yield from predicted_rows(dataset.table.take(np.array(examples) - 1), [], leading)
