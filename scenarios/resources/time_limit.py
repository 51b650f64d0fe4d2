"""Interrupts a user's code that never ends. It works in any thread and on any system."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any


class Endless(BaseException):
    """It is no Exception, so that neither the user's code nor ours catches it by accident."""


@contextmanager
def time_limit(file: str, seconds: float) -> Iterator[None]:
    """Raise Endless at the next line of this file, once so much processor time has been used."""
    deadline, before = time.thread_time() + seconds, sys.gettrace()

    def on_line(frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_code.co_filename != file:
            return None
        if event == "line" and time.thread_time() > deadline:
            raise Endless(f"was stopped after {seconds:g} s. Does a loop never end?")
        return on_line

    sys.settrace(on_line)
    try:
        yield
    finally:
        if sys.gettrace() in (on_line, None):  # A debugger that the code has started stays.
            sys.settrace(before)
