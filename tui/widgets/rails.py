"""Draws the edges of a graph down the margin of a list of its nodes, as `git log --graph` does."""

from collections.abc import Sequence


def rails(rows: Sequence[tuple[int, Sequence[int]]]) -> list[str]:
    """Each row is a node and its inputs, which come earlier. A node may take several rows."""
    last_use = {source: place for place, (_, inputs) in enumerate(rows) for source in inputs}
    lanes: list[int | None] = []  # the node whose value runs down each
    drawn = []
    for place, (node, inputs) in enumerate(rows):
        used = [lane for lane, held in enumerate(lanes) if held in inputs]
        ended = [lane for lane in used if last_use[lanes[lane] or 0] == place]
        again = node in lanes
        own = lanes.index(node) if again else ended[0] if ended else [*lanes, None].index(None)
        lanes += [None] * (own + 1 - len(lanes))
        first, last = min([own, *used]), max([own, *used])
        text = ""
        for lane, held in enumerate(lanes):
            if lane == own:
                text += "│" if again else "●" if inputs else "○"
            elif lane in used:
                shapes = "╰┴╯" if lane in ended else "├┼┤"
                text += shapes[0 if lane == first else 2 if lane == last else 1]
            else:
                text += "│" if held is not None else "─" if first < lane < last else " "
            text += "─" if first <= lane < last else " "
        lanes = [
            node if lane == own else None if lane in ended else held
            for lane, held in enumerate(lanes)
        ]
        drawn.append(text.rstrip())
    return drawn
