"""What is merged, cut or reinterpreted has a note, and the note's setting undoes it."""

import random
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from stepgrad.engine.errors import UserError
from stepgrad.scenarios import load

FAULTS = Path(__file__).parents[3] / "support" / "samples"


def notes(trainer):
    return " ".join(trainer.report()["notes"])


def features(trainer):
    return trainer.debugger.dataset.pipeline.names


def colours(*strays):
    random_ = random.Random(0)
    cells = [*strays, *["red", "blue"] * 30]
    return {"colour": cells, "y": [random_.gauss(5 * ("b" in cell), 1) for cell in cells]}


ALL_ROWS = {"data.test": 0, "data.validation": 0}


@pytest.mark.parametrize("stray", ["red.", "ｒｅｄ", "Red", "red。", "re\u200bd"])
def test_a_stray_spelling_is_no_new_category(stray):
    trainer = load(colours(stray), "y", settings=ALL_ROWS).train()
    assert features(trainer) == ["colour=blue", "colour=red"]
    assert f"{stray!r} is read as 'red'" in notes(trainer) and "data.spelling" in notes(trainer)
    exact = load(colours(stray), "y", settings=ALL_ROWS | {"data.spelling": "exact"})
    assert len(features(exact)) == 3
    clean = load(colours(), "y").train()
    assert clean.predict(stray).labels == clean.predict("red").labels


def test_case_is_kept_where_the_target_tells_it_apart_and_only_there():
    file = str(FAULTS / "category-case-merged/d.csv")
    trainer = load(file, "y").train()
    assert len(features(trainer)) == 4 and trainer.report()["test"]["r2"] > 0.97
    assert "are two categories" in notes(trainer)
    assert (
        trainer.predict("m.").labels == trainer.predict("m").labels != trainer.predict("M").labels
    )
    assert len(features(load(file, "y", settings={"data.spelling": "loose"}))) == 2
    assert len(features(load(colours(*["Red", "blue", "RED"] * 15), "y"))) == 2


def test_codes_that_differ_only_in_their_zeros_are_kept_apart_by_the_target():
    codes = ["01", "001", "02", "002"] * 20
    rows = {
        "code": codes,
        "x": np.cos(range(80)),
        "y": [len(c) + np.sin(n) / 9 for n, c in enumerate(codes)],
    }
    assert sum("code=" in name for name in features(load(rows, "y"))) == 4


def test_a_stored_scenario_merges_case_alone_and_says_so(tmp_path):
    columns = colours("Red", "red.")
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    scenario = {"format": 1, "data": {"rows": rows, "target": "y"}}
    scenario["features"] = [{"kind": "category", "columns": ["colour"]}]
    (tmp_path / "s.toml").write_text(tomli_w.dumps(scenario))
    trainer = load(tmp_path / "s.toml")
    assert features(trainer) == ["colour=blue", "colour=red", "colour=red."]
    assert "'Red' is read as 'red'" in notes(trainer) and "'red.' are two" in notes(trainer)


def labelled(labels, centres):
    random_ = random.Random(1)
    x = [random_.gauss(centre, 1) for centre in centres * 20]
    return {"x": x, "y": labels * 20}


@pytest.mark.parametrize(
    ("labels", "centres", "classes"),
    [
        (["a", "A", "b", "B"], [0, 3, 6, 9], 4),
        (["a", "A", "b", "B"], [0, 0, 6, 6], 2),
        (["AA", "Aa", "aa"], [0, 0, 0], 3),
        (["Polish", "polish", "other"], [0, 3, 6], 3),
        (["spam", "Spam", "ham"], [0, 0, 6], 2),
        (["spam", "Spam", "ham", "Ham"], [0, 3, 6, 9], 2),
        (["y", "Y", "n", "N"], [0, 3, 6, 9], 2),
    ],
)
def test_labels_that_differ_in_case(labels, centres, classes):
    rows = labelled(labels, centres)
    report = load(rows, "y").report()
    assert len(report["classes"]) == classes and "data.spelling" in " ".join(report["notes"])
    exact = load(rows, "y", settings={"data.spelling": "exact"}).report()
    assert sorted(exact["classes"]) == sorted(labels)


def test_a_label_with_a_stray_full_stop_is_no_new_class():
    rows = labelled(["ham", "spam"], [0, 4])
    rows["y"][:2] = "ham.", "ｓｐａｍ"
    assert load(rows, "y").report()["classes"] == ["ham", "spam"]


@pytest.mark.parametrize(
    ("file", "mark", "least"), [("dot", "'.'", 0.85), ("less", "'<0.6'", 0.97)]
)
def test_marks_among_numbers(file, mark, least):
    file = str(FAULTS / f"numbers-with-marks-become-categories/{file}.csv")
    trainer = load(file, "y", search=False).train()
    assert "lead" in features(trainer) and trainer.report()["test"]["r2"] > least
    assert mark in notes(trainer) and "data.spelling" in notes(trainer)
    assert mark in trainer.predict({"lead": mark.strip("'"), "x": 0}).notes[0]
    settings = {"data.spelling": "exact", "features": [{"kind": "number", "columns": ["lead"]}]}
    with pytest.raises(UserError, match="is not a number"):
        load(file, "y", settings=settings)


def test_tokens_past_max_length():
    rows = {"text": ["a b c d e f", "a b", "looooong words", "c d e f"], "y": [0, 1, 0, 1]}
    off = {"kind": "words", "column": "text", "enabled": False}
    settings = {"features": [off, {"kind": "tokens", "column": "text", "max_length": 3}]}
    settings["model.encoder"] = [{"kind": "embedding", "size": 2}, {"kind": "pool"}]
    trainer = load(rows, "y", settings=settings)
    assert "2 texts in text" in notes(trainer) and "features.2.max_length set to 6" in notes(
        trainer
    )
    assert "1 text in text" in trainer.predict("a b c d").notes[0]
    settings["features"][1]["max_length"] = 6
    assert "max_length" not in notes(load(rows, "y", settings=settings))


DAYS = [date(2023, 1, 1) + timedelta(n) for n in range(70)]
NUMBERED = {
    "days": [(day - date(1899, 12, 30)).days for day in DAYS],
    "yyyymmdd": [f"{day:%Y%m%d}" for day in DAYS],
}


def dated(cells, **keys):
    rows = {"day": cells, "y": [day.weekday() > 4 for day in DAYS]}
    return load(rows, "y", settings={"features": [{"kind": "date", "column": "day", **keys}]})


@pytest.mark.parametrize("numbers", NUMBERED)
def test_numbers_given_to_a_date_template(numbers):
    cells = NUMBERED[numbers]
    assert f'set features.1.numbers to "{numbers}"' in notes(dated(cells))
    trainer, written = dated(cells, numbers=numbers).train(), dated(DAYS).train()
    assert trainer.report()["fingerprint"] == written.report()["fingerprint"]
    assert "seconds" not in notes(trainer) + notes(dated(cells, numbers="seconds"))
    found = trainer.predict({"day": [cells[6], "2023-01-07", "7 Jan 2023"]})
    assert len(set(found.confidence.round(12))) == 1 and not found.notes
    with pytest.raises(UserError, match=r"row 2: '20231345' .* is not a date"):
        trainer.predict({"day": [cells[0], 20231345]})


def test_rare_categories_that_are_left_out():
    template = {"kind": "category", "columns": ["colour"], "min_count": 2}
    trainer = load(colours("pink", "teal"), "y", settings=ALL_ROWS | {"features": [template]})
    assert "colour: 2 values" in notes(trainer) and "features.1.min_count" in notes(trainer)
