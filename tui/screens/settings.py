"""A form for the settings that are changed most. It ends in one `set` command."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from ...engine.debugger.timeline import IN_PLACE
from ...engine.debugger.typed import show_value
from ...engine.models.settings import Activation, Optimizer
from ..widgets.frame import framed
from ..widgets.lines import Lines, cell, fit, over, seg, wrap
from ..widgets.prompt import Prompt
from .screen import Dialog

if TYPE_CHECKING:
    from ..app import TrainerApp


class Field(NamedTuple):
    key: str
    label: str
    choices: Sequence[str]
    about: str


_SMALL = ["0", "0.0001", "0.001", "0.01", "0.1"]
_RATES = ["0.001", "0.003", "0.01", "0.03", "0.1", "0.3", "1", "3", "10"]
NETWORK = [
    Field("model.hidden", "hidden layers", ["none", "2", "4", "8", "8 8", "16 16", "64"], "The units in each layer. With none, the model is linear."),
    Field("model.activation", "activation", get_args(Activation), "What bends each hidden unit's sum."),
    Field("train.loss", "loss", [], "How wrong a score is held to be."),
    Field("train.optimizer", "optimizer", get_args(Optimizer), "How a gradient becomes an update."),
    Field("train.rate", "rate", _RATES, "The size of each update."),
    Field("train.l2", "L2 penalty", _SMALL, "Pulls every weight toward 0."),
    Field("train.l1", "L1 penalty", _SMALL, "Pulls weak weights to exactly 0."),
    Field("train.epochs", "epochs", ["1", "10", "30", "100", "300", "1000"], "Passes over the training rows."),
]  # fmt: skip
NEIGHBORS = [
    Field("model.k", "neighbours", ["1", "3", "5", "9", "15"], "How many stored examples vote."),
    Field("model.distance", "distance", ["euclidean", "cosine"], "What near means."),
    Field("model.weighted", "weighted", ["false", "true"], "Whether nearer ones count for more."),
]
SHARED = [
    Field("train.batch", "batch", ["1", "4", "10", "32", "100", "all"], "Examples in each update."),
    Field("data.noise", "noise", ["0", "0.05", "0.1", "0.2", "0.4", "0.8"], "How much the generated data is disturbed."),
    Field("train.seed", "seed", [str(seed) for seed in range(100)], "Decides the first weights and the order of the examples."),
]  # fmt: skip


class SettingsScreen(Dialog):
    def __init__(self, app: TrainerApp, settings: dict[str, Any]) -> None:
        super().__init__(app)
        settings = settings | {"train.loss": settings["loss"]}
        fields = [*(NEIGHBORS if settings.get("model.kind") == "neighbors" else NETWORK), *SHARED]
        self._fields = [
            field._replace(choices=field.choices or settings["losses"])
            for field in fields
            if field.key in settings and (field.key != "data.noise" or settings["data.generator"])
        ]
        self._old = {field.key: _shown(settings[field.key]) for field in self._fields}
        self._values = dict(self._old)
        self._cursor = 0
        self._typing: Prompt | None = None

    def _changed(self) -> dict[str, str]:
        return {key: text for key, text in self._values.items() if text.strip() != self._old[key]}

    def press(self, key: str) -> None:
        field = self._fields[self._cursor]
        if key in ("escape", "enter"):
            self.app.close_dialog()
            if key == "enter" and (changed := self._changed()):
                self.app.trainer.act(
                    ["set " + " ".join(f"{k}={_typed(k, v)}" for k, v in changed.items())]
                )
        elif key in ("up", "down", "tab", "shift+tab"):
            self._cursor = (self._cursor + (1 if key in ("down", "tab") else -1)) % len(
                self._fields
            )
            self._typing = None
        elif key in ("left", "right"):
            self._typing = None
            self._values[field.key] = _beside(
                field.choices, self._values[field.key], key == "right"
            )
        elif len(key) == 1 or key in ("space", "backspace"):
            self._typing = self._typing or Prompt(self._values[field.key] * (key == "backspace"))
            self._typing.press(key)
            self._values[field.key] = self._typing.text

    def click(self, column: int, row: int) -> None:
        if 0 <= row - self.top - 1 < len(self._fields):
            self._cursor = row - self.top - 1
            self.press("left" if column - self.left < 22 else "right")

    def box(self, width: int, height: int) -> Lines:
        palette, width, changed, lines = self.app.palette, min(width, 60), self._changed(), []
        for place, field in enumerate(self._fields):
            here, style = (
                place == self._cursor,
                palette.warning if field.key in changed else palette.text,
            )
            value = (
                self._typing.draw(16, style)
                if here and self._typing
                else [cell(self._values[field.key], 16, style)]
            )
            line = [
                cell(f" {field.label}", 17, palette.text),
                seg("◀ " if here else "  ", palette.key),
                *value,
                seg("▶" if here else " ", palette.key),
            ]
            line += [seg(f"  was {self._old[field.key]}", palette.dim)] * (field.key in changed)
            lines.append(
                over(fit(line, width - 2), palette.selected) if here and not self._typing else line
            )
        outcome = (
            "These change from this step on."
            if changed.keys() <= set(IN_PLACE)
            else "This starts a new run, and keeps the old one."
        )
        notes = [
            [],
            *wrap(self._fields[self._cursor].about, width - 4, palette.dim)[:1],
            [seg(outcome, palette.warning)] * bool(changed),
        ]
        room = min(height - 2, len(lines) + 3)
        lines = lines[max(0, self._cursor + 1 - room) :] + [[seg(" "), *line] for line in notes]
        keys = [("↑↓", "move"), ("←→", "or type"), ("enter", "apply"), ("esc", "cancel")]
        return framed(lines, width, room + 2, palette, "settings", keys=keys, lit=True)


def _shown(value: Any) -> str:
    return " ".join(map(str, value)) or "none" if isinstance(value, list) else show_value(value)


def _typed(key: str, text: str) -> str:
    if key == "model.hidden":
        return (
            f"[{','.join(word for word in re.split(r'[][, ]+', text) if word not in ('', 'none'))}]"
        )
    return text.strip() or '""'


def _beside(choices: Sequence[str], value: str, forward: bool) -> str:
    """The next choice; from a number that is not among them, the nearest on that side."""
    if value in choices:
        return choices[(choices.index(value) + (1 if forward else -1)) % len(choices)]
    number = r"\d+(\.\d+)?"
    below = (
        sum(float(c) < float(value) for c in choices if re.fullmatch(number, c))
        if re.fullmatch(number, value)
        else 0
    )
    return choices[(below - (not forward)) % len(choices)]
