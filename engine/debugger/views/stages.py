"""What the selected template makes of the selected example, step by step."""

from dataclasses import dataclass

import numpy as np

from ..debugger import Debugger
from .features import template_parts
from .pane import Pane, has_examples
from .subject import subject

LISTED = 120


@dataclass(frozen=True)
class StagesView:
    name: str
    template: str
    stages: list[tuple[str, str]]
    values: list[tuple[str, float]]
    count: int  # of the values that are not 0
    size: int  # of all the template's features


def look(debugger: Debugger) -> StagesView:
    pipeline, which, parts = debugger.dataset.pipeline, subject(debugger), template_parts(debugger)
    template, fitted, part = parts[min(debugger.display.template, len(parts) - 1)]
    if fitted is None:
        return StagesView(
            which.name, template.label, [("off", "This template is switched off.")], [], 0, 0
        )
    stages = template.stages(which.table, fitted, pipeline.supplies) or [
        (name, which.table.texts(name)[0]) for name in template.reads()[:6]
    ]
    places, values = which.inputs.row(which.row)
    own = (part.start <= places) & (places < part.stop)
    own = np.flatnonzero(own & ((values != 0) | (part.stop - part.start <= 16)))
    shown = own[np.argsort(-np.abs(values[own]), kind="stable")[:LISTED]] if len(own) > 16 else own
    return StagesView(
        which.name,
        template.label,
        [(name, text[:2000]) for name, text in stages],
        [(pipeline.names[places[i]], float(values[i])) for i in shown],
        int(np.count_nonzero(values[own])),
        part.stop - part.start,
    )


PANE = Pane(look, has_examples)
