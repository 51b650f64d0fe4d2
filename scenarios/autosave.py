"""Runs that are saved without being asked for, in the user's own state folder."""

import re
import secrets
import time
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from platformdirs import user_state_path

from ..engine.errors import UserError

if TYPE_CHECKING:
    from .trainer import Trainer

MOST = 20
MOST_BYTES = 2**30  # the newest is kept whatever its size
# The name says what the picker lists, so that listing reads no file.
_NAME = re.compile(r"(.*)\.step-(\d+)\.([0-9a-f]{8})\.run\.json")


class Saved(NamedTuple):
    path: Path
    name: str
    step: int
    when: float
    size: int


def folder() -> Path:
    return user_state_path("stepgrad") / "runs"


def recent() -> list[Saved]:
    """The newest first."""
    found = []
    with suppress(OSError):
        for path in folder().iterdir():
            with suppress(OSError):  # another copy may just have replaced it
                if match := _NAME.fullmatch(path.name):
                    status = path.stat()
                    found.append(
                        Saved(path, match[1], int(match[2]), status.st_mtime, status.st_size)
                    )
    return sorted(found, key=lambda saved: -saved.when)


class Autosave:
    """One place among the saves, which no other copy of stepgrad writes to."""

    def __init__(self) -> None:
        self._token = secrets.token_hex(4)

    def write(self, trainer: "Trainer") -> Path:
        name = re.sub(r"[^\w-]+", "-", trainer.problem.name)[:40]
        path = folder() / f"{name}.step-{trainer.step}.{self._token}.run.json"
        try:
            for made in (folder().parent, folder()):
                made.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"Cannot write in {folder()}: {error.strerror}.") from None
        trainer.save(path, private=True)
        self._tidy(path)  # only now that the new one is whole
        return path

    def _tidy(self, newest: Path) -> None:
        """Remove this place's earlier saves, the oldest of the others, and abandoned drafts."""
        older = [saved for saved in recent() if saved.path != newest]
        unwanted = [saved.path for saved in older if self._token in saved.path.name]
        others = [saved for saved in older if saved.path not in unwanted]
        totals = accumulate(saved.size for saved in others)
        for count, (saved, total) in enumerate(zip(others, totals, strict=True), 2):
            if count > MOST or total > MOST_BYTES:
                unwanted.append(saved.path)
        for draft in folder().glob(".*.stepgrad"):  # left by a process that was killed
            with suppress(OSError):
                if time.time() - draft.stat().st_mtime > 3600:
                    unwanted.append(draft)
        for path in unwanted:
            with suppress(OSError):
                path.unlink()
