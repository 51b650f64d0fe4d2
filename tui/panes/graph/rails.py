"""Draws the edges of a graph down the margin of a list of its nodes, as `git log --graph` does."""

from collections.abc import Sequence


def rails(rows: Sequence[tuple[int, Sequence[int]]]) -> list[str]:
    """Each row is a node and its inputs, which come earlier. A node may take several rows."""
    last_use = {source: index for index, (_, inputs) in enumerate(rows) for source in inputs}
    lanes: list[int | None] = []  # the node whose value runs down each
    drawn = []
    for index, (node, inputs) in enumerate(rows):
        used = [lane for lane, held in enumerate(lanes) if held in inputs]
        ended = [
            lane
            for lane, held in enumerate(lanes)
            if held is not None and last_use.get(held) == index
        ]
        if node in lanes:
            own, glyph = lanes.index(node), "│"
        else:
            own = ended[0] if ended else [*lanes, None].index(None)
            glyph = "●" if inputs else "○"
        if own == len(lanes):
            lanes.append(None)

        first, last = min([own, *used]), max([own, *used])
        glyphs = [" " if held is None else "│" for held in lanes]
        for lane in range(first, last + 1):
            if lane in used:
                at_left, between, at_right = "╰┴╯" if lane in ended else "├┼┤"
                glyphs[lane] = {last: at_right, first: at_left}.get(lane, between)
            elif lanes[lane] is None:
                glyphs[lane] = "─"
        glyphs[own] = glyph
        gaps = ("─" if first <= lane < last else " " for lane in range(len(lanes)))
        drawn.append("".join(map(str.__add__, glyphs, gaps)).rstrip())

        for lane in ended:
            lanes[lane] = None
        lanes[own] = node
    return drawn
