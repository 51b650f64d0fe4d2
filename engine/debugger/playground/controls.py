"""The playground's controls: where each stands, and what `+`, `-` or a typed value makes of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...errors import UserError, suggest
from ...models.plugin_ops import own_activations
from ..debugger import Debugger
from ..parsing.values import read_count, read_value, show_value
from .boxes import BOXES
from .scratch import DATA_SETS, GENERATOR, Tweaks, tweaks_of

OWN = "own"  # the data set that stands for the scenario's own rows
HIDDEN = "model.hidden"
NEW_UNITS = 4  # in the first hidden layer. A further one is as wide as the one before it.
MOST_LAYERS = 200  # as in a scenario
WAYS = {"+": 1, "-": -1}


@dataclass(frozen=True)
class Control:
    name: str  # as `tweak` takes it
    key: str  # the scenario key that it sets; a check box has none
    value: Any
    steps: Sequence[Any]  # what `+` and `-` go through. Names go round, and numbers stop at an end.

    @property
    def is_box(self) -> bool:
        return not self.key

    def read(self, word: str) -> Any:
        """The value that a word asks for. No word at all turns a box over, and is `+` otherwise."""
        if self.is_box:
            states = {"": not self.value, "on": True, "+": True, "off": False, "-": False}
            if word not in states:
                raise UserError(f"Write `tweak {self.name} on`, or `off`.")
            return states[word]
        if word not in ("", *WAYS):
            value = read_value(word)
            if isinstance(self.value, str) and (value == "unset" or not isinstance(value, str)):
                raise UserError(f"Give {self.name} a name, such as {self.steps[0]}.")
            if not isinstance(self.value, str) and type(value) not in (int, float):
                raise UserError(f"Give {self.name} a number, or `+` or `-`.")
            return value
        way, steps = WAYS[word or "+"], self.steps
        if isinstance(self.value, str):
            return steps[(steps.index(self.value) + way) % len(steps)]
        return next((step for step in steps[::way] if way * (step - self.value) > 0), self.value)


def controls(debugger: Debugger) -> list[list[Control]]:
    """Those that apply to the run in use, in the lines of the panel."""
    tweaks, read = tweaks_of(debugger), debugger.learner.keys
    now = tweaks.origin.settings | dict(tweaks.keys)

    def control(name: str, key: str, steps: Sequence[Any]) -> Control:
        """The scenario's own value is always a step, so that there is a way back to it."""
        every = dict.fromkeys([*steps, tweaks.origin.settings[key], now[key]])
        return Control(
            name, key, now[key], [*every] if isinstance(now[key], str) else sorted(every)
        )

    sets = [*DATA_SETS] if tweaks.origin.generator else [OWN, *DATA_SETS]
    data = [Control("data", GENERATOR, now[GENERATOR] or OWN, sets)]
    if now[GENERATOR]:
        data.append(control("noise", "data.noise", (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)))
    boxes = [Control(box, "", box in tweaks.boxes, ()) for box in BOXES]
    shape, training = [], []
    if "train.rate" in read:
        rates = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
        training.append(control("rate", "train.rate", rates))
    if HIDDEN in read:
        shape.append(Control("layers", HIDDEN, len(now[HIDDEN]), range(7)))
        for number, size in enumerate(now[HIDDEN], 1):
            shape.append(Control(f"units.{number}", HIDDEN, size, [*range(1, 17), 24, 32, 48, 64]))
        if now[HIDDEN]:
            activations = ("tanh", "relu", "sigmoid", "linear", "leaky-relu", "gelu")
            activations += tuple(own_activations(debugger.dataset))
            training.append(control("activation", "model.activation", activations))
    if "model.k" in read:
        shape.append(control("k", "model.k", (1, 3, 5, 7, 9, 15, 25)))
    return [line for line in (data, boxes, shape, training) if line]


def named(debugger: Debugger) -> dict[str, Control]:
    """Every control that `tweak` takes. Two of them have no place of their own in the panel."""
    found = {control.name: control for line in controls(debugger) for control in line}
    if first := found.get("units.1"):
        found["units"] = replace(first, name="units")
    tweaks = tweaks_of(debugger)
    seed = tweaks.keys.get("train.seed", tweaks.origin.settings["train.seed"])
    return found | {"seed": Control("seed", "train.seed", seed, (max(seed - 1, 0), seed + 1))}


def tweaked(debugger: Debugger, name: str, word: str) -> Tweaks | str:
    """The tweaks with one control changed; or, if it stays as it is, a sentence that says why."""
    tweaks, known = tweaks_of(debugger), named(debugger)
    if not (control := known.get(name)):
        raise UserError(f"There is no control {name!r} here. {suggest(name, known)}")
    value = control.read(word)
    if control.is_box:
        new = replace(tweaks, boxes=tweaks.boxes | {name} if value else tweaks.boxes - {name})
        if not new.has_features:
            return "The model needs a feature, so tick another box first."
    else:
        new = tweaks.changed({control.key: _setting(control, value, tweaks)})
    # Setting all the layers at once may change some, though the first stays as it is.
    if value != control.value or (name == "units" and new.keys != tweaks.keys):
        return new
    if control.is_box or word not in ("", *WAYS):
        return f"{name} is {('on' if value else 'off') if control.is_box else word} already."
    return f"`{word or '+'}` goes no further than {show_value(value)}."


def _setting(control: Control, value: Any, tweaks: Tweaks) -> Any:
    """What the control's scenario key becomes. The scenario checks whatever is not checked here."""
    if control.key == GENERATOR:
        if value not in control.steps:
            raise UserError(f"There is no data set {value!r}. {suggest(str(value), control.steps)}")
        return None if value == OWN else value
    if control.key != HIDDEN:
        return value
    hidden, count = tweaks.keys.get(HIDDEN, tweaks.origin.settings[HIDDEN]), read_count(str(value))
    if control.name == "layers":
        if count > MOST_LAYERS:
            raise UserError(f"A network may have at most {MOST_LAYERS} hidden layers.")
        return [*hidden, *(hidden[-1:] or [NEW_UNITS]) * count][:count]
    return [
        count if control.name in ("units", f"units.{number}") else size
        for number, size in enumerate(hidden, 1)
    ]
