"""Both are checked against editing the table's own cells, and predicting from those."""

import re
from datetime import date

import numpy as np
import pytest
import shop
from setups import stepgrad, write_rows
from stepgrad.engine.arrays import stream
from stepgrad.engine.debugger.explain.columns.swapping import sample
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.views.examples import dependence, importance
from stepgrad.scenarios import UserError, load

NETWORK = {"model__hidden": [8], "model__activation": "relu"}
MODELS = {
    "linear": {},
    "network": NETWORK,
    "products": NETWORK | {"features": [*shop.FEATURES, shop.PRODUCT]},
    "sparse": {"features": [*shop.FEATURES, shop.PRODUCT, shop.WORDS]},
}


def split(trainer, name):
    return trainer.debugger.dataset.splits[name]


def predicted(trainer, rows):
    return np.array(trainer.predict(rows).labels)


@pytest.mark.parametrize("model", MODELS)
def test_importance_is_the_loss_of_r2_when_the_cells_are_shuffled(model):
    trainer, table = shop.trained(**MODELS[model]), shop.rows()
    found, rows = trainer.importance(), sample(split(trainer, "validation"), 1000)
    y = np.array([table[row]["y"] for row in rows])

    def r2(column, donors):
        edited = [table[a] | {column: table[b][column]} for a, b in zip(rows, donors, strict=True)]
        return 1 - np.mean((predicted(trainer, edited) - y) ** 2) / y.var()

    assert (found.metric, found.split, found.rows) == ("r2", "validation", 45)
    assert found.unshuffled == pytest.approx(trainer.value("validation.r2"))
    assert set(found.columns) == set(trainer.debugger.dataset.pipeline.reads)
    shuffles = [stream(0, "importance", n).permutation(rows) for n in range(found.shuffles)]
    for column, worse in found.columns.items():
        each = [found.unshuffled - r2(column, donors) for donors in shuffles]
        assert (worse, found.std[column]) == pytest.approx((np.mean(each), np.std(each)), abs=1e-9)
    assert next(iter(found.columns)) == "size"


def test_importance_is_positive_for_a_metric_that_should_be_low():
    found = shop.trained(train__monitor="rmse").importance()
    assert found.metric == "rmse" and found.columns["size"] > 20 > abs(found.columns["age"])


def test_nearest_neighbours_has_importance_and_dependence_too():
    settings = {"data.rows": shop.rows(2), "features": [shop.NUMBERS], "model.kind": "neighbors"}
    trainer = load([], "y", settings=settings | {"data.validation": 0.3}).train()
    assert list(trainer.importance().columns) == ["size", "age"]
    low, *_, high = trainer.dependence("size").predictions[:, 0]
    assert low < 0.3 and high > 0.7


def test_both_follow_the_timeline_and_change_nothing():
    trainer = shop.trained(model__init="zeros")
    before, late = trainer.value("fingerprint"), trainer.importance()
    assert np.ptp(trainer.dependence("size").predictions) > 100
    assert trainer.value("fingerprint") == before
    assert set(trainer.seek(0).importance().columns.values()) == {0}
    assert np.ptp(trainer.dependence("size").predictions) == 0
    assert trainer.seek(60).importance() == late
    trainer.do("set size 9")
    assert trainer.importance().columns["size"] > late.columns["size"]


def test_interrupted_importance_carries_on_to_the_same_answer():
    trainer, turns = shop.trained(), 0
    while True:
        work, turns = importance.importance(trainer.debugger), turns + 1
        try:
            for _ in range(3):
                next(work)
        except StopIteration as done:
            found = done.value
            break
        assert turns < 100
    assert turns > 5 and found == shop.trained().importance()


@pytest.mark.parametrize("column", ["size", "age", "colour"])
@pytest.mark.parametrize("model", MODELS)
def test_dependence_is_the_mean_prediction_with_the_cell_replaced(model, column):
    trainer, table = shop.trained(**MODELS[model]), shop.rows()
    found, rows = trainer.dependence(column), split(trainer, "train")
    assert found.rows == len(rows) and found.shares.sum() == pytest.approx(1)
    assert (found.labels[-1] == "missing") == (column == "age")
    for index in (0, 1, -1):
        cell = found.labels[index].replace("missing", "")
        mean = predicted(trainer, [table[row] | {column: cell} for row in rows]).mean()
        assert found.predictions[index, 0] == pytest.approx(mean)


def test_the_selected_examples_own_curve_passes_through_its_prediction():
    trainer = shop.trained(**NETWORK)
    trainer.do("dependence colour")
    assert finish(dependence.content(trainer.debugger)).own is None
    trainer.do("select 5")
    content = finish(dependence.content(trainer.debugger))
    assert content.found.labels == ["red", "green", "blue"], "the commonest comes first"
    assert content.found.labels[content.own.position] == shop.rows()[4]["colour"]
    own = content.own.predictions[content.own.position, 0]
    assert own == pytest.approx(trainer.predict(5).labels[0])


def test_a_date_has_a_curve_along_time_and_one_for_each_cycle():
    trainer = shop.trained(steps=200)
    week = trainer.dependence("day weekday")
    assert week.labels == ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
    assert week.predictions[5, 0] - np.median(week.predictions) == pytest.approx(60, abs=10)
    days = [date.fromisoformat(label) for label in trainer.dependence("day").labels]
    assert days == sorted(days) and (days[0].year, days[-1].year) == (2023, 2024)


def test_classes_get_probabilities_or_else_scores():
    two, four = (shop.trained(classes).dependence("size") for classes in (2, 4))
    assert (two.unit, two.classes, four.classes) == ("probability", ["b"], list("abcd"))
    assert two.predictions[0, 0] < 0.3 and two.predictions[-1, 0] > 0.8
    assert four.predictions.sum(axis=1) == pytest.approx(1)
    softmax = shop.trained(2, train__loss="cross-entropy").dependence("size")
    assert softmax.predictions == pytest.approx(two.predictions, abs=0.15)
    hinge = shop.trained(2, train__loss="hinge").dependence("size")
    assert hinge.unit == "score" and hinge.predictions[0, 0] < 0 < hinge.predictions[-1, 0]


def test_awkward_columns_still_have_values_to_try():
    table = [
        {"outlier": 1e9 if n == 0 else n % 97, "empty": "", "same": 5, "id": f"r{n % 290}", "y": n}
        | {"rare": n if n < 60 else 0}
        for n in range(300)
    ]
    features = [
        {"kind": "number", "columns": ["outlier", "empty", "same", "rare"], "scale": "standard"},
        {"kind": "category", "columns": ["id"], "min_count": 2},
    ]
    trainer = shop.trained(table=table, features=features, steps=2, data__validation=0)
    assert trainer.dependence("outlier").values.max() < 100
    assert trainer.dependence("empty").labels == ["missing"]
    assert trainer.dependence("same").labels == ["5"]
    assert trainer.dependence("rare").values.max() > 50
    assert trainer.dependence("id").labels[0] == "rare values"
    assert trainer.importance().split == "train"


def test_a_column_is_chosen_by_name_or_by_moving_and_a_wrong_one_is_explained():
    trainer = shop.trained(features=[*shop.FEATURES, shop.WORDS], steps=1)
    moves = ["", "+1", "COLOUR", "+1", "+1", "+1", "-1"]
    heads = [trainer.do(f"dependence {move}").splitlines()[0] for move in moves]
    shown = [re.search("with (.*) set to", head)[1] for head in heads]
    assert shown == ["size", "age", "colour", "day", "day weekday", "size", "day weekday"]
    for typed, message in (("sise", "Did you mean 'size'"), ("note", "does not read 'note' as")):
        with pytest.raises(UserError, match=message):
            trainer.dependence(typed)
    for name in ("emails", "expression"):
        for command in ("importance", "dependence"):
            with pytest.raises(UserError, match=f"`{command}` is for tables"):
                load(name).do(command)


def test_the_commands_print_tables_with_no_ui(tmp_path):
    path = write_rows(tmp_path / "shop.csv", [row | {"note": ""} for row in shop.rows()])
    commands = ["--do", "goto end", "--do", "importance", "--do", "dependence colour"]
    ran = stepgrad("train", path, "--target", "y", "--set", "model.hidden=[]", *commands)
    assert re.search(r"it is worse by:\n  size +[\d.]+ +± [\d.]+\n", ran.out), ran
    means = dict(re.findall(r"^  (red|blue) +[\d.]+% +([\d.]+)$", ran.out, re.M))
    assert float(means["blue"]) - float(means["red"]) == pytest.approx(30, abs=12)


def test_categories_that_are_numbers_come_in_their_own_order():
    floors = ["10"] * 30 + ["2"] * 20 + [""] * 15 + ["-1"] * 10
    rows = {"floor": floors, "y": np.arange(75.0)}
    trainer = load(rows, "y", settings={"data.kinds.floor": "category", "model.hidden": []})
    assert trainer.dependence("floor").labels == ["-1", "2", "10", "missing"]
