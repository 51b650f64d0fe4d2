"""A plugin is a Python file that the user names. Its functions serve as custom templates."""

import runpy
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

from ...engine.errors import UserError
from .loader import Function


@dataclass(frozen=True)
class _Named:
    """Unlike the function that it calls, this can be sent to another process."""

    path: Path
    name: str

    @property
    def __wrapped__(self) -> Function:
        return _run(self.path)[self.name]

    def __call__(self, row: dict[str, Any]) -> Mapping[str, float]:
        return self.__wrapped__(row)


def read_plugin(path: Path) -> dict[str, Function]:
    path = path.absolute()
    return {name: _Named(path, name) for name in _run(path)}


@cache
def _run(path: Path) -> dict[str, Function]:
    if not path.is_file():
        raise UserError(f"There is no plugin file {path}. Check the path.")
    try:
        names = runpy.run_path(str(path))
    except Exception as error:
        calls = traceback.extract_tb(error.__traceback__)
        line = next((f", line {f.lineno}" for f in reversed(calls) if f.filename == str(path)), "")
        raise UserError(f"{type(error).__name__}: {error}", place=f"{path}{line}") from None
    return {n: f for n, f in names.items() if isinstance(f, FunctionType) and not n.startswith("_")}
