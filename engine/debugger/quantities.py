"""Named values that can be printed, compared in a condition or quoted in a narration."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..dataset import SPLITS
from ..errors import UserError, suggest
from ..models.learner import State
from ..models.network import Network
from ..models.weights import find_weight, some_names
from .runs import Run
from .typed import read_inputs

OF_AN_EXAMPLE = ("prediction", "confidence", "score", "loss", "margin")


@dataclass(frozen=True)
class Quantity:
    read: Callable[[State], Any]
    cost: float = 0.0  # microseconds, roughly
    is_label: bool = False


def quantity(run: Run, text: str) -> Quantity:
    text, learner = " ".join(text.split()), run.timeline.learner
    word, _, rest = text.partition(" ")
    if text in (plain := _plain(run)):
        return plain[text]
    if word in OF_AN_EXAMPLE and rest:
        return _of_example(run, word, rest)
    split = text.partition(".")[0]
    if split in SPLITS and not len(learner.dataset.splits[split]):
        raise UserError(f"This scenario has no {split} rows. `set data.{split} 0.2` makes some.")
    if text in run.setup.settings():
        is_number = type(run.settings()[text]) in (int, float)
        return Quantity(lambda state: run.settings()[text], is_label=not is_number)
    if isinstance(learner, Network):
        if word in ("value", "gradient") and rest:
            return _of_graph(learner, word, rest)
        try:
            place = find_weight(learner.wiring, text).place
        except UserError:
            if any(node.name == text for node in learner.graph.nodes):
                return _of_graph(learner, "value", text)
        else:
            return Quantity(lambda state: float(state.weights[place]))
    raise UserError(f"Nothing is called {text!r}. {suggest(text, quantity_names(run, text))}")


def quantity_names(run: Run, near: str = "") -> list[str]:
    learner = run.timeline.learner
    weights = some_names(learner.wiring, near) if isinstance(learner, Network) else []
    return [*_plain(run), *(f"{word} 1" for word in OF_AN_EXAMPLE), *weights]


def _plain(run: Run) -> dict[str, Quantity]:
    timeline = run.timeline
    learner, dataset = timeline.learner, timeline.learner.dataset
    task, per_epoch = dataset.task, learner.batches.per_epoch
    found: dict[str, Quantity] = {}
    names = ("loss", *task.metric_names) if isinstance(learner, Network) else task.metric_names
    for split, rows in dataset.splits.items():
        if not len(rows):
            continue
        cost = 40 + len(rows) * learner.row_cost
        for name in names:
            found[f"{split}.{name}"] = Quantity(
                lambda state, rows=rows, name=name: learner.measure(state, rows)[name], cost
            )
        found[f"{split}.rows"] = Quantity(lambda state, rows=rows: len(rows))
    return found | {
        "step": Quantity(lambda state: state.step),
        "epoch": Quantity(lambda state: state.step // per_epoch),
        "best": Quantity(lambda state: timeline.history.best() or 0),
        "rate": Quantity(
            lambda state: timeline.train_at(state.step).rate_at(state.step, per_epoch)
        ),
        "diverged": Quantity(lambda state: int(timeline.divergence is not None)),
        "parameters": Quantity(lambda state: learner.size),
        "features": Quantity(lambda state: dataset.inputs.width),
        "zeros": Quantity(lambda state: int((state.weights == 0).sum()), learner.size * 0.001),
        "norm": Quantity(lambda state: _norm(state), learner.size * 0.001),
        "fingerprint": Quantity(learner.fingerprint, is_label=True),
    }


@np.errstate(all="ignore")
def _norm(state: State) -> float:
    return float(np.linalg.norm(state.weights))


def _of_example(run: Run, word: str, which: str) -> Quantity:
    """`score 3` is that of the third example, and `score of TEXT` that of typed input."""
    learner = run.timeline.learner
    dataset, task = learner.dataset, learner.dataset.task
    typed = which.startswith("of ")
    if word in ("loss", "margin") and (typed or not isinstance(learner, Network)):
        raise UserError(f"Only a network's own examples have a {word}.")
    if word in ("confidence", "margin") and not task.chooses:
        raise UserError(f"Only a choice among classes has a {word}.")
    if typed:
        inputs, row = read_inputs(dataset, which[3:]), 0
    else:
        inputs, row = dataset.inputs, dataset.example(which)
    rows = np.array([row])

    def read(state: State) -> float | str:
        if word == "loss":
            return learner.measure(state, rows)["loss"]
        scores = learner.scores(state, inputs, rows)
        if word == "prediction":
            answer = task.predict(scores)[0]
            return task.name(answer) if task.chooses else float(answer)
        if word == "confidence":
            return float(learner.chances(scores).max())
        if word == "margin":
            y = task.targets(dataset.truth[rows], "cross-entropy")(np.array([0]))
            right = y[0] > 0
            if scores.shape[1] == 1:
                return float(scores[0, 0] if right[1] else -scores[0, 0])
            return float(scores[0, right].max()) - float(scores[0, ~right].max(initial=-np.inf))
        return float(scores.max())

    return Quantity(read, 30 + learner.row_cost, word == "prediction" and task.chooses)


def _of_graph(network: Network, word: str, name: str) -> Quantity:
    """A weight's gradient in the next batch; or a node's value or gradient in its first row."""
    nodes = {node.name: index for index, node in enumerate(network.graph.nodes)}
    indexed = re.fullmatch(r"(.+)\[([1-9]\d{0,8})\]", name)
    node_name, unit = (indexed[1], int(indexed[2]) - 1) if indexed else (name, None)
    if node_name not in nodes:
        try:
            place = find_weight(network.wiring, name).place
        except UserError:
            choices = [*nodes, *some_names(network.wiring, name)]
            raise UserError(f"No node or weight is {name!r}. {suggest(name, choices)}") from None
        if word == "value":
            return Quantity(lambda state: float(state.weights[place]))
        return Quantity(
            lambda state: float(network.gradient(network.trace(state))[place]), network.step_cost
        )

    def read(state: State) -> float | list[float]:
        trace = network.trace(state, 0)
        found = (trace.values if word == "value" else trace.gradients)[nodes[node_name]]
        if found is None:
            raise UserError(f"No gradient reaches {node_name!r}: it depends on no weight.")
        numbers = np.asarray(found.T, float).ravel().tolist()
        if unit is not None and unit >= len(numbers):
            raise UserError(f"{node_name!r} has only {len(numbers)} values.")
        if unit is not None:
            return numbers[unit]
        return numbers[0] if len(numbers) == 1 else numbers[:64]

    return Quantity(read, network.step_cost)
