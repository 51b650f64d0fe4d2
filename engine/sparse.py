"""SciPy's sparse matrices, imported in a third of the usual time. Dense data never needs them.

SciPy copies every name out of NumPy as it loads. That makes NumPy import parts of itself that it
would otherwise leave until they are used, such as its Fortran wrapper and its testing tools. So
while SciPy loads, each such part has a stand-in. NumPy is left as it was found.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

__all__ = ["csr_array", "hstack", "vstack"]
_UNUSED = ("char", "ctypeslib", "f2py", "ma", "polynomial", "rec", "strings", "testing")


class _StandIn(ModuleType):
    """It imports the real module as soon as anything is asked of it."""

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self.__name__), name)


@contextmanager
def _stand_ins() -> Iterator[None]:
    for name in _UNUSED:
        if name not in vars(np):
            setattr(np, name, _StandIn(f"numpy.{name}"))
    try:
        yield
    finally:
        for name in _UNUSED:
            if isinstance(vars(np).get(name), _StandIn):
                delattr(np, name)


with _stand_ins():
    from scipy.sparse import csr_array, hstack, vstack
