"""The drill's graphs and verdicts, against derivatives that are worked out by other means."""

import cmath

import pytest
from stepgrad.engine.debugger.lessons.drill_graphs import LEVELS, DrillTable, drill_graph
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.errors import UserError
from stepgrad.scenarios import load
from stepgrad.scenarios.study.studying import drill_of

OPS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "max": lambda a, b: a if a.real > b.real else b,
    "square": lambda a: a * a,
    "sigmoid": lambda a: 1 / (1 + cmath.exp(-a)),
}
EVERY_LEVEL = range(1, len(LEVELS) + 1)


def values_of(graph, nudged=""):
    """A tiny imaginary nudge gives a derivative with no subtraction, and so with no rounding."""
    values = {name: value + 1e-20j * (name == nudged) for name, value in graph.inputs.items()}
    for node in graph.nodes:
        result = OPS[node.op](*(values[arg] for arg in node.args))
        values[node.name] = result + 1e-20j * (node.name == nudged)
    return values


def gradient(graph, name):
    return round(values_of(graph, name)["out"].imag / 1e-20, 9)


def opened(level, seed):
    problem = load("drill", settings={"drill.level": level, "drill.seed": seed}).problem
    return drill_of(problem), problem.scenario.graph


def said(drill, answer):
    finish(drill.answer(str(answer)))
    narration = drill.narration
    return narration.card.note.text if narration.card else narration.text


@pytest.mark.parametrize("level", EVERY_LEVEL)
def test_only_the_true_gradient_is_right(level):
    for seed in range(25):
        (drill, graph), asked = opened(level, seed), []
        while name := drill.debugger.display.asked:
            users = [node.name for node in graph.nodes if name in node.args]
            assert set(users) <= {"out", *asked}, "it goes from the output backward"
            right = gradient(graph, name)
            assert abs(right) <= 40 and right * 4 % 1 == 0
            assert said(drill, right + 0.25).startswith("Not ")
            text = said(drill, right)
            working = text.partition(" is ")[2].partition(" = ")[0]
            assert "Right" in text and eval(working.replace("×", "*")) == right
            asked.append(name)
        assert {*asked, "out"} == set(values_of(graph))
        assert drill.following == (level, seed + 1) and "Score: 0 of" in drill.narration.text


@pytest.mark.parametrize("level", EVERY_LEVEL)
def test_graphs_are_fresh_and_have_their_levels_topic(level):
    graphs = [drill_graph(DrillTable(level=level, seed=seed)) for seed in range(40)]
    assert len(set(map(repr, graphs))) >= 30
    drill_graph.cache_clear()
    assert drill_graph(DrillTable(level=level, seed=39)) == graphs[-1]
    for graph in graphs:
        args = [arg for node in graph.nodes for arg in node.args]
        assert (len(set(args)) < len(args)) == (level >= 6)
        topic = {1: "+", 2: "-", 3: "max", 4: "square", 5: "sigmoid"}.get(level, "*")
        assert topic in [node.op for node in graph.nodes]


def test_typical_slips_get_their_reasons():
    met = set()
    for level, seed in ((level, seed) for level in (2, 6) for seed in range(20)):
        drill, graph = opened(level, seed)
        values = {name: value.real for name, value in values_of(graph).items()}
        while name := drill.debugger.display.asked:
            right, slips = gradient(graph, name), {}
            user, *others = [node for node in graph.nodes if name in node.args]
            above = gradient(graph, user.name)
            if user.op == "*":
                other = values[next(arg for arg in user.args if arg != name)]
                slips = {"only the path": above * other}
                if not others:
                    slips = {"derivative alone": other, "the other input": above * values[name]}
                    slips |= {"That is the gradient of": above, "sign": -right}
            elif user.op == "-" and user.args[1] == name and not others:
                slips = {"is subtracted": above}
            numbers = [right, *slips.values(), *[above + values[a] for a in user.args]]
            for words, slip in slips.items():
                if numbers.count(slip) == 1:  # Otherwise two slips cannot be told apart.
                    assert words in said(drill, slip)
                    met.add(words)
            drill.move("next")
    assert len(met) == 6


def test_the_drill_needs_no_screen():
    trainer = load("drill", settings={"drill.seed": 3})
    graph, shown = trainer.problem.scenario.graph, trainer.do("stop here")
    assert "Level 1" in shown and shown.count(", gradient") == 1
    with pytest.raises(UserError, match="waits until"):
        trainer.do("print gradient a")
    with pytest.raises(UserError, match="not a number"):
        trainer.do("answer x")
    assert "Hint 1 of 3" in trainer.do("hint")
    while name := trainer.debugger.display.asked:
        shown = trainer.do(f"answer {gradient(graph, name)}")
    assert "Score: 4 of 4" in shown and "Level 2" in trainer.do("stop next")
