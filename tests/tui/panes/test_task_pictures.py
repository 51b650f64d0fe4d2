"""The gate, the road, the conversation and the patterns, by key and against the model's answers."""

import re

import msgspec
import numpy as np
import pytest
from driving import trainer
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.views import layout
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load
from stepgrad.scenarios.format.migrations import migrate
from stepgrad.tui.screens.board import Board
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

PICTURES = {"gate", "road", "conversation", "patterns"}


def content(model, name):
    return finish(as_work(PANES[name].content(model.debugger)))


def pane_of(model, name):
    pane = Board().pane(name)
    pane.content, pane.palette = content(model, name), palette_for(Appearance("none"))
    return pane


def drawn(model, name, width=78, height=18):
    lines = pane_of(model, name).draw(width, height)
    return ["".join(segment.text for segment in line) for line in lines]


def lit(ui):
    """The text of each solid block on the screen."""
    segments = (segment for line in ui.app.canvas.lines for segment in line)
    return [s.text.strip() for s in segments if s.style and s.style.reverse and s.text.strip()]


@pytest.mark.parametrize(
    ("name", "settings", "shown"),
    [
        *((gate, {}, "gate") for gate in ("and", "or", "nand", "nor", "xor-linear")),
        ("cars", {"data.noise": 0.2}, "road"),
        ("cars", {"model.kind": "neighbors"}, "road"),
        ("response", {"data.size": 40}, "conversation"),
        ("sarcasm", {}, "patterns"),
        ("quadrants", {}, "boundary"),
        ("xor", {"model.hidden": [4, 4]}, "boundary"),
        ("cars", {"data.generator": "moons"}, "boundary"),
        ("sarcasm", {"features.1.enabled": False}, "why"),
    ],
)
def test_the_data_and_the_model_choose_the_first_picture(name, settings, shown):
    debugger = load(name, settings=settings).debugger
    assert layout.rows(debugger) == [["loss", shown], [layout.rows(debugger)[1][0], "examples"]]
    assert PICTURES & set(layout.panes(debugger)) == PICTURES & {shown}
    assert content(load(name, settings=settings), shown)


# Gates


def test_a_gates_table_follows_training_selection_and_typed_input():
    with trainer("and") as ui:
        assert "✗ not yet AND" in ui.text
        ui.press("c")
        assert "✓ computes AND" in ui.finish()
        assert re.findall(r"(\d) +(\d) +│ +(\d) +(\d) ✓", ui.text) == [
            tuple(row) for row in ("0000", "0100", "1000", "1111")
        ]
        model = load("and").train()
        ui.do("focus gate")
        ui.press("home", "down", "down")
        assert f"sum {model.value('score 3'):+.2f} →" in ui.text
        ui.press("t", *"0.9, 0.8", "enter")
        assert re.search(r"0\.90 +0\.80 *│ +1 +yours", ui.text)
        assert f"sum {model.value('score of 0.9, 0.8'):+.1f} →" in ui.text
        assert "✗ not yet AND" in ui.press("g", "0", "enter")


def test_hidden_units_are_named_for_the_gates_that_they_compute():
    init = [[[1, 1, -0.5], [-1, -1, 1.5], [1, -1, -0.5]], [[1, 1, 0, -1.5]]]
    settings = {"model.hidden": [3], "model.activation": "step", "model.init": init}
    found = content(load("xor", settings=settings), "gate")
    assert [unit.gate for unit in found.hidden] == ["OR", "NAND", "x1 AND NOT x2"]
    assert found.wanted == found.output.gate == "XOR"


def test_xor_has_its_table_its_hidden_units_and_its_output_on_a_small_screen():
    with trainer("xor") as ui:
        assert "╭ boundary" in ui.text
        assert re.search(r"x1 x2 │h1 h2 h3 h4 │out label +h1 ", ui.press("v"))
        assert "╭ out " in ui.text and "v more" in ui.lines[1]


def test_a_gate_of_three_inputs_scrolls_to_the_selected_row():
    rows = [{"a": i >> 2, "b": i >> 1 & 1, "c": i & 1, "label": int(i == 7)} for i in range(8)]
    model = load("and", settings={"data.rows": rows, "features.1.columns": ["a", "b", "c"]})
    model.do("select 8")
    assert re.search(r"1 +1 +1 *│", drawn(model, "gate", 50, 7)[-1])


# Cars


def test_the_arrow_keys_move_the_cars_and_each_side_lights_its_own_unit():
    with trainer("cars") as ui:
        ui.do("goto end", "try 0, 0")
        assert "crash" in ui.text and "road  collide" in ui.text
        assert not any(text.startswith("h") for text in lit(ui))
        ui.press(*["right"] * 8)
        assert "x1 +2.00" in ui.text and "clear" in ui.text and "road  safe" in ui.text
        (first,) = (text[:2] for text in lit(ui) if text.startswith("h"))
        ui.press("up", *["right"] * 30)
        assert ui.content("road").positions == [2, 4], "The second car stops at the road's edge."
        (second,) = (text[:2] for text in lit(ui) if text.startswith("h"))
        assert {first, second} == {"h1", "h2"}
        assert "example" in ui.press("escape").splitlines()[1]
        ui.click("gap ")
        assert "example" in ui.lines[1], "A click beside the road moves no car."


def test_a_strip_holds_what_the_model_says_with_that_car_moved():
    model = load("cars").seek(2000)
    model.do("try 1, -0.5")
    found = content(model, "road")
    assert found.road.car_width == 1
    places = np.linspace(*found.road.bounds, found.safe.levels.shape[1])
    for car, points in enumerate(([[x, -0.5] for x in places], [[1, x] for x in places])):
        answers = model.predict([{"x1": x1, "x2": x2} for x1, x2 in points])
        safe = answers.probabilities[:, list(answers.classes).index("safe")]
        assert found.safe.levels[car] == pytest.approx(safe, abs=1e-6)


@pytest.mark.parametrize("width", [30, 42, 71, 198])
def test_the_drawn_cars_overlap_only_if_they_collide(width):
    model = load("cars", settings={"data.size": 300})
    for x1, x2 in [(0, 0.99), (0, 1), (0.3, -0.71), (-4, -3.01), (4, 3), (2.2, 2.2), (-4, 4)]:
        model.do(f"try {x1}, {x2}")
        lines = pane_of(model, "road").draw(width, 9)
        solid = [
            [bool(s.style and s.style.reverse) for s in line for _ in s.text]
            for line in (lines[0], lines[4])
        ]
        assert all(map(any, solid))
        assert any(map(min, *solid)) == (abs(x1 - x2) < 1), (x1, x2)


# Conversations


def test_a_pair_is_shown_as_a_conversation_and_can_be_edited():
    with trainer("response", "data.size=200") as ui:
        ui.do("goto end", "try my disk is full | otter: which disk? | 10:00 | 10:03 | otter | wren")
        assert re.search(r"(?s)─ otter ─.*my disk is full.*3 min later.* wren ─.*which", ui.text)
        assert lit(ui) == ["disk", "otter", "disk"]
        assert "names otter" in ui.text and "shares disk" in ui.text
        ui.do("focus conversation")
        ui.press("enter", *["backspace"] * 4, *"otter", "enter")
        assert "same speaker" in ui.text
        assert "my disk is full" not in ui.press("right")


def test_the_clues_add_up_to_the_score():
    model = load("response", settings={"data.size": 100}).seek(40)
    for example in (1, 2, 9):
        model.do(f"select {example}")
        clues = content(model, "conversation").clues
        assert sum(clue.part for clue in clues) == pytest.approx(model.value(f"score {example}"))


def test_two_texts_are_a_conversation_only_with_speakers_or_times():
    rows = [
        {"a": f"x {i}", "b": "x y", "p": "u", "q": "uv"[i % 2], "label": i % 2} for i in range(6)
    ]
    features = [{"kind": "overlap", "first": "a", "second": "b"}]
    speakers = {"kind": "same", "first": "p", "second": "q"}
    for templates, applies in ((features, False), ([*features, speakers], True)):
        model = load("and", settings={"data.rows": rows, "features": templates})
        assert ("conversation" in layout.panes(model.debugger)) == applies


# Patterns


def test_a_matched_pattern_is_spelled_out_under_its_words():
    with trainer("sarcasm") as ui:
        ui.do("goto end")
        ui.press("t", *"Nothing says fun like rust.", "enter")
        assert "v more" in ui.lines[1]
        row = next(y for y, line in enumerate(ui.lines) if "Nothing says fun" in line)
        text, under = ui.lines[row : row + 2]
        assert under.index("CW") == text.index("fun") and under.index("like") == text.index("like")
        weight = load("sarcasm").train().value("text pattern:nothing says CW like")
        assert f"{weight:+.2f}" in under
        ui.press("t", *"Nothing says so much fun like rust", "enter")
        assert re.search(r"nothing says·+CW *·+like", ui.text)
        assert "matches no pattern" in ui.press("t", *"Hello", "enter")


def test_each_class_has_telling_patterns_of_its_own():
    model = load("sarcasm").train()
    found, dataset = content(model, "patterns"), model.debugger.dataset
    for side, telling in enumerate(found.telling):
        assert all((each.weight > 0) == bool(side) for each in telling)
        assert all(0.75 * each.rows <= each.inside <= each.rows < 20 for each in telling[:5])
    rows = dataset.splits["train"]
    texts, labels = dataset.table.take(rows).texts("text"), dataset.labels[rows]
    matching = np.array([bool(re.search(r"(?i)nothing says \w+ like", text)) for text in texts])
    (listed,) = (each for each in found.telling[1] if each.pattern == "nothing says CW like")
    assert (listed.inside, listed.rows) == (labels[matching].sum(), matching.sum())
    strongest = content(model, "features").features[:17]
    assert 5 <= sum(feature.weight > 0 for feature in strongest) <= 12
    assert max(feature.rows for feature in strongest) < 200


def test_a_network_lists_patterns_by_the_rows_that_hold_them():
    model = load("sarcasm", settings={"model.hidden": [3]})
    assert re.search(r"nothing says CW like +9/9", "\n".join(drawn(model, "patterns")))


def test_each_of_three_classes_has_a_list():
    frames = {"ask": "is the {} here ?", "thank": "thanks for the {} !", "moan": "my {} is bad"}
    rows = [
        {"text": frame.format(f"thing{number}"), "label": label}
        for label, frame in frames.items()
        for number in range(6)
    ]
    features = [{"kind": "patterns", "column": "text", "frequent": 7}]
    model = load(
        "and", settings={"data.rows": rows, "features": features, "train.loss": "cross-entropy"}
    )
    text = "\n".join(drawn(model.seek(36), "patterns", 120, 12))
    assert re.search(
        r"for ask.*for moan.*for thank.*\n.*is the CW here.*my CW is.*thanks for", text
    )


def test_wide_characters_keep_a_pattern_under_its_words():
    model = load("sarcasm")
    model.do("try 高級 nothing\tsays 品 like this")
    text, under = drawn(model, "patterns")[:2]
    assert text == " 高級 nothing says 品 like this"
    assert under == "      nothing says CW like"


def test_patterns_of_a_format_1_run_are_found_again_as_they_were(tmp_path):
    """A run file holds only its current run's patterns. The figures are those that 0.1.0 gives."""
    template = {"kind": "patterns", "column": "text", "max_features": 6, "frequent": 4}
    scenario = {"data": {"dataset": "sarcasm-reviews"}, "features": [template]}
    run = {"note": "", "metrics": {}, "scenario": scenario | {"train": {"epochs": 1, "batch": 40}}}
    (run,) = migrate({"format": 1, "stored": None, "runs": [run]})["runs"]
    (tmp_path / "old.toml").write_bytes(msgspec.toml.encode(run["scenario"]))
    model = load(tmp_path / "old.toml").seek(5)
    assert "text pattern:and the CW" in model.debugger.dataset.pipeline.names
    assert model.value("train.loss") == pytest.approx(0.686274091794281)
