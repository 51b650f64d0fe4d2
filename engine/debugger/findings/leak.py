"""A column that all but gives the answer away, as one that was filled in afterwards does.

A test of a whole column stands aside if the model has no other, since it is then the whole lesson.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from ...arrays import Array, Rows, distinct
from ...data.giveaways import baseline_mistakes, closest_correlation, lookup_answers
from ...data.spelling import quoted
from ...features.text.words import stop_list
from ...figures import brief
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .leaking_words import leaking_words
from .phrases import examples, first_rows, listed, percent
from .remedies import without_columns

AGREES = 0.99  # the share of the rows for which a leaking column gives the class
LEFT = 0.2  # It may also leave only this share of the mistakes of always giving one class.
FEWEST_MISTAKES = 12  # for a column to put right; any column may explain a handful by luck
CORRELATED = 0.995
MOST_PARTS, MOST_COLUMNS = 12, 100

Leak = tuple[list[str], str, tuple[int, ...]]  # the columns, the evidence, and rows that show it


def check(evidence: Evidence) -> Finding | None:
    rows, columns = evidence.sample("train"), evidence.columns
    labels, x = evidence.dataset.labels[rows], columns.matrix(rows)
    if evidence.task.class_names:
        leaks = [*_agreeing(evidence, rows, x, labels), *_for_one_class(evidence, x, labels)]
    else:
        leaks = list(_proportional(list(columns.numbers), x, labels))
        leaks = leaks or list(_parts(list(columns.numbers), x, labels))
    names = list(dict.fromkeys(name for found, _, _ in leaks for name in found))
    # Where most columns tell the answer, the task is simply an easy one.
    if (
        not names
        or len(names) == len(columns)
        or len({tuple(f) for f, _, _ in leaks}) > max(len(columns) / 2, 1)
    ):
        return _in_a_text(evidence, rows, labels) if evidence.task.class_names else None
    named, story, shown = leaks[0]
    others = [name for name in names if name not in named]
    also = f" So {'do' if others[1:] else 'does'} {listed(others)}." if others else ""
    it = "they are" if names[1:] else "it is"
    message = (
        f"{listed(named)} {'give' if named[1:] else 'gives'} the answer away: {story}.{also} "
        f"If {it} known only afterwards, the scores are too good to be true."
    )
    return Finding("leak", message, None, tuple(names), shown)


def _in_a_text(evidence: Evidence, rows: Rows, classes: Array) -> Finding | None:
    """A text holds much besides the word, so this counts even if it is the only column."""
    for name, texts in evidence.columns.texts.items():
        found = leaking_words(texts, rows, classes)
        if not found or set(found[0]) <= _stop_words(evidence, name):
            continue
        words, share = found
        many = len(words) > 1
        message = (
            f"The word{'s' * many} {listed(list(map(quoted, words)))} in {name} "
            f"{'give' if many else 'gives'} the answer away: {'they tell' if many else 'it tells'} "
            f"the class of {percent(share)} of the training rows. If new texts will not have "
            f"{'them' if many else 'it'}, the scores are too good to be true."
        )
        return Finding("leak", message, None, (name,), words=tuple(words))
    return None


def _stop_words(evidence: Evidence, column: str) -> set[str]:
    """The words that every template of this column has been told to leave out."""
    keys = [f"features.{number}.stop_words" for number in _readers(evidence, column)]
    sets = [set(stop_list(evidence.settings.get(key, False))) for key in keys]
    return set.intersection(*sets) if sets else set()


def _readers(evidence: Evidence, column: str) -> list[int]:
    templates = enumerate(evidence.run.setup.templates, 1)
    return [n for n, template in templates if template.enabled and column in template.reads()]


def _agreeing(evidence: Evidence, rows: Rows, x: Array, classes: Array) -> Iterator[Leak]:
    """Columns whose value, or its place between thresholds, tells the class."""
    columns, without = evidence.columns, baseline_mistakes(classes)
    if without < FEWEST_MISTAKES:
        return
    groups = {name: codes[rows] for name, codes in columns.categories.items()}
    names = list(columns.numbers)
    groups |= {names[index]: _ranges(x[:, index], classes) for index in _promising(x, classes)}
    for name, codes in groups.items():
        wrong = lookup_answers(codes, classes) != classes
        # A value that occurs once always agrees with its own row, and so shows nothing.
        mistakes = int(wrong.sum() + (np.bincount(codes) == 1).sum())
        if mistakes <= min((1 - AGREES) * len(rows), LEFT * without):
            shown = first_rows(np.sort(rows[wrong]))
            story = f"it alone tells the class of {percent(1 - wrong.mean())} of the training rows"
            story += f" (it fails on {examples(shown)})" if 0 < wrong.sum() == len(shown) else ""
            if np.count_nonzero(np.bincount(codes)) <= max(without / 4, classes.max() + 2):
                yield [name], story, shown


def _promising(x: Array, classes: Array) -> list[int]:
    """The few columns of numbers in which the classes lie furthest apart, or that have gaps."""
    missing, members = np.isnan(x), classes == distinct(classes)[:, None]
    shares = []
    for values in (np.where(missing, np.nansum(x, axis=0) / (~missing).sum(axis=0), x), missing):
        centred = values - values.mean(axis=0)
        between = (np.square(members @ centred) / members.sum(axis=1)[:, None]).sum(axis=0)
        shares.append(np.nan_to_num(between / np.square(centred).sum(axis=0)))
    share = np.maximum(*shares)
    return [index for index in np.argsort(-share, kind="stable")[:6].tolist() if share[index] > 0.2]


def _ranges(values: Array, classes: Array) -> Array:
    """A code for each row's range. The cuts lie between the classes, and a gap has its own code."""
    known = ~np.isnan(values)
    order = np.argsort(values[known], kind="stable")
    sorted_values, sorted_classes = values[known][order], classes[known][order]
    present = distinct(sorted_classes).tolist()
    present.sort(key=lambda label: np.flatnonzero(sorted_classes == label).mean())
    cuts = []
    for low, high in pairwise(present):
        # The best cut has as many of the low class before it, and as few of the high, as can be.
        lead = np.cumsum((sorted_classes == low) * 1 - (sorted_classes == high))
        can_cut = np.append(sorted_values[1:] > sorted_values[:-1], True)
        cuts.append(sorted_values[can_cut][lead[can_cut].argmax()])
    return np.where(known, 1 + np.searchsorted(np.sort(cuts), values), 0)


def _for_one_class(evidence: Evidence, x: Array, classes: Array) -> Iterator[Leak]:
    """Amounts that are 0 or missing for all but one class, such as the sum paid on a claim."""
    filled, counts = np.nan_to_num(x) != 0, np.bincount(classes)
    by_class = (classes == np.arange(len(counts))[:, None]).astype(float) @ filled
    label, own, total = by_class.argmax(axis=0), by_class.max(axis=0), by_class.sum(axis=0)
    by_chance = total * (1 - counts[label] / len(classes))  # how many would be of other classes
    strays = total - own
    leaking = (
        (own >= 0.5 * counts[label])
        & (by_chance >= FEWEST_MISTAKES)
        & (strays <= 0.03 * by_chance + 0.002 * len(classes))
    )
    for index in np.flatnonzero(leaking & (strays <= 0.1 * by_chance)).tolist():
        # A flag may be a true mark of a class, as feathers are of birds. An amount seldom is.
        if len(np.unique(x[filled[:, index], index])) >= FEWEST_MISTAKES:
            name = evidence.task.name(label[index])
            many = f"{own[index]:,.0f} of the" if strays[index] else "all"
            story = (
                f"{many} {total[index]:,.0f} rows in which it is neither 0 nor empty are of class "
                f"{name}"
            )
            yield [list(evidence.columns.numbers)[index]], story, ()


def _proportional(names: list[str], x: Array, y: Array) -> Iterator[Leak]:
    """Columns that are the target over again, give or take a little, such as a tax on a price."""
    closeness = closest_correlation(x, y)
    for index in np.flatnonzero(closeness > 0.9).tolist():
        ratios = x[:, index] / y
        ratios = ratios[np.isfinite(ratios)]
        mean, spread = (ratios.mean(), ratios.std()) if len(ratios) else (0, 0)
        # A target that varies little hides a fixed share from the correlation.
        if spread < abs(mean) * (0.02 if closeness[index] < CORRELATED else 0.1):
            share = f"{brief(100 * mean, 3)}% of" if 0 < mean < 1 else f"{brief(mean, 3)} times"
            error = f", give or take {brief(100 * spread / abs(mean), 1)}% of that"
            yield (
                [names[index]],
                f"it is {share} the target{error if spread > 1e-6 * abs(mean) else ''}",
                (),
            )
        elif closeness[index] >= CORRELATED:
            yield [names[index]], f"its correlation with the target is {closeness[index]:.4f}", ()


def _parts(names: list[str], x: Array, y: Array) -> Iterator[Leak]:
    """Columns that add up to the target, or that multiply to it."""
    if not 2 <= len(names) <= min(MOST_COLUMNS, len(y) / 3):
        return
    yield from _terms(names, np.nan_to_num(x), y, "+−")  # An empty part adds nothing.
    positive = np.flatnonzero((x > 0).all(axis=0))
    if (y > 0).all() and len(positive) >= 2:
        yield from _terms(
            [names[index] for index in positive], np.log(x[:, positive]), np.log(y), "×/"
        )


def _terms(names: list[str], x: Array, y: Array, signs: str) -> Iterator[Leak]:
    """Fit the target by least squares, and see whether weights of 1, 0 and -1 would do as well."""
    x, y = x - x.mean(axis=0), y - y.mean()
    spreads = np.maximum(x.std(axis=0), 1e-300)
    scaled = x / spreads
    products = scaled.T @ scaled + 1e-8 * len(y) * np.eye(len(names))
    if not np.isfinite(products).all():
        return
    weights = np.linalg.solve(products, scaled.T @ y) / spreads
    # A column that varies very little can get any weight from the noise, and adds nothing.
    units = np.where(
        (np.abs(np.abs(weights) - 1) < 0.25) & (spreads > 0.01 * y.std()), np.sign(weights), 0
    )
    parts = np.flatnonzero(units)
    left = float(np.square(y - x @ units).sum() / np.square(y).sum())
    if 2 <= len(parts) <= MOST_PARTS and left < 1 - CORRELATED**2:
        parts = parts[np.argsort(-units[parts], kind="stable")]
        formula = " ".join(f"{signs[int(units[i] < 0)]} {names[i]}" for i in parts).removeprefix(
            f"{signs[0]} "
        )
        story = f"{formula} explains {percent(1 - round(left, 9))} of the target's variance"
        yield [names[index] for index in parts], story, ()


def remedies(evidence: Evidence, finding: Finding) -> list[Remedy]:
    if not finding.words:
        return without_columns(evidence, finding.columns)
    changes: dict[str, Any] = {}
    # The check ignores punctuation, but to a template a hashtag or a mention is another word.
    column, names = finding.columns[0], set(evidence.dataset.pipeline.names)
    tags = [s + word for word in finding.words for s in "#@" if f"{column}:{s}{word}" in names]
    for number in _readers(evidence, column):
        if (key := f"features.{number}.stop_words") in evidence.settings:
            changes[key] = [*sorted(stop_list(evidence.settings[key])), *finding.words, *tags]
        else:  # Runs of characters, for one, would still spell the word out.
            changes[f"features.{number}.enabled"] = False
    if not any(key.endswith(".stop_words") for key in changes):
        return without_columns(evidence, finding.columns)
    return [Remedy(changes, f"leave out {listed(list(map(quoted, finding.words)))}")]


KIND = Kind(
    "leak",
    check,
    remedies,
    of_data=True,
    explains=("label-noise",),
    why_lower="the model can no longer read the answer off its inputs",
    pane="dependence",
)
