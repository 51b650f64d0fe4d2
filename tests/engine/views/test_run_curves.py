"""The curves of several runs, laid over each other."""

from stepgrad.engine.debugger.work import finish
from stepgrad.engine.views.runs import curves
from stepgrad.scenarios import load


def test_a_run_that_explodes_turns_the_log_axis_on():
    trainer = load("backprop").train()
    assert not finish(curves.content(trainer.debugger)).log
    for command in ("goto 0", "set train.rate 5", "goto end", "run 1"):
        trainer.do(command)
    assert finish(curves.content(trainer.debugger)).log
    trainer.do("toggle log")
    assert not finish(curves.content(trainer.debugger)).log
