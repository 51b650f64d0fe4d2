"""The next-token task against counts and sums that are worked out here, token by token."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from languages import MODELS, model_of, words
from setups import bits
from stepgrad.engine.debugger.timeline.history import History
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.models.language.bigram_counts import pair_loss
from stepgrad.engine.models.settings import Train
from stepgrad.engine.models.training.batches import Batches
from stepgrad.engine.models.training.token_loss import NEXT_TOKEN
from stepgrad.scenarios import UserError, load

LINES = words()
every_model = pytest.mark.parametrize("kind", MODELS)


def lines_of(trainer, split):
    return [LINES[row] for row in trainer.debugger.dataset.splits[split]]


def chances(trainer, prompt, temperature=1.0):
    language = trainer.debugger.learner.language
    found = language.next_probabilities(trainer.debugger.state.weights, prompt, temperature)
    return dict(zip(language.tokens, found.tolist(), strict=True))


def test_the_loss_and_its_gradient_ignore_padding_and_survive_huge_scores():
    random = np.random.default_rng(0)
    scores, y = random.normal(size=(2, 3, 4)), np.array([[1, 3, 0], [2, -1, -1]])
    scores[1, 1:] *= 1e4
    scores[0, 0] += 1e3
    losses = NEXT_TOKEN.forward(scores, y)
    assert losses[0, 1, 0] == pytest.approx(np.log(np.exp(scores[0, 1]).sum()) - scores[0, 1, 3])
    assert not losses[1, 1:].any()
    gradient = NEXT_TOKEN.backward[0](np.ones_like(losses), losses, scores, y)
    for cell in np.ndindex(scores.shape):
        nudge = np.zeros_like(scores)
        nudge[cell] = 1e-5
        slope = (
            NEXT_TOKEN.forward(scores + nudge, y) - NEXT_TOKEN.forward(scores - nudge, y)
        ).sum()
        assert gradient[cell] == pytest.approx(slope / 2e-5, abs=1e-7)


def test_a_bigram_table_learns_the_shares_of_the_pairs():
    trainer = model_of(LINES, "bigram", train__batch="all", train__epochs=300, train__rate=0.2)
    trainer.seek(300)
    pairs = Counter(pair for line in lines_of(trainer, "train") for pair in pairwise(f"\n{line}\n"))
    after_a = {second: count for (first, second), count in pairs.items() if first == "a"}
    for token, chance in chances(trainer, "ka").items():
        assert chance == pytest.approx(after_a.get(token, 0) / sum(after_a.values()), abs=2e-3)


@every_model
def test_the_report_is_the_mean_over_tokens_of_one_prediction_at_a_time(kind):
    trainer, losses, hits = model_of(LINES, kind).train(), [], []
    for line in lines_of(trainer, "test"):
        for cut, token in enumerate(f"{line}\n"):
            found = chances(trainer, line[:cut])
            losses.append(-math.log(found[token]))
            hits.append(max(found, key=found.get) == token)
    expected = {"loss": np.mean(losses), "perplexity": np.exp(np.mean(losses))}
    assert trainer.report()["test"] == pytest.approx(
        expected | {"accuracy": np.mean(hits), "rows": 6}
    )


def test_the_baselines_are_counts_of_the_training_text():
    trainer = model_of(LINES, "bigram")
    training, test = ("".join(f"{n}\n" for n in lines_of(trainer, s)) for s in ("train", "test"))
    counts, pairs = Counter(training), Counter(pairwise(f"\n{training}"))
    shares = {token: (n + 1) / (len(training) + len(counts)) for token, n in counts.items()}
    baseline = trainer.report()["baseline"]
    assert baseline["loss"] == pytest.approx(np.mean([-math.log(shares[t]) for t in test]))
    assert baseline["accuracy"] == test.count(counts.most_common(1)[0][0]) / len(test)

    kinds = Counter(first for first, _ in pairs)
    smoothed = [
        (pairs[a, b] + kinds[a] * shares[b]) / (counts[a] + kinds[a])
        for a, b in pairwise(f"\n{test}")
    ]
    dataset = trainer.debugger.dataset
    assert pair_loss(dataset, dataset.splits["test"]) == pytest.approx(-np.log(smoothed).mean())


@every_model
def test_an_update_follows_the_slope_of_the_mean_loss_for_each_token(kind):
    trainer = model_of(LINES, kind, train__batch="all", train__optimizer="sgd", train__rate=1.0)
    learner, state = trainer.seek(1).debugger.learner, trainer.debugger.state.copy()
    gradient = state.weights - trainer.seek(2).debugger.state.weights
    direction, losses = np.random.default_rng(0).normal(size=learner.size), []
    for nudge in (1e-6, -2e-6):
        state.weights[:] += nudge * direction
        losses.append(learner.measure(state, learner.dataset.splits["train"])["loss"])
    assert gradient @ direction == pytest.approx((losses[0] - losses[1]) / 2e-6, rel=1e-5)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_rewinding_is_exact(dtype):
    settings = {"model__dtype": dtype, "model__dropout": 0.2, "train__group_by_length": True}
    straight, wandering = model_of(LINES, **settings).seek(9), model_of(LINES, **settings)
    for step in (14, 3, 12, 9):
        wandering.seek(step)
    assert bits(wandering) == bits(straight)
    assert wandering.generate() == straight.generate()


def test_work_that_is_dropped_in_the_middle_of_a_record_loses_nothing():
    whole, broken = model_of(LINES).seek(14), model_of(LINES)
    timeline = broken.debugger.timeline
    timeline.learner.row_cost = 1e9  # It now yields after every group of rows.
    timeline.history = History(timeline.learner)  # Its records are now slow enough to be owed.
    timeline.history.note(timeline.state, is_end=False)
    work = timeline.history.catch_up()
    next(work), work.close()
    assert timeline.history.is_behind
    finish(timeline.seek(14))
    assert bits(broken) == bits(whole)
    assert timeline.history.records[0] == whole.debugger.timeline.history.records[0]


def test_grouping_by_length_uses_every_row_once_with_less_padding():
    lengths, rows = np.random.default_rng(0).integers(1, 40, 1003), np.arange(1003)

    def cells(grouped):
        batches = Batches(rows, Train(batch=10, group_by_length=grouped), lengths)
        epochs = [list(batches.between(101 * epoch, 101 * epoch + 101)) for epoch in (0, 1)]
        assert all(sorted(np.concatenate(epoch)) == rows.tolist() for epoch in epochs)
        assert not np.array_equal(epochs[0][0], epochs[1][0])
        return sum(len(batch) * lengths[batch].max() for batch in epochs[0])

    assert cells(True) < 0.85 * cells(False)


@pytest.mark.parametrize("temperature", [0.5, 1.0, 2.0])
def test_samples_follow_the_probabilities(temperature):
    trainer = model_of(LINES).seek(6)
    plain, found = chances(trainer, "ka"), chances(trainer, "ka", temperature)
    powers = np.array(list(plain.values())) ** (1 / temperature)
    assert list(found.values()) == pytest.approx(powers / powers.sum())
    samples = Counter(trainer.generate("ka", count=2000, length=1, temperature=temperature))
    for token, chance in found.items():
        assert samples[f"ka{token}".strip()] / 2000 == pytest.approx(chance, abs=0.035)


@every_model
def test_at_temperature_zero_it_takes_the_likeliest_token_each_time(kind):
    trainer, text = model_of(LINES, kind, data__lines=False, data__context=5).train(), "ko"
    for _ in range(12):  # That runs past the context, so the window has to slide.
        found = chances(trainer, text)
        text += max(found, key=found.get)
    assert trainer.generate("ko", count=2, length=12, temperature=0) == [text, text]


def test_a_sample_depends_on_the_seed_and_its_own_number():
    trainer = model_of(LINES).train()
    many = trainer.generate(count=400, seed=3)
    assert trainer.generate(count=5, seed=3) == many[:5] != trainer.generate(count=5, seed=4)
    assert len(set(many)) > 20 and not any("\n" in sample for sample in many)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prompt": "kaZ"}, "does not know the character 'Z'. It knows only these: aklmo"),
        ({"count": 0}, "count cannot be 0"),
        ({"length": 10**9}, "from 1 to 100,000"),
        ({"temperature": -1}, "temperature cannot be -1"),
        ({"temperature": math.nan}, "temperature cannot be nan"),
        ({"seed": 1.5}, "seed cannot be 1.5"),
    ],
)
def test_bad_requests_for_samples(options, message):
    with pytest.raises(UserError, match=message):
        model_of(LINES, "bigram").generate(**options)


def test_other_models_say_that_they_cannot_write():
    for attempt in (load("and").generate, lambda: load("and").do("generate")):
        with pytest.raises(UserError, match="Only a next-token model writes text"):
            attempt()


def test_to_predict_an_unseen_token_is_never_right():
    lines = [f"the a{n} b{n} c{n}" for n in range(60)]
    features = [{"kind": "vocabulary", "min_count": 2}]
    trainer = model_of(lines, "bigram", data__unit="words", features=features, train__epochs=30)
    report = trainer.train().report()
    assert trainer.value("prediction of the") == "<unseen>"
    # Of a line's five tokens, it gets only `the`. After an unseen word it expects another.
    assert report["test"]["accuracy"] == report["baseline"]["accuracy"] == pytest.approx(1 / 5)
