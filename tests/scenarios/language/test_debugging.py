"""A language model in the debugger, on the command line and in a run file."""

import math
from pathlib import Path

import numpy as np
import pytest
from languages import MODELS, model_of, words
from sample_commands import QUESTIONS, ROW_EDITS
from setups import bits, stepgrad
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import UserError, cross_validate, load, load_model, sweep

LINES = words()
PLAIN = {"train__optimizer": "sgd", "train__rate": 0.01}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("kind", MODELS)
def test_every_command_and_pane_works_or_says_why_not(kind):
    stream = {"data__lines": False, "data__context": 6} if kind in ("lstm", "window") else {}
    trainer, answered = model_of(LINES, kind, train__epochs=1, **stream).seek(2), set()
    for command in ["step 3", "try ka", "try", "break mistake", *QUESTIONS, *ROW_EDITS]:
        try:
            trainer.do(command)
            answered.add(command)
        except UserError as error:
            assert len(str(error).split()) > 4
    assert {
        "why 2",
        "influence 3",
        "generate",
        "list 3",
        "sort loss",
        "doctor",
        "drop 4",
    } <= answered
    for typed in ("try", "try ka"):
        trainer.do(typed)
        able = [name for name, pane in PANES.items() if pane.applies(trainer.debugger.learner)]
        shown = {name for name in able if finish(as_work(PANES[name].content(trainer.debugger)))}
        assert {"loss", "examples", "why", "influence", "graph", "weights", "stages"} <= shown


@pytest.mark.parametrize("kind", ["bigram", "lstm", "transformer"])
def test_influence_shares_out_the_change_in_a_texts_log_probability(kind):
    trainer = model_of(LINES, kind, **PLAIN)
    before, after = (-5 * trainer.seek(step).value("loss of kalo") for step in (0, 14))
    found = trainer.influence("kalo")
    assert (found.start, found.end) == pytest.approx((before, after))
    assert sum(found.parts.values()) + found.rest == pytest.approx(after - before)
    assert abs(found.rest) < 0.02 * sum(map(abs, found.parts.values()))


def test_influence_finds_the_line_that_taught_an_odd_text():
    trainer = model_of([*LINES, "xyzzy"], data__validation=0, data__test=0).train()
    assert next(iter(trainer.influence("xyzz").parts)) == len(LINES) + 1


def test_only_lines_with_a_token_push_its_row_of_a_bigram_table():
    trainer = model_of([*LINES, "xa", "axo"], "bigram", data__validation=0, data__test=0, **PLAIN)
    lines = trainer.train().do("blame x->a").splitlines()[1:]
    assert [line.split()[-1] for line in lines if "example" in line] == ["xa", "axo"]


def test_why_explains_the_hardest_token():
    trainer = model_of(
        [*LINES, "kakk"], "bigram", data__validation=0, data__test=0, train__rate=0.3
    )
    found = trainer.train().explain(len(LINES) + 1)
    assert found.following in "k⏎" and len(found.token_parts) >= 4 and found.prediction in "ao"
    assert trainer.explain("kak").prediction == found.prediction


def test_a_breakpoint_stops_at_the_first_step_that_meets_it():
    trainer = model_of(LINES, "bigram")
    trainer.do("break validation.perplexity < 5")
    trainer.do("continue")
    step = trainer.step
    assert trainer.value("validation.loss") < math.log(5)
    assert trainer.seek(step - 1).value("validation.loss") >= math.log(5)


@pytest.mark.parametrize("lines", [True, False])
def test_a_saved_model_writes_and_predicts_without_its_text(lines):
    Path("text.txt").write_text("\n".join(LINES))
    trainer = model_of("text.txt", data__lines=lines).train()
    trainer.save("my.run.json")
    assert bits(load("my.run.json")) == bits(trainer)
    assert stepgrad("replay", "my.run.json", "--check").status == 0
    rows = stepgrad("export", "my.run.json", "--predictions").rows
    assert float(rows[0]["loss"]) == pytest.approx(trainer.value("loss 1"), rel=1e-5)
    Path("text.txt").unlink()

    expected = trainer.generate("ka", count=3, length=9, temperature=0.7, seed=5)
    options = ["--prompt=ka", "--count=3", "--length=9", "--temperature=0.7", "--seed=5"]
    assert stepgrad("generate", "my.run.json", *options, "--json").json == expected
    assert load_model("my.run.json").generate("ka", 3, 9, 0.7, 5) == expected
    assert stepgrad("generate", "my.run.json").out == trainer.do("generate") + "\n"

    Path("starts.txt").write_text("k\nkal\n")
    rows = stepgrad("predict", "my.run.json", "starts.txt", "--probabilities").rows
    assert [row["prediction"] for row in rows] == trainer.predict(["k", "kal"]).labels
    assert sum(float(v) for k, v in rows[0].items() if k.startswith("p(")) == pytest.approx(1, 1e-5)
    Path("starts.txt").write_text("k\nkaz\n")
    assert "line 2: the model does not know" in stepgrad("predict", "my.run.json", "starts.txt").err


def test_quotes_keep_a_prompts_spaces():
    trainer = model_of(["a b", "b a"], "bigram")
    assert all(line.startswith("a ") for line in trainer.do('generate "a "').splitlines())


def test_sweeps_rank_by_the_lowest_loss_and_folds_work():
    trainer = model_of(LINES, "bigram")
    found = sweep(trainer, {"train.rate": [0.001, 0.3]}, jobs=1)
    assert found.metric == "validation.loss" and found.ranking[0].settings == {"train.rate": 0.3}
    report = cross_validate(trainer, 2)
    assert len(report["folds"]) == 2 and report["test"]["loss"] < math.log(6)


def noise(count, length):
    random = np.random.default_rng(0)
    return "".join(random.choice(list("abcdefgh"), count * length))


@pytest.mark.parametrize(
    ("text", "kind", "settings", "expected"),
    [
        (words(200), "bigram", {"train__rate": 0.2}, []),
        (words(200), "rnn", {"train__rate": 1e-6}, ["rate"]),
        (words(200), "rnn", {"train__rate": 30}, ["rate"]),
        (words(200), "bigram", {"train__rate": 0.01, "train__epochs": 1}, ["underfitting"]),
        ([noise(100, 32)], "bigram", {}, ["no-skill"]),
        (
            [noise(30, 8)],
            "window",
            {"train__epochs": 60, "train__keep": "last", "data__context": 8, "model__hidden": [64]},
            ["overfitting"],
        ),
    ],
    ids=range(6),
)
def test_findings(text, kind, settings, expected):
    found = model_of(text, kind, **settings).train().findings()
    assert [each["kind"] for each in found] == expected
