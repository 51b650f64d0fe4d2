"""The drawn graph is the graph: its lines join the right boxes, and the loss is always in sight."""

import re
from collections import Counter

import pytest
from driving import trainer as driven
from expressions import random_expression
from rich.cells import cell_len
from setups import points, scenario
from stepgrad.engine.debugger.explain.stepping.substeps import substeps
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.views.graph.graph import content
from stepgrad.scenarios import load
from stepgrad.tui.panes.graph.graph import GraphPane
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

LESSON, SMALL = (78, 14), (78, 18)  # the pane on a terminal of 80x24, with a lesson and without
RESIDUAL = {"kind": "residual", "layers": [{"kind": "dense"}]}
MODELS = {
    "linear": lambda: load("and"),
    "network": lambda: load("xor"),
    "by hand": lambda: load("backprop"),
    "softmax": lambda: scenario(points(classes=3)),
    "words": lambda: load("emails"),
    "deep": lambda: scenario(points(), model={"hidden": [3, 3], "dropout": 0.2}),
    "residual": lambda: scenario(points(), model={"encoder": [RESIDUAL]}),
    "expression": lambda: load("expression"),
}


def drawn(trainer, size, pane=None):
    pane = pane or GraphPane()
    pane.content, pane.palette = finish(content(trainer.debugger)), palette_for(Appearance("none"))
    return ["".join(segment.text for segment in line) for line in pane.draw(*size)]


def every_stop(trainer, size):
    pane = GraphPane()
    for substep in range(len(substeps(trainer.debugger.tracer)) + 1):
        trainer.debugger.substep = substep
        yield drawn(trainer, size, pane), pane.content


def edges_in(lines):
    """Follow each line with the eye, from the right of one box to the left of another."""
    lefts, rights = {}, {}
    for y, line in enumerate(lines):
        for top in re.finditer(r"╭─* ?([a-z]\d*) ?─*╮", line):
            lefts[y + 1, top.start()], rights[y + 1, top.end()] = top[1], top[1]

    def ends(y, x, dy):
        glyph = lines[y][x]
        if not dy and (y, x) in lefts:
            return [lefts[y, x]]
        assert glyph != " ", "a line breaks off"
        onward = glyph not in "╮╯┤" if not dy else glyph in "╭╰├┬┴┼"
        turns = [-1] * (glyph in "╯╰┤├┴┼") + [1] * (glyph in "╮╭┤├┬┼") + [dy] * (glyph == "│")
        found = ends(y, x + 1, 0) if onward else []
        return found + [
            e for turn in turns if turn not in (0, -dy) for e in ends(y + turn, x, turn)
        ]

    return Counter((name, end) for (y, x), name in rights.items() if lines[y][x : x + 1].strip()
                   for end in ends(y, x, 0))  # fmt: skip


@pytest.mark.parametrize("seed", range(30))
def test_the_lines_join_exactly_the_nodes_that_the_graph_joins(seed):
    trainer = random_expression(seed, inputs=2 + seed % 3, count=3 + seed % 6)
    nodes = trainer.debugger.learner.expression.nodes
    expected = Counter((arg, node.name) for node in nodes for arg in node.args)
    lines = drawn(trainer, (300, 70))
    assert edges_in(lines) == expected, "\n".join(lines)


@pytest.mark.parametrize("size", [LESSON, SMALL, (118, 20)])
@pytest.mark.parametrize("name", MODELS)
def test_a_small_model_is_drawn_with_the_loss_and_the_current_node_in_sight(name, size):
    for lines, shown in every_stop(MODELS[name](), size):
        text, boxes = "\n".join(lines), {box.node: box for box in shown.diagram.boxes}
        assert len(lines) <= size[1] and max(map(cell_len, lines)) <= size[0], text
        assert re.search(rf"[╭┏][─━▼┴ ]*{shown.diagram.boxes[-1].name}[─━▼┴ ]*[╮┓]", text), text
        if shown.node is not None:
            current = re.escape(boxes[shown.node].name)
            assert re.search(rf"┏[━▼┴ ]*{current}[━▼┴ ]*┓|^ *{current} = ", text, re.M), text


@pytest.mark.parametrize("size", [(38, 7), LESSON, SMALL])
def test_the_table_of_a_large_model_keeps_the_loss_in_sight(size):
    for lines, shown in every_stop(scenario(points(), model={"hidden": [20, 20, 20]}), size):
        assert shown.diagram is None
        assert any(re.match(r".{1,12}loss\b", line) for line in lines[:-1][: size[1]]), lines


def test_values_then_local_derivatives_then_gradients_appear_as_they_are_reached():
    nodes = [
        {"name": "b", "op": "*", "args": [3, "a"]},
        {"name": "c", "op": "square", "args": ["b"]},
    ]
    trainer = load("expression", settings={"graph": {"inputs": {"a": 2}, "nodes": nodes}})
    stops = [
        [re.findall(r"[×◀▶]|\d+", lines[row]) for row in (2, 4)]
        for lines, _ in every_stop(trainer, LESSON)
    ]
    assert [("".join(wire), " ".join(beneath)) for wire, beneath in stops[1:6]] == [
        ("2▶▶", ""),
        ("2×3▶6▶", ""),
        ("2×3▶6×12▶36", ""),
        ("2×3▶6◀×1236", "12 1"),
        ("2◀×36◀×1236", "36 12 1"),
    ]


def test_the_worked_example_fits_whole_under_a_lesson():
    trainer = load("backprop")
    trainer.do("step 12")
    text = "\n".join(drawn(trainer, LESSON))
    assert "more" not in text and "residual" in text
    assert re.search(r"0│◀×0\.25─+│ +0\.5│◀×2─+│ 0\.269│◀×1─│.*◀×-1\.462─│ 0\.534│", text), text


def test_wide_and_long_names_keep_the_lines_straight():
    long = "a name that is far too long for any box"
    nodes = [{"name": long, "op": "+", "args": ["重み", "é"]}]
    trainer = load(
        "expression", settings={"graph": {"inputs": {"重み": 1, "é": 2}, "nodes": nodes}}
    )
    lines = drawn(trainer, SMALL)[1:9]
    assert "重み" in lines[0] and {cell_len(line) for line in lines} == {SMALL[0]}


def test_keys_ask_for_the_table_for_more_digits_and_for_the_rest_of_a_wide_graph():
    with driven("xor") as ui:
        ui.resize(80, 24)
        assert "V·x" in (screen := ui.press("2")) and "margin" not in screen
        assert "margin" in (screen := ui.press("end")) and "V·x" not in screen
        assert "gradient ↑" in ui.press("D") and "gradient ↑" not in ui.press("D")
        assert not re.search(r"\.\d{6}", ui.text) and re.search(r"\.\d{6}", ui.press("#"))
