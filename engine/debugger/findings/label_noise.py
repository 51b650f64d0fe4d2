"""Labels that are wrong, in a share large enough to hold the model back."""

from ...arrays import distinct
from ..explain.rows.label_noise import LabelNoise, label_noise, rows_to_drop
from ..work import Work
from . import overfitting
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .phrases import examples, first_rows, percent
from .remedies import without_rows

EARLY = 8  # A network is also asked as it was after this part of its updates.


def check(evidence: Evidence) -> Work[Finding | None]:
    # A model with a few coarse features gives many rows one score, and is sure of none of them.
    if (
        not evidence.fit
        or len(distinct(evidence.training.scores[:, 0])) < len(evidence.training.rows) / 5
    ):
        return None
    if not (noise := (yield from _noise(evidence))):
        return None
    # Once the training rows have been cleaned, the validation rows still show the old noise.
    edits, size = evidence.dataset.edits, len(evidence.dataset.splits["train"])
    if len(edits.drop) + len(edits.relabel) >= noise.share * size / 2:
        return None
    shown = first_rows(noise.wrong)
    when = "" if noise.step == evidence.state.step else f" at step {noise.step}"
    message = (
        f"Some labels look wrong: even the model's {noise.sure:,} surest answers{when} disagree "
        f"with {len(noise.wrong):,} labels ({percent(noise.share)}), such as those of "
        f"{examples(shown)}. `suspects` lists the likeliest."
    )
    return Finding("label-noise", message, rows=shown)


def _noise(evidence: Evidence) -> Work[LabelNoise | None]:
    """A model that overfits is sure of its mistakes too, so it is no witness against the labels."""
    if overfitting.of_the_kept_model(evidence):
        return None
    overfit = overfitting.check(evidence)  # This one began after the step that is kept, or near it.
    step = min(overfit.step or 0, evidence.state.step) if overfit else evidence.state.step
    state = evidence.state if step == evidence.state.step else (yield from evidence.state_at(step))
    if (noise := label_noise(evidence.learner, state)) or not evidence.layers:
        return noise
    # A network learns wrong labels by heart even before its best epoch, which hides them. Early on,
    # it knows only what many rows share.
    early, spacing = step // EARLY, evidence.timeline.first_spacing
    early -= early % spacing if early > spacing else 0  # A checkpoint takes no replay.
    if not (early and len(rows := evidence.validation.rows)):
        return None
    young = yield from evidence.state_at(early)
    if not (noise := label_noise(evidence.learner, young)):
        return None
    # Validation rows cannot be learned by heart. If most mistakes on them were put right later, the
    # young model was at fault, and not the labels.
    before, after = (1 - evidence.learner.measure(s, rows)["accuracy"] for s in (young, state))
    return noise if after >= max(before, noise.share) / 2 else None


def remedies(evidence: Evidence, finding: Finding) -> Work[list[Remedy]]:
    noise = yield from _noise(evidence)
    numbers = (yield from rows_to_drop(evidence.timeline, noise)) if noise else []
    return without_rows(evidence, [number - 1 for number in numbers], "that are most suspect")


KIND = Kind("label-noise", check, remedies, pane="suspects")
