"""A form for the settings that are changed most. It ends in one `set` command."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

from ...engine.debugger.parsing import show_value
from ...engine.debugger.timeline.edits import IN_PLACE
from ...engine.layers.layer import Activation
from ...engine.models.settings import OptimizerName
from ..drawing.border import bordered
from ..drawing.lines import Line, Lines, cell, fit, over, seg
from .dialog import BoxDialog, DialogHost
from .prompt import Prompt


class Field(NamedTuple):
    key: str
    label: str
    about: str
    choices: Sequence[str]  # what ← and → go through; anything else can be typed


def _choices(text: str) -> list[str]:
    return text.split(", ")


_LAYERS = _choices("none, 1, 2, 3, 4, 8, 8 8, 16 16, 64")
_RATES = _choices("0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10")
_PENALTIES = _choices("0, 0.0001, 0.001, 0.01, 0.1")
_NOISES = _choices("0, 0.05, 0.1, 0.2, 0.4, 0.8")
_COUNTS = _choices("1, 4, 10, 32, 100")
FIELDS = [
    Field("model.hidden", "hidden layers", "Units per layer; none makes it linear.", _LAYERS),
    Field("model.activation", "activation", "What bends a unit's sum.", get_args(Activation)),
    Field("train.loss", "loss", "How wrong a score is held to be.", []),
    Field(
        "train.optimizer", "optimizer", "What turns gradients to updates.", get_args(OptimizerName)
    ),
    Field("train.rate", "learning rate", "The size of each update.", _RATES),
    Field("train.l2", "L2 penalty", "Shrinks every weight toward 0.", _PENALTIES),
    Field("train.l1", "L1 penalty", "Shrinks weak weights to exactly 0.", _PENALTIES),
    Field("train.epochs", "epochs", "Passes over the training rows.", [*_COUNTS, "300", "1000"]),
    Field("model.k", "neighbours", "How many stored examples vote.", _choices("1, 3, 5, 9, 15")),
    Field("model.distance", "distance", "What near means.", ["euclidean", "cosine"]),
    Field("model.weighted", "weighted", "Whether nearer ones count for more.", ["false", "true"]),
    Field("train.batch", "batch", "Examples in each update.", [*_COUNTS, "all"]),
    Field("data.noise", "noise", "How much the generated data is disturbed.", _NOISES),
    Field("train.seed", "seed", "Decides first weights and order.", [*map(str, range(100))]),
]
LABEL, VALUE, WIDTH = 17, 16, 60


class SettingsScreen(BoxDialog):
    def __init__(self, host: DialogHost, given: tuple[dict[str, Any], Sequence[str]]) -> None:
        """`given` is the settings that the learner reads, and the losses that suit the task."""
        super().__init__(host)
        settings, losses = given
        self._fields = [
            field._replace(choices=field.choices or losses)
            for field in FIELDS
            if field.key in settings and (field.key != "data.noise" or settings["data.generator"])
        ]
        self._old = {field.key: _shown(settings[field.key]) for field in self._fields}
        self._values = dict(self._old)
        self._cursor = 0
        self._typing: Prompt | None = None

    @property
    def _changed(self) -> dict[str, str]:
        return {key: text for key, text in self._values.items() if text.strip() != self._old[key]}

    def press(self, key: str) -> None:
        field = self._fields[self._cursor]
        if key in ("escape", "enter"):
            self.host.close_dialog()
            if key == "enter" and self._changed:
                pairs = (f"{name}={_typed(name, text)}" for name, text in self._changed.items())
                self.host.trainer.act([f"set {' '.join(pairs)}"])
        elif key in ("up", "down", "tab", "shift+tab"):
            self._cursor += 1 if key in ("down", "tab") else -1
            self._cursor, self._typing = self._cursor % len(self._fields), None
        elif key in ("left", "right"):
            self._typing = None
            way = 1 if key == "right" else -1
            self._values[field.key] = _next_choice(field.choices, self._values[field.key], way)
        elif len(key) == 1 or key in ("space", "backspace"):
            if not self._typing:  # typing replaces the value, and backspace edits it
                self._typing = Prompt(self._values[field.key] if key == "backspace" else "")
            self._typing.press(key)
            self._values[field.key] = self._typing.text

    def paste(self, text: str) -> None:
        self._typing = self._typing or Prompt()
        self._typing.insert(text)
        self._values[self._fields[self._cursor].key] = self._typing.text

    def click(self, column: int, row: int) -> None:
        if 0 <= row - self.top - 1 < len(self._fields):
            self._cursor = row - self.top - 1
            self.press("left" if column - self.left < LABEL + 3 else "right")

    def box(self, width: int, height: int) -> Lines:
        palette, width = self.host.palette, min(width, WIDTH)
        lines = [self._row(index, width - 2) for index in range(len(self._fields))]
        lines += [[], [seg(f" {self._fields[self._cursor].about}", palette.dim)], []]
        if self._changed:
            in_place = self._changed.keys() <= set(IN_PLACE)
            outcome = "These hold from this step on." if in_place else "This starts a new run."
            lines[-1] = [seg(f" {outcome} Nothing is lost.", palette.warning)]
        room = min(height - 2, len(lines))
        keys = [("↑↓", "move"), ("←→", "or type"), ("enter", "apply"), ("esc", "cancel")]
        shown = lines[max(0, self._cursor + 1 - room) :]
        return bordered(shown, width, room + 2, palette, "settings", keys=keys, lit=True)

    def _row(self, index: int, width: int) -> Line:
        palette, field, here = self.host.palette, self._fields[index], index == self._cursor
        style = palette.warning if field.key in self._changed else palette.text
        value = [cell(self._values[field.key], VALUE, style)]
        if here and self._typing:
            value = self._typing.draw(VALUE, style)
        left, right = (seg(arrow if here else "  ", palette.key) for arrow in ("◀ ", "▶ "))
        line = [cell(f" {field.label}", LABEL, palette.text), left, *value, right]
        if field.key in self._changed:
            line.append(seg(f" was {self._old[field.key]}", palette.dim))
        return over(fit(line, width), palette.selected) if here and not self._typing else line


def _shown(value: Any) -> str:
    return (" ".join(map(str, value)) or "none") if isinstance(value, list) else show_value(value)


def _typed(key: str, text: str) -> str:
    if key == "model.hidden":
        sizes = [word for word in re.split(r"[][, ]+", text) if word not in ("", "none")]
        return f"[{','.join(sizes)}]"
    return text.strip() or '""'


def _next_choice(choices: Sequence[str], value: str, way: int) -> str:
    """The next choice that way. After a typed number, it is the nearest one on that side."""
    if value in choices:
        return choices[(choices.index(value) + way) % len(choices)]
    below = sum(_number(choice) < _number(value) for choice in choices)
    return choices[(below if way > 0 else below - 1) % len(choices)]


def _number(text: str) -> float:
    if text == "none":
        return 0
    return float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else float("nan")
