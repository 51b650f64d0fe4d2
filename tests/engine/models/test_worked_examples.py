"""Examples that are small enough to work out by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from setups import WORDS, bits, points, scenario
from stepgrad.scenarios import load

X = [{"kind": "number", "columns": ["x"]}]
REGRESS = {"task": "regress"}
CORNERS = [(0, 0), (0, 1), (1, 0), (1, 1)]


def answers(trainer, pairs=CORNERS):
    return trainer.predict(np.array(pairs)).labels


@pytest.mark.parametrize(
    ("gate", "weights", "table"),
    [
        ("or", [1, 1, -0.5], "0111"),
        ("and", [1, 1, -1.5], "0001"),
        ("nand", [-1, -1, 1.5], "1110"),
        ("nor", [-1, -1, 0.5], "1000"),
    ],
)
def test_gates(gate, weights, table):
    by_hand = load(gate, settings={"model.init": [[weights]]})
    assert answers(by_hand) == answers(load(gate).train()) == list(table)
    assert by_hand.value("train.accuracy") == 1


def test_xor_by_hand():
    init = [[[1, 1, -0.5], [-1, -1, 1.5]], [[1, 1, -1.5]]]
    settings = {"model.hidden": [2], "model.activation": "step", "model.init": init}
    assert answers(load("xor", settings=settings)) == list("0110")


@pytest.mark.parametrize("hidden", [[], [4, 4]])
def test_no_linear_model_learns_xor(hidden):
    trainer = load("xor", settings={"model.hidden": hidden, "model.activation": "linear"})
    trainer.do("break train.accuracy > 0.75")
    trainer.do("continue")
    assert trainer.step == trainer.debugger.timeline.end


def test_a_product_feature_solves_xor():
    settings = {"features.2": {"kind": "product", "terms": ["x1*x2"]}}
    assert load("xor-linear", settings=settings).train().value("train.accuracy") == 1


def test_cars_by_hand():
    init = [[[1, -1, -1], [-1, 1, -1]], [[1, 1, -0.5]]]
    trainer = load("cars", settings={"model.activation": "step", "model.init": init})
    assert answers(trainer, [(1, 3), (3, 1), (2, 1), (1, 0.5)]) == ["safe"] * 3 + ["collide"]


def test_the_hidden_units_of_cars_take_one_side_each():
    trainer = load("cars").train()
    pairs = ("3, 0", "0, 0", "0, 3")
    units = np.array([trainer.explain(pair).hidden[0][1] for pair in pairs]).T
    assert sorted(units.round().tolist()) == [[0, 0, 1], [1, 0, 0]]


def test_step_units_never_move_and_twins_stay_twins():
    frozen = load("cars", settings={"model.activation": "step"})
    before, after = frozen.weights(), frozen.seek(100).weights()
    assert np.array_equal(before["layer1.weights"], after["layer1.weights"])
    assert not np.array_equal(before["layer2.weights"], after["layer2.weights"])
    first, second = (
        load("cars", settings={"model.init": 0.1}).seek(100).weights()["layer1.weights"].T
    )
    assert np.array_equal(first, second) and first[0] != 0.1


def test_three_points():
    trainer = load("three-points")
    start = [trainer.value(name) for name in ("train.loss", "gradient x1", "gradient x2")]
    assert start == pytest.approx([7, -4, 2 / 3])
    end = [trainer.train().value(name) for name in ("x1", "x2", "train.loss")]
    assert end == pytest.approx([3, -1, 2 / 3], abs=1e-4)


def test_backpropagation():
    trainer = load("backprop")
    expected = {
        "value h": [0.5, 0.731059],
        "score 1": 0.268941,
        "train.loss": 0.534447,
        "gradient w": [-0.731059, -1.068893],
        "gradient V": [-0.731059, -1.462117, 0.287470, 0.574939],
        "gradient x2->h1": -1.462117,
    }
    for name, value in expected.items():
        assert trainer.value(name) == pytest.approx(value, abs=1e-6), name


def test_a_reused_node_gets_both_paths():
    nodes = [
        {"name": "b", "op": "+", "args": ["a", "a"]},
        {"name": "c", "op": "*", "args": ["b", "b"]},
    ]
    trainer = load("expression", settings={"graph": {"inputs": {"a": 1}, "nodes": nodes}})
    assert trainer.value("gradient a") == 8


def test_two_class_softmax_is_logistic_regression():
    w1, w2 = np.array([0.3, -1, 0.2]), np.array([-0.5, 2, 1])
    rows = points()
    softmax = scenario(
        rows, model={"init": [[w1.tolist(), w2.tolist()]]}, train={"loss": "cross-entropy"}
    )
    logistic = scenario(rows, model={"init": [[(w2 - w1).tolist()]]})
    assert softmax.predict(rows).labels == logistic.predict(rows).labels
    assert_allclose(softmax.predict(rows).confidence, logistic.predict(rows).confidence)


def test_a_linear_model_draws_a_circle():
    square = {"kind": "product", "terms": ["x1^2 + x2^2"]}
    trainer = load("circle", settings={"model.hidden": [], "features.2": square}).train()
    ring = np.exp(1j * np.arange(12))[:, None].view(float)
    assert set(answers(trainer, 2 * ring)) == {"inner"}
    assert set(answers(trainer, 4 * ring)) == {"edge"}


def test_a_square_feature_adds_parabolas():
    rows = [{"x": x, "y": x + x * x} for x in (-1.0, -0.5, 0.5, 1.0)]
    tables = {"data": REGRESS, "model": {"bias": False}, "train": {"epochs": 100}}
    line = scenario(rows, X, **tables).train()
    parabola = scenario(rows, [*X, {"kind": "product", "terms": ["x^2"]}], **tables).train()
    assert line.value("prediction of 0") == 0
    assert parabola.value("train.loss") < 1e-6 < 0.5 < line.value("train.loss")


@pytest.mark.parametrize(("words", "fits"), [({}, False), ({"n": [1, 2]}, True)])
def test_negation_needs_more_than_unigrams(words, fits):
    labels = {"good": 1, "bad": 0, "not good": 0, "not bad": 1}
    rows = [{"text": text, "y": y} for text, y in labels.items()]
    trainer = scenario(rows, [WORDS[0] | words], train={"epochs": 100}).train()
    assert (trainer.value("train.accuracy") == 1) == fits


def test_a_score_of_zero_is_positive_and_moves_a_perceptron():
    trainer = load("and", settings={"train.loss": "perceptron", "train.shuffle": False})
    assert answers(trainer) == list("1111")
    assert trainer.seek(1).value("bias") == -0.5


def test_hinge_rests_at_margin_one():
    rows = [{"x": 1, "y": 1}, {"x": -1, "y": 0}]
    trainer = scenario(rows, X, model={"init": [[[1, 0]]]}, train={"loss": "hinge"})
    assert trainer.value("fingerprint") == trainer.train().value("fingerprint")


@pytest.mark.parametrize("loss", ["logistic", "hinge", "perceptron", "squared", "cross-entropy"])
def test_the_spelling_of_labels_changes_nothing(loss):
    fingerprints = set()
    for names in [("ham", "spam"), (0, 1), (-1, 1), (False, True), ("False", "True")]:
        rows = [row | {"y": names[row["y"]]} for row in points(20)]
        trainer = scenario(rows, data={"test": 0.2}, train={"loss": loss, "epochs": 2}).train()
        assert trainer.report()["classes"] == [str(name) for name in names]
        fingerprints.add(bits(trainer))
    assert len(fingerprints) == 1


@pytest.mark.parametrize("batch", [1, 4])
def test_l2_is_the_same_at_any_batch_size_and_spares_the_bias(batch):
    train = {"rate": 0.1, "l2": 0.1, "batch": batch}
    trainer = scenario([{"x": 0, "y": 1}] * 4, X, data=REGRESS, model={"init": 1}, train=train)
    assert (trainer.seek(1).value("x"), trainer.value("bias")) == (pytest.approx(0.99), 1)


def test_features_are_fitted_on_training_rows_alone():
    rows = [{"x": x, "text": text, "y": x % 4} for x, text in [(0, "a"), (2, "b"), (1000, "new")]]
    features = [X[0] | {"scale": "standard"}, *WORDS]
    trainer = scenario(rows, features, data={"time": "x", "test": 0.3})
    dataset = trainer.debugger.dataset
    assert dataset.pipeline.names == ["x", "text:a", "text:b"]
    assert dataset.inputs.column(0).tolist() == [-1, 1, 999]


@pytest.mark.parametrize("batch", [1, 3])
def test_a_row_with_no_known_features_scores_as_the_bias(batch):
    rows = [{"text": text, "y": y} for text, y in [("good", 1), ("", 1), ("bad", 0)]]
    trainer = scenario(rows, WORDS, train={"batch": batch}).train()
    assert trainer.value("score 2") == trainer.value("score of unseen") == trainer.value("bias") > 0
    assert [term.feature for term in trainer.explain("unseen").terms] == ["bias"]


@pytest.mark.parametrize(
    ("x", "train", "cause"),
    [
        (10, {"rate": 1}, "learning rate, 1, is too high"),
        (1, {"rate": 0.3, "l2": 10}, "l2"),
    ],
)
def test_divergence_stops_says_why_and_rewinds(x, train, cause, recwarn):
    def fresh():
        return scenario([{"x": x, "y": 1}], X, data=REGRESS, train=train | {"epochs": 5000})

    trainer = fresh().train()
    step, message = trainer.step, trainer.report()["diverged"]
    assert 10 < step < 5000 and np.isfinite(trainer.debugger.state.array).all()
    assert f"after step {step}" in message and "overflows in loss" in message
    assert "learning rate" in message and cause in trainer.findings()[0]["message"]
    assert cause in trainer.do("next") and bits(trainer) == bits(fresh().seek(step))
    assert trainer.do("why 1") and trainer.do("blame x") and trainer.do("print norm")
    assert bits(trainer.seek(3)) == bits(fresh().seek(3)) and not trainer.report()["diverged"]
    trainer.do("set train.rate 0.001")
    assert trainer.train().step == 5000 and not trainer.report()["diverged"]
    assert not recwarn.list
