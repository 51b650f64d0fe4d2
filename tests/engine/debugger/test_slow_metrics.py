"""A metric over many rows gives way to keys, and is not worked out twice."""

import pytest
from setups import dotted
from stepgrad.engine.debugger.commands import execute
from stepgrad.engine.debugger.quantities import lookup as quantities
from stepgrad.engine.debugger.timeline import measuring
from stepgrad.scenarios import load

ROWS_AT_ONCE = 4  # the fewest that are ever scored together


def moons():
    return load("moons", settings=dotted(data={"size": 60, "noise": 0.4}, train={"epochs": 10}))


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.setattr(quantities, "SLOW", 0)
    monkeypatch.setattr(measuring, "SLICE", 0)


def rows_between_yields(trainer, line, monkeypatch):
    learner, counts = trainer.debugger.learner, [0]
    scores = learner.scores

    def counted(state, inputs, rows):
        counts[-1] += len(rows)
        return scores(state, inputs, rows)

    with monkeypatch.context() as patch:
        patch.setattr(learner, "scores", counted)
        for _ in execute(trainer.debugger, line):
            counts.append(0)
    return counts


@pytest.mark.parametrize("line", ["print train.loss", "print abs(test.f1)", "reverse-continue"])
def test_few_rows_are_scored_between_two_yields(slow, monkeypatch, line):
    trainer = moons()
    trainer.do("break train.accuracy > 0.7")
    counts = rows_between_yields(trainer.seek(15), line, monkeypatch)
    assert max(counts) == ROWS_AT_ONCE


def test_a_split_is_scored_again_only_after_a_change(slow, monkeypatch):
    trainer = moons().seek(5)
    before = trainer.value("train.loss")
    assert rows_between_yields(trainer, "print train.accuracy", monkeypatch) == [0]
    trainer.do("set x1->h1 9")
    assert trainer.value("train.loss") == pytest.approx(trainer.report()["train"]["loss"])
    assert trainer.value("train.loss") != before


def test_a_search_that_is_dropped_at_any_point_still_finds_the_step(monkeypatch):
    plain = moons()
    level = (plain.value("train.loss") + plain.seek(6).value("train.loss")) / 2
    plain.seek(0).do(f"break train.loss < {level}")
    plain.do("continue")
    monkeypatch.setattr(quantities, "SLOW", 0)
    monkeypatch.setattr(measuring, "SLICE", 0)
    for yields in (1, 7, 15):
        trainer = moons()
        trainer.do(f"break train.loss < {level}")
        work = execute(trainer.debugger, "continue")
        for _ in range(yields):
            next(work)
        work.close()
        assert trainer.do("continue").startswith("Breakpoint")
        assert trainer.step == plain.step
