"""Every encoder layer agrees with PyTorch's, in values, in gradients and along a run."""

import numpy as np
import pytest
from encoder_cases import (
    ENCODERS,
    LANGUAGE_MODELS,
    build,
    case,
    conv,
    images,
    jostled,
    language_case,
    pool,
    trace_of,
)
from numpy.testing import assert_allclose
from stepgrad.scenarios import load

torch = pytest.importorskip("torch", reason="PyTorch is the oracle here: pip install torch")
from torch_twin import Twin  # noqa: E402

torch.set_num_threads(1)  # On such small arrays, more threads only wait for each other.
LENGTHS = (5, 4, 9, 13, 6, 7)  # PyTorch refuses a text that is shorter than a window


def assert_agrees(network, state):
    """Ours takes one padded batch. PyTorch takes each row alone, so it sees no padding."""
    trace, twin = trace_of(network, state), Twin(network, state.weights)
    alone = [twin.batch(trace.rows[at : at + 1]) for at in range(len(trace.rows))]
    scores = torch.cat([twin(x, lengths) for x, lengths, _ in alone]).detach()
    assert_allclose(trace.values[network.tracer.scores], scores, rtol=0, atol=1e-12)
    (sum(twin.loss(*row) for row in alone) / len(alone)).backward()
    expected = twin.gradient()
    assert np.abs(expected[: network.parameters.ordered[0].size]).max() > 1e-6
    assert_allclose(network.tracer.gradient(trace), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("name", ENCODERS)
def test_scores_and_gradients(name, bias):
    trainer = case(name, LENGTHS, model__bias=bias, model__hidden=[3], train__batch="all")
    assert_agrees(trainer.problem.learner, jostled(trainer.problem.learner))


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("name", LANGUAGE_MODELS)
def test_a_language_models_scores_and_gradients(name, bias, tmp_path):
    """Again PyTorch takes each line alone. Every token counts equally in the loss."""
    network = language_case(tmp_path, name, model__bias=bias).problem.learner
    state = jostled(network)
    trace, twin = trace_of(network, state), Twin(network, state.weights)
    lengths = network.dataset.inputs.lengths[trace.rows]
    for row, scores, length in zip(
        trace.rows, trace.values[network.tracer.scores], lengths, strict=True
    ):
        line = twin.batch(np.array([row]))
        assert_allclose(scores[:length], twin(*line[:2])[0].detach(), rtol=0, atol=1e-12)
        (twin.loss(*line) * length / lengths.sum()).backward()
    expected = twin.gradient()
    for parameter in network.parameters.ordered:
        assert np.abs(network.parameters.view(parameter, expected)).max() > 1e-7
    assert_allclose(network.tracer.gradient(trace), expected, rtol=0, atol=1e-12)


def test_the_transformer_benchmark_gives_pytorch_the_same_work(tmp_path):
    network = language_case(tmp_path, "transformer").problem.learner
    state = jostled(network)
    trace, twin = trace_of(network, state), Twin(network, state.weights)
    twin.loss(*twin.batch(trace.rows)).backward()
    assert_allclose(network.tracer.gradient(trace), twin.gradient(), rtol=0, atol=1e-12)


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
    trace, twin = trace_of(network, state), Twin(network, state.weights)
    twin.loss(*twin.batch(trace.rows)).backward()
    assert_allclose(network.tracer.gradient(trace), twin.gradient(), rtol=0, atol=1e-12)


@pytest.mark.parametrize("schedule", ["cosine", "linear"])
def test_adamw_with_a_warm_up_and_a_fall_follows_pytorchs(schedule):
    keys = {"optimizer": "adamw", "weight_decay": 0.3, "warmup": 4, "schedule": schedule}
    keys |= {"rate": 0.05, "epochs": 7}
    trainer = case("image residual", **{f"train__{key}": value for key, value in keys.items()})
    network, schedules = trainer.problem.learner, torch.optim.lr_scheduler
    twin, end = Twin(network, network.start().weights), trainer.debugger.timeline.end
    groups = [
        {"params": [p for p in twin.places if p.dim() > 1], "weight_decay": 0.3},
        {"params": [p for p in twin.places if p.dim() == 1], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, lr=0.05)
    rise = schedules.LinearLR(optimizer, 1 / 4, 1, 3)
    if schedule == "cosine":
        fall = schedules.CosineAnnealingLR(optimizer, end - 4)
    else:
        fall = schedules.LinearLR(optimizer, 1, 0, end - 4)
    both = schedules.SequentialLR(optimizer, [rise, fall], [4])
    for rows in network.batches.between(0, end):
        optimizer.zero_grad()
        twin.loss(*twin.batch(rows)).backward()
        optimizer.step()
        both.step()
    weights = trainer.seek(end).debugger.state.weights
    for parameter, places in twin.places.items():
        assert_allclose(weights[places], parameter.detach(), rtol=0, atol=1e-8)
