"""The training rows that pushed a prediction each way: two lists, and what they add up to."""

from ....engine.figures import brief
from ....engine.views.examples.influence import KINDS, InfluenceContent, Row
from ...drawing.border import Keys
from ...drawing.figures import answer, sign_style
from ...drawing.lines import Line, Lines, clamp, flow, indent, joined, length, packed, seg
from ..pane import SIDEWAYS, Action, Pane
from .influence_rows import Cards, RowTable

ROW_KEYS = {"L": ":relabel {} ", "x": "drop {}", "y": "why {}"}
RAW_KEY = "*"  # As in `why`, it brings the plain arithmetic.
DETAIL_FROM = 17  # A pane with fewer rows does not spell out the row under the cursor.


class InfluencePane(Pane[InfluenceContent]):
    WAITING = "Replaying the run, to add up each training row's push. `escape` leaves."
    ESCAPE = ("view examples",)
    LIT_ONLY = "".join(ROW_KEYS)  # With no focus it shows no cursor, and so no row to act on.

    def __init__(self) -> None:
        self._side = 0  # which of the two lists has the cursor
        self._cursors, self._tops = [0, 0], [0, 0]
        self._origin: int | None = None  # the step at which Enter was first pressed
        self._left_at = 0, [0, 0], [0, 0]  # the list, cursors and tops at that time
        self._has_left = False
        self._followed: tuple[int, int] | None = None  # a step, and the row that it learns from
        self._about: tuple[int, tuple[str, ...]] | None = None
        self._spots: dict[int, tuple[int, int, int]] = {}  # a line's list, first row and row width

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        name = f"example {content.subject.number}" if content.subject.number else "your input"
        style = palette.warning if content.split == "test" else palette.dim
        parts = [seg(name, palette.text), seg(content.split, style)]
        parts.append(seg(KINDS.get(content.kind, ""), palette.dim))
        return joined(([part] for part in parts if part.text), "  ", width)

    def keys(self) -> Keys:
        along, across = ("←→", "↑↓") if self._has_pictures else ("↑↓", "←→")
        back = [("backspace", f"to step {self._origin}")] if self._is_away else []
        other = "raw" if self.content.kind == "net" else "net"
        # A narrow border loses the last of these, and the keys that edit the data must be shown.
        return [
            *back,
            ("enter", "its update"),
            *[("L", "relabel")] * bool(self.content.prediction),  # A text has no label.
            ("x", "drop"),
            *[(RAW_KEY, other)] * bool(self.content.kind),
            (across, "other list"),
            ("y", "why"),
            (along, "move"),
            ("t", "try"),
        ]

    def draw(self, width: int, height: int) -> Lines:
        content, width = self.content, width - 2
        if (about := (content.subject.number, content.subject.cells)) != self._about:
            self._about, self._origin, self._side = about, None, 0
            self._cursors, self._tops = [0, 0], [0, 0]
        if self._has_left and content.step == self._origin:  # It is back, so the cursor is too.
            self._side, self._cursors, self._tops = self._left_at
            self._origin = None
        self._has_left = self._is_away
        self._follow(content.coming)
        sides, self._spots = self._sides(), {}
        if not sides[self._side][2]:
            self._side = int(not sides[0][2])
        layout = (Cards if self._has_pictures else RowTable)(content, width, height, self.palette)
        story = self._story(layout.story_width)
        if not (content.raised or content.lowered):
            note = self.note("No row has pushed it yet. `c` trains.", width)
            return indent(layout.around(story, [])[0]) + note

        for side, (_, _, rows) in enumerate(sides):
            self._cursors[side] = clamp(self._cursors[side], 0, len(rows) - 1)
        detail = layout.detail(self._row()) if height >= DETAIL_FROM else []
        # The totals are given the most room that they could need, so that the lists hold still.
        head, foot = layout.around(story, self._totals(-1.2345e-5, layout.story_width))
        spare = height - len(head) - len(foot) - len(detail) - len(sides)
        rooms, lines, shown = layout.share(spare, [len(rows) for _, _, rows in sides]), [], 0.0
        for side, ((title, sign, rows), room) in enumerate(zip(sides, rooms, strict=True)):
            top = clamp(self._tops[side], self._cursors[side] + 1 - room, self._cursors[side])
            top = self._tops[side] = clamp(top, 0, len(rows) - room)
            in_sight = rows[top : top + room]
            shown += sum(row.push for row in in_sight)
            lines.append(self._title(title, sign, top, len(in_sight), width))
            cursor = self._cursors[side] - top if self.focused and side == self._side else None
            for index, line in enumerate(layout.lines(in_sight, cursor)):
                first = top if layout.across else top + index
                self._spots[len(head) + len(lines)] = side, first, layout.across
                lines.append(line)
        head, foot = layout.around(story, self._totals(shown, layout.story_width))
        return indent(head + lines + foot + detail)

    def press(self, key: str) -> Action | None:
        vertical, sideways = self.moved(key), SIDEWAYS.get(key)
        if key == "backspace" and self._is_away:
            return [f"goto {self._origin}"]
        if key == RAW_KEY and self.content.kind:
            return ["toggle raw"]
        if not self._sides()[self._side][2]:
            return None
        if key == "enter":
            return self._go_to_update()
        if key in ROW_KEYS:
            return [*self._hold(), ROW_KEYS[key].format(self._row().number)]
        if key in (("up", "down") if self._has_pictures else SIDEWAYS):
            self._side = 1 - self._side if self._sides()[1 - self._side][2] else self._side
        elif distance := vertical or sideways:
            last = len(self._sides()[self._side][2]) - 1
            self._cursors[self._side] = clamp(self._cursors[self._side] + distance, 0, last)
        else:
            return None
        return ()

    def click(self, column: int, row: int) -> Action:
        if row not in self._spots:
            return ()
        side, first, across = self._spots[row]
        index = first + (max(column - 1, 0) // across if across else 0)
        if index >= len(self._sides()[side][2]):
            return ()
        again = self.focused and (side, index) == (self._side, self._cursors[side])
        self._side, self._cursors[side] = side, index
        return self._go_to_update() if again else ()

    @property
    def _has_pictures(self) -> bool:
        return self.content.subject.image is not None

    @property
    def _is_away(self) -> bool:
        return self._origin not in (None, self.content.step)

    def _sides(self) -> list[tuple[str, int, list[Row]]]:
        """Each list's title, sign and rows. Those that pushed for the prediction come first."""
        content = self.content
        up, down = (f"for {name}" for name in (content.up, content.down))
        sides = [
            (up if content.up else "raised it", 1, content.raised),
            (down if content.up else "lowered it", -1, content.lowered),
        ]
        return sides[::-1] if content.up and content.prediction == content.down else sides

    def _row(self) -> Row:
        rows = self._sides()[self._side][2]
        return rows[min(self._cursors[self._side], len(rows) - 1)]

    def _follow(self, coming: Row | None) -> None:
        """The lists differ at another step, so the cursor has to find the row that led there."""
        if not coming or self._followed == (self.content.step, coming.number):
            return
        self._followed = self.content.step, coming.number
        for side, (_, _, rows) in enumerate(self._sides()):
            if coming.number in (numbers := [row.number for row in rows]):
                self._side, self._cursors[side] = side, numbers.index(coming.number)

    def _go_to_update(self) -> Action:
        row, self._followed = self._row(), None
        if not self._is_away:
            self._origin = self.content.step
            self._left_at = self._side, self._cursors[:], self._tops[:]
        return [*self._hold(), f"goto {row.step}", f"select {row.number}"]

    def _hold(self) -> Action:
        """Keeps the subject as it is, though a training row is about to be selected."""
        return [] if self.content.is_held else ["influence"]

    def _story(self, width: int) -> Lines:
        content, palette = self.content, self.palette
        said = [seg("predicts ", palette.dim), answer(content.prediction, content.right, palette)]
        parts = [said] if content.prediction else []
        if content.subject.label:
            parts.append([seg("label ", palette.dim), seg(content.subject.label, palette.text)])
        if content.first_prediction:
            parts.append(
                [seg("at step 0, ", palette.dim), seg(content.first_prediction, palette.text)]
            )
        name = content.score_name
        span = f" {brief(content.start, 3)} → {brief(content.end, 3)}"
        parts.append([seg(name, palette.dim), seg(span, palette.text)])
        lines = packed(parts, "   ", width)
        if coming := content.coming:
            label = f" ({coming.label})" if coming.label else ""
            about = f"The next update learns from #{coming.number}{label}; "
            words = [
                seg(about, palette.warning),
                seg("s", palette.key),
                seg(" steps into it.", palette.warning),
            ]
            lines += flow(words, width)
        return lines

    def _title(self, title: str, sign: int, top: int, count: int, width: int) -> Line:
        palette = self.palette
        where = f" {top + 1}-{top + count} " if top else " " if count else " none "
        line = [seg(title, palette.title + sign_style(sign, palette)), seg(where, palette.dim)]
        return [*line, seg("─" * (width - length(line)), palette.line)]

    def _totals(self, shown: float, width: int) -> Lines:
        """They always add up with the rows that are in sight."""
        content, palette = self.content, self.palette
        change = content.end - content.start
        terms = [("rows shown", shown), ("others", content.total - shown), *content.other_causes]
        named = [(seg(f"{name} ", palette.dim), size) for name, size in terms if abs(size) > 1e-12]
        parts = [
            [name, seg(brief(size, sign=True), sign_style(size, palette))]
            for name, size in [*named, (seg("= change ", palette.title), change)]
        ]
        return packed(parts, "  ", width)
