"""A pair of messages as a conversation, and what each clue adds to the score."""

from dataclasses import dataclass
from math import isfinite
from typing import NamedTuple

from ...data.dataset import Dataset
from ...data.table import Table
from ...debugger.debugger import Debugger
from ...errors import UserError
from ...features.tabular.buckets import Gap
from ...features.template import Fitted, Template
from ...features.text.pairs import Mentions, Overlap, Same
from ...models.explaining.explanation import Term
from ...models.learner import Learner
from ..pane import Pane
from ..subject import Subject, subject
from .verdict import Verdict, verdict

LONGEST, LONGEST_NAME = 600, 24  # the most characters of a message, and of a speaker
UNITS = (("day", 86_400), ("h", 3600), ("min", 60), ("s", 1))
Pair = tuple[str, str]


class Columns(NamedTuple):
    """The columns of the first and the second message."""

    texts: Pair
    speakers: Pair | None
    times: Pair | None


@dataclass(frozen=True)
class Message:
    speaker: str
    text: str
    marks: list[tuple[int, int]]  # the shared words, and the names that are mentioned


@dataclass(frozen=True)
class Clue:
    """What one template found in the pair."""

    said: str
    part: float | None  # the sum of its features' parts of the score


@dataclass(frozen=True)
class ConversationContent:
    messages: list[Message]
    gap: str  # such as "2 min later", if the times are known
    clues: list[Clue]  # the strongest first
    towards: str  # the class that a positive part counts for
    is_exact: bool  # whether the parts add up to the score, as they do in a linear model
    typed: str  # the pair as `try` takes it
    verdict: Verdict


def content(debugger: Debugger) -> ConversationContent:
    dataset, which = debugger.dataset, subject(debugger)
    columns, row = columns_of(dataset), which.excerpt
    assert columns
    found = debugger.learner.explain(debugger.state, which.inputs, which.row)
    gap, clues, marks = _gap(row, columns.times, dataset), [], []
    for template, fitted, own in dataset.pipeline.parts():
        terms = [term for term in found.terms if own.start <= term.index < own.stop]
        part = sum(term.part for term in terms) if found.terms else None
        clues.append(Clue(_said(template, fitted, which, columns, gap), part))
        if isinstance(template, Overlap | Mentions):
            marks += template.spans(row, fitted, dataset.pipeline.resources)
    clues.sort(key=lambda clue: -abs(clue.part or 0))
    speakers = columns.speakers or ("", "")
    return ConversationContent(
        messages=[
            Message(
                " ".join(_cell(row, speaker).split())[:LONGEST_NAME],
                _cell(row, text)[:LONGEST],
                sorted({(mark.start, mark.end) for mark in marks if mark.column == text}),
            )
            for speaker, text in zip(speakers, columns.texts, strict=True)
        ],
        gap=gap,
        clues=clues + [Clue("bias", term.part) for term in found.terms if _is_bias(term)],
        towards=found.towards,
        is_exact=found.method == "value × weight",
        typed=" | ".join(
            " ".join(_cell(row, name).replace("|", " ").split()) for name in dataset.pipeline.reads
        ),
        verdict=verdict(debugger),
    )


def _is_bias(term: Term) -> bool:
    return term.index < 0


def _cell(row: Table, column: str) -> str:
    """Typed input holds only the columns that the model reads."""
    return row.texts(column)[0] if column and row.has(column) else ""


def _said(template: Template, fitted: Fitted, which: Subject, columns: Columns, gap: str) -> str:
    row, resources = which.excerpt, which.dataset.pipeline.resources
    match template:
        case Gap() if (template.first, template.second) == columns.times:
            return f"gap of {gap.removesuffix(' later')}" if gap else "no times"
        case Overlap():
            shared = dict(template.stages(row, fitted, resources))["shared"].replace(" | ", ", ")
            return f"shares {shared}"[:LONGEST] if shared else "no shared word"
        case Mentions():
            who = _cell(row, template.who).strip()[:LONGEST_NAME] or "nobody"
            return f"names {who}" if template.spans(row, fitted, resources) else "not named"
        case Same() if (template.first, template.second) == columns.speakers:
            return "same speaker" if template.measure(row, resources)[0][0] else "new speaker"
        case _ if template.reads() in ([columns.texts[0]], [columns.texts[1]]):
            return (
                f"{template.kind} in {'1st' if template.reads()[0] == columns.texts[0] else '2nd'}"
            )
        case _:
            return template.label


def _gap(row: Table, times: Pair | None, dataset: Dataset) -> str:
    if not (times and all(map(row.has, times))):
        return ""
    for _, fitted in dataset.pipeline.blocks:  # Dates are read as the model learned to read them.
        row = row.read_as(fitted.formats) if times[0] in fitted.formats else row
    try:
        seconds = float(row.times(times[1])[0] - row.times(times[0])[0])
    except UserError:
        return ""
    if not isfinite(seconds):
        return ""
    # A unit is used from two of it, so that 90 seconds is not rounded to a minute.
    unit, size = next((pair for pair in UNITS if abs(seconds) >= 2 * pair[1]), UNITS[-1])
    plural = "s" if unit == "day" else ""
    return f"{int(abs(seconds) // size):,} {unit}{plural} {'earlier' if seconds < 0 else 'later'}"


def columns_of(dataset: Dataset) -> Columns | None:
    """The templates say what each column is. Where none does, a name such as `message1` may."""
    templates, table = [template for template, _ in dataset.pipeline.blocks], dataset.table

    def paired(kind: type[Overlap | Same | Gap]) -> Pair | None:
        return next(((t.first, t.second) for t in templates if isinstance(t, kind)), None)

    def named(stem: str) -> Pair | None:
        pair = f"{stem}1", f"{stem}2"
        return pair if all(map(table.has, pair)) else None

    speakers, times = paired(Same) or named("speaker"), paired(Gap) or named("time")
    # Two texts with neither speakers nor times may as well be two headlines.
    texts = (paired(Overlap) if speakers or times else None) or named("message")
    return Columns(texts, speakers, times) if texts else None


def _applies(learner: Learner) -> bool:
    return bool(learner.dataset.task.class_names and columns_of(learner.dataset))


PANE = Pane(content, _applies)
