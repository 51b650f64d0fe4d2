"""A table of examples: which columns fit, how wide each is, and a line of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from ....engine.views.examples.examples import ExamplesContent
from ...drawing.lines import Align, Line, cell, clamp
from ...terminal.palette import Palette

MARKS = 3  # columns taken by the batch's mark, the tick or cross, and the right margin
LEAST_INPUTS = 18  # columns that the inputs get before any extra does
LONG_CELL = 20  # a column with longer cells holds prose, which can be cut
PROSE, READABLE_PROSE = 12, 30  # the least that prose gets; and what it gets before other inputs
SHORT_TITLE, LONGEST_ANSWER, BAR = 8, 12, 8
# The columns are drawn in this order, with the inputs after the first two.
ORDER = ("number", "split", "label", "predicted", "bar", "confidence", "score", "loss", "margin")
_NUMBER = re.compile(r"[-+\d.,e%]*|NA", re.IGNORECASE)


@dataclass
class Column:
    key: str | int  # one of ORDER, or the index of an input
    title: str
    width: int
    align: Align = "right"


def title_line(columns: Sequence[Column], gap: str, palette: Palette) -> Line:
    return row_line(columns, [(column.title, palette.dim) for column in columns], gap)


def row_line(
    columns: Sequence[Column], cells: Sequence[tuple[str, Style | None]], gap: str
) -> Line:
    """`cells` has a text and its style for each column."""
    line: Line = []
    for column, (text, style) in zip(columns, cells, strict=True):
        line += [Segment(gap), cell(text, column.width, style, column.align)]
    return line


def plan_columns(content: ExamplesContent, width: int) -> list[Column]:
    rows = [example.cells for example in content.examples]
    if content.per_token:
        return _for_texts(content, rows, width)
    _, wishes = _sizes(content.columns, rows)
    wanted = sum(wishes) + len(wishes)
    own = _answers(content)
    needed = min(wanted, max(width * 2 // 5, LEAST_INPUTS))

    def room() -> int:
        return width - MARKS - sum(column.width + 1 for column in own.values())

    extras = _extras(content)
    if room() < needed:
        # The label always stays. If the number's room would not do, a predicted class gives way,
        # since the tick or cross says whether it was the label.
        cramped = content.chooses and room() + own["number"].width + 1 < needed
        del own["predicted" if cramped else "number"]
        extras = []
    for column in extras:
        if room() - column.width - 1 >= needed:
            own[str(column.key)] = column
    if predicted := own.get("predicted"):
        if room() - wanted >= len("predicted") - predicted.width:
            predicted.width = max(predicted.width, len("predicted"))
        if predicted.width >= len("predicted"):
            predicted.title = "predicted"
    # The full title is used only if the columns can still stand two spaces apart.
    spare = room() - wanted - len(own) - len(wishes)
    if (column := own.get("confidence")) and column.width + spare >= len("probability"):
        column.title, column.width = "probability", len("probability")
    inputs = input_columns(content.columns, rows, room())
    before, after = ([own[key] for key in keys if key in own] for keys in (ORDER[:2], ORDER[2:]))
    return before + inputs + after


def _for_texts(content: ExamplesContent, rows: Sequence[Sequence[str]], width: int) -> list[Column]:
    """A text has no label. It has a count of the tokens that were right, and their mean loss."""
    counts = max(len("right"), *(len(example.predicted) for example in content.examples))
    before, after = [_answers(content)["number"]], [Column("loss", "loss", 5)]

    def room() -> int:
        return width - MARKS - sum(column.width + 1 for column in before + after)

    wanted = min(_sizes(content.columns, rows)[1][0], READABLE_PROSE)
    if room() > counts + 1 + min(wanted, LEAST_INPUTS):
        after.insert(0, Column("predicted", "right", counts))
    if content.has_splits and room() > len("split") + 1 + wanted:
        before.append(Column("split", "split", 5, "left"))
    return before + input_columns(content.columns, rows, room()) + after


def _answers(content: ExamplesContent) -> dict[str, Column]:
    examples = content.examples
    label = max(cell_len(e.label) for e in examples)
    size = max(cell_len(e.predicted) for e in examples)
    align: Align = "right"
    if content.chooses:  # words line up on the left, but short ones read better in the middle
        label = size = max(label, size)
        align = "centre" if size <= 2 else "left"
    else:  # a width that holds still while the numbers change
        size = max(size, SHORT_TITLE)
    return {
        "number": Column("number", "#", len(str(max(e.number for e in examples)))),
        "label": Column("label", "label", clamp(label, len("label"), LONGEST_ANSWER), align),
        "predicted": Column("predicted", "pred", clamp(size, len("pred"), LONGEST_ANSWER), align),
    }


def _sizes(names: list[str], rows: Sequence[Sequence[str]]) -> tuple[list[int], list[int]]:
    """The width of each input's cells, and the width that it needs to show its title too."""
    cells = [max(cell_len(row[index]) for row in rows) for index in range(len(names))]
    return cells, [max(size, cell_len(name)) for size, name in zip(cells, names, strict=True)]


def _extras(content: ExamplesContent) -> list[Column]:
    """The columns that are shown only if there is room, with the most useful first."""
    extras = [Column("loss", "loss" if content.has_loss else "error", 5)]
    if content.chooses and not content.has_loss:
        extras = [Column("margin", "margin", 6)]
    if content.has_splits:
        extras.append(Column("split", "split", 5, "left"))
    if content.has_probabilities:
        return [Column("confidence", "prob", 4), *extras, Column("bar", "", BAR)]
    return [Column("score", "score", 5), *extras] if content.chooses else extras


def input_columns(names: list[str], rows: Sequence[Sequence[str]], room: int) -> list[Column]:
    """Prose comes first. Other cells are shown whole or not at all, though a title may be cut."""
    cells, wishes = _sizes(names, rows)
    widths: dict[int, int] = {}

    def spare() -> int:
        return room - sum(widths.values()) - len(widths)

    def admit(index: int, least: int) -> bool:
        if widths and least >= spare():
            return False
        widths[index] = clamp(least, 1, spare() - 1)
        return True

    def grow(most: int) -> None:
        """Share the spare room out evenly, starting with the columns that want the least."""
        short = sorted(widths, key=wishes.__getitem__)
        for done, index in enumerate(short):
            share = max(spare(), 0) // (len(short) - done)
            widths[index] = clamp(min(wishes[index], most), widths[index], widths[index] + share)

    for index in (index for index, size in enumerate(cells) if size > LONG_CELL):
        admit(index, PROSE)
    grow(READABLE_PROSE)
    for index, size in enumerate(cells):
        if size <= LONG_CELL and not admit(index, max(size, min(wishes[index], SHORT_TITLE))):
            break
    grow(room)
    return [
        Column(
            index,
            names[index],
            width,
            "right" if all(_NUMBER.fullmatch(row[index]) for row in rows) else "left",
        )
        for index, width in sorted(widths.items())
    ]
