"""Every pane draws every kind of model at any size, in any state, and looking changes nothing."""

import pickle

import numpy as np
import pytest
from rich.cells import cell_len
from stepgrad.engine.debugger import arithmetic
from stepgrad.engine.debugger.stops import stops
from stepgrad.engine.debugger.views import layout
from stepgrad.engine.debugger.views.catalog import PANES
from stepgrad.engine.debugger.views.units import flags
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.scenarios import load
from stepgrad.tui.terminal.look import Look
from stepgrad.tui.terminal.palette import palette_for
from stepgrad.tui.widgets.board import Board
from stepgrad.tui.widgets.rails import rails

SMALL = {"data.size": 60}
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
    "pairs": ("response", SMALL),
    "image": ("shapes", SMALL | {"model.encoder": [], "model.hidden": [4]}),
    "convolution": ("shapes", SMALL),
    "sequence": ("word-order", SMALL),
}
SIZES = [(14, 1), (22, 3), (38, 8), (78, 19), (198, 55)]


def look(debugger, name):
    with np.errstate(all="ignore"):
        return pickle.loads(pickle.dumps(finish(as_work(PANES[name].look(debugger)))))


@pytest.mark.parametrize("model", MODELS)
def test_every_pane_draws(model):
    name, settings = MODELS[model]
    trainer, board = load(name, settings=settings), Board()
    for command, depth in (("goto 0", "none"), ("next 7", "256"), ("set train.seed 1", "16")):
        trainer.do(command)
        before = trainer.value("fingerprint")
        for name in layout.panes(trainer.debugger):
            pane = board.pane(name)
            pane.view, pane.palette = look(trainer.debugger, name), palette_for(Look(depth))
            for place, (width, height) in enumerate(SIZES):
                pane.focused, pane.page = place % 2 == (depth == "256"), height
                with np.errstate(all="ignore"):
                    lines = [pane.heading(width), *pane.draw(width, height)]
                assert all(segment.text.isprintable() for line in lines for segment in line)
                for key in ("end", "right", "enter", "up"):
                    pane.press(key)
                pane.click(width // 2, height // 2)
            assert any(cell_len(segment.text.strip()) for line in lines for segment in line)
        assert trainer.value("fingerprint") == before


@pytest.mark.parametrize("model", [m for m in MODELS if m not in ("neighbors", "near numbers")])
def test_nudging_agrees_at_every_stop(model):
    name, settings = MODELS[model]
    trainer, pane = load(name, settings=settings), Board().pane("graph")
    trainer.do("next 2")
    verdicts = []
    for _ in stops(trainer.debugger.network):
        trainer.do("step")
        pane.view, pane.palette = look(trainer.debugger, "graph"), palette_for(Look())
        assert pane.draw(78, 18)
        if nudge := pane.view.account.nudge:
            verdicts.append(nudge.verdict)
    assert "agrees" in verdicts
    assert "differs" not in verdicts


def test_nudging_notices_a_wrong_rule(monkeypatch):
    trainer = load("backprop")
    trainer.do("step 9")
    assert look(trainer.debugger, "graph").account.nudge.verdict == "agrees"
    right = arithmetic.pulled
    monkeypatch.setattr(arithmetic, "pulled", lambda *arguments: 1.01 * right(*arguments))
    assert look(trainer.debugger, "graph").account.nudge.verdict == "differs"


def test_useless_units_are_flagged():
    live = np.array([0.1, -0.5, 0.3])
    tanh = np.column_stack([live, [1, -1, 0.999], live])
    assert flags(tanh, "tanh", "abc") == ["", "saturated", "twin of a"]
    assert flags(np.column_stack([np.zeros(3), np.abs(live)]), "relu", "ab") == ["dead", ""]


def test_rails_keep_a_reused_value_running():
    assert rails([(0, ()), (1, ()), (2, (0, 1)), (3, (2, 0))]) == ["○", "│ ○", "├─●", "●─╯"]
