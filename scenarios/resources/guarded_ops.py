"""Wraps an op of the user's, so that whatever goes wrong in it is told at the user's own line."""

import linecache
import math
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from inspect import signature
from typing import Any

import numpy as np

from ...engine.autograd import Array, Op
from ...engine.autograd.graph import unbroadcast
from ...engine.errors import UserError
from ...engine.gradient_check import input_names, rule_title
from .time_limit import Endless, time_limit

SECONDS = 5  # of processor time, for one call on a small input
SMALL = 10_000  # values
TIMED_CALLS = 3  # Timing slows a function, so in training only its first calls are timed.
# Parts of the errors that are common among those new to numpy, and what to do about each.
CURES = {
    "truth value of an array": "The arguments are arrays. Use np.where(condition, a, b), not `if`.",
    "bitwise_xor": "A power is written a ** b.",
    "converted to Python scalars": "The arguments are arrays. Use np.exp, not math.exp, and so on.",
    "(U+2212)": "Type the minus sign as -.",
    "(U+00D7)": "Type the product as *.",
    "null bytes": "Save the file as UTF-8.",
}


class PluginFault(UserError):
    """A mistake in the user's code. It is theirs to mend, so nothing may pass over it."""


def place_of(function: object) -> str:
    """Where a function is written, or an empty string for one such as `np.add`."""
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}, line {code.co_firstlineno}" if code else ""


def fault_in(file: str, error: BaseException, start: str = "", place: str = "") -> PluginFault:
    """The error, placed at the last line of this file that it passed through."""
    calls = traceback.extract_tb(error.__traceback__)
    number = next((call.lineno for call in reversed(calls) if call.filename == file), None)
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename == file:
        number, cause = error.lineno, f"{type(error).__name__}: {error.msg}"
    if isinstance(error, NotImplementedError) and start:
        cause = f"{start} is not written yet."
    elif isinstance(error, Endless):
        cause = f"{start or 'it'} {error}"
    elif isinstance(error, ValueError) and "read-only" in str(error) and start:
        cause = f"{start} changes an array that it was given. Write a = a * b, not a *= b."
    elif start:
        cause = f"{start} failed with {cause}"
    cure = next((f"\n{cure}" for part, cure in CURES.items() if part in cause), "")
    if not number:
        return PluginFault(cause + cure, place=place or file)
    linecache.checkcache(file)
    if line := linecache.getline(file, number).strip():
        cause += f"\n    {line[:200]}"
    return PluginFault(cause + cure, place=f"{file}, line {number}")


def guarded(op: Op, trains: bool = True) -> Op:
    """The same op. It leaves its inputs as they are, and gives arrays of the right shape."""
    _require_well_made(op)
    timed = TIMED_CALLS if trains else math.inf
    call_forward = _Caller(op.forward, f"the forward function of {op.name!r}", timed)
    prepare = op.prepare and _Caller(op.prepare, f"`prepare` of {op.name!r}", timed)

    @wraps(op.forward, assigned=(), updated=())  # Messages use the names of its inputs.
    def forward(*inputs: Array) -> Array:
        return call_forward.array(inputs, inputs)

    def checked(position: int, rule: Callable[..., Any]) -> Callable[..., Array]:
        title = rule_title(op, position)
        call = _Caller(rule, title, timed)

        def backward(grad: Array, out: Array, *inputs: Array) -> Array:
            given = grad, out, *inputs
            part = call.array((prepare(given), *given[1:]) if prepare else given, inputs)
            # The sum is quick, and is NaN if any value is. Of large inputs it may be an overflow.
            if trains and math.isnan(part.sum()) and all((abs(x) < 30).all() for x in given):
                raise PluginFault(
                    f"{title} gives NaN for ordinary inputs. Is 0 divided by 0, or is there a "
                    "logarithm or root of a negative number?",
                    place=place_of(rule),
                )
            shape = inputs[position].shape
            if part.shape == shape:
                return part
            # A bias is one row or one column, which a sum leaves flat.
            if part.ndim < len(shape) and part.squeeze().shape == inputs[position].squeeze().shape:
                return part.reshape(shape)
            if _repeats(shape, part.shape) and part.shape in (out.shape, _common_shape(inputs)):
                return unbroadcast(part, shape, op)
            hint = " Is it transposed?" if part.shape == shape[::-1] else ""
            if not part.ndim:  # A beginner's first try is often the local derivative alone.
                hint = " That is a single number. Did you multiply it by `grad`?"
            raise PluginFault(
                f"{title} gives shape {part.shape}, but that input has shape {shape}.{hint}",
                place=place_of(rule),
            )

        return backward

    rules = [rule and checked(position, rule) for position, rule in enumerate(op.backward)]
    return replace(op, forward=forward, backward=rules, prepare=None)


def _require_well_made(op: Op) -> None:
    def refuse(message: str) -> PluginFault:
        return PluginFault(f"in the op {op.name!r}, {message}", place=place_of(op.forward))

    if not (isinstance(op.name, str) and op.name and callable(op.forward)):
        raise refuse('the name comes first and then a function: Op("name", forward, [rule]).')
    rules = op.backward
    if not (isinstance(rules, list | tuple) and rules and all(callable(r) for r in rules if r)):
        raise refuse("backward must be a list with a function, or None, for each input.")
    try:
        signature(op.forward).bind(*rules)
    except TypeError:
        count = f"{len(rules)} rule{'s' * (len(rules) > 1)}"
        message = f"backward has {count}, but needs one for each input of the forward function."
        raise refuse(f"{message} Put None for an input that has no gradient.") from None
    except ValueError:  # Some of numpy's functions do not say what they take.
        pass
    for position, rule in enumerate(rules):
        try:
            if rule:
                signature(rule).bind(None, None, *rules)
        except TypeError:
            takes = ", ".join(["grad", "out", *input_names(op)])
            message = f"{rule_title(op, position)} must take ({takes})."
            raise PluginFault(message, place=place_of(rule)) from None
        except ValueError:
            pass
    for formula in (op.formula, *op.derivatives):
        try:
            formula.format(*["x"] * len(rules), out="y")
        except (LookupError, ValueError, AttributeError):
            message = (
                f"the formula {formula!r} may have only {{0}}, {{1}}... and {{out}} in braces."
            )
            raise refuse(message) from None


@dataclass
class _Caller:
    function: Callable[..., Any]
    title: str
    timed: float  # how many more of its calls

    def __call__(self, arguments: tuple[Any, ...]) -> Any:
        try:
            if self.timed <= 0 or np.size(arguments[-1]) > SMALL:
                return self.function(*map(_read_only, arguments))
            self.timed -= 1
            with time_limit(self._file, SECONDS):
                return self.function(*map(_read_only, arguments))
        except (Exception, SystemExit, Endless) as error:
            self.timed += isinstance(error, Endless)  # It is timed if it is tried again.
            raise fault_in(self._file, error, self.title, place_of(self.function)) from error

    @property
    def _file(self) -> str:
        return getattr(getattr(self.function, "__code__", None), "co_filename", "")

    def array(self, arguments: tuple[Any, ...], inputs: tuple[Array, ...]) -> Array:
        result = self(arguments)
        is_array = isinstance(result, np.ndarray | np.generic | int | float)
        if not (is_array and (array := np.asarray(result)).dtype.kind in "biuf"):
            hint = " Is `return` missing?" if result is None else ""
            message = f"{self.title} must return an array of real numbers, not {result!r:.40}."
            raise PluginFault(message + hint, place=place_of(self.function))
        # A float32 model stays in float32, and what was passed straight through is writable again.
        array = np.asarray(array, np.result_type(np.float32, *inputs))
        return array if array.flags.writeable else array.copy()


def _read_only(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value


def _repeats(small: tuple[int, ...], large: tuple[int, ...]) -> bool:
    """Whether broadcasting can make the one shape into the other."""
    pairs = zip(reversed(small), reversed(large), strict=False)
    return len(small) <= len(large) and all(a in (1, b) for a, b in pairs)


def _common_shape(inputs: tuple[Array, ...]) -> tuple[int, ...] | None:
    try:
        return np.broadcast_shapes(*(each.shape for each in inputs))
    except ValueError:
        return None
