"""The filter language: terms such as `mistakes` or `area > 4000`, joined by `and` and `or`."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...data.dataset import SPLITS, Dataset
from ...data.fields import ORDERS, Field
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ...errors import UserError, suggest
from ..scoring import scoreboard

KEYWORDS = ("mistakes", "batch", "edited")
BY_MODEL = ("loss", "confidence", "predicted", "prediction", "error")  # These change in training.
OWN_NAMES = ("label", "example", "row", *BY_MODEL)  # A column with such a name goes in quotes.
# A predicted number is never exactly right, so its "mistakes" are the losses above this quantile.
WORST = 0.9
SEARCHED = 10_000  # how many cells are searched between two yields
MOST_TERMS = 50

# A quote that is part of a text is written twice.
_QUOTED = r""""(?>(?:[^"]|"")*)"|'(?>(?:[^']|'')*)'"""
_JOINT = re.compile(rf"(?<!\w)(?:{_QUOTED})|(?<=\s)(and|or)(?=\s)")
_COMPARISON = re.compile(
    rf"""({_QUOTED}|[^"'<>=!][^<>=!]*+)\s*+(?<!-)(<=|>=|!=|==|<|>|=)(.*)""", re.DOTALL
)
_RANGE = re.compile(r"([^<>=]++)(<=?)([^<>=]++)(<=?)([^<>=]++)")
_WORDED = re.compile(rf"({_QUOTED}|.+?) (?:(is missing|is not missing)|(has) (.+))", re.DOTALL)
_IN_SPLIT = re.compile(rf"(?:({'|'.join(KEYWORDS)}) +(?:in +)?)?({'|'.join(SPLITS)})")
_LENGTH = re.compile(r"length\((.+)\)")


@dataclass(frozen=True)
class Term:
    kind: str  # an operator, one of KEYWORDS, "split", "feature", "confused" or "search"
    name: str = ""  # as it was typed, with any quotes
    value: str = ""

    @property
    def follows_training(self) -> bool:
        return self.kind in ("mistakes", "batch", "confused") or self.name.lower() in BY_MODEL


def quote(text: str) -> str:
    """A column's name or a value, as a filter must write it."""
    is_plain = re.fullmatch(r"[\w.@/+-]+( [\w.@/+-]+)*", text) and not text.endswith("-")
    reserved = {*OWN_NAMES, *KEYWORDS, *SPLITS, "and", "or", "has", "is", "next"}
    if is_plain and not reserved.intersection(text.lower().split()):
        return text
    return '"' + text.replace('"', '""') + '"'


def _is_quoted(text: str) -> bool:
    return bool(re.fullmatch(_QUOTED, text))


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1].replace(text[0] * 2, text[0]) if _is_quoted(text) else text


def split_named(dataset: Dataset, which: str) -> str | None:
    """The one split to which a filter keeps, if there is one."""
    first, *others = (_splits_in(terms) for terms in parse_filter(dataset, which))
    return min(first) if len(first) == 1 and all(first == other for other in others) else None


def held_back(dataset: Dataset, which: str) -> int:
    """How many test rows a filter leaves out because it does not ask for them."""
    is_asked = any("test" in _splits_in(terms) for terms in parse_filter(dataset, which))
    return 0 if is_asked else len(dataset.splits["test"])


def _splits_in(terms: list[Term]) -> set[str]:
    return {term.value for term in terms if term.kind == "split"}


def parse_filter(dataset: Dataset, which: str) -> list[list[Term]]:
    """Alternatives, each a list of terms that must all hold."""
    # A split's name that comes first, as in `validation mistakes`, holds for every alternative.
    word, _, rest = which.partition(" ")
    if word in SPLITS and not rest.lstrip().startswith((*"<>=!", "or ")):
        others = _alternatives(dataset, rest.strip().removeprefix("and "))
        return [[Term("split", value=word), *terms] for terms in others]
    return _alternatives(dataset, which)


def _alternatives(dataset: Dataset, which: str) -> list[list[Term]]:
    if not which:
        return [[]]
    # A feature's name may hold any word or sign.
    if which.startswith("has ") and which.removeprefix("has ") in dataset.pipeline.names:
        return [[Term("feature", value=which.removeprefix("has "))]]
    joints = [found for found in _JOINT.finditer(which) if found[1]]
    if len(joints) >= MOST_TERMS:
        raise UserError(f"A filter may have at most {MOST_TERMS} terms.")
    starts, ends = [0, *(j.end() for j in joints)], [*(j.start() for j in joints), len(which)]
    pieces: list[tuple[str, int, list[Term]]] = []
    for joint, start, end in zip(["or", *(j[1] for j in joints)], starts, ends, strict=True):
        text = which[start:end].strip()
        terms = _terms(dataset, text)
        # In `salt and pepper` or `country = Trinidad and Tobago`, the word is part of the text.
        if pieces and terms[0].kind == "search" and not _is_quoted(text):
            before = which[pieces[-1][1] : start].rsplit(None, 1)[0]
            if _takes_words(pieces[-1][2][-1]) and not before.endswith(("'", '"')):
                joint, start, _ = pieces.pop()
                terms = _terms(dataset, which[start:end].strip())
        pieces.append((joint, start, terms))
    alternatives: list[list[Term]] = []
    for joint, _, terms in pieces:
        alternatives += [[]] * (joint == "or")
        alternatives[-1] = alternatives[-1] + terms
    return alternatives


def _takes_words(term: Term) -> bool:
    return term.kind == "search" or (term.kind in ("=", "!=") and term.value[:1].isalpha())


def _terms(dataset: Dataset, text: str) -> list[Term]:
    if text in KEYWORDS:
        return [Term(text)]
    if found := _IN_SPLIT.fullmatch(text):
        return [*([Term(found[1])] if found[1] else []), Term("split", value=found[2])]
    if text.startswith("has "):
        return [Term("feature", value=text.removeprefix("has "))]
    classes = dataset.task.class_names
    label, arrow, predicted = (part.strip() for part in text.replace("→", "->").partition("->"))
    if arrow and (label in classes or predicted in classes):
        if unknown := [name for name in (label, predicted) if name not in classes]:
            raise UserError(f"There is no class {unknown[0]!r}. {suggest(unknown[0], classes)}")
        return [Term("confused", label, predicted)]
    if (found := _WORDED.fullmatch(text)) and _is_name(dataset, found[1]):
        return [Term(found[2] or found[3], found[1], _unquoted(found[4] or ""))]
    if found := _RANGE.fullmatch(text):
        low, first, name, second, high = map(str.strip, found.groups())
        return [Term(first.replace("<", ">"), name, low), Term(second, name, high)]
    if found := _COMPARISON.fullmatch(text):
        name, operator, value = found[1].strip(), found[2].replace("==", "="), found[3].strip()
        if not value:
            raise UserError(f"Give a value after `{name} {operator}`.")
        return [Term(operator, name, _unquoted(value))]
    if (found := _WORDED.fullmatch(text)) and found[2]:
        return [Term(found[2], found[1])]
    return [Term("search", value=_unquoted(text))]


def _is_name(dataset: Dataset, name: str) -> bool:
    return _is_quoted(name) or name.lower() in OWN_NAMES or dataset.table.has(name)


def passing(debugger: Debugger, which: str, is_typed: bool = False) -> Work[Array]:
    """For each example, whether it passes a filter. Test rows pass only if it names their split.

    A filter that `is_typed` is checked for mistakes. One that is in force must go on working, even
    once an edit has taken away the last row with its value.
    """
    dataset = debugger.dataset
    passes = np.zeros(len(dataset.examples), bool)
    is_test = dataset.split_of[dataset.examples] == SPLITS.index("test")
    known = debugger.kept("terms", dataset) or {}
    steady: dict[Term, Array] = {}  # These need not be worked out again at the next step.
    for terms in parse_filter(dataset, which):
        passes_all = is_test.copy() if "test" in _splits_in(terms) else ~is_test
        for term in terms:
            mask = known[term] if term in known else (yield from _holds(debugger, term, is_typed))
            steady |= {} if term.follows_training else {term: mask}
            passes_all &= mask
        passes |= passes_all
    debugger.keep("terms", dataset, steady)
    return passes


def _holds(debugger: Debugger, term: Term, is_typed: bool) -> Work[Array]:
    dataset, rows = debugger.dataset, debugger.dataset.examples
    match term.kind:
        case "batch":
            return np.isin(rows, debugger.learner.batches.after(debugger.state.step))
        case "split":
            return dataset.split_of[rows] == SPLITS.index(term.value)
        case "edited":
            return np.isin(rows, dataset.edited_rows)
        case "mistakes":
            board = yield from scoreboard(debugger)
            if board.right is None:
                return board.loss >= np.quantile(board.loss, WORST)
            return ~board.right
        case "feature":
            return dataset.inputs.column(_feature(dataset, term.value))[rows] != 0
        case "confused":
            classes, board = dataset.task.class_names, (yield from scoreboard(debugger))
            said = board.predicted == classes.index(term.value)
            return said & (dataset.labels[rows] == classes.index(term.name))
        case "search":
            return (yield from _containing(dataset, term.value.casefold()))[rows]
    field = yield from _field(debugger, term.name, is_typed)
    if term.kind in ORDERS:
        return field.compare(term.kind, term.value)
    if term.kind.endswith("missing"):
        return field.missing() == (term.kind == "is missing")
    if term.kind == "has":
        if not field.texts:
            raise UserError(f"{field.name} is a number, so it has no words. Use =, < or >.")
        return field.has(term.value)
    if is_typed:
        is_class = field.name in ("label", "predicted", dataset.target)
        field.require(term.value, dataset.task.class_names if is_class else ())
    return field.equals(term.value) == (term.kind == "=")


def _field(debugger: Debugger, typed: str, is_typed: bool) -> Work[Field]:
    dataset, name = debugger.dataset, _unquoted(typed)
    rows, table, task = dataset.examples, dataset.table, dataset.task
    own = typed.lower() if typed.lower() in OWN_NAMES else ""
    if own in ("example", "row"):
        return Field(own, rows + 1.0)
    if task.per_token and own in ("label", "predicted", "prediction", "error"):
        raise UserError("A text has an answer at each token. Filter by `loss` or `text` instead.")
    if own == "label" or (not own and table.has(name) and table.resolve(name) == dataset.target):
        labels = dataset.labels[rows]
        return _answers(dataset, "label", labels.argmax(axis=1) if task.ranks else labels)
    if own:
        if own == "confidence" and is_typed and not debugger.learner.gives_probabilities:
            raise UserError("This model gives no probabilities. Filter by `loss` instead.")
        if own == "error" and task.chooses:
            raise UserError("Only a predicted number has an error. Use `mistakes` or `loss`.")
        board = yield from scoreboard(debugger)
        if own == "error":
            return Field(own, np.abs(board.predicted - dataset.labels[rows]))
        if own in ("predicted", "prediction"):
            return _answers(dataset, "predicted", board.predicted)
        return Field(own, getattr(board, own))
    if table.has(name):
        return Field.of_column(table, table.resolve(name), rows)
    if (inner := _LENGTH.fullmatch(typed)) and table.has(column := _unquoted(inner[1])):
        return Field.of_column(table, table.resolve(column), rows).lengths
    names = [*table.columns, "label", "predicted", "loss"]
    raise UserError(
        f"There is no column {name!r}. {suggest(name, names)} To search for text, put it in quotes."
    )


def _answers(dataset: Dataset, name: str, answers: Array) -> Field:
    classes = dataset.task.class_names
    return Field.of_classes(name, classes, answers) if classes else Field(name, answers * 1.0)


def _feature(dataset: Dataset, name: str) -> int:
    names = dataset.pipeline.names
    if name not in names:
        near = [other for other in names if name[-3:] in other] or names
        raise UserError(f"There is no feature {name!r}. {suggest(name, near)}")
    return names.index(name)


def _containing(dataset: Dataset, needle: str) -> Work[Array]:
    found = np.zeros(len(dataset.labels), bool)
    for name in dataset.pipeline.reads:
        texts = dataset.table.texts(name)
        for start in range(0, len(texts), SEARCHED):
            block = slice(start, start + SEARCHED)
            found[block] |= [needle in text.casefold() for text in texts[block]]
            yield start / len(texts)
    return found
