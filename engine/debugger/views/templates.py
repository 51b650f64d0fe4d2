"""A scenario's templates, each with its size and its strongest features."""

from dataclasses import dataclass

import numpy as np

from ..debugger import Debugger
from .features import by_strength, feature_weights, template_parts
from .pane import Pane, has_examples


@dataclass(frozen=True)
class TemplateRow:
    label: str
    about: str
    enabled: bool
    count: int
    strongest: list[tuple[str, float]]


@dataclass(frozen=True)
class TemplatesView:
    templates: list[TemplateRow]
    selected: int


def look(debugger: Debugger) -> TemplatesView:
    names, (weights, _), rows = debugger.dataset.pipeline.names, feature_weights(debugger), []
    for template, _, part in template_parts(debugger):
        top = by_strength(np.arange(part.start, part.stop), weights, 6).tolist()
        strongest = (
            [] if weights is None else [(names[p], float(weights[p])) for p in top if weights[p]]
        )
        about = (type(template).__doc__ or "").partition("\n")[0]
        rows.append(
            TemplateRow(template.label, about, template.enabled, part.stop - part.start, strongest)
        )
    return TemplatesView(rows, min(debugger.display.template, len(rows) - 1))


PANE = Pane(look, has_examples)
