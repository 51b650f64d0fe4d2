"""An op is a small function of arrays that knows its own derivative."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Rule = Callable[..., Array]


@dataclass(frozen=True, eq=False)
class Op:
    """`forward(*inputs)` gives the output, and `backward` has one rule for each input.

    A rule is called as `rule(grad, out, *inputs)`. `grad` says how the loss changes with the op's
    output, and the rule returns how it changes with the rule's own input: `grad` times the local
    derivative. That is the whole of the chain rule. None stands for an input with no gradient,
    such as a label. Neither kind of function may change the arrays that it is given.
    """

    name: str
    forward: Callable[..., Array]
    backward: Sequence[Rule | None]

    # The rest is optional. The graph view prints these two, in which {0} and {1} stand for the
    # inputs and {out} for the output.
    formula: str = ""
    derivatives: Sequence[str] = ()
    # False if a value of the output depends on other positions of an input, as in a dot product.
    elementwise: bool = True
    # Work that all the rules need, done once. It is called like a rule, and they get its result
    # in place of `grad`.
    prepare: Callable[..., Any] | None = None
