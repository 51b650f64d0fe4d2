"""Rows that are dropped, relabelled, moved and added: as keys, as commands, and in saved runs."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from search_tables import checks, table, write
from setups import WORDS, bits, points, scenario, stepgrad, texts, write_rows
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.errors import UserError
from stepgrad.engine.features.tabular.numeric import Number
from stepgrad.engine.views.runs import changes
from stepgrad.scenarios import load, load_model
from stepgrad.scenarios.data import data_cache
from stepgrad.scenarios.guess import candidates
from stepgrad.scenarios.search import search

RAW = [{"kind": "number", "columns": ["x1", "x2"], "scale": "none"}]
QUICK = {"model.hidden": [], "train.epochs": 4, "train.batch": 8}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def from_file(rows=None, **settings):
    write_rows(Path("d.csv"), rows or points(100))
    return load("d.csv", "y", settings=QUICK | settings).train()


def first_of(trainer, split, skip=0):
    return int(trainer.debugger.dataset.splits[split][skip]) + 1


def other_label(trainer, number):
    dataset = trainer.debugger.dataset
    return dataset.task.name(1 - dataset.labels[number - 1])


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("kind", ["network", "neighbors"])
def test_edits_train_as_the_same_rows_written_out_do(classes, kind):
    rows, tables = points(12, classes), {"model": {"kind": kind}, "train": {"batch": "all"}}
    trainer = scenario(rows, RAW, **tables).train()
    for command in ("relabel 1 2", "drop 2 5-6", "move 3 x2=0.25", "add 1.5, -2 -> 1"):
        trainer.do(command)
    rows[0]["y"], rows[2]["x2"] = 2, 0.25
    rows = [row for n, row in enumerate(rows, 1) if n not in (2, 5, 6)]
    twin = scenario([*rows, {"x1": 1.5, "x2": -2, "y": 1}], RAW, **tables).train()
    probe = [[a, b] for a in (-1, 0.3, 1.4) for b in (-2, 0, 1)]
    scores = [[t.explain({"x1": a, "x2": b}).score for a, b in probe] for t in (trainer, twin)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-12)


@pytest.mark.parametrize("source", ["emails", "word-order", "digits", "response"])
def test_a_moved_or_added_row_gets_the_features_of_the_row_that_it_copies(source, real_data):
    if source == "digits":
        real_data("optdigits")
    trainer = load(source)
    dataset = trainer.debugger.dataset
    typed = " | ".join(dataset.table.texts(name)[8] for name in dataset.pipeline.reads)
    trainer.do(f"move 2 {typed}")
    trainer.do(f"add {typed} -> {dataset.task.class_names[0]}")
    edited = trainer.debugger.dataset

    def features(dataset, row):
        return [array.tolist() for array in dataset.inputs.row(row)]

    assert features(edited, 1) == features(edited, len(dataset.labels)) == features(dataset, 8)
    assert features(edited, 2) == features(dataset, 2)
    trainer.do("next 2")


def test_an_edit_keeps_the_numbers_the_split_and_the_guesses_and_reads_nothing_again(monkeypatch):
    trainer = from_file()
    before, scenario = trainer.debugger.dataset, trainer.problem.scenario
    monkeypatch.setattr(data_cache, "gather", None)
    monkeypatch.setattr(Number, "fit", None)
    number = first_of(trainer, "train")
    trainer.do(f"drop {number}")
    trainer.do(f"relabel {number + 20} {other_label(trainer, number + 20)}")
    after, edited = trainer.debugger.dataset, trainer.problem.scenario
    assert np.flatnonzero(after.split_of != before.split_of).tolist() == [number - 1]
    assert np.flatnonzero(after.labels != before.labels).tolist() == [number + 19]
    assert after.inputs is before.inputs
    assert edited.data.unedited == scenario.data
    assert (edited.features, edited.train) == (scenario.features, scenario.train)


def test_the_keys_give_the_same_run_as_the_commands():
    trainer = from_file()
    label = other_label(trainer, 9)
    for command in ("drop 3", f"relabel 9 {label}", "move 4 x1=2", "add 1 | 2 | 0"):
        trainer.do(command)
    keys = {
        "data.drop": [3],
        "data.relabel": {9: int(label)},
        "data.move.4.x1": 2,
        "data.add": [{"x1": 1, "x2": 2, "y": 0}],
    }
    assert bits(from_file(**keys)) == bits(trainer)
    Path("s.toml").write_text(stepgrad("show", save(trainer)).out)
    assert bits(load("s.toml").train()) == bits(trainer)


def save(trainer):
    trainer.save("d.run.json")
    return "d.run.json"


def test_many_edits_make_one_run_and_undo_takes_them_back_in_turn():
    trainer = from_file()
    states = [bits(trainer)]
    for number in (first_of(trainer, "train", skip) for skip in range(5)):
        trainer.do(f"relabel {number} {other_label(trainer, number)}")
        states.append(bits(trainer))
    assert len(trainer.debugger.runs) == 2 and len(set(states)) == 6
    assert trainer.debugger.display.compare == 0
    for state in reversed(states[:-1]):
        trainer.do("undo")
        assert bits(trainer) == state
    assert len(trainer.debugger.runs) == 1
    with pytest.raises(UserError, match="no edits"):
        trainer.do("undo")


def test_an_edit_never_replaces_a_run_that_another_came_from():
    trainer = from_file()
    for command in ("drop 1", "set train.seed 5", "run 2", "drop 2"):
        trainer.do(command)
    drops = [run.settings()["data.drop"] for run in trainer.debugger.runs]
    assert drops == [[], [1], [1], [1, 2]]


def test_undoing_one_row_leaves_the_other_edits_and_the_numbers_of_added_rows():
    trainer = from_file()
    for command in ("add 1, 1 -> 0", "add 2, 2 -> 1", "drop 3 4", "undo 101 3"):
        trainer.do(command)
    assert trainer.debugger.dataset.edited_rows.tolist() == [3, 101]
    assert trainer.explain(102).score == trainer.explain("2, 2").score
    trainer.do("undo all")
    assert len(trainer.debugger.runs) == 1


def test_what_was_set_during_the_old_run_is_set_at_the_same_step_of_the_new():
    trainer, twin = from_file(), from_file(**{"data.drop": [1]})
    for each in (trainer, twin):
        for command in ("goto 5", "set train.rate 0.5", "set x1->out 3", "goto 20"):
            each.do(command)
    trainer.do("drop 1")
    assert bits(trainer) == bits(twin)


@pytest.mark.parametrize("split", ["validation", "test"])
def test_an_edit_to_a_held_out_row_changes_no_weight_and_is_not_passed_off_as_a_gain(split):
    trainer = from_file()
    before, number = bits(trainer), first_of(trainer, split)
    score = trainer.report()[split]["accuracy"]
    said = trainer.do(f"relabel {number} {other_label(trainer, number)}")
    assert bits(trainer) == before and trainer.report()[split]["accuracy"] != score
    assert "0 fixed, 0 broken" in said and f"Edits to {split} rows" in said
    assert any(f"1 {split} row" in note for note in trainer.report()["notes"])


def test_the_changes_pane_lists_what_the_edit_fixed_and_broke():
    trainer = from_file(points(200), **{"data.validation": 0.4})
    rows = trainer.debugger.dataset.splits["validation"] + 1
    train = trainer.debugger.dataset.splits["train"] + 1

    def right():
        return set(rows.tolist()) - set(trainer.examples("validation mistakes"))

    before = right()
    trainer.do(f"drop {' '.join(map(str, set(trainer.examples('train x1 > 0')) & set(train)))}")
    shown, after = finish(changes.content(trainer.debugger)), right()
    assert before != after
    assert {one.number for one in shown.fixed} == after - before
    assert {one.number for one in shown.broken} == before - after
    assert shown.scores == f"accuracy {len(before) / len(rows):.1%} → {len(after) / len(rows):.1%}"


@pytest.mark.parametrize("column", ["x1", "y"])
def test_dropping_a_wild_value_scales_its_column_afresh(column):
    rows = points(100, classes=0)
    number = first_of(from_file(rows), "train")
    rows[number - 1][column] = 1e7
    write_rows(Path("d.csv"), rows)
    settings = {"features": [{"kind": "number", "columns": ["x1", "x2"]}], "data.task": "regress"}
    settings |= {"data.scale_target": True, "train.rate": 0.01, "train.epochs": 20}
    trainer = load("d.csv", "y", settings=settings).train()
    assert "fitted again" in trainer.do(f"drop {number}")
    assert trainer.report()["train"]["r2"] > 0.6
    assert bits(load(save(trainer)).seek(0).train()) == bits(trainer)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("drop 101", "from 1 to 100"),
        ("drop 1-99999999999", "from 1 to 100"),
        ("drop 1-100", "no rows would be left"),
        ("drop listed", "Every row is listed"),
        ("relabel 1 7", "no class '7'"),
        ("relabel 1", "relabel N LABEL"),
        ("move 1 x3=2", "no column 'x3'"),
        ("move 1 x1=2, x3=2", "no column 'x3'"),
        ("move 1 y=1", "is the target"),
        ("move 1 x1=tall", "'tall' in column 'x1' is not a number"),
        ("add 1, 2", "x1 | x2 -> y"),
        ("add x1=1 -> 0", "Give x2 too"),
        ("undo 4", "no edits"),
        ("set data.relabel {x = 1}", "data.relabel: there is no example x"),
        ("set data.add [{x1 = 1}]", "needs its 'y'"),
    ],
)
def test_a_faulty_edit_says_why_and_changes_nothing(command, message):
    trainer = from_file()
    before = bits(trainer)
    with pytest.raises(UserError) as caught:
        trainer.do(command)
    assert message in str(caught.value)
    assert bits(trainer) == before and len(trainer.debugger.runs) == 1


def test_dropping_the_listed_rows():
    trainer = from_file()
    trainer.do("filter train x1 > 1")
    listed = trainer.examples()
    trainer.do("drop listed")
    assert listed and trainer.value("data.drop") == listed and trainer.examples() == []
    with pytest.raises(UserError, match=f"`undo {listed[0]}` brings it back"):
        trainer.do(f"why {listed[0]}")


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("well, well -> c1", "well, well"),
        ("well, well, c1", "well, well"),
        ("a -> b -> c1", "a -> b"),
        ("text=x=1, and so on, y=c1", "x=1, and so on"),
    ],
)
def test_a_text_may_hold_the_marks_that_separate_values(typed, text):
    trainer = scenario(texts(), WORDS)
    trainer.do(f"add {typed}")
    assert trainer.value("data.add") == [{"text": text, "y": "c1"}]


def test_an_added_row_has_the_average_weight():
    rows = [row | {"w": 1 + n % 3} for n, row in enumerate(points(9))]
    trainer = scenario(rows, data={"weight": "w"})
    trainer.do("add 0, 0 -> 1")
    trainer.do("add x1=0, x2=0, w=2, y=1")
    assert trainer.debugger.dataset.row_weights[[0, 1, 9, 10]].tolist() == pytest.approx(
        [0.5, 1, 1, 1]
    )


@pytest.mark.parametrize("kind", ["network", "neighbors"])
def test_a_saved_run_keeps_its_edits_and_replays(kind):
    write_rows(Path("d.csv"), points(100))
    source = Path("d.csv").read_bytes()
    commands = ("continue", "drop 3", "move 4 x1=2", "add 1, 2 -> 0", "add 3, 2 -> 1")
    options = [word for command in commands for word in ("--do", command)]
    settings = ["--set", f"model.kind={kind}"]
    ran = stepgrad("train", "d.csv", "--target", "y", *settings, *options, "--save", "d.run.json")
    assert ran.status == 0 and "1 row moved, 2 added, 1 dropped" in ran.out
    assert stepgrad("replay", "d.run.json", "--check").status == 0
    assert Path("d.csv").read_bytes() == source
    assert not Path("d.run.json").stat().st_mode & 0o077  # It holds some of the user's cells.
    trainer = load("d.run.json")
    assert load_model("d.run.json").predict("d.csv").labels == trainer.predict("d.csv").labels
    trainer.do("undo all")
    assert bits(trainer) == bits(load_first())


def load_first():
    trainer = load("d.run.json")
    trainer.do("run 1")
    return trainer


def test_edits_follow_their_rows_but_are_not_laid_on_others():
    trainer = from_file()
    trainer.do("drop 3")
    save(trainer)
    for command in ("set data.test 0.3", "set model.hidden [2]"):
        trainer.do(command)
        assert trainer.value("data.drop") == [3]
    trainer.export_data("fixed.csv")
    assert "were for other rows" in trainer.do("set data.file fixed.csv")
    assert trainer.value("data.drop") == []
    assert load("d.run.json", settings={"data.file": "fixed.csv"}).value("data.drop") == []
    shutil.move("d.csv", "moved.csv")
    moved = load("d.run.json", settings={"data.file": "moved.csv"})
    assert moved.value("data.drop") == [3] and not moved.notice


def test_a_column_called_file_names_no_file():
    rows = [{"file": f"{n % 3}.txt", "y": n % 2} for n in range(30)]
    Path("1.txt").write_text("not data")
    trainer = from_file(rows, features=[{"kind": "category", "columns": ["file"]}])
    trainer.do("add 1.txt -> 0")
    Path("s.toml").write_text(stepgrad("show", save(trainer)).out)
    assert load("s.toml").value("data.add") == [{"file": "1.txt", "y": "0"}]


def test_edits_keep_the_model_that_the_search_chose(monkeypatch):
    monkeypatch.setattr(candidates, "FEWEST_ROWS", 80)
    path = write(Path("d.csv"), table(checks, 200))
    trainer = load(path, "y", settings={"train.epochs": 15}).train()
    before = trainer.debugger.run.settings()
    assert before["model.hidden"]
    monkeypatch.setattr(search.Search, "__init__", lambda *_: pytest.fail("It searched again."))
    number = first_of(trainer, "train")
    # So few rows are left that a fresh guess would choose another model.
    for command in (f"relabel {number} {other_label(trainer, number)}", "drop 40-200"):
        trainer.do(command)
    after = trainer.debugger.run.settings()
    assert {key for key in after if after[key] != before[key]} == {"data.drop", "data.relabel"}
    assert bits(load(save(trainer)).seek(0).train()) == bits(trainer)
