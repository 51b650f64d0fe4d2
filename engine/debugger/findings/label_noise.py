"""Labels that are wrong, in a share large enough to hold the model back."""

import numpy as np

from ..explain.label_noise import label_noise, rows_to_drop
from ..work import Work
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .phrases import examples, first_rows, percent
from .remedies import without_rows


def check(evidence: Evidence) -> Finding | None:
    # A model with a few coarse features gives many rows one score, and is sure of none of them.
    if (
        not evidence.fit
        or len(np.unique(evidence.training.scores[:, 0])) < len(evidence.training.rows) / 5
    ):
        return None
    if not (noise := label_noise(evidence.learner, evidence.state)):
        return None
    shown = first_rows(noise.wrong)
    message = (
        f"About {percent(noise.share)} of the labels look wrong: even the model's {noise.sure:,} "
        f"surest answers disagree with {len(noise.wrong):,} labels, such as those of "
        f"{examples(shown)}. `suspects` lists the likeliest."
    )
    return Finding("label-noise", message, rows=shown)


def remedies(evidence: Evidence, finding: Finding) -> Work[list[Remedy]]:
    noise = label_noise(evidence.learner, evidence.state)
    numbers = (yield from rows_to_drop(evidence.timeline, noise)) if noise else []
    return without_rows(evidence, [number - 1 for number in numbers], "that are most suspect")


KIND = Kind("label-noise", check, remedies)
