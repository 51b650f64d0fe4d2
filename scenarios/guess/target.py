"""How columns bear on the target: some give it away, and two texts may be its two choices."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...engine.arrays import Array
from ...engine.cells import label_key
from .columns import TINY, Column, name_words

_SIDES = ({"first", "second"}, {"left", "right"}, {"a", "b"}, {"1", "2"})


def gives_class_away(column: Column, classes: Array) -> str | None:
    """Why a column could only have been filled in by someone who knew the class."""
    if len(classes) < TINY:
        return None
    present = column.present
    for side, state in ((present, "filled"), (~present, "empty")):
        if side.any() and (classes[side] == classes[side][0]).all():
            members = classes == classes[side][0]
            by_chance = members.mean() ** side.sum() > 1e-4
            # Gaps that only mark out a rare class leave the column honest about the others.
            least = 0.3 * members.sum() if state == "filled" else 0.95 * members.sum()
            if not by_chance and side.sum() >= least and (state == "filled" or side.mean() > 0.05):
                return f"{state} for one class only"
    if column.holds in ("text", "name"):  # too many different values to stand for the classes
        return None
    pairs = Counter(zip(map(label_key, column.texts), classes.tolist(), strict=True))
    commonest: dict[str, int] = {}
    for (value, _), count in pairs.items():
        commonest[value] = max(count, commonest.get(value, 0))
    wrong = len(classes) - sum(commonest.values())
    wrong_without = len(classes) - np.bincount(classes).max()
    kinds = len(set(classes.tolist()))
    if len(commonest) == kinds and wrong_without >= 5 and wrong <= 0.005 * wrong_without:
        return "the target under other names"
    # A measurement may part the classes honestly. A few codes that do so are the classes' sources.
    coded = column.holds == "category" or len(commonest) <= 10
    if coded and wrong == 0 and wrong_without >= TINY and len(commonest) <= wrong_without / 5:
        return "each value belongs to one class"
    return None


def gives_number_away(column: Column, target: Array) -> str | None:
    """Why a column is the target over again: in other units, or as its logarithm."""
    if column.values is None or column.holds != "number":
        return None
    both = column.present & np.isfinite(target)
    if both.sum() < TINY:
        return None
    x, y = column.values[both], target[both]
    with np.errstate(all="ignore"):
        forms = [(x, y), (np.log(x), y), (x, np.log(y)), (np.log1p(x), y), (x, np.log1p(y))]
        if any(abs(np.corrcoef(*form)[0, 1]) > 0.99999 for form in forms):
            return "the target in other units"
    return None


def parts_classes(column: Column, classes: Array) -> bool:
    """Whether thresholds on one number tell every class from the others."""
    if column.values is None or column.present.sum() < 5 * TINY:
        return False
    values, classes = column.values[column.present], classes[column.present]
    ranges = sorted((values[classes == c].min(), values[classes == c].max()) for c in set(classes))
    return len(ranges) > 1 and all(a[1] < b[0] for a, b in pairwise(ranges))


def words_matter(column: Column, truth: Array, classes: int) -> bool:
    """Whether a text's words go with the target more than chance explains, one or all together."""
    rows_with: dict[str, list[int]] = {}
    for row, text in enumerate(column.texts):
        for word in _words(text):
            rows_with.setdefault(word, []).append(row)
    answers = np.eye(classes)[truth] if classes else truth.argsort().argsort()[:, None] * 1.0
    answers = (answers - answers.mean(0)) / np.maximum(answers.std(0), 1e-9)
    covariance = answers.T @ answers / len(answers)
    usual, spread = np.trace(covariance), np.sqrt(2 * np.square(covariance).sum())
    # A chi-squared for each word, in deviations from what it would be with no link.
    common = [rows for _, rows in sorted(rows_with.items()) if len(rows) >= 3]
    squares = np.array([np.square(answers[rows].sum(0)).sum() / len(rows) for rows in common])
    if not common or not spread:
        return False
    surprise = (squares - usual) / spread
    frequent = surprise[[len(rows) >= 10 for rows in common]]
    return bool(surprise.sum() > 4 * len(common) ** 0.5 or frequent.max(initial=0) > 15)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+|\S", text.casefold()))


def are_choices(first: Column, second: Column, labels: Sequence[str], classes: Array) -> bool:
    """Whether the class says which of two texts won."""
    if len(labels) != 2:
        return False
    one, other = set(name_words(first.name)), set(name_words(second.name))
    sides = one ^ other
    # The labels point at the columns: first and second, or "Headline 1 won" and "Headline 2 won".
    pointed = [next((w for w in name_words(label) if w in sides), None) for label in labels]
    if None not in pointed and set(pointed) != {"0", "1"} and pointed[0] != pointed[1]:
        return True
    if len(sides) == 2 and {label.casefold() for label in labels} in _SIDES[:3]:
        return True
    return _opposition(first.texts, second.texts, classes) > (1.5 if len(sides) == 2 else 4)


def _opposition(first: Sequence[str], second: Sequence[str], classes: Array) -> float:
    """How surely, in standard errors, a word counts one way in one text and back in the other."""
    leans: tuple[dict[str, float], ...] = ({}, {})
    seen: Counter[str] = Counter()
    for a, b, sign in zip(first, second, (classes - classes.mean()).tolist(), strict=True):
        left, right = _words(a), _words(b)
        seen.update(left ^ right)
        for lean, words in zip(leans, (left - right, right - left), strict=True):
            for word in words:
                lean[word] = lean.get(word, 0.0) + sign
    shared = sorted(leans[0].keys() & leans[1].keys())
    products = np.array([leans[0][word] * leans[1][word] / seen[word] for word in shared])
    return float(-products.sum() / max(np.linalg.norm(products), 1e-9))
