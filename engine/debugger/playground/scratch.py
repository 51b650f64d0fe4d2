"""The playground's run. Each change replaces it, so that an hour of play leaves one run behind."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...data.row_edits import RowEdits
from ...errors import UserError
from ..debugger import Debugger
from ..parsing.values import show_changes
from ..runs import Run, Setup
from .boxes import BOXES, templates_for, ticked

# The built-in sets of points, each with its number of classes. One with none is a regression.
DATA_SETS = {
    "circle": 2, "quadrants": 2, "spiral": 2, "moons": 2, "gaussians": 2, "cars": 2,
    "three-classes": 3, "plane": 0, "bumps": 0,
}  # fmt: skip
GENERATOR, COLUMNS = "data.generator", ("x1", "x2")
HELD_OUT = 0.2  # the share of a built-in set that is for validation, and again for the test
EPOCHS = 300  # A scenario's length suits its own data, so another set gets at least this many.
EDIT_KEYS = tuple(RowEdits().settings())


class Origin:
    """The scenario that play began from. Its guesses are written out, so that they stay put."""

    def __init__(self, run: Run) -> None:
        learner = run.timeline.learner
        self.setup = run.setup.written_out()
        self.settings, self.keys, self.dataset = run.setup.settings(), learner.keys, learner.dataset
        self.templates, self.columns = run.setup.templates, tuple(self.dataset.pipeline.reads)
        self.boxes = ticked(self.templates, self.columns)
        if self.settings[GENERATOR] not in DATA_SETS:  # Any other counts as the scenario's own.
            self.settings[GENERATOR] = None
        self.generator: str | None = self.settings[GENERATOR]


@dataclass(frozen=True)
class Tweaks:
    """All that has been changed since the origin.

    Each run is made from the origin afresh, so a control that is put back restores what its change
    had displaced, such as the scenario's own rows or its written-out weights.
    """

    origin: Origin
    boxes: frozenset[str]
    keys: Mapping[str, Any] = field(default_factory=dict)  # of the scenario
    earlier: tuple[RowEdits, ...] = ()  # what each `undo` goes back to

    def changed(self, keys: Mapping[str, Any]) -> Tweaks:
        merged, earlier = {**self.keys, **keys}, self.earlier
        if GENERATOR in keys:  # The edits were of the old set's points.
            merged, earlier = {k: v for k, v in merged.items() if k not in EDIT_KEYS}, ()
        own = self.origin.settings
        if not (merged.get(GENERATOR) or self.origin.generator):
            merged.pop("data.noise", None)  # Only a built-in set has any.
        differing = {k: v for k, v in merged.items() if k in EDIT_KEYS or v != own.get(k)}
        new = replace(self, keys=differing, earlier=earlier)
        return new if new.has_features else replace(new, boxes=frozenset(BOXES[:1]))

    def setup(self) -> Setup:
        origin, keys = self.origin, dict(self.keys)
        other_set = keys.pop(GENERATOR, None)
        implied = self._for_set(other_set) if other_set else {}
        if other_set or self.boxes != origin.boxes:
            implied["features"] = self._features()
        # Written-out weights fit one shape alone, and equal ones would make new units twins.
        init = origin.settings["model.init"]
        if init != "random" and ("model.hidden" in keys or (implied and isinstance(init, list))):
            implied["model.init"] = None
        if "train.seed" in keys and "model.init" in origin.keys:
            implied["model.init"] = "random"
        return origin.setup.changed(implied | keys)

    @property
    def has_features(self) -> bool:
        return bool(self.boxes) or any(each.get("enabled", True) for each in self._features())

    def _features(self) -> list[dict[str, Any]]:
        origin = self.origin
        if origin.generator:
            return templates_for(self.boxes, origin.templates, origin.columns, None)
        if GENERATOR in self.keys:  # The scenario's templates are of other columns.
            return templates_for(self.boxes, (), COLUMNS, None)
        return templates_for(self.boxes, origin.templates, origin.columns, origin.dataset)

    def _for_set(self, name: str) -> dict[str, Any]:
        """The keys that swap in a built-in set, and clear whatever was about the old labels."""
        origin = self.origin
        data = {key: origin.settings[f"data.{key}"] for key in ("size", "noise", "seed")}
        keys: dict[str, Any] = {
            "data": {"generator": name, "validation": HELD_OUT, "test": HELD_OUT, **data},
            **dict.fromkeys(("model.threshold", "train.class_weights", "train.monitor")),
        }
        if DATA_SETS[name] != len(origin.dataset.task.class_names):
            keys["train.loss"] = None
        if "train.epochs" in origin.keys:
            keys["train.epochs"] = max(origin.settings["train.epochs"], EPOCHS)
        return keys

    def summary(self) -> str:
        said = [self.keys[GENERATOR]] if GENERATOR in self.keys else []
        if self.boxes != self.origin.boxes:
            said.append(" + ".join(box for box in BOXES if box in self.boxes) or "other features")
        unsaid = (GENERATOR, *EDIT_KEYS)
        rest = {k.partition(".")[2]: v for k, v in self.keys.items() if k not in unsaid}
        return ", ".join(filter(None, [*said, show_changes(rest)]))


class ScratchRun(Run):
    """While it is the newest run, and has not been kept, the next change takes its place."""

    def __init__(self, tweaks: Tweaks) -> None:
        super().__init__(tweaks.setup())
        self.tweaks, self.is_kept = tweaks, False
        dataset = self.timeline.learner.dataset
        edits = dataset.edits.summary(len(dataset.original.table))
        self.summary = ", ".join(filter(None, [tweaks.summary(), edits])) or "as it began"
        self.note = f"playground: {self.summary}"

    def keep(self) -> None:
        self.is_kept, self.note = True, self.summary


def tweaks_of(debugger: Debugger) -> Tweaks:
    """Those of the run in use, with whatever was `set` in its course."""
    run = debugger.run
    if isinstance(run, ScratchRun):
        tweaks = run.tweaks
    else:
        origin = debugger.cached("origin", (run, run.setup), lambda: Origin(run))
        tweaks = Tweaks(origin, origin.boxes)
    return tweaks.changed(run.edited_settings())


def is_scratch(debugger: Debugger) -> bool:
    """Whether the next change will replace the run in use."""
    run = debugger.run
    return isinstance(run, ScratchRun) and not run.is_kept and run is debugger.runs[-1]


def restart(debugger: Debugger, tweaks: Tweaks) -> ScratchRun:
    """Start the playground's run from step 0, with these tweaks."""
    new, old, compared = ScratchRun(tweaks), debugger.run, debugger.display.compare
    if len(new.timeline.learner.dataset.pipeline.reads) != len(COLUMNS):
        raise UserError("That would leave a column unread, and the map needs both.")
    replaces = is_scratch(debugger)
    debugger.switch(new)
    if replaces:
        debugger.runs.remove(old)
        debugger.current = len(debugger.runs) - 1
        debugger.show(compare=compared)
    return new


def restart_on_rows(debugger: Debugger, edits: RowEdits, earlier: list[RowEdits]) -> None:
    tweaks = tweaks_of(debugger).changed(edits.settings())
    restart(debugger, replace(tweaks, earlier=tuple(earlier)))
