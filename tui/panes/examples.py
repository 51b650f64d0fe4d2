"""The table of examples, each with its prediction."""

from collections.abc import Mapping, Sequence

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from ...engine.debugger.views.examples import Example, ExamplesView
from ..text import number
from ..widgets.lines import Align, Line, Lines, bar, cell, fit, joined, over, seg
from ..widgets.pane import Action, Pane

SHORT_SPLITS = {"train": "train", "validation": "valid", "test": "test"}


class Widget(Pane[ExamplesView]):
    KEYS = (
        ("↑↓", "select"),
        ("enter", "why"),
        ("o", "sort"),
        ("f", "filter"),
        ("/", "search"),
        ("r", "reverse"),
    )
    _top = 0
    _gap = " "

    def heading(self, width: int) -> Line:
        view, palette = self.view, self.palette
        parts = [
            [
                seg(
                    f"{view.total:,} rows"
                    if view.right is None
                    else f"{view.right}/{view.total} right",
                    palette.text,
                )
            ]
        ]
        parts += [[seg(view.filter, palette.warning)]] * bool(view.filter)
        if view.sort != "row" or view.descending:
            parts.append(
                [seg(f"by {view.sort} {'▼' if view.descending else '▲'}", palette.warning)]
            )
        return joined(parts, "  ", width)

    def wanted_height(self, width: int) -> int | None:
        return None if self.view.filter else self.view.total + 1

    def press(self, key: str) -> Action | None:
        if (distance := self.moved(key)) is not None:
            return [
                f"select {distance:+}"
                if abs(distance) < 10**6
                else f"select {'first' if distance < 0 else 'last'}"
            ]
        way = "up" if self.view.descending else "down"
        actions = {
            "enter": "why",
            "o": "sort next",
            "f": "filter next",
            "/": ":filter ",
            "r": f"sort {self.view.sort} {way}",
        }
        if key == "escape" and self.view.filter:
            return ["filter"]
        return [actions[key]] if key in actions else None

    def click(self, column: int, row: int) -> Action:
        view, place = self.view, self._top + row - 1
        if row < 1 or not 0 <= place - view.first < len(view.examples):
            return ()
        return [
            "why"
            if place == view.selected and self.focused
            else f"select {view.examples[place - view.first].number}"
        ]

    def draw(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        if not view.examples:
            return [[seg(" No example matches. Press esc for all.", palette.dim)]]
        room = max(height - 1, 1)
        top = self.window(self._top, view.selected or 0, room, view.total)
        self._top = top = max(view.first, min(top, view.first + len(view.examples) - room))
        sizes, inputs = self._sizes(width)
        used = 3 + sum(sizes.values()) + sum(inputs)
        self._gap = "  " if used + 2 * (len(sizes) + len(inputs)) <= width else " "
        names = {
            "number": "#",
            "predicted": "predicted" if sizes["predicted"] >= 9 else "pred",
            "bar": "",
            "confidence": "sure",
            "loss": "loss" if view.has_loss else "error",
        }
        header = self._line(
            [cell("", 2)],
            {key: (names.get(key, key), palette.dim) for key in sizes},
            view.columns,
            sizes,
            inputs,
            palette.dim,
        )
        lines = [header]
        for place, example in enumerate(view.examples[top - view.first :][:room], top):
            line = self._example(example, sizes, inputs)
            lines.append(
                over(fit(line, width), palette.selected) if place == view.selected else line
            )
        return lines

    def _sizes(self, width: int) -> tuple[dict[str, int], list[int]]:
        """The widths of the fixed columns that fit, and those of the inputs."""
        view, examples = self.view, self.view.examples
        chooses = examples[0].right is not None
        answer = (
            min(max(cell_len(text) for e in examples for text in (e.label, e.predicted)), 12)
            if chooses
            else 7
        )
        wishes = [
            min(max(cell_len(name), *(cell_len(e.cells[i]) for e in examples)), 400)
            for i, name in enumerate(view.columns)
        ]
        sizes = {
            "number": len(str(max(e.number for e in examples))),
            "label": max(answer, 5),
            "predicted": max(answer, 4),
        }
        if width < 50 and sum(wishes) > 20:  # the mark says whether the label is the prediction
            del sizes["label" if chooses else "number"]
        extras = (
            [("confidence", 4)] * chooses
            + [("loss", 5)]
            + [("split", 5)] * view.has_splits
            + [("bar", 8)] * chooses
        )
        needed = min(sum(wishes) + len(wishes), max(width * 2 // 5, 18))
        for key, size in extras:
            if 2 + sum(sizes.values()) + len(sizes) + size + 1 + needed <= width:
                sizes[key] = size
        room = width - 3 - sum(sizes.values()) - len(sizes)
        if room - sum(wishes) - len(wishes) >= 9 - sizes["predicted"] > 0:
            room, sizes["predicted"] = room - 9 + sizes["predicted"], 9
        # The widest inputs give way first, and then the last ones go.
        while wishes and sum(min(wish, 8) + 1 for wish in wishes) > room + 1 and len(wishes) > 1:
            wishes.pop()
        limit = next(
            (
                n
                for n in range(max(wishes, default=1), 0, -1)
                if sum(min(w, n) + 1 for w in wishes) <= room + 1
            ),
            1,
        )
        return sizes, [min(wish, limit) for wish in wishes]

    def _example(self, example: Example, sizes: dict[str, int], inputs: list[int]) -> Line:
        palette = self.palette
        verdict = {True: ("✓", palette.good), False: ("✗", palette.bad), None: (" ", palette.text)}[
            example.right
        ]
        texts = {
            "number": (str(example.number), palette.dim),
            "split": (SHORT_SPLITS[example.split], palette.dim),
            "label": (example.label, palette.text),
            "predicted": (example.predicted, verdict[1]),
            "bar": (bar(example.confidence or 0, 8, verdict[1]).text, verdict[1]),
            "confidence": (f"{example.confidence or 0:.0%}", palette.text),
            "loss": (
                number(example.loss, 5) if example.loss >= 0.01 else f"{example.loss:.3f}",
                palette.text,
            ),
        }
        return self._line(
            [seg("▶" if example.in_batch else " ", palette.key), seg(*verdict)],
            texts,
            example.cells,
            sizes,
            inputs,
            palette.text,
        )

    def _line(
        self,
        line: Line,
        texts: Mapping[str, tuple[str, Style]],
        cells: Sequence[str],
        sizes: dict[str, int],
        inputs: list[int],
        style: Style,
    ) -> Line:
        # Class names are words, and line up on the left. Short ones read better in the middle.
        words = self.view.examples[0].right is not None
        brief = max(len(e.label) for e in self.view.examples) <= 2
        answers: Align = "right" if not words else "centre" if brief else "left"
        aligns: dict[str, Align] = {"split": "left", "label": answers, "predicted": answers}
        for key in ("number", "split", "inputs", "label", "predicted", "bar", "confidence", "loss"):
            if key == "inputs":
                for text, size in zip(cells, inputs, strict=False):
                    line += [
                        Segment(self._gap),
                        cell(text, size, style, "right" if size < 9 else "left"),
                    ]
            elif key in sizes:
                text, ink = texts[key]
                line += [Segment(self._gap), cell(text, sizes[key], ink, aligns.get(key, "right"))]
        return line
