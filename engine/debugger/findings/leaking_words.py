"""Words that give a text's class away, as a tag does that the texts were collected by."""

from collections import Counter
from itertools import chain

import numpy as np

from ...arrays import Array, Rows
from ...data.giveaways import baseline_mistakes
from .columns import words_of_each

GLANCE = 12  # texts of a class, in which its own word has to stand out
MOST_CLASSES = 20
LEFT = 0.1  # The words may leave only this share of the mistakes of always giving one class.
FEWEST_MISTAKES = 20  # for the words to put right; some word may explain a handful by luck
FEWEST_WORDS = 100  # With fewer different words the texts are forms, and one of them may well tell.
LONGEST = 1000  # characters at each end of a text, where a tag or a header would be


def leaking_words(texts: list[str], rows: Rows, classes: Array) -> tuple[list[str], float] | None:
    """A word for every class, or for all but one; and the share of these rows that they get right.

    `rows` are in a random order, and `classes` has the class of each.
    """
    present, without = np.unique(classes).tolist(), baseline_mistakes(classes)
    if len(present) > MOST_CLASSES or without < FEWEST_MISTAKES:
        return None
    seen = [_counts(_words(texts, rows[classes == label][:GLANCE])) for label in present]
    everywhere, promising = sum(seen, Counter()), {}
    for label, own in zip(present, seen, strict=True):
        # These are the words that most of the class's texts have, and hardly any other.
        words = [w for w, n in own.items() if n >= 2 * GLANCE / 3 and everywhere[w] <= n + 1]
        promising |= {label: sorted(words)} if words else {}
    if len(promising) < len(present) - 1:  # So most data costs no more than this glance.
        return None
    each = _words(texts, rows)
    if len(_counts(each)) < FEWEST_WORDS:
        return None
    found = []
    for label, words in promising.items():
        wrong = {w: np.array([w in text for text in each]) != (classes == label) for w in words}
        word = min(words, key=lambda word, wrong=wrong: wrong[word].sum())
        found.append((word, wrong[word]))
    # The last class needs no word, so a poor one for it must not spoil the others.
    found.sort(key=lambda pair: pair[1].sum())
    mistakes = int(np.any([wrong for _, wrong in found[: len(present) - 1]], axis=0).sum())
    if mistakes > LEFT * without:
        return None
    return [w for w, wrong in found if wrong.sum() <= LEFT * without], 1 - mistakes / len(rows)


def _words(texts: list[str], rows: Rows) -> list[set[str]]:
    whole = map(texts.__getitem__, rows.tolist())
    cut = [t if len(t) <= 2 * LONGEST else f"{t[:LONGEST]} {t[-LONGEST:]}" for t in whole]
    return list(map(set, words_of_each(cut)))


def _counts(texts: list[set[str]]) -> Counter[str]:
    return Counter(chain.from_iterable(texts))
