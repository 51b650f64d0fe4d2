"""One unit of an LSTM at one token, line by line, for the graph view. That passes one row."""

import numpy as np

from ..autograd import Array
from .recurrence import Unroll, Unrolled, before, unrolled
from .signal import Calculation, Working, unit_names

FORGET, CELL, STATE = 1, 4, 5  # where these are among the six parts


def working(tag: str, unroll: Unroll) -> Working:
    def named(lines: list[Calculation], unit: int) -> list[Calculation]:
        return [line._replace(name=unit_names(line.name, tag, unit + 1)[-1]) for line in lines]

    def forward(index: int, out: Array, x: Array, w: Array, *rest: Array) -> list[Calculation]:
        parts, token, unit = _located(index, out)
        bias = rest[0] if len(rest) > 1 else 0 * w[:1]  # The last input is the lengths.
        return named(_forward(parts, token, unit, x[0], w, bias), unit)

    def back(index: int, grad: Array, out: Array, *inputs: Array) -> list[Calculation]:
        parts, token, unit = _located(index, out)
        found = unrolled(unroll, grad, out, *inputs)
        return named(_backward(parts, token, unit, float(grad.flat[index]), found), unit)

    return Working(
        lines=forward,
        lines_back=back,
        legend="Each gate adds up: from the token + from the state before + its bias.",
        legend_back='∂x is the gradient at x. "Later" is what comes back through time.',
    )


def _located(index: int, out: Array) -> tuple[Array, int, int]:
    """The row as (tokens, parts, size), and the token and the unit that the index lies in."""
    parts = out[0].reshape(out.shape[1], STATE + 1, -1)
    token, _, unit = map(int, np.unravel_index(index, parts.shape))
    return parts, token, unit


def _forward(
    parts: Array, token: int, unit: int, x: Array, w: Array, b: Array
) -> list[Calculation]:
    o, f, i, new, cell, state = parts[token, :, unit].tolist()
    earlier, width = before(parts, token), x.shape[1]
    pieces = np.stack([x[token].dot(w[:width]), earlier[STATE].dot(w[width:]), b[0]])
    to_o, to_f, to_i, to_new = pieces.reshape(3, 4, -1)[:, :, unit].T.tolist()
    to_cell = f, earlier[CELL, unit], i, new
    return [
        Calculation("forget", "", "sigmoid({} + {} + {})", to_f, f),
        Calculation("input", "", "sigmoid({} + {} + {})", to_i, i),
        Calculation("new", "", "tanh({} + {} + {})", to_new, new),
        Calculation("output", "", "sigmoid({} + {} + {})", to_o, o),
        Calculation(
            "cell", "forget × cell before + input × new", "{} × {} + {} × {}", to_cell, cell
        ),
        Calculation("state", "output × tanh(cell)", "{} × tanh({})", (o, cell), state),
    ]


def _backward(
    parts: Array, token: int, unit: int, from_above: float, found: Unrolled
) -> list[Calculation]:
    assert found.d_cells is not None
    o, _, i, new, cell, _ = parts[token, :, unit].tolist()
    d_cells, d_state = found.d_cells[:, unit], found.d_states[token, unit]
    d_cell, squashed = d_cells[token], np.tanh(cell)
    # The next cell keeps this one, times its forget gate. The last has no next.
    later = np.append(d_cells * parts[:, FORGET, unit], 0)[token + 1]
    to_state, to_cell = (from_above, d_state - from_above), (d_state, o, 1 - squashed**2, later)

    def product(name: str, formula: str, a: float, b: float) -> Calculation:
        return Calculation(name, formula, "{} × {}", (a, b), a * b)

    through_output = "∂state × output × (1 − tanh(cell)²) + later"
    return [
        Calculation("∂state", "from above + later", "{} + {}", to_state, d_state),
        product("∂output", "∂state × tanh(cell)", d_state, squashed),
        Calculation("∂cell", through_output, "{} × {} × {} + {}", to_cell, d_cell),
        product("∂forget", "∂cell × cell before", d_cell, before(parts, token)[CELL, unit]),
        product("∂input", "∂cell × new", d_cell, new),
        product("∂new", "∂cell × input", d_cell, i),
    ]
