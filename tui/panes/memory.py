"""A line for each token: how large the gradient is there, and the state and gates after it."""

import numpy as np
from rich.cells import cell_len

from ...engine.arrays import Array
from ...engine.debugger.views.memory import MemoryView, Recurrent
from ..terminal import picture
from ..text import brief
from ..widgets.inside import EMPTY, InsidePane
from ..widgets.lines import Line, Lines, bar, beside, cell, joined, seg, wrap

ORDER = ("state", "forget", "input", "output", "cell", "new")  # the last are the first to give way
GATES = ("forget", "input", "output")
NUMBER = 8


class Widget(InsidePane[MemoryView]):
    def heading(self, width: int) -> Line:
        palette, layers = self.palette, self.view.layers
        parts = [[seg(self.view.name, palette.text)]]
        parts += [[seg(", ".join(f"{each.name} of {each.size}" for each in layers), palette.dim)]]
        if any("forget" in layer.parts for layer in layers):
            parts += [[seg("gates run from 0, faint, to 1", palette.dim)]]
        return joined(parts, "  ", width)

    def draw(self, width: int, height: int) -> Lines:
        layers, width = self.view.layers, width - 2
        if not layers[0].tokens:
            return self.under([], wrap(EMPTY, width, self.palette.dim), height)
        if len(layers) == 1:
            lines = self._layer(layers[0], width)
            return self.under(lines[:2], lines[2:], height)
        titled = ([[seg(x.name, self.palette.title)], *self._layer(x, width)] for x in layers)
        return self.under([], [line for lines in titled for line in lines], height)

    def _layer(self, layer: Recurrent, width: int) -> Lines:
        palette, shares = self.palette, _log_shares(layer.gradients)
        name = min(max(5, *map(cell_len, layer.tokens)), max(width // 5, 5))
        bars = 0 if width < 50 else min(width // 10, 12)
        first = f"{layer.skipped} more…" if layer.skipped else "token"
        head = [cell(first, name + 1, palette.dim), cell("gradient", NUMBER, palette.dim, "right")]
        left = [[*head, seg(" (log)" * (bars > 5), palette.dim)]]
        for token, size, share in zip(layer.tokens, layer.gradients, shares, strict=True):
            figure = cell(
                f"{size:.3f}" if 0.01 <= size < 100 else brief(size, 2),
                NUMBER,
                palette.text,
                "right",
            )
            left.append(
                [
                    cell(token, name, palette.text),
                    seg(" "),
                    figure,
                    seg(" "),
                    bar(share, bars, palette.train),
                ]
            )
        blocks, widths = [left], [name + 1 + NUMBER + bars + bool(bars)]
        left[1:] = [line[: 5 if bars else 3] for line in left[1:]]

        room, parts = width - widths[0], [part for part in ORDER if part in layer.parts]
        units = max(1, min(layer.parts["state"].shape[1], room // min(len(parts), 2) - 1))
        zoom = max(1, min((room // len(parts) - 1) // units, 3))
        size = max(units * zoom, 6)
        for part in parts[: max(room // (size + 1), 1)]:
            values = layer.parts[part][:, :units].repeat(2, 0).repeat(zoom, 1)
            paint = picture.grey if part in GATES else picture.signed
            cut = f" 1-{units}" * (units < layer.size and part == "state")
            title = cell(part + cut * (len(part + cut) <= size), size, palette.dim)
            blocks.append([[title], *paint(palette, np.tanh(values) if part == "cell" else values)])
            widths.append(size)
        return [self._summary(layer, shares, width), *beside(blocks, widths, 1)]

    def _summary(self, layer: Recurrent, shares: Array, width: int) -> Line:
        """The gradient at every token on one line, so that its fading shows without scrolling."""
        palette, (first, last) = self.palette, layer.gradients[[0, -1]]
        told = f" first/last {brief(first / last, 2)}" if last else ""
        count = max(1, min(len(shares), width - 9 - len(told)))
        picked = shares[np.linspace(0, len(shares) - 1, count).round().astype(int)]
        spark = "".join("▁▂▃▄▅▆▇█"[round(share * 7)] for share in picked.tolist())
        return [seg("gradient ", palette.dim), seg(spark, palette.train), seg(told, palette.text)]


def _log_shares(sizes: Array) -> Array:
    """From 0 to 1, over at least three powers of ten, so that a steady gradient looks steady."""
    powers = np.log10(np.nan_to_num(sizes).clip(1e-300, 1e300))
    span = np.clip(np.ptp(powers), 3, 12)
    return (1 + (powers - powers.max()) / span).clip(0, 1) * (sizes > 0)
