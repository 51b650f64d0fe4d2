"""Each piece of work has one automatic save, and nothing removes it in silence."""

import os
from pathlib import Path

import pytest
from driving import trainer
from stepgrad.scenarios import load
from stepgrad.scenarios.runs import autosave
from stepgrad.scenarios.runs.autosave import Autosave, recent

ROWS = [{"x": n, "y": n % 2} for n in range(30)]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    Path("mine.csv").write_text("x,y\n" + "".join(f"{r['x']},{r['y']}\n" for r in ROWS))


def steps():
    return sorted(load(saved.path).step for saved in recent())


def block_saves():
    Path("state").write_text("in the way")


def test_resuming_again_and_again_keeps_one_slot():
    Autosave().write(load("xor").seek(1))
    for _ in range(3):
        with trainer(recent()[0].path) as ui:
            ui.press("n", "q")
    assert steps() == [4]


def test_a_lesson_keeps_every_detour_in_one_slot():
    with trainer("lesson-perceptron", replay=True) as ui:
        for rate in (0.111, 0.222, 0.333):
            ui.do(f"set train.rate {rate}", "stop next")
            ui.finish()
    (saved,) = recent()
    runs = load(saved.path).debugger.runs
    assert {0.111, 0.222, 0.333} <= {run.settings()["train.rate"] for run in runs}


def test_two_copies_that_resume_one_save_both_keep_their_work():
    path = Autosave().write(load("xor").seek(1))
    with trainer(path) as one:
        one.do("next 10")
        with trainer(path) as other:
            other.do("next 20")
    assert steps() == [11, 21]


def test_a_copy_whose_save_another_has_carried_on_from_saves_again():
    with trainer("xor") as one:
        one.do("next 10", "say Saved at once.")
        with trainer(recent()[0].path) as other:
            other.do("goto 3")
    assert steps() == [3, 10]


def test_a_save_that_was_replaced_after_it_was_listed_still_opens():
    slot = Autosave()
    listed = slot.write(load("xor").seek(1))
    slot.write(load("xor").seek(2))
    with trainer(listed) as ui:
        assert ui.status.step == 2


def test_replaying_a_save_leaves_it_alone():
    path = Autosave().write(load("xor").seek(5))
    with trainer(path, replay=True) as ui:
        ui.press("n")
    assert steps() == [1, 5]


def own_works():
    Path("xor.toml").write_text(
        "format = 1\n[data]\ntarget = 'y'\nrows = [{x = 1, y = 0}, {x = 2, y = 1}]"
    )
    through_a_lesson = load("lesson-tour")
    through_a_lesson.do("set data.file=mine.csv data.target=y features=unset")
    from stepgrad.scenarios.sweeps.sweeps import sweep

    swept = sweep(load("mine.csv", "y"), {"train.seed": [1, 2]}, jobs=1).open()
    return [load("mine.csv", "y"), load(ROWS, "y"), load("xor.toml"), through_a_lesson, swept]


def test_built_in_scenarios_never_push_out_own_work(monkeypatch):
    monkeypatch.setattr(autosave, "MOST", 2)
    own = [Autosave().write(work) for work in own_works()]
    for name in ("xor", "and", "lesson-tour", "moons"):
        Autosave().write(load(name))
    assert all(path.exists() for path in own) and len(recent()) == len(own) + 2


def test_pruning_is_told_on_the_screen_and_on_leaving(monkeypatch):
    monkeypatch.setattr(autosave, "MOST", 1)
    Autosave().write(load("and").seek(7))
    with trainer("xor") as ui:
        ui.press("n")
        assert "Removed the oldest automatic save: and (step 7" in ui.press(
            "ctrl+o", "/", *"nand", "enter"
        )
    assert "and (step 7" in ui.last_words


def test_own_work_is_bounded_too_and_its_removal_is_told(monkeypatch):
    monkeypatch.setattr(autosave, "MOST_OWN", 1)
    first, slot = Autosave().write(load("mine.csv", "y").seek(2)), Autosave()
    slot.write(load(ROWS, "y"))
    assert not first.exists() and "mine (step 2" in slot.notice


def test_a_save_named_by_the_first_release_is_kept_listed_and_resumed(monkeypatch):
    monkeypatch.setattr(autosave, "MOST", 1)
    old = autosave.folder() / "mine.step-3.0123abcd.run.json"
    old.parent.mkdir(parents=True)
    load("mine.csv", "y").seek(3).save(old)
    Autosave().write(load("xor"))
    os.utime(old, (2e9, 2e9))
    with trainer() as ui:
        assert "step 4 " in ui.press(*"recent runs", "enter", "n")
    assert steps() == [0, 4]


def test_q_stays_when_the_save_fails_and_offers_another_place():
    block_saves()
    Path("taken").write_text("precious")
    with trainer("xor") as ui:
        ui.do("next 5", "say Five.")
        assert "could not be saved" in ui.press("q", "q", "enter")
        assert ui.app.return_code is None and not Path("xor.run.json").exists()
        assert "step 6 " in ui.press("escape", "n")
        ui.do("quit")
        assert "taken exists" in ui.press("ctrl+u", *"taken", "enter")
        ui.press("ctrl+u", *"kept.run.json", "enter")
        assert ui.app.return_code == 0
    assert load("kept.run.json").step == 6 and "kept.run.json" in ui.last_words
    assert "Five." in Path("kept-script.toml").read_text()
    assert Path("taken").read_text() == "precious"


def test_quitting_anyway_is_a_failure_and_prints_what_was_said():
    block_saves()
    with trainer("xor", status=1) as ui:
        ui.do("next", "say My words.", "open")
        ui.press("q")
        ui.press("ctrl+x")
        assert ui.app.return_code == 1
    assert "could not be saved" in ui.last_words and "My words." in ui.last_words


def test_a_run_saved_by_hand_needs_no_automatic_save():
    block_saves()
    with trainer("xor") as ui:
        ui.press("n", "w", "enter", "q")
        assert ui.app.return_code == 0


def test_a_warning_that_was_not_acted_on_does_not_count_as_a_save():
    block_saves()
    with trainer("xor", status=1) as ui:
        assert "choose again" in ui.press("n", "ctrl+o", "enter").replace("\n", "")
        assert "not saved" in ui.press("escape", "q")


def test_q_while_another_scenario_opens_still_offers_a_place():
    block_saves()
    with trainer("xor", status=1) as ui:
        ui.press("n", "ctrl+o")
        assert "not saved" in ui.press("enter", "q")


def test_nothing_is_pruned_when_nobody_is_there_to_be_told(monkeypatch):
    monkeypatch.setattr(autosave, "MOST", 1)
    older = Autosave().write(load("and"))
    with trainer("xor") as ui:  # it ends as on a hang-up, with no `q`
        ui.press("n")
    assert len(recent()) == 2 and older.exists()
