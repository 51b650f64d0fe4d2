"""Saves the runs of a command with no UI: where `--save` says, or among the automatic saves."""

import os
import shlex
from pathlib import Path

from ...engine.errors import UserError
from ...scenarios.files.paths import located
from ...scenarios.files.writer import RUN, Writer
from ...scenarios.trainer import Trainer
from ..source import Source
from .telling import tell


class RunSaver:
    def __init__(self, save: str | None, source: Source) -> None:
        """A path that will not do is refused now, before any training."""
        self._wanted, self._writer = located(save) if save else None, Writer()
        self._holds_another = False
        self.path: Path | None = None  # where the runs are, once they are saved
        self.command = ""  # the shell command that opens them
        if path := self._wanted:
            self._writer.reserve(path, RUN)
            continued = os.path.realpath(path) == os.path.realpath(source.name or "")
            self._holds_another = path.is_file() and path.stat().st_size > 0 and not continued

    def keep(self, trainer: Trainer) -> None:
        """Save finished work. If `--save` fails, that is an error, but the work is not lost."""
        if not self._wanted:
            return self._save_automatically(trainer)
        try:
            self._save(trainer, self._wanted)
        except UserError as error:
            self._save_automatically(trainer)
            instead = f" `{self.command}` opens this work, to save elsewhere." if self.path else ""
            raise UserError(f"{error}{instead}") from None

    def rescue(self, trainer: Trainer, cause: str) -> None:
        """Save work that was cut short. It never replaces another run, which may be whole."""
        if self._holds_another:
            cause, self._wanted = f"{cause} {self._wanted} is left as it was.", None
        try:
            self.keep(trainer)
        except UserError as error:
            return tell(f"{cause} {error}")
        tell(f"{cause} `{self.command}` opens what was done." if self.path else cause)

    def _save(self, trainer: Trainer, path: Path) -> None:
        # If a `save` command has written this path, the trainer's own writer knows it best.
        if not trainer.writer.knows(path, RUN):
            trainer.writer = self._writer
        trainer.save(path)
        self.path, self.command = path, f"stepgrad {shlex.quote(str(path))}"

    def _save_automatically(self, trainer: Trainer) -> None:
        from ...scenarios.runs.autosave import Autosave

        autosave = Autosave()
        try:
            self.path, self.command = autosave.write(trainer), "stepgrad resume"
        except UserError as error:
            tell(f"The work could not be saved automatically. {error}")
        if autosave.notice:
            tell(autosave.notice)
