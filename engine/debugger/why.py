"""What made a prediction: each feature's part of the score, or the neighbours that voted."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Array
from ..inputs import Inputs
from ..models.learner import Learner, State
from ..models.neighbors import Neighbors
from ..models.network import Network
from ..tasks import Rank


@dataclass(frozen=True)
class Term:
    feature: str
    value: float
    weight: float  # for a network, the score's gradient with respect to the feature
    part: float  # value × weight
    place: int = -1  # among the features; -1 for the bias


@dataclass(frozen=True)
class Neighbor:
    example: int  # counted from 1
    distance: float
    vote: float
    label: str
    caption: str


@dataclass(frozen=True)
class Explanation:
    prediction: str
    confidence: float | None
    score: float
    towards: str = ""  # what a higher score means
    # "value × weight", whose terms sum to the score; "gradient × input"; or "neighbours".
    method: str = "neighbours"
    terms: list[Term] = field(default_factory=list)  # the largest first
    hidden: list[tuple[str, Array]] = field(default_factory=list)  # each layer's activations
    neighbors: list[Neighbor] = field(default_factory=list)


def explain(learner: Learner, state: State, inputs: Inputs, row: int) -> Explanation:
    task, scores = learner.dataset.task, learner.scores(state, inputs, np.array([row]))
    answer, chooses = task.predict(scores)[0], task.chooses
    unit = int(scores[0].argmax())
    found = Explanation(
        prediction=task.name(answer),
        confidence=float(learner.chances(scores).max()) if chooses else None,
        score=float(scores[0, unit]),
        towards=task.name(answer if scores.shape[1] > 1 else 1) if chooses else "",
    )
    if isinstance(learner, Neighbors):
        return replace(found, neighbors=_voters(learner, state, inputs, row))
    assert isinstance(learner, Network)
    return _attribute(found, learner, state, inputs, row, unit)


def _voters(learner: Neighbors, state: State, inputs: Inputs, row: int) -> list[Neighbor]:
    dataset = learner.dataset
    near, distances = learner.nearest(state, inputs, np.array([row]))
    columns = (array[0].tolist() for array in (near, distances, learner.votes(distances)))
    voters = []
    for other, distance, vote in zip(*columns, strict=True):
        if np.isfinite(distance):
            label = dataset.task.name(dataset.truth.item(other))
            voters.append(Neighbor(other + 1, distance, vote, label, dataset.caption(other)))
    return voters


def _attribute(
    found: Explanation, network: Network, state: State, inputs: Inputs, row: int, unit: int
) -> Explanation:
    """Backpropagate the score itself, rather than the loss, all the way to the features."""
    wiring, names = network.wiring, network.dataset.pipeline.names
    values = wiring.bind(state.weights)
    used = network.load_inputs(values, state.weights, inputs, np.array([row]))
    with np.errstate(all="ignore"):
        network.graph.forward(values, 0, wiring.scores)
        seed = np.eye(1, values[wiring.scores].shape[1], unit)
        gradients = network.graph.cut(wiring.scores, wiring.x).backward(
            values[: wiring.scores + 1], seed
        )
        # In ranking each candidate is a row of x, and only the winner's is explained.
        line = unit if isinstance(network.dataset.task, Rank) else 0
        if wiring.embedded is None:
            x, slopes = values[wiring.x][line].ravel(), gradients[wiring.x][line].ravel()
            places = np.arange(len(x)) if used is None else used
        else:
            # A word has no value to multiply, so its vector stands in: one term for each token.
            places = inputs.row(row)[0]
            products = values[wiring.embedded] * gradients[wiring.embedded]
            x, slopes = np.ones(len(places)), products[0, : len(places)].sum(-1)
        shown = np.flatnonzero(x) if len(x) > 16 else np.arange(len(x))
        terms = [
            Term(names[place], value, slope, value * slope, place)
            for place, value, slope in zip(
                places[shown].tolist(), x[shown].tolist(), slopes[shown].tolist(), strict=True
            )
        ]
    linear = len(wiring.layers) == 1 and not network.model.encoder
    if linear and (bias_node := wiring.layers[0].bias_node) is not None:
        bias = float(values[bias_node][0, 0 if inputs.candidates > 1 else unit])
        terms.append(Term("bias", 1.0, bias, bias))
    terms.sort(key=lambda term: -abs(term.part))
    return replace(
        found,
        method="value × weight" if linear else "gradient × input",
        terms=terms,
        hidden=[(layer.name, values[node][line]) for node, layer in wiring.hidden.items()],
    )
