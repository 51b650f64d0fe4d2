"""The examples in the docs run, and the reference tables leave nothing out."""

import re
import shlex
import shutil
from pathlib import Path
from typing import get_args

import pytest
from setups import stepgrad
from stepgrad import tui
from stepgrad.engine.autograd import losses, ops
from stepgrad.engine.layers.catalog import AnyLayer
from stepgrad.engine.models import expression, settings
from stepgrad.scenarios import Trainer, builtin
from stepgrad.scenarios.data import generators
from stepgrad.scenarios.data.datasets import catalog
from stepgrad.scenarios.format import schema
from stepgrad.scenarios.runs import runfile
from stepgrad.tui.cli.commands import cli

DOCS = Path(__file__).parents[1] / "docs"


def page(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


def blocks(name, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)
    assert found
    return [pytest.param(block, id=str(number)) for number, block in enumerate(found, 1)]


def missing(names, text):
    return [name for name in names if not re.search(rf"`{re.escape(name)}[`(]", text)]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "code",
    blocks("python", "python")
    + blocks("language-models", "python")
    + blocks("playground", "python")
    + blocks("why", "python")
    + blocks("influence", "python")
    + blocks("splits", "python")
    + blocks("sweeps", "python"),
)
def test_python_examples(code, monkeypatch):
    opened = []
    monkeypatch.setitem(vars(tui), "open_ui", opened.append)  # there is no terminal here
    exec(code, {})
    assert [type(trainer) for trainer in opened] == [Trainer] * code.count("open_ui(")


@pytest.mark.parametrize("code", blocks("backpropagation", "python"))
def test_backpropagation_examples_need_autograd_alone(code):
    assert set(re.findall(r"stepgrad[\w.]*", code)) == {"stepgrad.engine.autograd"}
    exec(code, {})


def test_every_layer_and_its_keys_are_described():
    rows = re.split(r"\n(?=\| `)", page("layers"))
    for layer in get_args(AnyLayer):
        kind = layer.__struct_config__.tag
        row = next((row for row in rows if row.startswith(f"| `{kind}` |")), None)
        assert row, f"Add a row for {kind} to the table in docs/layers.md."
        assert not missing(layer.__struct_fields__, row.partition("\n\n")[0])


@pytest.mark.parametrize("text", blocks("scenarios", "toml"))
def test_scenario_examples(text):
    Path("example.toml").write_text(text, "utf-8")
    ran = stepgrad("replay", "example.toml", "--check")
    assert ran.status == 0 and " 0 expectations" not in ran.out, ran


def test_command_line_examples():
    shutil.copytree(DOCS / "examples", ".", dirs_exist_ok=True)
    names = ["cli", "scenarios", "run-files", "splits", "sweeps", "findings", "influence"]
    names += ["using-a-model", "why", "evaluating", "editing-data"]
    lines = [
        line for n in names for block in blocks(n, "sh") for line in block.values[0].splitlines()
    ]
    for line in dict.fromkeys(lines):  # Several pages start by training the same model.
        command, _, output = line.partition(" > ")
        ran = stepgrad(*shlex.split(command)[1:])
        assert ran.status == 0, (line, ran)
        if output:
            Path(output).write_text(ran.out, "utf-8")


@pytest.mark.parametrize(
    ("heading", "names"),
    [
        ("# Scenario files", schema.Scenario.__struct_fields__),
        ("## `[data]`", schema.Data.__struct_fields__),
        ("## `[data]`", [*generators.GENERATORS, *catalog.DATASETS, *builtin.BUNDLED]),
        ("## `[model]`", [*settings.Model.__struct_fields__, *ops.ACTIVATIONS]),
        ("## `[train]`", [*settings.Train.__struct_fields__, *losses.LOSSES]),
        ("## `[graph]`", expression.Expression.__struct_fields__),
        ("## `[graph]`", [*expression.ExpressionNode.__struct_fields__, *expression.OPS]),
        ("## `[expect]`", schema.Expect.__struct_fields__),
    ],
)
def test_every_scenario_key_is_described(heading, names):
    section = page("scenarios").partition(f"{heading}\n")[2].partition("\n## ")[0]
    assert not missing(names, section)


def test_every_command_option_and_json_key_is_described():
    text = "".join(
        map(page, ["cli", "using-a-model", "evaluating", "splits", "sweeps", "run-files"])
    )
    for name, command in cli.commands.items():
        assert f"stepgrad {name}" in text
        assert not [o for p in command.params for o in p.opts if o[0] == "-" and o not in text]
    assert not missing(stepgrad("train", "and", "--json").json, text)
    assert not missing(runfile.RunFile.__struct_fields__, text)
