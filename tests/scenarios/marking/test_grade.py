"""`stepgrad grade`, given honest hand-ins and every kind of bad one."""

import csv
import gzip
import hashlib
import io
import json
import multiprocessing
import os
import re
import shlex
import sys
import zipfile
from functools import partial
from pathlib import Path

import pytest
from setups import dotted, points, stepgrad, texts, write_rows
from stepgrad.scenarios import UserError, grade, load
from stepgrad.scenarios.runs import runfile

HOMEWORK = """
[data]
generator = "circle"
size = 100
noise = 0.02

[[features]]
kind = "number"
columns = ["x1", "x2"]

[train]
batch = 10
epochs = 60
rate = 0.3

[exercise]
may_change = {may_change}
{more}

[[exercise.goals]]
condition = "test.accuracy >= 0.9"
marks = 2

[[exercise.goals]]
condition = "train.accuracy >= 0.9"
marks = 0.5
"""
SOLVED = {"model.hidden": [6]}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = multiprocessing.get_start_method(allow_none=True)
    multiprocessing.set_start_method("fork" if sys.platform == "linux" else None, force=True)
    homework()
    yield
    multiprocessing.set_start_method(before, force=True)


def homework(*may_change, more=""):
    names = list(may_change or ["model"])
    Path("hw.toml").write_text(HOMEWORK.format(may_change=names, more=more), "utf-8")


def hand_in(settings=None, *commands, name="a.run.json", source="hw.toml"):
    trainer = load(source, settings=settings)
    for command in commands:
        trainer.do(command)
    (trainer if commands else trainer.train()).save(name)
    return trainer


def forge(change, name="a.run.json"):
    """Alter a hand-in, and give it a checksum that holds."""
    file = runfile.read(Path(name))
    change(file)
    Path(name).write_bytes(runfile.encode(file))


def marked(source="hw.toml"):
    (found,) = grade(source, "a.run.json")
    return found.mark, found.reason


def test_the_command_prints_a_line_for_each_file_in_order():
    hand_in(SOLVED, name="good.run.json")
    hand_in(name="idle.run.json")
    Path("cut.run.json").write_bytes(Path("good.run.json").read_bytes()[:500])
    Path("=1+1.run.json").write_text("hello")
    Path("folder").mkdir()
    names = ["cut.run.json", "good.run.json", "idle.run.json", "=1+1.run.json", "folder", "gone"]
    ran = stepgrad("grade", "hw.toml", *names)
    header, *rows = csv.reader(io.StringIO(ran.out))
    assert (ran.status, header) == (0, ["file", "mark", "out_of", "reason"])
    assert rows[1] == ["good.run.json", "2.5", "2.5", ""]
    assert [row[0] for row in rows] == [name.replace("=", "'=") for name in names]
    reasons = [
        "damaged",
        "Goal 1: expected test.accuracy",
        "not a run file",
        "holds no run file",
        "no such",
    ]
    for row, reason in zip(rows[:1] + rows[2:], reasons, strict=True):
        assert row[1] == "0" and reason in row[3]


def test_a_run_saved_after_one_update():
    hand_in(SOLVED, "next 1")
    mark, reason = marked()
    assert mark == 0 and reason.startswith("It was trained only to step 1 of 420.")


def test_a_finished_run_may_be_rewound_before_it_is_saved():
    hand_in(SOLVED, "goto end", "goto 1")
    assert marked() == (2.5, "")


def test_stopping_at_a_lucky_step_needs_leave_to_change_the_length():
    goal = '[[exercise.goals]]\ncondition = "step < 10"\nmarks = 7'
    hand_in(None, "next 5")
    homework(more=goal)
    assert marked()[0] == 0
    homework("train.epochs", more=goal)
    assert marked()[0] == 7


def test_an_edited_weight_counts_only_where_weights_may_be_set():
    goal = '[[exercise.goals]]\ncondition = "norm > 40"\nmarks = 7'
    homework("train.keep", more=goal)
    trainer = hand_in({"train.keep": "last"}, "goto end", "set x1->out 50")
    assert trainer.value("norm") > 40
    mark, reason = marked()
    assert mark == 0 and "the weight x1→out at step 420" in reason
    homework("train.keep", "weights", more=goal)
    assert marked()[0] == 7


def test_weights_and_metrics_copied_from_a_better_run():
    hand_in(SOLVED, name="better.run.json")
    better = runfile.read(Path("better.run.json"))
    hand_in(SOLVED | {"model.init": "zeros"})

    def copy(file):
        file.run.state, file.run.metrics = better.run.state, better.run.metrics
        file.metrics = better.metrics

    forge(copy)
    mark, reason = marked()
    assert mark == 0 and "does not give the weights" in reason


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"data.generator": "gaussians"}, "data.generator"),
        ({"data.seed": 3}, "data.seed"),
        ({"data.test": 0.05}, "data.test"),
        ({"data.drop": [1, 2]}, "data.drop"),
        ({"data.move": {"1": {"x1": 0}}}, "data.move"),
        ({"train.seed": 3}, "train.seed"),
        ({"model.init": [[[1, 1, 0]]]}, "model.init"),
        ({"features.1.columns": ["x1"]}, "features"),
    ],
)
def test_other_changes_are_named_and_have_no_effect(settings, named):
    hand_in()
    _, honest = marked()
    hand_in(settings)
    mark, reason = marked()
    assert mark == 0 and reason.startswith(f"Marked without what may not be changed: {named}.")
    assert reason.endswith(honest)


def test_a_hand_in_cannot_set_its_own_goals_or_leave():
    own = {"exercise.goals.1.condition": "step > 0", "exercise.may_change": ["train"]}
    hand_in(own | {"train.rate": 1})
    mark, reason = marked()
    assert mark == 0 and "changed: train.rate." in reason and "[exercise] differs" in reason


def test_the_allowed_changes_still_earn_their_marks():
    hand_in(SOLVED | {"data.noise": 0})
    assert marked() == (2.5, "Marked without what may not be changed: data.noise.")


def test_a_setting_changed_along_the_run():
    hand_in(SOLVED, "next 2", "set train.rate 0", "goto end")
    assert marked() == (2.5, "Marked without what may not be changed: train.rate at step 2.")
    homework("model", "train.rate")
    assert marked()[0] == 0


def test_the_run_in_use_is_the_one_that_is_marked():
    hand_in(None, "goto end", "set model.hidden [6]", "goto end")
    assert marked() == (2.5, "")
    hand_in(None, "goto end", "set model.hidden [6]", "goto end", "run 1")
    mark, reason = marked()
    assert mark == 0 and reason.endswith("Of its 2 runs, the one in use was run 1.")


def test_a_part_of_a_list_or_a_table_may_be_allowed():
    Path("hw.toml").write_text(
        HOMEWORK.format(
            may_change=["features.2"], more='[[exercise.goals]]\ncondition="features == 3"'
        )
    )
    added = {"kind": "number", "columns": ["x2"], "scale": "standard"}
    hand_in({"features.1.columns": ["x1"], "features.2": added})
    mark, reason = marked()
    assert mark == 1 and "changed: features.1." in reason


def test_held_out_rows_cannot_be_edited_even_where_others_can():
    goals = "".join(
        f'[[exercise.goals]]\ncondition = "{rows}"\nmarks = 7\n'
        for rows in ("train.rows == 69", "test.rows == 20")
    )
    homework("data", more=goals)
    splits = load("hw.toml").debugger.dataset.splits
    hand_in({"data.drop": [splits["train"][0] + 1, *(splits["test"][:3] + 1)]})
    mark, reason = marked()
    assert mark == 14 and "data.drop of held-out rows" in reason


def own_data(rows, may_change, data=""):
    write_rows(Path("rows.csv"), rows)
    Path("own.toml").write_text(
        f'[data]\nfile = "rows.csv"\ntarget = "y"\n{data}\n[exercise]\nmay_change = {may_change}\n'
        '[[exercise.goals]]\ncondition = "step > 0"\n'
    )


def test_guesses_that_follow_from_an_allowed_change_are_no_changes():
    own_data(texts(60), ["train.optimizer"])
    hand_in({"train.optimizer": "momentum"}, source="own.toml")
    assert marked("own.toml") == (1, "")


def test_a_homework_s_model_is_not_left_to_a_search():
    rows = [row | {"y": int(row["x1"] * row["x2"] > 0)} for row in points(300)]
    own_data(rows, ["train.epochs"])
    assert load("own.toml", settings={"exercise": None}, search=False).problem.candidates()
    assert hand_in({"train.epochs": 3}, source="own.toml").problem.search is None
    assert marked("own.toml") == (1, "")


def test_a_reason_quotes_a_student_s_text_short_and_harmless():
    hand_in()
    forge(lambda file: file.run.scenario.update(model={"hidden\x1b[2J\n" + "x" * 9000: 1}))
    mark, reason = marked()
    assert mark == 0 and "hidden" in reason and reason.isprintable() and len(reason) <= 300


def test_data_is_known_by_its_contents_and_not_its_name():
    own_data(texts(60), ["model"])
    write_rows(Path("mine/copy.csv"), texts(60))
    hand_in({"data.file": "mine/copy.csv"}, source="own.toml")
    assert marked("own.toml") == (1, "")
    write_rows(Path("mine/rows.csv"), texts(60, seed=1))
    hand_in({"data.file": "mine/rows.csv"}, source="own.toml")
    assert "the contents of the data" in marked("own.toml")[1]


def test_a_run_in_format_1_is_not_blamed_for_what_opening_it_adds():
    hand_in(SOLVED)
    values = json.loads(Path("a.run.json").read_bytes()) | {"format": 1}
    del values["checksum"], values["runs"][0]["curve_rows"]
    checksum = hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
    Path("a.run.json").write_text(json.dumps(values | {"checksum": checksum}))
    assert runfile.read(Path("a.run.json")).run.scenario["train"]["monitor"] == "accuracy"
    assert marked() == (2.5, "")


def test_a_hand_in_is_found_however_it_is_packed():
    hand_in(SOLVED)
    run = Path("a.run.json").read_text("utf-8")
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("work/Zoë 1.run.json", run)
        archive.writestr("__MACOSX/work/._Zoë 1.run.json", "junk")
        archive.write("hw.toml")
    Path("a.gz").write_bytes(gzip.compress(run.encode()))
    Path("bom.json").write_text(run, "utf-8-sig")
    Path("wide.txt").write_text(run, "utf-16")
    Path("one/inner").mkdir(parents=True)
    Path("one/inner/a.run.json").write_text(run, "utf-8")
    sent = ["a.zip", "a.gz", "bom.json", "wide.txt", "one"]
    assert [mark[1:] for mark in grade("hw.toml", sent)] == [(2.5, 2.5, "")] * 5


def test_what_cannot_be_opened_gets_its_own_reason():
    hand_in(SOLVED)
    with zipfile.ZipFile("two.zip", "w") as archive:
        archive.write("a.run.json")
        archive.write("a.run.json", "b.run.json")
    Path("cut.zip").write_bytes(Path("two.zip").read_bytes()[:99])
    Path("empty.run.json").touch()
    Path("bad.toml").write_text("[model")
    Path("linked").mkdir()
    Path("linked/a.run.json").symlink_to(Path("a.run.json").absolute())
    hand_in(None, "next 1", source="xor", name="other.run.json")
    reasons = {
        "two.zip": "several, so name one: a.run.json, b.run.json",
        "cut.zip": "archive that is damaged",
        "empty.run.json": "is empty",
        "bad.toml": "not valid TOML",
        "linked": "holds no run file",
        "other.run.json": "may be for another homework",
    }
    for file, mark, _, reason in grade("hw.toml", reasons):
        assert mark == 0 and reasons[file] in reason


def test_a_scenario_is_marked_as_the_run_that_it_gives():
    own_data(points(60), ["train.optimizer"])
    text = Path("own.toml").read_text("utf-8").replace("step > 0", "norm < 0")  # It gives the norm.
    Path("own.toml").write_text(text, "utf-8")
    Path("edited.toml").write_text(text + '[train]\noptimizer = "momentum"\n', "utf-8")
    Path("seeded.toml").write_text(text + '[train]\noptimizer = "momentum"\nseed = 4\n', "utf-8")
    hand_in(source="edited.toml")
    Path("shown.toml").write_text(stepgrad("show", "a.run.json").out, "utf-8")
    sent = ["a.run.json", "edited.toml", "shown.toml", "seeded.toml", "own.toml"]
    run, edited, shown, seeded, given = (mark.reason for mark in grade("own.toml", sent))
    assert run == edited == shown != given and given.startswith("Goal 1")
    assert seeded == f"Marked without what may not be changed: train.seed. {run}"


@pytest.mark.parametrize("settings", [{"train.batch": 70}, {"data.size": 20}])
def test_a_finished_run_with_shorter_epochs_is_not_taken_for_unfinished(settings):
    hand_in(SOLVED | settings)
    assert marked() == (2.5, f"Marked without what may not be changed: {next(iter(settings))}.")


@pytest.mark.parametrize("start", ["fork" if sys.platform == "linux" else None, "spawn"])
def test_hidden_rows_replace_the_test_rows_and_leave_the_training_as_it_was(start):
    rows = points(100)
    own_data(rows, ["data"])
    train = load("own.toml").debugger.dataset.splits["train"]
    trainer = hand_in({"data.add": rows[:2], "data.drop": [train[0] + 1, 101]}, source="own.toml")
    hidden = points(137)[100:]
    write_rows(Path("secret/hidden.csv"), hidden)
    right = [str(row["y"]) for row in hidden]
    said = map(str, trainer.predict("secret/hidden.csv").labels)
    accuracy = sum(a == b for a, b in zip(said, right, strict=True)) / len(hidden)
    goals = ["test.rows == 37"]
    for name, value in (("test.accuracy", accuracy), ("norm", trainer.value("norm"))):
        goals += [f"{name} > {value - 1e-9}", f"{name} < {value + 1e-9}"]
    with Path("own.toml").open("a") as file:
        file.writelines(f'[[exercise.goals]]\ncondition = "{goal}"\n' for goal in goals)
    multiprocessing.set_start_method(start, force=True)
    assert grade("own.toml", "a.run.json", test_file="secret/hidden.csv")[0][1:] == (6, 6, "")


def test_hidden_rows_that_do_not_fit_stop_the_marking():
    own_data(points(100), ["model"])
    write_rows(Path("hidden.csv"), [*points(50), points(1)[0] | {"y": "odd"}])
    for homework, file, said in [
        ("own.toml", "hidden.csv", "'odd'"),
        ("own.toml", "gone.csv", "gone.csv"),
        ("hw.toml", "hidden.csv", "data.file"),
    ]:
        ran = stepgrad("grade", homework, "a.run.json", "--test-file", file)
        assert ran.status == 2 and said in ran.err


def test_a_column_that_the_homework_ignores_cannot_be_used():
    rows = [row | {"leak": row["y"]} for row in points(40)]
    own_data(rows, ["features"], 'ignore = ["leak"]')
    hand_in({"features": [{"kind": "number", "columns": ["leak"]}]}, source="own.toml")
    mark, reason = marked("own.toml")
    assert mark == 0 and "'leak', which the homework leaves out" in reason


def test_a_hand_in_reads_no_file_and_runs_no_code():
    own_data(texts(60), ["features"])
    Path("private.txt").write_text("cue1 secret\n")
    Path("plugin.py").write_text("open('ran', 'w')\ndef f(row): return {}")
    hand_in(source="own.toml")
    lexicon = {"kind": "lexicon", "column": "text", "lexicon": "private.txt"}
    forge(lambda file: file.run.scenario["features"].append(lexicon))
    assert "which names a file" in marked("own.toml")[1]
    custom = {"kind": "custom", "function": "plugin.py"}
    forge(lambda file: file.run.scenario.update(features=[custom]))
    mark, reason = marked("own.toml")
    assert mark == 0 and "no template function" in reason and not Path("ran").exists()


def test_an_op_works_only_if_the_teacher_names_its_plugin():
    Path("ops.py").write_text(
        "import numpy as np\nfrom stepgrad.engine.autograd import Op\n"
        "mine = Op('mine', forward=np.tanh, backward=[lambda grad, out, z: grad * (1 - out**2)])"
    )
    settings = ["--set", "model.hidden=[6]", "--set", "model.activation=mine"]
    stepgrad("train", "hw.toml", "--plugin", "ops.py", *settings, "--save", "a.run.json")
    mark, reason = marked()
    assert mark == 0 and "mine" in reason
    assert (
        "a.run.json,2.5,2.5,\n"
        in stepgrad("grade", "hw.toml", "a.run.json", "--plugin", "ops.py").out
    )


def test_a_hand_in_that_takes_too_long_is_stopped_and_the_rest_are_marked():
    homework("model", "train.epochs", more="seconds = 0.5")
    hand_in(SOLVED, name="good.run.json")
    hand_in()

    def lengthen(file):
        file.run.scenario["train"]["epochs"] = file.run.frontier = 10**12

    forge(lengthen)
    slow, good = grade("hw.toml", ["a.run.json", "good.run.json"], jobs=1)
    assert slow[1:] == (0, 2.5, "Stopped: it took more than the 0.5 s that are allowed.")
    assert good.mark == 2.5


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a process's memory")
def test_a_hand_in_that_needs_too_much_memory_is_stopped():
    homework(more="megabytes = 100")
    hand_in()
    forge(lambda file: file.run.scenario.update(model={"hidden": [6000, 6000]}))
    assert marked() == (0, "Stopped: it needed more than the 100 MB that are allowed.")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for():
    os.mkfifo("a.run.json")
    assert marked() == (0, "It is not a file.")


def test_a_diverged_run_earns_nothing():
    homework("train", more='[[exercise.goals]]\ncondition = "parameters < 10"')
    hand_in({"train.loss": "squared", "train.rate": 1e6})
    mark, reason = marked()
    assert mark == 0 and "diverged" in reason.lower()


def test_marks_are_the_same_in_a_process_that_is_not_forked():
    hand_in(SOLVED)
    multiprocessing.set_start_method("spawn", force=True)
    assert marked() == (2.5, "")


def test_faults_of_the_homework_are_refused_before_any_marking():
    hand_in()
    with pytest.raises(UserError, match="is a run file"):
        marked("a.run.json")
    with pytest.raises(UserError, match="no goals"):
        marked("xor")
    homework(more='[[exercise.goals]]\ncondition = "test.acuracy > 0.5"')
    with pytest.raises(UserError, match=r"hw.toml, line 19, .*Did you mean 'test.accuracy'"):
        marked()


@pytest.mark.parametrize(
    ("settings", "commands", "why"),
    [
        (None, ["next 1"], "it was trained only to step 1 of"),
        (None, ["set train.rate 0.2", "next 5"], "the run was edited"),
        ({"train.epochs": 1}, [], "it has none, or its settings were changed"),
    ],
)
def test_replay_says_when_it_has_not_tested_the_expectations(settings, commands, why):
    hand_in(settings, *commands, source="and")
    ran = stepgrad("replay", "a.run.json", "--check")
    assert ran.status == 0 and f"expectations not tested: {why}" in ran.out


def test_replay_says_that_it_does_not_mark():
    hand_in(source="and")
    assert "not tested" not in stepgrad("replay", "a.run.json", "--check").out
    hand_in()
    for source in ("a.run.json", "hw.toml"):
        assert "goals not tested" in stepgrad("replay", source, "--check").out


def test_the_sentiment_homework_starts_unsolved_and_its_hints_solve_it(real_data):
    real_data("cs221-polarity")
    hand_in(source="sentiment-homework", name="given.run.json")
    words = {"n": [1, 2], "bayes": True, "value": "binary", "normalize": True}
    train = {"loss": "logistic", "rate": 1, "shuffle": True}
    hand_in(dotted(**{"features.1": words, "train": train}), source="sentiment-homework")
    given, solved = grade("sentiment-homework", ["given.run.json", "a.run.json"])
    assert given.mark == 0 and solved[1:] == (3, 3, "")


def test_the_manual_s_example():
    page = (Path(__file__).parents[3] / "docs" / "marking.md").read_text("utf-8")
    homework, commands, printed = re.findall(r"^```\w*\n(.*?)^```", page, re.M | re.S)[:3]
    Path("homework.toml").write_text(homework, "utf-8")
    ran = [stepgrad(*shlex.split(line)[1:]) for line in commands.splitlines()]
    without_figures = partial(re.sub, r"it is [\d.]+\d", "it is")
    assert without_figures(ran[-1].out) == without_figures(printed)
