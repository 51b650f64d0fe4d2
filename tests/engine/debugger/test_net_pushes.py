"""Net pushes: each feature's move goes to the rows that pushed it that way."""

import numpy as np
import pytest
from setups import NUMBERS, WORDS, points, scenario, texts
from stepgrad.engine.debugger.explain.pushes import net_pushes
from stepgrad.scenarios import load
from textbook import Optimizer

DATA = {
    "two classes": (points(), NUMBERS),
    "four classes": (points(16, classes=4), NUMBERS),
    "sparse": (texts(12, classes=3, vocabulary=9), WORDS),
}


def textbook_shares(trainer, optimizer, x):
    """The weights are the sum of a model for each row, and one for the penalties and edits."""
    learner, labels = trainer.debugger.learner, trainer.debugger.dataset.labels
    classes = int(labels.max()) + 1
    y = np.eye(classes)[labels.astype(int)][:, int(classes == 2) :]
    shape = (len(x) + 1, x.shape[1], y.shape[1])
    shares, textbook = np.zeros(shape), Optimizer(optimizer)
    for t in range(1, trainer.step + 1):
        rate = 0.1 if t <= 5 else 0.2
        if t == 4:
            shares[-1, -1, 0] += 0.5 - shares[:, -1, 0].sum()
        w, batch, g = shares.sum(axis=0), learner.batches.after(t - 1), np.zeros(shape)
        odds = np.exp(x[batch] @ w)
        chances = odds / (odds.sum(axis=1, keepdims=True) + (classes == 2))
        g[batch] = x[batch, :, None] * (chances - y[batch])[:, None] / len(batch)
        g[batch] *= learner.dataset.row_weights[batch, None, None]
        g *= min(1, 0.3 / np.linalg.norm(g.sum(axis=0)))
        g[-1, :-1] = 0.05 * w[:-1]
        if optimizer == "adamw":
            shares[-1, :-1] -= rate * 0.01 * w[:-1]
        shares -= rate * textbook.move(g, t)
    return shares[:-1]


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adagrad", "adam", "adamw"])
@pytest.mark.parametrize("data", DATA)
def test_each_net_push_is_that_of_a_textbook(data, optimizer, monkeypatch):
    monkeypatch.setattr(net_pushes, "BLOCK", 5)
    train = {"optimizer": optimizer, "batch": 5, "epochs": 6, "rate": 0.1, "l2": 0.05, "clip": 0.3}
    rows, features = DATA[data]  # Unequal weights keep any two rows from cancelling exactly.
    rows = [row | {"count": (at + 2) ** 0.5} for at, row in enumerate(rows)]
    trainer = scenario(rows, features, data={"weight": "count"}, model={"hidden": []}, train=train)
    trainer.seek(3).do("set 1,1,bias 0.5")
    trainer.seek(5).do("set train.rate=0.2")
    matrix = trainer.seek(14).debugger.dataset.inputs.matrix
    x = np.c_[matrix.toarray() if data == "sparse" else matrix, np.ones(matrix.shape[0])]
    shares = textbook_shares(trainer, optimizer, x)
    for example in 2, 7:
        found = trainer.influence(example)
        pushes, expected = shares @ found.signs[0] * x[example - 1], np.zeros(len(x))
        for column in pushes.T:
            winners = [row for row, push in enumerate(column) if push * column.sum() > 0]
            expected[winners] += column.sum() * column[winners] / column[winners].sum()
        assert found.pushes == pytest.approx(pushes.sum(axis=1), abs=1e-9)
        assert found.net.pushes == pytest.approx(expected, abs=1e-9)
        assert np.abs(found.net.pushes - found.pushes).max() > 1e-3
        assert sum(found.net.parts.values()) + found.rest == pytest.approx(found.change, abs=1e-9)


@pytest.mark.parametrize("optimizer", ["adagrad", "adam"])
def test_rows_that_cancel_exactly_get_no_wild_net_push(optimizer):
    rows = [
        {"x1": x1, "x2": x2, "y": y} for x1, x2, y in [(1, 1, 0), (1, 2, 1), (2, 1, 0), (2, 3, 1)]
    ]
    train = {"optimizer": optimizer, "batch": "all", "epochs": 5, "rate": 0.1}
    found = scenario(rows, NUMBERS, model={"hidden": []}, train=train).train().influence(4)
    assert np.abs(found.net.pushes).max() < 5
    assert found.net.pushes.sum() == pytest.approx(found.change, abs=1e-9)


def test_rows_that_tie_a_rare_word_to_a_label_rise_above_those_that_cancel():
    random, common = np.random.default_rng(0), ["it", "was", "so", "the", "and", "very"]
    rows = [{"text": " ".join(random.choice(common, 4)), "y": "ab"[at % 2]} for at in range(400)]
    rows += [{"text": f"zorblat {word}", "y": "b"} for word in (common * 2)[:10]]
    trainer = scenario(rows, WORDS, model={"hidden": []}, train={"epochs": 20, "batch": 8}).train()
    found = trainer.influence("it was so very zorblat")
    planted = [sum(number > 400 for number in list(f.parts)[:10]) for f in (found, found.net)]
    assert found.prediction == "b" and planted[0] < 5 and planted[1] == 10


def test_an_example_whose_features_are_all_0_is_pushed_through_the_bias():
    trainer = scenario(points(classes=3), NUMBERS, model={"hidden": []}, train={"epochs": 5})
    found = trainer.train().influence({"x1": 0, "x2": 0})
    assert found.change and found.net.pushes.sum() == pytest.approx(found.change, abs=1e-9)
    assert (found.net.pushes * found.change >= 0).all()


def test_a_dropped_row_has_no_net_push():
    trainer = scenario(points(), NUMBERS, model={"hidden": []}, train={"epochs": 5})
    trainer.do("drop 3")
    found = trainer.train().influence(1)
    assert found.net.pushes[2] == 0 and 3 not in found.net.parts
    assert sum(found.net.parts.values()) == pytest.approx(found.change, abs=1e-9)


def test_a_network_has_only_raw_pushes():
    trainer = load("xor").seek(3)
    assert trainer.influence(2).net is None and "pushes" not in trainer.do("influence 2")


@pytest.mark.parametrize(("name", "kinds"), [("sarcasm", "net raw"), ("plane", "raw net")])
def test_the_printed_list_starts_net_for_text_and_raw_for_a_table(name, kinds):
    trainer = load(name).seek(20)
    found = trainer.influence(7)
    for kind in kinds.split():
        pushes = (found.net if kind == "net" else found).pushes
        lines = trainer.do("influence 7").splitlines()
        figures = [float(line.split()[0]) for line in lines if "hardest at" in line]
        assert any(f"These are {kind} pushes" in line for line in lines)
        assert max(map(abs, figures)) == pytest.approx(np.abs(pushes).max(), abs=1e-3)
        trainer.do("toggle raw")
