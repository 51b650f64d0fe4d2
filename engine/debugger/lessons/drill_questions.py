"""The drill's question about one node's gradient: its hints, its typical slips, and its working."""

from collections.abc import Iterator
from typing import NamedTuple

from ...autograd import Node
from ...models.edges import Edge
from ...models.tracer import Trace
from .drill_graphs import RESULT
from .script import Mistake, ScriptStop

WITHIN = 0.001  # The gradients are whole numbers or quarters, so they must be exact.
RULES = {
    "+": "A sum hands its gradient on unchanged: the local derivative is 1.",
    "-": "In a difference, the local derivative is 1 for the left input, and -1 for the right.",
    "*": "In a product, the local derivative for one input is the value of the other.",
    "max": "In a max, the local derivative is 1 for the larger input, and 0 for the smaller.",
    "square": "The local derivative of a square is 2 times its input.",
    "sigmoid": "The local derivative of a sigmoid is its output times (1 - its output).",
}


class Path(NamedTuple):
    """One use of the node that is asked about."""

    user: str  # the node that uses it
    op: str
    above: float  # the gradient of that node
    slope: float  # the local derivative
    output: float  # the value of that node

    @property
    def part(self) -> float:
        return self.above * self.slope

    @property
    def product(self) -> str:
        return f"{_operand(self.above)} × {_operand(self.slope)}"


class Blank:
    """A gradient to fill in. `ops` has each node's op, as the [graph] spells it."""

    def __init__(self, node: Node, uses: list[Edge], trace: Trace, ops: dict[str, str]) -> None:
        self.name, self._value = node.name, trace.values[node].item()
        self._right, self._paths = trace.gradients[node].item(), []
        for edge in uses:
            user, above = edge.node, trace.gradients[edge.node]
            slope = edge.backward(trace.values, 0 * above + 1).item()
            output = trace.values[user].item()
            self._paths.append(Path(user.name, ops[user.name], above.item(), slope, output))

    @property
    def stop(self) -> ScriptStop:
        slips = [Mistake(answer=n, why=why) for n, why in self._slips() if n != self._right]
        return ScriptStop(
            ask=f"What is the gradient of `{self.name}`?",
            answer=f"gradient {self.name}",
            within=WITHIN,
            wrong=slips,
            hint=self._hints(),
        )

    @property
    def working(self) -> str:
        products = " + ".join(path.product for path in self._paths)
        return f"the gradient of `{self.name}` is {products} = {_plain(self._right)}"

    def _hints(self) -> list[str]:
        name, paths = self.name, self._paths
        rules = list(dict.fromkeys(RULES[path.op] for path in paths))
        if len(paths) > 1:
            users = " and ".join(f"`{path.user}`" for path in paths)
            first = f"`{name}` goes into {users}. Work out each path, and add the two."
        else:
            first = (
                f"`{name}` goes into `{paths[0].user}`. Multiply the gradient beneath that box "
                f"by the local derivative: how fast `{paths[0].user}` changes as `{name}` rises."
            )
        return [first, *rules, f"Work out {' + '.join(path.product for path in paths)}."]

    def _slips(self) -> Iterator[tuple[float, str]]:
        """The likeliest comes first, since two slips may give the same number."""
        name, paths = self.name, self._paths
        if len(paths) > 1:
            for path, other in (paths, paths[::-1]):
                said = f"That is only the path through `{path.user}`."
                yield path.part, f"{said} Add the one through `{other.user}`."
            yield paths[0].part * paths[1].part, "Where two paths meet, add them. Do not multiply."
            said = "Those are the local derivatives alone."
            yield sum(p.slope for p in paths), f"{said} Multiply each by its box's gradient."
            said = "Those are the gradients of the two boxes."
            yield sum(p.above for p in paths), f"{said} Multiply each by its local derivative."
        else:
            yield from self._slips_on(paths[0])
        yield -self._right, "The size is right, but the sign is not. Check each minus."
        said = f"That is the value of `{name}`."
        yield self._value, f"{said} As it rises, how fast does `{RESULT}` change?"

    def _slips_on(self, path: Path) -> Iterator[tuple[float, str]]:
        name, value, (user, op, above, slope, output) = self.name, self._value, path
        if op == "max":
            said = "the smaller input, so a little more changes nothing"
            yield (0, f"`{name}` is the larger input, so it counts.") if slope else (
                above, f"`{name}` is {said}.",
            )  # fmt: skip
        if op == "-" and slope < 0:
            yield above, f"`{name}` is subtracted, so the sign turns round."
        yield slope, f"That is the local derivative alone. Multiply it by the gradient of `{user}`."
        if op == "*":
            yield above * value, f"That uses the value of `{name}` itself. Use the other input."
        if op == "square":
            yield above * value, "A 2 is missing: the slope of a square is twice its input."
        if op in ("square", "sigmoid", "max"):
            yield above * output, f"That uses the value of `{user}`, and not its slope."
        if user != RESULT:
            yield above, f"That is the gradient of `{user}`. Multiply it by the local derivative."
            yield above + slope, "Along a path, multiply. Do not add."
        else:
            yield above, f"That is the gradient of `{user}` itself. What is the local derivative?"


def _plain(number: float) -> str:
    return f"{number + 0.0:g}"  # Adding zero turns -0 into 0.


def _operand(number: float) -> str:
    return f"({_plain(number)})" if number < 0 else _plain(number)
