"""The templates that suit each kind of column."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..engine.arrays import Array
from ..engine.features.catalog import AnyTemplate
from ..engine.features.category import Category
from ..engine.features.numeric import Number
from ..engine.features.words import Characters, Words
from .guess_columns import Column


@dataclass
class Plan:
    features: list[AnyTemplate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    width: int = 0  # about how many features come from numbers, dates and categories
    text: bool = False
    choices: bool = False  # the class says which of two texts won


def listed(names: Sequence[str]) -> str:
    if len(names) > 6:
        return f"{', '.join(names[:4])} and {len(names) - 4:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def guess_features(columns: list[Column], rows: int, classes: list[str], truth: Array) -> Plan:
    plan = Plan()
    if names := [c.name for c in columns if c.holds == "number"]:
        plan.features.append(Number(columns=names, scale="standard"))
        plan.notes.append(f"Numbers, standardised: {listed(names)}.")
        plan.width += len(names)
    if chosen := [c for c in columns if c.holds == "category"]:
        plan.features.append(Category(columns=[c.name for c in chosen]))
        plan.notes.append(f"Categories: {listed([c.name for c in chosen])}.")
        plan.width += sum(len(set(c.texts)) for c in chosen)
    for c in columns:
        if c.holds in ("text", "name"):
            plan.text = True
            kind, n = (Words, [1, 2]) if c.holds == "text" else (Characters, [2, 3, 4])
            plan.features.append(
                kind(column=c.name, n=n, value="tfidf", sublinear=True, normalize=True)
            )
            plan.notes.append(f"Text: {c.name}.")
    return plan
