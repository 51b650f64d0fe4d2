"""Every encoder layer agrees with PyTorch's, in values, in gradients and along a run."""

import numpy as np
import pytest
from encoder_cases import ENCODERS, build, case, conv, images, jostled, pool
from numpy.testing import assert_allclose
from stepgrad.scenarios import load

torch = pytest.importorskip("torch", reason="PyTorch is the oracle here: pip install torch")
from torch_twin import Twin  # noqa: E402

LENGTHS = (5, 4, 9, 13, 6, 7)  # PyTorch refuses a text that is shorter than a window


def assert_agrees(network, state):
    """Ours takes one padded batch. PyTorch takes each row alone, so it sees no padding."""
    trace, twin = network.trace(state), Twin(network, state.weights)
    alone = [twin.batch(trace.rows[at : at + 1]) for at in range(len(trace.rows))]
    scores = torch.cat([twin(x, lengths) for x, lengths, _ in alone]).detach()
    assert_allclose(trace.values[network.wiring.scores], scores, rtol=0, atol=1e-12)
    (sum(twin.loss(*row) for row in alone) / len(alone)).backward()
    expected = twin.gradient()
    assert np.abs(expected[: network.wiring.slots[network.wiring.layers[0].node].stop]).max() > 1e-6
    assert_allclose(network.gradient(trace), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("name", ENCODERS)
def test_scores_and_gradients(name, bias):
    trainer = case(name, LENGTHS, model__bias=bias, model__hidden=[3], train__batch="all")
    assert_agrees(trainer.problem.learner, jostled(trainer.problem.learner))


@pytest.mark.parametrize("pooling", [pool(), pool(size=2), pool(size=3, stride=1)])
def test_a_tie_for_the_largest_goes_to_the_first(pooling):
    rows, template = images()
    rows = [{k: v if k == "label" else round(v) for k, v in row.items()} for row in rows]
    network = build([conv(size=2), pooling], (rows, template)).problem.learner
    state = jostled(network)
    state.weights[:8] = 0.25  # so windows with equal ink tie, wherever in them it lies
    assert_agrees(network, state)


@pytest.mark.parametrize("scenario", ["shapes", "word-order"])
def test_the_benchmark_gives_pytorch_the_same_work_in_padded_batches(scenario):
    network = load(scenario, settings={"data.size": 100}).problem.learner
    state = jostled(network)
    trace, twin = network.trace(state), Twin(network, state.weights)
    twin.loss(*twin.batch(trace.rows)).backward()
    assert_allclose(network.gradient(trace), twin.gradient(), rtol=0, atol=1e-12)
