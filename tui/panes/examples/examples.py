"""The table of examples, each with its prediction."""

from rich.segment import Segment
from rich.style import Style

from ....engine.figures import counted
from ....engine.views.examples.examples import Example, ExamplesContent
from ...drawing.bars import bar
from ...drawing.border import Keys
from ...drawing.figures import sign_style, verdict
from ...drawing.lines import Line, Lines, clamp, joined, seg
from ...drawing.text import number
from ..pane import Action, Pane
from .columns import BAR, MARKS, Column, plan_columns, row_line, title_line

IN_BATCH = "◇"  # An arrow would be taken for the cursor.
COMMANDS = {
    "home": "select first",
    "end": "select last",
    "enter": "why",
    "o": "sort next",
    "f": "filter next",
    "/": ":filter ",
    # These name no number, since a key that is typed ahead may come before this pane's content.
    "L": ":relabel selected ",
    "x": "drop selected",
    "u": "undo",
}


class ExamplesPane(Pane[ExamplesContent]):
    KEYS = (
        ("↑↓", "select"),
        ("enter", "why"),
        ("o", "sort"),
        ("f", "filter"),
        ("/", "search"),
        ("L", "relabel"),
        ("x", "drop"),
        ("u", "undo"),
        ("r", "reverse"),
    )
    LIT_ONLY = "Lxu"  # A stray key in another pane must not edit the data.
    _top = 0

    def keys(self) -> Keys:
        return [key for key in self.KEYS if key[0] != "L" or not self.content.per_token]

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        count = f"{content.right}/{content.total} right"
        # In a list of mistakes, "0/12 right" would say nothing, so the rows are just counted.
        if content.right is None or (content.filter and not content.right):
            count = counted(content.total, "row")
        parts = [seg(count, palette.text)]
        if content.filter:
            parts.append(seg(content.filter, palette.warning))
        if content.sort != "row" or content.descending:
            parts.append(
                seg(f"by {content.sort} {'▼' if content.descending else '▲'}", palette.warning)
            )
        if not content.has_loss:  # a stored example is not its own neighbour
            parts.append(seg("each left out", palette.dim))
        if content.held_back:
            parts.append(seg(f"{content.held_back:,} test rows held back", palette.dim))
        elif content.examples and content.examples[0].split == "test":
            parts.append(seg("do not tune on these", palette.bad))
        if any(example.in_batch for example in content.examples):
            parts.append(seg(f"{IN_BATCH} in the batch", palette.train))
        return joined(([part] for part in parts), "  ", width)

    def wanted_height(self, width: int) -> int | None:
        return None if self.content.filter else self.content.total + 1

    def press(self, key: str) -> Action | None:
        content = self.content
        if key in COMMANDS:
            return [COMMANDS[key]]
        if (distance := self.moved(key)) is not None:
            return [f"select {distance:+}"]
        if key == "r":
            return [f"sort {content.sort} {'up' if content.descending else 'down'}"]
        return ["filter"] if key == "escape" and content.filter else None

    def click(self, column: int, row: int) -> Action:
        content, index = self.content, self._top + row - 1
        if row < 1 or not 0 <= index - content.first < len(content.examples):
            return ()
        if index == content.selected and self.focused:
            return ["why"]
        return [f"select {content.examples[index - content.first].number}"]

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        if not content.examples:
            return self.note("No example matches. Press `esc` for all.", width)
        room, selected, top = max(height - 1, 1), content.selected or 0, self._top
        if not top - room <= selected < top + 2 * room:  # after a jump, it goes in the middle
            top = selected - room // 2
        top = self.window(top, selected, room, content.total)
        self._top = top = clamp(top, content.first, content.first + len(content.examples) - room)

        columns = plan_columns(content, width)
        roomy = MARKS + sum(column.width + 2 for column in columns) <= width
        gap = "  " if roomy else " "
        lines = [[Segment("  "), *title_line(columns, gap, palette)]]
        for index, example in enumerate(content.examples[top - content.first :][:room], top):
            line = [self._mark(example), verdict(example.right, palette)]
            line += row_line(columns, [self._cell(example, column) for column in columns], gap)
            lines.append(self.highlighted(line, width) if index == content.selected else line)
        return lines

    def _mark(self, example: Example) -> Segment:
        if example.edited:
            return seg("*", self.palette.key)
        return seg(IN_BATCH if example.in_batch else " ", self.palette.train)

    def _cell(self, example: Example, column: Column) -> tuple[str, Style | None]:
        palette = self.palette
        match column.key:
            case int(index):
                return example.cells[index], palette.text
            case "number":
                return str(example.number), palette.dim
            case "split":
                return example.split[: column.width], palette.dim
            case "label":
                return example.label, palette.text
            case "predicted":
                ink = verdict(example.right, palette).style
                return example.predicted, palette.text if self.content.per_token else ink
            case "bar":
                ink = palette.good if example.right else palette.bad
                return bar(example.confidence, BAR, ink).text, ink
            case "confidence":
                return f"{example.confidence:.0%}", palette.text
            case "score":
                ink = sign_style(example.score, palette)
                return number(example.score, column.width, sign=True), ink
            case "margin":  # With no loss, examples are ranked by minus their margin.
                return number(-example.loss, column.width, sign=True), palette.text
            case _:
                tiny = 0 <= example.loss < 0.01  # 0.004 is easier to compare than 4e-3
                text = f"{abs(example.loss):.3f}" if tiny else number(example.loss, column.width)
                return text, palette.text
