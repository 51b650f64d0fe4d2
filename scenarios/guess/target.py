"""How a column bears on the target: it may give the answer away, or say nothing of it."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np

from ...engine.arrays import Array
from ...engine.data.parse_numbers import label_key
from ...engine.features.text.grams import count_grams
from ...engine.features.text.tokens import Tokenizer
from .columns import TINY, Column

BY_LUCK = 0.05  # a match is no coincidence if luck gives it to fewer tables than this


def gives_class_away(column: Column, classes: Array, columns: int) -> str | None:
    """Why a column could only have been filled in by someone who knew the class, if so.

    `columns` is how many are checked. The more there are, the likelier one matches by luck.
    """
    present = column.present
    for side, state in ((present, "filled"), (~present, "empty")):
        if side.any() and (classes[side] == classes[side][0]).all():
            members = classes == classes[side][0]
            by_chance = members.mean() ** side.sum() > 1e-4
            # A few gaps that fall in one class are no leak. They must cover nearly all of it.
            least = 0.3 * members.sum() if state == "filled" else 0.95 * members.sum()
            if not by_chance and side.sum() >= least and (state == "filled" or side.mean() > 0.05):
                return f"{state} for one class only"
    if column.holds in ("text", "name"):  # too many different values to stand for the classes
        return None
    keys = {text: label_key(text) for text in set(column.texts)}
    pairs = Counter(zip(map(keys.__getitem__, column.texts), classes.tolist(), strict=True))
    commonest: dict[str, int] = {}
    for (value, _), count in pairs.items():
        commonest[value] = max(count, commonest.get(value, 0))
    wrong = len(classes) - sum(commonest.values())
    wrong_without = len(classes) - np.bincount(classes).max()
    kinds = len(set(classes.tolist()))
    matches = len(commonest) == kinds and wrong <= 0.005 * wrong_without
    if matches and _match_probability(classes) * columns < BY_LUCK:
        return f"{'nearly ' * bool(wrong)}the target under other names"
    # A measurement may part the classes honestly. Codes that do so were used to make them.
    coded = column.holds == "category" or len(commonest) <= 10
    if coded and wrong == 0 and wrong_without >= TINY and len(commonest) <= wrong_without / 5:
        return "each value belongs to one class"
    return None


def _match_probability(classes: Array, renamed: bool = True) -> float:
    """The probability that a shuffle leaves the classes as they were, or only renames them."""
    counts = [count for count in np.bincount(classes).tolist() if count]
    # Rows may move within a class, and classes of one size may swap names.
    swaps = Counter(counts).values() if renamed else [2]  # a line may rise or fall
    same = sum(math.lgamma(size + 1) for size in (*counts, *swaps))
    return math.exp(same - math.lgamma(len(classes) + 1))


def gives_number_away(column: Column, target: Array, columns: int) -> str | None:
    """Why a column is the target over again: in other units, or as its logarithm."""
    if column.values is None or column.holds not in ("number", "serial"):
        return None
    both = column.present & np.isfinite(target)
    x, y = column.values[both], target[both]
    # Any two values lie on a line, so it is their order that has to be more than luck.
    if _match_probability(np.unique(y, return_inverse=True)[1], renamed=False) * columns >= BY_LUCK:
        return None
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


def words_matter(column: Column, labels: Array, classes: int) -> bool:
    """Whether a text's words go with the target more than chance explains, one or all together."""
    counts = count_grams(Tokenizer()(column.texts), [1]).matrix.astype(np.int32)
    counts.data[:] = 1
    words = counts.T  # (words, rows): 1 where the row holds the word
    rows_with = words.sum(axis=1)
    targets = np.eye(classes)[labels] if classes else labels.argsort().argsort()[:, None] * 1.0
    targets = (targets - targets.mean(0)) / np.maximum(targets.std(0), 1e-9)
    covariance = targets.T @ targets / len(targets)
    mean, std = np.trace(covariance), np.sqrt(2 * np.square(covariance).sum())
    # Each word gets a chi-squared statistic. One with no link to the target has that mean and std.
    common = np.flatnonzero(rows_with >= 3)
    if not len(common) or not std:
        return False
    squares = np.square(words[common] @ targets).sum(axis=1) / rows_with[common]
    z_scores = (squares - mean) / std
    frequent = z_scores[rows_with[common] >= 10]
    return bool(z_scores.sum() > 4 * len(common) ** 0.5 or frequent.max(initial=0) > 15)
