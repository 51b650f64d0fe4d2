"""Makes the drill's graphs: small enough for any screen, with numbers to work in one's head."""

from functools import lru_cache
from random import Random
from typing import Annotated, NamedTuple

from msgspec import Meta

from ...autograd import Graph, Node
from ...models.edges import edges_of
from ...models.expression import OPS, Expression, ExpressionNode
from ...spec import Natural, Spec


class Level(NamedTuple):
    topic: str
    size: int  # how many ops a graph has
    needed: tuple[str, ...]  # Each graph has all of these ops.
    others: tuple[str, ...] = ("+", "-", "*")
    reuses: bool = False  # whether one value is used twice


LEVELS = (
    Level("sums and products", 2, ("+", "*")),
    Level("minus signs", 3, ("-", "*")),
    Level("max", 3, ("max", "*")),
    Level("squares", 3, ("square", "*")),
    Level("the sigmoid", 3, ("sigmoid", "*")),
    Level("a value used twice", 3, ("*",), reuses=True),
    Level("a bit of everything", 4, ("*",), ("+", "-", "max", "square", "sigmoid"), reuses=True),
)
INPUTS, BETWEEN, RESULT = "abcd", "uvw", "out"  # the nodes' names
DEEPEST = 3  # ops along one path; more would not fit in 80 columns
LARGEST = 40  # of any value or gradient


class DrillTable(Spec, frozen=True, kw_only=True):
    """The `[drill]` table of a scenario. Whoever opens the drill fills in what is unset."""

    level: Annotated[int, Meta(ge=1, le=len(LEVELS))] | None = None
    seed: Natural | None = None


@lru_cache(maxsize=8)
def drill_graph(table: DrillTable) -> Expression:
    """Graphs are drawn at random until one is worth doing. The same table gives the same graph."""
    number = table.level or 1
    level, random = LEVELS[number - 1], Random((table.seed or 0) * len(LEVELS) + number)
    numbers = [2, 3, 4, 5] if number == 1 else [-3, -2, -1, 1, 2, 3, 4, 5]
    while True:
        if not (nodes := _wired(level, random)):
            continue
        names = [name for name in INPUTS if any(name in node.args for node in nodes)]
        # Only at 0 has a sigmoid a kind slope. An input can be given that, and a sum may hit it.
        zeros = {node.args[0] for node in nodes if node.op == "sigmoid"}
        if any(node.name in zeros and node.op not in "+-" for node in nodes):
            continue
        for _ in range(8):
            drawn = zip(names, random.sample(numbers, len(names)), strict=True)
            inputs = {name: 0 if name in zeros else number for name, number in drawn}
            if _is_kind(found := Expression(dict(inputs), nodes)):
                return found


def _wired(level: Level, random: Random) -> list[ExpressionNode] | None:
    """Random ops, joined at random. None, if that leaves a loose end or too large a graph."""
    ops = [*level.needed, *random.sample(level.others, level.size - len(level.needed))]
    random.shuffle(ops)
    nodes: list[ExpressionNode] = []
    depths: dict[str, int] = {}
    loose: list[str] = []  # the nodes that nothing uses yet
    fresh, reuses_left = list(INPUTS), int(level.reuses)
    for name, op in zip([*BETWEEN[: level.size - 1], RESULT], ops, strict=True):
        args: list[str] = []
        for _ in OPS[op].backward:
            used = [known for known in depths if known not in (*loose, *args)]
            if loose and random.random() < 0.7:
                args.append(loose.pop())
            elif reuses_left and used and random.random() < 0.5:
                args.append(random.choice(used))
                reuses_left -= 1
            elif fresh:
                args.append(fresh.pop(0))
            else:
                return None
        depths |= {arg: depths.get(arg, 0) for arg in args}
        depths[name] = 1 + max(depths[arg] for arg in args)
        loose.append(name)
        nodes.append(ExpressionNode(name, op, list(args)))
    return nodes if loose == [RESULT] and not reuses_left and depths[RESULT] <= DEEPEST else None


def _is_kind(expression: Expression) -> bool:
    """Whether its numbers are small, and few of its gradients can be had with no thought."""
    named = {name: Node(name) for name in expression.inputs}
    leaves = {named[name]: value for name, value in expression.inputs.items()}
    for node in expression.nodes:
        named[node.name] = Node(node.name, OPS[node.op], *(named[str(arg)] for arg in node.args))
    graph = Graph(named[RESULT], wrt=leaves)
    values = graph.forward(leaves)
    for node in expression.nodes:
        args = [float(values[named[str(arg)]]) for arg in node.args]
        if (node.op == "sigmoid" and args[0]) or (node.op == "max" and args[0] == args[1]):
            return False
    gradients, edges = graph.backward(values), edges_of(graph)
    numbers = [float(number) for number in (*values.values(), *gradients.values())]
    if any(abs(number) > LARGEST or number * 4 % 1 for number in numbers):
        return False
    parts = {edge: float(edge.backward(values, gradients[edge.node])) for edge in edges}
    # Only the loser of a max gets nothing, and never where that would hide a second path.
    for edge in (edge for edge, part in parts.items() if not part):
        is_shared = sum(other.input is edge.input for other in edges) > 1
        if edge.op is not OPS["max"] or edge.input.op or is_shared:
            return False
    return len({float(gradient) for gradient in gradients.values()}) >= 3
