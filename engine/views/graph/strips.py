"""A few rows of values with a column for each token or class, so that a node's axes can be read."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...autograd import Node
from ...layers.attention import AttentionBlock
from ...layers.signal import Form
from ..layers.inside import or_numbered
from .reader import Reader

REACH = 20  # how many columns are sent on each side of the one in focus


@dataclass(frozen=True)
class Strip:
    corner: str  # says what the columns are
    columns: list[str]
    rows: list[tuple[str, Sequence[float | str]]]
    focus: int  # the column that must be in sight
    first: int  # how many columns come before these
    total: int
    bars: bool = False  # whether the last row holds probabilities, which are also drawn


def of_tokens(reader: Reader) -> Strip | None:
    """What a language model reads, and what it is to predict."""
    tracer, values = reader.tracer, reader.trace.values
    if not (tracer.dataset.task.per_token and tracer.y):
        return None
    following = [tracer.dataset.task.name(token) for token in values[tracer.y][0]]
    return around("x reads", reader.words, [("y, the next", following)], reader.token)


def of_node(reader: Reader, node: Node, with_gradient: bool = False) -> Strip | None:
    values = reader.trace.values
    if node is reader.loss and (tokens := of_tokens(reader)):
        losses = values[node].ravel().tolist()[tokens.first :][: len(tokens.columns)]
        tokens.rows.append((node.name, losses))
        return tokens
    block = reader.attention.get(node)
    if block and (reader.form(node) is Form.PAIRS or (node is block.mix and not with_gradient)):
        return _of_attention(reader, block, node, with_gradient)
    return None


def _of_attention(reader: Reader, block: AttentionBlock, node: Node, with_gradient: bool) -> Strip:
    values, head = reader.trace.values, reader.head(node)
    count = values[block.shares].shape[-1]
    asking = min(reader.token, count - 1)
    words = or_numbered(reader.words, count)

    earlier = [] if with_gradient else node.inputs
    shown = [each for each in (*earlier, node) if reader.form(each) is Form.PAIRS]
    rows = [(each.name, values[each][0, head, asking].tolist()) for each in shown]
    if with_gradient:
        rows.append(("gradient", reader.trace.gradients[node][0, head, asking].tolist()))
    elif node is block.mix:
        unit = reader.focus(node) % values[node].shape[-1]
        rows.append(
            (
                reader.units(block.token_values)[unit],
                values[block.token_values][0, :, unit].tolist(),
            )
        )
    focus = reader.most_seen(node) if node is block.mix else reader.focus(node) % count
    return around(f'"{words[asking]}" looks at', words, rows, focus)


def around(
    corner: str, columns: list[str], rows: Sequence[tuple[str, Sequence[float | str]]], focus: int
) -> Strip:
    """A strip of the columns that are near the one in focus."""
    first = max(focus - REACH, 0)
    near = slice(first, focus + REACH + 1)
    cut = [(name, cells[near]) for name, cells in rows]
    return Strip(corner, columns[near], cut, focus - first, first, len(columns))
