"""The `[exercise]` table of a scenario: what a student may change, and the goals to meet."""

import re
from typing import Annotated, Any

from msgspec import Meta

from ...spec import Spec

WEIGHTS = "weights"  # In `may_change`, this stands for setting weights by hand.
# The keys of [data] that leave the held-out rows, and what is measured on them, as they were.
_OF_TRAINING_ROWS = ("drop", "relabel", "move", "add", "weight", "ignore", "kinds")


class Goal(Spec, frozen=True, kw_only=True):
    """One `[[exercise.goals]]` table."""

    condition: str
    marks: Annotated[float, Meta(ge=0, le=1e6)] = 1
    hint: str | list[str] = ""


class Exercise(Spec, frozen=True, kw_only=True):
    may_change: list[str] = []  # keys, prefixes such as "model", or WEIGHTS
    goals: list[Goal] = []
    hint: str | list[str] = ""  # for the goals that have none of their own
    task: str = ""  # what to do, in words; this makes it a puzzle
    solved: str = ""  # what a puzzle says once it is solved
    panes: list[str] = []  # those that a puzzle opens on
    hide_findings: bool = False  # until the puzzle's last hint has been given
    # What the marking of one hand-in may use.
    seconds: Annotated[float, Meta(gt=0, le=86_400)] = 60
    megabytes: Annotated[int, Meta(ge=100, le=1_000_000)] = 2_000

    def __post_init__(self) -> None:
        if (self.solved or self.panes or self.hide_findings) and not self.task:
            raise ValueError(
                "`solved`, `panes` and `hide_findings` are for a puzzle. Add a `task`."
            )
        if self.task and not self.goals:
            raise ValueError("A puzzle needs a goal. Add an [[exercise.goals]] table.")
        if self.hide_findings and not all(goal.hint or self.hint for goal in self.goals):
            raise ValueError("`hide_findings` lasts until the last hint. Add a `hint`.")

    def allows(self, key: str, value: Any = None) -> bool:
        """Whether a student may give this dotted key this value. For a weight, ask of WEIGHTS."""
        table, _, rest = key.partition(".")
        covering = [name for name in self.may_change if f"{key}.".startswith(f"{name}.")]
        if self._is_shortcut(table, rest.partition(".")[0], value):
            return any(name != table for name in covering)
        return bool(covering)

    def _is_shortcut(self, table: str, name: str, value: Any) -> bool:
        """Some keys can meet a goal with no learning, so a prefix such as "model" omits them."""
        if table == "data":
            return name not in _OF_TRAINING_ROWS
        if (table, name) == ("train", "loss"):  # The perceptron loss is 0 when every weight is.
            return any(re.search(r"\bloss\b", goal.condition) for goal in self.goals)
        return (table, name) == ("model", "init") and isinstance(value, list)
