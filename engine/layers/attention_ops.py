"""The four steps of attention, each beside its derivative: scores, mask, softmax and the mix.

B counts the batch's rows, T the tokens, C the units and H the heads. A head has D = C / H units.
In an array of (B, H, T, T), the first T is the token that asks and the second the one it looks at.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ..autograd import Array, Op, ops
from .signal import Calculation, Working, own_line

SHORT = 128  # The masks for texts of up to so many tokens are kept.


class Step(NamedTuple):
    op: Op
    working: Working | None = None


def by_head(x: Array, heads: int) -> Array:
    """From (B, T, C) to (B, H, T, D). It is a view, so writing to it fills x."""
    return x.reshape(*x.shape[:2], heads, -1).swapaxes(1, 2)


def _empty_pairs(rows: int, heads: int, tokens: int, dtype: DTypeLike) -> Array:
    """(B, H, T, T). numpy sums along an array's last axis slowly if that is short, and softmax does
    just that. So in memory the last axis comes first. Only the speed shows it."""
    return np.empty((tokens, rows, heads, tokens), dtype).transpose(1, 2, 3, 0)


def _pair_up(a: Array, b: Array, heads: int) -> Array:
    """(B, H, T, T): in each head, the dot product of each token of a with each token of b."""
    pairs = _empty_pairs(len(a), heads, a.shape[1], a.dtype)
    np.matmul(by_head(b, heads), by_head(a, heads).mT, out=pairs.mT)  # This is a · bᵀ.
    return pairs


def _weigh(pairs: Array, x: Array) -> Array:
    """(B, T, C): in each head, each token's sum of the tokens of x, weighed by its row of pairs."""
    out, heads = np.empty(x.shape, x.dtype), pairs.shape[1]
    np.matmul(pairs, by_head(x, heads), out=by_head(out, heads))
    return out


def scores(heads: int, width: int) -> Step:
    """query · key / √D. A sum of D products grows like √D, which would saturate the softmax."""
    size = width // heads
    scale = size**-0.5

    def lines(index: int, out: Array, queries: Array, keys: Array) -> list[Calculation]:
        row, head, asking, seen = np.unravel_index(index, out.shape)
        terms = by_head(queries, heads)[row, head, asking], by_head(keys, heads)[row, head, seen]
        return own_line(f"({{}}) / √{size}", terms, value=out.flat[index])

    op = Op(
        "scores",
        lambda queries, keys: _pair_up(queries * scale, keys, heads),
        [
            lambda grad, out, queries, keys: _weigh(grad, keys),
            lambda grad, out, queries, keys: _weigh(grad.mT, queries),
        ],
        formula=f"{{0}} · {{1}} / √{size}",
        derivatives=[f"{{1}} / √{size}", f"{{0}} / √{size}"],
        elementwise=False,
        prepare=lambda grad, *operands: grad * scale,
    )
    return Step(op, Working(lines=lines))


@lru_cache(maxsize=64)
def _later(heads: int, tokens: int, dtype: DTypeLike) -> Array:
    """(1, H, T, T), laid out as the scores are: −∞ where a token would look at a later one."""
    hidden = _empty_pairs(1, heads, tokens, dtype)
    hidden[:] = np.triu(np.full((tokens, tokens), -np.inf), 1)
    return hidden


def _hide_later(scores: Array) -> Array:
    # Padding comes after every real token, so this hides that too.
    _, heads, tokens, _ = scores.shape
    later = _later if tokens <= SHORT else _later.__wrapped__
    return np.add(scores, later(heads, tokens, scores.dtype), out=np.empty_like(scores))


def _hide_padding(scores: Array, lengths: Array) -> Array:
    # Softmax needs something to share among, so an empty text sees its first place.
    padding = np.arange(scores.shape[-1]) >= np.maximum(lengths, 1)
    hidden = np.where(padding, -np.inf, 0).astype(scores.dtype)[:, None, None]
    return np.add(scores, hidden, out=np.empty_like(scores))


def _mask_lines(index: int, out: Array, scores: Array, *lengths: Array) -> list[Calculation]:
    added = -np.inf if out.flat[index] == -np.inf else 0.0
    return own_line("{} + {}", scores.flat[index], added, value=out.flat[index])


def mask(causal: bool) -> Step:
    """Adds −∞ to the scores of what must not be seen. exp(−∞) is 0, so those get no share.

    Its inputs are the scores and, unless it is causal, the lengths.
    """
    op = Op(
        "mask",
        _hide_later if causal else _hide_padding,
        [lambda grad, *operands: grad, *[None] * (not causal)],
        formula=f"{{0}} + (−∞ if {'later' if causal else 'padding'}, else 0)",
        derivatives=["1"],
        elementwise=False,
    )
    return Step(op, Working(lines=_mask_lines, derivatives=lambda _, index, *rest: {index: 1.0}))


def _softmax_lines(index: int, out: Array, masked: Array) -> list[Calculation]:
    row = masked[np.unravel_index(index, out.shape)[:-1]]
    own, value = masked.flat[index], out.flat[index]
    if np.abs(row[np.isfinite(row)]).max(initial=0) > 15:  # The powers could not be written out.
        powers = np.exp(row - row.max())
        return own_line("exp({} − {}) / {}", own, row.max(), powers.sum(), value=value)
    return own_line("exp({}) / Σ exp = {} / {}", own, np.exp(own), np.exp(row).sum(), value=value)


SOFTMAX = Step(ops.SOFTMAX, Working(lines=_softmax_lines))


def _mix_terms(index: int, shares: Array, values: Array) -> tuple[Array, Array]:
    row, token, unit = np.unravel_index(index, values.shape)
    return shares[row, unit * shares.shape[1] // values.shape[2], token], values[row, :, unit]


MIX = Step(
    Op(
        "mix",
        _weigh,
        [
            lambda grad, out, shares, values: _pair_up(grad, values, shares.shape[1]),
            lambda grad, out, shares, values: _weigh(shares.mT, grad),
        ],
        formula="{0} · {1}",
        derivatives=["{1}", "{0}"],
        elementwise=False,
    ),
    Working(_mix_terms),
)
