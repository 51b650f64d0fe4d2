"""What the panes say of dense, layer-norm, dropout and residual layers, on each kind of input."""

import numpy as np
import pytest
from encoder_cases import DROPOUT, EMBED, NORM, build, dense, images, pool, residual, texts
from setups import WORDS, points, scenario
from setups import texts as bags
from stepgrad.engine.autograd.ops import ACTIVATIONS
from stepgrad.engine.debugger.explain.stepping.substeps import substeps
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.layers.activation_traits import traits_of
from stepgrad.engine.views import layout
from stepgrad.engine.views.catalog import PANES
from stepgrad.engine.views.weights.units import flags

BLOCK = residual(NORM, dense(5), DROPOUT, dense(3, "linear"))
MODELS = {
    "plain": lambda: scenario(points(), model={"encoder": [dense(3), BLOCK]}),
    "image": lambda: build([dense(3), BLOCK, pool()], images()),
    "text": lambda: build([EMBED, BLOCK, pool("mean")], texts((5, 3, 4, 2))),
}


def content(trainer, pane):
    return finish(as_work(PANES[pane].content(trainer.debugger)))


def walk(trainer):
    for _ in substeps(trainer.debugger.tracer):
        trainer.do("step")
        yield content(trainer, "graph")


@pytest.mark.parametrize("name", MODELS)
def test_every_slope_agrees_with_its_nudge_and_no_name_is_said_twice(name):
    accounts = [shown.account for shown in walk(MODELS[name]().seek(2))]
    assert {account.nudge.verdict for account in accounts if account.nudge} == {"agrees"}
    said = " ".join(formula for account in accounts for formula in account.formulas)
    assert "∂loss/∂n1" in said and "∂n[n1" not in said and "u1[u1" not in said


def test_the_rows_of_an_image_all_show_one_pixel():
    for shown in walk(MODELS["image"]().seek(2)):
        rows = {row.text.partition(" = ")[0]: row for row in shown.rows}
        assert rows["mask"].shape == rows["u2"].shape == "5@5×6"
        if rows["sum"].values is not None:
            u1, u2, u3, mask = (np.array(rows[name].values) for name in ("u1", "u2", "u3", "mask"))
            assert rows["kept u2"].values == pytest.approx(u2 * mask)
            assert rows["sum"].values == pytest.approx(u1 + u3)


def test_words_that_feed_a_dense_layer_are_listed_by_strength():
    assert content(scenario(bags(), WORDS, model={"encoder": [dense(3)]}), "weights").listed


def test_a_filter_as_large_as_the_image_has_no_weight_for_a_feature():
    padded = {"kind": "conv", "filters": 1, "size": 3, "padding": 1}
    features = content(build([padded], images(3, 3)), "features").features
    assert {feature.weight for feature in features} == {None}


@pytest.mark.parametrize(
    ("encoder", "drawn"),
    [([dense(3), DROPOUT], True), ([dense(3), NORM], False), ([residual(dense())], False)],
)
def test_only_a_chain_of_dense_layers_is_drawn_as_a_network(encoder, drawn):
    trainer = scenario(points(), model={"encoder": encoder})
    assert ("network" in layout.panes(trainer.debugger)) == drawn
    if drawn:
        names = [column.names for column in content(trainer, "network").columns]
        assert names == [["x1", "x2"], ["u1", "u2", "u3"], ["out"]]


@pytest.mark.parametrize(
    ("activation", "expected"),
    [
        ("relu", ["dead", ""]),
        ("step", ["dead", ""]),
        ("tanh", ["", "saturated"]),
        ("sigmoid", ["saturated", "saturated"]),
        ("gelu", ["", ""]),
        ("leaky-relu", ["", ""]),
        ("linear", ["", ""]),
    ],
)
def test_a_units_flag_follows_from_the_shape_of_its_activation(activation, expected):
    assert (
        flags(np.tile([0.0, 1.0], (5, 1)), traits_of(ACTIVATIONS[activation]), ["a", "b"])
        == expected
    )
