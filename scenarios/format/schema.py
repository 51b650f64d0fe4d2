"""The keys of a scenario file."""

from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import force_setattr, replace

from ...engine import limits
from ...engine.data.row_edits import Cell
from ...engine.debugger.lessons.drill_graphs import DrillTable, drill_graph
from ...engine.debugger.lessons.exercise import Exercise
from ...engine.debugger.lessons.script import ScriptStop
from ...engine.features.catalog import AnyTemplate
from ...engine.features.chat.candidates import Chat
from ...engine.features.chat.log import Layout
from ...engine.features.measured import Columns
from ...engine.features.text.next_token import Vocabulary
from ...engine.features.text.units import Unit
from ...engine.models.expression import Expression
from ...engine.models.settings import Model, Train
from ...engine.spec import Count, Fraction, Natural, Spec
from .candidate import CANDIDATES

FORMAT = 1
SOURCES = ("rows", "file", "generator", "dataset")  # The keys of [data] that can give its rows.
# The keys of [data] that say how a file is read. They can be set anew for a file to predict for.
READING_KEYS = (
    *("columns", "encoding", "separator", "decimal", "dates"),
    *("sheet", "header", "keep_rows", "raw"),
)
ColumnKind = Literal["number", "category", "date", "text"]


class Data(Spec, frozen=True, kw_only=True):
    # Where the rows come from: one of these four.
    rows: list[dict[str, Any]] | None = None
    file: str | None = None
    generator: str | None = None
    dataset: str | None = None

    target: str | None = None
    task: Literal["classify", "regress", "rank", "next-token"] | None = None
    positive: str | bool | int | float | None = None
    scale_target: bool = False  # learn a number in standard deviations from its mean
    # Learn the logarithm of a positive number. With "linear-tail", predictions grow only linearly
    # once they pass the highest training target.
    log_target: bool | Literal["linear-tail"] = False
    ignore: list[str] = []  # columns to leave out of guessed features
    kinds: dict[str, ColumnKind] = {}  # columns that guessed features are to use, and as what
    weight: str | None = None  # a column that says how much each row counts in training

    # How to read a file.
    columns: list[str] = []
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    sheet: str | None = None
    header: Natural | None = None  # the header's line, or 0 if there is none
    keep_rows: bool = False  # keep a row of totals, and repeats of the header
    raw: bool = False  # leave lists, merged cells and row names as they are written
    spelling: Literal["auto", "loose", "exact"] | None = None

    chat: Layout | None = None  # the rows are messages, and the target links them to their parents

    # How a text becomes the rows of the next-token task.
    unit: Unit = "characters"
    lines: bool | None = None  # whether each line is an example; unset, the text decides
    context: Annotated[int, Meta(ge=1, le=limits.CONTEXT)] | None = None  # tokens read at once
    max_characters: Count = 4_000_000  # the rest of a longer text is not used

    # What a generator makes.
    size: Count = 400
    noise: Annotated[float, Meta(ge=0, le=1)] = 0.0

    # How the rows are split.
    validation: Fraction | None = None
    test: Fraction | None = None
    validation_file: str | None = None
    test_file: str | None = None
    group: str | None = None  # rows that agree in this column stay together
    copies: list[Columns] | None = None  # so do rows that agree in all of one list's columns
    time: str | None = None  # train on the earliest rows by this column, and test on the latest
    folds: Annotated[int, Meta(ge=2, le=1000)] | None = None
    fold: Count = 1  # which of the folds is the test rows
    seed: Natural = 0

    # Edits, by example number. They leave the numbers and the split as they were.
    drop: list[Count] = []
    relabel: dict[str, Cell] = {}
    move: dict[str, dict[str, Cell]] = {}  # new cells, by column
    add: list[dict[str, Cell]] = []  # training rows, numbered on from the last row

    def __post_init__(self) -> None:
        # Neighbouring messages share their candidates, so a random split of a chat would leak.
        if self.is_chat and not (self.dataset or self.group or self.time):
            force_setattr(self, "time", self.layout.time)

    @property
    def sources(self) -> list[str]:
        """Those of SOURCES that are set. None is, if the rows come from Python."""
        return [key for key in SOURCES if getattr(self, key) is not None]

    @property
    def unedited(self) -> "Data":
        return replace(self, drop=[], relabel={}, move={}, add=[])

    @property
    def is_chat(self) -> bool:
        return self.chat is not None or self.task == "rank"

    @property
    def layout(self) -> Layout:
        return self.chat or Layout()


class Expect(Spec, frozen=True):
    conditions: list[str] = []


class Scenario(Spec, frozen=True, kw_only=True):
    format: int = FORMAT
    title: str = ""
    description: str = ""
    view: Literal["overview", "playground"] = "overview"  # the one that it opens in
    candidate: str | None = None  # the kind of model to guess; unset, a search chooses it
    data: Data = Data()
    features: list[AnyTemplate] = []
    model: Model = Model()
    train: Train = Train()
    graph: Expression | None = None
    drill: DrillTable | None = None  # It makes the graph.
    expect: Expect = Expect()
    exercise: Exercise = Exercise()
    script: list[ScriptStop] = []
    scenes: dict[str, dict[str, Any]] = {}  # whole scenarios, for the script to `load`

    def __post_init__(self) -> None:
        """A chat's layout is written once, in [data.chat], and its template is given it.

        In the same way, a vocabulary is given data.unit.
        """
        layout = self.data.layout
        if self.drill:
            if self.graph or self.script:
                raise ValueError("drill: it makes its own [graph] and questions. Remove yours.")
            force_setattr(self, "graph", drill_graph(self.drill))
        if self.candidate not in (None, *CANDIDATES):
            raise ValueError(
                'candidate: give "linear", "small network" or "network". '
                'You may add " with buckets", and then ", log target".'
            )
        for index, template in enumerate(self.features):
            if isinstance(template, Vocabulary):
                if template.unit not in (None, self.data.unit):
                    raise ValueError("features: the unit is set by data.unit. Move it.")
                self.features[index] = replace(template, unit=self.data.unit)
            if not self.data.is_chat:
                if isinstance(template, Chat):
                    raise ValueError('features: kind = "chat" needs a [data.chat] table. Add one.')
            elif isinstance(template, Chat):
                if template.layout not in (Layout(), layout):
                    raise ValueError("features: a chat's layout is set in [data.chat]. Move it.")
                self.features[index] = replace(template, layout=layout)
            elif template.enabled:
                raise ValueError('features: a chat log takes one template, of kind = "chat".')
