"""What is done only for speed, and only at some sizes, changes no result."""

from itertools import product

import numpy as np
import pytest
from encoder_cases import build, case, images
from numpy.testing import assert_allclose, assert_array_equal
from stepgrad.engine.autograd.optimizers import AdaGrad, Adam, Momentum
from stepgrad.engine.data.inputs import DenseInputs
from stepgrad.engine.data.sparse_batch import sparse_batch
from stepgrad.engine.layers import products
from stepgrad.engine.layers.pooling import pool
from stepgrad.engine.layers.windows import Window
from stepgrad.engine.models.training import updates


def trained(trainer):
    """The state after five updates, and their losses."""
    network = trainer.problem.learner
    state = network.start()
    losses = network.advance(state, 5, network.train)
    return np.append(state.array, losses)


def test_a_small_embedding_is_joined_with_the_same_bits(monkeypatch):
    trainer = case("text rnn", train__optimizer="adam", train__clip=0.05, train__l2=0.1)
    joined = trained(trainer)
    monkeypatch.setattr(updates, "LARGE", 1)
    assert_array_equal(trained(trainer), joined)


def test_an_lstm_trains_the_same_in_panels(monkeypatch):
    trainer = case("text lstm")
    whole = trained(trainer)
    monkeypatch.setattr(products, "PANEL", 8)  # Each column is then a panel.
    assert_allclose(trained(trainer), whole, atol=1e-12)


def test_a_sparse_batch_acts_as_scipys_own_matrix():
    values, columns, starts = np.array([1.0, 2, 3]), np.array([3, 0, 1]), np.array([0, 2, 2, 3])
    batch, dense = sparse_batch(values, columns, starts, (3, 4)), np.zeros((3, 4))
    dense[[0, 0, 2], columns] = values
    w = np.arange(8.0).reshape(4, 2)
    assert_array_equal(batch.dot(w), dense @ w)
    assert_array_equal(batch.T.dot(w[:3]), dense.T @ w[:3])
    single = batch.astype(np.float32)
    assert single.dtype == np.float32
    for same in (single, batch.T.T, batch[[0, 1, 2]], batch.transpose(copy=True).T):
        assert_array_equal(same.toarray(), dense)


@pytest.mark.parametrize("large", [1, 10**6])
def test_an_update_in_pieces_has_the_same_bits(large, monkeypatch):
    monkeypatch.setattr(updates, "LARGE", large)
    penalties = {"train__optimizer": "adamw", "train__l1": 0.01, "train__l2": 0.1}
    trainer = build([], images(), model__hidden=[9, 8], **penalties)
    whole = trained(trainer)
    monkeypatch.setattr(updates, "CACHED", 7)
    assert_array_equal(trained(trainer), whole)


def test_features_too_many_to_copy_train_the_same(monkeypatch):
    trainer = build([], images(), model__hidden=[4], model__dtype="float32")
    copied = trained(trainer)
    monkeypatch.setattr(DenseInputs, "MOST_COPIED", 0)
    assert_array_equal(trained(trainer), copied)


@pytest.mark.parametrize("rows", [1, 64, 601, 1280])
def test_products_in_blocks_are_the_plain_products(rows):
    draw = np.random.default_rng(0).normal
    x, w, b, grad = (draw(size=shape) for shape in [(rows, 60), (60, 70), (1, 70), (2, rows, 70)])
    assert_allclose(products.weighted_sums(x, w, b), x @ w + b, atol=1e-10)
    assert_allclose(products.weight_gradients(x, grad), x.T @ grad, atol=1e-10)
    for given, columns in product((grad, grad[0]), (400, 96)):  # The second is cut into panels.
        stack, out = draw(size=(2, 70, columns)), np.full((2, rows + 3, columns), np.nan)
        products.step_product(given, products.arranged(stack), out[:, :rows])
        assert_allclose(out[:, :rows], given @ stack, atol=1e-10)


@pytest.mark.parametrize("window", [None, Window(17, 17)])
def test_the_first_of_equal_values_wins_a_pool_of_many(window):
    x, op = np.zeros((2, 17, 17, 1)), pool("max", window, sequence=False)
    x[0, [0, 15], [3, 2]] = x[1, 16, 15:] = 1
    out = op.forward(x)
    gradient = op.backward[0](np.ones_like(out), out, x)
    assert np.argwhere(gradient).tolist() == [[0, 0, 3, 0], [1, 16, 15, 0]]


def test_optimizers_round_as_saved_runs_need():
    """Training magnifies rounding. With another order of products, a long run fails its replay."""
    w, g, m, v = np.random.default_rng(0).random((4, 100))
    mean, square = 0.9 * m + (1 - 0.9) * g, 0.999 * v + (1 - 0.999) * (g * g)
    gain = 1 / (np.sqrt(square * (1 / (1 - 0.999**3))) + 1e-8)
    steps = {
        Momentum(): 0.9 * m + g,
        AdaGrad(): g * (1 / (np.sqrt(m + g * g) + 1e-10)),
        Adam(): mean * gain * (1 / (1 - 0.9**3)),
    }
    for optimizer, step in steps.items():
        moved = w.copy()
        optimizer.update(moved, g, 0.3, [m.copy(), v.copy()][: optimizer.memories], 3)
        assert_array_equal(moved, w - 0.3 * step)
