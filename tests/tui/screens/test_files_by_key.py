"""The UI asks before it reads a file outside a scenario's folder, or replaces someone's work."""

from pathlib import Path

import pytest
from driving import trainer
from stepgrad.scenarios import load
from stepgrad.scenarios.runs.autosave import Autosave

PLAIN = """format = 1
data = { generator = "gaussians" }
features = [{ kind = "number", columns = ["x1", "x2"] }]
"""
READER = """data = { rows = [{ t = "a", y = 0 }, { t = "b", y = 1 }], target = "y" }
features = [{ kind = "lexicon", column = "t", lexicon = "../private.txt" }]
"""
SCENE = f"[scenes.warmup]\n{READER}"
SCRIPT = '[[script]]\ndo = ["load warmup", "load first"]\nsay = "Hand it in."\n'


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    Path("homework").mkdir()
    Path("private.txt").write_text("decoyword\n")


def scenario(text):
    Path("homework/s.toml").write_text(text)
    return "homework/s.toml"


def asks_about(ui, name):
    """The whole path, though it may be wrapped."""
    said = "".join(line.partition("┃ ")[2].rpartition("┃")[0].strip() for line in ui.lines)
    return "yes or no" in ui.text and str(Path(name).resolve()) in said


@pytest.mark.parametrize("keys", [["]"], [":", *"load warmup", "enter"]], ids=["stop", "load"])
def test_a_no_reads_nothing(keys):
    with trainer(scenario(PLAIN + SCRIPT + SCENE)) as ui:
        ui.press(*keys)
        assert asks_about(ui, "private.txt")
        ui.press(*"no", "enter")
        ui.press("n", "w", "enter")
    assert "decoyword" not in Path("s.run.json").read_text()


def test_keys_typed_ahead_do_not_answer_and_are_kept():
    with trainer(scenario(PLAIN + SCRIPT + SCENE)) as ui:
        ui.press("]", "down", ":", *"next 3", "enter")
        for keys in (["y", "enter"], ["enter"], [":", *"why", "enter"]):
            ui.press(*keys)
            assert asks_about(ui, "private.txt")
        assert "step 3 " in ui.press(*"yes", "enter")


def test_a_yes_is_remembered_and_the_file_is_named_from_then_on():
    name = scenario(PLAIN + SCRIPT + SCENE)
    with trainer(name) as ui:
        ui.press("]")
        assert "Hand it in." in ui.press(*"yes", "enter") and "private.txt" in ui.message
    with trainer(name, replay=True) as ui:
        assert not ui.app.controller.dialog
        for key in "n4:":
            assert "private.txt" in ui.press(key)


def test_opening_asks_too():
    name = scenario(f"format = 1\n{READER}")
    with trainer(name) as ui:
        assert asks_about(ui, "private.txt")
        ui.press("escape")
        assert "private.txt" in ui.app.controller.failure
    with trainer(name) as ui:
        assert "step 1 " in ui.press(*"yes", "enter", "n")


def test_a_run_from_the_picker_asks_when_its_scene_is_loaded():
    Autosave().write(load(scenario(PLAIN + SCENE)))
    with trainer() as ui:
        ui.press(*"recent runs", "enter")
        ui.do("load warmup")
        assert asks_about(ui, "private.txt")
        ui.press("q")
        assert ui.app.return_code == 0


def test_a_path_typed_at_the_prompt_needs_no_yes():
    name = scenario("format = 1\n" + READER.replace("../private.txt", "vader"))
    with trainer(name) as ui:
        ui.do("template add lexicon column=t lexicon=../private.txt")
        assert ui.status.runs == 2 and "private.txt" in ui.text and not ui.app.controller.dialog


@pytest.mark.parametrize("command", ["save", "record", "screenshot"])
def test_a_file_that_was_changed_meanwhile_is_replaced_only_after_a_yes(command):
    with trainer("xor") as ui:
        for _ in range(2):
            ui.do("next", f"{command} out")
            ui.until(lambda: "Wrote" in ui.text)
        load("and").save("other.run.json")
        theirs = Path("other.run.json").replace("out").read_bytes()
        assert "Replace it?" in ui.do(f"{command} out")
        ui.press("n")
        assert Path("out").read_bytes() == theirs
        ui.do(f"{command} out")
        ui.press("y")
        ui.until(lambda: "Wrote" in ui.text)
    assert Path("out").read_bytes() != theirs


def test_a_q_typed_ahead_of_the_question_quits_and_reads_nothing():
    with trainer(scenario(PLAIN + SCRIPT + SCENE)) as ui:
        ui.press("n", "]", "q")
        assert ui.app.return_code == 0
    assert not any(b"decoyword" in path.read_bytes() for path in Path("state").rglob("*.json"))
