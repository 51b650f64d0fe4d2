"""The graph view's arithmetic for attention, recurrence and a loss at every token is true."""

import re

import numpy as np
import pytest
from encoder_cases import LANGUAGE_MODELS, case, jostled, language_case
from stepgrad.engine.debugger.explain.stepping.shown_graph import shown_graph
from stepgrad.engine.debugger.explain.stepping.substeps import substeps
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.layers.lstm import PARTS
from stepgrad.engine.views.graph.graph import content

FUNCTIONS = {"exp": np.exp, "log": np.log, "tanh": np.tanh, "sqrt": np.sqrt, "inf": np.inf}
FUNCTIONS["sigmoid"] = lambda z: 1 / (1 + np.exp(-z))


def shaken(trainer):
    trainer.debugger.state.weights[:] = jostled(trainer.debugger.learner).weights
    return trainer


def walk(trainer):
    trainer.do("toggle digits on")
    for _ in substeps(trainer.debugger.tracer):
        trainer.do("step")
        yield finish(content(trainer.debugger))


def stop_at(trainer, phase, name):
    nodes = shown_graph(trainer.debugger.tracer).graph.nodes
    return next(s for s in walk(trainer) if s.phase == phase and nodes[s.node].name == name)


def numbers_in(formula):
    """The value of each side of an equation that is written in numbers alone."""
    for side in formula.removeprefix("= ").split(" = "):
        side = re.sub(r"√(\d+)", r"sqrt(\1)", side).translate(str.maketrans("×−", "*-"))
        side = side.replace("∞", "inf")
        if re.fullmatch(rf"({'|'.join(FUNCTIONS)}|\de-?\d|[-+*/(). \d])+", side):
            yield eval(side, FUNCTIONS.copy())


@pytest.mark.parametrize("unit", ["auto", "2", "6"])
@pytest.mark.parametrize("name", [*LANGUAGE_MODELS, "text attention"])
def test_every_equation_holds_and_every_slope_agrees_with_its_nudge(name, unit, tmp_path):
    trainer = (
        case(name, (6, 7)) if name.startswith("text") else language_case(tmp_path, name, (6, 7))
    )
    shaken(trainer).do(f"unit {unit}")
    trainer.do("head 2")
    checked = 0
    for shown in walk(trainer):
        assert shown.account.nudge is None or shown.account.nudge.verdict == "agrees"
        for formula in shown.account.formulas:
            assert "nan" not in formula
            if len(sides := list(numbers_in(formula))) > 1:
                assert sides == pytest.approx([sides[-1]] * len(sides), rel=0.01, abs=1e-5), formula
                checked += 1
    assert checked >= 3


def test_attentions_stops_name_the_tokens_and_follow_the_head(tmp_path):
    trainer = shaken(language_case(tmp_path, "attention", (5, 5)))
    for command in ("select 1", "token 3", "head 2"):
        trainer.do(command)
    shown, debugger = stop_at(trainer, "forward", "attention"), trainer.debugger
    line = debugger.dataset.table.texts("text")[0]
    strip, rows = shown.account.strip, dict(shown.account.strip.rows)
    assert (strip.corner, strip.columns) == (f'"{line[1]}" looks at', ["⏎", *line])
    assert rows["masked"][3:] == [-np.inf] * 3 and sum(rows["attention"][:3]) == pytest.approx(1)
    values = debugger.tracer.activations(
        debugger.state.weights, debugger.dataset.inputs, np.array([0])
    )
    assert rows["attention"] == pytest.approx(values[debugger.tracer.blocks[2].shares][0, 1, 2])
    assert (shown.head, shown.axes) == ((1, 3), "attention: 3 heads × 6 tokens × 6 looked at")
    assert shown.account.formulas[0].startswith(f"attention[head2@3,{strip.focus + 1}] = softmax")


def test_an_lstms_stops_give_each_gates_value_and_gradient(tmp_path):
    trainer = shaken(language_case(tmp_path, "lstm", (5, 5), train__batch=1))
    for command in ("token 3", "unit 2"):
        trainer.do(command)
    forward, backward = (
        {
            line.split(" = ")[0]: float(line.split(" = ")[-1])
            for line in stop_at(trainer, phase, "gates").account.formulas
        }
        for phase in ("forward", "backward")
    )
    debugger = trainer.debugger
    trace, block = debugger.tracer.trace(debugger.state.weights, 0), debugger.tracer.blocks[1]
    parts = trace.values[block.sums][0, 2, 1::2]
    assert forward == pytest.approx(
        {f"{p}2": v for p, v in zip(PARTS, parts, strict=True)}, abs=1e-6
    )

    # The gradient at a gate, times its activation's slope, is what training has at the gate's sum.
    op, operands = block.sums.op, [trace.values[n] for n in (block.sums, *block.sums.inputs)]
    at_sums = op.prepare(trace.gradients[block.sums], *operands).d_sums[:, 2, 1]
    slopes = [*(parts[:3] * (1 - parts[:3])), 1 - parts[3] ** 2]
    shown = [backward[f"∂{part}2"] * slope for part, slope in zip(PARTS, slopes, strict=False)]
    assert shown == pytest.approx(at_sums, abs=1e-6) and np.abs(at_sums).min() > 1e-5
