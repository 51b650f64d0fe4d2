"""A form for the settings that are changed most. It ends in one `set` command."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any, ClassVar, NamedTuple, get_args

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from ...engine.debugger.parsing.values import show_value
from ...engine.debugger.timeline.edits import IN_PLACE
from ...engine.models.settings import OptimizerName
from .content import DIM, KEY, TITLE, WARNING, column, plain
from .dialog import DialogHost
from .modal import Modal
from .widgets import Field


class Setting(NamedTuple):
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
SETTINGS = [
    Setting("model.hidden", "hidden layers", "Units per layer: 8 is one layer, 8 8 two.", _LAYERS),
    Setting("model.activation", "activation", "What bends a unit's sum.", []),
    Setting("train.loss", "loss", "How wrong a score is held to be.", []),
    Setting(
        "train.optimizer", "optimizer", "What turns gradients to updates.", get_args(OptimizerName)
    ),
    Setting("train.rate", "learning rate", "The size of each update.", _RATES),
    Setting("train.l2", "L2 penalty", "Shrinks every weight toward 0.", _PENALTIES),
    Setting("train.l1", "L1 penalty", "Shrinks weak weights to exactly 0.", _PENALTIES),
    Setting("train.epochs", "epochs", "Passes over the training rows.", [*_COUNTS, "300", "1000"]),
    Setting("model.k", "neighbours", "How many stored examples vote.", _choices("1, 3, 5, 9, 15")),
    Setting("model.distance", "distance", "What near means.", ["euclidean", "cosine"]),
    Setting("model.weighted", "weighted", "Whether nearer ones count for more.", ["false", "true"]),
    Setting("train.batch", "batch", "Examples in each update.", [*_COUNTS, "all"]),
    Setting("data.noise", "noise", "How much the generated data is disturbed.", _NOISES),
    Setting("train.seed", "seed", "Decides first weights and order.", [*map(str, range(100))]),
]
LABEL = 16  # columns


class SettingField(Field):
    """A setting's value. The label on each side of it shows an arrow while it has the focus."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step(-1)"),
        Binding("right", "step(1)"),
    ]

    def __init__(self, setting: Setting, old: str, is_fixed: bool) -> None:
        super().__init__(old, replace=True)
        self.disabled = is_fixed  # The arrows pass over it, but its value can still be read.
        self.setting, self.old = setting, old
        self.before, self.after = Static(), Static()

    @property
    def changed(self) -> bool:
        return self.value.strip() != self.old

    def label(self, lit: bool) -> None:
        name = column(self.setting.label, LABEL, TITLE if lit else DIM if self.disabled else "")
        was = plain(f" was {self.old}" if self.changed else " fixed" * self.disabled, DIM)
        self.before.update(name + plain("◀" * lit, KEY), layout=False)
        self.after.update(plain("▶" if lit else " ", KEY) + was, layout=False)
        self.set_class(self.changed, "changed")

    def action_step(self, way: int) -> None:
        self.put(_next_choice(self.setting.choices, self.value, way))
        self.select_all()

    def action_delete_left(self) -> None:
        """Typing replaces the value, and backspace edits it."""
        if self.selected_text == self.value:
            self.action_end()
        super().action_delete_left()


class SettingsScreen(Modal):
    HEADING = "settings"
    KEYS = (("↑↓", "move"), ("←→", "or type"), ("enter", "apply"), ("esc", "cancel"))
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
        Binding("enter", "apply", priority=True),
        Binding("escape", "close"),
    ]

    def __init__(
        self,
        host: DialogHost,
        given: tuple[dict[str, Any], dict[str, Sequence[str]], Collection[str]],
    ) -> None:
        """`given` is the settings in use, the ops that some can name, and the keys to leave be."""
        super().__init__(host)
        values, ops, fixed = given
        self._fields = [
            SettingField(
                each._replace(choices=each.choices or ops[each.key]),
                _shown(values[each.key]),
                each.key in fixed,
            )
            for each in SETTINGS
            if each.key in values and (each.key != "data.noise" or values["data.generator"])
        ]
        self._lit = next((each for each in self._fields if not each.disabled), None)
        self._note = Static(id="note")

    @property
    def _changed(self) -> dict[str, str]:
        return {field.setting.key: field.value for field in self._fields if field.changed}

    def body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            for field in self._fields:
                field.label(lit=field is self._lit)
                yield from (field.before, field, field.after)
        self._explain()
        yield self._note

    def on_descendant_focus(self) -> None:
        if isinstance(self.focused, SettingField) and self.focused is not self._lit:
            if self._lit:
                self._lit.label(lit=False)
            self._lit = self.focused
            self._explain()

    def on_input_changed(self, event: Field.Changed) -> None:
        if event.input is self._lit:
            self._explain()

    def on_click(self, event: events.Click) -> None:
        for field in self._fields:
            if event.widget in (field.before, field.after) and not field.disabled:
                if field is self._lit:
                    field.action_step(1 if event.widget is field.after else -1)
                self.set_focus(field)

    def action_apply(self) -> None:
        self.host.close_dialog()
        if pairs := [f"{key}={_typed(key, text)}" for key, text in self._changed.items()]:
            self.host.trainer.act([f"set {' '.join(pairs)}"])

    def _explain(self) -> None:
        if not self._lit:
            self._note.update(plain("This exercise lets you change none of these."), layout=False)
            return
        self._lit.label(lit=True)
        note = plain(self._lit.setting.about, DIM)
        if changed := self._changed:
            in_place = changed.keys() <= set(IN_PLACE)
            outcome = "These hold from this step on." if in_place else "This starts a new run."
            note += plain(f"\n{outcome} Nothing is lost.", WARNING, lines=True)
        elif any(field.disabled for field in self._fields):
            note += plain(
                "\nThis exercise does not let you change the fixed ones.", DIM, lines=True
            )
        self._note.update(note, layout=False)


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
