"""What the changes pane is told about the run that it compares with."""

from pathlib import Path

from stepgrad.engine.debugger.work import finish
from stepgrad.engine.views.runs import changes
from stepgrad.scenarios import load


def test_it_gives_the_reason_when_the_other_runs_data_has_changed():
    rows = "x,y\n" + "".join(f"{n},{n % 2}\n" for n in range(40))
    Path("d.csv").write_text(rows)
    load("d.csv", "y").seek(3).save("d.run.json")
    Path("d.csv").write_text(f"{rows}41,1\n")
    trainer = load("d.run.json", settings={"data.file": "d.csv"})
    shown = finish(changes.content(trainer.debugger))
    assert "d.csv" in shown.fault and shown.counts is None
    trainer.do("set train.seed 1")
    assert not finish(changes.content(trainer.debugger)).fault


def test_the_templates_after_one_that_was_taken_out_are_not_listed():
    rows = [{"a": n, "b": n * 7 % 5, "c": "xy"[n % 2], "y": n % 3} for n in range(30)]
    features = [
        {"kind": "log", "columns": ["a"]},
        {"kind": "number", "columns": ["a", "b"]},
        {"kind": "category", "columns": ["c"]},
    ]
    trainer = load(rows, "y", settings={"features": features})
    fewer = '[{kind="number", columns=["b"]}, {kind="category", columns=["c"]}]'
    trainer.do(f"set features={fewer} train.seed=4")
    assert finish(changes.content(trainer.debugger)).settings == [
        ("train.seed", "0", "4"),
        ("features.1", "log", "none"),
        ("features.1.columns", "[a, b]", "[b]"),
    ]
