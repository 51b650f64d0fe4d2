"""The gradient drill: one graph after another, whose gradients the student fills in."""

from collections.abc import Callable, Collection
from dataclasses import replace

from ...errors import UserError
from ...models.expression import Expression
from ..debugger import Debugger
from ..explain.stepping.shown_graph import shown_graph
from ..explain.stepping.substeps import substeps
from ..work import Work, as_work
from .card import Narration, Note
from .drill_graphs import LEVELS, RESULT, DrillTable, drill_graph
from .drill_questions import Blank
from .numbers import read_number
from .questions import Question

# These cannot show a gradient, so they work while there is still one to fill in.
HARMLESS = (
    "answer", "hint", "stop", "pause", "help", "theme", "screenshot", "open", "quit",
    "toggle digits", "toggle table",
)  # fmt: skip
OPENING = (
    f"If a value rises by 0.01 and that raises `{RESULT}` by 0.03, the value's gradient is 3. "
    f"Fill in each gradient, from `{RESULT}` backward."
)


class Drill:
    def __init__(self, level: int, seed: int, opened: Callable[[DrillTable], Debugger]) -> None:
        """`opened` gives a debugger on the graph of a table."""
        self._opened = opened
        self._open(level, seed)

    @property
    def is_finished(self) -> bool:
        return self.index == self.count

    @property
    def following(self) -> tuple[int, int]:
        """The next graph's level and seed. One slip does not hold a student back."""
        rises = len(self.solved) >= self.count - 1
        return min(self.level + rises, len(LEVELS)), self.seed + 1

    @property
    def narration(self) -> Narration:
        topic = LEVELS[self.level - 1].topic
        title = f"Level {self.level} of {len(LEVELS)}: {topic} · seed {self.seed}"
        if self._question:
            card = self._question.card
            text = "" if self.index or card.note else OPENING  # The graph needs the rows.
            card = replace(card, note=card.note or self._verdict)
            keys = ("h", "hint"), ("]", "skip, and show the working")
            return Narration(
                title, text, self.index + 1, self.count, False, card, keys, locks=True, trains=False
            )
        level, score = self.following[0], f"{len(self.solved)} of {self.count}"
        onward = f"Next is level {level}: {LEVELS[level - 1].topic}."
        if level == self.level:
            is_top = len(self.solved) >= self.count - 1
            onward = "This is the top level." if is_top else f"Get {self.count - 1} to go up."
        last = self._verdict and f"{'✓ ' * (self._verdict.tone == 'right')}{self._verdict.text}\n"
        text = f"{last or ''}Score: {score} right at the first try. {onward}"
        keys = ("]", "next graph"), *[("[", "an easier one")] * (self.level > 1)
        trains = (
            self.debugger.timeline.frontier > 0
        )  # A finished graph may be trained, if one likes.
        return Narration(title, text, self.count, self.count, False, None, keys, trains=trains)

    def permit(self, command: str) -> None:
        if self._question and not f"{command} ".startswith(tuple(f"{c} " for c in HARMLESS)):
            raise UserError("That waits until every gradient is filled in. `]` skips this one.")

    def answer(self, typed: str) -> Work[None]:
        question = self._asked()
        read_number(typed)  # A slip of the finger is no wrong answer.
        yield from question.answer(typed)
        if not question.done:
            self._has_missed = True
            return
        if not self._has_missed:
            self.solved.add(self.index + 1)
        self._ask(self.index + 1, Note("right", f"Right: {self._blanks[self.index].working}."))

    def hint(self) -> None:
        self._asked().hint()

    def move(self, where: str) -> None:
        """Carry out `stop WHERE`."""
        if where == "next" and self._question:
            self._ask(self.index + 1, Note("hint", f"Skipped: {self._blanks[self.index].working}."))
        elif where == "next":
            self._open(*self.following)
        elif where == "previous" and self.is_finished:
            self._open(max(self.level - 1, 1), self.seed + 1)
        elif where != "here":
            raise UserError("The drill only goes forward. `]` skips a gradient.")

    def resume(self, index: int, solved: Collection[int]) -> None:
        index = min(index, self.count - 1)
        self.solved = {number for number in solved if number <= index}
        self._ask(index, None)

    def _open(self, level: int, seed: int) -> None:
        table = DrillTable(level=level, seed=seed)
        self.level, self.seed, self.debugger = level, seed, self._opened(table)
        self.solved: set[int] = set()  # the numbers of those that were right at the first try
        self._blanks, self._substeps = _blanks_of(self.debugger, drill_graph(table))
        self.count = len(self._blanks)
        self.debugger.show(view="graph", focus="graph", zoom=True)
        self._ask(0, None)

    def _ask(self, index: int, verdict: Note | None) -> None:
        """The graph view is stepped as far as the gradient before, and shows its working."""
        self.index, self._verdict, self._has_missed = index, verdict, False
        debugger, blank = self.debugger, None if self.is_finished else self._blanks[index]
        debugger.substep = self._substeps[index]
        debugger.show(asked=blank.name if blank else "")
        self._question = blank and Question(blank.stop, debugger, lambda: as_work(debugger))

    def _asked(self) -> Question:
        if not self._question:
            raise UserError("Every gradient here is filled in. `]` makes the next graph.")
        return self._question


def _blanks_of(debugger: Debugger, graph: Expression) -> tuple[list[Blank], list[int]]:
    """The gradients as the backward pass completes them, and the substeps between them."""
    tracer, state = debugger.tracer, debugger.state
    trace, shown = tracer.trace(state.weights, state.step, 0), shown_graph(tracer)
    ops, blanks, reached = {node.name: node.op for node in graph.nodes}, [], []
    for number, substep in enumerate(substeps(tracer), 1):
        if substep.phase == "forward":
            reached = [number]
        elif (edge := substep.edge) and edge == (uses := shown.uses(edge.input))[-1]:
            blanks.append(Blank(edge.input, uses, trace, ops))
            reached.append(number)
    return blanks, reached
