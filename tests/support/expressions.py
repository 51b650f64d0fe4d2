"""Random `[graph]` tables, with values that are used many times and edges that skip nodes."""

import random

from stepgrad.scenarios import load


def random_expression(seed, inputs=3, count=5):
    draw, nodes = random.Random(seed), []
    given = {name: round(draw.uniform(0.3, 1.5), 2) for name in "abcdef"[:inputs]}
    names, unused = list(given), list(given)
    while len(nodes) < count or len(unused) > 1:
        op = draw.choice(["+", "*", "-", "tanh"][: 4 if len(nodes) < count else 3])
        pool = names if len(nodes) < count else unused[1:]
        args = [unused[0], draw.choice(pool)][: 1 if op == "tanh" else 2]
        nodes.append({"name": f"n{len(nodes)}", "op": op, "args": draw.sample(args, len(args))})
        names.append(nodes[-1]["name"])
        unused = [name for name in (*unused, names[-1]) if name not in args]
    return load("expression", settings={"graph": {"inputs": given, "nodes": nodes}})
