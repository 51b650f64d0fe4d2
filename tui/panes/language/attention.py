"""Where the heads look: as tints on the text for one token, and as a map for them all."""

from dataclasses import replace

from ....engine.figures import counted
from ....engine.views.language.attention import AttentionContent, Change
from ...drawing.border import Keys
from ...drawing.lines import Line, Lines, beside, clamp, indent, joined, seg, wrap
from ...drawing.text import number
from ..layers.inside import EMPTY
from ..pane import Action, Pane
from .attention_map import GAP, MapLayout, bands, map_head, map_layout, map_row
from .shared import HEAD_KEY, token_keys
from .tinted import TintedText, tint_key

SILENCE_KEY = "0"  # what the head then adds. Beside the examples, `x` would drop the row.
NOTES = 30  # the fewest columns for the notes to stand beside the map
ABOVE = 6  # about how many rows they take above it
TALL = 18  # from this height on, notes above the map have room to explain it


class AttentionPane(Pane[AttentionContent]):
    _top = 0
    _rows: tuple[tuple[MapLayout, int] | None, ...] = ()  # each line's maps, and its token

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        head = [seg(content.heads[content.head], palette.title)]
        if content.head in content.silent:
            head.append(seg(" silenced", palette.warning))
        parts = [head, [seg(content.name, palette.text)]]
        if others := len(set(content.silent) - {content.head}):
            parts.insert(1, [seg(f"{counted(others, 'other')} silenced", palette.warning)])
        return joined(parts, "  ", width)

    def keys(self) -> Keys:
        content = self.content
        silence = SILENCE_KEY, "restore" if content.head in content.silent else "silence"
        head = [(HEAD_KEY, "head")] * (len(content.heads) > 1)
        return ("↑↓", "token"), *head, silence, ("←→", "example"), ("t", "type")

    def press(self, key: str) -> Action | None:
        content = self.content
        if key == SILENCE_KEY:
            return ["silence"]
        if key == HEAD_KEY:
            head = (content.head + 1) % len(content.heads)
            self.content = replace(content, head=head)  # as `token_keys` does, for the next key
            return [f"head {head + 1}"]
        return token_keys(self, key, len(content.tokens))

    def click(self, column: int, row: int) -> Action:
        if row >= len(self._rows) or not (found := self._rows[row]) or column > found[0].width:
            return ()
        layout, token = found
        across = (column - layout.label - 2) // (layout.map_width + GAP)
        head = layout.heads[clamp(across, 0, len(layout.heads) - 1)]
        return [f"head {head + 1}", f"token {token + 1}"]

    def draw(self, width: int, height: int) -> Lines:
        content, self._rows = self.content, ()
        if not content.tokens:
            return self.note(EMPTY, width)
        width -= 1
        whole = map_layout(content, width, height - ABOVE)
        narrow = map_layout(content, width - NOTES - GAP, height)
        # Notes above the map take rows from it. They go beside it if that costs it less.
        is_low = content.maps.shape[1] + 5 > height
        least = min(whole.cell, 3 if content.by_words else 2)
        is_whole = len(narrow.columns) == len(whole.columns) and narrow.cell >= least
        if width >= 2 * NOTES and is_whole and (is_low or narrow.heads == whole.heads):
            room = width - narrow.width - GAP - 1
            blocks = [self._maps(narrow, height), self._notes(room, height, explains=True)]
            return beside(blocks, [narrow.width, room], GAP + 1)
        notes = indent(self._notes(width - 1, max(height // 3, 2), explains=height >= TALL))
        self._rows = (None,) * len(notes)
        return notes + self._maps(whole, height - len(notes))

    def _maps(self, layout: MapLayout, height: int) -> Lines:
        content, palette, count = self.content, self.palette, self.content.maps.shape[1]
        lines: Lines = []
        for band in bands(content, layout, height):
            head = [[]] * bool(lines) + map_head(content, band, palette)
            room = max(height - len(head), 1)
            self._top = self.window(self._top, content.position - content.first, room, count)
            rows = range(content.first + self._top, content.first + min(self._top + room, count))
            lines += head + [map_row(content, band, token, palette) for token in rows]
            self._rows += (None,) * len(head) + tuple((band, token) for token in rows)
        return lines

    def _notes(self, width: int, most: int, explains: bool) -> Lines:
        """The tinted text, what the model makes of it, and the change in loss."""
        content, palette = self.content, self.palette
        changes = [self._change(change, width) for change in content.changes]
        if not explains:
            changes = changes[:1]
        text = TintedText(content.tokens, content.by_words, width, palette)
        room = max(most - len(changes) - 4 * explains, 1)
        lines = text.lines(content.shares[content.head].tolist(), content.position, room)
        sure = "" if content.confidence is None else f" ({content.confidence:.0%})"
        predicts = [
            seg("predicts ", palette.dim),
            seg(content.prediction, palette.title),
            seg(sure, palette.text),
        ]
        if not explains:
            return [*lines[:-1], joined([lines[-1], predicts], "  ", width), *changes]
        seen = int(content.shares[content.head].argmax())
        looks = [
            seg(content.tokens[content.position], palette.key),
            seg(" looks most at ", palette.dim),
            seg(content.tokens[seen], palette.title),
            seg(f" ({content.shares[content.head, seen]:.0%})", palette.text),
        ]
        lines += [looks, predicts] if width < 60 else [joined([looks, predicts], "   ", width)]
        lines += changes
        key = tint_key("0%", "100%", 1, palette)
        how = "Each row shows how its token shares out its attention."
        if width >= len(how) + 16:
            return [*lines, [*key, seg(f"  {how}", palette.dim)], []]
        return [*lines, [], *wrap(how, width, palette.dim), key] if most > 8 else lines

    def _change(self, change: Change, width: int) -> Line:
        palette, rise = self.palette, change.silenced - change.whole
        figures = [
            seg(f"{number(change.whole, 5)} → ", palette.text),
            seg(number(change.silenced, 5), palette.title),
        ]
        name = {"validation": "val loss", "train": "train loss"}.get(change.rows, change.rows)
        size = number(rise, 6, sign=True)
        parts = [[seg(name.ljust(9), palette.dim)], figures]
        return joined([*parts, [seg(size, palette.bad if rise > 0 else palette.good)]], " ", width)
