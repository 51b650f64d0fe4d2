"""A scenario's templates, each with its size and its strongest features."""

from dataclasses import dataclass

import numpy as np

from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ..pane import Pane, has_examples
from ..picking import strongest
from .features import feature_weights, template_parts

LISTED = 6  # how many features are shown for each template


@dataclass(frozen=True)
class TemplateRow:
    label: str
    about: str
    enabled: bool
    count: int
    strongest: list[tuple[str, float]]


@dataclass(frozen=True)
class TemplatesContent:
    templates: list[TemplateRow]
    selected: int
    signed: bool  # If not, a feature's figure is the norm of its weights to all the units.


def content(debugger: Debugger) -> Work[TemplatesContent]:
    names, parts = debugger.dataset.pipeline.names, template_parts(debugger)
    weights, signed = yield from feature_weights(debugger)
    rows = []
    for part in parts:
        yield len(rows) / len(parts)
        top = []
        if weights is not None:
            indices = part.indices.start + strongest(np.abs(weights[part.indices]), LISTED)
            top = [(names[index], float(weights[index])) for index in indices.tolist()]
        template = part.template
        about = (type(template).__doc__ or "").partition("\n")[0]
        rows.append(TemplateRow(template.label, about, template.enabled, part.size, top))
    return TemplatesContent(rows, min(debugger.display.template, len(rows) - 1), signed)


PANE = Pane(content, has_examples)
