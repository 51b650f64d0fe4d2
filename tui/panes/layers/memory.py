"""A line for each token: how large the gradient is there, and the state and gates after it."""

import numpy as np

from ....engine.arrays import Array
from ....engine.figures import brief
from ....engine.views.layers.memory import MemoryContent, Recurrent
from ...drawing import picture
from ...drawing.bars import bar, sparkline
from ...drawing.lines import Line, Lines, beside, cell, clamp, joined, seg, width_of, wrap
from .inside import EMPTY, InsidePane

ORDER = ("state", "forget", "input", "output", "cell", "new")  # a narrow pane drops the last
GATES = ("forget", "input", "output")
NUMBER, LONGEST_BAR, WIDEST_CELL = 8, 12, 3  # columns
BARS_FROM = 50  # the narrowest pane that has room for them


class MemoryPane(InsidePane[MemoryContent]):
    def heading(self, width: int) -> Line:
        content, palette, layers = self.content, self.palette, self.content.layers
        probability = "" if content.confidence is None else f" ({content.confidence:.0%})"
        answer = [
            seg("predicts ", palette.dim),
            seg(content.prediction + probability, palette.title),
        ]
        parts = [[seg(content.name, palette.text)], answer]
        parts += [[seg(", ".join(f"{each.name} of {each.size}" for each in layers), palette.dim)]]
        if any("forget" in layer.parts for layer in layers):
            parts += [[seg("gates run from 0, faint, to 1", palette.dim)]]
        return joined(parts, "  ", width)

    def draw(self, width: int, height: int) -> Lines:
        layers, width = self.content.layers, width - 2
        if not layers[0].tokens:
            return self.under([], wrap(EMPTY, width, self.palette.dim), height)
        if len(layers) == 1:
            lines = self._layer(layers[0], width)
            return self.under(lines[:2], lines[2:], height)
        titled = ([[seg(x.name, self.palette.title)], *self._layer(x, width)] for x in layers)
        return self.under([], [line for lines in titled for line in lines], height)

    def _layer(self, layer: Recurrent, width: int) -> Lines:
        shares = _log_shares(layer.gradients)
        name = clamp(max(map(width_of, layer.tokens)), len("token"), width // 5) + 1
        bars = 0 if width < BARS_FROM else min(width // 10, LONGEST_BAR) + 1
        blocks, widths = [self._gradients(layer, shares, name, bars)], [name + NUMBER + bars]

        room, parts = width - widths[0], [part for part in ORDER if part in layer.parts]
        units = clamp(layer.parts["state"].shape[1], 1, room // min(len(parts), 2) - 1)
        zoom = clamp((room // len(parts) - 1) // units, 1, WIDEST_CELL)
        size = max(units * zoom, len("forget"))
        for part in parts[: max(room // (size + 1), 1)]:
            values = layer.parts[part][:, :units].repeat(2, 0).repeat(zoom, 1)
            paint = picture.grey if part in GATES else picture.signed
            title = part
            if part == "state" and units < layer.size and len(cut := f"state 1-{units}") <= size:
                title = cut
            body = paint(self.palette, np.tanh(values) if part == "cell" else values)
            blocks.append([[cell(title, size, self.palette.dim)], *body])
            widths.append(size)
        return [self._summary(layer, shares, width), *beside(blocks, widths, 1)]

    def _gradients(self, layer: Recurrent, shares: Array, name: int, bars: int) -> Lines:
        palette = self.palette
        first = f"{layer.skipped} more…" if layer.skipped else "token"
        head = [cell(first, name, palette.dim), cell("gradient", NUMBER, palette.dim, "right")]
        lines = [[*head, seg(" (log)", palette.dim)] if bars > len(" (log)") else head]
        for token, size, share in zip(layer.tokens, layer.gradients, shares, strict=True):
            figure = f"{size:.3f}" if 0.01 <= size < 100 else brief(size, 2)
            line = [
                cell(token, name - 1, palette.text),
                cell(figure, NUMBER + 1, palette.text, "right"),
            ]
            lines.append([*line, seg(" "), bar(share, bars - 1, palette.train)] if bars else line)
        return lines

    def _summary(self, layer: Recurrent, shares: Array, width: int) -> Line:
        """The gradient at every token on one line, so that its fading shows without scrolling."""
        palette, (first, last) = self.palette, layer.gradients[[0, -1]]
        told = f" first/last {brief(first / last, 2)}" if last else ""
        count = max(1, min(len(shares), width - len("gradient ") - len(told)))
        picked = shares[np.linspace(0, len(shares) - 1, count).round().astype(int)]
        spark = sparkline(picked)
        return [seg("gradient ", palette.dim), seg(spark, palette.train), seg(told, palette.text)]


def _log_shares(sizes: Array) -> Array:
    """Sizes on a log scale from 0 to 1. It spans at least 1000x, so small changes stay small."""
    powers = np.log10(np.nan_to_num(sizes).clip(1e-300, 1e300))
    span = np.clip(np.ptp(powers), 3, 12)
    return (1 + (powers - powers.max()) / span).clip(0, 1) * (sizes > 0)
