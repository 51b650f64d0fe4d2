"""Attention and the other layers of language models: what they may see, and what they give."""

import re

import numpy as np
import pytest
from encoder_cases import (
    EMBED,
    LANGUAGE_MODELS,
    LSTM,
    POSITION,
    attention,
    build,
    conv,
    jostled,
    language_case,
    pool,
    residual,
    texts,
    trace_of,
    transformer,
)
from numpy.testing import assert_allclose, assert_array_equal
from stepgrad.engine.data.table import Table
from stepgrad.engine.debugger.explain.pushes.blame import blame
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.errors import UserError
from stepgrad.engine.models.language.heads import attention_maps, heads, silenced
from stepgrad.engine.models.weight_names import find_weight, name_of
from stepgrad.scenarios import load_model

every_model = pytest.mark.parametrize("name", LANGUAGE_MODELS)


def scores_of(network, weights, x):
    tracer = network.tracer
    leaves = tracer.leaves(weights)
    tracer.load_inputs(leaves, weights, network.dataset.inputs, np.arange(len(x)), cut=False)
    leaves |= {tracer.x: x, tracer.y: np.zeros_like(x)}
    return tracer.graph.evaluate(leaves)[tracer.scores]


@every_model
def test_no_prediction_depends_on_a_later_token(name, tmp_path):
    network = language_case(tmp_path, name, (8, 8, 8)).problem.learner
    weights, x = jostled(network).weights, network.dataset.inputs.block(np.arange(3))
    scores = scores_of(network, weights, x)
    for position in range(1, x.shape[1]):
        changed = x.copy()
        changed[:, position:] = (x[:, position:] + 1) % network.dataset.inputs.width
        other = scores_of(network, weights, changed)
        assert_array_equal(other[:, :position], scores[:, :position])
        assert (other[:, position] != scores[:, position]).all()


@every_model
def test_no_prediction_and_no_gradient_depends_on_padding(name, tmp_path):
    network = language_case(tmp_path, name).problem.learner
    state, tracer = jostled(network), network.tracer
    together = trace_of(network, state)
    alone = [trace_of(network, state, index) for index in range(len(together.rows))]
    for padded, trace in zip(together.values[tracer.scores], alone, strict=True):
        (scores,) = trace.values[tracer.scores]
        assert_allclose(padded[: len(scores)], scores, rtol=0, atol=1e-13)
    mean = np.mean([tracer.gradient(trace) for trace in alone], axis=0)
    assert_allclose(tracer.gradient(together), mean, rtol=0, atol=1e-13)

    # Whatever stands in the padding, not one bit of a real token's scores changes.
    x = network.dataset.inputs.block(np.arange(6))
    plain, junk = (scores_of(network, state.weights, each) for each in (x, np.where(x < 0, 2, x)))
    assert (x < 0).any() and np.array_equal(plain[x >= 0], junk[x >= 0])


@every_model
def test_float32_stays_float32(name, tmp_path):
    keys = {"model__dropout": 0.2, "train__optimizer": "adamw", "train__epsilon": 1e-3}
    single, double = (
        language_case(tmp_path, name, model__dtype=dtype, **keys).seek(3).debugger
        for dtype in ("float32", "float64")
    )
    trace = trace_of(single.learner, single.state)
    arrays = [*trace.values.values(), *trace.gradients.values()]
    assert {array.dtype.name for array in arrays if array.dtype.kind == "f"} == {"float32"}
    assert_allclose(single.state.weights, double.state.weights, atol=2e-4)


@every_model
def test_every_weight_has_a_name_and_its_blame_adds_up(name, tmp_path):
    trainer = language_case(tmp_path, name, train__epochs=2).train()
    network, parameters = trainer.problem.learner, trainer.problem.learner.parameters
    assert all(find_weight(parameters, name_of(parameters, i)) == i for i in range(network.size))
    moved = np.abs(trainer.debugger.state.weights - network.start().weights)
    for parameter, offset in parameters.offsets.items():
        weight = parameters.at(offset + int(parameters.view(parameter, moved).argmax()))
        found = finish(blame(trainer.debugger.timeline, network.tracer, weight))
        assert found.end != found.start
        assert found.pushes.sum() == pytest.approx(found.end - found.start, abs=1e-12)


def test_a_bigram_table_learns_the_shares_that_counting_gives(tmp_path):
    trainer = language_case(tmp_path, "", (40, 30, 50), [], train__epochs=400, train__rate=10.0)
    network, weights = trainer.problem.learner, trainer.train().debugger.state.weights
    x, y = (
        read(np.arange(3))
        for read in (network.dataset.inputs.block, network.dataset.inputs.targets)
    )
    counts = np.zeros((6, 6))
    np.add.at(counts, (x[x >= 0], y[x >= 0]), 1)
    powers = np.exp(weights.reshape(6, 6))
    assert_allclose(*(each / each.sum(1, keepdims=True) for each in (powers, counts)), atol=0.01)


def test_a_tied_embedding_alone_does_not_start_stuck(tmp_path):
    network = language_case(tmp_path, "", encoder=[EMBED | {"tied": True}]).problem.learner
    assert network.size == 6 * 3
    assert network.tracer.gradient(trace_of(network, network.start())).all()


def test_a_heads_map_is_the_textbooks_and_silencing_it_removes_its_part(tmp_path):
    encoder = [EMBED | {"size": 4}, attention(2)]
    network = language_case(tmp_path, "", encoder=encoder, model__bias=False).problem.learner
    tracer, inputs, weights = network.tracer, network.dataset.inputs, jostled(network).weights
    table, *three, mixing, output = (
        network.parameters.view(layer.matrix, weights) for layer in network.parameters.layers
    )
    x, parts = inputs.block(np.array([2])), []
    maps = attention_maps(tracer, weights, inputs, 2)
    for found, units in zip(maps, (slice(0, 2), slice(2, 4)), strict=True):
        q, k, v = (table[x[0]] @ matrix[:, units] for matrix in three)
        powers = np.tril(np.exp(q @ k.T / np.sqrt(2)))
        assert_allclose(found, powers / powers.sum(axis=1, keepdims=True))
        parts.append(found @ v @ mixing[units] @ output)
    for head, left in zip(heads(tracer), reversed(parts), strict=True):
        assert_allclose(scores_of(network, silenced(tracer, weights, [head]), x)[0], left)
    assert_allclose(scores_of(network, weights, x)[0], sum(parts))


def test_heads_are_named_by_their_layer_where_there_are_several(tmp_path):
    one, two = (
        heads(language_case(tmp_path, n).debugger.tracer) for n in ("attention", "transformer")
    )
    assert [head.name for head in one] == ["head 1", "head 2", "head 3"]
    assert [head.name for head in two] == ["head 1.1", "head 1.2", "head 2.1", "head 2.2"]


def test_only_positions_let_full_attention_tell_the_order():
    def gap(*layers):
        trainer = build([EMBED, *layers, attention(1), pool("mean")], texts([4, 5, 6, 7]))
        return abs(trainer.explain("a b c").score - trainer.explain("c b a").score)

    assert gap() < 1e-12 < 1e-5 < gap(POSITION)


PAIR = {"kind": "tokens", "column": "a", "second": "b", "max_length": 3}


def test_a_pair_is_read_as_one_sequence_with_a_separator():
    rows = [{"a": "x y", "b": "z", "label": 0}, {"a": "", "b": "y", "label": 1}]
    dataset = build([EMBED, POSITION, pool()], (rows, PAIR)).debugger.dataset
    table = Table({"a": ["z z y x", "", "q"], "b": ["x", "", "y y y y"]})
    inputs, names = dataset.pipeline.transform(table), dataset.pipeline.names
    read = [" ".join(names[token][2:] for token in inputs.row(row)[0]) for row in range(3)]
    assert read == ["z z y <second text> x", "<second text>", "<unseen word> <second text> y y y"]
    spans = dataset.pipeline.spans(table.take(np.array([0])))
    assert [span.feature for span in spans] == inputs.row(0)[0].tolist()
    assert (spans[-1].column, inputs.context) == ("b", 7)


def test_attention_learns_whether_two_texts_share_a_word(tmp_path):
    random, rows = np.random.default_rng(0), []
    for number in range(600):
        words = random.permutation(list("abcdef"))
        second = words[random.integers(2)] if number % 2 else words[2]
        rows.append({"a": " ".join(words[:2]), "b": second, "label": number % 2})
    encoder = [EMBED | {"size": 16}, POSITION, transformer(), pool("mean")]
    keys = {"train__optimizer": "adam", "train__rate": 0.01, "train__batch": 32, "data__test": 0.2}
    trainer = build(encoder, (rows, PAIR), train__epochs=15, **keys).train()
    assert trainer.value("test.accuracy") > 0.95
    trainer.save(tmp_path / "pair.run.json")
    stored = load_model(tmp_path / "pair.run.json").predict(rows)
    assert_array_equal(stored.confidence, trainer.predict(rows).confidence)


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        ([EMBED, conv()], "encoder.2: this conv layer would let a token see"),
        ([EMBED, pool()], "encoder.2: this pool layer would let a token see"),
        ([EMBED, residual(attention(1, causal=False))], "encoder.2.layers.1: this attention"),
        ([EMBED, transformer(heads=1, causal=False)], "encoder.2: this transformer layer"),
        ([EMBED, transformer(heads=2)], "encoder.2: 2 heads cannot share 3 units"),
        ([EMBED | {"tied": True}, LSTM], "encoder.1.tied: the last layer gives 2 units, .* has 3"),
        ([{"kind": "bigram"}, LSTM], "encoder: a bigram table gives the scores itself"),
        ([POSITION], "encoder.1: position takes a sequence .*embedding"),
        ([EMBED, {"kind": "window", "size": 10**12}], "encoder.2: .* over the limit"),
        ([EMBED, transformer(heads=1, expand=10**12)], "encoder.2: .* over the limit"),
        ([EMBED, transformer(10**12)], "encoder.2.blocks: .*100"),
    ],
)
def test_a_language_model_that_cannot_work_is_refused(encoder, message, tmp_path):
    with pytest.raises(UserError) as refusal:
        language_case(tmp_path, "", encoder=encoder)
    assert re.search(message, str(refusal.value))


@pytest.mark.parametrize(
    ("encoder", "lengths", "message"),
    [
        ([{"kind": "bigram"}], [3, 4], "a bigram table is for .*next-token"),
        ([EMBED | {"tied": True}, pool()], [3, 4], "encoder.1.tied: only a model that predicts"),
        ([EMBED, conv(size=2), POSITION, pool()], [3, 4], "encoder.3: position must come before"),
        ([EMBED, attention(1), pool()], [3, 20_000], "values in a batch is over .*max_length"),
    ],
)
def test_a_classifier_that_cannot_work_is_refused(encoder, lengths, message):
    with pytest.raises(UserError, match=message):
        build(encoder, texts(lengths))
