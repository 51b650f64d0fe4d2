"""Text files as people have them: how each is read, split and sized, or refused."""

import gzip
import io
import sys
import textwrap
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from languages import model_of, words
from setups import stepgrad, write_rows
from stepgrad.scenarios import UserError, load

LINES = [*words(), "zoë", "renée"] * 2
LIST = "\n".join(LINES) + "\n"
PROSE = " ".join(words(600))
TASK = ("--task", "next-token")
UNTRAINED = (*TASK, "--set", "train.epochs=0", "--json")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def opened(content, **settings):
    Path("text.txt").write_bytes(content.encode() if isinstance(content, str) else content)
    return model_of("text.txt", "bigram", **settings).debugger.dataset


@pytest.mark.parametrize(
    "content",
    [
        LIST.rstrip(),
        LIST.replace("\n", "\r\n"),
        LIST.replace("\n", "\r"),
        LIST.replace("\n", " \t\n"),
        LIST.replace("\n", "\n\n"),
        f"\n\n{LIST}\n\n\n",
        LIST.encode("utf-8-sig"),
        LIST.encode("utf-16"),
        LIST.encode("utf-16-be"),
        LIST.encode("cp1252"),
        gzip.compress(LIST.encode(), mtime=0),
    ],
    ids=range(11),
)
def test_a_list_is_the_same_however_it_was_saved(content):
    assert opened(content).table.texts("text") == LINES


@pytest.mark.parametrize(
    "text",
    [
        PROSE,
        textwrap.fill(PROSE, 72),
        "".join(f"{a.upper()}:\n{b} {a},\n{a}.\n\n" for a, b in pairwise(LINES)),
        "".join(f"def {word}():\n    return 1\n" for word in LINES),
    ],
    ids=["one line", "wrapped", "a play", "code"],
)
def test_running_text_is_one_stream_and_its_end_is_held_out(text):
    dataset = opened(text)
    assert not dataset.task.lines and "".join(dataset.table.texts("text")) == text
    in_order = np.concatenate(list(dataset.splits.values()))
    assert in_order.tolist() == list(range(len(dataset.table)))
    assert len(dataset.splits["test"]) == pytest.approx(len(in_order) / 10, abs=1)


def test_data_lines_overrules_the_guess():
    assert opened(textwrap.fill(PROSE, 72), data__lines=True).task.lines
    assert not opened(LIST, data__lines=False).task.lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_only_the_start_of_a_long_text_is_used(encoding):
    dataset = opened((LIST * 20).encode(encoding), data__max_characters=len(LIST))
    assert dataset.table.texts("text") == LINES
    assert "raise data.max_characters" in dataset.table.notes[-1]


def test_a_column_standard_input_and_a_list_give_the_same_model(monkeypatch):
    Path("list.txt").write_text(LIST, "utf-8")
    write_rows(Path("table.csv"), [{"id": n, "name": name} for n, name in enumerate(LINES)])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(LIST.encode())))
    sources = ["list.txt"], ["table.csv", "--target", "name"], ["-", "--save", "piped.run.json"]
    reports = [stepgrad("train", *source, *UNTRAINED).json for source in sources]
    reports.append(load(LINES, settings={"data.task": "next-token", "train.epochs": 0}).report())
    reports.append(load("piped.run.json").report())
    assert len({(report["fingerprint"], report["test"]["loss"]) for report in reports}) == 1


def test_show_writes_the_guess_out():
    Path("list.txt").write_text(LIST, "utf-8")
    Path("mine.toml").write_text(stepgrad("show", "list.txt", *TASK).out, "utf-8")
    guessed, written = load("list.txt", settings={"data.task": "next-token"}), load("mine.toml")
    assert written.seek(3).value("fingerprint") == guessed.seek(3).value("fingerprint")


def test_one_key_of_a_guessed_layer_can_be_set():
    trainer = load(LINES, settings={"data.task": "next-token", "model.encoder.3.heads": 2})
    assert trainer.problem.scenario.model.encoder[2].heads == 2
    trainer = load(LINES, settings={"data.task": "next-token"})
    trainer.do("set model.encoder.1.size 8")
    kinds = [layer.kind for layer in trainer.problem.scenario.model.encoder]
    assert kinds == ["embedding", "position", "transformer"] and trainer.value("parameters") < 2000


def test_a_longer_text_gets_a_larger_model_and_fewer_epochs():
    def guess(count):
        problem = load(words(1000) * count, settings={"data.task": "next-token"}).problem
        return problem.scenario.model.encoder[0].size, problem.scenario.train.epochs

    (narrow, many), (wide, few) = guess(1), guess(40)
    assert narrow < wide and many > few


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (b"", [], "text.txt is empty"),
        (b" \n\t\n", [], "text.txt is empty"),
        (np.random.default_rng(0).bytes(5000), [], "text.txt is a binary file"),
        (bytes(5000), [], "text.txt is a binary file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", [], "text.txt is a binary file"),
        (b"%PDF-1.7\n", [], "is a PDF file"),
        (LIST.encode(), ["data.context=4"], "line 1: with its start, this line takes"),
        (PROSE.encode(), ["data.context=100000"], "data.context"),
        (PROSE.encode() * 99, ["data.context=4096", "train.batch=64"], "values in a batch"),
        (LIST.encode(), ["features.1.max_features=60000"], "50000"),
        (LIST.encode(), ["features.1.min_count=9999"], "no token is as common"),
        (LIST.encode(), ["data.weight=w"], "a text has no labels or columns"),
        (LIST.encode(), ["train.loss=hinge"], "Use cross-entropy"),
        (LIST.encode(), ["model.kind=neighbors"], "neighbours"),
    ],
    ids=range(14),
)
def test_bad_input_gets_a_clear_message(content, settings, message):
    Path("text.txt").write_bytes(content)
    ran = stepgrad("train", "text.txt", *TASK, *(word for s in settings for word in ("--set", s)))
    assert ran.status == 2 and message in ran.err, ran


def test_a_task_must_suit_its_data():
    with pytest.raises(UserError, match="is a table, and next-token learns from a text"):
        load("moons", settings={"data.task": "next-token"})
    with pytest.raises(UserError, match="is a text with no labels"):
        load("reverse", settings={"data.task": "classify"})
    with pytest.raises(UserError, match="name the column that holds the text"):
        load([{"a": "x", "b": "y"}], settings={"data.task": "next-token"})
    Path("list.txt").write_text(LIST, "utf-8")
    assert "--task next-token" in stepgrad("train", "list.txt").err
