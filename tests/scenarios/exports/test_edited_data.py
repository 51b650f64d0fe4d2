"""The corrected file holds the user's table as it was, but for the edits."""

import csv
import json
from pathlib import Path

import pytest
from setups import points, stepgrad, write_rows
from stepgrad.engine.errors import UserError
from stepgrad.scenarios import load

QUICK = {"model.hidden": [], "train.epochs": 1}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(name):
    with open(name, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def awkward():
    notes = ['say "hi", twice', "two\nlines", " padded ", "", "NA", "日本語", "1.50"]
    return [
        {"id": f"{n:04}", "y": ["no", "yes"][n % 2], "size": f"{n}.50", "note": notes[n % 7]}
        for n in range(40)
    ]


def opened(rows, **settings):
    write_rows(Path("d.csv"), rows)
    features = {"features": [{"kind": "number", "columns": ["size"]}]}
    return load("d.csv", "y", settings=QUICK | features | settings)


def test_only_the_edited_cells_differ():
    rows = awkward()
    rows[9]["y"] = ""  # A row with no target is no example, but it is the user's.
    trainer = opened(rows)
    for command in ("relabel 1 YES", "drop 2", "move 3 size=7", "add 8.5 -> no"):
        trainer.do(command)
    said = trainer.do("export")
    rows[0]["y"], rows[2]["size"] = "yes", "7"
    expected = [rows[0], *rows[2:], {"id": "", "y": "no", "size": "8.5", "note": ""}]
    assert read("d-edited.csv") == expected and list(read("d-edited.csv")[0]) == list(rows[0])
    assert "40 rows (1 row relabelled, 1 moved, 1 added, 1 dropped)" in said
    trainer.save("d.run.json")
    assert stepgrad("export", "d.run.json", "--data").rows == expected
    assert "not a" in stepgrad("export", "d.csv", "--data").err


def test_a_formula_is_guarded_in_csv_and_kept_in_json_lines():
    rows = awkward()
    rows[0]["note"] = "=1+1"
    trainer = opened(rows)
    assert "1 cell that a spreadsheet" in trainer.do("export a.csv")
    assert read("a.csv")[0]["note"] == "'=1+1"
    trainer.do("export a.jsonl")
    assert [json.loads(line) for line in Path("a.jsonl").read_text("utf-8").splitlines()] == rows


def test_the_source_is_never_replaced_and_another_file_only_when_asked():
    trainer = opened(awkward())
    source = Path("d.csv").read_bytes()
    Path("link.csv").symlink_to("d.csv")
    Path("hard.csv").hardlink_to("d.csv")
    for name in ("d.csv", "./d.csv", "link.csv", "hard.csv"):
        with pytest.raises(UserError, match="never changed"):
            trainer.export_data(name, replace=True)
    assert Path("d.csv").read_bytes() == source
    Path("mine.csv").write_text("mine")
    with pytest.raises(UserError, match="exists"):
        trainer.do("export mine.csv")
    trainer.export_data("mine.csv", replace=True)
    trainer.do("drop 1")
    trainer.do("export mine.csv")  # What it wrote itself, it may write again.
    assert len(read("mine.csv")) == 39


@pytest.mark.parametrize(
    ("cell", "written"), [("{},5", "12,25"), ("${}.50", "$12.25"), ("{}.5 kg", "12.25 kg")]
)
def test_a_new_number_is_written_as_its_column_is(cell, written):
    rows = [{"size": cell.format(n), "y": cell.format(2 * n)} for n in range(40)]
    trainer = opened(rows, **{"data.task": "regress", "data.spelling": "auto"})
    trainer.do(f"relabel 1 {written}")
    trainer.do("move 2 size=12.25")
    trainer.do("export a.csv")
    assert read("a.csv")[0]["y"] == read("a.csv")[1]["size"] == written
    assert trainer.debugger.dataset.labels[0] == 12.25


def test_lists_and_row_names_come_back_as_they_were():
    lines = [f'"r{n}" "[{n}, 1.0]" "{"ab"[n % 2]}"' for n in range(30)]
    Path("d.txt").write_text("\n".join(['"v" "y"', *lines]).replace('" "', '"\t"'))
    trainer = load("d.txt", "y", settings=QUICK)
    assert "v_1" in trainer.debugger.dataset.table.columns
    trainer.do("relabel 1 b")
    trainer.do("export a.csv")
    assert [list(row.values()) for row in read("a.csv")[:2]] == [
        ["r0", "[0, 1.0]", "b"],
        ["r1", "[1, 1.0]", "b"],
    ]


def test_the_edits_can_be_exported_after_the_file_has_gone():
    trainer = opened(awkward())
    trainer.do("drop 1")
    Path("d.csv").unlink()
    trainer.do("export a.csv")
    assert read("a.csv") == awkward()[1:]


def test_a_test_file_is_exported_by_itself():
    write_rows(Path("t.csv"), [row | {"extra": "kept"} for row in awkward()[:10]])
    trainer = opened(awkward(), **{"data.test_file": "t.csv"})
    trainer.do("drop 41")
    trainer.do("add 3 -> no")
    assert "`export test`" in trainer.do("export a.csv")
    assert len(read("a.csv")) == 41
    trainer.do("export test b.csv")
    assert read("b.csv") == read("t.csv")[1:]
    with pytest.raises(UserError, match="no file of their own"):
        trainer.do("export validation c.csv")


def test_rows_from_python():
    rows = points(30)
    trainer = load(rows, "y", settings=QUICK)
    trainer.do("move 1 x1=0.5")
    trainer.export_data("a.csv")
    rows[0]["x1"] = 0.5
    assert [{name: float(cell) for name, cell in row.items()} for row in read("a.csv")] == rows
