"""A plugin is a Python file that the user names. It defines ops, and functions for templates."""

import runpy
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

from ...engine.autograd import Op
from ...engine.errors import UserError
from .guarded_ops import fault_in
from .loader import Code, Function, with_ops
from .time_limit import Endless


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


def read_plugin(path: Path) -> Code:
    path = path.absolute()
    names = _run(path)
    functions = [n for n, f in names.items() if isinstance(f, FunctionType) and n[0] != "_"]
    return with_ops({name: _Named(path, name) for name in functions}, ops_in(names, path))


def ops_in(names: Mapping[str, Any], path: Path) -> list[Op]:
    """The ops that a plugin defines, without any of stepgrad's that it has imported."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("stepgrad.")]
    ours = {id(value) for module in modules for value in vars(module).values()}
    found: dict[str, Op] = {}
    for op in names.values():
        is_new = isinstance(op, Op) and id(op) not in ours
        if is_new and found.setdefault(str(op.name), op) is not op:
            raise UserError(f"two ops are called {op.name!r}. Rename one.", place=str(path))
    return list(found.values())


def run_plugin(path: Path) -> dict[str, Any]:
    """Run the file as it is now, and give all that it defines."""
    if not path.is_file():
        raise UserError(f"There is no plugin file {path}. Check the path.")
    try:
        return runpy.run_path(str(path))
    except (Exception, SystemExit, Endless) as error:
        raise fault_in(str(path), error) from None


_run = cache(run_plugin)
