"""The `:` prompt, with completion and history. `try` is answered while it is being typed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from rich.segment import Segment

from ...engine.debugger.parsing.values import write_prompt
from ..drawing.lines import Line, Lines, clamp, fit, joined, seg
from ..drawing.text import printable
from ..worker.messages import Completions, Do
from .dialog import Dialog, DialogHost
from .prompt import Prompt

EXAMPLES = {
    "break": "train.loss < 0.1   mistake   example 3 flips   x1->h1 passes 2",
    "goto": "a step's number, or start, end or best",
    "save": "a file's name; or just press enter, for NAME.run.json",
    "filter": "any text, or: mistakes   validation   COLUMN > 5   LABEL->PREDICTED",
    "relabel": "an example's number, then its new label",
    "add": "the inputs, then the label: 0.5, 2 -> spam",
    "move": "an example's number, then all its inputs, or COLUMN=VALUE",
    "generate": "the text that every sample starts with; or nothing",
    "embeddings": "a word or a character, to find it and its nearest; or nothing",
    "export": "a file's name; or just press enter, for NAME-edited.csv",
}


class CommandScreen(Dialog):
    def __init__(self, host: DialogHost, text: str = "") -> None:
        super().__init__(host)
        self._prompt = Prompt(text)
        self._offered = Completions("\n", [])
        self._choice: int | None = None  # the completion that tab has reached
        self._recalled = len(host.history)
        self._tried = False
        host.complete(text)
        if text == "try " and self._unit:  # Even an empty text has a next token.
            self._edited()

    def offer(self, completions: Completions) -> None:
        if completions.line == self._prompt.text:
            self._offered = completions

    def can_take(self, key: str) -> bool:
        return key != "tab" or self._choice is not None or self._offered.line == self._prompt.text

    def press(self, key: str) -> None:
        prompt, history, before = self._prompt, self.host.history, self._prompt.text
        if key == "enter":
            self.host.close_dialog()
            if line := self._with_spaces(before.lstrip(": ")).strip():
                if history[-1:] != [line]:
                    history.append(line)
                self.host.trainer.act([line])
        elif key == "escape" or (key == "backspace" and not before):
            self.host.close_dialog()
            if self._tried:
                self.host.do(Do("try"))
        elif key in ("tab", "shift+tab"):
            self._complete(1 if key == "tab" else -1)
        else:
            if key in ("up", "down"):
                way = 1 if key == "down" else -1
                self._recalled = clamp(self._recalled + way, 0, len(history))
                prompt.put([*history, ""][self._recalled])
            else:
                prompt.press(key)
            if prompt.text != before:
                self._edited()

    def paste(self, text: str) -> None:
        self._prompt.insert(text)
        self._edited()

    def draw(self, width: int, height: int) -> Lines:
        palette = self.host.palette
        typed = [seg(" :", palette.key), *self._prompt.draw(width - 2, palette.text)]
        return self.host.trainer.draw(
            width, height, [fit([Segment(" "), *self._hint(width - 1)], width), typed]
        )

    def _edited(self) -> None:
        self._choice, text = None, self._prompt.text
        self.host.complete(text)
        if text.startswith("try "):
            self._tried = True
            line = 'try ""' if self._unit and text == "try " else self._with_spaces(text)
            self.host.do(Do(line, quiet=True))

    @property
    def _unit(self) -> str:
        snapshot = self.host.trainer.snapshot
        return snapshot.status.unit if snapshot else ""

    def _with_spaces(self, line: str) -> str:
        """A command loses its outer spaces, but to a model of characters they are tokens."""
        name, _, text = line.partition(" ")
        if self._unit != "characters" or name not in ("try", "generate") or text == text.strip():
            return line
        return line if text.lstrip().startswith('"') else f"{name} {write_prompt(text)}"

    def _complete(self, way: int) -> None:
        lines, prompt = self._offered.lines, self._prompt
        if not lines:
            return
        shared = _shared_start(lines)
        if self._choice is None and (len(lines) == 1 or len(shared) > len(prompt.text)):
            prompt.put(shared)
            self._edited()
        else:
            choice = min(way, 0) if self._choice is None else self._choice + way
            self._choice = choice % len(lines)
            prompt.put(lines[self._choice])

    def _columns(self, names: Sequence[str], current: int, width: int) -> Line:
        """The values that `try` needs, with the one being typed lit."""
        palette, first = self.host.palette, max(current - 2, 0)
        line = [seg("… " if first else "type ", palette.dim)]
        for index, name in enumerate(names[first : first + width], first):
            if index > first:
                line.append(seg(" | ", palette.dim))
            line.append(seg(name, palette.key if index == current else palette.dim))
        return joined([line, [seg("; the answer follows as you type", palette.dim)]], "", width)

    def _hint(self, width: int) -> Line:
        palette, snapshot = self.host.palette, self.host.trainer.snapshot
        name, space, argument = self._prompt.text.lstrip().partition(" ")
        if name == "try" and space and snapshot:
            columns = snapshot.status.inputs
            current = argument.count("|" if "|" in argument else ",") if len(columns) > 1 else 0
            if snapshot.tone == "hint" and argument and current >= len(columns) - 1:
                return [seg(snapshot.message, palette.dim)]
            return self._columns(columns, min(current, len(columns) - 1), width)
        if name in EXAMPLES and space and not argument:
            scenario = printable(snapshot.status.name) if snapshot else "NAME"
            return [seg(EXAMPLES[name].replace("NAME", scenario), palette.dim)]
        if name == "set" and re.fullmatch(r"\S+->\S+ ", argument):  # as `=` on a weight leaves it
            return [seg("type the weight's new value, then press enter", palette.dim)]
        lines, chosen = self._offered.lines, self._choice
        if lines and (len(lines) > 1 or lines[0] != self._prompt.text):
            cut = _shared_start([*lines, self._offered.line]).rfind(" ") + 1
            words = [
                [seg(line[cut:].strip(), palette.badge if index == chosen else palette.text)]
                for index, line in enumerate(lines)
            ]
            return [
                seg("tab ", palette.key),
                *joined(words[max((chosen or 0) - 1, 0) :], "  ", width - 4),
            ]
        for _, usage, summary in self.host.commands:
            if usage.split()[0] == name:
                return [seg(f"{usage}  ", palette.text), seg(summary.replace("`", ""), palette.dim)]
        return []


def _shared_start(lines: Sequence[str]) -> str:
    columns = takewhile(lambda letters: len(set(letters)) == 1, zip(*lines, strict=False))
    return "".join(letters[0] for letters in columns)
