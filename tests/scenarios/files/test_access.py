"""A scenario or run file from someone else reads nothing of yours without a yes.

Every private file here is a decoy, in a home folder made for the test.
"""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from setups import PROGRAM, points, stepgrad, write_rows
from stepgrad.scenarios import UserError, load, load_model
from stepgrad.scenarios.runs import runfile

DECOY = "decoyword"
ROWS = 'data = { rows = [{ t = "a", y = 0 }, { t = "b", y = 1 }], target = "y" }\n'
WORDS = 'features = [{ kind = "words", column = "t" }]\n'
LEXICON = 'features = [{ kind = "lexicon", column = "t", lexicon = "NAME" }]\n'
WAYS = {
    "file": 'data = { file = "NAME", target = "y" }',
    "test_file": 'data = { file = "own.csv", test_file = "NAME", target = "y" }',
    "validation_file": 'data = { file = "own.csv", validation_file = "NAME", target = "y" }',
    "lexicon": ROWS + LEXICON,
    "scene": f'{ROWS}{WORDS}script = [{{ do = ["load s"] }}]\n[scenes.s]\n{ROWS}{LEXICON}',
    "set": f'{ROWS}{WORDS}script = [{{ do = ["set data.file NAME"] }}]',
    "template": ROWS + WORDS + 'script = [{ do = ["template add lexicon column=t lexicon=NAME"] }]',
}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def table(path, word=DECOY):
    rows = [{"t": f"{word} {'ab'[n % 2]}", "x": n, "y": n % 2} for n in range(30)]
    return write_rows(Path(path), rows)


@pytest.fixture
def become(tmp_path, monkeypatch):
    """Switch to another user's state folder."""
    return lambda user: monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / f"{user}-state"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, become):
    home = tmp_path.resolve() / "home"
    table(home / "sent/own.csv", "plain")
    table(home / "private.csv")
    (home / "private.txt").write_text(f"{DECOY}\n")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.chdir(home)
    become("student")
    return home


def send(way, name):
    Path("sent/s.toml").write_text(WAYS[way].replace("NAME", name))
    return "sent/s.toml"


def assert_refused(ran, path):
    assert (ran.status, ran.out) == (2, "") and DECOY not in ran.err
    assert str(Path(path).resolve()) in ran.err and "--allow" in ran.err


def rewrite(path, change):
    file = runfile.read(Path(path))
    change(file)
    Path(path).write_bytes(runfile.encode(file))


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_naming_a_file_needs_permission(way):
    private = "private.csv" if "file" in WAYS[way] else "private.txt"
    scenario = send(way, f"../{private}")
    assert_refused(stepgrad("replay", scenario, "--check"), private)
    assert_refused(stepgrad("replay", scenario, "--check", "--allow", "sent"), private)
    for allowed in (private, "."):
        ran = stepgrad("replay", scenario, "--check", "--allow", allowed)
        assert ran.status == 0 and private in ran.err


@posix
@pytest.mark.parametrize(
    "name",
    ["~/private.csv", "HOME/private.csv", "link.csv", "up/private.csv", ".a.csv", ".d/a.csv"],
)
def test_no_spelling_of_a_path_escapes(name, home):
    os.symlink("../private.csv", "sent/link.csv")
    os.symlink("..", "sent/up")
    private = table(f"sent/{name}") if name.startswith(".") else "private.csv"
    scenario = send("file", name.replace("HOME", str(home)))
    for command in (["train"], ["show"], ["sweep", "--vary", "train.seed=1"]):
        assert_refused(stepgrad(*command, scenario), private)


@posix
def test_a_folder_of_classes_cannot_link_out():
    for n in range(8):
        Path(f"sent/mail/c{n % 2}").mkdir(parents=True, exist_ok=True)
        Path(f"sent/mail/c{n % 2}/{n}.txt").write_text(f"class{n % 2} text")
    Path("sent/s.toml").write_text('data = { file = "mail", target = "label" }')
    assert stepgrad("train", "sent/s.toml").status == 0
    os.symlink("../../../private.txt", "sent/mail/c0/9.txt")
    assert_refused(stepgrad("train", "sent/s.toml"), "private.txt")


def test_its_own_folder_is_free_even_inside_a_hidden_one_and_the_report_names_the_files():
    table("sent/sub/test.csv", "plain")
    send("test_file", "sub/test.csv")
    shutil.move("sent", ".hidden")
    names = [str(Path(".hidden/own.csv")), str(Path(".hidden/sub/test.csv"))]
    assert stepgrad("train", ".hidden/s.toml", "--json").json["files"] == names
    assert f"Read {', '.join(names)}" in stepgrad("train", ".hidden/s.toml").out


def test_what_the_user_types_needs_no_yes():
    scenario = send("file", "own.csv")
    for typed in (
        ["--set", "data.file=private.csv"],
        ["--set", "data.test_file=~/private.csv"],
        ["--set", 'features=[{kind="lexicon",column="t",lexicon="../private.txt"}]'],
        ["--do", "set data.file ../private.csv"],
        ["--do", 'template add lexicon column=t lexicon="../private.txt"'],
    ):
        assert "private" in stepgrad("train", scenario, *typed, "--json").json["files"][-1]
    varied = stepgrad("sweep", scenario, "--vary", "data.file=own.csv,../private.csv", "--jobs", 2)
    assert varied.status == 0 and "private.csv" in varied.out.splitlines()[0]
    scenario = send("scene", "../private.txt")
    assert_refused(stepgrad("train", scenario, "--do", "load s"), "private.txt")


def test_a_yes_is_kept_for_that_scenario_alone(home):
    scenario, asked = send("file", "../private.csv"), []
    with pytest.raises(UserError, match="allow="):
        load(scenario, ask=lambda question: asked.append(question.path))
    assert asked == [home / "private.csv"]
    load(scenario, allow="private.csv")
    assert_refused(stepgrad("train", scenario), "private.csv")
    load(scenario, ask=lambda question: True)
    assert stepgrad("train", scenario).status == 0
    assert_refused(stepgrad("train", shutil.copy(scenario, "sent/other.toml")), "private.csv")


@pytest.mark.parametrize(("answer", "status"), [(b"\n", 2), (b"y\n", 0)])
def test_a_command_asks_on_a_terminal(answer, status, home):
    screen, terminal = pytest.importorskip("pty").openpty()
    os.write(screen, answer)
    command = [*PROGRAM, "show", send("file", "../private.csv")]
    ran = subprocess.run(command, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE)
    assert ran.returncode == status
    assert f"asks to read {home}/private.csv".encode() in os.read(screen, 9999)
    os.close(screen)
    os.close(terminal)


def test_your_own_show_output_needs_no_yes_even_when_edited(become):
    shown = stepgrad("show", "private.csv", "--target", "y").out
    Path("sent/mine.toml").write_text(shown.replace('private.csv"\n', 'private.csv" # a\n'))
    assert stepgrad("train", "sent/mine.toml").status == 0
    Path("sent/again.toml").write_text(stepgrad("show", "sent/mine.toml").out)
    assert Path("sent/again.toml").read_text() == Path("sent/mine.toml").read_text()
    assert_refused(stepgrad("train", send("file", "../private.csv")), "private.csv")
    Path("sent/other.toml").write_text(shown.replace("private.csv", table("other.csv").name))
    assert_refused(stepgrad("train", "sent/other.toml"), "other.csv")
    become("friend")
    assert_refused(stepgrad("train", "sent/mine.toml"), "private.csv")


def test_show_does_not_vouch_for_what_a_scenario_could_not_read():
    Path("sent/copy.toml").write_text(stepgrad("show", send("scene", "../private.txt")).out)
    assert_refused(stepgrad("replay", "sent/copy.toml", "--check"), "private.txt")


@pytest.fixture
def run(become):
    """Someone else's run of column x of private.csv, which is outside the run file's folder."""
    become("teacher")
    settings = {"features": [{"kind": "number", "columns": ["x"]}]}
    load("private.csv", "y", settings=settings).seek(3).save("sent/a.run.json")
    become("student")
    return "sent/a.run.json"


def test_data_that_matches_the_hash_needs_no_yes_and_other_data_does(run):
    trainer = load(run)
    trainer.do("set model.hidden [2]")
    assert trainer.report()["files"] == ["private.csv"]
    Path("private.csv").write_text(f"{DECOY},b\n1,2\n")
    assert_refused(stepgrad("train", run), "private.csv")


def _second_run(file, **changes):
    from msgspec.structs import replace

    words = {"features": [{"kind": "words", "column": "t"}]}
    file.runs.append(replace(file.run, scenario=file.run.scenario | words, **changes))


CRAFTS = {
    "no hash": lambda file: setattr(file.run, "data_hash", None),
    "a second run with no hash": lambda file: _second_run(file, data_hash=None),
    "a current run with another hash": lambda file: (
        _second_run(file, data_hash="0"),
        setattr(file, "current", 1),
    ),
    "a scene": lambda file: file.run.scenario.update(
        scenes={"s": {"data": file.run.scenario["data"]}}
    ),
    "classes that it does not know": lambda file: setattr(
        file, "task", type(file.task)(["guess", "work"])
    ),
}


@pytest.mark.parametrize("craft", CRAFTS)
def test_a_matching_hash_is_no_key_to_the_rest_of_the_file(run, craft):
    rewrite(run, CRAFTS[craft])
    assert_refused(stepgrad("train", run, "--save", "back.run.json"), "private.csv")
    assert not Path("back.run.json").exists()


def test_a_runs_script_does_not_inherit_the_match_through_show(run):
    script = [{"do": ["template add words column=t"]}]
    rewrite(run, lambda file: file.run.scenario.update(script=script))
    assert stepgrad("train", run).status == 0
    Path("sent/shown.toml").write_text(stepgrad("show", run).out)
    assert_refused(stepgrad("replay", "sent/shown.toml", "--check"), "private.csv")


def test_a_run_file_cannot_choose_its_own_folder_or_reuse_a_seal(home):
    """The student's own run file comes back from the teacher, changed to read another column."""
    settings = {"features": [{"kind": "number", "columns": ["x"]}]}
    load("private.csv", "y", settings=settings).save("sent/a.run.json")

    def change(file):
        assert (file.folder, file.folder_from_here) == (str(home), "..")
        _second_run(file, data_hash=None)

    rewrite("sent/a.run.json", change)
    assert_refused(stepgrad("train", "sent/a.run.json"), "private.csv")


def test_your_own_run_is_told_that_its_data_has_changed():
    load("private.csv", "y").save("sent/a.run.json")
    Path("private.csv").write_text(Path("private.csv").read_text() + "more,1,1\n")
    assert "has changed" in stepgrad("train", "sent/a.run.json").err


@posix
@pytest.mark.parametrize("name", ["-", "./-", "/dev/stdin"])
@pytest.mark.parametrize("way", ["file", "test_file"])
def test_a_scenario_cannot_read_standard_input(way, name):
    command = [*PROGRAM, "train", Path(send(way, name)).name]
    given = Path("private.csv").read_bytes()
    ran = subprocess.run(command, input=given, capture_output=True, cwd="sent")
    assert (ran.returncode, ran.stdout) == (2, b"")


def test_a_run_from_python_holds_only_the_columns_that_it_needs():
    rows = [
        row | {"name": f"{DECOY}{n % 2}", "id": f"unique{n}", "clinic": f"c{n % 9}"}
        for n, row in enumerate(points(60))
    ]
    trainer = load(rows, "y", settings={"data.ignore": ["name"], "data.group": "clinic"}).seek(4)
    trainer.save("a.run.json")
    text = Path("a.run.json").read_text()
    assert DECOY not in text and "unique" not in text
    assert load("a.run.json").train().report()["test"] == trainer.train().report()["test"]
    assert stepgrad("replay", "a.run.json", "--check").status == 0


@pytest.mark.parametrize(("target", "kind"), [("y", np.float32), ("y", tuple), ("last", list)])
def test_a_run_from_python_keeps_the_columns_that_others_are_made_from(target, kind):
    rows = [{"v": kind([row["x1"], np.float64(row["x2"])]), "y": row["y"]} for row in points(40)]
    trainer = load(rows, target).seek(2)
    trainer.save("a.run.json")
    assert load("a.run.json").seek(1).value("fingerprint") == trainer.seek(1).value("fingerprint")


def test_an_image_from_python_finds_its_pixels_again():
    images = np.random.default_rng(0).random((20, 4))
    columns = {f"p{n}": images[:, n] for n in range(4)} | {"who": [DECOY] * 20, "y": [0, 1] * 10}
    trainer = load(columns, "y", settings={"features": [{"kind": "pixels", "shape": [2, 2]}]})
    trainer.seek(2).save("a.run.json")
    assert DECOY not in Path("a.run.json").read_text()
    assert load("a.run.json").seek(1).value("fingerprint") == trainer.seek(1).value("fingerprint")
    assert load_model("a.run.json").predict(columns).labels


@posix
def test_a_run_file_that_holds_rows_is_private():
    Path("rows.toml").write_text(ROWS + WORDS)
    trainers = {
        "python": load(points(20), "y"),
        "neighbours": load("private.csv", "y", settings={"model.kind": "neighbors"}),
        "written out": load("rows.toml"),
        "file": load("private.csv", "y"),
        "built in": load("xor"),
    }
    readable = []
    for name, trainer in trainers.items():
        load("xor").save(name)
        os.chmod(name, 0o600 | 0o040)
        mask = os.umask(0o022)
        trainer.save(name)
        os.umask(mask)
        readable += [name] * bool(os.stat(name).st_mode & 0o077)
    assert readable == ["file", "built in"]
