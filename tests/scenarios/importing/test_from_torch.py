"""A PyTorch Sequential predicts here as it does in PyTorch."""

import numpy as np
import pytest
from stepgrad.scenarios import UserError, load

torch = pytest.importorskip("torch")
nn = torch.nn

X = np.random.default_rng(0).normal(size=(60, 3))
THREE = np.array([10, 2, 7])[np.arange(60) % 3]
TWO = (X[:, 0] < 0.8).astype(int)


def outputs(network):
    with torch.no_grad():
        return network.eval()(torch.tensor(X).to(next(network.parameters()).dtype)).numpy()


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_mixed_nested_and_shared_layers_give_the_same_numbers(dtype, tmp_path):
    relu = nn.ReLU()
    network = nn.Sequential(
        nn.Flatten(),
        nn.Sequential(nn.Linear(3, 8), relu, nn.Dropout(0.2), nn.Linear(8, 8, bias=False), relu),
        *(nn.Linear(8, 5), nn.GELU("tanh"), nn.Linear(5, 5), nn.LeakyReLU(), nn.Linear(5, 4)),
        *(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 4), nn.Sigmoid(), nn.Linear(4, 1)),
    ).to(dtype)
    load(X, X[:, 0], start=network, settings={"train.epochs": 1}).train().save(tmp_path / "r")
    found = load(tmp_path / "r").seek(0).predict(X).labels
    tolerance = 1e-6 if dtype == torch.float32 else 1e-12
    assert found == pytest.approx(outputs(network)[:, 0], abs=tolerance)


@pytest.mark.parametrize("last", [nn.Identity(), nn.Softmax(1), nn.LogSoftmax(-1)])
@pytest.mark.parametrize("y", [TWO, THREE], ids=["two", "three"])
def test_the_scores_are_of_the_classes_in_sorted_order(y, last):
    classes = sorted(set(y.tolist()))
    network = nn.Sequential(nn.Linear(3, 6), nn.ReLU(), nn.Linear(6, len(classes)), last)
    found = load(X, y, start=network).predict(X)
    expected = torch.softmax(torch.tensor(outputs(network[:-1])), 1).numpy()
    assert found.classes == classes and found.probabilities == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("last", [nn.Identity(), nn.Sigmoid()])
def test_one_score_is_the_log_odds_of_the_second_class(last):
    network = nn.Sequential(nn.Linear(3, 1), last)
    found = load(X, TWO, start=network).predict(X)
    expected = 1 / (1 + np.exp(-outputs(network[0])[:, 0]))
    assert found.classes == [0, 1] and found.probabilities[:, 1] == pytest.approx(
        expected, abs=1e-6
    )


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


@pytest.mark.parametrize(
    ("middle", "said"),
    [
        (nn.BatchNorm1d(3), "layer 1, BatchNorm1d"),
        (nn.Sequential(nn.ReLU(), nn.Conv1d(1, 1, 1)), "layer 1.1, Conv1d"),
        (Residual(nn.Linear(3, 3)), "layer 1, Residual"),
        (nn.GELU(), "layer 1, GELU.*approximate='tanh'"),
        (nn.LeakyReLU(0.2), "layer 1, LeakyReLU"),
        (nn.Softmax(1), "layer 1, Softmax"),
        (nn.Sequential(nn.ReLU(), nn.Tanh()), "layer 1.1, Tanh"),
    ],
)
def test_any_other_layer_is_refused_by_its_name(middle, said):
    with pytest.raises(UserError, match=said):
        load(X, THREE, start=nn.Sequential(nn.Linear(3, 3), middle, nn.Linear(3, 3)))


@pytest.mark.parametrize(
    ("network", "said"),
    [
        (nn.Sequential(nn.Linear(3, 3), nn.ReLU()), "layer 1, ReLU"),
        (nn.Sequential(nn.Linear(3, 3), nn.Softmax(0)), "layer 1, Softmax"),
        (nn.Linear(3, 4), "has 4 scores, but the target has the classes"),
        (nn.LSTM(3, 3), "cannot import LSTM"),
    ],
)
def test_a_network_whose_end_does_not_give_the_classes_is_refused(network, said):
    with pytest.raises(UserError, match=said):
        load(X, THREE, start=network)
