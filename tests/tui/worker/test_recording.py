"""What is said is never lost, and a recorded script replays to the state that it was written in."""

import os
import random
import tomllib
from pathlib import Path

import pytest
from driving import trainer
from stepgrad.engine.debugger.work import finish
from stepgrad.scenarios import UserError, load
from stepgrad.scenarios.runs.autosave import recent
from stepgrad.scenarios.runs.replay import scenario_tour

COMMANDS = [
    "next 7", "next", "back 4", "goto 30", "goto 2", "goto best", "epoch", "step 3", "play 9",
    "continue", "reverse-continue", "set train.rate 0.21", "set train.rate 1e200",
    "set train.l2 0.01", "set train.clip 0.5", "set train.clip unset", "set train.epochs 9",
    "set train.schedule cosine", "set train.schedule constant",
    "set train.epochs 40", "set x1->h1 0.7", "set model.hidden [2]", "set model.hidden []",
    "set train.optimizer adam", "set train.optimizer sgd", "set train.seed 4", "load first",
    "load and", "run 1", "run 2", "run 3", "break train.loss < 0.6", "break x1->h1 > 0.5",
    "break mistake", "delete 1", "delete 2", "view runs", "compare 2", "say So far.",
    "drop 2", "relabel 3 0", "undo", "undo all", "view playground", "tweak units +",
    "tweak product", "tweak rate -", "keep",
]  # fmt: skip
SOURCES = {
    "scenario": ("xor", ["train.epochs=20"], {}),
    "guessed": ("mine.csv", ["train.epochs=5"], {"target": "y"}),
    "lesson": ("lesson-perceptron", [], {"replay": True}),
}

pytestmark = pytest.mark.usefixtures("scratch")


def replayed(path):
    """The debugger at the script's last stop, and what each stop says."""
    opened = load(path)
    tour, debugger, said = scenario_tour(opened.problem), opened.debugger, []
    for index in range(len(tour.script)):
        debugger = finish(tour.go(debugger, index))
        said.append(tour.narration)
    return debugger, said


def state_of(debugger, with_length=True):
    runs = [
        (
            run.timeline.step,
            with_length and run.timeline.planned_end,
            run.timeline.state.array.tobytes(),
        )
        for run in debugger.runs
    ]
    return runs, debugger.current, [known.text for known in debugger.breakpoints]


def wander(ui, rng, commands):
    ui.do("speed full")
    for command in rng.choices(commands, k=12):
        ui.do(command, "speed full")
        ui.finish()


def check_recording(ui, name):
    ui.do(f"record {name}.toml", f"save {name}.run.json")
    saved = load(f"{name}.run.json").debugger
    # A replay may not yet have reached a change of length, and a script holds only what was done.
    reached = all(e.step <= run.timeline.frontier for run in saved.runs for e in run.timeline.edits)
    assert state_of(replayed(f"{name}.toml")[0], reached) == state_of(saved, reached)


@pytest.mark.parametrize("seed", range(int(os.environ.get("STEPGRAD_RECORDINGS", "2"))))
@pytest.mark.parametrize("kind", SOURCES)
def test_a_recording_replays_to_the_same_state(kind, seed):
    rng, (name, settings, options) = random.Random(f"{kind}{seed}"), SOURCES[kind]
    rows = [f"{rng.random():.3f},{rng.random():.3f},{n % 2}" for n in range(60)]
    Path("mine.csv").write_text("\n".join(["x1,x2,y", *rows]))
    stops = ["stop next", "stop previous", "say A detour."] * 3
    with trainer(name, *settings, **options) as ui:
        wander(ui, rng, COMMANDS + stops * (kind == "lesson"))
        check_recording(ui, "first")
    with trainer("first.run.json", replay=rng.random() < 0.3) as ui:
        check_recording(ui, "untouched")
        wander(ui, rng, COMMANDS + stops[:1] * 3)
        check_recording(ui, "reopened")


@pytest.mark.parametrize("commands", [["undo"], ["drop 4", "undo"], ["undo all", "drop 5"]])
def test_an_edit_that_replaces_or_removes_its_run_is_recorded(commands):
    with trainer("moons", "train.epochs=2") as ui:
        for command in ["next 9", "drop 3", *commands]:
            ui.do(command)
            ui.finish()
        check_recording(ui, "edited")


def test_a_change_of_length_keeps_its_step_where_the_schedule_depends_on_it():
    saved = load("xor", settings={"train.schedule": "cosine", "train.epochs": 10})
    for command in ("goto 30", "set train.epochs 30", "goto 70"):
        saved.do(command)
    saved.save("my.run.json")
    with trainer("my.run.json") as ui:
        ui.do("record script.toml")
    replayed = load("script.toml")
    for command in (line for stop in replayed.problem.scenario.script for line in stop.do):
        replayed.do(command)
    assert replayed.step == 70 and replayed.value("fingerprint") == saved.value("fingerprint")


def test_a_seek_that_was_interrupted_is_recorded_as_far_as_it_got():
    with trainer("xor", "train.epochs=100000000") as ui:
        ui.post(":", *"goto end", "enter")
        ui.wait(lambda: "any key interrupts" in ui.text)
        ui.press("x")
        ui.do("record far.toml")
        (stop,) = tomllib.loads(Path("far.toml").read_text())["script"]
        assert stop["do"] == [f"goto {ui.status.step}"]


@pytest.mark.parametrize("text", ["The set {a, b}.", "{train.loss} {{x}} }{", "a \"\\\" 'b'"])
def test_a_script_says_what_was_typed(text):
    with trainer("xor") as ui:
        ui.do(f"say {text}", "record mine.toml")
    assert replayed("mine.toml")[1] == [text]


@pytest.mark.parametrize("keys", [["q"], [], ["ctrl+o", "/", *"nand", "enter"]], ids=str)
def test_what_was_said_outlasts_the_session(keys):
    with trainer("xor") as ui:
        ui.do("say Before any update.")
        ui.press(*keys)
    with trainer(recent()[0].path) as again:
        again.do("next 2", "say After two.", "record mine.toml")
    debugger, said = replayed("mine.toml")
    assert said == ["Before any update.", "After two."] and debugger.state.step == 2
    assert "`record` writes" in ui.last_words and not again.last_words


def test_what_was_said_in_a_lesson_outlasts_the_next_stop():
    with trainer("lesson-perceptron", replay=True) as ui:
        ui.do("set train.rate 0.5", "next 3", "say My aside.", "stop next")
        ui.finish()
        second = ui.app.controller.trainer.snapshot.narration.text
        check_recording(ui, "mine")
    assert replayed("mine.toml")[1][1:] == ["My aside.", second]


def test_what_was_said_about_rows_from_python_is_printed_since_no_script_can_hold_them():
    load([{"x": n, "y": n % 2} for n in range(20)], "y").save("rows.run.json")
    with trainer("rows.run.json") as ui:
        assert "from Python" in ui.do("say My words.", "record")
    assert "My words." in ui.last_words


def test_a_stop_cannot_carry_on_from_a_later_one():
    Path("a.toml").write_text('format = 1\ndata.generator = "gaussians"\n[[script]]\nafter = 1')
    with pytest.raises(UserError, match="earlier stop"):
        load("a.toml")
