"""Influence and blame: each row's push is the right one, and with the rest they add up."""

import tracemalloc

import numpy as np
import pytest
from encoder_cases import ENCODERS, case
from setups import NUMBERS, WORDS, bits, points, scenario, texts
from stepgrad.engine.autograd import Op, ops
from stepgrad.engine.data.inputs import SparseInputs
from stepgrad.engine.debugger.explain.pushes import stretches
from stepgrad.engine.debugger.explain.pushes.blame import blame
from stepgrad.engine.debugger.explain.pushes.influence import influence
from stepgrad.engine.debugger.timeline.checkpoints import Checkpoints
from stepgrad.engine.debugger.timeline.timeline import Timeline
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.errors import UserError
from stepgrad.engine.layers.layer import Block, Layer
from stepgrad.engine.models.network import Network
from stepgrad.engine.models.settings import Model, Train
from stepgrad.scenarios import load
from textbook import Optimizer

OPTIMIZERS = ["sgd", "momentum", "adagrad", "adam", "adamw"]
DATA = {
    "two classes": (points(), NUMBERS),
    "three classes": (points(classes=3), NUMBERS),
    "regression": (points(classes=0), NUMBERS),
    "sparse": (texts(12, classes=3, vocabulary=9), WORDS),
}
EVERYTHING = {"batch": 4, "l1": 0.02, "l2": 0.05, "clip": 0.3, "schedule": "cosine", "warmup": 2}


def linear(data, **train):
    return scenario(*DATA[data], model={"hidden": []}, train={"epochs": 4, "rate": 0.1} | train)


def scores_of(trainer, example):
    debugger = trainer.debugger
    row = np.array([example - 1])
    return debugger.learner.scores(debugger.state, debugger.dataset.inputs, row)[0]


def change_of(trainer, example):
    """The change as the manual defines it, from the scores at the two ends alone."""
    step, end = trainer.step, scores_of(trainer, example)
    moved = end - scores_of(trainer.seek(0), example)
    trainer.seek(step)
    if len(end) == 1:
        return moved[0]
    first, second = np.argsort(-end, kind="stable")[:2]
    label = trainer.debugger.dataset.labels[example - 1]
    return moved[first] - moved[second if first == label else label]


def assert_adds_up(trainer, examples=(1, 7)):
    before, debugger = bits(trainer), trainer.debugger
    for example in examples:
        found = trainer.influence(example)
        assert bits(trainer) == before
        assert found.change == pytest.approx(change_of(trainer, example), abs=1e-12)
        assert sum(found.parts.values()) + found.rest == pytest.approx(found.change, abs=1e-9)
        assert abs(found.rounding) < 1e-12
        if net := found.net:
            assert sum(net.parts.values()) + net.rest == pytest.approx(found.change, abs=1e-9)
    for index in {0, debugger.learner.size // 2, debugger.learner.size - 1}:
        found = finish(blame(debugger.timeline, debugger.tracer, debugger.parameters.at(index)))
        total = found.start + found.pushes.sum() + found.penalty + found.edits
        assert total == pytest.approx(debugger.state.weights[index], abs=1e-9)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("data", DATA)
def test_a_linear_model_adds_up_through_penalties_clipping_and_edits(data, optimizer):
    weighed = {} if data == "regression" else {"class_weights": "balanced"}
    trainer = linear(data, optimizer=optimizer, **EVERYTHING, **weighed)
    first = trainer.debugger.choose_weight(
        trainer.debugger.dataset.pipeline.names[0] + last(trainer)
    )
    edits = [f"{first.name} 0.5", "train.rate=0.3 train.l1=0", f"{first.name} -1"]
    edits += ["train.momentum=0 train.clip=5", "train.momentum=0.6 train.l1=0.1", f"{first.name} 2"]
    for step, edit in zip([0, 2, 3, 5, 7, 10], edits, strict=True):
        trainer.seek(step).do(f"set {edit}")
    assert_adds_up(trainer)
    assert_adds_up(trainer.seek(12))
    assert trainer.influence(1).penalty and not trainer.influence(1).remainder


def last(trainer):
    return f"->{trainer.debugger.parameters.layers[0].units[-1]}"


@pytest.mark.parametrize("optimizer", OPTIMIZERS[:4])
@pytest.mark.parametrize("batch", [1, 5, "all"])
@pytest.mark.parametrize("data", DATA)
def test_with_no_penalty_the_rows_of_a_linear_model_are_the_whole_change(data, batch, optimizer):
    """From zero weights, some gradients cancel out exactly, and Adam then divides by epsilon."""
    trainer = linear(data, optimizer=optimizer, batch=batch).train()
    found = trainer.influence(2)
    assert found.rest == 0
    assert sum(found.parts.values()) == pytest.approx(change_of(trainer, 2), abs=1e-9)
    assert max(map(abs, found.parts.values())) < 100


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_each_push_equals_that_of_a_textbook_which_keeps_a_model_for_every_row(optimizer):
    rows = [row | {"count": 1 + at % 3} for at, row in enumerate(points(classes=0))]
    train = {"optimizer": optimizer, "batch": 4, "epochs": 5, "rate": 0.05, "l2": 0.1, "clip": 1.0}
    trainer = scenario(rows, data={"weight": "count"}, model={"hidden": []}, train=train).train()
    learner, dataset = trainer.debugger.learner, trainer.debugger.dataset
    x = np.c_[dataset.inputs.matrix, np.ones(11)]
    y = dataset.task.as_score(dataset.labels)
    # The weights are the sum of these: one row's share in each line, and last the penalty's.
    shares, textbook = np.zeros((12, 3)), Optimizer(optimizer)
    for t in range(1, trainer.step + 1):
        w, batch, g = shares.sum(axis=0), learner.batches.after(t - 1), np.zeros((12, 3))
        errors = 2 * (x[batch] @ w - y[batch]) * dataset.row_weights[batch] / len(batch)
        g[batch] = errors[:, None] * x[batch]
        g *= min(1, 1 / np.linalg.norm(g.sum(axis=0)))
        g[11, :2] = 0.1 * w[:2]
        if optimizer == "adamw":
            shares[11, :2] -= 0.05 * 0.01 * w[:2]
        shares -= 0.05 * textbook.move(g, t)

    found, debugger = trainer.influence(7), trainer.debugger
    assert [found.parts[n] for n in range(1, 12)] == pytest.approx(shares[:11] @ x[6], abs=1e-12)
    assert found.rest == pytest.approx(shares[11] @ x[6], abs=1e-12)
    blamed = finish(blame(debugger.timeline, debugger.tracer, debugger.parameters.at(1)))
    assert [*blamed.pushes, blamed.penalty] == pytest.approx(shares[:, 1], abs=1e-12)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("data", ["three classes", "sparse"])
def test_a_network_adds_up_with_its_remainder(data, optimizer):
    model = {"hidden": [5, 4], "dropout": 0.2}
    train = EVERYTHING | {"optimizer": optimizer, "epochs": 4, "rate": 0.02, "l1": 0.002}
    trainer = scenario(*DATA[data], model=model, train=train)
    trainer.seek(5).do("set 1,1,bias 0.7")
    assert_adds_up(trainer.seek(12))
    found = trainer.influence(7)
    assert found.edits and 0 < abs(found.remainder) < 0.02 * np.abs(found.pushes).sum()


@pytest.mark.parametrize("name", ENCODERS)
def test_every_layer_gives_each_row_the_push_of_its_own_gradient(name):
    trainer = case(name, train__optimizer="sgd", train__rate=1e-6, model__hidden=[]).seek(1)
    found, learner = trainer.influence(3), trainer.debugger.learner
    tracer, start, signs = learner.tracer, learner.start(), None
    moved = scores_of(trainer, 3) - scores_of(trainer.seek(0), 3)
    classes = learner.dataset.task.class_names
    signs = [1] if len(moved) == 1 else [(c == found.up) - (c == found.down) for c in classes]
    for index, row in enumerate(learner.batches.after(0)):
        alone = start.copy()
        alone.weights[:] -= 1e-6 / 4 * tracer.gradient(tracer.trace(start.weights, 0, index))
        ends = [learner.scores(s, learner.dataset.inputs, np.array([2]))[0] for s in (start, alone)]
        assert found.parts[row + 1] == pytest.approx((ends[1] - ends[0]) @ signs, 1e-3, 1e-13)
    assert_adds_up(case(name, train__optimizer="adam", train__rate=0.03).seek(8), [3])


def test_a_batch_that_stays_sparse_adds_up(monkeypatch):
    monkeypatch.setattr(SparseInputs, "DENSE_CELLS", 0)
    assert_adds_up(linear("sparse", optimizer="adam", batch=4).train())


TRANSPOSE = Op("transpose", np.transpose, [lambda grad, out, w: grad.T], elementwise=False)


class Tied(Layer, frozen=True, kw_only=True, tag="tied"):
    """Goes in through a matrix and out through its transpose, as a language model may."""

    def build(self, builder, below, tag):
        units = ["t1", "t2", "t3"]
        weights = builder.weights("tied", below.units, units, symbols=("T", None), std=0.8)
        like, matrix = below.with_units(units), weights.matrix.node
        first = builder.apply("first", ops.MATMUL, below.node, matrix, like=like)
        bent = builder.apply("bent", ops.TANH, first.node, like=like)
        back = builder.node("back", TRANSPOSE, matrix)
        return Block(
            self, below, builder.apply("out", ops.MATMUL, bent.node, back, like=below), weights
        )


def test_a_new_layer_with_tied_weights_needs_no_code_of_its_own():
    dataset = scenario(points()).debugger.dataset
    network = Network(dataset, Model(encoder=[Tied()]), Train(batch=4, optimizer="adam", rate=0.01))
    finish((timeline := Timeline(network)).seek(1))
    first = finish(blame(timeline, network.tracer, network.parameters.at(1)))
    start, tracer = network.start(), network.tracer
    alone = np.array([tracer.gradient(tracer.trace(start.weights, 0, at))[1] for at in range(4)])
    pushes = first.pushes[network.batches.after(0)]
    assert pushes == pytest.approx(alone / alone.sum() * first.change)
    finish(timeline.seek(25))
    found = finish(influence(timeline, dataset.inputs, 0))
    assert found.pushes.sum() + found.remainder == pytest.approx(found.change, abs=1e-9)
    assert abs(found.remainder) < 0.01 * abs(found.change)


@pytest.mark.parametrize("hidden", [[], [3]])
def test_a_ranking_sets_the_chosen_candidate_against_the_right_one(hidden):
    chat = [
        {
            "time": n,
            "speaker": "abc"[n % 3],
            "text": f"w{n % 5}",
            "reply_to": max(n - n % 4, 0) or "",
        }
        for n in range(40)
    ]
    settings = {"data.task": "rank", "model.hidden": hidden, "train.optimizer": "adam"}
    trainer = load(chat, "reply_to", settings=settings | {"train.batch": 4}).seek(9)
    assert trainer.influence(1).down == ""  # The first message has nothing to reply to.
    dataset, kinds = trainer.debugger.dataset, set()
    for example in (dataset.splits["train"][5:25] + 1).tolist():
        scores, links = scores_of(trainer, example), dataset.labels[example - 1, :-1] > 0
        chosen = scores.argmax()
        rival = np.where(links != links[chosen], scores, -np.inf).argmax()
        if not links.any() or links[chosen] in kinds:
            continue
        kinds.add(links[chosen])
        found = trainer.influence(example)
        assert found.end == pytest.approx(scores[chosen] - scores[rival])
        assert (found.up, found.down) == (dataset.task.name(chosen), dataset.task.name(rival))
        assert sum(found.parts.values()) + found.rest == pytest.approx(found.change, abs=1e-9)
    assert kinds == {True, False} and found.net is None


def test_in_float32_the_rounding_is_a_small_part_of_the_rest():
    model = {"hidden": [8, 8], "activation": "relu", "dtype": "float32"}
    train = {"optimizer": "adamw", "rate": 0.01, "batch": 4, "l1": 1e-3, "epochs": 30}
    found = scenario(points(), model=model, train=train).train().influence(3)
    assert sum(found.parts.values()) + found.rest == pytest.approx(found.change, abs=1e-9)
    assert abs(found.rounding) < 1e-4 * abs(found.change)


def test_typed_input_and_a_row_are_pushed_as_the_same_example_is():
    trainer = linear("two classes", optimizer="adam", batch=3).train()
    row = {name: DATA["two classes"][0][4][name] for name in ("x1", "x2")}
    parts = trainer.influence(5).parts
    assert trainer.influence(row).parts == pytest.approx(parts)
    assert trainer.influence(f"{row['x1']}, {row['x2']}").parts == pytest.approx(parts)


@pytest.mark.parametrize("model", [{"hidden": []}, {"hidden": [3]}], ids=str)
def test_a_text_with_no_known_word_is_pushed_through_the_biases(model):
    found = scenario(*DATA["sparse"], model=model).train().influence("unheard")
    assert sum(found.parts.values()) + found.rest == pytest.approx(found.change, abs=1e-9)
    assert found.change


def test_at_step_0_nothing_has_pushed():
    found = linear("three classes", optimizer="adam").influence(1)
    assert (found.change, found.rest, set(found.parts.values())) == (0, 0, {0})


def test_the_hardest_push_is_the_update_that_moved_the_score_most():
    trainer = linear("two classes", optimizer="adagrad", batch=1)
    moves = np.diff([scores_of(trainer.seek(step), 3)[0] for step in range(45)])
    found, batches = trainer.influence(3), trainer.debugger.learner.batches
    rows = np.concatenate([batches.after(step) for step in range(44)])
    for row in range(11):
        own = np.where(rows == row, moves * np.sign(found.pushes[row]), -np.inf)
        assert found.hardest[row] == own.argmax()


def test_with_no_checkpoints_and_little_memory_the_answer_is_the_same(monkeypatch):
    def peak_and_pushes(epochs):
        train = {"optimizer": "adam", "batch": 4, "epochs": epochs, "rate": 0.001, "keep": "last"}
        trainer = scenario(points(), model={"hidden": [40, 40]}, train=train)
        trainer.seek(7).do("set 1,1,bias 0.7")
        timeline = trainer.train().debugger.timeline
        work = influence(timeline, trainer.debugger.dataset.inputs, 0)
        tracemalloc.start()
        shares = list(work)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert shares == sorted(shares) and shares[0] >= 0 and shares[-1] == pytest.approx(1)
        return peak, trainer.influence(1).pushes

    roomy = peak_and_pushes(20)[1]
    monkeypatch.setattr(Checkpoints, "BUDGET", 0)
    monkeypatch.setattr(stretches, "MEMORY", 400_000)
    short, tight = peak_and_pushes(20)
    assert tight == pytest.approx(roomy, abs=1e-12)
    # Keeping the weights of each of the 180 more updates would take 2.5 MB.
    assert peak_and_pushes(80)[0] < short + 600_000


@pytest.mark.parametrize(("name", "cause"), [("neighbors", "gradients"), ("expression", "no ")])
def test_a_model_that_no_row_pushes_says_so(name, cause):
    with pytest.raises(UserError, match=cause):
        load(name).do("influence")
