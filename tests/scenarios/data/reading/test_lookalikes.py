"""Files that could be taken for something else: words for labels, or times for libsvm lines."""

from datetime import timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from setups import stepgrad
from stepgrad.scenarios import UserError, load
from stepgrad.scenarios.data.reading.files import read_table


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(lines, name="data.txt"):
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


def predicted(lines, name="new.txt"):
    ran = stepgrad("predict", "run", saved(lines, name))
    assert ran.status == 0, ran.err
    return ran


def save_stars(form, **settings):
    rows = [("good" if n % 5 > 2 else "bad", f"{n % 5} stars for film {n}") for n in range(60)]
    load(saved(form.format(*row) for row in rows), "label", settings=settings).train().save("run")


@pytest.mark.parametrize("settings", [{}, {"data.columns": ["label", "text"]}])
@pytest.mark.parametrize(
    "texts",
    [["4 stars for it", "1 stars for it"], ["not so fine", "so fine"] * 10, ["4 stars"] * 3],
)
def test_a_first_word_that_is_no_class_stays_in_the_text(texts, settings):
    save_stars("{} {}", **settings)
    ran = predicted(texts)
    assert [row["text"] for row in ran.rows] == texts and "its label" not in ran.err


def test_a_class_is_split_off_with_a_note_whose_cure_works():
    save_stars("{} {}")
    lines = ["good 4 stars"] * 5 + ["bad 1 stars", "3 stars"]
    ran = predicted(lines)
    assert [row["text"] for row in ran.rows] == ["4 stars"] * 5 + ["1 stars", "3 stars"]
    assert "'good', is taken for its label" in ran.err and "first line that says text" in ran.err
    assert [row["text"] for row in predicted(["text", *lines]).rows] == lines


@pytest.mark.parametrize("column", ["time", "x1"])
def test_a_column_of_clock_times_is_not_libsvm(column):
    rows = (f"{n % 24:02}:{n % 60:02},{n % 24 * 60 + n % 60}" for n in range(0, 700, 7))
    load(saved([f"{column},y", *rows]), "y").train().save("run")
    ran = predicted([column, "10:30", "11:45"], "new.csv")
    assert [row[column] for row in ran.rows] == ["10:30", "11:45"]


@pytest.mark.parametrize("gap", [" ", "|", "  "])
@pytest.mark.parametrize("digits", [1, 3])
def test_decimal_commas_are_not_separators(gap, digits):
    x = np.random.default_rng(0).uniform(100, 900, (40, 3)).round(digits)
    lines = [gap.join(map(str, row)).replace(".", ",") for row in x]
    settings = {"data.decimal": ","}
    trainer = load(saved(lines), "last", settings=settings)
    table = trainer.debugger.dataset.table
    assert np.array_equal(np.transpose([table.numbers(name) for name in table.columns]), x)
    assert not any("may part cells" in note for note in trainer.report()["notes"])
    # Without the target, commas would cut these rows into as many cells as training had.
    new = saved((line.rsplit(gap, 1)[0] for line in lines), "new.txt")
    assert trainer.predict(new).labels == trainer.predict(x[:, :2]).labels


def test_commas_that_could_be_either_are_named_with_the_other_reading():
    path = Path(saved(f"{n},5 {'ab'[n % 2]}" for n in range(20)))
    assert "'data.separator=space'" in read_table(path, target="last", wanted=["last"]).notes[1]
    assert read_table(path, target="last", separator="space").texts("column 1")[0] == "0,5"
    path = Path(saved(f"{'ab'[n % 2]},Model {n}" for n in range(20)))
    table = read_table(path, target="1", wanted=["1"])
    assert table.texts("column 2")[0] == "Model 0" and len(table.notes) == 2


def tagged(labels):
    return saved(["x,y", *(f'{n % 7},"{label}"' for n, label in enumerate(labels * 10))], "d.csv")


@pytest.mark.parametrize("joiner", ["|", ";", ", "])
def test_several_labels_in_a_cell_are_refused_unless_asked_for(joiner):
    file = tagged(["a", "b", f"a{joiner}b", f"b{joiner}a"])
    with pytest.raises(UserError, match=r"line 4.*several labels.*data\.raw=true"):
        load(file, "y").train()
    for settings in ({"data.raw": True}, {"features": [{"kind": "number", "columns": ["x"]}]}):
        assert len(load(file, "y", settings=settings).report()["classes"]) == 4


@pytest.mark.parametrize(
    ("labels", "noted"),
    [(["a", "b", "a|b"], True), (["a|b", "b|a"], True), (["Ely, UK", "Rye, UK"], False)],
)
def test_what_may_be_several_labels_is_noted(labels, noted):
    notes = load(tagged(labels), "y").report()["notes"]
    assert any("several labels" in note for note in notes) == noted


def test_a_duration_is_its_text_for_a_text_template_and_seconds_for_a_guess():
    book = openpyxl.Workbook()
    book.active.append(["t", "y"])
    for n in range(60):
        book.active.append([timedelta(hours=n % 3, minutes=30), n % 3 + n / 1000])
    book.save("d.xlsx")
    settings = {"features": [{"kind": "category", "columns": ["t"]}]}
    names = load("d.xlsx", "y", settings=settings).debugger.dataset.pipeline.names
    assert any("1:30:00" in name for name in names)
    trainer = load("d.xlsx", "y").train()
    assert trainer.predict("1:30:00").labels == trainer.predict({"t": timedelta(hours=1.5)}).labels
