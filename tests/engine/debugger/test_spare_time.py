"""Work that is left for spare time, records and checkpoints, never changes a result."""

import copy
import random
from itertools import islice

import pytest
from stepgrad.engine.debugger.debugger import Debugger
from stepgrad.engine.debugger.runs import Run
from stepgrad.engine.debugger.timeline.history import MOST_OWED
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.views.status import status
from stepgrad.scenarios import Trainer, load

# So wide a layer makes a record cost far more than an update.
WIDE = {"model.hidden": [1500], "data.size": 1000, "train.epochs": 3, "train.batch": 100}


def wide():
    return load("spiral", settings=WIDE | {"train.rate": 0.001})


def count_scored_rows(monkeypatch, learner):
    counts, scores = [], type(learner).scores

    def counting(self, state, inputs, rows):
        counts.append(len(rows))
        return scores(self, state, inputs, rows)

    monkeypatch.setattr(type(learner), "scores", counting)
    return counts


def test_a_step_that_gets_a_record_is_shown_before_any_row_is_scored(monkeypatch):
    trainer = wide()
    debugger, history = trainer.debugger, trainer.debugger.timeline.history
    counts = count_scored_rows(monkeypatch, debugger.learner)
    trainer.do("next")
    assert status(debugger).step == 1 and debugger.run.settings() and not counts
    assert list(history.records) == [0, 1]
    whole = debugger.learner.measure(debugger.state, history.rows["validation"])
    assert history.records[1]["validation"]["loss"] == pytest.approx(whole["loss"], rel=1e-12)


def test_a_record_that_is_dropped_again_and_again_scores_each_row_once(monkeypatch):
    history = (timeline := wide().debugger.timeline).history
    counts = count_scored_rows(monkeypatch, timeline.learner)
    while history.is_behind:
        work = history.catch_up()
        next(work, None), work.close()
    assert len(counts) > 2 and sum(counts) == sum(map(len, history.rows.values()))


@pytest.mark.parametrize("seed", range(3))
def test_records_and_the_best_epoch_are_the_same_however_the_time_falls(seed):
    commands = ["next", "next 5", "back 2", "set train.rate 0.002", "next", "next 30"]
    prompt, late, rng = wide(), wide(), random.Random(seed)
    for command in commands:
        prompt.do(command), late.do(command)
        finish(prompt.debugger.timeline.history.catch_up())
        list(islice(late.debugger.timeline.history.catch_up(), rng.randrange(6)))
    histories = [trainer.debugger.timeline.history for trainer in (prompt, late)]
    assert histories[0].best() == histories[1].best() is not None
    assert histories[0].records == histories[1].records


def test_only_a_few_states_ever_wait():
    trainer = load("spiral", settings=WIDE | {"train.epochs": 20, "train.batch": "all"})
    history = trainer.debugger.timeline.history
    for step in range(1, 21):
        trainer.do("next")
        assert step + 1 - history.made <= MOST_OWED


def reopened(step, nudge=0.0):
    """With a `nudge`, its saved weights are as if from a processor that rounds differently."""
    first = load("spiral", settings={"train.epochs": 40}).train().seek(step)
    memo = copy.deepcopy(first.debugger.run.memo())
    memo.state.weights[:] += nudge
    return first, Trainer(Debugger([Run(first.problem, start=memo)]))


@pytest.mark.parametrize("target", [599, 300, 950])
def test_after_the_rebuilding_any_step_of_a_reopened_run_is_near(monkeypatch, target):
    first, again = reopened(600)
    timeline, updates = again.debugger.timeline, []
    for _ in range(200):  # Keys keep interrupting it.
        list(islice(timeline.rebuild_checkpoints(), 4))
    assert not timeline.unvisited and timeline.step == 600
    advance = timeline.learner.advance

    def counting(state, stop, *rest):
        updates.append(stop - state.step)
        return advance(state, stop, *rest)

    expected = first.seek(target).debugger.state.array
    monkeypatch.setattr(timeline.learner, "advance", counting)
    assert (again.seek(target).debugger.state.array == expected).all()
    assert sum(updates) < timeline.first_spacing < 300


def test_the_rebuilding_changes_nothing_that_is_saved():
    _, again = reopened(600, nudge=1e-3)
    before = copy.deepcopy(again.debugger.run.memo())
    finish(again.debugger.timeline.rebuild_checkpoints())
    after = again.debugger.run.memo()
    assert (after.records, after.worst_batches) == (before.records, before.worst_batches)
    assert (again.seek(601).seek(600).debugger.state.array == before.state.array).all()


def test_an_edit_ends_the_rebuilding_at_its_step():
    first, again = reopened(600)
    for trainer in (first, again):
        trainer.do("set train.rate 0.002")
    finish(again.debugger.timeline.rebuild_checkpoints())
    assert again.debugger.timeline.frontier == 600
    assert (again.seek(900).debugger.state.array == first.seek(900).debugger.state.array).all()


def test_a_save_scores_no_row_once_the_record_of_its_step_is_made(monkeypatch, tmp_path):
    trainer = wide()
    timeline = trainer.debugger.timeline
    step = next(n for n in range(1, timeline.end) if timeline.history.last_due(n) != n)
    record = finish(timeline.history.record_of(trainer.seek(step).debugger.state))
    counts = count_scored_rows(monkeypatch, trainer.debugger.learner)
    trainer.save(tmp_path / "wide.run.json")
    assert not counts
    trainer.do("set bias->out 9")
    debugger = trainer.debugger
    assert debugger.timeline.history.measure(debugger.state) != record


@pytest.mark.parametrize("weights_only", [False, True])
@pytest.mark.parametrize("step", [512, 600])
def test_the_saved_weights_outlast_any_wandering(step, weights_only):
    first = load("spiral", settings={"train.epochs": 40}).train().seek(step)
    memo = copy.deepcopy(first.debugger.run.memo())
    memo.state.weights[:] += 1e-3  # as if from a processor that rounds differently
    memo.state.array = memo.state.array[: 1 if weights_only else None]
    direct, wandering = (
        Trainer(Debugger([Run(first.problem, start=copy.deepcopy(memo))])) for _ in range(2)
    )
    for earlier in range(500, 0, -60):
        wandering.seek(earlier)
    wandering.debugger.timeline.checkpoints.shrink()
    finish(wandering.debugger.timeline.rebuild_checkpoints())
    assert (wandering.seek(step).debugger.state.weights == memo.state.weights).all()
    for trainer in (direct, wandering):
        trainer.do("set bias->out 0.5")
    expected = direct.seek(900).debugger.state.array
    assert (wandering.seek(3).seek(900).debugger.state.array == expected).all()
