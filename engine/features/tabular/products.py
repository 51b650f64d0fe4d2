"""Powers and products of numbers, which let a linear model draw a curved boundary."""

from __future__ import annotations

import math
import re
from collections import Counter
from itertools import combinations_with_replacement
from typing import Annotated

import numpy as np
from msgspec import Meta, field

from ...arrays import Array
from ...data.formats import ParseAs
from ...data.table import Table
from ..measured import Measured, require_distinct
from ..template import Resources
from .numeric import finite_numbers

MAX_POWER = 20
MAX_TERMS = 100_000
Monomial = tuple[float, list[tuple[str, int]]]  # A coefficient, and each column with its power.


def parse(term: str, columns: list[str]) -> list[Monomial]:
    """Read a sum of products, such as "x1^2 - 2*x1*x2". `columns` may hold signs in their names."""
    listed = "".join(f"{re.escape(name)}|" for name in sorted(columns, key=len, reverse=True))
    # A factor is an operator, a name or number, and perhaps a power. Listed columns are tried
    # first, longest first, so that a column called "a-b" is not read as a minus b.
    factor = re.compile(rf"([-+*])\s*({listed}[^-+*^()/]+?)\s*(?:\^\s*(\d\d?)\s*)?(?=[-+*]|$)")
    text = term.strip() if term.strip().startswith("-") else "+" + term.strip()
    monomials: list[Monomial] = []
    offset = 0
    while offset < len(text):
        match = factor.match(text, offset)
        if not match or not match[2].strip() or int(match[3] or 1) > MAX_POWER:
            raise ValueError(
                f"Cannot read the term {term!r}. Join columns with *, + and -, "
                f'and use whole powers up to {MAX_POWER}, as in "x1^2 + x1*x2".'
            )
        sign, name, power, offset = match[1], match[2], int(match[3] or 1), match.end()
        # A * extends the last monomial, while a + or a - starts a new one.
        coefficient, factors = monomials.pop() if sign == "*" else (float(f"{sign}1"), [])
        if name not in columns and re.fullmatch(r"\d{0,12}\.?\d{1,12}", name, re.ASCII):
            coefficient *= float(name) ** power
        else:
            factors.append((name, power))
        monomials.append((coefficient, factors))
    if not any(factors for _, factors in monomials):
        raise ValueError(f'The term {term!r} names no column. Add one, as in "2*x1".')
    return monomials


class Product(Measured, frozen=True, kw_only=True, tag="product"):
    """Powers and products of numbers, such as x1^2 or x1*x2."""

    terms: list[str] = field(default_factory=list)
    # With no terms: every product of these columns, from degree 2 up to `degree`.
    columns: list[str] = field(default_factory=list)
    degree: Annotated[int, Meta(ge=2, le=MAX_POWER)] = 2

    def __post_init__(self) -> None:
        if not self.terms and not self.columns:
            raise ValueError('Give `terms`, such as ["x1*x2"], or `columns` and a `degree`.')
        if self.terms and self.degree != 2:
            raise ValueError("`degree` has no effect beside `terms`. Remove one of them.")
        require_distinct(self.terms, "terms")
        require_distinct(self.columns, "columns")
        # This counts the monomials up to the degree, less the constant and the plain columns.
        total = math.comb(len(self.columns) + self.degree, self.degree) - len(self.columns) - 1
        if total > MAX_TERMS and not self.terms:
            raise ValueError(
                f"{total:,} products is over the limit of {MAX_TERMS:,}. "
                "Lower `degree`, or list fewer columns."
            )
        for term in self.terms:
            parse(term, self.columns)

    @property
    def label(self) -> str:
        return f"product {', '.join(self.terms)}" if self.terms else super().label

    def formulas(self) -> dict[str, list[Monomial]]:
        if self.terms:
            return {term: parse(term, self.columns) for term in self.terms}
        products = [
            list(Counter(chosen).items())
            for degree in range(2, self.degree + 1)
            for chosen in combinations_with_replacement(self.columns, degree)
        ]
        return {
            "*".join(name if n == 1 else f"{name}^{n}" for name, n in factors): [(1.0, factors)]
            for factors in products
        }

    def names(self) -> list[str]:
        return list(self.formulas())

    def reads(self) -> list[str]:
        if not self.terms:
            return self.columns
        sums = self.formulas().values()
        return list({name: 0 for parts in sums for _, factors in parts for name, _ in factors})

    def parsed_columns(self) -> dict[str, ParseAs]:
        return dict.fromkeys(self.reads(), "numbers")

    def measure(self, table: Table, resources: Resources) -> list[Array]:
        numbers = {name: finite_numbers(table, name) for name in self.reads()}
        totals = []
        for monomials in self.formulas().values():
            total = np.zeros(len(table))
            for coefficient, factors in monomials:
                # Plain multiplication gives the same bits on every machine; pow does not.
                repeated = (numbers[name] for name, power in factors for _ in range(power))
                total += coefficient * math.prod(repeated)
            totals.append(total)
        return totals
