"""How a pane refers to an example: by its number, its label and a line of its inputs."""

from dataclasses import dataclass

from ..data.dataset import Dataset

CAPTION = 200  # the most characters of a label or a caption


@dataclass(frozen=True)
class Mention:
    number: int  # counted from 1
    label: str
    caption: str


def true_label(dataset: Dataset, row: int) -> str:
    if dataset.task.per_token:  # A text is its own label.
        return ""
    labels = dataset.labels[row]
    if not dataset.task.ranks:
        return dataset.task.name(labels)[:CAPTION]
    # A ranking's label counts the links to each candidate, and last those that are out of reach.
    return dataset.task.name(labels.argmax()) if labels[:-1].any() else "far back"


def caption(dataset: Dataset, row: int) -> str:
    """A row's inputs on one line. An image has none, as its pixels say nothing in a list."""
    return "" if dataset.pipeline.image_shape else dataset.caption(row)[:CAPTION]


def mention(dataset: Dataset, row: int) -> Mention:
    return Mention(row + 1, true_label(dataset, row), caption(dataset, row))
