"""The panes that look inside an encoder show true values, at any size and from real keys."""

import pickle

import numpy as np
import pytest
from driving import trainer
from encoder_cases import (
    EMBED,
    ENCODERS,
    LSTM,
    RNN,
    build,
    case,
    conv,
    images,
    language_case,
    pool,
    texts,
)
from numpy.testing import assert_allclose
from rich.cells import cell_len
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.views import layout
from stepgrad.engine.views.catalog import PANES
from stepgrad.tui.screens.board import Board
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

INSIDE = ("filters", "phrases", "words", "memory")
SIZES = [(14, 1), (22, 3), (38, 8), (78, 19), (198, 55)]


def appearance(run, name):
    return pickle.loads(pickle.dumps(finish(as_work(PANES[name].content(run.debugger)))))


def put(run, layer, matrix):
    """Write a layer's weights by hand."""
    parameters = run.debugger.parameters
    parameters.view(parameters.layers[layer].matrix, run.debugger.state.weights)[:] = matrix


def labelled(*sentences):
    rows = [{"text": text, "label": f"c{at % 2}"} for at, text in enumerate(sentences)]
    return rows, {"kind": "tokens", "column": "text"}


@pytest.mark.parametrize("name", ENCODERS)
def test_the_right_panes_draw_in_every_state_and_change_nothing(name):
    run, kinds = case(name).train(), {layer["kind"] for layer in ENCODERS[name]}
    text = "embedding" in kinds
    expected = {"filters": not text, "phrases": text and "conv" in kinds, "words": text}
    expected["memory"] = bool(kinds & {"rnn", "lstm"})
    shown = [pane for pane in INSIDE if pane in layout.panes(run.debugger)]
    assert shown == [pane for pane in INSIDE if expected[pane]]
    commands = ["select 2", *["try zz \x1b[31m 说", "try " + "a b " * 200] * text, "select 1"]
    for turn, command in enumerate(commands):
        run.do(command)
        if command == "select 1":
            run.debugger.state.weights[:] *= 1e200  # as in a run that is about to diverge
        before = run.debugger.state.array.copy()
        for pane in shown:
            widget = Board().pane(pane)
            widget.content = appearance(run, pane)
            widget.palette = palette_for(Appearance(("truecolor", "none")[turn % 2]))
            for width, height in SIZES:
                lines = ["".join(s.text for s in line) for line in widget.draw(width, height)]
                assert "".join(lines).strip() and "\x1b" not in "".join(lines)
                assert width < 38 or max(map(cell_len, lines)) <= width, (pane, width)
                widget.press("pagedown")
        assert np.array_equal(run.debugger.state.array, before)


def test_a_filter_is_pictured_the_right_way_up_beside_where_it_fires():
    rows, template = images()
    rows[0] |= {f"p{at}": float(at == 2 * 6 + 4) for at in range(30)}  # one dot, at (2, 4)
    run = build([conv(2, 2, activation="relu")], (rows, template), model__bias=False)
    put(run, 0, [[0, -1], [2, 0], [0, 0], [0, 0]])
    run.do("select 1")
    view = appearance(run, "filters")
    top_right, negative = view.banks[0].filters
    assert np.argwhere(view.image).tolist() == [[2, 4]]
    assert top_right.weights.tolist() == [[0, 1], [0, 0]]
    assert np.argwhere(top_right.found).tolist() == [[2, 3]]
    assert negative.weights.tolist() == [[-1, 0], [0, 0]] and not negative.found.any()


@pytest.mark.parametrize(
    ("layers", "weights", "here", "best"),
    [
        ([conv(1, 3, padding=1)], [[0], [1], [0]], "so good !", ["a good film", "fine cast"]),
        ([conv(1, 2, stride=2)], [[1], [1]], "good !", ["a good", "fine cast"]),
        ([pool(size=2), conv(1, 1)], [[1]], "good !", ["a good", "fine cast"]),
    ],
)
def test_phrases_are_the_words_under_the_window_that_fires_most(layers, weights, here, best):
    data = labelled("fine cast here", "it is a good film indeed", "nothing so much !")
    run = build([EMBED | {"size": 1}, *layers, pool()], data, model__bias=False)
    worth = {"text:good": 2.0, "text:fine": 1.0}
    put(run, 0, [[worth.get(name, 0.0)] for name in run.debugger.dataset.pipeline.names])
    put(run, 1, weights)
    put(run, 2, [[-3.0]])
    run.do("try is so good !")
    (found,) = appearance(run, "phrases").filters
    assert (found.here, found.best) == (here, best)
    assert found.part == pytest.approx(-3 * np.tanh(2))


def test_nearest_words_are_by_angle_and_not_by_distance():
    run = build([EMBED | {"size": 2}, pool()], labelled("a b", "c d"))
    put(run, 0, [[0, -1], [1, 0], [1, 1], [30, 1], [-1, 0]])  # the unseen word, a, b, c, d
    run.do("try a zebra a")
    known, unseen = appearance(run, "words").words
    assert [word for word, _ in known.nearest] == ["c", "b", "<unseen word>", "d"]
    assert known.nearest[1][1] == pytest.approx(0.5**0.5)
    assert (unseen.text, unseen.nearest) == ("zebra?", [])


def test_the_gradient_of_a_plain_recurrence_shrinks_by_its_weight_at_each_token():
    run = build([EMBED | {"size": 1}, RNN | {"size": 1}], texts([4, 4]), model__bias=False)
    put(run, 1, [[0.0], [0.5]])  # the state stays at 0, where tanh's slope is 1
    put(run, 2, [[-2.0]])
    assert_allclose(appearance(run, "memory").layers[0].gradients, [0.25, 0.5, 1, 2])


def test_the_gates_that_are_shown_make_the_cell_and_the_state():
    parts = appearance(build([EMBED, LSTM], texts([6, 6])), "memory").layers[0].parts
    kept, added = parts["forget"][1:] * parts["cell"][:-1], parts["input"] * parts["new"]
    assert_allclose(parts["cell"][1:], kept + added[1:])
    assert_allclose(parts["state"], parts["output"] * np.tanh(parts["cell"]))


def test_keys_reach_the_filters_and_move_through_the_examples():
    with trainer("shapes", "data.size=40") as ui:
        ui.do("select 3")
        assert "8 filters 5×5" in ui.press("v", "z")
        assert "example 4" in ui.press("right")


def test_the_text_panes_follow_what_is_tried():
    encoder = '[{kind="embedding"}, {kind="conv", padding=1}, {kind="lstm", size=4}]'
    with trainer("word-order", "data.size=40", f"model.encoder={encoder}", size=(120, 40)) as ui:
        screen = ui.do("try the plot is zany", "view phrases words memory")
        assert screen.count("your input") == 3
        assert "has no vector of its own" in screen and "forget" in screen
        assert ui.content("memory").layers[0].tokens == ["the", "plot", "is", "zany?"]


@pytest.mark.parametrize("name", ["lstm", "transformer"])
def test_the_panes_follow_a_language_model_and_its_prompt(name, tmp_path):
    run = language_case(tmp_path, name).train()
    run.do("try abca")
    assert [word.text for word in appearance(run, "words").words] == ["⏎", "a", "b", "c"]
    if name == "lstm":
        memory = appearance(run, "memory")
        assert memory.layers[0].tokens == ["⏎", *"abca"] and memory.layers[0].gradients.all()
        assert memory.prediction == run.explain("abca").prediction


def test_the_panes_read_both_texts_of_a_pair():
    rows = [{"a": "x y", "b": "z", "label": 0}, {"a": "y", "b": "x", "label": 1}]
    run = build([EMBED, LSTM], (rows, {"kind": "tokens", "column": "a", "second": "b"}))
    run.do("try x | new z")
    assert appearance(run, "memory").layers[0].tokens == ["x", "<second text>", "new?", "z"]
    assert [column for column, _ in appearance(run, "why").texts] == ["a", "b"]


def test_keys_step_into_attention_and_change_the_head():
    with trainer("reverse", "data.size=60", "model.encoder.3.heads=2") as ui:
        screen = ui.press("2", *"s" * 11)
        assert "head 1/2" in screen and '">" looks at' in screen and "-∞" in screen
        assert "attention[head2@7," in ui.press("H")


def test_every_layer_of_a_transformer_can_be_reached_in_the_weights():
    with trainer("reverse", "data.size=60") as ui:
        screens = [ui.do("view weights", "focus weights"), *(ui.press(".") for _ in range(8))]
        assert " of 12" in screens[0] and "queries" not in screens[0]
        assert all(any(name in s for s in screens) for name in ("queries", "values", "dense 2"))
