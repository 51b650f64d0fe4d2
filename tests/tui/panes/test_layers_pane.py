"""A vanishing gradient can be seen: in the layers pane, and on the weights' one colour scale."""

import numpy as np
import pytest
from driving import trainer
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load
from stepgrad.tui.panes.catalog import pane_class
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

DEEP = {"model.hidden": [6] * 8, "model.activation": "sigmoid", "train.optimizer": "sgd"}


def pane_of(run, name, depth="none"):
    pane = pane_class(name)()
    pane.content = finish(as_work(PANES[name].content(run.debugger)))
    pane.palette = palette_for(Appearance(depth))
    return pane


def text(lines):
    return ["".join(segment.text for segment in line) for line in lines]


def root_mean_square(values):
    return np.sqrt(np.mean(np.square(values)))


def test_the_sizes_are_those_of_each_steps_update_and_of_a_forward_pass_by_hand():
    run = load("xor", settings={"train.optimizer": "sgd", "train.rate": 0.5, "train.batch": "all"})
    content = pane_of(run.seek(100), "layers").content
    assert content.steps[0] == 0 and content.steps[-1] == 100 and 20 < len(content.steps) <= 49
    x = run.debugger.dataset.inputs.block(np.arange(4))
    for index in 0, 7, -1:
        before = run.seek(int(content.steps[index])).weights()
        after = run.seek(int(content.steps[index]) + 1).weights()
        moves = [after[name] - before[name] for name in ("layer1.weights", "layer2.weights")]
        assert content.gradients[index] == pytest.approx([root_mean_square(m) / 0.5 for m in moves])
        hidden = np.tanh(x @ before["layer1.weights"] + before["layer1.bias"])
        scores = hidden @ before["layer2.weights"] + before["layer2.bias"]
        assert content.activations[index] == pytest.approx(
            [*map(root_mean_square, (hidden, scores))]
        )


def test_a_vanishing_gradient_is_a_staircase_and_enter_reaches_every_chart():
    pane = pane_of(load("circle", settings=DEEP).seek(20), "layers")
    title, *chart, labels = text(pane.draw(38, 13))
    assert "gradients by layer" in title and labels.split()[::7] == ["h1", "out"]
    middles = [labels.index(name) + (len(name) - 1) // 2 for name in labels.split()]
    heights = [sum(line[middle] != " " for line in chart) for middle in middles]
    assert heights == sorted(heights) and heights[-1] - heights[0] > 5
    for name in "gradients through time", "activations by layer", "activations through time":
        assert pane.keys() == [("enter", name)]
        pane.press("enter")
        assert name in text(pane.draw(38, 13))[0]
    assert "".join(text(pane.draw(78, 19))).count("through time") == 2 and not pane.keys()


def test_gradients_share_one_colour_scale_across_layers_with_its_key():
    run = load("circle", settings=DEEP)
    run.do("toggle gradients")
    pane = pane_of(run, "weights", "truecolor")
    lines = pane.draw(38, 19)
    second, last = (
        next(y for y, x in enumerate(text(lines)) if n in x) for n in ("hidden 4", "out")
    )

    def shades(part):
        return {segment.style.bgcolor for line in part for segment in line if segment.style} - {
            None
        }

    assert shades(lines[:second]) == {pane.palette.heat(0).bgcolor}
    assert len(shades(lines[last:-1])) > 2
    largest = np.abs(pane.content.layers[-1].values).max()
    assert float(text(lines)[-1].split("+")[1].split()[0]) == pytest.approx(largest, rel=0.05)
    pane.focused = True
    pane.click(text(lines)[second].index("hidden 5"), second + 1)
    assert text([pane.heading(60)])[0].startswith("h4.1→h5.1")


def test_the_finding_leads_to_the_pane():
    settings = "model.hidden=[6,6,6,6,6,6,6,6]", "model.activation=sigmoid", "train.optimizer=sgd"
    with trainer("circle", *settings, "train.epochs=4") as ui:
        assert "vanishing-gradient" in ui.do("goto end", "doctor") and "by layer" not in ui.text
        assert "gradients by layer" in ui.press("enter")
