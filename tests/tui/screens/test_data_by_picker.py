"""The picker browses for a file, and lists its columns to choose the target from."""

import gzip
import os
import re
from pathlib import Path

import pytest
from driving import trainer
from stepgrad.scenarios import load
from stepgrad.scenarios.data import preview
from textual.events import Paste

ROWS = "".join(f"{n},{'ab'[n % 2]},{n * 1.5}\n" for n in range(12))
TABLE = f"size,kind,price\n{ROWS}"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (tmp_path / "work/data").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    Path("data/shop.csv").write_text(TABLE)


def opened(ui):
    ui.do("print data.target")
    return ui.status.name, ui.message.split()[-1].strip('"')


def test_browsing_to_a_file_and_choosing_its_target():
    with trainer() as ui:
        assert "data/" in ui.press(*"browse", "enter")
        assert "shop.csv" in ui.press("down", "enter")
        screen = ui.press("down", "enter")
        assert "3 columns, 12 rows" in screen and re.search("kind +a, b, a", screen)
        assert "predict a number" in screen and "data/shop.csv --target price" in screen
        assert "a (6), b (6)" in ui.press("up")
        ui.press("enter")
        assert opened(ui) == ("shop", "kind")


def test_the_whole_way_can_be_typed_ahead():
    with trainer("xor") as ui:
        ui.press("ctrl+o", "ctrl+o", *"da", "tab", *"sh", "enter", *"kind", "enter")
        assert opened(ui) == ("shop", "kind")


def test_escape_goes_back_one_screen_at_a_time():
    with trainer("xor") as ui:
        ui.press("ctrl+o", "ctrl+o", Paste(os.path.abspath("data/shop.csv")), "enter")
        for sign in "work/data ", "lessons and scenarios", "step 0 ":
            assert sign in ui.press("escape")


@pytest.mark.parametrize(
    ("name", "content", "sign"),
    [
        ("t.csv", f"size,label,price\n{ROWS}".encode(), "--target label"),
        ("t.csv", ROWS.encode(), "--target 3"),
        ("t.csv", b"text,mood\ngood day,up\nbad day,down\nfine day,up\n", "--target mood"),
        ("t.gz", gzip.compress(TABLE.encode()), "--target price"),
        ("xor", TABLE.encode(), "--target price"),
    ],
    ids=["a usual name", "no header", "only words", "packed", "a scenario's name"],
)
def test_the_likeliest_target_is_offered_and_opens(name, content, sign):
    Path(name).write_bytes(content)
    with trainer() as ui:
        assert sign in ui.press("ctrl+o", *name, "enter")
        assert re.search(r"examples +\d+", ui.press("enter")) and not ui.app.controller.dialog


def test_a_scenario_and_a_run_open_with_no_target():
    Path("mine.toml").write_text(
        'format = 1\ndata = { generator = "gaussians" }\n'
        'features = [{ kind = "number", columns = ["x1", "x2"] }]\n'
    )
    load("and").seek(5).save("kept")
    with trainer() as ui:
        assert ui.press("ctrl+o", *"mine", "enter").startswith(" mine ")
        assert "step 5 " in ui.press("ctrl+o", "ctrl+o", *"kept", "enter")


def test_a_text_needs_no_target():
    Path("poem.txt").write_text("the cat sat on the mat\nand then it slept\n" * 20)
    with trainer() as ui:
        assert "--task next-token" in ui.press("ctrl+o", *"poem", "enter", "end")
        ui.press("enter")
        assert "next-token" in ui.do("print data.task")


def test_a_folder_of_classes():
    for label in "good", "bad":
        Path("data", label).mkdir()
        for n in range(6):
            Path("data", label, f"{n}.txt").write_text(f"very {label} thing {n}")
    with trainer() as ui:
        assert "--target label" in ui.press("ctrl+o", *"data/", "end", "enter")
        ui.press("enter")
        assert opened(ui) == ("data", "label")


def test_what_cannot_be_read_says_why_and_another_choice_can_be_made():
    Path("paper.pdf").write_bytes(b"%PDF-1.4")
    Path("flat.csv").write_text("a,b\n" + "".join(f"{n % 2},same\n" for n in range(12)))
    with trainer() as ui:
        assert "cannot be listed" in ui.press("ctrl+o", *"nowhere/", "enter")
        assert "is a PDF file" in ui.press("ctrl+u", *"paper", "enter")
        assert "nothing to predict" in ui.press("escape", *"flat", "enter")
        screen = ui.press("enter")
        assert "could not be opened" in screen and "only 'same'" in screen
        assert "could not be opened" not in ui.press("up")


def test_names_and_values_stay_text():
    Path("[b]odd.csv").write_text("[/s],word[great]\x07\n" + "[red]x,[/]\n[u]y,$lit\n" * 3)
    with trainer(size=(120, 30)) as ui:
        assert "┃ [b]odd.csv" in ui.press("ctrl+o")
        screen = ui.press(*"odd", "enter")
        for text in "of [b]odd.csv", "[/s]", "word[great]\ufffd", "[red]x, [u]y", "[/] (3)":
            assert text in screen


def test_a_large_folder_is_listed_in_part_and_hidden_files_on_request():
    for n in range(320):
        Path(f"f{n:03}").touch()
    Path(".hidden").touch()
    with trainer() as ui:
        assert "and 21 more" in ui.press("ctrl+o") and ".hidden" not in ui.text
        assert "┃ f319" in ui.press(*"319")
        assert "┃ .hidden" in ui.press("ctrl+u", ".")


def test_only_the_start_of_a_long_file_is_read_if_its_format_allows(monkeypatch):
    monkeypatch.setattr(preview, "START", 60)
    seen = preview.Preview(Path("data/shop.csv"))
    assert seen.names == ["size", "kind", "price"] and seen.rows is None
    assert seen.column("size").rows == TABLE[:60].count("\n") - 1
    Path("t.json").write_text("[" + ",\n".join(f'{{"x": {n}, "y": 1}}' for n in range(12)) + "]")
    assert preview.Preview(Path("t.json")).rows == 12
