"""Every pane, by the name that commands use. Its widget has the same name, in tui/panes."""

from . import findings
from .examples import (
    calibration,
    confused,
    confusion,
    data_map,
    dependence,
    examples,
    fit,
    importance,
    influence,
    roc,
    slices,
    suspects,
    why,
)
from .features import features, maps, space, stages, templates
from .graph import graph, network, plot
from .language import attention, embeddings, probabilities, samples, tokens
from .layers import filters, memory, phrases, sliding, words
from .overview import boundary, chat, conversation, family, gate, loss, patterns, road
from .pane import Pane
from .playground import playground, points
from .runs import candidates, changes, curves, runs
from .weights import blame, bowl, contour, layer_sizes, units, weights

PANES: dict[str, Pane] = {
    "attention": attention.PANE,
    "blame": blame.PANE,
    "boundary": boundary.PANE,
    "bowl": bowl.PANE,
    "calibration": calibration.PANE,
    "candidates": candidates.PANE,
    "changes": changes.PANE,
    "chat": chat.PANE,
    "confused": confused.PANE,
    "confusion": confusion.PANE,
    "contour": contour.PANE,
    "conversation": conversation.PANE,
    "curves": curves.PANE,
    "dependence": dependence.PANE,
    "embeddings": embeddings.PANE,
    "examples": examples.PANE,
    "family": family.PANE,
    "features": features.PANE,
    "filters": filters.PANE,
    "findings": findings.PANE,
    "fit": fit.PANE,
    "gate": gate.PANE,
    "graph": graph.PANE,
    "importance": importance.PANE,
    "influence": influence.PANE,
    "layers": layer_sizes.PANE,
    "loss": loss.PANE,
    "map": data_map.PANE,
    "maps": maps.PANE,
    "memory": memory.PANE,
    "network": network.PANE,
    "patterns": patterns.PANE,
    "phrases": phrases.PANE,
    "playground": playground.PANE,
    "plot": plot.PANE,
    "points": points.PANE,
    "probabilities": probabilities.PANE,
    "residuals": fit.PANE,
    "road": road.PANE,
    "roc": roc.PANE,
    "runs": runs.PANE,
    "samples": samples.PANE,
    "slices": slices.PANE,
    "sliding": sliding.PANE,
    "space": space.PANE,
    "stages": stages.PANE,
    "suspects": suspects.PANE,
    "templates": templates.PANE,
    "tokens": tokens.PANE,
    "units": units.PANE,
    "weights": weights.PANE,
    "why": why.PANE,
    "words": words.PANE,
}
