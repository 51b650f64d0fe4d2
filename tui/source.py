"""What to open, as the command line gives it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..engine.errors import UserError

if TYPE_CHECKING:
    from ..scenarios.files.access import Ask
    from ..scenarios.resources.loader import Code, Progress
    from ..scenarios.trainer import Trainer


class Source(NamedTuple):
    name: str | None = None  # None opens the picker
    target: str | None = None
    settings: tuple[str, ...] = ()  # KEY=VALUE
    plugins: tuple[str, ...] = ()
    replay: bool = False
    allow: tuple[str, ...] = ()  # files and folders that it may read, outside its own
    stop: int = 1  # where a replay begins

    def load(
        self, progress: Progress | None = None, ask: Ask | None = None, search: bool = True
    ) -> Trainer:
        from ..scenarios.trainer import load

        return load(
            self.name,
            self.target,
            settings=self.changes(),
            templates=self.functions(),
            progress=progress,
            allow=self.allow,
            ask=ask,
            search=search,
        )

    def changes(self) -> dict[str, Any]:
        from ..engine.debugger.parsing.values import read_value

        return {key: read_value(value) for key, value in map(split_setting, self.settings)}

    def functions(self) -> Code:
        found = {}
        for plugin in self.plugins:
            from ..scenarios.resources.plugins import read_plugin  # Most commands name none.

            found |= read_plugin(Path(plugin))
        return found


def split_setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (equals and key.strip()):
        raise UserError(f"{text!r} must be KEY=VALUE, as in train.rate=0.3.")
    return key.strip(), value
