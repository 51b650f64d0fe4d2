"""A column as the names of classes: each in one spelling, and None where it is missing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from ..arrays import Array, Rows
from .columns import Column
from .parse_numbers import MISSING, label_key, number_with_either_mark
from .spelling import (
    KEYS,
    SIGNIFICANCE,
    Spelling,
    Variants,
    choose_match,
    loose_key,
    p_value,
    spaced,
)

_INITIALS = ({"y", "n"}, {"t", "f"}, {"m", "f"})  # People type these initials in either case.
SAMPLE = 500  # This many rows of one label are enough to tell its spellings apart.


def read_labels(
    texts: list[str], spelling: Spelling | None, others: Sequence[Column]
) -> list[str | None]:
    """Each text's class. The table's `others` columns show whether two spellings are one class."""
    match = choose_match(texts, spelling, lambda variants: _differ(texts, others, variants))
    counts = Counter(texts)
    keys = {text: KEYS[match](text) for text in counts}
    # Each class is shown in its commonest spelling.
    spellings: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], len(text), text)):
        spellings.setdefault(keys[text], spaced(text))
    folded = {label: label_key(label) for label in spellings.values()}
    missing = _missing_keys([label for label, key in folded.items() if key not in MISSING])
    spelled = {text: spellings[key] for text, key in keys.items()}
    read = {text: None if folded[label] in missing else label for text, label in spelled.items()}
    return [read[text] for text in texts]


def _missing_keys(labels: list[str]) -> frozenset[str]:
    """The words that mean "missing" in a column with these other labels.

    Some of the usual ones can be classes: None beside Mild and Severe, - beside +, and NA beside
    EU. Beside numbers, they all mean "missing".
    """
    if all(number_with_either_mark(label) for label in labels):
        return MISSING
    classes = {"none"}
    if "+" in labels:
        classes.add("-")
    are_codes = all(2 <= len(label) <= 4 and label.isupper() for label in labels)
    if are_codes and any(len(label) == 2 and label != "NO" for label in labels):
        classes.add("na")
    return MISSING - classes


def _differ(texts: list[str], others: Sequence[Column], variants: Variants) -> bool:
    """Whether spellings such as a and A are two classes, to judge by the other columns."""
    if not variants:
        return False
    classes = set(map(loose_key, set(texts))) - MISSING
    if len(classes) == 1:
        return True  # Merged, they would leave nothing to predict.
    # Spam and Ham beside spam and ham are two typists' habits, even if their rows differ too.
    words = [loose_key(texts[rows[0]]) for rows, _ in variants]
    if classes in _INITIALS or (len(words) > 1 and any(len(w) > 2 and w.isalpha() for w in words)):
        return False
    # Take an evenly spaced sample of each group's rows, and renumber the spellings in it.
    steps = [(rows, spellings, len(rows) // SAMPLE + 1) for rows, spellings in variants[:50]]
    sample = np.concatenate([rows[::step] for rows, _, step in steps])
    renumbered = [
        np.unique(spellings[::step], return_inverse=True)[1] for _, spellings, step in steps
    ]
    # Describe each group by its indices in the sample, and drop any left with one spelling.
    indices = np.split(np.arange(len(sample)), np.cumsum([len(each) for each in renumbered])[:-1])
    sampled = [pair for pair in zip(indices, renumbered, strict=True) if pair[1].any()]
    p_values = [p_value(sampled, *each) for each in islice(_variables(others, sample), 1000)]
    # Multiplying by the number of tests is the Bonferroni correction. Splitting a class by mistake
    # costs more than splitting a category, so the threshold is ten times as strict.
    return bool(p_values) and min(p_values) * len(p_values) < SIGNIFICANCE / 10


def _variables(others: Sequence[Column], rows: Rows) -> Iterator[tuple[Array, bool]]:
    """Variables to test the spellings against, each with whether it is categorical.

    A column of numbers gives its values, and one of few distinct texts its categories. Free text
    gives one variable for each of its commonest words: whether a row holds it.
    """
    for cells in others:
        texts = [str(cells[row]) for row in rows.tolist()]
        values = np.array([(number_with_either_mark(t) or [np.nan])[0] for t in texts])
        if np.isnan(values).mean() < 0.5:
            rises = np.diff(values[np.argsort(rows)])
            # A row counter is skipped, as it would show only that the typist changed partway.
            if not (rises > 0).all():
                yield np.nan_to_num(values), False
        elif len(set(texts)) <= len(texts) / 5:
            yield np.unique(list(map(loose_key, texts)), return_inverse=True)[1], True
        else:
            words = [dict.fromkeys(text[:2000].casefold().split()) for text in texts]
            counts = Counter(word for row_words in words for word in row_words)
            for word, _ in counts.most_common(50):
                yield np.array([word in row_words for row_words in words]), True
