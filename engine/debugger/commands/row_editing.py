"""Trains on edited data, as a run beside the one that the edits began from."""

from __future__ import annotations

from ...data.dataset import SPLITS, Dataset
from ...data.row_edits import RowEdits
from ...views.layout import visible
from ...views.runs.comparison import compare
from ..debugger import Debugger
from ..playground.scratch import ScratchRun, restart_on_rows
from ..runs import Run
from ..timeline.timeline import Timeline
from ..work import Work, part
from .command import Reply


class EditedRun(Run):
    """While it is the newest run, a further edit replaces it, so that many edits make one run."""

    def __init__(self, old: Run, edits: RowEdits, parent: Run, earlier: list[RowEdits]) -> None:
        """It is `old` with these edits. `earlier` holds what each `undo` goes back to."""
        setup, before = old.setup.changed(edits.settings()), old.timeline
        learner, dataset = setup.learner, setup.learner.dataset
        # What was set in the course of the old run is set at the same steps of this one.
        same_weights = dataset.pipeline.names == before.learner.dataset.pipeline.names
        made = [edit for edit in before.edits if edit.is_setting or same_weights]
        note = dataset.edits.summary(len(dataset.original.table)) or "no edits to the data"
        # The list of runs scores each on its own rows, so it has to show where those differ.
        held_out = [f"{n:,} {name}" for name in SPLITS[1:] if (n := dataset.edited_in(name))]
        note += f" ({', '.join(held_out)})" if held_out else ""
        super().__init__(setup, note, Timeline(learner, made))
        self.parent, self.earlier = parent, earlier


def earlier_edits(run: Run) -> list[RowEdits]:
    if isinstance(run, ScratchRun):
        return list(run.tweaks.earlier)
    return run.earlier if isinstance(run, EditedRun) else []


def edit_rows(
    debugger: Debugger, edits: RowEdits, said: str = "", undoing: bool = False
) -> Work[Reply]:
    """Train a run with these edits as far as the one in use has gone, and say what changed.

    `said` opens the reply. `undoing` means that these are the edits from before the last one.
    """
    old, before = debugger.run, debugger.dataset
    parent = old.parent if isinstance(old, EditedRun) and old is debugger.runs[-1] else old
    earlier = earlier_edits(old)[:-1] if undoing else [*earlier_edits(old), before.edits]
    if "points" in visible(debugger):  # There the point of an edit is to watch the model learn it.
        restart_on_rows(debugger, edits, earlier)
        return Reply(said, plays=True)
    new: Run = EditedRun(old, edits, parent, earlier)
    goal = max(_same_point(run.timeline, new.timeline) for run in (old, parent))
    to_its_best = _is_at_its_best(old.timeline)
    nothing_left = new.timeline.learner.dataset.edits == parent.timeline.learner.dataset.edits
    if nothing_left and new.timeline.edits == parent.timeline.edits:
        new = parent
    debugger.switch(new)
    if old is not parent:
        debugger.runs.remove(old)
        debugger.current = debugger.runs.index(new)
        debugger.show(compare=None if new is parent else debugger.runs.index(parent))
    if new is parent:
        back = f"This is run {debugger.current + 1}{'' if old is parent else ' again'}."
        return Reply(f"{said} {back}".strip())
    yield from debugger.move(new.timeline.complete() if to_its_best else new.timeline.seek(goal))
    outcome = yield from part(_outcome(debugger, parent), 1, 0)
    return Reply(" ".join(filter(None, [said, outcome, _caution(before, debugger.dataset)])))


def _is_at_its_best(timeline: Timeline) -> bool:
    """Whether it has ended and gone back to its best epoch. The new run's may be another."""
    if timeline.frontier < timeline.end or timeline.learner.train.keep == "last":
        return False
    return timeline.step == (timeline.end if timeline.divergence else timeline.history.best())


def _same_point(old: Timeline, new: Timeline) -> int:
    """The step of the new run that matches the old one's cursor, though an epoch may be longer."""
    if old.step >= old.end:  # If it diverged there, the edit may be what lets it go on.
        return new.planned_end
    epoch, index = divmod(old.step, old.learner.batches.per_epoch)
    per_epoch = new.learner.batches.per_epoch
    return epoch * per_epoch + min(index, per_epoch)


def _outcome(debugger: Debugger, parent: Run) -> Work[str]:
    timeline, name = debugger.timeline, f"Run {debugger.current + 1}"
    if timeline.divergence:
        return f"{name}: {timeline.divergence.message}"
    found = (yield from compare(debugger, parent.timeline)) if timeline.step else None
    if not found:
        return f"{name}: {debugger.run.note}."
    counts = f"{len(found.fixed):,} fixed, {len(found.broken):,} broken"
    judged = ", both on the edited rows" if found.edited else ""
    against = f"{name} against run {debugger.runs.index(parent) + 1}"
    return f"{against}{judged}: {found.split} {found.scores}, {counts}."


def _caution(before: Dataset, after: Dataset) -> str:
    """What the user may not expect of this edit."""
    if after.rescaled != before.rescaled:
        names = ", ".join((after.rescaled or before.rescaled)[:3])
        return f"The spread of {names} changed a great deal, so the features were fitted again."
    if after.edited_in("test") > before.edited_in("test"):
        return "Edits to test rows teach the model nothing, and can flatter the test score."
    more = {name: after.edited_in(name) > before.edited_in(name) for name in SPLITS}
    if more["validation"] and not more["train"]:
        return "Edits to validation rows change the score, but teach the model nothing."
    return ""
