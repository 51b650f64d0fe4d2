"""Runs that are saved without being asked for, in the user's own state folder.

Each piece of work has one slot. No save is ever written over: a new one gets a new name, and then
the one that it grew from is removed. So two copies of stepgrad need no lock. If both carry on from
one save, each leaves its own.
"""

import re
import secrets
import time
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..files.folders import state_folder
from ..files.paths import make_private_folder, write_whole

if TYPE_CHECKING:
    from ..trainer import Trainer

# The two kinds are counted apart, so that lessons can never push out the user's own work.
MOST, MOST_OWN = 20, 100
MOST_BYTES = 2**30  # of each kind; the newest is kept whatever its size
NAMED = 3  # removed saves in one notice
# The name says what the picker lists, so that listing reads no file. Version 0.1.0 wrote no kind,
# and its saves count as the user's own, which is the safe guess.
_NAME = re.compile(
    r"(?P<name>.*)\.step-(?P<step>\d+)\.(?P<slot>[0-9a-f]{8})"
    r"(?:-[0-9a-f]{8}\.(?P<kind>own|built-in))?\.run\.json"
)


class Saved(NamedTuple):
    path: Path
    name: str
    step: int
    when: float
    size: int
    slot: str
    own: bool  # it holds the user's own data, scenario or narration

    @property
    def label(self) -> str:
        return f"step {self.step}, {time.strftime('%d %b %H:%M', time.localtime(self.when))}"


def folder() -> Path:
    return state_folder() / "runs"


def recent() -> list[Saved]:
    """List the automatic saves, with the newest first."""
    found = []
    with suppress(OSError):
        for path in folder().iterdir():
            with suppress(OSError):  # another copy may just have replaced it
                if match := _NAME.fullmatch(path.name):
                    status, own = path.stat(), match["kind"] != "built-in"
                    name, step, slot = match["name"], int(match["step"]), match["slot"]
                    found.append(
                        Saved(path, name, step, status.st_mtime, status.st_size, slot, own)
                    )
    return sorted(found, key=lambda saved: -saved.when)


def latest(path: Path) -> Path:
    """If a running copy has replaced this save, give the newer one. Otherwise give the path."""
    if (slot := _slot_of(path)) and not path.exists():
        return next((saved.path for saved in recent() if saved.slot == slot), path)
    return path


class Autosave:
    """The slot of one piece of work."""

    def __init__(self, opened: Path | None = None) -> None:
        """If the work was `opened` from an automatic save, it goes on in that slot."""
        slot = opened and _slot_of(opened)
        self._slot = slot or secrets.token_hex(4)
        self.path = opened if slot else None  # the save that the next one will replace
        self.notice = ""  # names the saves that the last write removed, for the user to be told

    def narration(self) -> bytes:
        """The script that was being recorded, which is stored in a file beside the save."""
        with suppress(OSError):
            return _narration_of(self.path).read_bytes() if self.path else b""
        return b""

    def write(self, trainer: "Trainer", narration: bytes = b"", prune: bool = True) -> Path:
        """`narration` is the script being recorded, which a run file cannot hold."""
        name = re.sub(r"[^\w-]+", "-", trainer.problem.name)[:40]
        own = bool(narration) or _is_own(trainer)
        tag = f"{self._slot}-{secrets.token_hex(4)}.{'own' if own else 'built-in'}"
        path = folder() / f"{name}.step-{trainer.step}.{tag}.run.json"
        make_private_folder(folder())
        try:
            if narration:
                write_whole(_narration_of(path), narration, private=True)
            trainer.save(path, private=True)
        except BaseException:
            _remove(path)
            raise
        if self.path:  # The old save goes only now that the new one is whole.
            _remove(self.path)
        self.path, self.notice = path, _prune(path, own) if prune else ""
        return path


def _slot_of(path: Path) -> str:
    match = _NAME.fullmatch(path.name)
    return match["slot"] if match and path.parent.resolve() == folder().resolve() else ""


def _narration_of(save: Path) -> Path:
    return save.with_name(save.name.removesuffix(".run.json") + ".narration.json")


def _remove(save: Path) -> None:
    for path in (save, _narration_of(save)):
        with suppress(OSError):
            path.unlink()


def _is_own(trainer: "Trainer") -> bool:
    """Whether the work is the user's own. A name proves nothing: theirs may be `xor.toml`."""
    from .. import builtin
    from ..files.access import named_files
    from ..format.document import Document
    from .runfile import problem_of

    problems = [problem_of(run) for run in trainer.debugger.runs]
    names, built_in = {problem.name for problem in problems}, builtin.groups()
    if problems[0].name not in built_in or problems[0].data_cache.table is not None:
        return True
    shipped = [Document.built_in(name).values for name in names if name in built_in]
    shipped += [scene for values in shipped for scene in values.get("scenes", {}).values()]
    rows = [None, *(values.get("data", {}).get("rows") for values in shipped)]
    return any(
        problem.written.data.rows not in rows or any(named_files(problem.document.values))
        for problem in problems
    )


def _prune(newest: Path, own: bool) -> str:
    """Remove the oldest saves of one kind, if there are too many, and say which they were."""
    for draft in folder().glob(".*.stepgrad"):  # left by a process that was killed
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > 3600:
                draft.unlink()
    most = MOST_OWN if own else MOST
    others = [saved for saved in recent() if saved.own == own and saved.path != newest]
    fitting = sum(total <= MOST_BYTES for total in accumulate(saved.size for saved in others))
    if not (removed := others[min(most - 1, fitting) :]):
        return ""
    for saved in removed:
        _remove(saved.path)
    names = [f"{saved.name} ({saved.label})" for saved in removed[:NAMED]]
    names += [f"and {len(removed) - NAMED} more"] * (len(removed) > NAMED)
    kind = "your own work" if own else "built-in scenarios"
    return (
        f"Removed the oldest automatic save{'s' * (len(removed) > 1)}: {', '.join(names)}. "
        f"Of {kind}, the newest {most} are kept, up to {MOST_BYTES / 2**30:g} GiB."
    )
