"""Checks an op's backward rules against finite differences, on inputs that it finds by trying."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product

import numpy as np

from .autograd import Array, Op
from .errors import UserError

Shape = tuple[int, ...]

# Small numbers come first, since they make the clearest report. The narrow ranges are for ops with
# a domain, such as a logarithm, and the wide one reaches bends that lie far from 0.
RANGES = ((-2, 2), (0.1, 0.9), (-0.9, 0.9), (1.1, 5), (-5, -1.1), (-5, 5), (-12, 12))
DRAWS = 3  # from each range
# Sides of unequal length come first, so that a missing transpose shows in the shape.
SHAPES = ((2, 3), (3, 4), (1, 4), (4, 3), (2, 4), (3, 3), (3,), (2, 3, 4))
MOST_SHAPES = 600
BROADCAST = ((2, 3), (1, 3), (2, 1), (1, 1))
VECTORS = ((3,), (4,), (2, 3), (3, 4))
NUDGES = (-4e-6, -1e-6, 1e-6, 4e-6)


@dataclass(frozen=True)
class Mismatch:
    """One value of one input, at which a rule disagrees with the slope that was measured."""

    position: int  # of the input
    index: Shape
    inputs: Sequence[Array]
    grad: Array
    expected: float
    given: float
    hint: str
    mixes: bool  # whether other positions of the inputs play a part


@dataclass(frozen=True)
class Verdict:
    compared: int  # how many slopes
    mismatches: list[Mismatch]  # the first for each wrong rule
    mixes: bool  # whether a value of the output was seen to depend on another position
    only: Sequence[Shape] = ()  # the inputs' shapes, if the rules fail on the usual ones


def input_names(op: Op) -> list[str]:
    """What the forward function calls its inputs."""
    try:
        parameters = inspect.signature(op.forward).parameters.values()
        names = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    except (TypeError, ValueError):
        names = []
    count = len(op.backward)
    return names[:count] if len(names) >= count else [f"input {n + 1}" for n in range(count)]


def rule_title(op: Op, position: int) -> str:
    return f"the rule of {op.name!r} for {input_names(op)[position]}"


@np.errstate(all="ignore")
def check_op(op: Op, inputs: Sequence[Array] | None = None) -> Verdict:
    """The op must raise UserError when it fails. Given `inputs`, it is tried on those alone."""
    random = np.random.default_rng(0)
    positions = [position for position, rule in enumerate(op.backward) if rule]
    if not positions:
        raise UserError(f"{op.name!r} has no rule to check: each one is None.")
    compared, wrong, mixes = dict.fromkeys(positions, 0), {}, False
    trials, only = [inputs] * DRAWS if inputs is not None else [], ()
    if inputs is None:
        shapes, out_shape = _shapes(op, random)
        if other := _shapes_for_rules(op, shapes):
            only, out_shape = other
        trials = _trials(op, only or shapes, out_shape, random)
    for trial in trials:
        out = op.forward(*trial)
        if not np.array_equal(out, op.forward(*trial), equal_nan=True):
            raise UserError(f"{op.name!r} gives another output each time, so it has no slope.")
        # Were it all ones, a rule that forgets to use it would pass.
        grad = _draw(random, out.shape, 0.3, 1.9) * random.choice((-1, 1), out.shape)
        for position in positions:
            if position in wrong:
                continue
            rule = op.backward[position]
            assert rule
            given = rule(grad, out, *trial)
            expected, slack, spreads = _measure(op, trial, position, out, grad)
            known, mixes = np.isfinite(expected), mixes or spreads
            compared[position] += int(known.sum())
            if (differs := known & ~(np.abs(given - expected) <= slack)).any():
                if (broken := differs & ~np.isfinite(given)).any():  # The hint is about these.
                    differs = broken
                index = tuple(np.argwhere(differs)[0].tolist())
                ignores_grad = np.array_equal(given, rule(2 * grad, out, *trial))
                hint = _hint(expected, given, known, ignores_grad)
                numbers = float(expected[index]), float(given[index])
                wrong[position] = Mismatch(position, index, trial, grad, *numbers, hint, spreads)
    if not all(compared.values()):
        raise UserError(
            f"{op.name!r} was not finite and smooth at any input that was tried. "
            f"Give some in the file: INPUTS = {{{op.name!r}: [an array for each input]}}."
        )
    return Verdict(sum(compared.values()), [wrong[key] for key in sorted(wrong)], mixes, only)


def _draw(random: np.random.Generator, shape: Shape, low: float, high: float) -> Array:
    """Short numbers, to be read. None is 0, where a sound rule may still divide 0 by 0."""
    values = random.uniform(low, high, shape).round(2)
    return np.where(values == 0, 0.01, values)


def _trials(
    op: Op, shapes: Sequence[Shape], out_shape: Shape, random: np.random.Generator
) -> Iterator[list[Array]]:
    """Inputs within the op's domain: those for which it gives finite numbers."""
    is_loss = len(shapes) == 2 and not op.backward[1] and shapes[0] == shapes[1]
    ranges = [[each] * len(shapes) for each in RANGES for _ in range(DRAWS)]
    if len(shapes) > 1:  # Each input may have its own domain, as a power's do.
        ranges += [[RANGES[k] for k in random.choice(len(RANGES), len(shapes))] for _ in range(20)]
    for number, limits in enumerate(ranges, 1):
        inputs = [_draw(random, s, *each) for s, each in zip(shapes, limits, strict=True)]
        if number % DRAWS == 0:  # An op that rounds may jump at every short number.
            inputs = [each + 0.00137 for each in inputs]
        # A rule may rely on what labels are like, so it gets those that training would give it.
        if is_loss and out_shape == shapes[1]:
            inputs[1] = random.choice((-1.0, 1.0), shapes[1])
        elif is_loss:
            inputs[1] = np.eye(shapes[1][-1])[random.choice(shapes[1][-1], shapes[1][:-1])]
        if (out := _tried(op.forward, *inputs)) is not None and np.isfinite(out).all():
            yield inputs


def _shapes(op: Op, random: np.random.Generator) -> tuple[Sequence[Shape], Shape]:
    """The first shapes that the op accepts, and the shape of its output for them."""
    count = len(op.backward)
    mixed = islice(product(SHAPES, repeat=count), MOST_SHAPES)
    for shapes in ([SHAPES[0]] * count, *mixed):
        for limits in RANGES[1:5]:
            if (
                out := _tried(op.forward, *(_draw(random, s, *limits) for s in shapes))
            ) is not None:
                return shapes, out.shape
    # Nearly any op takes squares, so what goes wrong with them is the fault to show.
    shapes = [(3, 3)] * count
    return shapes, op.forward(*(_draw(random, s, *RANGES[1]) for s in shapes)).shape


def _shapes_for_rules(op: Op, usual: Sequence[Shape]) -> tuple[Sequence[Shape], Shape] | None:
    """Other shapes, and the output's, if the rules were written for a bias or for vectors.

    An op that treats each row by itself must take rows, or a forgotten `keepdims` would pass.
    """
    random, count = np.random.default_rng(1), len(usual)

    def drawn(shapes: Sequence[Shape]) -> list[Array]:
        return [_draw(random, shape, *RANGES[1]) for shape in shapes]

    def run(inputs: list[Array]) -> Array | None:
        if (out := _tried(op.forward, *inputs)) is not None:
            grads = (_tried(rule, np.ones_like(out), out, *inputs) for rule in op.backward if rule)
            return out if all(grad is not None for grad in grads) else None

    def broadcasts(inputs: list[Array]) -> bool:
        small, whole = (
            _tried(op.forward, *inputs),
            _tried(op.forward, *np.broadcast_arrays(*inputs)),
        )
        if small is None or whole is None or small.shape != whole.shape:
            return False
        return np.allclose(small, whole, equal_nan=True)

    inputs = drawn(usual)
    if run(inputs) is not None or (out := _tried(op.forward, *inputs)) is None:
        return None
    first = _tried(op.forward, *(each[0] for each in inputs))
    is_by_row = (
        first is not None
        and out.size == first.size * len(inputs[0])
        and np.allclose(first.ravel(), out.ravel()[: first.size], equal_nan=True)
    )
    # What is broadcast must meet a whole matrix that has a rule, and not mere labels.
    biased = (
        shapes
        for shapes in product(BROADCAST, repeat=count)
        if any(rule and s == BROADCAST[0] for rule, s in zip(op.backward, shapes, strict=True))
        and broadcasts(drawn(shapes))
    )
    flat = (s for s in product(VECTORS, repeat=count) if min(map(len, s)) == 1)
    for shapes in chain(islice(biased, MOST_SHAPES), islice(flat, MOST_SHAPES * (not is_by_row))):
        if (out := run(drawn(shapes))) is not None:
            return shapes, out.shape
    return None


def _tried(function: Callable[..., Array], *arguments: Array) -> Array | None:
    """None if the function refuses them. What interrupts it, such as a time limit, is raised."""
    try:
        return function(*arguments)
    except UserError as error:
        if error.__cause__ and not isinstance(error.__cause__, Exception):
            raise
        return None


def _measure(
    op: Op, inputs: Sequence[Array], position: int, out: Array, grad: Array
) -> tuple[Array, Array, bool]:
    """The slope of Σ grad × out by each value of an input, and how far off each may be.

    A slope is NaN at a kink, a jump or the edge of the domain, where the nudges disagree. The last
    result says whether a nudge moved the output at another position than its own.
    """
    x, mixes = inputs[position], False
    expected, slack = np.full(x.shape, np.nan), np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        slopes, reached, scale = [], 0, max(1.0, abs(float(x[index])))
        for nudge in NUDGES:
            moved = x.copy()
            moved[index] += nudge * scale
            after = _tried(op.forward, *inputs[:position], moved, *inputs[position + 1 :])
            change = np.full(out.shape, np.nan) if after is None else after - out
            reached = int(np.count_nonzero(change))
            slopes.append(float((change * grad).sum()) / (nudge * scale))
        slope, spread = float(np.mean(slopes)), float(np.ptp(slopes))
        rounding = 1e-9 * (10 + float(np.abs(out * grad).sum()))
        if spread <= 1e-3 * abs(slope) + rounding:
            expected[index], slack[index] = slope, spread + rounding + 1e-5 * abs(slope)
            mixes |= x.size == out.size and reached > 1
    return expected, slack, mixes or out.size < x.size


def _hint(expected: Array, given: Array, known: Array, ignores_grad: bool) -> str:
    """The usual mistake that would explain all the numbers, if there is one."""
    wanted, got = expected[known], given[known]
    if not np.isfinite(got).all():
        return "Some values are NaN or infinite. Look for a division by 0, a logarithm or a root."
    if not got.any():
        return "It gives 0 everywhere. If this input needs no gradient, put None for its rule."
    if ignores_grad:
        return "It does not use grad. By the chain rule, multiply the local derivative by grad."
    factor = float(wanted @ got / (got @ got))
    if np.count_nonzero(got) > 1 and factor and np.allclose(factor * got, wanted, 1e-4, 1e-7):
        if abs(factor + 1) < 1e-4:
            return "Every value has the wrong sign."
        return f"A factor is missing: every value should be {factor:.4g} times what it is."
    if given.shape == given.T.shape and np.allclose(given.T[known], wanted, 1e-4, 1e-7):
        return "It is the transpose of the right gradient."
    return ""
