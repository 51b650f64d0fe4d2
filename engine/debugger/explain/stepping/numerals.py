"""How the graph view writes its numbers: with three or four digits, or with more on request."""

import math
import re
from dataclasses import dataclass

import numpy as np

from ....autograd import Node, Values
from ....figures import SMALLEST, brief, decimals_for
from ....layers.signal import Calculation, Terms

SHOWN = 4  # the most terms of a sum that are written out

Pairs = list[tuple[float, float]]  # the factors of each term of a sum


@dataclass(frozen=True)
class Numerals:
    more_digits: bool = False

    def figure(self, value: float) -> str:
        """0.0123, 0.731, 1.462 or 12.34; or else six decimals. An exact number has no padding."""
        if math.isinf(value):
            return "∞" if value > 0 else "-∞"
        size = abs(value)
        if not SMALLEST <= size < (1e7 if self.more_digits else 1e4):
            return brief(value, 6 if self.more_digits else 3 + (size > 1), commas=False)
        decimals = 6 if self.more_digits else decimals_for(size, 3 + (size >= 1))
        text = f"{value:.{decimals}f}"
        is_exact = decimals and math.isclose(value, float(text), rel_tol=1e-9)
        return text.rstrip("0").rstrip(".") if is_exact else text

    def operand(self, value: float) -> str:
        return f"({self.figure(value)})" if value < 0 else self.figure(value)

    def total(self, parts: list[float]) -> str:
        """a + b + c"""
        return " + ".join([self.figure(parts[0]), *map(self.operand, parts[1:])])

    def product_sum(self, pairs: Pairs) -> str:
        """a × b + c × d + ..., with only the largest terms if there are many."""
        shown = pairs
        if len(pairs) > SHOWN:
            shown = sorted(pairs, key=lambda pair: -abs(pair[0] * pair[1]))[: SHOWN - 1]
        terms = [
            f"{self.operand(a) if position else self.figure(a)} × {self.operand(b)}"
            for position, (a, b) in enumerate(shown)
        ]
        if len(shown) < len(pairs):
            terms.append(f"{len(pairs) - len(shown)} more")
        return " + ".join(terms) or "0"

    def sum_of(self, terms: Terms) -> str:
        left, right = terms
        used = np.flatnonzero(left) if len(left) > SHOWN else np.arange(len(left))
        return self.product_sum(list(zip(left[used].tolist(), right[used].tolist(), strict=True)))

    def filled(self, values: Values, node: Node, index: int, formula: str) -> str | None:
        """A formula of an elementwise node, with the numbers behind one of its values."""
        if not (node.op and node.op.elementwise):
            return None
        out = values[node]
        given = (np.broadcast_to(values[source], out.shape).flat[index] for source in node.inputs)
        return _tidied(formula.format(*map(self.operand, given), out=self.operand(out.flat[index])))

    def numbers_of(self, line: Calculation) -> str:
        shown = (
            self.sum_of(each) if isinstance(each, tuple) else self.operand(each)
            for each in line.operands
        )
        return _tidied(line.numbers.format(*shown))

    def written(self, line: Calculation) -> str:
        return equation(line.name, line.formula, self.numbers_of(line), self.figure(line.value))


def equation(*sides: str | None) -> str:
    """Join the sides as a = b = c, leaving out any that is missing or repeats another."""
    bare = (re.sub(r"^\(([^()]*)\)$", r"\1", side).replace("−1", "-1") for side in sides if side)
    return " = ".join(dict.fromkeys(bare))


def _tidied(text: str) -> str:
    """tanh((-1)) and max((-1), 0) need only one pair of brackets."""
    return re.sub(r"(?<=\()\(([^()]*)\)(?=[),])", r"\1", text)
