"""Training agrees with a plain implementation that shares no code with the engine.

That one has no backward rules at all. It differentiates its forward pass with a complex step,
which is exact to rounding.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from setups import OPTIMIZERS, WORDS, points, scenario, texts
from stepgrad.engine.data.inputs import SparseInputs

ACTIVATIONS = {
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": np.tanh,
    "relu": lambda z: z * (z.real > 0),
    "step": lambda z: (z.real >= 0) + 0 * z,
    "linear": lambda z: z,
}
LOSSES = {
    "squared": lambda s, y: (s - y) ** 2,
    "absolute": lambda s, y: (s - y) * np.sign((s - y).real),
    "hinge": lambda s, y: (1 - s * y) * ((s * y).real < 1),
    "perceptron": lambda s, y: -s * y * ((s * y).real <= 0),
    "logistic": lambda s, y: np.log(1 + np.exp(-s * y)),
    "cross-entropy": lambda s, y: (y > 0) * (np.log(np.exp(s).sum(1, keepdims=True)) - s),
}
SCHEDULES = {
    "constant": lambda count, epoch: 1,
    "inverse-sqrt": lambda count, epoch: count**-0.5,
    "inverse": lambda count, epoch: 1 / count,
    "exponential": lambda count, epoch: 0.9**epoch,
}


class Plain:
    def __init__(self, trainer, x, labels, activation, settings):
        self.settings, self.x, self.activation = settings, x, ACTIVATIONS[activation]
        start = trainer.weights()
        self.shapes = {name: array.shape for name, array in start.items()}
        self.w = flat(start)
        self.penalised = flat({n: np.full(s, "weights" in n) for n, s in self.shapes.items()})
        self.first, self.second = np.zeros_like(self.w), np.zeros_like(self.w)
        self.row_weights = np.ones(len(x))
        classes = trainer.report()["classes"]
        if classes is None:
            self.y = np.array(labels)[:, None]
            return
        self.y = np.array([[1 if str(label) == c else -1 for c in classes] for label in labels])
        if len(classes) == 2 and settings["loss"] != "cross-entropy":
            self.y = self.y[:, 1:]
        if (chosen := settings.get("class_weights")) == "balanced":
            chosen = {str(y): len(labels) / len(classes) / labels.count(y) for y in labels}
        self.row_weights = np.array([(chosen or {}).get(str(y), 1) for y in labels])

    def losses(self, w, rows):
        h, start = self.x[rows], 0
        for name, shape in self.shapes.items():
            part = w[start : (start := start + np.prod(shape))].reshape(shape)
            if "bias" in name:
                h = h + part
            else:
                h = (h if name == "layer1.weights" else self.activation(h)) @ part
        return LOSSES[self.settings["loss"]](h, self.y[rows]).sum(axis=1)

    def gradient(self, rows):
        nudged = self.w + 1e-30j * np.eye(len(self.w))
        means = [(self.losses(w, rows) * self.row_weights[rows]).mean() for w in nudged]
        return np.imag(means) / 1e-30

    def update(self, rows, count, epoch):
        settings, g = self.settings, self.gradient(rows)
        rate = settings["rate"] * SCHEDULES[settings.get("schedule", "constant")](count, epoch)
        if np.linalg.norm(g) > settings.get("clip", np.inf):
            g *= settings["clip"] / np.linalg.norm(g)
        g += settings.get("l2", 0) * self.w * self.penalised
        optimizer, gain = settings.get("optimizer", "sgd"), 1
        if optimizer == "momentum":
            self.first = g = 0.9 * self.first + g
            gain = 10
        elif optimizer == "adagrad":
            self.second += g**2
            gain = 1 / (np.sqrt(self.second) + settings.get("epsilon", 1e-10))
            g = g * gain
        elif optimizer == "adam":
            self.first = 0.9 * self.first + 0.1 * g
            self.second = 0.999 * self.second + 0.001 * g**2
            gain = 1 / (np.sqrt(self.second / (1 - 0.999**count)) + settings.get("epsilon", 1e-8))
            g = self.first / (1 - 0.9**count) * gain
        self.w = self.w - rate * g
        pull = rate * settings.get("l1", 0) * gain * self.penalised
        self.w = np.sign(self.w) * np.maximum(np.abs(self.w) - pull, 0)


def flat(arrays):
    return np.concatenate(list(arrays.values()), axis=None)


def compare(rows, hidden=(3,), activation="tanh", **settings):
    """Two epochs, whose last batches are short; every update is compared."""
    settings = {"loss": "logistic", "rate": 0.1, "batch": 4} | settings
    model = {"hidden": list(hidden), "activation": activation, "init": "random"}
    train = settings | {"shuffle": False, "epochs": 2}
    if "text" in rows[0]:
        trainer = scenario(rows, WORDS, model=model, train=train)
        assert trainer.debugger.dataset.inputs.sparse
        words = [name.removeprefix("text:") for name in trainer.debugger.dataset.pipeline.names]
        x = np.array([[row["text"].split().count(word) for word in words] for row in rows])
    else:
        task = "regress" if isinstance(rows[0]["y"], float) else "classify"
        trainer = scenario(rows, data={"task": task}, model=model, train=train)
        x = np.array([[row["x1"], row["x2"]] for row in rows])
    plain = Plain(trainer, x, [row["y"] for row in rows], activation, settings)
    size = len(rows) if settings["batch"] == "all" else settings["batch"]
    for epoch in range(2):
        for start in range(0, len(rows), size):
            plain.update(slice(start, start + size), trainer.step + 1, epoch)
            trainer.do("next")
            assert_allclose(flat(trainer.weights()), plain.w, rtol=1e-9, atol=1e-11)
    assert trainer.step == trainer.debugger.timeline.end
    assert trainer.value("train.loss") == pytest.approx(plain.losses(plain.w, slice(None)).mean())
    return trainer


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("loss", LOSSES)
def test_losses(loss, classes):
    compare(points(classes=classes), loss=loss)


@pytest.mark.parametrize("loss", ["squared", "absolute"])
def test_regression(loss):
    compare(points(classes=0), loss=loss)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_activations_in_a_deep_network(activation):
    compare(points(), hidden=(3, 2, 3), activation=activation)


@pytest.mark.parametrize(
    "extra",
    [{}, {"l2": 0.3}, {"l1": 0.1}, {"clip": 0.2}, {"clip": 0.3, "l2": 0.1, "l1": 0.02}],
    ids=str,
)
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_optimizers_with_penalties_and_clipping(optimizer, extra):
    compare(points(), optimizer=optimizer, **extra)


@pytest.mark.parametrize(
    "settings",
    [
        *({"schedule": name} for name in SCHEDULES),
        {"batch": 1},
        {"batch": "all"},
        {"optimizer": "adagrad", "epsilon": 0.1},
        {"optimizer": "adam", "epsilon": 0.1},
        {"class_weights": "balanced"},
        {"class_weights": {"1": 3.0}},
    ],
    ids=str,
)
def test_other_settings(settings):
    compare(points(), **settings)


@pytest.mark.parametrize("extra", [{"batch": 1}, {"clip": 0.3}, {"l2": 0.1, "l1": 0.01}], ids=str)
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_sparse_input_equals_the_dense_definition(optimizer, extra):
    compare(texts(6, vocabulary=12), hidden=(2,), optimizer=optimizer, **extra)


def test_a_batch_that_stays_sparse(monkeypatch):
    monkeypatch.setattr(SparseInputs, "DENSE_CELLS", 0)
    compare(texts(7, classes=3, vocabulary=12), hidden=(), loss="cross-entropy")


def test_l1_reaches_exact_zeros():
    assert compare(points(), l1=1.0).value("zeros") >= 3


def test_shuffling_visits_each_row_once_an_epoch_in_a_new_order():
    batches = scenario(points(), train={"batch": 4}).debugger.learner.batches
    epochs = [np.concatenate(list(batches.between(3 * n, 3 * n + 3))) for n in (0, 1, 372, 373)]
    assert all(sorted(order) == list(range(11)) for order in epochs)
    assert len({tuple(order) for order in epochs}) == 4


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_baseline_agrees_with_scikit_learns_dummy(classes):
    from sklearn.dummy import DummyClassifier, DummyRegressor

    rows = points(80, classes)[:70] + [{"x1": 0, "x2": 0, "y": 1}] * 20
    trainer = scenario(rows, data={"test": 0.3, "scale_target": not classes})
    dataset = trainer.debugger.dataset
    train, test = (dataset.labels[dataset.splits[name]] for name in ("train", "test"))
    dummy = (DummyClassifier() if classes else DummyRegressor()).fit(train[:, None], train)
    found = trainer.report()["baseline"]
    assert found[dataset.task.headline] == pytest.approx(dummy.score(test[:, None], test))


def test_a_row_weight_counts_as_so_many_copies():
    rows = [row | {"w": 1 + n % 3} for n, row in enumerate(points(9))]
    copies, train = [row for row in rows for _ in range(row["w"])], {"batch": "all"}
    weighted = scenario(rows, data={"weight": "w"}, train=train).seek(5).debugger.state.weights
    assert weighted == pytest.approx(scenario(copies, train=train).seek(5).debugger.state.weights)
