"""What is wrong with the run. The finding under the cursor is spelled out, with its cure."""

from ...engine.figures import counted
from ...engine.views.findings import FindingRow, FindingsContent
from ..drawing.border import Keys
from ..drawing.lines import Line, Lines, clamp, indent, seg, wrap
from .pane import Action, Pane

MARGIN = 4  # columns before a finding's text, which its number takes


class FindingsPane(Pane[FindingsContent]):
    GROW = (1.0, 1.6)
    LIT_ONLY = "F"
    cursor = 0
    _top = 0
    _owners: tuple[int, ...] = ()  # the finding that each line in sight belongs to

    def heading(self, width: int) -> Line:
        rows = self.content.rows
        said = f"{counted(len(rows), 'fault')}, the gravest first" if len(rows) > 1 else ""
        return [seg(said, self.palette.dim)] if said else []

    def keys(self) -> Keys:
        if not (row := self._chosen()):
            return ()
        keys = [("↑↓", "move")] if len(self.content.rows) > 1 else []
        keys.append(("enter", "show me" if row.step is None else f"go to step {row.step}"))
        if row.is_cured or not row.outcome:
            keys.append(("F", "apply the cure" if row.is_cured else "try cures"))
        return (*keys, ("1", "overview"))

    def wanted_height(self, width: int) -> int:
        return max(sum(map(len, self._blocks(width))), 2)

    def press(self, key: str) -> Action | None:
        if not (row := self._chosen()):
            return None
        if key == "enter":
            return [f"finding {self.cursor + 1}"]
        if key == "F":
            return [f"cure {self.cursor + 1}" if row.outcome else "doctor"]
        if (distance := self.moved(key)) is None:
            return None
        self.cursor = clamp(self.cursor + distance, 0, len(self.content.rows) - 1)
        return ()

    def click(self, column: int, row: int) -> Action:
        if row >= len(self._owners):
            return ()
        again, self.cursor = self._owners[row] == self.cursor and self.focused, self._owners[row]
        return [f"finding {self.cursor + 1}"] if again else ()

    def draw(self, width: int, height: int) -> Lines:
        if not self._chosen():
            self._owners, so_far = (), "" if self.content.finished else " so far"
            more = "" if self.content.finished else " `:doctor` trains to the end and looks again."
            said = f"None of the checks sees a fault in this run{so_far}.{more}"
            return self.note(self.content.held_back or said, width)
        blocks = self._blocks(width)
        if sum(map(len, blocks)) > height:  # Then the others are cut down to their headings.
            blocks = [b if index == self.cursor else b[:1] for index, b in enumerate(blocks)]
        lines = [line for block in blocks for line in block]
        first = sum(map(len, blocks[: self.cursor]))
        lowest = first + len(blocks[self.cursor]) - height
        self._top = clamp(min(max(self._top, lowest), first), 0, len(lines) - height)
        self.scroll = self._top, height, len(lines)
        owners = [index for index, block in enumerate(blocks) for _ in block]
        self._owners = tuple(owners[self._top :])
        return lines[self._top : self._top + height]

    def _chosen(self) -> FindingRow | None:
        rows = self.content.rows
        self.cursor = clamp(self.cursor, 0, len(rows) - 1)
        return rows[self.cursor] if rows else None

    def _blocks(self, width: int) -> list[Lines]:
        palette, blocks = self.palette, []
        for index, row in enumerate(self.content.rows):
            title = [seg(f"{index + 1:>2}  ", palette.dim), seg(row.kind, palette.warning)]
            if row.step is not None:
                title.append(seg(f"  from step {row.step}", palette.dim))
            if row.is_cured:
                title.append(seg("  ✓ has a cure", palette.good))
            if index == self.cursor and self.focused:
                title = self.highlighted(title, width)
            room, ink = width - MARGIN - 1, palette.good if row.is_cured else palette.dim
            body = wrap(row.message, room, palette.text, palette.key)
            body += wrap(row.outcome or "No cure has been tried yet.", room, ink)
            blocks.append([title, *indent(body, MARGIN)])
        return blocks
