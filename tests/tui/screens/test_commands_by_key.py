"""Every command, through real key presses."""

import re
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
import search_tables
from driving import trainer
from stepgrad.engine.debugger.commands import COMMANDS
from stepgrad.scenarios import load
from stepgrad.scenarios.runs import autosave
from stepgrad.tui.keys import KEYS

LONG = "train.epochs=100000000"

pytestmark = pytest.mark.usefixtures("scratch")


def fingerprint(ui):
    ui.do("print fingerprint")
    return ui.message.split()[-1]


def test_the_first_screen():
    with trainer("xor") as ui:
        assert re.search(r"step 0 .*paused", ui.lines[0])
        for title in ("loss", "boundary", "weights", "examples"):
            assert re.search(rf"[╭┏] {title} ", ui.text)


def test_moving_keys():
    with trainer("xor") as ui:
        for keys, step in [("nnn", 3), ("N", 2), ("e", 4), ("ee", 12), ("nE", 12), ("E", 8)]:
            assert f"step {step} " in ui.press(*keys).splitlines()[0]
        assert "step 700 " in ui.press("g", *"700", "enter")
        ui.do("next 20", "back 5", "epoch 2", "reverse-epoch 3")
        assert ui.status.step == 708
        assert fingerprint(ui) == load("xor").seek(708).value("fingerprint")
        ui.press("c")
        assert re.search(r"step 1200 .*done", ui.finish())
        assert "ends at step 1200" in ui.press("n")
        assert re.search(r"step 0 .*paused", ui.press("C"))


def test_play_pause_and_speed():
    with trainer("xor", LONG) as ui:
        ui.do("speed 20")
        assert "50/s" in ui.press("+")
        assert "10/s" in ui.press("-", "-")
        assert "running" in ui.press("space")
        ui.until(lambda: ui.status.step > 1)
        assert "running" in ui.press("4"), "changing the view does not stop it"
        assert "paused" in ui.press("space")
        step = ui.status.step
        ui.do("speed full", "play 300")
        ui.finish()
        assert ui.status.step == step + 300
        assert "paused" in ui.do("continue", "pause")


def test_a_key_interrupts_a_long_seek():
    with trainer("xor", LONG) as ui:
        ui.post(":", *"goto end", "enter")
        ui.wait(lambda: "any key interrupts" in ui.text and ui.status.step > 30_000)
        assert "was interrupted" in ui.press("x")
        assert 0 < ui.status.step < ui.status.end


def test_the_graph_view_shows_the_worked_example():
    with trainer("backprop") as ui:
        assert "features" in ui.press("s").splitlines()[1]
        assert "z[h1] = x · V = 1 × 0.5 + 2 × (-0.25) = 0" in ui.press("s")
        assert "0.534" not in ui.text, "nothing is shown before it is reached"
        assert "h2 = sigmoid(z) = sigmoid(1) = 0.731" in ui.press("s", "right")
        screen = ui.do("unit auto", "step 8")
        assert "-2.924 × 0.25 = -0.731" in screen and "nudge: -0.731 ✓" in screen
        rows = [re.sub(" +", " ", line) for line in ui.press("s", "D", "#").splitlines()]
        for expected in [
            "V to h1 0.5 -0.25 -0.731059 -1.462117",
            "V to h2 -1 1 0.287470 0.574939",
            "h = sigmoid(z) 0.5 0.731059",
            "w 2 -1 -0.731059 -1.068893",
            "score = h · w 0.268941",
            "loss = residual² 0.534447",
        ]:
            assert any(expected in row for row in rows), expected
        assert re.search(r"x1→h1 +0.5 − +0.1 × \(-0.731059\) = +0.573106", ui.press("s"))
        assert "step 1 " in ui.press("s")
        assert re.search(r"step 0 .*\n.*update", ui.press("S"))
        assert "backward 5/6" in ui.do("reverse-step 2")


def test_breakpoints():
    straight = load("xor")
    first = next(n for n in range(999) if straight.seek(n).value("train.loss") < 0.3)
    with trainer("xor") as ui:
        assert "every update" in ui.press("b", *"train.loss < 0.3", "enter")
        ui.press("c")
        assert "Breakpoint 1" in ui.finish()
        assert ui.status.step == first
        assert "◆" in ui.do("goto end").splitlines()[-3][:-20]
        ui.press("C")
        assert first <= ui.status.step < 1200
        assert "Removed 1" in ui.do("delete")


def test_why_try_print_and_select():
    with trainer("emails") as ui:
        ui.do("goto end", "select 3")
        assert "example 4" in ui.press("down", "enter")
        assert "example 9" in ui.do("why 9")
        assert "your input" in ui.press("t", *"ann@example.org"), "before Enter is pressed"
        assert "predicts email" in ui.text
        assert "your input" not in ui.press("escape")
        assert "train.rate = " in ui.press("p", *"train.rate", "enter")


def test_blame_jumps_to_the_update():
    with trainer("or") as ui:
        ui.do("next 30")
        assert "blame  x2→out" in ui.press("3", "right", "enter")
        assert "sum: the whole change" in ui.text
        ui.press("enter")
        step = ui.status.step
        before, after = (load("or").seek(n).value("x2") for n in (step, step + 1))
        assert step < 30 and after > before


def test_edits_and_runs():
    with trainer("xor") as ui:
        ui.do("next 100", "set train.rate 0.05")
        assert "rate 0.05" in ui.lines[0] and ui.status.runs == 1
        assert "+7.0000" in ui.press("3", "=", "7", "enter")
        kept = fingerprint(ui)
        ui.do("back 50", "set train.l2 0.1")
        assert "train.l2 0 → 0.1" in ui.press("6")
        assert "from run 1 to run 2" in ui.do("compare 1")
        ui.press("up", "enter")
        assert (ui.status.run, ui.status.step) == (1, 50)
        ui.do("goto 100")
        assert fingerprint(ui) == kept
        assert ui.do("run 2", "load and").startswith(" and ")


def test_the_settings_form():
    with trainer("circle") as ui:
        screen = ui.press("m", "3", "space", "2", "down", "right", *["down"] * 8, "right")
        assert "was 4" in screen and "new run" in screen
        assert "run 2/2  2-3-2-1 relu" in ui.press("enter")
        assert "data.noise = 0.1" in ui.do("print data.noise")
        ui.do("settings")
        assert "2-3-2-1" in ui.press("9", "escape")


@pytest.mark.parametrize(
    ("name", "offered", "left_out"),
    [
        ("xor", ["hidden layers", "learning rate", "loss"], ["neighbours"]),
        ("neighbors", ["neighbours", "distance"], ["hidden layers", "learning rate"]),
        ("expression", ["learning rate", "optimizer"], ["hidden layers", "activation", "loss"]),
    ],
)
def test_the_settings_form_offers_what_the_learner_reads(name, offered, left_out):
    with trainer(name) as ui:
        labels = re.findall(r"┃ (\S.{15})[◀ ] \S", ui.press("m"))
        labels = {label.strip() for label in labels}
        assert labels >= set(offered) and not labels & set(left_out)


def test_the_settings_form_adds_hidden_units_one_at_a_time():
    with trainer("xor", "model.hidden=[1]") as ui:
        assert "2-3-1 tanh" in ui.press("m", "right", "right", "enter")
        assert "2-8-1 tanh" in ui.press("m", "5", "right", "enter"), "the next after a typed number"


def test_templates_can_be_switched_added_and_measured():
    with trainer("xor-linear") as ui:
        ui.do("goto end")
        ui.press("5", "i", *"product terms=[x1*x2]", "enter")
        assert "x1*x2" in ui.text and ui.status.step == 400
        assert "0 broken" in ui.press("6") and "100.0%" in ui.text
        assert re.search(r"2 off", ui.do("view features", "template off 2"))
        ui.press("enter", "x")
        assert "without product" in ui.text
        assert "1 with" in ui.do("features x2", "features 1", "features x1*")
        assert "has x1*x2" in ui.press("enter")
        assert ui.do("ablate").count("without") > 2


def test_sorting_filtering_and_the_confusion_matrix():
    with trainer("moons") as ui:
        ui.do("next 30")
        assert "by loss ▼" in ui.press("4", "o")
        losses = [e.loss for e in ui.content("examples").examples]
        assert losses == sorted(losses, reverse=True)
        assert "by x1 ▲" in ui.do("sort x1")
        ui.do("filter mistakes")
        assert not any(e.right for e in ui.content("examples").examples)
        ui.do("focus confusion")
        count = ui.content("confusion").counts[0, 1]
        assert f"examples  {count} row" in ui.press("right", "enter")
        assert "/320 right" in ui.press("escape")


def test_editing_the_data():
    with trainer("moons", "data.noise=0.3") as ui:
        ui.do("next 30")
        assert "the worst groups" in ui.do("slices")
        ui.do("list", "relabel 1 upper", "drop 2", "move 4 0, 0", "add 1, 1 -> lower", "undo")
        ui.do("view runs")
        assert len(ui.content("runs").runs) == 2
        ui.do("export fixed.csv")
        assert len(Path("fixed.csv").read_text().splitlines()) == 400


def test_showing_commands():
    with trainer("xor") as ui:
        ui.do("next 40")
        assert "log axis" in ui.press("l")
        assert "gate" in ui.press("v")
        assert "╭ accuracy" in ui.press("a")
        assert "╭ gradients" in ui.press("d")
        assert "╭ loss" in ui.do("toggle accuracy off")
        assert "why" in ui.press("v")
        assert "h4" in ui.do("show units")
        assert ui.press("z").count("┏") == 1 and "╭" not in ui.text
        assert "hinge" in ui.do("zoom off", "plot hinge logistic")
        assert "x2→h3" in ui.do("contour x1->h1 x2->h3")
        assert ui.do("view network loss").count("╭") == 1
        assert ui.press("T") and ui.app.palette.appearance.light
        assert ui.do("theme dark") and not ui.app.palette.appearance.light


def test_stepping_through_time():
    with trainer("word-order", "data.size=40") as ui:
        assert "token 7/13" in ui.press("2")
        assert "token 4/" in ui.do("token 4")
        assert "token 5/" in ui.press(".")


def test_saving_asks_before_replacing_another_file():
    Path("mine.run.json").write_text("precious")
    with trainer("xor") as ui:
        ui.press("n", "w", "enter")
        assert load("xor.run.json").step == 1
        ui.press("n", "w", "enter")
        assert load("xor.run.json").step == 2
        assert "Replace it?" in ui.do("save mine.run.json")
        ui.press("n")
        assert Path("mine.run.json").read_text() == "precious"
        ui.press("w", *"mine.run.json", "enter", "y")
        assert load("mine.run.json").step == 2
        assert "Cannot write" in ui.do("save no/such/folder.run.json")


def test_a_screenshot_is_valid_svg():
    with trainer("xor") as ui:
        ui.do("next 9", "screenshot")  # typed ahead, yet the picture is of step 9
        ui.wait(lambda: "Wrote" in ui.text)
    texts = [node.text for node in ElementTree.parse("xor.svg").iter()]
    assert "step 9" in texts


def test_a_recording_replays_to_the_same_place():
    with trainer("xor") as ui:
        ui.press("n", "n", "n", "3")
        ui.do("say Three updates.", "set train.rate 0.4", "speed full", "play 50")
        ui.finish()
        ui.do("record mine.toml")
        reached = fingerprint(ui)
    assert tomllib.loads(Path("mine.toml").read_text())["script"][0]["do"][0] == "next 3"
    with trainer("mine.toml", replay=True) as ui:
        assert "Three updates." in ui.text and ui.status.view == "weights"
        first = ui.text
        ui.press("]")
        ui.finish()
        assert fingerprint(ui) == reached
        ui.do("set model.hidden [2]", "next 5", "view runs")
        assert "return to this stop" in ui.text
        ui.press("[")
        assert fingerprint(ui) == reached
        assert ui.do("stop 1") == first


def test_a_saved_run_replays_with_its_edits():
    run = load("and")
    for command in ("next 10", "set x1 -3", "next 10", "save a.run.json"):
        run.do(command)
    with trainer("a.run.json", replay=True) as ui:
        ui.do("speed full")
        ui.press("]")
        assert "x1→out = -3" in ui.finish()
        ui.press("]")
        ui.finish()
        assert fingerprint(ui) == run.value("fingerprint")


def test_help_command_search_completion_and_history():
    with trainer("xor") as ui:
        assert "one update back" in ui.press("?")
        ui.press("escape")
        pages = [ui.do("help"), *(ui.press("pagedown") for _ in range(8 + len(COMMANDS) // 4))]
        assert all(known.usage in "".join(pages) for known in COMMANDS.values())
        assert "step 4 " in ui.press("escape", "ctrl+p", *"end of this epoch", "enter")
        assert ":blame x2->h" in ui.press(":", *"bl", "tab", "x", "2", "tab")
        assert "blame  x2→h2" in ui.press("tab", "tab", "enter")
        assert ":blame x2->h2" in ui.press(":", "up")


def test_the_picker_opens_scenarios_and_recent_runs():
    with trainer() as ui:
        assert "lesson-tour" in ui.lines[4]
        assert "step 2 " in ui.press(*"cars", "enter", "n", "n")
        assert ui.do("open").count("┏") == 1
        assert ui.press("/", *"nand", "enter").startswith(" nand ")
        assert re.search(r"Recent runs.*\n.*cars +step 2", ui.press("ctrl+o"))
        assert re.search(r"cars .*step 2 ", ui.press(*"cars step", "enter"))


def test_quitting_saves_only_a_run_that_was_advanced():
    with trainer("xor") as ui:
        ui.press("2", "q")
    assert not autosave.recent()
    with trainer("xor") as ui:
        ui.do("next 7", "quit")
        assert ui.app.return_code == 0
    assert load(autosave.recent()[0].path).step == 7


def test_the_mouse_works_too():
    with trainer("xor") as ui:
        assert "step 1 " in ui.click("next")
        ui.click("examples  5")
        assert ui.status.view == "examples"
        assert "example 3" in ui.click("  3   1")
        ui.click("┄┄ ")
        assert ui.status.step > 1100


def test_divergence_is_explained_and_can_be_rewound():
    with trainer("three-points", "train.rate=1000") as ui:
        ui.press("c")
        assert "diverged" in ui.finish().splitlines()[0]
        assert "rate, 1000" in ui.message
        assert "paused" in ui.press("N")


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("nxet 5", "'next'"),
        ("set train.rat 1", "rate"),
        ("view grahp", "'graph'"),
        ("blame x1->h9", "x1->h"),
        ("break train.los < 1", "train.loss"),
        ("set model.activation rleu", "relu"),
        ("next five", "whole number"),
    ],
)
def test_a_mistyped_command_gets_a_suggestion_and_changes_nothing(typed, hint):
    with trainer("xor") as ui:
        ui.press("n")
        status = ui.status
        ui.do(typed)
        assert hint in ui.message
        assert ui.status == status


def test_users_text_stays_text():
    texts = ["[/s] [u] bad", "\x1b[2J\x07 wipe", "猫が好き 🐈 good", "word[great]"]
    rows = "".join(f'"{text}",{n % 2}\n' for n, text in enumerate(texts))
    Path("odd.csv").write_text(f"text,label\n{rows}")
    with trainer("odd.csv", 'features=[{kind="words",column="text"}]', target="label") as ui:
        screen = ui.press("n", "4")
        assert all(text in screen for text in texts if "\x1b" not in text)
        for key in "123456":
            assert all(line.isprintable() for line in ui.press(key).splitlines())


def test_no_command_is_left_out_of_these_tests():
    files = Path(__file__).parents[1].rglob("test_*.py")
    # The random walk presses anything, but asks only that the screen stays whole.
    texts = [file.read_text("utf-8") for file in files if file.name != "test_random_walk.py"]
    source = "\n".join(text for text in texts if "from driving import" in text)
    by_key = {KEYS[key].command.strip(": ") for key in "tC"}  # pressed above, not spelled out
    assert {name for name in COMMANDS if not re.search(rf'"{name}[ "]', source)} <= by_key


def test_a_bare_loss_is_the_one_on_screen():
    with trainer("xor") as ui:
        ui.do("break loss < 0.1", "continue")
        ui.finish()
        run = load("xor")
        losses = [run.seek(ui.status.step - back).value("train.loss") for back in (1, 0)]
        assert losses[1] < 0.1 <= losses[0]
        ui.do("print loss")
        assert float(ui.message.split()[-1]) == pytest.approx(losses[1], rel=1e-5)


def test_a_filter_selects_a_row_that_it_lists():
    with trainer("xor") as ui:
        ui.do("view examples", "select 3")
        assert ui.content("why").right
        ui.do("filter mistakes")
        assert ui.content("why").right is False


def test_the_curves_reach_the_cursor_between_two_records():
    with trainer("xor", LONG) as ui:
        ui.do("goto 5003", "view runs")
        steps, losses = ui.content("curves").curves[0]
        assert steps[-1] == 5003
        ui.do("print train.loss")
        assert losses[-1] == pytest.approx(float(ui.message.split()[-1]), rel=1e-5)


def test_several_runs_are_told_apart_in_a_narrow_terminal():
    with trainer("lesson-tour") as ui:
        ui.do("set model.hidden [8,8,8]", "view runs curves")
        assert "2-8-8-8-1 tanh" in ui.lines[0]
        assert "hidden = [8, " in ui.text


@pytest.mark.parametrize("others", [1, 200], ids=["table", "lists"])
def test_words_stay_legible_under_a_long_column_name(others):
    starts = ["splendid {},yes", "dreadful {},no"]
    rows = [start.format(f"w{at % others}") for at in range(200) for start in starts]
    Path("a.csv").write_text("\n".join(["Last customer comment,label", *rows]))
    Path("a.toml").write_text(
        'format = 1\n[data]\nfile = "a.csv"\ntarget = "label"\n'
        '[[features]]\nkind = "words"\ncolumn = "Last customer comment"\n'
    )
    with trainer("a.toml") as ui:
        ui.do("epoch", "view weights loss")
        for word in ("splendid", "dreadful"):
            assert f" {word} " in "".join(ui.lines[2:])


def test_the_memory_pane_answers_typed_input():
    with trainer("word-order") as ui:
        ui.do("next 5", "zoom memory", "print prediction of dull but great")
        answer = ui.message.split()[-1]
        assert f"your input  predicts {answer} (" in ui.do("try dull but great")


def test_the_candidates_of_a_table_and_a_review_of_its_rows():
    search_tables.write(Path("d.csv"), search_tables.table(search_tables.checks, rows=200))
    with trainer("d.csv", "train.epochs=15", target="y") as ui:
        ui.until(lambda: not ui.app.controller.trainer.snapshot.searching)
        assert "No search is under way" in ui.do("skip")
        assert "kept" in ui.do("candidates")
        assert "Run 2 is candidate 1, linear" in ui.do("candidates 1")
        assert "Applied 1 decision" in ui.do("suspects", "review drop", "review apply")


def test_a_language_model_writes():
    with trainer("sentences") as ui:
        assert "temperature = 0" in ui.do("temperature 0")
        assert "the" in ui.do("generate the")
