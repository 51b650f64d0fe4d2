"""A scenario's templates, each with its size and its strongest features."""

from dataclasses import dataclass

import numpy as np

from ..debugger import Debugger
from ..work import Work
from .features import feature_weights, template_parts
from .pane import Pane, has_examples
from .picking import strongest

LISTED = 6  # features of each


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


def look(debugger: Debugger) -> Work[TemplatesView]:
    names, parts = debugger.dataset.pipeline.names, template_parts(debugger)
    weights, _ = yield from feature_weights(debugger)
    rows = []
    for part in parts:
        yield len(rows) / len(parts)
        top = []
        if weights is not None:
            places = part.places.start + strongest(np.abs(weights[part.places]), LISTED)
            top = [(names[place], float(weights[place])) for place in places.tolist()]
        template = part.template
        about = (type(template).__doc__ or "").partition("\n")[0]
        rows.append(TemplateRow(template.label, about, template.enabled, part.size, top))
    return TemplatesView(rows, min(debugger.display.template, len(rows) - 1))


PANE = Pane(look, has_examples)
