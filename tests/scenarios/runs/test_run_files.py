"""Run files go on exactly, survive a move, and say what is wrong with them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from setups import OPTIMIZERS, bits, points, stepgrad, texts, write_rows
from stepgrad.scenarios import UserError, load, load_model
from stepgrad.scenarios.runs import autosave, runfile

FORMAT_1 = Path(__file__).with_name("format-1.run.json")
pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def saved(here):
    """A run of project/data.csv, in project/my.run.json."""
    write_rows(Path("project/data.csv"), points(60))
    trainer = load("project/data.csv", "y", settings={"train.epochs": 30}).seek(20)
    trainer.save("project/my.run.json")
    return trainer


def rewrite(path, change):
    """Changes a run file and keeps its checksum right, as another machine's would be."""
    file = runfile.read(Path(path))
    change(file)
    Path(path).write_bytes(runfile.encode(file))


def test_going_on_in_a_new_process_under_another_hash_seed():
    write_rows(Path("data.csv"), texts(60))
    expected = []
    for name in OPTIMIZERS:
        settings = {"train.optimizer": name, "train.batch": 4, "train.epochs": 50, "train.l2": 0.01}
        load("data.csv", "y", settings=settings).seek(255).save(f"{name}.run.json")
        expected += [load("data.csv", "y", settings=settings).seek(500).value("fingerprint")] * 2
    code = f"""from stepgrad.scenarios import load
for name in {OPTIMIZERS}:
    trainer = load(name + ".run.json")
    print(trainer.seek(500).value("fingerprint"), trainer.seek(3).seek(500).value("fingerprint"))"""
    environment = os.environ | {"PYTHONHASHSEED": "4242"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.split() == expected


def test_runs_edits_and_breakpoints_are_kept():
    trainer = load("xor")
    for command in ["next 9", "set x1->h1 2", "next 9", "back 4", "set train.rate 1", "next 2"]:
        trainer.do(command)
    trainer.do("break step == 20")
    trainer.do("save")
    again = load("xor.run.json")
    ran = stepgrad("replay", "xor.run.json", "--check")
    assert (ran.status, ran.out.splitlines()[0], ran.err) == (0, "xor: exact up to step 16", "")
    for command in ["pause", "continue", "back 15", "run 1", "next 30", "goto 9"]:
        assert again.do(command) == trainer.do(command) and bits(again) == bits(trainer)


@pytest.mark.parametrize("name", ["neighbors", "expression", "three-points"])
def test_every_kind_of_model_reopens(name):
    trainer = load(name).seek(7)
    trainer.save("any-name")
    assert bits(load("any-name")) == bits(trainer)
    assert stepgrad("replay", "any-name", "--check").status == 0


def test_a_diverged_run_reopens_as_diverged():
    trainer = load("three-points", settings={"train.rate": 1e6}).train()
    trainer.save("a.run.json")
    assert load("a.run.json").report()["diverged"] == trainer.report()["diverged"] is not None
    assert stepgrad("export", "a.run.json", "--metrics").rows[-1]["step"] == str(trainer.step)


def test_written_out_rows_of_every_toml_type_reopen():
    rows = [
        f"{{ at = 2024-01-0{n}T10:00:00, x = {x}, y = {n % 2} }}"
        for n, x in enumerate(["nan", 1, 2.5, 4], 1)
    ]
    Path("s.toml").write_text(
        f"data = {{ target = 'y', rows = [{', '.join(rows)}] }}\n"
        "features = [{ kind = 'date', column = 'at' }, { kind = 'number', columns = ['x'] }]"
    )
    trainer = load("s.toml").train()
    trainer.save("a.run.json")
    assert bits(load("a.run.json")) == bits(trainer)
    Path("shown.toml").write_text(stepgrad("show", "a.run.json").out)
    assert bits(load("shown.toml").train()) == bits(trainer)


def test_a_file_in_format_1_always_opens():
    """Never write this file afresh: it stands for those that users have saved."""
    trainer = load(FORMAT_1)
    assert (trainer.step, len(trainer.debugger.runs), trainer.value("train.rate")) == (12, 2, 0.05)
    assert trainer.value("fingerprint").startswith("0b000b0885e4010b")
    assert load_model(FORMAT_1).predict(
        {"text": ["fine film", "dull"], "stars": [5, 1]}
    ).labels == ["good", "bad"]
    assert stepgrad("replay", FORMAT_1, "--check").status == 0


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "cut short"),
        (lambda text: text.replace('"step":20', '"step":21'), "altered"),
        (lambda text: text.replace('"format":2', '"format":3', 1), "newer stepgrad"),
        (lambda text: "[1, 2]", "not a run file"),
        (lambda text: '{"a": 1}', "not a run file"),
    ],
)
def test_a_damaged_file_gets_a_message(saved, damage, said):
    path = Path("project/my.run.json")
    path.write_text(damage(path.read_text()))
    for command in (["train"], ["replay", "--check"], ["export"], ["show"]):
        ran = stepgrad(*command, path)
        assert (ran.status, ran.out) == (2, "") and said in ran.err and str(path) in ran.err


def test_indenting_a_file_is_harmless(saved):
    Path("pretty").write_text(
        json.dumps(json.loads(Path("project/my.run.json").read_text()), indent=2)
    )
    shutil.move("pretty", "project/pretty")
    assert bits(load("project/pretty")) == bits(saved)


def test_changed_data_is_refused_but_the_model_still_predicts(saved):
    expected = saved.predict(points(5)).labels
    write_rows(Path("project/data.csv"), points(60, seed=1))
    with pytest.raises(UserError, match=r"data\.csv has changed since this run was saved"):
        load("project/my.run.json")
    assert load_model("project/my.run.json").predict(points(5)).labels == expected
    fresh = load("project/my.run.json", settings={"data.file": "project/data.csv"})
    assert fresh.step == 0 and "new run" in fresh.notice
    fresh.train().save("project/my.run.json")


def test_a_column_that_is_not_read_may_change(saved):
    write_rows(Path("project/data.csv"), [row | {"remark": "new"} for row in points(60)])
    assert bits(load("project/my.run.json")) == bits(saved)


def test_a_moved_folder_or_run_file_finds_its_data(saved, monkeypatch):
    Path("deep/er").mkdir(parents=True)
    shutil.copy("project/my.run.json", "deep/er")
    assert bits(load("deep/er/my.run.json")) == bits(saved)
    shutil.move("project", "deep/renamed")
    monkeypatch.chdir("deep")
    assert bits(load("renamed/my.run.json")) == bits(saved)


def test_moved_data_can_be_named_and_the_weights_are_kept(saved):
    shutil.move("project/data.csv", "other.csv")
    with pytest.raises(UserError, match=r"data\.csv.*--set data\.file="):
        load("project/my.run.json")
    again = load("project/my.run.json", "y", settings={"data.file": "other.csv"})
    assert bits(again) == bits(saved) and not again.notice


def test_set_carries_on_from_the_saved_weights(saved):
    changes = ["--set", "train.rate=0.001", "--set", "train.epochs=45", "--set", "train.keep=last"]
    found = stepgrad("train", "project/my.run.json", *changes, "--json").json
    saved.do("set train.rate=0.001 train.epochs=45")
    assert (found["step"], found["fingerprint"]) == (45, saved.seek(45).value("fingerprint"))


def test_a_change_of_shape_says_that_it_starts_afresh_and_keeps_the_saved_run(saved):
    run = "project/my.run.json"
    ran = stepgrad("train", run, "--set", "model.hidden=[2]", "--save", run)
    assert "model.hidden, so a new run starts from step 0" in ran.out
    again = load(run)
    assert again.value("parameters") == 9
    again.do("run 1")
    assert bits(again) == bits(saved)


def test_replay_tells_rounding_from_a_real_difference():
    load("xor").seek(100).save("a.run.json")

    def nudge(file, by):
        file.run.metrics[16]["train"]["loss"] += by

    rewrite("a.run.json", lambda file: nudge(file, 1e-12))
    ran = stepgrad("replay", "a.run.json", "--check")
    assert (ran.status, ran.out.splitlines()[0]) == (0, "xor: within tolerance up to step 100")
    rewrite("a.run.json", lambda file: nudge(file, 1e-3))
    assert stepgrad("replay", "a.run.json", "--check")[:2] == (1, "xor: differs from step 16\n")


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    before = Path("project/my.run.json").read_bytes()

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space left"):
        saved.train().save("project/my.run.json")
    assert Path("project/my.run.json").read_bytes() == before
    assert sorted(os.listdir("project")) == ["data.csv", "my.run.json"]


def test_automatic_saves_are_private_and_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(autosave, "folder", lambda: tmp_path / "state" / "runs")
    monkeypatch.setattr(autosave, "MOST", 3)
    trainer = load("xor")
    for step in range(5):
        slot = autosave.Autosave()
        slot.write(trainer.seek(100))
        path = slot.write(trainer.seek(step))
        os.utime(path, (step, step))
    assert [(saved.name, saved.step) for saved in autosave.recent()] == [
        ("xor", 4),
        ("xor", 3),
        ("xor", 2),
    ]
    assert bits(load(path)) == bits(trainer) and path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("change", [{"data.validation": 0.5}, {"data.decimal": ","}])
def test_saved_weights_are_not_kept_when_the_same_cells_are_split_or_read_another_way(change):
    rows = [{"t": t, "x": f"{1 + t % 7}.125", "y": t % 7 > 3} for t in range(100)]
    write_rows(Path("data.csv"), rows)
    load("data.csv", "y", settings={"data.time": "t"}).seek(20).save("my.run.json")
    reopened = load("my.run.json", settings=change)
    assert reopened.step == 0 and "a new run" in reopened.notice


@pytest.mark.parametrize(
    "change",
    [lambda file: setattr(file, "current", 3), lambda file: file.run.state.shape.append(2)],
)
def test_a_run_file_that_contradicts_itself_is_refused(saved, change):
    rewrite("project/my.run.json", change)
    with pytest.raises(UserError, match="is damaged"):
        load_model("project/my.run.json")


def test_a_run_file_cannot_choose_the_folder_that_it_is_saved_in(saved):
    rewrite("project/my.run.json", lambda file: setattr(file.run, "name", "project/other"))
    load("project/my.run.json").do("save")
    assert [str(path) for path in Path().rglob("*other*")] == ["project-other.run.json"]
