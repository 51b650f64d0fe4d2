"""Divergence is judged by the values, whatever becomes of the processor's floating-point flags."""

import numpy as np
import pytest
from encoder_cases import trace_of
from setups import WORDS, bits, points, scenario, texts
from stepgrad.engine.models.training.updates import Updater
from stepgrad.scenarios import load

REGRESS = {"task": "regress"}
WILD = {"loss": "squared", "rate": 30, "epochs": 500}
RUNS = {
    "linear": lambda: scenario(points(classes=0), data=REGRESS, train=WILD),
    "batches": lambda: scenario(points(classes=0), data=REGRESS, train=WILD | {"batch": 4}),
    "momentum": lambda: scenario(points(), train=WILD | {"optimizer": "momentum"}),
    "relu": lambda: scenario(points(), model={"hidden": [8], "activation": "relu"}, train=WILD),
    "deep": lambda: scenario(
        points(classes=3), model={"hidden": [4, 4], "activation": "linear"}, train={"rate": 90}
    ),
    "penalty": lambda: scenario(points(), train={"rate": 3, "l2": 10, "epochs": 500}),
    "sparse": lambda: scenario(texts(), WORDS, train=WILD | {"batch": 3}),
    "graph": lambda: load("expression", settings={"train.rate": 40, "train.epochs": 900}),
}


@pytest.fixture(params=["sound", "dropped", "false"])
def flags(request, monkeypatch):
    """Apple's Accelerate drops the flags, and on some chips numpy raises false ones."""
    if request.param == "dropped":
        errstate = np.errstate
        monkeypatch.setattr(np, "errstate", lambda **_: errstate(all="ignore"))
    if request.param == "false":

        def apply(*arguments, apply=Updater.apply):
            np.array([1e308, 1, 0]) / np.array([1e-9, 0, 0])
            return apply(*arguments)

        monkeypatch.setattr(Updater, "apply", apply)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_stops_before_the_first_update_that_is_not_finite(name, flags, recwarn):
    trainer = RUNS[name]().train()
    learner, state = trainer.debugger.learner, trainer.debugger.state
    assert trainer.step > 0 and f"after step {trainer.step}:" in trainer.report()["diverged"]
    assert np.isfinite(state.array).all()
    # Update by update, and with no timeline, the same ones succeed and the next one fails.
    again = learner.start()
    while again.step < trainer.step:
        assert np.isfinite(trace_of(learner, again).values[learner.tracer.loss]).all()
        learner.advance(again, again.step + 1, learner.train)
    assert again.array.tobytes() == state.array.tobytes()
    loss = trace_of(learner, again).values[learner.tracer.loss]
    with pytest.raises(ArithmeticError):
        learner.advance(again, again.step + 1, learner.train)
    assert not (np.isfinite(loss).all() and np.isfinite(again.array).all())
    assert not recwarn.list


def test_a_healthy_run_never_diverges(flags):
    trainer = load("spiral").seek(200)
    assert trainer.step == 200 and not trainer.report()["diverged"]


def test_the_step_does_not_depend_on_the_route():
    plain, wandering = RUNS["relu"]().train(), RUNS["relu"]()
    while not wandering.do("next 3"):
        wandering.do("back")
    assert bits(wandering) == bits(plain)
