"""The examples table as plain text, for callers with no screen."""

from collections.abc import Sequence

from ...data.dataset import SPLITS
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ...figures import brief, brief_cell, counted
from ...text_table import aligned
from ..mentions import true_label
from ..scoring import answer_of, scoreboard
from .examples import shown_columns
from .filter_terms import held_back
from .listing import listed_rows

PRINTED = 50  # how many rows, unless more are asked for
LONGEST = 100  # the most characters of a cell


def examples_text(debugger: Debugger, most: int | None = PRINTED) -> Work[str]:
    dataset, display, learner = debugger.dataset, debugger.display, debugger.learner
    listed = yield from listed_rows(debugger)
    heading = [counted(len(listed), "row") + (f" with {display.filter}" if display.filter else "")]
    if display.sort != "row" or display.descending:
        heading.append(f"by {display.sort}, {'highest' if display.descending else 'lowest'} first")
    title = f"At step {debugger.state.step}: {', '.join(heading)}."
    title += " Test rows are left out." if held_back(dataset, display.filter) else ""
    if not len(rows := listed[:most]):
        return title
    board, table = (yield from scoreboard(debugger, rows, "printed")), dataset.table.take(rows)
    columns = [
        ["example", *map(str, rows + 1)],
        ["split", *(SPLITS[number] for number in dataset.split_of[rows])],
    ]
    answers = [answer_of(board, dataset, index) for index in range(len(rows))]
    if dataset.task.per_token:
        columns.append(["right", *answers])
    else:
        columns.append(["label", *(true_label(dataset, row) for row in rows.tolist())])
        columns.append(["predicted", *answers])
        if learner.gives_probabilities:
            columns.append(["confidence", *(f"{value:.1%}" for value in board.confidence)])
    columns.append(["loss" if learner.loss_name else "error", *map(brief, board.loss)])
    columns += [[name, *map(brief_cell, table.texts(name))] for name in shown_columns(debugger)]
    more = len(listed) - len(rows)
    ending = [f"... and {more:,} more. `list all` prints every one."] if more else []
    return "\n".join([title, printed(list(zip(*columns, strict=True))), *ending])


def printed(table: Sequence[Sequence[str]]) -> str:
    """Each cell is put on one line, since a user's text may have several."""
    return aligned([list(map(_cut, row)) for row in table], len(table[0]))


def _cut(cell: str) -> str:
    text = " ".join(cell.split(None, LONGEST)[:LONGEST])
    return text if len(text) <= LONGEST else f"{text[: LONGEST - 3]}..."
