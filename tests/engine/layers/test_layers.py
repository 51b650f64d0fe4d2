"""Convolution, pooling, embeddings and recurrence: their arithmetic, and life in the debugger."""

import re
import tracemalloc
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from encoder_cases import (
    DROPOUT,
    EMBED,
    ENCODERS,
    LSTM,
    NORM,
    RNN,
    build,
    case,
    conv,
    dense,
    images,
    jostled,
    pool,
    residual,
    texts,
    trace_of,
)
from gradcheck import check_op
from numpy.testing import assert_allclose, assert_array_equal
from stepgrad.engine.data.table import Table
from stepgrad.engine.debugger.explain.pushes.blame import blame
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.errors import UserError
from stepgrad.engine.layers.catalog import AnyLayer
from stepgrad.engine.layers.lstm import STATE
from stepgrad.engine.models.training import costs
from stepgrad.engine.models.weight_names import find_weight, name_of
from stepgrad.scenarios import load, load_model

every_encoder = pytest.mark.parametrize("name", ENCODERS)
every_text_encoder = pytest.mark.parametrize("name", [name for name in ENCODERS if "text" in name])
TEXTS = texts([3, 5, 4, 6])


def test_every_kind_of_layer_has_a_case():
    kinds = {
        layer["kind"]
        for layers in [*ENCODERS.values(), [DROPOUT, {"kind": "bigram"}]]
        for layer in layers
    }
    listed = {layer.__struct_config__.tag for layer in get_args(AnyLayer)}
    assert kinds == listed, "Add a case to ENCODERS, in tests/support/encoder_cases.py."


@pytest.mark.parametrize("bias", [True, False])
@every_encoder
def test_each_op_has_the_gradient_of_its_forward_rule(name, bias):
    network = case(
        name, (4, 0, 1, 6), model__bias=bias, train__batch=4 if bias else 2
    ).problem.learner
    values, random = trace_of(network, jostled(network)).values, np.random.default_rng(4)
    for node in network.tracer.graph.nodes:
        if node.op and any(node.op.backward) and node is not network.tracer.loss:
            if node.op.name == "mask":  # −∞ has no slope. The whole gradient's test covers it.
                continue
            # Fresh numbers have no ties, and put junk in the padding.
            given = [values[at] for at in node.inputs]
            op = as_far_as_the_state(node.op) if node.op.name == "lstm" else node.op
            check_op(op, *(random.normal(size=v.shape) if v.dtype == float else v for v in given))


def as_far_as_the_state(lstm):
    """An LSTM's other parts are there to be shown, and no gradient ever reaches them from above."""

    def prepare(grad, state, *inputs):
        parts = lstm.forward(*inputs)
        return lstm.prepare(STATE.backward[0](grad, state, parts), parts, *inputs)

    return replace(
        lstm, forward=lambda *given: STATE.forward(lstm.forward(*given)), prepare=prepare
    )


@every_encoder
def test_the_whole_gradient_matches_finite_differences(name):
    network = case(name, train__batch="all").problem.learner
    state, rows = jostled(network), network.dataset.splits["train"]
    direction = np.random.default_rng(5).normal(size=network.size)

    def loss(amount):
        moved = state.copy()
        moved.weights[:] += amount * direction
        return network.measure(moved, rows)["loss"]

    slope = network.tracer.gradient(trace_of(network, state)) @ direction
    assert slope == pytest.approx((loss(1e-6) - loss(-1e-6)) / 2e-6, abs=1e-7)


def test_a_classroom_network_has_the_textbook_shapes_and_values():
    from scipy.signal import correlate2d

    encoder = [conv(4, 5, activation="relu"), pool(size=2)]
    network = build(encoder, images(10, 10, classes=5), model__bias=False).problem.learner
    values = network.tracer.activations(
        network.start().weights, network.dataset.inputs, np.array([0])
    )
    convolved, pooled = (values[block.out.node][0] for block in network.tracer.blocks[:2])
    assert (convolved.shape, pooled.shape, network.size) == ((6, 6, 4), (3, 3, 4), 280)
    image, filters = (
        values[network.tracer.x].reshape(10, 10),
        values[network.parameters.ordered[0].node],
    )
    for unit, weights in enumerate(filters.T):
        expected = correlate2d(image, weights.reshape(5, 5), "valid").clip(0)
        assert_allclose(convolved[:, :, unit], expected, atol=1e-12)
        assert_allclose(pooled[:, :, unit], expected.reshape(3, 2, 3, 2).max((1, 3)), atol=1e-12)


@every_text_encoder
def test_padding_changes_no_score_and_no_gradient(name):
    network = case(name, train__batch="all", model__dropout=0.3).problem.learner
    state = jostled(network)
    together = trace_of(network, state)
    alone = [trace_of(network, state, place) for place in range(len(together.rows))]
    scores = np.concatenate([trace.values[network.tracer.scores] for trace in alone])
    assert_allclose(together.values[network.tracer.scores], scores, atol=1e-12)
    mean = np.mean([network.tracer.gradient(trace) for trace in alone], axis=0)
    assert_allclose(network.tracer.gradient(together), mean, atol=1e-12)


@every_text_encoder
def test_scoring_in_blocks_keeps_the_order_of_the_rows(name, monkeypatch):
    network = case(name).problem.learner
    state, inputs, rows = jostled(network), network.dataset.inputs, np.array([7, 1, 3, 0, 7, 9, 2])
    expected = network.tracer.activations(state.weights, inputs, rows)[network.tracer.scores]
    monkeypatch.setattr(costs, "GROUP_CELLS", 300)
    assert len(costs.row_groups(network.tracer, inputs, rows)) > 1
    assert_allclose(network.scores(state, inputs, rows), expected, atol=1e-12)


@every_text_encoder
def test_empty_and_unseen_texts_train_and_predict(name):
    trainer = case(name, train__batch=1).train()
    learner, state = trainer.problem.learner, trainer.debugger.state
    inputs = learner.dataset.pipeline.transform(Table({"text": ["", "xx yy", "zz ww", "a"]}))
    scores = learner.scores(state, inputs, np.arange(4))[:, 0]
    assert (
        scores[0]
        == state.weights[
            find_weight(learner.parameters, f"{len(learner.parameters.layers)},1,bias")
        ]
    )
    assert scores[1] == pytest.approx(scores[2])
    assert [len(learner.explain(state, inputs, row).terms) for row in range(4)] == [0, 2, 2, 1]


def test_a_text_shorter_than_a_filter_is_still_read():
    trainer = build([EMBED, conv(size=5), pool()], TEXTS)
    assert trainer.explain("a b").score != trainer.explain("b a").score


def test_tokens_keep_their_order_and_each_has_a_span():
    template = {"kind": "tokens", "column": "text", "min_count": 2, "max_length": 4}
    rows = [{"text": "Dog, man bites cat", "label": 0}, {"text": "man man cat dog", "label": 1}]
    pipeline = build([EMBED, RNN], (rows, template)).problem.learner.dataset.pipeline
    assert pipeline.names == ["text:<unseen word>", "text:dog", "text:man"]
    table = Table({"text": ["Man bites dog dog man"]})
    inputs = pipeline.transform(table)
    assert inputs.row(0)[0].tolist() == [2, 0, 1, 1]
    assert inputs.column(1).tolist() == [2]
    spans = [(span.start, span.end, span.feature) for span in pipeline.spans(table)]
    assert spans == [(0, 3, 2), (4, 9, None), (10, 13, 1), (14, 17, 1)]


@every_encoder
def test_rewinding_is_exact_with_dropout_and_clipping(name):
    settings = {"model__dropout": 0.4, "train__clip": 0.05, "train__optimizer": "adam"}
    straight, wandering, prints = case(name, **settings), case(name, **settings), []
    for step in range(13):
        prints.append(straight.seek(step).report()["fingerprint"])
    assert len(set(prints)) == 13
    for step in np.random.default_rng(6).integers(0, 13, 8).tolist():
        wandering.do("step")
        assert wandering.seek(step).report()["fingerprint"] == prints[step]


@every_encoder
def test_clipping_bounds_an_update_and_dropout_acts_only_in_training(name):
    network = case(name, train__clip=1e-4, train__rate=1.0, model__dropout=0.5).problem.learner
    plain, state = case(name).problem.learner, jostled(network)
    rows = network.batches.after(0)
    assert_array_equal(*(n.scores(state, n.dataset.inputs, rows) for n in (network, plain)))
    assert not np.allclose(*(trace_of(n, state).values[n.tracer.scores] for n in (network, plain)))
    before = state.weights.copy()
    network.advance(state, 1, network.train)
    assert np.linalg.norm(state.weights - before) == pytest.approx(1e-4)


@every_encoder
def test_every_weight_has_a_name_and_its_blame_adds_up(name):
    trainer = case(name, model__dropout=0.2, train__epochs=2).train()
    network, parameters = trainer.problem.learner, trainer.problem.learner.parameters
    for index in range(network.size):
        assert find_weight(parameters, name_of(parameters, index)) == index
    moved = np.abs(trainer.debugger.state.weights - network.start().weights)
    for parameter, offset in parameters.offsets.items():
        weight = parameters.at(offset + int(parameters.view(parameter, moved).argmax()))
        found = finish(blame(trainer.debugger.timeline, network.tracer, weight))
        assert found.end != found.start
        assert found.pushes.sum() == pytest.approx(found.end - found.start, abs=1e-12)


@every_encoder
def test_float32_stays_float32_and_agrees_with_float64(name):
    keys = {"model__dropout": 0.2, "model__hidden": [3], "train__optimizer": "adamw"}
    keys |= {"train__l1": 1e-4, "train__l2": 1e-3, "train__clip": 0.5, "train__epsilon": 1e-3}
    single, double = (case(name, model__dtype=dtype, **keys) for dtype in ("float32", "float64"))
    state = single.seek(5).debugger.state
    trace = trace_of(single.debugger.learner, state)
    arrays = [state.array, *trace.values.values(), *trace.gradients.values()]
    assert {array.dtype.name for array in arrays if array.dtype.kind == "f"} == {"float32"}
    assert_allclose(state.weights, double.seek(5).debugger.state.weights, atol=2e-4)


@pytest.mark.parametrize("name", ["image", "text"])
def test_a_dropout_layer_keeps_the_mean_and_is_idle_outside_training(name):
    first, data = (conv(50), images()) if name == "image" else (EMBED | {"size": 500}, TEXTS)
    network = build([first, DROPOUT, pool()], data).problem.learner
    block, state = network.tracer.blocks[1], jostled(network)
    values = trace_of(network, state).values
    mask = values[block.out.node.inputs[1]]
    assert set(np.unique(mask)) == {0, 1.25} and mask.mean() == pytest.approx(1, abs=0.05)
    values = network.tracer.activations(state.weights, network.dataset.inputs, np.arange(3))
    assert_array_equal(values[block.out.node], values[block.below.node])


def test_why_gives_each_pixel_its_slope():
    trainer = case("image two convs").train()
    network, state, found = trainer.problem.learner, trainer.debugger.state, trainer.explain(1)
    assert len(found.terms) == 30
    inputs = network.dataset.inputs
    for term in found.terms[:5]:
        inputs.matrix[0, term.index] += 1e-7
        score = network.scores(state, inputs, np.array([0])).max()
        inputs.matrix[0, term.index] = term.value
        assert (score - found.score) / 1e-7 == pytest.approx(term.weight, abs=1e-5)


@pytest.mark.parametrize("name", ["image two convs", "text conv", "text stacked"])
def test_a_saved_model_predicts_the_same(name, tmp_path):
    trainer = case(name).train()
    trainer.save(tmp_path / "a.run.json")
    rows = (images() if "image" in name else texts([0, 30, 2]))[0]
    stored = load_model(tmp_path / "a.run.json").predict(rows)
    assert_array_equal(stored.confidence, trainer.predict(rows).confidence)


NUMBERS = images()[0], {"kind": "number", "columns": ["p1", "p2"]}
HUGE = 10**12


@pytest.mark.parametrize(
    ("encoder", "data", "message"),
    [
        ([conv(size=6)], images(), "encoder.1: a window of 6x6 does not fit in an image of 1@5x6"),
        ([conv(4), pool(size=4)], images(), "encoder.2: a window of 4x4 .* image of 4@3x4"),
        ([conv(), RNN], images(), "encoder.2: rnn takes a sequence .* given an image of 2@3x4"),
        ([pool(), conv()], images(), "encoder.2: conv takes an image .* given a vector of 1"),
        ([EMBED], images(), "encoder.1: embedding takes a sequence of words, .* 1@5x6"),
        ([conv()], NUMBERS, 'encoder.1: conv takes .* a vector of 2.*"pixels" or "tokens"'),
        ([], TEXTS, "encoder: the model takes a vector, .* a sequence of words.*embedding"),
        ([LSTM], TEXTS, "encoder.1: lstm takes .* a sequence of words.*embedding"),
        ([EMBED, conv()], TEXTS, "encoder.2: conv gives a sequence of tokens x 2, .* vector of 2"),
        ([conv(padding=3)], images(), "encoder.1.*`padding` must be less than `size`"),
        ([pool(stride=2)], images(), "encoder.1.*`stride` needs a `size`"),
        ([residual(conv())], images(), "encoder.1: a residual .* 1@5x6 .* to an image of 2@3x4"),
        ([EMBED, residual(conv(3))], TEXTS, "encoder.2: a residual .* the number of tokens"),
        ([conv(), residual(NORM, RNN)], images(), "encoder.2.layers.2: rnn takes a sequence"),
        ([residual({"kind": "dense", "sise": 3})], NUMBERS, "layers.1.sise: .*Did you mean 'size'"),
        ([NORM], (TEXTS[0], {"kind": "words", "column": "text"}), "Sparse input must feed a dense"),
        ([NORM], images(), "encoder.1: layer-norm would turn a lone unit into 0"),
        ([dense(HUGE)], NUMBERS, "encoder.1: .* over the limit"),
        ([conv(HUGE)], images(), "encoder.1: .* over the limit"),
        ([conv(size=HUGE, padding=HUGE - 1)], images(), "encoder.1: .* over the limit"),
        ([conv(1, 300, padding=299)], images(), "encoder.1: .* over the limit"),
        ([EMBED | {"size": HUGE}], TEXTS, "encoder.1: .* over the limit"),
        ([EMBED, conv(size=HUGE)], TEXTS, "encoder.2: .* over the limit"),
        ([EMBED, pool(size=HUGE), pool()], TEXTS, "values in a batch is over the limit"),
        ([EMBED, LSTM | {"size": 10**4}], TEXTS, "encoder.2: .* over the limit"),
    ],
)  # fmt: skip
def test_what_does_not_fit_is_refused_before_it_is_allocated(encoder, data, message):
    def attempt():
        with pytest.raises(UserError) as refusal:
            build(encoder, data)
        assert re.search(message, str(refusal.value))

    assert peak_bytes(attempt) < 40e6


def peak_bytes(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_one_huge_text_does_not_pad_all_the_others():
    rows, template = texts([3] * 1500 + [50_000])
    data, encoder = (rows, template | {"max_length": 100_000}), [EMBED, conv(), pool()]
    with pytest.raises(UserError, match=r"Lower train\.batch or max_length"):
        build(encoder, data, train__batch="all")
    network = build(encoder, data).problem.learner
    assert peak_bytes(lambda: network.measure(network.start(), np.arange(len(rows)))) < 40e6


@pytest.mark.parametrize(
    ("scenario", "without", "ceiling"),
    [("shapes", [], 0.6), ("word-order", [EMBED, pool("mean")], 0.6)],
)
def test_the_layers_solve_what_a_model_without_them_cannot(scenario, without, ceiling):
    assert load(scenario).train().value("test.accuracy") >= 0.98
    weak = load(scenario, settings={"model.encoder": without})
    assert weak.train().value("test.accuracy") < ceiling


def test_digits_are_read_after_one_epoch(real_data):
    real_data("optdigits")
    trainer = load("digits-cnn", settings={"train.epochs": 1}).train()
    assert trainer.value("validation.accuracy") > 0.9
