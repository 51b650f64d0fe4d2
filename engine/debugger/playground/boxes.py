"""The check boxes of features, and the templates that they stand for."""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec
import numpy as np

from ...data.dataset import Dataset
from ...features.tabular.numeric import Number, Sine
from ...features.tabular.products import Product
from ...features.template import Template
from ...figures import brief

BOXES = ("inputs", "squares", "product", "sines")
# A plain sine suits a column whose standard deviation lies in this range. Any other column gets the
# frequency at which one standard deviation spans so many radians, as in the built-in sets.
PLAIN_SINE, RADIANS = (0.3, 8), 2.5


def ticked(templates: Sequence[Template], columns: Sequence[str]) -> frozenset[str]:
    """The boxes whose features are all in use, however the scenario came by them."""
    used = {term for template in templates for term in _terms_of(template)}
    return frozenset(box for box in BOXES if used.issuperset(_terms(box, columns)))


def templates_for(
    boxes: Collection[str], own: Sequence[Template], columns: Sequence[str], dataset: Dataset | None
) -> list[dict[str, Any]]:
    """A `features` list with these boxes ticked, which keeps all that it can of `own`.

    `dataset` holds the columns. Leave it out for a built-in set of points.
    """
    unwanted = {term for box in ticked(own, columns) - set(boxes) for term in _terms(box, columns)}
    kept = [template for template in own if unwanted.isdisjoint(_terms_of(template))]
    used = {term for template in kept for term in _terms_of(template)}
    for box in (box for box in BOXES if box in boxes):
        lacking = [term for term in _terms(box, columns) if term not in used]
        if box == "sines":
            kept += _sines([name for name in columns if f"sin({name})" in lacking], dataset)
        elif lacking and box == "inputs":
            kept.append(Number(columns=lacking, scale="standard"))
        elif lacking:  # Unscaled, a square would dwarf the other features.
            kept.append(Product(terms=lacking, columns=list(columns), scale="standard"))
    return msgspec.to_builtins(kept)


def _terms(box: str, columns: Sequence[str]) -> list[str]:
    if box == "product":
        return ["*".join(columns)]
    form = {"inputs": "{}", "squares": "{}^2", "sines": "sin({})"}[box]
    return [form.format(name) for name in columns]


def _terms_of(template: Template) -> list[str]:
    if not template.enabled:
        return []
    if isinstance(template, Sine):  # A sine of any frequency counts.
        return _terms("sines", template.columns)
    return template.names() if isinstance(template, Number | Product) else []


def _sines(columns: list[str], dataset: Dataset | None) -> list[Template]:
    by_frequency: dict[float, list[str]] = {}
    for name in columns:
        std = (
            float(np.nanstd(dataset.table.numbers(name)[dataset.splits["train"]])) if dataset else 1
        )
        is_plain = not std or PLAIN_SINE[0] < std < PLAIN_SINE[1]
        frequency = 1.0 if is_plain else float(brief(RADIANS / std, 1, commas=False))
        by_frequency.setdefault(frequency, []).append(name)
    return [Sine(columns=names, frequency=each) for each, names in by_frequency.items()]
