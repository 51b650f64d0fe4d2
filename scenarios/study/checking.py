"""Checks every op in a plugin, and puts what was found into words for whoever wrote it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...engine.autograd import Array, Op
from ...engine.errors import UserError, suggest
from ...engine.gradient_check import Mismatch, check_op, input_names, rule_title
from ..resources.guarded_ops import guarded, place_of
from ..resources.plugins import ops_in, run_plugin
from ..resources.time_limit import time_limit

SECONDS_TO_RUN = 20  # The file may import a large library.
MOST_VALUES = 2000  # in INPUTS; each takes four forward passes


class Checked(NamedTuple):
    name: str  # of an op, or of the file if it has none that can be checked
    passed: bool
    summary: str
    details: str = ""
    is_blank: bool = False  # It fails only because a rule has not been written yet.


def check_plugin(path: Path) -> list[Checked]:
    """Run the file as it is now. A fault in it is a failed check, and not an error."""
    try:
        with time_limit(str(path), SECONDS_TO_RUN):
            names = run_plugin(path)
        ops = ops_in(names, path)
        if not ops:
            message = 'it defines no op. Write one as double = Op("double", forward, [rule]).'
            raise UserError(message, place=str(path))
        inputs = _given_inputs(names.get("INPUTS", {}), ops, path)
    except UserError as error:
        return [Checked(path.name, False, "cannot be checked", str(error))]
    return [_checked(op, inputs.get(op.name)) for op in ops]


def _given_inputs(given: Any, ops: list[Op], path: Path) -> dict[str, list[Array]]:
    try:
        inputs = {name: [np.array(x, float) for x in each] for name, each in dict(given).items()}
    except (TypeError, ValueError):
        message = 'write INPUTS = {"name of the op": [an array for each input]}.'
        raise UserError(message, place=str(path)) from None
    names = [str(op.name) for op in ops]
    for name, arrays in inputs.items():
        if name not in names:
            message = f"INPUTS names {name!r}, which is no op here. {suggest(str(name), names)}"
            raise UserError(message, place=str(path))
        if sum(array.size for array in arrays) > MOST_VALUES:
            message = f"INPUTS has over {MOST_VALUES:,} values for {name!r}. A few are enough."
            raise UserError(message, place=str(path))
    return inputs


def _checked(op: Op, inputs: list[Array] | None) -> Checked:
    try:
        safe = guarded(op, trains=False)
        names = input_names(op)
        if inputs is not None and len(inputs) != len(names):
            raise UserError(f"INPUTS needs one array for each of {', '.join(names)}.")
        verdict = check_op(safe, inputs)
    except UserError as error:
        is_blank = isinstance(error.__cause__, NotImplementedError)
        summary = "is not written yet" if is_blank else "fails"
        return Checked(str(op.name), False, summary, str(error), is_blank)
    if verdict.mismatches:
        details = "\n\n".join(_described(op, each) for each in verdict.mismatches)
        return Checked(op.name, False, "has a wrong gradient", details)
    note = "Its values mix, so give it elementwise=False, or the graph view will misread it."
    summary = f"agrees with {verdict.compared:,} nudges"
    if verdict.only:
        pairs = zip(names, verdict.only, strict=True)
        summary += ", for " + " and ".join(f"{name} of shape {shape}" for name, shape in pairs)
    notes = [note] * (op.elementwise and verdict.mixes)
    if any(len(shape) == 1 for shape in verdict.only):
        notes = ["Its rules take only vectors. To train, they must take a row for each example."]
    return Checked(op.name, True, summary, "".join(notes))


def _described(op: Op, wrong: Mismatch) -> str:
    names, place = input_names(op), place_of(op.backward[wrong.position])
    name = names[wrong.position]
    at = f"[{', '.join(map(str, wrong.index))}]" if wrong.index else ""
    arrays: Mapping[str, Array] = dict(zip(names, wrong.inputs, strict=True)) | {"grad": wrong.grad}
    if not wrong.mixes and all(each.shape == wrong.grad.shape for each in wrong.inputs):
        # The other positions play no part, so these few numbers can be worked through by hand.
        rows = [("input", ", ".join(f"{n} = {x[wrong.index]:g}" for n, x in arrays.items()))]
        at = ""
    else:
        rows = [("input" * (not k), _assigned(*each)) for k, each in enumerate(arrays.items())]
    rows += [
        ("expected", f"{wrong.expected:.6g}, measured by nudging {name}{at}"),
        ("given", f"{wrong.given:.6g}"),
    ]
    lines = [f"{place}: " * bool(place) + f"{rule_title(op, wrong.position)} is wrong."]
    lines += [f"    {label:<10}{text}".replace("\n", "\n" + " " * 14) for label, text in rows]
    return "\n".join([*lines, wrong.hint]).rstrip()


def _assigned(name: str, array: Array) -> str:
    start = f"{name} = "
    return start + np.array2string(array, 66, 4, True, prefix=start, threshold=60)
