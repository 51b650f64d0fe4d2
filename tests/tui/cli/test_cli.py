"""The command line, as an outside script uses it."""

import os
import random
import re
import select
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from setups import PROGRAM, points, stepgrad, write_rows
from stepgrad.scenarios import builtin, load
from stepgrad.scenarios.version import VERSION
from stepgrad.tui import cli
from stepgrad.tui.cli import commands
from stepgrad.tui.drawing import text

REVIEWS = """format = 1
[data]
rows = [{ text = "dull film", label = "bad" }, { text = "fine film", label = "good" }]
target = "label"

[[features]]
kind = "words"
column = "text"
n = [1]
value = "count"

[model]
bias = false

[train]
loss = "hinge"
rate = 0.1
epochs = 1
shuffle = false

[expect]
conditions = ["train.accuracy >= 1"]
"""
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("reviews.toml").write_text(REVIEWS)
    write_rows(Path("data.csv"), points(40))


def test_the_json_report():
    ran = stepgrad("train", "reviews.toml", "--do", "next 2", "--do", "print text:dull", "--json")
    report = ran.json
    assert len(report.pop("fingerprint")) == 64 and report.pop("train_seconds") > 0
    assert report.pop("baseline")["accuracy"] == 0.5
    assert report.pop("headline")["value"] == 1 and len(report.pop("per_class")) == 2
    metrics = ("accuracy", "f1", "balanced_accuracy", "precision", "recall", "auc")
    perfect = dict.fromkeys([*metrics, "average_precision"], 1)
    assert ran.err == "" and report == {
        **{"scenario": "reviews", "step": 2, "epoch": 1, "parameters": 3, "features": 3},
        "classes": ["bad", "good"],
        "train": {"rows": 2, "loss": pytest.approx(0.9), **perfect},
        **{"candidates": None, "threshold": None},
        **{"validation": None, "test": None, "diverged": None, "skipped": 0, "notes": []},
        "findings": [],
        "files": [],
        "output": ["text:dull = -0.1"],
    }


def test_the_plain_report_shows_the_positive_class():
    said = stepgrad("train", "reviews.toml", "--set", "data.positive=bad").out
    assert "the positive class is 'bad'" in said and "100.0%" in said


def test_a_key_that_does_nothing_here_is_pointed_out():
    assert "only a generator" in stepgrad("train", "reviews.toml", "--set", "data.noise=0.5").out


def test_a_command_on_the_untrained_model_says_so():
    assert "untrained" in stepgrad("train", "and", "--do", "confusion").out
    assert "untrained" not in stepgrad("train", "and", "--do", "next", "--do", "confusion").out
    assert "untrained" not in stepgrad("train", "and", "--set", "train.epochs=0").out


def test_one_item_stands_for_a_list_of_one():
    rows = [{"a": n, "b": n % 3, "y": n > 4} for n in range(10)]
    write_rows(Path("rows.csv"), rows)
    given = ["--set", "data.ignore=b", "--set", "model.hidden=3"]
    shown = tomllib.loads(stepgrad("show", "rows.csv", "--target", "y", *given).out)
    assert (shown["data"]["ignore"], shown["model"]["hidden"]) == (["b"], [3])


def test_an_ignored_column_that_a_template_reads_is_pointed_out():
    assert "still reads x1" in stepgrad("train", "and", "--set", "data.ignore=x1").out
    write_rows(Path("rows.csv"), [{"a": n, "b": n % 3, "y": n > 4} for n in range(10)])
    guessed = stepgrad("train", "rows.csv", "--target", "y", "--set", "data.ignore=b")
    assert guessed.status == 0 and "still reads" not in guessed.out


def test_list_version_and_help():
    listed = {entry["name"]: entry for entry in stepgrad("list", "--json").json}
    assert listed["xor"]["download"] is False and listed["xor"]["title"] in stepgrad("list").out
    assert stepgrad("--version") == (0, f"stepgrad {VERSION}\n", "")
    assert (
        stepgrad("help") == stepgrad("--help")
        and "...\n" not in stepgrad("-h").out.partition("Commands:")[2]
    )
    assert all(stepgrad(name, "--help").status == 0 for name in commands.cli.commands)


def test_exit_status_1():
    diverged = stepgrad("train", "three-points", "--set", "train.rate=1e9", "--json")
    assert diverged.status == 1 and "Diverged" in diverged.err
    assert "Infinity" not in diverged.out and "NaN" not in diverged.out
    assert stepgrad("replay", "reviews.toml", "--check").status == 0
    failed = stepgrad("replay", "reviews.toml", "--check", "--set", "train.rate=0")
    assert (
        failed.status == 1 and "expected train.accuracy >= 1, but at step 2 it is 0.5" in failed.out
    )
    assert stepgrad("sweep", "three-points", "--vary", "train.rate=1e9,1e10").status == 1


def test_folds_and_sweeps():
    report = stepgrad("train", "data.csv", "--target", "y", "--folds", 2, "--json").json
    assert [fold["rows"] for fold in report["folds"]] == [20, 20]
    grid = [
        "--vary",
        "model.hidden=[],[2,2]",
        "--vary",
        "train.seed=1..2",
        "--vary",
        "train.loss=hinge",
    ]
    found = stepgrad("sweep", "and", *grid, "--jobs", 1, "--save", "s.run.json", "--json").json
    assert sorted(s["settings"]["model.hidden"] for s in found["ranking"]) == [[], [2, 2]]
    assert load("s.run.json").value("fingerprint") == found["ranking"][0]["runs"][0]["fingerprint"]
    assert "stepgrad resume" in stepgrad("sweep", "and", *grid, "--jobs", 1).out


def test_a_plugin_serves_every_command_and_cannot_spoil_the_output():
    Path("my.py").write_text(
        "K = 2\nprint('hi')\ndef side(row): return {'d': float(row['x1']) * K}"
    )
    source = ["data.csv", "--target", "y", "--plugin", "my.py"]
    source += ["--set", 'features=[{kind="custom",function="side",columns=["x1"]}]']
    assert stepgrad("train", *source, "--save", "a.run.json", "--json").json["features"] == 1
    assert len(stepgrad("predict", "a.run.json", "data.csv", "--plugin", "my.py").rows) == 40
    assert "--plugin" in stepgrad("predict", "a.run.json", "data.csv").err
    assert stepgrad("sweep", *source, "--vary", "train.seed=1,2", "--json").json["ranking"]
    Path("bad.py").write_text("\n1 / 0")
    assert "bad.py, line 2: ZeroDivisionError" in stepgrad("train", "xor", "--plugin", "bad.py").err


def test_standard_input_trains_as_its_file_does_and_the_run_reopens():
    def piped(*arguments):
        given = Path("data.csv").read_bytes()
        return subprocess.check_output([*PROGRAM, *arguments], input=given).decode()

    expected = stepgrad("train", "data.csv", "--target", "y", "--json").json["fingerprint"]
    assert expected in piped("train", "-", "--target", "y", "--save", "a", "--json")
    assert expected in piped("sweep", "-", "--target", "y", "--vary", "train.seed=0,1", "--json")
    assert stepgrad("replay", "a", "--check").status == 0
    assert piped("predict", "a", "-") == stepgrad("predict", "a", "data.csv").out
    assert "standard input" in stepgrad("train", "a", "--set", "data.file=-").err


def test_a_folder_of_classes_is_data_even_under_a_scenarios_name():
    for number in range(12):
        Path(f"emails/c{number % 2}").mkdir(parents=True, exist_ok=True)
        Path(f"emails/c{number % 2}/{number}.txt").write_text(f"cue{number % 2} word{number}")
    assert stepgrad("train", "emails", "--target", "label", "--json").json["classes"] == [
        "c0",
        "c1",
    ]


def test_predict_says_on_stderr_what_did_not_fit():
    stepgrad("train", "data.csv", "--target", "y", "--save", "a")
    Path("new.csv").write_text("x1,x2\n1,\n0,1\n")
    ran = stepgrad("predict", "a", "new.csv")
    assert len(ran.rows) == 2 and "x2" in ran.err and "missing" in ran.err


def test_a_file_named_by_set_is_the_one_in_this_folder():
    Path("sub").mkdir()
    Path("sub/s.toml").write_text('[data]\nfile = "gone.csv"\ntarget = "y"')
    assert stepgrad("train", "sub/s.toml", "--set", "data.file=data.csv").status == 0


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("trian xor", "Did you mean 'train'"),
        ("xorr", "Did you mean 'xor'"),
        ("train xorr", "Did you mean 'xor'"),
        ("train", "Missing argument 'SOURCE'"),
        ("train xor --jsno", "--json"),
        ("train gone.toml", "gone.toml"),
        ("train gone.csv --target y", "There is no file gone.csv"),
        ("train gone.run.json", "Cannot read gone.run.json"),
        ("train .", "is a folder"),
        ("train data.csv", "--target COLUMN"),
        ("train data.csv --target x3", "'x3'"),
        ("train xor --set rate", "KEY=VALUE"),
        ("train xor --set rate=1", "Did you mean 'train.rate'"),
        ("train xor --set train.hidden=[2]", "Did you mean 'model.hidden'"),
        ("train xor --set train.rate=fast", 'train.rate: "fast" will not do. Expected a number'),
        ("train xor --set train.rate=inf", "train.rate: inf will not do"),
        ("train xor --set train.epochs=1e3", "1000.0 will not do. Expected a whole number"),
        ("train xor --set train.loss=hing", "Did you mean 'hinge'"),
        ("train xor --set model.hidden=[0]", "model.hidden.1: 0 will not do"),
        ("train xor --set features.3.n=1", "from 1 to 2"),
        ("train xor --set train.rate.a=1", "Set it as a whole"),
        ("train xor --set data.file=ftp://x", "cannot name a URL"),
        ("train plane --set train.loss=hinge", "Use squared or absolute"),
        ("train xor --set model.hidden=[100000,100000]", "parameters is over the limit"),
        ("train circle --set data.size=1000000000000", "rows is over the limit"),
        (
            "train circle --set data.size=9999 --set model.hidden=[99999] --set train.batch=all",
            "Lower train.batch",
        ),
        ("train xor --do nxt", "Did you mean 'next'"),
        ("train xor --do why\u00a09", "--do 'why"),
        ("train xor --do screenshot", "needs the screen"),
        ("train xor --save data.csv", "is not a run file"),
        ("train xor --save gone/a.run.json", "folder that exists"),
        ("train xor --set data.fold=2", "Raise data.folds"),
        ("train xor --folds 9", "too little data"),
        ("train xor --folds 2 --save a", "cannot go with"),
        ("sweep xor --vary train.seed=5..1", "gives no values"),
        ("sweep xor --vary train.seed=1 --vary train.seed=2", "given twice"),
        ("export xor", "--save RUN"),
        ("export a --metrics --predictions", "only one"),
        ("export a --npz data.csv", "not an archive of weights"),
    ],
)
def test_bad_usage(line, said):
    before = Path("data.csv").read_bytes()
    ran = stepgrad(*line.split(" "))
    assert (ran.status, ran.out) == (2, "") and said in ran.err
    assert Path("data.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("rate = 0.1", "rat = 0.1", "line 17, train.rat: no such key. Did you mean 'rate'?"),
        ("rate = 0.1", 'rate = "0.1"', "line 17, train.rate"),
        ("rate = 0.1", "rate = ", "line 17"),
        ("[model]", "[modle]", "line 12, modle: no such key. Did you mean 'model'?"),
        ('"words"', '"word"', "line 7, features.1.kind: 'word' is not a choice"),
        ('column = "text"', "", "line 6, features.1: the key `column` is missing"),
        ('column = "text"', 'column = "txt"', "Did you mean 'text'?"),
        ('column = "text"', 'column = "label"', "is the target"),
        ('target = "label"', 'target = "lable"', "Did you mean 'label'?"),
        ("format = 1", "format = 2", "Upgrade stepgrad"),
        ("bias = false", "init = [[[1]]]", "line 13, model.init"),
        ("train.accuracy", "train.acuracy", "line 22, expect.conditions"),
        ("[expect]", '[[script]]\ndo = ["nxt"]\n[expect]', "script.1: There is no command 'nxt'"),
    ],
)
def test_a_fault_in_a_scenario_is_placed(old, new, said):
    Path("reviews.toml").write_text(REVIEWS.replace(old, new))
    ran = stepgrad("replay", "reviews.toml", "--check")
    assert ran.status == 2 and "reviews.toml" in ran.err and said in ran.err


VALUES = """
0 1 2 -1 0.5 0.999 1e300 1e-320 nan 99999999999999999999 true x1 label all unset "" [] [1] [0.5]
[[1]] [[[1]]] [x1] [{}] {} {a=1} {kind=1} 2024-01-01 neighbors regress rank adam hinge circle
balanced zeros step . � [
"""


def keys_of(value, above=""):
    inner = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value, 1)
        if isinstance(value, list)
        else []
    )
    for name, item in inner:
        yield f"{above}{name}"
        yield from keys_of(item, f"{above}{name}.")


@pytest.mark.parametrize("name", ["xor", "plane", "neighbors", "expression"])
def test_fuzzed_settings_give_a_result_or_a_message(name):
    chance, statuses = random.Random(name), set()
    keys = [
        *load("xor").problem.settings(),
        *keys_of(tomllib.loads(builtin.path_of(name).read_text())),
    ]
    keys += ["", ".", "data.", "script.1.do", "scenes.a", "train.class_weights.1", "features.2"]
    for _ in range(60):
        arguments = [name, "--set", "data.size=30"] if name in ("plane", "neighbors") else [name]
        for _ in range(chance.randint(1, 2)):
            arguments += ["--set", f"{chance.choice(keys)}={chance.choice(VALUES.split())}"]
        ran = stepgrad("train", *arguments, "--do", "next 3", "--json", "--save", os.devnull)
        assert bool(ran.err) == bool(ran.status) and stepgrad("show", *arguments).status in (0, 2)
        statuses.add(ran.status)
    assert {0, 2} <= statuses


def test_fuzzed_scenario_files_give_a_result_or_a_message():
    chance, statuses = random.Random(0), set()
    for _ in range(150):
        content = bytearray(REVIEWS.encode())
        at = chance.randrange(len(content))
        content[at : at + chance.randrange(3)] = chance.choice(
            [b"", b"[", b'"', b"\n", b"\0", b"\xff", b"-", b".", b"#"]
        )
        Path("fuzz.toml").write_bytes(content)
        ran = stepgrad("replay", "fuzz.toml", "--check")
        assert ran.status != 2 or "fuzz.toml" in ran.err, ran.err
        statuses.add(ran.status)
    assert {0, 2} <= statuses


def test_text_from_a_file_cannot_act_on_the_terminal():
    write_rows(Path("data.csv"), [row | {"y": f"\x1b[2J{row['y']}\u202e"} for row in points(40)])
    ran = stepgrad("train", "data.csv", "--target", "y", "--do", "why 1")
    assert "[2J" in ran.out and not {"\x1b", "\u202e"} & set(ran.out)


@pytest.mark.parametrize(
    "line",
    [
        "train xor TEXT",
        "train xor --TEXT",
        "TEXT",
        "xor --theme TEXT",
        "train xor --do next --save TEXT",
        "train xor --set TEXT=1",
        "sweep and --vary title=TEXT --save TEXT",
    ],
)
def test_text_from_the_command_line_cannot_act_on_the_terminal(line):
    ran = stepgrad(*line.replace("TEXT", "a\x1b]0;b\x07\u202e\x9b").split(" "))
    assert "]0;b" in ran.out + ran.err and not set("\x1b\x07\u202e\x9b") & set(ran.out + ran.err)


@pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh")
def test_the_example_in_the_help_works_in_zsh():
    (example,) = re.findall(r"as in (--set \S+)\.", " ".join(stepgrad("train", "-h").out.split()))
    words = subprocess.check_output(["zsh", "-fc", f"print -rl -- {example}"], text=True).split()
    assert stepgrad("train", "xor", *words, "--do", "next", "--json").json["parameters"] == 105


@pytest.mark.parametrize("value", [0.5, -0.99999, 123.456, 9999.2, -1e-5, 3e-12, -2e30])
def test_numbers_fit_their_width_and_stay_close(value):
    assert len(text.number(value)) <= 6 and float(text.number(value)) == pytest.approx(value, 0.01)


def test_an_unexpected_fault_is_not_a_traceback(monkeypatch, capsys):
    monkeypatch.setattr(cli, "run", lambda arguments: 1 / 0)
    monkeypatch.delenv("STEPGRAD_DEBUG", raising=False)
    with pytest.raises(SystemExit, match="2"):
        cli.main()
    assert "a fault in stepgrad: ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("tra", "plain,train"),
        ("xor-", "plain,xor-linear"),
        ("train spi", "plain,spiral"),
        ("train xor --fo", "plain,--folds"),
        ("xor --the", "plain,--theme"),
        ("train ./da", "file,./da"),
    ],
)
def test_shell_completion(typed, offered, monkeypatch, capfd):
    monkeypatch.setenv("_STEPGRAD_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"stepgrad {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    with pytest.raises(SystemExit):
        cli.main()
    assert capfd.readouterr().out.split() == [offered]


def test_headless_commands_never_import_textual():
    code = """import sys
from stepgrad.tui.cli import run
assert run(["list"]) == 0 and "numpy" not in sys.modules
for line in ["show xor", "train data.csv --target y --do step --do why --save a", "export a",
             "predict a data.csv", "replay a --check", "sweep and --vary train.seed=1"]:
    assert run(line.split()) == 0, line
assert not {"textual", "rich", "plotext", "scipy"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.DEVNULL)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run([*PROGRAM, "list"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (-signal.SIGPIPE, b"")


def test_progress_shows_on_a_terminal_and_ctrl_c_ends_it_quietly():
    screen, terminal = pytest.importorskip("pty").openpty()
    arguments = ["train", "xor", "--set", "train.epochs=1000000000"]
    with subprocess.Popen(
        [*PROGRAM, *arguments], stdout=subprocess.PIPE, stderr=terminal
    ) as process:
        try:
            assert select.select([screen], [], [], 60)[0] and b"Training [" in os.read(screen, 999)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == b""
        finally:
            process.kill()
    assert process.returncode == -signal.SIGINT and b"Traceback" not in os.read(screen, 9999)
    os.close(screen)
    os.close(terminal)


def test_a_failing_command_does_not_lose_what_the_earlier_ones_printed():
    ran = stepgrad("train", "xor", "--do", "print train.rate", "--do", "why 99")
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.index("train.rate = ") < ran.err.index("why 99")
