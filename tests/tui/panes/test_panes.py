"""Every pane draws every kind of model at any size, in any state, and looking changes nothing."""

import os
import pickle
import re

import numpy as np
import pytest
from stepgrad.engine.autograd.ops import ACTIVATIONS
from stepgrad.engine.debugger.explain.stepping.substeps import substeps
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.layers.activation_traits import traits_of
from stepgrad.engine.models.edges import Edge
from stepgrad.engine.views import layout
from stepgrad.engine.views.catalog import PANES
from stepgrad.engine.views.weights.units import flags
from stepgrad.scenarios import load
from stepgrad.tui.drawing.chart import Series, draw_chart
from stepgrad.tui.panes.graph.rails import rails
from stepgrad.tui.screens.board import BORDER, LOWEST, Board
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

SMALL = {"data.size": 60}
BLOCK = [
    {"kind": "layer-norm"},
    {"kind": "dense", "size": 8, "activation": "gelu"},
    {"kind": "dropout"},
    {"kind": "dense", "size": 4, "activation": "linear"},
]
RESIDUAL = [{"kind": "dense", "size": 4}, {"kind": "residual", "layers": BLOCK}]
MODELS = {
    "gate": ("and", {}),
    "network": ("xor", {}),
    "deep": ("circle", SMALL | {"model.hidden": [3] * 6, "train.optimizer": "adam"}),
    "wide": ("bumps", SMALL | {"model.hidden": [200, 20], "model.activation": "relu"}),
    "classes": ("three-classes", SMALL | {"train.loss": "hinge", "train.l1": 0.1}),
    "softmax": ("three-classes", SMALL | {"model.hidden": [2], "model.dropout": 0.3}),
    "one input": ("circle", SMALL | {"features.1.columns": ["x1"]}),
    "curve": ("plane", SMALL | {"features.1.columns": ["x1"], "model.init": "zeros"}),
    "diverged": ("three-points", {"train.rate": 1e30}),
    "neighbors": ("neighbors", {"model.k": 3, "train.batch": 4}),
    "near numbers": ("plane", SMALL | {"model.kind": "neighbors"}),
    "graph": ("expression", {}),
    "text": ("emails", {}),
    "text network": ("emails", {"model.hidden": [3], "train.class_weights": "balanced"}),
    "patterns": ("sarcasm", {}),
    "cars": ("cars", SMALL | {"model.hidden": [20, 2], "model.activation": "relu"}),
    "pairs": ("response", SMALL),
    "image": ("shapes", SMALL | {"model.encoder": [], "model.hidden": [4]}),
    "convolution": ("shapes", SMALL),
    "sequence": ("word-order", SMALL),
    "residual": ("moons", SMALL | {"model.encoder": RESIDUAL, "model.hidden": []}),
    "float32": ("moons", SMALL | {"model.dtype": "float32", "model.activation": "leaky-relu"}),
}
SIZES = [(14, 1), (14, 3), (22, 3), (38, 8), (78, 19), (198, 55)]


def content_of(debugger, name):
    with np.errstate(all="ignore"):
        return pickle.loads(pickle.dumps(finish(as_work(PANES[name].content(debugger)))))


def opened(model, *commands):
    name, settings = MODELS[model]
    trainer = load(name, settings=settings)
    for command in commands:
        trainer.do(command)
    return trainer


def pane_of(trainer, name, depth="none"):
    pane = Board().pane(name)
    pane.content, pane.palette = content_of(trainer.debugger, name), palette_for(Appearance(depth))
    pane.focused = True
    return pane


def text(lines):
    return ["".join(segment.text for segment in line) for line in lines]


@pytest.mark.parametrize("model", MODELS)
def test_every_pane_draws(model):
    trainer, board = opened(model), Board()
    states = ("goto 0", "none"), ("next 7", "256"), ("set train.seed 1", "16")
    # Each model is drawn at every size, and the next model pairs the sizes with other states.
    for turn, (command, depth) in enumerate(states, list(MODELS).index(model)):
        sizes = list(enumerate(SIZES))
        sizes = sizes if os.environ.get("STEPGRAD_SLOW") else sizes[turn % 3 :: 3]
        trainer.do(command)
        before = trainer.value("fingerprint")
        for name in layout.panes(trainer.debugger):
            pane = board.pane(name)
            pane.content, pane.palette = (
                content_of(trainer.debugger, name),
                palette_for(Appearance(depth)),
            )
            for index, (width, height) in sizes:
                pane.focused, pane.page = index % 2 == (depth == "256"), height
                with np.errstate(all="ignore"):
                    heading, *body = text([pane.heading(width), *pane.draw(width, height)])
                where = name, command, width, height
                assert all(line.isprintable() for line in [heading, *body]), where
                if height >= LOWEST - BORDER:  # the board gives no pane less
                    assert "".join(body[:height]).strip(), where
                for key in ("end", "right", "enter", "up"):
                    pane.press(key)
                pane.click(width // 2, height // 2)
        assert trainer.value("fingerprint") == before


@pytest.mark.parametrize("model", [m for m in MODELS if m not in ("neighbors", "near numbers")])
def test_nudging_agrees_at_every_substep(model):
    trainer = opened(model, "next 2")
    verdicts = []
    for _ in substeps(trainer.debugger.tracer):
        trainer.do("step")
        pane = pane_of(trainer, "graph")
        assert pane.draw(78, 18)
        if nudge := pane.content.account.nudge:
            verdicts.append(nudge.verdict)
    assert "agrees" in verdicts
    assert "differs" not in verdicts


def test_nudging_notices_a_wrong_rule(monkeypatch):
    trainer = load("backprop")
    trainer.do("step 9")
    assert content_of(trainer.debugger, "graph").account.nudge.verdict == "agrees"
    right = Edge.backward
    monkeypatch.setattr(Edge, "backward", lambda *arguments: 1.01 * right(*arguments))
    assert content_of(trainer.debugger, "graph").account.nudge.verdict == "differs"


def step_to(trainer, phase, name):
    every = enumerate(substeps(trainer.debugger.tracer), 1)
    count = next(n for n, s in every if s.phase == phase and s.node.name == name)
    trainer.do(f"step {count}")
    return content_of(trainer.debugger, "graph")


def test_a_filters_sum_is_spelled_out_with_its_numbers():
    encoder = [{"kind": "conv", "filters": 2, "size": 1}]
    trainer = load("shapes", settings=SMALL | {"model.encoder": encoder}).seek(3)
    trainer.do("toggle digits")
    *_, terms, value = step_to(trainer, "forward", "conv").account.formulas[0].split(" = ")
    products = [re.findall(r"-?[\d.]+(?:e-\d+)?", term) for term in terms.split(" + ")]
    assert len(products) == 2, "a pixel's weight, and the bias"
    assert sum(float(x) * float(w) for x, w in products) == pytest.approx(float(value), abs=1e-5)


def test_an_early_token_shows_the_gradient_that_comes_back_through_time():
    content = step_to(opened("sequence", "next 3", "token 2"), "backward", "state")
    (row,) = (row for row in content.rows if row.node == content.node)
    assert content.account.nudge.measured == 0, "only the last state is read directly"
    assert all(row.gradients)
    assert " = path 1 + later tokens = 0 + " in content.account.formulas[-1]


def test_a_wide_layer_shows_the_weights_of_the_unit_that_is_spelled_out():
    content = step_to(opened("wide", "next 3"), "forward", "V1·x")
    unit = re.match(r"\(V1·x\)\[(.*?)\]", content.account.formulas[0])[1]
    assert unit != "h1.1"
    assert f"V1 to {unit}" in [row.text for row in content.rows]


def test_test_rows_are_listed_only_when_asked_for():
    trainer = load("moons", settings=SMALL)

    def splits(command):
        trainer.do(command)
        return {example.split for example in content_of(trainer.debugger, "examples").examples}

    for command in ("sort loss", "filter 0", "filter mistakes", *["filter next"] * 6):
        assert "test" not in splits(command)
    assert splits("filter test") == {"test"}


@pytest.mark.parametrize("width", [38, 118])
@pytest.mark.parametrize("model", ["network", "deep", "wide", "text network", "graph", "residual"])
def test_a_click_and_the_heading_agree_on_a_weight(model, width):
    trainer = opened(model, "next 3")
    pane, names = pane_of(trainer, "weights", "256"), set()
    for row in range(17):
        for column in range(0, width, 5):
            pane.draw(width, 17)
            pane.click(column, row)
            name, value = text([pane.heading(80)])[0].rsplit(" ", 1)
            assert float(value) == pytest.approx(trainer.value(name), rel=1e-2, abs=1e-6)
            names.add(name)
    assert len(names) >= 3


@pytest.mark.parametrize("width", [38, 58])
def test_each_heat_map_has_a_title_of_its_own(width):
    titles = re.split(r"  +", text(pane_of(opened("residual"), "weights").draw(width, 18))[0])
    titles = [title.strip() for title in titles if title]
    assert len(set(titles)) == len(titles) == 5


def test_the_name_of_an_axis_stays_text():
    lines = draw_chart([], 40, 6, palette_for(Appearance()), x_label="a\x1b[2Jb")
    last = text(lines)[-1]
    assert last.isprintable() and len(last) == 40


def test_the_pushes_in_sight_add_up_however_far_blame_is_scrolled():
    pane = pane_of(opened("classes", "next 40"), "blame")
    for key in ("home", "pagedown", "end"):
        pane.draw(60, 9)
        pane.press(key)
        *parts, total = (float(line.split()[0]) for line in text(pane.draw(60, 9))[2:])
        assert sum(parts) == pytest.approx(total, abs=2e-3)


def test_the_boundary_marks_typed_input_where_it_lies():
    lines = text(pane_of(opened("network", "try 0, 1"), "boundary").draw(46, 13))
    (row,) = (index for index, line in enumerate(lines) if "?" in line[:30])
    assert row < 3 and lines[row].index("?") < 15


def test_a_repeated_word_gets_a_tint_for_each_use():
    content = content_of(opened("sequence", "next 5", "try the plot is the plot").debugger, "why")
    first, second = (part for word, part in content.texts[0][1] if word == "plot")
    assert first != second
    total = sum(part or 0 for _, part in content.texts[0][1])
    assert total == pytest.approx(sum(term.part for term in content.found.terms))


def test_a_line_stops_where_it_leaves_the_chart():
    palette, x = palette_for(Appearance()), np.linspace(0, 10, 200)
    top = text(draw_chart([Series(x, x, palette.text)], 60, 20, palette, y_range=(0, 5)))[0]
    assert 0 < sum("\u2800" < glyph <= "\u28ff" for glyph in top) < 5


@pytest.mark.parametrize("height", range(6, 16))
def test_a_low_charts_labels_are_evenly_spaced(height):
    lines = text(draw_chart([], 40, height, palette_for(Appearance()), y_range=(0, 0.72)))
    assert len(set(np.diff([row for row, line in enumerate(lines) if "┤" in line]))) == 1


def test_useless_units_are_flagged():
    live = np.array([0.1, -0.5, 0.3])
    tanh = np.column_stack([live, [1, -1, 0.999], live])
    assert flags(tanh, traits_of(ACTIVATIONS["tanh"]), "abc") == ["", "saturated", "twin of a"]
    relu = np.column_stack([np.zeros(3), np.abs(live)])
    assert flags(relu, traits_of(ACTIVATIONS["relu"]), "ab") == ["dead", ""]


def test_rails_keep_a_reused_value_running():
    assert rails([(0, ()), (1, ()), (2, (0, 1)), (3, (2, 0))]) == ["○", "│ ○", "├─●", "●─╯"]
