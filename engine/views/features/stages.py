"""What the selected template makes of the selected example, step by step."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...figures import brief_cell
from ..grid import can_map
from ..pane import Pane, has_examples
from ..picking import SHORT, strongest
from ..subject import EXCERPT, subject
from .features import selected_part

LISTED, COLUMNS = 120, 6  # the most feature values, and the most input columns, that are shown
LONGEST = 2000  # the most characters of a stage


@dataclass(frozen=True)
class StagesContent:
    name: str
    template: str
    stages: list[tuple[str, str]]
    values: list[tuple[str, float]]
    count: int  # how many of the values are not 0
    size: int  # how many features the template has
    image: Array | None = None  # the values, if they are an image's pixels
    is_brief: bool = False  # whether it reads one or two numbers, and lists every value


def content(debugger: Debugger) -> StagesContent:
    pipeline, which, part = debugger.dataset.pipeline, subject(debugger), selected_part(debugger)
    template = part.template
    if part.fitted is None:
        off = [("off", "This template is switched off.")]
        return StagesContent(which.name, template.label, off, values=[], count=0, size=0)
    stages = template.stages(which.excerpt, part.fitted, pipeline.resources) or [
        (name, brief_cell(which.table.texts(name)[0])) for name in template.reads()[:COLUMNS]
    ]
    if any(len(which.table.texts(name)[0]) > EXCERPT for name in template.reads()):
        stages = [("shown", f"The first {EXCERPT:,} characters. The values count all."), *stages]
    indices, values = which.inputs.row(which.row)
    own = (part.indices.start <= indices) & (indices < part.indices.stop)
    if part.size > SHORT:
        own &= values != 0
    indices, values = indices[own], values[own]
    image = None
    if shape := template.image_shape():
        image = np.zeros(shape)
        image.flat[indices - part.indices.start] = values
    shown = strongest(np.abs(values), LISTED) if len(values) > SHORT else range(len(values))
    return StagesContent(
        name=which.name,
        template=template.label,
        stages=[(name, text[:LONGEST]) for name, text in stages],
        values=[(pipeline.names[indices[i]], float(values[i])) for i in shown],
        count=int(np.count_nonzero(values)),
        size=part.size,
        image=image,
        is_brief=part.size <= SHORT and can_map(debugger.dataset),
    )


PANE = Pane(content, has_examples)
