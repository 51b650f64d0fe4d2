"""One small grammar serves breakpoints, scripts and expectations. Nothing is ever evaluated.

train.loss < 0.1    x1->h1 passes 2    example 3 flips    mistake
"""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from ..errors import UserError, suggest
from ..models.learner import State
from .quantities import Quantity, quantity
from .runs import Run
from .typed import show_value

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_SIGNS = "<=|>=|==|!=|~=|<|>|="
# Names may hold such signs (gap<1h, x1->h1), so a sign set off by spaces is looked for first.
_SPACED = re.compile(rf"(.+) ({_SIGNS}) (.+)")
_TIGHT = re.compile(rf"(.*[^-<>=!~]) ?({_SIGNS}) ?([^<>=]+)")
FORMS = "`train.loss < 0.1`, `mistake`, `example 3 flips` or `x1->h1 passes 2`"
SMALL = 1500  # microseconds: a check that costs less is made after every update


@dataclass(frozen=True)
class Condition:
    text: str
    read: Callable[[State], Any]
    subject: Callable[[State], Any]  # the value to quote when it stops a run or fails a check
    trigger: Literal["becomes true", "changes", "is true"]
    every: int  # updates between checks

    def fires(self, before: Any, now: Any) -> bool:
        if self.trigger == "changes":
            return before is not None and now != before
        return bool(now) and (self.trigger == "is true" or not before)

    def fires_in_reverse(self, before: Any, now: Any, later: Any) -> bool:
        """Going backward, a comparison stops at both ends of a stretch over which it holds."""
        return self.fires(before, now) or (self.trigger == "becomes true" and now and not later)

    @property
    def how_often(self) -> str:
        return (
            "checked at every update" if self.every == 1 else f"checked every {self.every} updates"
        )


def parse_condition(run: Run, text: str) -> Condition:
    text = " ".join(text.split())
    learner, dataset = run.timeline.learner, run.timeline.learner.dataset

    def made(read: Callable[[State], Any], of: Quantity, trigger: Any, cost: float) -> Condition:
        every = 1 if cost < SMALL else _round_up(cost / max(learner.step_cost, 10))
        return Condition(text, read, of.read, trigger, every)

    if text in ("mistake", "mistakes"):
        if "f1" not in dataset.task.metric_names:
            raise UserError("Only a choice among classes can be a mistake. Try `train.loss < 1`.")

        def wrong_rows(state: State) -> list[int]:
            rows = learner.batches.after(state.step)
            predicted = dataset.task.predict(learner.scores(state, dataset.inputs, rows))
            right: Any = dataset.task.right(predicted, dataset.truth[rows])
            return (rows[~right][:8] + 1).tolist()

        return made(wrong_rows, Quantity(wrong_rows), "is true", 0)
    if flip := re.fullmatch(r"(?:example )?(\S+) flips|flips? (\S+)", text):
        found = quantity(run, f"prediction {flip[1] or flip[2]}")
        if not found.is_label:
            raise UserError("Only a class can flip. Try `prediction 3 passes 0.5`.")
        return made(found.read, found, "changes", 0)
    if passing := re.fullmatch(r"(?:weight )?(.+) (?:passes|crosses) (\S+)", text):
        found, level = quantity(run, passing[1]), _number(passing[2])
        if level is None:
            raise UserError(f"{passing[2]!r} is not a number.")
        above = _comparison(text, found.read, operator.ge, lambda state: level)
        return made(above, found, "changes", found.cost)
    if not (parts := _SPACED.fullmatch(text) or _TIGHT.fullmatch(text)):
        hint = suggest(text, ["mistake"]) if text.startswith("mis") else f"Write one like {FORMS}."
        raise UserError(f"{text!r} is not a condition. {hint}")

    left, sign, written = (
        quantity(run, parts[1].removeprefix("weight ")),
        parts[2],
        parts[3].strip(),
    )
    number, compare = _number(written), COMPARISONS.get(sign)
    if left.is_label and compare in (operator.eq, operator.ne):
        left = Quantity(lambda state, read=left.read: show_value(read(state)), left.cost)
        right = Quantity(lambda state: written)
    else:
        right = quantity(run, written) if number is None else Quantity(lambda state: number)
    if compare is None:
        # `~= 0.53` holds for whatever rounds to 0.53.
        digits = (
            len(written.partition(".")[2])
            + 2 * written.endswith("%")
            - ("." in written and written.endswith("%"))
        )
        slack = 0.5000001 * 10.0**-digits if number is not None else 1e-9
        compare = lambda a, b: abs(a - b) <= slack  # noqa: E731
    holds = _comparison(text, left.read, compare, right.read)
    return made(holds, left, "becomes true", left.cost + right.cost)


def failure(run: Run, text: str) -> str | None:
    """Why an expectation does not hold at the cursor, or None if it does."""
    condition, state = parse_condition(run, text), run.timeline.state
    if condition.trigger == "changes":
        raise UserError(f"{text!r} is an event, so it cannot be expected. Compare two values.")
    if condition.read(state):
        return None
    return f"expected {text}, but at step {state.step} it is {show_value(condition.subject(state))}"


def _comparison(
    text: str,
    left: Callable[[State], Any],
    compare: Callable[[Any, Any], bool],
    right: Callable[[State], Any],
) -> Callable[[State], bool]:
    def holds(state: State) -> bool:
        try:
            return compare(left(state), right(state))
        except TypeError:
            raise UserError(f"{text!r} must compare one number with another.") from None

    return holds


def _number(text: str) -> float | None:
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _round_up(count: float) -> int:
    """To 1, 2, 5, 10, 20..."""
    power = 10 ** max(0, math.floor(math.log10(count)))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= count)
