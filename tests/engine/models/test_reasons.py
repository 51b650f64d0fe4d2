"""Each column's part against the average row, and a mistake against its label."""

import math
import re
from itertools import permutations

import numpy as np
import pytest
import shop
from setups import WORDS, scenario, texts
from stepgrad.engine.data.inputs import as_inputs
from stepgrad.engine.features.origins import origins
from stepgrad.engine.models.explaining.shapley import shapley_values
from stepgrad.scenarios import load

NETWORK = {"model__hidden": [8, 8], "model__activation": "relu"}
RESIDUAL = [{"kind": "residual", "layers": [{"kind": "layer-norm"}, {"kind": "dense"}]}]


def matrix(trainer):
    x = trainer.debugger.dataset.inputs.matrix
    return x if isinstance(x, np.ndarray) else x.toarray()


def average(trainer):
    return matrix(trainer)[trainer.debugger.dataset.splits["train"]].mean(axis=0)


def scores(trainer, x):
    x, debugger = np.atleast_2d(x), trainer.debugger
    return debugger.learner.scores(debugger.state, as_inputs(x), np.arange(len(x)))


def named(trainer, column):
    """A mask of a column's features, told by their names."""
    return np.array([column in name for name in trainer.debugger.dataset.pipeline.names])


def by_every_order(score, start, steps):
    """Shapley values, straight from their definition."""
    parts = np.zeros(len(steps))
    for order in permutations(range(len(steps))):
        path = start + np.cumsum([0 * start, *(steps[index] for index in order)], axis=0)
        parts[list(order)] += np.diff(score(path))
    return parts / math.factorial(len(steps))


def mistakes(trainer):
    dataset = trainer.debugger.dataset
    answers = dataset.task.predict(scores(trainer, matrix(trainer)))
    return np.flatnonzero(answers != dataset.labels).tolist()


def test_a_feature_changes_only_with_the_columns_that_it_is_said_to_come_from():
    features = [*shop.FEATURES, shop.PRODUCT, shop.WORDS, {"kind": "buckets", "column": "age"}]
    # Some sizes are missing too, or "size*age is missing" would change only with the age.
    table = [row | {"size": ""} if at % 7 == 3 else row for at, row in enumerate(shop.rows())]
    trainer = shop.trained(features=features, steps=0, table=table)
    pipeline = trainer.debugger.dataset.pipeline
    every = np.concatenate([origin.features for origin in origins(pipeline)])
    assert sorted(every) == list(range(len(pipeline.names)))
    for column in pipeline.reads:
        own = np.sort(
            np.concatenate([o.features for o in origins(pipeline) if column in o.columns])
        )
        moved = [row | {column: table[index - 1][column]} for index, row in enumerate(table)]
        x = pipeline.transform(trainer.debugger.dataset.table.from_rows(moved)).matrix.toarray()
        assert np.flatnonzero((x != matrix(trainer)).any(axis=0)).tolist() == own.tolist()


def test_categories_are_traced_to_columns_whose_names_hold_an_equals_sign():
    rows = [{"a": a, "a=b": b, "y": y} for a, b, y in [("c", "x=1", 0), ("", "d", 1), ("e", "", 0)]]
    features = [{"kind": "category", "columns": ["a", "a=b"]}]
    pipeline = scenario(rows, features).debugger.dataset.pipeline
    assert {o.name: {pipeline.names[n] for n in o.features} for o in origins(pipeline)} == {
        "a": {"a=c", "a=e", "a is missing"},
        "a=b": {"a=b=x=1", "a=b=d", "a=b is missing"},
    }


@pytest.mark.parametrize("classes", [0, 2])
def test_a_linear_part_is_value_minus_mean_times_weight(classes):
    trainer = shop.trained(classes)
    weights = trainer.weights()["layer1.weights"][:, 0]
    unit = 1 if classes else trainer.debugger.dataset.task.std
    for row in (0, 9, 77):
        each = (matrix(trainer)[row] - average(trainer)) * weights * unit
        wanted = {name: each[named(trainer, name)].sum() for name in shop.COLUMNS}
        found = trainer.explain(row + 1).columns
        assert found.parts == pytest.approx(wanted, abs=1e-10)
        assert list(found.parts) == sorted(wanted, key=lambda name: -abs(wanted[name]))
        assert found.cells == {name: shop.rows()[row][name] or "missing" for name in shop.COLUMNS}


def test_a_category_whose_values_all_weigh_alike_is_no_reason():
    trainer = shop.trained(2)
    for colour in ("red", "green", "blue"):
        trainer.do(f"set colour={colour} 70")
    found = trainer.explain(1)
    assert found.terms[0].feature.startswith("colour=") and found.terms[0].part == 70
    assert found.columns.parts["colour"] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        NETWORK,
        NETWORK | {"model__dtype": "float32", "model__dropout": 0.2},
        {"model__encoder": RESIDUAL},
        {"features": [*shop.FEATURES, shop.PRODUCT, shop.WORDS]},
        NETWORK | {"features": [*shop.FEATURES, shop.WORDS]},
    ],
)
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_the_parts_lead_from_the_average_row_to_the_prediction(classes, settings):
    trainer, close = shop.trained(classes, steps=20, **settings), {"rel": 1e-5, "abs": 1e-5}
    names, task = list("abcd"), trainer.debugger.dataset.task
    for row in (3, 9, 120):
        found = trainer.explain(row + 1).columns
        ends = scores(trainer, [average(trainer), matrix(trainer)[row]])
        if classes == 4:
            odds = np.exp(ends[:, names.index(found.towards)] - ends[:, names.index(found.against)])
            wanted = np.log(odds)
        else:
            wanted = ends[:, 0] if classes else task.predict(ends)
        assert [found.average_row, found.this_row] == pytest.approx(wanted, **close)
        assert sum(found.parts.values()) == pytest.approx(found.difference, abs=1e-9)
        assert found.unit == ("log-odds" if classes else "prediction")


@pytest.mark.parametrize("settings", [NETWORK, {"model__encoder": RESIDUAL}])
def test_a_networks_parts_are_its_shapley_values(settings):
    trainer = shop.trained(2, **settings)
    start = average(trainer)
    steps = [(matrix(trainer)[5] - start) * named(trainer, name) for name in shop.COLUMNS]
    wanted = by_every_order(lambda x: scores(trainer, x)[:, 0], start, steps)
    found = trainer.explain(6).columns.parts
    assert [found[name] for name in shop.COLUMNS] == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_sampled_orders_come_close_and_still_sum_exactly(seed):
    random = np.random.default_rng(seed)
    start, steps, out = random.normal(size=30), random.normal(size=(14, 30)), random.normal(size=30)
    steps[3] = 0

    def score(points):
        return np.maximum(points, 0) @ out

    exact, sampled = (shapley_values(score, start, steps, n) for n in (2**14, 4096))
    assert 0 < np.abs(sampled - exact).max() < 0.08 * np.abs(exact).max()
    assert sampled.sum() == pytest.approx(score(start + steps.sum(axis=0)) - score(start))
    assert sampled[3] == 0


@pytest.mark.parametrize("settings", [{}, NETWORK])
def test_a_log_targets_parts_add_up_and_its_factors_multiply(settings):
    trainer = shop.trained(data__log_target=True, **settings)
    found = trainer.explain(4).columns
    assert found.this_row == pytest.approx(trainer.predict(4).labels[0])
    assert found.average_row + sum(found.parts.values()) == pytest.approx(found.this_row)
    assert found.average_row * math.prod(found.factors.values()) == pytest.approx(found.this_row)
    shares = [part / math.log(found.factors[name]) for name, part in found.parts.items()]
    assert shares == pytest.approx([shares[0]] * 4) and shares[0] > 0
    assert re.search(r"^  size .* ×[\d.]+$", trainer.do("why 4"), re.M)


def test_a_model_of_zeros_or_a_diverged_one_still_answers():
    found = shop.trained(steps=0, model__init="zeros").explain(1).columns
    assert set(found.parts.values()) == {0} and found.difference == 0
    wild = shop.trained(train__optimizer="sgd", train__rate=1e30, **NETWORK)
    assert wild.debugger.timeline.divergence and "this row" in wild.do("why 1")


def test_a_mistake_is_set_against_its_label_and_any_other_row_against_the_runner_up():
    trainer, table = shop.trained(4, steps=10), shop.rows(4)
    wrong, every = mistakes(trainer), scores(trainer, matrix(trainer))
    second = np.array(list("abcd"))[np.argsort(-every)[:, 1]]
    row = next(row for row in wrong if second[row] != table[row]["y"])
    found = trainer.explain(row + 1)
    assert (found.columns.towards, found.columns.against) == (found.prediction, table[row]["y"])
    assert trainer.explain(table[row]).columns.against == second[row], "a new row has no label"
    right = next(row for row in range(150) if row not in wrong)
    assert trainer.explain(right + 1).columns.against == second[right]
    assert trainer.explain(right + 1).contrast is None


def test_a_texts_mistake_is_contrasted_word_by_word_and_its_terms_stay():
    trainer = scenario(texts(60, classes=3), WORDS, model={"hidden": []}).seek(2)
    row = mistakes(trainer)[0]
    found, names = trainer.explain(row + 1), trainer.debugger.dataset.pipeline.names
    answer, label = int(found.prediction[1]), row % 3
    weights, lead = trainer.weights()["layer1.weights"], scores(trainer, matrix(trainer)[row])[0]
    assert found.columns is None and found.contrast.against == f"c{label}"
    for term in (term for term in found.contrast.terms if term.feature != "bias"):
        own = weights[names.index(term.feature)]
        assert term.part == pytest.approx(term.value * (own[answer] - own[label]))
    assert sum(t.part for t in found.contrast.terms) == pytest.approx(lead[answer] - lead[label])
    assert sum(t.part for t in found.terms) == pytest.approx(lead[answer])
    assert f"The label is c{label}. c{answer} leads it by" in trainer.do(f"why {row + 1}")


@pytest.mark.parametrize("hidden", [[], [6]])
def test_a_wrong_parent_is_contrasted_with_the_right_one(hidden):
    random = np.random.default_rng(0)
    backs = [0] * 4 + random.integers(4, size=36).tolist()
    table = {
        "time": np.cumsum(random.integers(200, size=40)).tolist(),
        "speaker": random.choice(list("abc"), 40).tolist(),
        "text": random.choice(["a: yes", "why?", "b: thanks", "it broke"], 40).tolist(),
        "reply_to": [str(row + 1 - back) if back else "new" for row, back in enumerate(backs)],
    }
    settings = {"data.chat.window": 4, "features": [{"kind": "chat"}], "model.hidden": hidden}
    trainer = load(table, settings=settings).seek(3)
    debugger, inputs, checked = trainer.debugger, trainer.debugger.dataset.inputs, 0
    for row, back in enumerate(backs):
        found, rows = trainer.explain(row + 1), np.array([row])
        own = debugger.learner.scores(debugger.state, inputs, rows)[0]
        assert (found.contrast is None) == (own.argmax() == back)
        if found.contrast:
            checked += 1
            assert found.contrast.against == (f"{back} back" if back else "new")
            assert sum(t.part for t in found.contrast.terms) == pytest.approx(own.max() - own[back])
            x = inputs.block(rows)
            for term in found.contrast.terms:
                assert term.value == x[own.argmax(), term.index] - x[back, term.index]
                if not hidden:
                    weight = trainer.weights()["layer1.weights"][term.index, 0]
                    assert term.weight == pytest.approx(weight)
    assert checked > 5


def test_why_and_try_print_the_parts_that_python_gives():
    trainer, row = shop.trained(**NETWORK), shop.rows()[6]
    found = trainer.explain(7).columns
    for command in ("why 7", f"try {' | '.join(row[name] for name in shop.COLUMNS)}"):
        lines = [re.split(r" {2,}", line.strip()) for line in trainer.do(command).splitlines()]
        first = lines.index(["Each column's part of the prediction:"]) + 1
        start, *parts, end = lines[first : first + 6]
        assert [cells[:2] for cells in parts] == [[name, row[name]] for name in found.parts]
        assert [float(cells[2]) for cells in parts] == pytest.approx(list(found.parts.values()))
        assert (start[0], end[0]) == ("average row", "this row")
        assert float(end[1]) - float(start[1]) == pytest.approx(found.difference)
    trainer.do("toggle terms")
    assert "average row" not in trainer.do("why 7") and "gradient × input" in trainer.do("why 7")


@pytest.mark.parametrize("name", ["emails", "neighbors", "word-order", "shapes"])
def test_only_a_table_has_column_parts(name):
    settings = {"data.size": 30} if name in ("word-order", "shapes") else {}
    assert load(name, settings=settings).seek(1).explain(1).columns is None
