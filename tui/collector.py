"""Keeps Python's garbage collector away from the modules, which last as long as the process.

Walking them takes a seventh of a short command's time: again and again as they are imported, and
once more at the exit. In the UI, one walk would delay a key by 50 ms.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_USUAL = gc.get_threshold()
_PATIENCE = 500_000  # new objects before a collection; any command's imports make fewer


def put_off() -> None:
    """Collections are made rare rather than stopped, so `resume` is never needed to free memory."""
    gc.set_threshold(_PATIENCE)


def resume() -> None:
    """If collections were put off, what has been made so far is never looked at again."""
    if gc.get_threshold()[0] == _PATIENCE:
        gc.freeze()
        gc.set_threshold(*_USUAL)


@contextmanager
def lasting_objects() -> Iterator[None]:
    put_off()
    try:
        yield
    finally:
        resume()
