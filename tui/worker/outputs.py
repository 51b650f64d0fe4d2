"""Writes the files that the user names with `save`, `export`, `record` and `screenshot`."""

from __future__ import annotations

import os
import shlex
import tomllib
from collections.abc import Callable
from pathlib import Path

from ...engine.errors import UserError
from ...scenarios.exports.edited_data import export_as_typed
from ...scenarios.files.paths import located
from ...scenarios.files.writer import PICTURE, RUN, SCRIPT, WouldReplace
from ...scenarios.trainer import Trainer
from .keeper import Keeper
from .messages import Ask, Picture

KINDS = {"save": RUN, "record": SCRIPT, "screenshot": PICTURE}
ENDINGS = {"save": ".run.json", "record": "-script.toml", "screenshot": ".svg"}


class Outputs:
    """Each method gives what to tell the user."""

    def __init__(self, trainer: Trainer, keeper: Keeper, ask: Callable[[Ask], None]) -> None:
        self._trainer, self._keeper, self._ask = trainer, keeper, ask

    def usual_name(self, command: str) -> str:
        return self._trainer.problem.name + ENDINGS[command]

    def write(self, command: str, argument: str, confirmed: bool, advice: str = "") -> str:
        """`advice` is what to do with a saved run, if there is something better than the usual."""
        name = argument.strip("\"'") or self.usual_name(command)
        path = located(name)
        try:
            if not confirmed:
                self._check(command, path)
            if command == "screenshot":  # only the UI knows what is on the screen
                self._ask(Ask("screenshot", Picture(path, confirmed)))
                return ""
            if command == "record":
                return self._record(path, confirmed)
            self._trainer.save(path, replace=confirmed)
        except WouldReplace as error:
            self._ask(Ask("confirm", (f"{error.reason} Replace it?", f"{command} {name}")))
            return ""
        self._keeper.note_saved_by_hand()
        if advice:
            return f"{_reopens(path)}. {advice}"
        return f"{_reopens(path)}; `predict`, `export` and `replay` take it too."

    def export(self, argument: str, confirmed: bool) -> str:
        try:
            return export_as_typed(self._trainer.problem, self._trainer.writer, argument, confirmed)
        except WouldReplace as error:
            self._ask(Ask("confirm", (f"{error.reason} Replace it?", f"export {argument}")))
            return ""

    def write_picture(self, picture: Picture) -> str:
        self._trainer.writer.write(picture.path, PICTURE, picture.svg, replace=picture.replace)
        return f"Wrote {picture.path}."

    def rescue(self, name: str) -> str:
        """Put all that an automatic save would hold in a file of the user's choice."""
        keeper, path = self._keeper, located(name.strip("\"'"))
        self._check("save", path)
        keeper.everything().save(path)
        keeper.unsaved = keeper.has_written = False
        said = f"{_reopens(path)}."
        if keeper.unrecorded:
            script = path.with_name(path.name.removesuffix(ENDINGS["save"]) + ENDINGS["record"])
            try:
                said += f"\n{self._record(script, confirmed=False)}"
            except UserError as error:
                said += f"\n{error} You had said:\n" + "\n".join(keeper.unrecorded)
                keeper.unrecorded = []
        return said

    def _check(self, command: str, path: Path) -> None:
        writer, kind = self._trainer.writer, KINDS[command]
        writer.check(path, kind)
        # `w` and Enter is quickly pressed, and an earlier day's run may have that very name.
        if kind is RUN and os.path.isfile(path) and not writer.knows(path, kind):
            raise WouldReplace(f"{path} exists.")

    def _record(self, path: Path, confirmed: bool) -> str:
        trainer, keeper = self._trainer, self._keeper
        text = keeper.recorder.text()
        values = tomllib.loads(text)
        scenarios = [values, *values.get("scenes", {}).values()]
        holds_rows = any("rows" in scenario.get("data", {}) for scenario in scenarios)
        trainer.writer.write(path, SCRIPT, text.encode(), private=holds_rows, replace=confirmed)
        keeper.unrecorded = []
        return f"Wrote {path}. `stepgrad replay {shlex.quote(str(path))}` plays it."


def _reopens(path: Path) -> str:
    return f"Wrote {path}. `stepgrad {shlex.quote(str(path))}` opens it again"
