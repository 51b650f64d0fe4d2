"""Finds the quantity that a name such as `train.loss`, `score 3` or `x1->h1` stands for."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from ...data.dataset import SPLITS
from ...data.metric_names import OF_ORDER
from ...errors import UserError, suggest
from ...models.learner import Learner
from ...models.state import State
from ...models.tracer import Trace, Tracer
from ...models.weight_names import has_arrow, some_names, typed_weight
from ..explain.stepping.shown_graph import shown_graph
from ..parsing.examples import read_inputs
from ..runs import Run
from ..work import Work, finish
from .quantity import Quantity
from .slow_metrics import SLOW, slow_metric
from .tokens import token_quantity, without_head

OF_AN_EXAMPLE = ("prediction", "confidence", "score", "loss", "margin")
BARE_METRICS = ("loss", "accuracy")  # With no split named, these are of the training rows.
SORTING = 0.03  # microseconds for each row


def quantity(run: Run, text: str) -> Quantity:
    """Find what a name means. It could mean several things, so the tests' order matters."""
    text, learner = " ".join(text.split()), run.timeline.learner
    word, _, rest = text.partition(" ")
    if text in (plain := _plain(run)):
        return plain[text]
    # A feature's name may start with any of the words below, so a weight is looked for first.
    if has_arrow(text) and (weight := _of_weight(learner, text)):
        return weight
    if f"train.{text}" in plain and text in BARE_METRICS and learner.dataset.task.has_examples:
        return plain[f"train.{text}"]
    if size := re.fullmatch(r"abs ?\((.+)\)|abs (.+)", text):
        # A feature may be called abs(x) too, and then the name is its weight's.
        return _of_weight(learner, text) or _size(quantity(run, size[1] or size[2]), text)
    if altered := re.fullmatch(r"(.+) without head ([\d.]+)", text):
        whole = quantity(run, altered[1])
        read, *ahead = (without_head(learner, altered[2], x) for x in (whole.read, *whole.ahead))
        return replace(whole, read=read, ahead=tuple(ahead))
    if of_tokens := token_quantity(learner, text):
        return of_tokens
    if word in OF_AN_EXAMPLE and rest:
        return _of_example(run, word, rest)
    split = text.partition(".")[0]
    if split in SPLITS and not len(learner.dataset.splits[split]):
        raise UserError(f"This scenario has no {split} rows. `set data.{split} 0.2` makes some.")
    if text in run.setup.settings():
        is_number = type(run.settings()[text]) in (int, float)
        return Quantity(lambda state: run.settings()[text], is_label=not is_number)
    if learner.tracer and word in ("value", "gradient") and rest:
        return _of_graph(learner, learner.tracer, word, rest)
    if weight := _of_weight(learner, text):
        return weight
    if learner.tracer and any(node.name == text for node in learner.tracer.graph.nodes):
        return _of_graph(learner, learner.tracer, "value", text)
    if text == "loss" and "train.loss" in plain:  # In a [graph], that is the last node.
        return plain["train.loss"]
    raise UserError(f"Nothing is called {text!r}. {suggest(text, quantity_names(run, text))}")


def quantity_names(run: Run, near: str = "") -> list[str]:
    weights = some_names(run.timeline.learner.parameters, near)
    return [*_plain(run), *(f"{word} 1" for word in OF_AN_EXAMPLE), *weights]


def _of_weight(learner: Learner, text: str) -> Quantity | None:
    if (index := typed_weight(learner.parameters, text)) is None:
        return None
    return Quantity(lambda state: float(state.weights[index]))


def _size(signed: Quantity, text: str) -> Quantity:
    def read(state: State) -> float:
        value = signed.read(state)
        if isinstance(value, str | list | None):
            raise UserError(f"{text!r} needs one number, as in `abs(gradient x1)`.")
        return abs(value)

    return Quantity(read, signed.cost, ahead=signed.ahead)


def _plain(run: Run) -> dict[str, Quantity]:
    timeline = run.timeline
    learner, dataset = timeline.learner, timeline.learner.dataset
    per_epoch = learner.batches.per_epoch
    found: dict[str, Quantity] = {}
    for split, rows in dataset.splits.items():
        if not len(rows):
            continue
        found |= {f"{split}.{name}": _metric(learner, split, name) for name in learner.metric_names}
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


def _metric(learner: Learner, split: str, name: str) -> Quantity:
    rows, sorts = learner.dataset.splits[split], name in OF_ORDER
    cost = 40 + len(rows) * (learner.row_cost + SORTING * sorts)
    if cost < SLOW:
        return Quantity(lambda state: learner.measure(state, rows, quickly=not sorts)[name], cost)

    def measuring(state: State) -> Work[float]:
        return slow_metric(learner, state, split, name)

    return Quantity(lambda state: finish(measuring(state)), cost, ahead=(measuring,))


@np.errstate(all="ignore")
def _norm(state: State) -> float:
    return float(np.linalg.norm(state.weights))


def _of_example(run: Run, word: str, which: str) -> Quantity:
    """`score 3` is that of the third example, and `score of TEXT` that of typed input."""
    learner = run.timeline.learner
    dataset, task = learner.dataset, learner.dataset.task
    typed = which.startswith("of ")
    if learner.language and word == "loss" and typed:  # A text is its own label.
        language, text = learner.language, read_inputs(dataset, which[3:])
        return Quantity(
            lambda state: language.totals(state.weights, text, np.array([0])).metrics()["loss"],
            30 + learner.row_cost,
        )
    if learner.language and word != "loss" and not typed:
        raise UserError(
            f"An example has a {word} at each of its tokens. "
            f"Try `loss {which}`, or `prediction of TEXT` for the token after some text."
        )
    if word in ("loss", "margin") and typed:
        raise UserError(f"Typed input has no label, and so no {word}.")
    if word == "loss" and not learner.loss_name:
        raise UserError(f"{learner.title.capitalize()} has no loss.")
    if word in ("confidence", "margin") and not task.chooses:
        raise UserError(f"Only a choice among classes has a {word}.")
    if word == "confidence" and not learner.gives_probabilities:
        raise UserError(f"This model's scores are no probabilities. Try `score {which}`.")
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
        if word == "confidence" and (confidence := learner.confidence(scores)) is not None:
            return float(confidence[0])
        if word == "margin" and (margins := task.margins(scores, dataset.labels[rows])) is not None:
            return float(margins[0])
        return float(scores.max())

    return Quantity(read, 30 + learner.row_cost, word == "prediction" and task.chooses)


def _of_graph(learner: Learner, tracer: Tracer, word: str, name: str) -> Quantity:
    """A weight's gradient in the next batch; or a node's value or gradient in its first row."""
    nodes = {node.name: node for node in tracer.graph.nodes}
    indexed = re.fullmatch(r"(.+)\[([1-9]\d{0,8})\]", name)
    node_name, unit = (indexed[1], int(indexed[2]) - 1) if indexed else (name, None)

    shown = shown_graph(tracer)
    # A feature may be called p too, and then the name is its weight's.
    if (p := shown.probabilities) and typed_weight(learner.parameters, name) is None:
        nodes[p.name] = p

    def trace(state: State, row: int | None = None) -> Trace:
        return tracer.trace(state.weights, state.step, row)

    if node_name not in nodes:
        if (index := typed_weight(learner.parameters, name)) is None:
            choices = [*nodes, *some_names(learner.parameters, name)]
            raise UserError(f"No node or weight is {name!r}. {suggest(name, choices)}")
        if word == "value":
            return Quantity(lambda state: float(state.weights[index]))
        return Quantity(
            lambda state: float(tracer.gradient(trace(state))[index]), learner.step_cost
        )

    def read(state: State) -> float | list[float]:
        first = trace(state, 0)
        if nodes[node_name] is shown.probabilities:
            first = shown.completed(first)
        found = (first.values if word == "value" else first.gradients).get(nodes[node_name])
        if found is None:
            raise UserError(f"No gradient reaches {node_name!r}: it depends on no weight.")
        numbers = np.asarray(found.T, float).ravel().tolist()
        if unit is not None and unit >= len(numbers):
            raise UserError(f"{node_name!r} has only {len(numbers)} values.")
        if unit is not None:
            return numbers[unit]
        return numbers[0] if len(numbers) == 1 else numbers[:64]

    return Quantity(read, learner.step_cost)
