"""One small grammar serves breakpoints, scripts and expectations. No text is ever run as code.

train.loss < 0.1    x1->h1 passes 2    example 3 flips    mistake
"""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

from ...errors import UserError, suggest
from ...models.learner import Learner
from ...models.state import State
from ...models.weight_names import typed_weight
from ..parsing.values import show_value
from ..quantities.lookup import quantity
from ..quantities.quantity import Quantity, prepare
from ..runs import Run
from ..work import Work

Compare = Callable[[Any, Any], bool]
COMPARISONS: dict[str, Compare] = {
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
SMALL = 1500  # A check that costs fewer microseconds than this is always made after every update.
PATIENCE = 5_000_000  # A slower one is too, until a search has spent so many microseconds on it.


class Condition(Struct, frozen=True):
    text: str
    read: Callable[[State], Any]
    subject: Callable[[State], Any]  # the value to quote when it stops a run or fails a check
    trigger: Literal["becomes true", "changes", "is true"]
    cost: float = 0.0  # roughly how many microseconds one check takes
    every: int = 1  # updates between checks, once a search has run out of patience
    ahead: tuple[Callable[[State], Work[Any]], ...] = ()  # as in a Quantity

    def reading(self, state: State) -> Work[Any]:
        """As `read`, but a slow one yields along the way."""
        if self.ahead:
            yield from prepare(self.ahead, state)
        return self.read(state)

    def fires(self, before: Any, now: Any) -> bool:
        if self.trigger == "changes":
            return before is not None and now != before
        return bool(now) and (self.trigger == "is true" or not before)

    @property
    def affordable(self) -> float:
        """For how many updates a search can check it at every one."""
        return math.inf if self.every == 1 else PATIENCE // max(self.cost, 1)

    def how_often(self, steps: int) -> str:
        """Say how often it would be checked, in a search through so many steps."""
        if steps <= self.affordable:
            return "checked at every update"
        return (
            f"checked at each of the next {self.affordable:,.0f} updates, then every {self.every}"
        )


def parse_condition(run: Run, text: str) -> Condition:
    text, learner = " ".join(text.split()), run.timeline.learner
    if text in ("mistake", "mistakes"):
        wrong = _mistakes(learner)
        return Condition(text, wrong, wrong, "is true")
    if flip := re.fullmatch(r"(?:example )?(\S+) flips|flips? (\S+)", text):
        found = quantity(run, f"prediction {flip[1] or flip[2]}")
        if not found.is_label:
            raise UserError("Only a class can flip. Try `prediction 3 passes 0.5`.")
        return Condition(text, found.read, found.read, "changes", found.cost)
    if passing := re.fullmatch(r"(.+) (?:passes|crosses) (\S+)", text):
        found, level = _subject(run, passing[1]), _number(passing[2])
        if level is None:
            raise UserError(f"{passing[2]!r} is not a number. Write one like `x1->h1 passes 2`.")
        above = _comparison(text, found.read, operator.ge, lambda state: level)
        every = _interval(learner, found.cost)
        return Condition(text, above, found.read, "changes", found.cost, every, found.ahead)
    if parts := _SPACED.fullmatch(text) or _TIGHT.fullmatch(text):
        left = _subject(run, parts[1])
        compare, right = _right_side(run, left, parts[2], parts[3].strip())
        holds = _comparison(text, left.read, compare, right.read)
        cost, ahead = left.cost + right.cost, left.ahead + right.ahead
        every = _interval(learner, cost)
        return Condition(text, holds, left.read, "becomes true", cost, every, ahead)
    hint = suggest(text, ["mistake"]) if text.startswith("mis") else f"Write one like {FORMS}."
    raise UserError(f"{text!r} is not a condition. {hint}")


def _subject(run: Run, text: str) -> Quantity:
    """The word `weight` may stand before a weight's name, unless it is a part of that name."""
    is_whole = typed_weight(run.timeline.learner.parameters, text) is not None
    return quantity(run, text if is_whole else text.removeprefix("weight "))


def _mistakes(learner: Learner) -> Callable[[State], list[int]]:
    """Make a function that gives the first few wrongly predicted examples of the next batch."""
    dataset, task = learner.dataset, learner.dataset.task
    if task.per_token:
        raise UserError("Nearly every text has a token that is missed. Try `loss 3 < 1`.")
    if not task.chooses:
        raise UserError("Only a choice among classes can be a mistake. Try `train.loss < 1`.")

    def read(state: State) -> list[int]:
        rows = learner.batches.after(state.step)
        predicted = task.predict(learner.scores(state, dataset.inputs, rows))
        right: Any = task.right(predicted, dataset.labels[rows])
        return (rows[~right][:8] + 1).tolist()

    return read


def _right_side(run: Run, left: Quantity, sign: str, written: str) -> tuple[Compare, Quantity]:
    """How to compare, and with what: a label, a number or another quantity."""
    compare, number = COMPARISONS.get(sign), _number(written)
    if compare and left.is_label and compare in (operator.eq, operator.ne):
        label = written.strip("\"'")
        return (lambda a, b: compare(show_value(a), b)), Quantity(lambda state: label)
    right = quantity(run, written) if number is None else Quantity(lambda state: number)
    if compare:
        return compare, right
    slack = 1e-9 if number is None else _half_a_digit(written)
    return (lambda a, b: abs(a - b) <= slack), right


def _half_a_digit(written: str) -> float:
    """`~= 0.53` holds for whatever rounds to 0.53."""
    last_digit = Decimal(written.removesuffix("%")).as_tuple().exponent
    return float(f"0.5000001e{last_digit}") / (100 if written.endswith("%") else 1)


def _interval(learner: Learner, cost: float) -> int:
    """Updates between checks, so that checking takes no longer than training: 1, 2, 5, 10..."""
    if cost < SMALL:
        return 1
    count = cost / max(learner.step_cost, 10)
    power = 10 ** max(0, math.floor(math.log10(count)))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= count)


def failure(run: Run, text: str) -> str | None:
    """Why an expectation does not hold at the cursor, or None if it does."""
    condition, state = parse_condition(run, text), run.timeline.state
    if condition.trigger == "changes":
        raise UserError(f"{text!r} is an event, so it cannot be expected. Compare two values.")
    if condition.read(state):
        return None
    found = show_value(condition.subject(state), commas=True)
    return f"expected {text}, but at step {state.step} it is {found}"


def _comparison(
    text: str,
    left: Callable[[State], Any],
    compare: Compare,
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
