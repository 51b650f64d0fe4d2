"""The rows whose label is likeliest to be wrong, each reviewed with one key."""

from rich.cells import cell_len
from rich.style import Style

from ....engine.views.examples.suspects import Suspect, SuspectsContent
from ...drawing.border import Keys
from ...drawing.lines import Line, Lines, clamp, joined, seg
from ...drawing.text import number
from ..pane import Action, Pane
from .columns import Column, input_columns, row_line, title_line

# No command names a row, so keys that are typed ahead of the screen still land on the right ones.
COMMANDS = {
    "L": "review relabel",
    "O": ":review relabel ",
    "x": "review drop",
    "k": "review keep",
    "u": "review undo",
    "enter": "review apply",
    "home": "select first",
    "end": "select last",
}
ROOMY = 100  # From this width on, each row's split is shown.


class SuspectsPane(Pane[SuspectsContent | None]):
    LIT_ONLY = "LOxku"  # A stray key in another pane must not decide a row's fate.
    _top = 0

    def keys(self) -> Keys:
        if not (content := self.content):
            return (("enter", "rank the rows"),)
        other = [("O", "other label")] if content.chooses else []
        decisions = [("L", "relabel"), ("x", "drop"), ("k", "keep")]
        return [*decisions, ("enter", "apply all"), ("u", "undo"), *other, ("↑↓", "select")]

    def heading(self, width: int) -> Line:
        if not (content := self.content):
            return []
        palette, verbs = self.palette, content.verbs
        parts = [seg(f"{content.doubted:,} of {content.total:,} doubted", palette.text)]
        for verb, said in (("relabel", "to relabel"), ("drop", "to drop"), ("keep", "kept")):
            if verb in verbs:
                parts.append(seg(f"{verbs[verb]:,} {said}", self._ink(verb)))
        return joined(([part] for part in parts), "  ", width)

    def press(self, key: str) -> Action | None:
        if not self.content:
            return ["suspects"] if key == "enter" else None
        if key == "L" and not self.content.chooses:  # Only the user knows the right number.
            return [COMMANDS["O"]]
        if key in COMMANDS:
            return [COMMANDS[key]]
        return None if (distance := self.moved(key)) is None else [f"select {distance:+}"]

    def click(self, column: int, row: int) -> Action:
        if not (content := self.content) or row < 1:
            return ()
        clicked = content.suspects[self._top + row - 1 - content.first :][:1]
        return [f"select {suspect.number}" for suspect in clicked]

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        if not content:
            said = "This run's rows are not ranked yet. `enter` lists the likeliest wrong labels."
            return self.note(said, width)
        columns = _columns(content, width)
        foot = self._whole_labels(content, columns)
        room, first = max(height - 1 - len(foot), 1), content.first
        top = self.window(self._top, content.selected or 0, room, content.total)
        self._top = top = clamp(top, first, first + len(content.suspects) - room)
        lines = [title_line(columns, " ", palette)]
        for index, suspect in enumerate(content.suspects[top - first :][:room], top):
            line = row_line(columns, [self._cell(suspect, column) for column in columns], " ")
            lines.append(self.highlighted(line, width) if index == content.selected else line)
        return lines + foot

    def _whole_labels(self, content: SuspectsContent, columns: list[Column]) -> Lines:
        """Where long labels are cut, a last line spells out the choice that `L` would make."""
        width = next(column.width for column in columns if column.key == "label")
        if all(cell_len(suspect.label) <= width for suspect in content.suspects):
            return []
        if content.selected is None:
            return [[]]
        suspect, palette = content.suspects[content.selected - content.first], self.palette
        label, rival = seg(f" {suspect.label}", palette.text), seg(suspect.rival, palette.warning)
        return [[label, seg(" → ", palette.dim), rival]]

    def _ink(self, verb: str) -> Style:
        palette = self.palette
        return {"relabel": palette.accent, "drop": palette.bad}.get(verb, palette.good)

    def _cell(self, suspect: Suspect, column: Column) -> tuple[str, Style]:
        palette = self.palette
        plain = palette.dim if suspect.verb == "drop" else palette.text
        match column.key:
            case int(index):
                return suspect.cells[index], plain
            case "verb":
                return suspect.verb, self._ink(suspect.verb)
            case "number":
                return str(suspect.number), palette.dim
            case "split":
                return suspect.split[: column.width], palette.dim
            case "label":
                return suspect.label, palette.dim if suspect.verb == "relabel" else plain
            case "rival" if suspect.verb:
                return suspect.rival, palette.accent if suspect.verb == "relabel" else palette.dim
            case "rival":
                return suspect.rival, palette.warning if suspect.doubted else palette.dim
            case "score":
                return number(suspect.score, column.width), plain
            case _:
                return "", plain


def _columns(content: SuspectsContent, width: int) -> list[Column]:
    suspects, align = content.suspects, "left" if content.chooses else "right"
    # A decision must move no column, so the rivals' width follows from the labels alone.
    label = clamp(max(cell_len(each.label) for each in suspects), len("label"), width // 5)
    before = [
        Column("verb", "review", len("relabel"), "left"),
        Column("number", "#", len(str(max(each.number for each in suspects)))),
        *([Column("split", "split", 5, "left")] if width >= ROOMY else []),
        Column("label", "label", label, align),
        Column("rival", "suggested", max(label, len("suggested")), align),
        Column("score", "score", 5),
    ]
    if sum(column.width + 2 for column in before) <= 0.6 * width:  # There is room for wider gaps.
        before[1:] = [part for column in before[1:] for part in (column, Column("gap", "", 0))]
    room = width - 1 - sum(column.width + 1 for column in before)
    return before + input_columns(content.columns, [each.cells for each in suspects], room)
