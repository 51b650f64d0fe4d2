"""A column as the names of classes: each in one spelling, and None where it is missing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array, Rows
from .parse_numbers import MISSING, label_key, number
from .spelling import CHANCE, KEYS, Rivals, chance_of, choose_match, loose_key, spaced

if TYPE_CHECKING:
    from .table import Table

_ANSWERS = ({"y", "n"}, {"t", "f"}, {"m", "f"})  # initials that people type in either case
SAMPLE = 500  # rows of one label that are enough to tell its spellings apart


def read_labels(table: Table, name: str) -> list[str | None]:
    texts = table.texts(name)
    match = choose_match(texts, table.spelling, lambda rivals: _differ(table, name, rivals))
    counts = Counter(texts)
    keys = {text: KEYS[match](text) for text in counts}
    spellings: dict[str, str] = {}  # the commonest
    for text in sorted(counts, key=lambda text: (-counts[text], len(text), text)):
        spellings.setdefault(keys[text], spaced(text))
    folded = {label: label_key(label) for label in spellings.values()}
    missing = _missing_keys([label for label, key in folded.items() if key not in MISSING])
    spelled = {text: spellings[key] for text, key in keys.items()}
    read = {text: None if folded[label] in missing else label for text, label in spelled.items()}
    return [read[text] for text in texts]


def _missing_keys(labels: list[str]) -> frozenset[str]:
    """None is a class beside Mild and Severe, - beside +, and NA beside EU; not beside numbers."""
    if all(number(label, ".") or number(label, ",") for label in labels):
        return MISSING
    classes = {"none"}
    if "+" in labels:
        classes.add("-")
    are_codes = all(2 <= len(label) <= 4 and label.isupper() for label in labels)
    if are_codes and any(len(label) == 2 and label != "NO" for label in labels):
        classes.add("na")
    return MISSING - classes


def _differ(table: Table, name: str, rivals: Rivals) -> bool:
    """Whether spellings such as a and A are two classes, to judge by the other columns."""
    if not rivals:
        return False
    texts = table.texts(name)
    classes = set(map(loose_key, set(texts))) - MISSING
    if len(classes) == 1:
        return True  # merged, they would leave nothing to predict
    # Spam and Ham beside spam and ham are two typists' habits, even if their rows differ too.
    words = [loose_key(texts[rows[0]]) for rows, _ in rivals]
    if classes in _ANSWERS or (len(words) > 1 and any(len(w) > 2 and w.isalpha() for w in words)):
        return False
    steps = [(rows, spellings, len(rows) // SAMPLE + 1) for rows, spellings in rivals[:50]]
    sample = np.concatenate([rows[::step] for rows, _, step in steps])
    own = [np.unique(spellings[::step], return_inverse=True)[1] for _, spellings, step in steps]
    places = np.split(np.arange(len(sample)), np.cumsum([len(each) for each in own])[:-1])
    sampled = [pair for pair in zip(places, own, strict=True) if pair[1].any()]
    chances = [chance_of(sampled, *each) for each in islice(_signals(table, name, sample), 1000)]
    # Splitting a class by mistake costs more than splitting a category, so it takes more proof.
    return min(chances, default=1) * len(chances) < CHANCE / 10 if chances else False


def _signals(table: Table, name: str, rows: Rows) -> Iterator[tuple[Array, bool]]:
    """What the other columns hold in these rows, and whether that is classes or quantities."""
    for other in (other for other in table.columns if other != name):
        cells = table.column(other)
        texts = [str(cells[row]) for row in rows.tolist()]
        values = np.array([(number(t, ".") or number(t, ",") or [np.nan])[0] for t in texts])
        if np.isnan(values).mean() < 0.5:
            rises = np.diff(values[np.argsort(rows)])
            if not (rises > 0).all():  # a row counter only shows when the typist changed
                yield np.nan_to_num(values), False
        elif len(set(texts)) <= len(texts) / 5:
            yield np.unique(list(map(loose_key, texts)), return_inverse=True)[1], True
        else:
            words = [dict.fromkeys(text[:2000].casefold().split()) for text in texts]
            for word, _ in Counter(word for held in words for word in held).most_common(50):
                yield np.array([word in held for held in words]), True
