"""However the cursor gets to a step, the state there has the bits of a straight run."""

import os
import pickle
from contextlib import suppress
from functools import cache
from itertools import islice
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from sample_commands import CHANGES, MOVES, QUESTIONS, ROW_EDITS, TWEAKS
from sample_models import MODELS
from setups import OPTIMIZERS, bits, dotted
from stepgrad.engine.debugger.commands import execute
from stepgrad.engine.debugger.debugger import Debugger
from stepgrad.engine.debugger.runs import Run
from stepgrad.engine.debugger.timeline import timeline as timelines
from stepgrad.engine.debugger.timeline.checkpoints import Checkpoints
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.errors import UserError
from stepgrad.engine.models.network import Network
from stepgrad.engine.models.state import State
from stepgrad.engine.models.weight_names import name_of
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load

EXAMPLES = int(os.environ.get("STEPGRAD_REWINDS", "6"))  # for each model
counts = st.integers(0, 60)
moves = st.one_of(
    st.builds(
        "{} {}".format, st.sampled_from(["next", "back", "goto", "step", "reverse-step"]), counts
    ),
    st.sampled_from(["epoch", "reverse-epoch", "continue", "reverse-continue"]),
)
edits = st.one_of(
    st.tuples(st.sampled_from(["rate", "l1", "l2", "clip"]), st.sampled_from([0.01, 0.03, 0.2])),
    st.tuples(st.integers(0, 999), st.sampled_from([-1.0, 0.0, 0.5])),
)
actions = st.one_of(
    st.tuples(st.just("do"), moves),
    st.tuples(st.just("do"), moves),
    st.tuples(st.just("interrupt"), st.tuples(moves, st.integers(0, 4))),
    st.tuples(st.just("edit"), edits),
    st.tuples(st.just("break"), st.integers(0, 3)),
    st.tuples(st.just("return"), st.integers(0, 9)),
    st.tuples(st.just("look"), st.sampled_from([2, 20])),
    st.tuples(st.just("ask"), st.tuples(st.sampled_from(QUESTIONS), st.sampled_from([1, 3, None]))),
    st.tuples(st.just("rows"), st.sampled_from(ROW_EDITS)),
    st.tuples(st.just("change"), st.sampled_from(CHANGES)),
)
# Whatever came before, this edits the past and then returns to steps that may have been cached.
ENCORE = [("do", "goto 19"), ("do", "back 12"), ("edit", (1, 0.25))]
ENCORE += [("do", f"goto {step}") for step in (18, 9, 17, 5, 13)]


@cache
def problem(name):
    return MODELS[name]().problem


def straight(learner, made, stop):
    """One update at a time, with no timeline. `made` lists each edit's step, key and value."""
    state, train = learner.start(), learner.train
    while True:
        for _, key, value in (edit for edit in made if edit[0] == state.step):
            if isinstance(key, int):
                state.weights[key] = value
            else:
                train = replace(train, **{key: value})
        if state.step == stop:
            return state
        learner.advance(state, state.step + 1, train)


def as_made(edit):
    key = edit.key.removeprefix("train.") if edit.is_setting else edit.index
    return edit.step, key, edit.value


def look_at_everything(debugger, slices):
    """Given a number of slices, a slow pane is dropped after so many, as when a key is pressed."""
    for pane in PANES.values():
        if pane.applies(debugger.learner):
            work = as_work(pane.content(debugger))
            if slices:
                list(islice(work, slices))
                work.close()
            else:
                pickle.dumps(finish(work))


def move(debugger, command):
    verb, _, count = command.partition(" ")
    here, count = debugger.state.step, int(count or 0)
    asked = {"next": here + count, "back": here - count, "goto": count}.get(verb)
    finish(execute(debugger, command))
    if asked is not None:
        assert debugger.state.step == max(0, min(asked, debugger.timeline.end))


def attempt(debugger, command, slices=None):
    """Carry out a command, or only its first few slices, unless this model refuses it."""
    with suppress(UserError):
        work = execute(debugger, command)
        list(islice(work, slices))
        work.close()


def conditions_for(learner):
    conditions = ["step == 17", "step > 30"]
    if isinstance(learner, Network):
        conditions += ["train.loss < 0.6", f"{name_of(learner.parameters, 0)} passes 0"]
    if learner.dataset.task.chooses and not learner.language:
        conditions[:2] = ["mistake", "example 2 flips"]
    return conditions


def play(debugger, script):
    made = {debugger.run: []}
    for action, detail in script:
        learner = debugger.learner
        if not learner.size and "step" in str(detail):
            continue  # nearest neighbours has no graph to step into
        if action == "do":
            move(debugger, detail)
        elif action == "interrupt":
            work = execute(debugger, detail[0])
            list(islice(work, detail[1]))
            work.close()
        elif action == "ask":
            attempt(debugger, *detail)
        elif action == "tweak":
            attempt(debugger, detail)
            made.setdefault(debugger.run, [])
        elif action == "change":
            # Which edits a new run inherits is tested elsewhere. Here it must only obey them.
            attempt(debugger, detail)
            for run in debugger.runs:
                made.setdefault(run, [as_made(edit) for edit in run.timeline.edits])
        elif action == "rows":
            # The run on the edited rows makes the same edits, to any weights that it still has.
            inherited = made[debugger.run]
            attempt(debugger, detail)
            same = debugger.dataset.pipeline.names == learner.dataset.pipeline.names
            made.setdefault(debugger.run, [e for e in inherited if same or isinstance(e[1], str)])
        elif action == "edit" and learner.size:
            (key, value), step = detail, debugger.state.step
            key = key % learner.size if isinstance(key, int) else key
            name = name_of(learner.parameters, key) if isinstance(key, int) else f"train.{key}"
            past = [edit for edit in made[debugger.run] if edit[0] <= step]
            finish(execute(debugger, f"set {name} {value}"))
            made[debugger.run] = [*past, (step, key, value)]
        elif action == "break":
            conditions = conditions_for(learner)
            finish(execute(debugger, f"break {conditions[detail % len(conditions)]}"))
        elif action == "return":
            finish(execute(debugger, f"run {detail % len(debugger.runs) + 1}"))
        elif action == "look":
            look_at_everything(debugger, detail)
        expected = straight(debugger.learner, made[debugger.run], debugger.state.step)
        assert debugger.state.array.tobytes() == expected.array.tobytes()
    return made


# A failing script is short enough to read, and shrinking it would take minutes.
@pytest.mark.parametrize("name", MODELS)
@settings(
    max_examples=EXAMPLES, deadline=None, derandomize=True, database=None, phases=[Phase.generate]
)
@given(st.lists(actions, min_size=6, max_size=14), st.sampled_from([0, 3, 1000]), st.booleans())
def test_any_sequence_gives_the_bits_of_a_straight_run(name, script, room, short_slices):
    learner = problem(name).learner
    with (
        patch.object(Checkpoints, "BUDGET", room * learner.start().array.nbytes),
        patch.object(timelines, "SLICE", 2 * learner.step_cost if short_slices else 3000),
    ):
        debugger = Debugger([Run(problem(name))])
        for run, made in play(debugger, [*script, *ENCORE]).items():
            # The curves must be those of the straight run too.
            history, learner = run.timeline.history, run.timeline.learner
            if learner.model.threshold is not None:  # Records are made without it.
                learner = run.setup.with_threshold(None).learner
            for step in sorted(history.records)[-3:]:
                state = straight(learner, made, step)
                measured = {
                    split: learner.measure(state, rows, quickly=True)
                    for split, rows in history.rows.items()
                }
                assert history.records[step] == measured


@pytest.mark.parametrize("name", MODELS)
def test_looking_at_every_pane_changes_nothing(name):
    script = [("look", None), ("do", "next 9"), ("look", None), ("do", "back 4"), ("do", "next 9")]
    play(Debugger([Run(problem(name))]), script)


@pytest.mark.parametrize("name", ["table", "sparse", "reverse"])
def test_no_question_or_edit_of_the_rows_disturbs_a_run(name):
    script = [("do", "next 9"), ("edit", (1, 0.25)), ("do", "next 4")]
    script += [("ask", (question, None)) for question in QUESTIONS]
    script += [("rows", edit) for edit in ROW_EDITS]
    assert len(play(Debugger([Run(problem(name))]), [*script, ("return", 0), *ENCORE])) > 2


@pytest.mark.parametrize("name", ["xor", "table"])
def test_no_move_or_change_of_the_model_disturbs_a_run(name):
    script = [("do", "next 9"), ("edit", (1, 0.25)), *(("ask", (move, None)) for move in MOVES)]
    script += [step for change in CHANGES for step in (("change", change), ("do", "next 5"))]
    assert len(play(Debugger([Run(problem(name))]), [*script, *ENCORE])) > 8


def test_the_playgrounds_runs_rewind_as_any_other():
    script = [step for tweak in TWEAKS * 2 for step in (("tweak", tweak), ("do", "next 9"))]
    script += [("edit", (1, 0.25)), ("do", "next 4"), ("tweak", TWEAKS[0])]
    assert len(play(Debugger([Run(load("playground").problem)]), [*script, *ENCORE])) > 5


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_there_and_back_again(optimizer):
    plain, wandering = (load("moons", settings={"train.optimizer": optimizer}) for _ in range(2))
    for command in ("next 500", "back 200", "next 200"):
        wandering.do(command)
    assert bits(wandering) == bits(plain.seek(500))


def test_the_curves_do_not_depend_on_the_route():
    plain, wandering = load("circle").train(), load("circle")
    for command in ("next 7", "goto 801", "back 333", "break mistake", "continue", "continue"):
        wandering.do(command)
    assert bits(wandering.train()) == bits(plain)
    assert wandering.debugger.timeline.history.records == plain.debugger.timeline.history.records


def test_checkpoints_keep_to_their_budget(monkeypatch):
    monkeypatch.setattr(Checkpoints, "BUDGET", 8 * 17 * 8)
    trainer = load("xor", settings={"train.epochs": 2000}).train()
    for step in range(8000, 0, -900):
        assert len(trainer.seek(step).debugger.timeline.checkpoints) <= 12


def test_a_run_has_no_limit_of_length():
    trainer = load("xor", settings={"train.epochs": 10**15}).seek(1000)
    assert bits(trainer) == bits(load("xor").seek(1000))


def test_ctrl_c_inside_an_update_leaves_a_sound_state(monkeypatch):
    trainer, advance = load("xor"), Network.advance

    def interrupted(self, state, stop, train, watch=None):
        if state.step > 600:
            state.weights[0] += 1
            raise KeyboardInterrupt
        return advance(self, state, stop, train)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Network, "advance", interrupted)
        trainer.train()
    assert trainer.step > 0 and bits(trainer.train()) == bits(load("xor").train())


@pytest.mark.parametrize("monitor", ["accuracy", "loss"])
def test_keep_best_moves_the_cursor_to_the_best_epoch(monitor):
    changes = dotted(data={"size": 60, "noise": 0.9}, train={"rate": 1.5, "monitor": monitor})
    trainer, scan = load("moons", settings=changes).train(), load("moons", settings=changes)
    merits = {}
    while scan.do("epoch") == "":
        loss = scan.value("validation.loss")
        merits[scan.step] = (scan.value("validation.accuracy") * (monitor != "loss"), -loss)
    assert trainer.step == max(merits, key=merits.get) < scan.step
    assert load("moons", settings=changes | {"train.keep": "last"}).train().step == scan.step


@pytest.mark.parametrize(("quick", "spacings"), [(0, [4, 8, 16]), (5, [4, 4, 16])])
def test_checkpoints_take_twice_the_room_to_keep_a_step_back_quick(quick, spacings, monkeypatch):
    monkeypatch.setattr(Checkpoints, "BUDGET", 10)
    checkpoints, found = Checkpoints(size=1, spacing=1, quick=quick), []
    for step in range(81):
        checkpoints.offer(State(step, np.zeros((1, 1))))
        assert len(checkpoints) <= (20 if quick else 10)
        found += [checkpoints.spacing] * (step in (39, 79, 80))
    assert found == spacings
