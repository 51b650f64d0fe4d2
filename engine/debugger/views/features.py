"""The named features of one template, or those that match a search, strongest first."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Array
from ...inputs import Dense, Sparse
from ...models.network import Network
from ..debugger import Debugger
from ..work import Work
from .pane import Pane, has_examples

LISTED = 200


@dataclass(frozen=True)
class Feature:
    name: str
    weight: float | None
    rows: int | None  # how many rows have it


@dataclass(frozen=True)
class FeaturesView:
    heading: str
    total: int
    features: list[Feature]
    signed: bool  # if not, a weight is the length of the feature's weights to all units


def feature_weights(debugger: Debugger) -> tuple[Array | None, bool]:
    """One number for each feature, if features have weights; and whether it has a sign."""
    learner = debugger.learner
    if (
        not isinstance(learner, Network)
        or learner.wiring.layers[0].shape[0] != debugger.dataset.inputs.width
    ):
        return None, False
    matrix = learner.wiring.slots[learner.wiring.layers[0].node].view(debugger.state.weights)
    if matrix.shape[1] == 1:
        return matrix[:, 0], True
    with np.errstate(all="ignore"):
        return np.sqrt(np.einsum("ij,ij->i", matrix, matrix)), False


def by_strength(places: Array, weights: Array | None, count: int) -> Array:
    if weights is None:
        return places[:count]
    sizes = -np.abs(weights[places])
    if len(places) > count and sizes.any():
        kept = np.sort(np.argpartition(sizes, count)[:count])
        places, sizes = places[kept], sizes[kept]
    return places[np.argsort(sizes, kind="stable")[:count]]


def template_parts(debugger: Debugger) -> list[tuple[Any, Any, slice]]:
    """Each template of the scenario, what it learned, and its features' places; also those off."""
    parts = debugger.dataset.pipeline.parts()
    return [
        next(parts) if t.enabled else (t, None, slice(0, 0)) for t in debugger.run.setup.templates
    ]


def look(debugger: Debugger) -> Work[FeaturesView]:
    dataset, search = debugger.dataset, debugger.display.search
    names, parts = dataset.pipeline.names, template_parts(debugger)
    template, _, part = parts[min(debugger.display.template, len(parts) - 1)]
    places, heading = np.arange(part.start, part.stop), template.label
    if search:
        heading, key = f'with "{search}"', (dataset, search)
        if (places := debugger.kept("search", key)) is None:
            found, needle = [], search.casefold()
            for start in range(0, len(names), 30_000):
                some = enumerate(names[start : start + 30_000], start)
                found += [place for place, name in some if needle in name.casefold()]
                yield start / len(names)
            places = debugger.keep("search", key, np.array(found, np.intp))
    weights, signed = feature_weights(debugger)
    counts = debugger.kept("counts", dataset)
    if counts is None and isinstance(inputs := dataset.inputs, Dense | Sparse):
        counts = (
            np.bincount(inputs.matrix.indices, minlength=inputs.width)
            if inputs.sparse
            else np.count_nonzero(inputs.matrix, axis=0)
        )
        debugger.keep("counts", dataset, counts)
    features = [
        Feature(
            names[p],
            None if weights is None else float(weights[p]),
            None if counts is None else int(counts[p]),
        )
        for p in by_strength(places, weights, LISTED).tolist()
    ]
    return FeaturesView(heading, len(places), features, signed)


PANE = Pane(look, has_examples)
