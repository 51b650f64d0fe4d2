"""The command language: moving, editing, scripts, and whatever may be mistyped."""

import random

import pytest
from setups import WORDS, bits, scenario, texts
from stepgrad.engine.debugger.commands import COMMANDS
from stepgrad.engine.debugger.explain.stepping.substeps import substeps
from stepgrad.engine.debugger.work import finish
from stepgrad.scenarios import UserError, load
from stepgrad.scenarios.runs.replay import run_tour, scenario_tour

pytestmark = pytest.mark.filterwarnings("error")


def after(*commands, name="xor", **settings):
    trainer = load(name, settings=settings)
    for command in commands:
        trainer.do(command)
    return trainer


@pytest.mark.parametrize(
    ("commands", "step"),
    [
        (["next", "NEXT 1,000", "back", "back 10"], 990),
        (["next 5", "epoch"], 8),
        (["epoch 3", "reverse-epoch"], 8),
        (["next 6", "reverse-epoch"], 4),
        (["next 3", "back 99"], 0),
        (["goto 99999"], 1200),
        (["goto end", "goto start", "play 7", "pause"], 7),
        (["continue", "reverse-continue"], 0),
    ],
)
def test_moving(commands, step):
    assert bits(after(*commands)) == bits(load("xor").seek(step))


def test_step_walks_an_update_and_reverse_step_retraces_it():
    trainer = load("backprop")
    each, debugger, visited = len(substeps(trainer.debugger.tracer)), trainer.debugger, []
    for _ in range(each + 2):
        trainer.do("step")
        visited.append((trainer.step, debugger.substep))
    assert visited == [*((0, substep) for substep in range(1, each + 1)), (1, 1), (1, 2)]
    for position in [*visited[-2::-1], (0, 0), (0, 0)]:
        trainer.do("reverse-step")
        assert (trainer.step, debugger.substep) == position


def test_an_edit_at_the_frontier_is_in_place():
    trainer = after("next 10", "set train.rate 0", "set x1->h1 = 2", "next 10")
    assert len(trainer.debugger.runs) == 1
    assert (trainer.value("x1->h1"), trainer.value("rate")) == (2, 0)
    assert trainer.value("x2->h1") == load("xor").seek(10).value("x2->h1")
    assert bits(trainer.seek(9)) == bits(load("xor").seek(9)) and trainer.value("train.rate") == 0.2


def test_an_edit_in_the_past_keeps_the_old_future():
    trainer = after("next 50", "back 30", "set train.rate 0.7", "next 30")
    assert bits(trainer) != bits(load("xor").seek(50))
    trainer.do("run 1")
    assert bits(trainer.seek(50)) == bits(load("xor").seek(50))


def test_a_change_of_shape_starts_a_new_run_with_the_edited_settings():
    trainer = after("next 5", "set train.rate 0.5", "set model.hidden=[3, 2] train.loss=hinge")
    assert (trainer.step, len(trainer.debugger.runs)) == (0, 2)
    settings = {"train.rate": 0.5, "model.hidden": [3, 2], "train.loss": "hinge"}
    assert bits(trainer.seek(20)) == bits(load("xor", settings=settings).seek(20))


def test_more_epochs_carry_on_from_the_end():
    trainer = after("continue", "back 5", "set train.epochs 400", "continue")
    assert len(trainer.debugger.runs) == 1
    assert bits(trainer) == bits(load("xor", settings={"train.epochs": 400}).train())


def test_a_key_can_be_unset():
    trainer = after("set train.clip 0.001", "set train.clip unset", "next 9")
    assert bits(trainer) == bits(load("xor").seek(9))


def test_templates_can_be_added_and_ablated():
    trainer = after("continue", "template add product terms=[x1*x2]", name="xor-linear")
    assert (trainer.step, trainer.value("train.accuracy")) == (400, 1)
    _, whole, _, without = trainer.do("ablate").splitlines()
    assert whole.startswith("1.0000") and float(without.split()[0]) <= 0.75
    trainer.do("template off 2")
    assert trainer.value("features") == 2


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("nxet", "Did you mean 'next'"),
        ("next -1", "whole number"),
        ("goto", "Write it as `goto"),
        ("goto best", "validation rows"),
        ("set rate 0.3", "Did you mean 'train.rate'"),
        ("set train.rat 0.3", "Did you mean 'rate'"),
        ("set train.rate -1", "train.rate: -1 will not do"),
        ("set train.rate nan", "train.rate: nan will not do"),
        ("set train.schedule invers", "Did you mean 'inverse'"),
        ("set train.epochs 1", "Go back first"),
        ("set x1->h9 1", "no weight"),
        ("set x1->h1 inf", "must be a number"),
        ("set model.hidden [99999,99999]", "over the limit"),
        ("set data.target nothing", "no column"),
        ("template off 1", "Switch one on"),
        ("why 5", "from 1 to 4"),
        ("try 1", "Type 2 values"),
        ("try 1, a", "not a number.*Type 2 values: x1"),
        ("load xorr", "Did you mean 'xor'"),
        ("run 2", "no run 2"),
        ("delete 1", "no breakpoint"),
        ("set a" + " " * 90_000 + "b", "no weight"),
    ],
    ids=lambda text: text[:30],
)
def test_a_faulty_command_says_why_and_changes_nothing(command, said):
    trainer = after("next 9")
    debugger = trainer.debugger
    before = bits(trainer), debugger.timeline, debugger.display, list(debugger.runs)
    with pytest.raises(UserError, match=said):
        trainer.do(command)
    assert (bits(trainer), debugger.timeline, debugger.display, debugger.runs) == before


PIECES = """
0 1 2 3 -1 0.5 1e308 nan 99999999999999999999 ² ٣ x1 x2 a text:cue0 x1->h1 bias bias->out 1,1,x1
h[2] w score loss margin prediction confidence gradient value of example flips passes mistake <
>= ~= = | , [ ] [2] [] {} {a=1} " ' \\ % 5% 2024-01-01 true unset on off add next best words
n=[2] column=text hinge relu train.loss train.rate train.l1 train.batch train.loss=hinge
validation.f1 model.hidden model.kind neighbors data.test features.1 features.1.enabled
graph.inputs.a data model step norm \x00 � é
"""


@pytest.mark.parametrize("name", ["xor", "three-points", "neighbors", "expression", "text"])
def test_fuzzed_commands_give_an_answer_or_a_message(name):
    chance, names = random.Random(name), [name for name in COMMANDS if name != "save"]
    names += ["set", "print", "break"] * 8
    short = {"train.epochs": 3}
    answered = 0
    for _ in range(4):
        trainer = scenario(texts(8), WORDS) if name == "text" else load(name, settings=short)
        for _ in range(3 * len(COMMANDS)):
            line = " ".join(
                [chance.choice(names), *chance.choices(PIECES.split(), k=chance.randrange(4))]
            )
            before = bits(trainer), len(trainer.debugger.runs)
            try:
                trainer.do(line)
                answered += 1
            except UserError as error:
                assert str(error) and (bits(trainer), len(trainer.debugger.runs)) == before, line
    assert answered > 50


SCRIPT = [
    {"say": "{{Start}} at {train.accuracy:%}.", "do": ["next 4"]},
    {"say": "Step {step}, weight {x1->h1:+.2f}.", "do": ["set x1->h1 2", "play 1", "back"]},
    {"do": ["next 10"], "expect": ["step == 14", "step == 15"]},
]


def test_a_script_is_the_same_after_wandering_off():
    trainer = load("xor", settings={"script": SCRIPT})
    tour = scenario_tour(trainer.problem)
    debugger = finish(tour.go(trainer.debugger, 0))
    assert tour.narration == f"{{Start}} at {load('xor').seek(4).value('train.accuracy'):.0%}."
    debugger = finish(tour.go(debugger, 2))
    assert tour.failures(debugger) == ["stop 3: expected step == 15, but at step 14 it is 14"]
    reached = debugger.state.array.tobytes()
    debugger = finish(tour.go(debugger, 1))
    assert tour.narration == "Step 4, weight +2.00."
    debugger.state.weights[:], tour.strayed = 0, True
    assert finish(tour.go(debugger, 2)).state.array.tobytes() == reached


def test_a_saved_run_is_replayed_with_its_edits():
    trainer = after("next 5", "set train.rate 0.9", "next 5", "set x1->h1 3", "next 5")
    tour, steps = run_tour(trainer.debugger.run), []
    debugger = trainer.debugger
    for index in range(len(tour.script)):
        debugger = finish(tour.go(debugger, index))
        steps.append(debugger.state.step)
    assert steps == [0, 5, 10, 15] and debugger is not trainer.debugger
    assert debugger.state.array.tobytes() == bits(trainer)[1]


@pytest.mark.parametrize("command", ["save x.run.json", "SAVE x", "screenshot", "record", "quit"])
def test_a_script_cannot_write_files_or_leave(command):
    with pytest.raises(UserError, match=r"script\.1: A script cannot"):
        load("xor", settings={"script": [{"do": [command]}]})


def test_a_model_with_no_graph_says_that_it_has_no_gradients():
    trainer = load("neighbors")
    with pytest.raises(UserError, match="no gradients to show"):
        trainer.do("toggle gradients")
    assert not trainer.debugger.display.gradients
    trainer.do("toggle gradients off")
    assert after("toggle gradients").debugger.display.gradients


def test_with_no_screen_a_step_says_what_it_worked_out():
    trainer = load("backprop")
    said = trainer.do("step 3")
    assert said.startswith("step 0, forward 2/") and "h1 = sigmoid(z) = sigmoid(0) = 0.5" in said
    assert "x holds the features" in trainer.do("reverse-step 2")
    assert trainer.do("reverse-step") == "This is the start of the run."
    trainer.do("toggle digits")
    update = trainer.do(f"step {len(substeps(trainer.debugger.tracer))}")
    moved = next(line for line in update.splitlines() if "x1→h1" in line)
    new = load("backprop").seek(1).value("x1->h1")
    assert float(moved.split()[-1]) == pytest.approx(new, abs=1e-6)


@pytest.mark.parametrize("value", ["Mr. X", "it's. odd", "plain"])
def test_a_typed_value_that_is_no_number_is_quoted_whole(value):
    with pytest.raises(UserError) as refusal:
        load("xor").do(f"try {value}, 1")
    cause, _, cure = str(refusal.value).rpartition(". ")
    assert repr(value) in cause and "number" in cause and cure == "Type 2 values: x1 | x2"


def test_several_weights_are_set_together_or_not_at_all():
    trainer = load("xor")
    trainer.do("set x1->h1=2 x2->h1=-0.5")
    assert [trainer.value("x1->h1"), trainer.value("x2->h1")] == [2, -0.5]
    for line in ("set x1->h1=3 x9->h1=1", "set x1->h1=3 train.rate=1"):
        with pytest.raises(UserError):
            trainer.do(line)
    assert trainer.value("x1->h1") == 2 and len(trainer.debugger.runs) == 1
