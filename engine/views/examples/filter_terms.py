"""The filter language: terms such as `mistakes` or `area > 4000`, joined by `and` and `or`."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...data.dataset import SPLITS, Dataset
from ...errors import UserError, suggest

KEYWORDS = ("mistakes", "batch", "edited")
BY_MODEL = ("loss", "confidence", "predicted", "prediction", "error")  # These change in training.
OWN_NAMES = ("label", "example", "row", *BY_MODEL)  # A column with such a name goes in quotes.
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


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1].replace(text[0] * 2, text[0]) if _is_quoted(text) else text


def split_named(dataset: Dataset, which: str) -> str | None:
    """The one split to which a filter keeps, if there is one."""
    first, *others = (splits_in(terms) for terms in parse_filter(dataset, which))
    return min(first) if len(first) == 1 and all(first == other for other in others) else None


def held_back(dataset: Dataset, which: str) -> int:
    """How many test rows a filter leaves out because it does not ask for them."""
    is_asked = any("test" in splits_in(terms) for terms in parse_filter(dataset, which))
    return 0 if is_asked else len(dataset.splits["test"])


def splits_in(terms: list[Term]) -> set[str]:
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
        return [Term(found[2] or found[3], found[1], unquoted(found[4] or ""))]
    if found := _RANGE.fullmatch(text):
        low, first, name, second, high = map(str.strip, found.groups())
        return [Term(first.replace("<", ">"), name, low), Term(second, name, high)]
    if found := _COMPARISON.fullmatch(text):
        name, operator, value = found[1].strip(), found[2].replace("==", "="), found[3].strip()
        if not value:
            raise UserError(f"Give a value after `{name} {operator}`.")
        return [Term(operator, name, unquoted(value))]
    if (found := _WORDED.fullmatch(text)) and found[2]:
        return [Term(found[2], found[1])]
    return [Term("search", value=unquoted(text))]


def _is_name(dataset: Dataset, name: str) -> bool:
    return _is_quoted(name) or name.lower() in OWN_NAMES or dataset.table.has(name)
