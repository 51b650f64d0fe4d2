"""`filter`, `sort` and `list`, against plain Python on the same rows."""

import numpy as np
import pytest
from setups import scenario
from stepgrad.engine.errors import UserError
from stepgrad.engine.views.examples.filter_terms import quote
from stepgrad.scenarios import load

CITIES = ["Leeds", "Trinidad and Tobago", 'the "big" one', "", "a<b"]
TEXTS = ["salt and pepper", "I <3 salted nuts", "x=1", "not bad"]
FEATURES = [{"kind": "number", "columns": ["area"]}, {"kind": "words", "column": "text", "n": [1]}]
ROWS = [
    {
        "area": "" if n == 7 else n * 250,
        "city": CITIES[n % 5],
        "day": f"2024-03-{n % 28 + 1:02}",
        "text": TEXTS[n % 4],
        "loss": n % 3,
        "y": ">50K" if n % 3 else "<=50K",
    }
    for n in range(40)
]


@pytest.fixture(scope="module")
def trainer():
    return scenario(ROWS, FEATURES, train={"epochs": 3}).train()


@pytest.mark.parametrize(
    ("which", "holds"),
    [
        ("area > 4000", lambda n, row: n > 16),
        ("AREA<=4,000", lambda n, row: n <= 16 and n != 7),
        ("1000 < area <= 2500", lambda n, row: 4 < n <= 10 and n != 7),
        ("area == 500", lambda n, row: n == 2),
        ("area != 500", lambda n, row: n != 2),
        ("area is missing", lambda n, row: n == 7),
        ("city is not missing", lambda n, row: row["city"]),
        ("city = leeds", lambda n, row: n % 5 == 0),
        ("city = Trinidad and Tobago and area > 5000", lambda n, row: n % 5 == 1 and n > 20),
        ("city = Leeds or area < 600 and example != 2", lambda n, row: n % 5 == 0 or n == 2),
        ("day >= 2024-03-27", lambda n, row: n in (26, 27)),
        ("label = >50K", lambda n, row: n % 3),
        ("y != >50K", lambda n, row: not n % 3),
        ('"loss" > 1', lambda n, row: n % 3 == 2),
        ("text has salt", lambda n, row: n % 4 == 0),
        ("length(text) < 4", lambda n, row: n % 4 == 2),
        ("salt", lambda n, row: n % 4 < 2),
        ("salt and pepper", lambda n, row: n % 4 == 0),
        ("salt and area > 5000", lambda n, row: n % 4 < 2 and n > 20),
        ("<3", lambda n, row: n % 4 == 1),
        ('"x=1"', lambda n, row: n % 4 == 2),
        ("train area > 9000", lambda n, row: n > 36),
        ("has text:bad and area > 5000", lambda n, row: n % 4 == 3 and n > 20),
    ],
)
def test_filters(trainer, which, holds):
    assert trainer.examples(which) == [n + 1 for n, row in enumerate(ROWS) if holds(n, row)]


def test_no_per_cent_is_a_number_too(trainer):
    assert trainer.examples("confidence > 0%") == list(range(1, len(ROWS) + 1))
    with pytest.raises(UserError, match="is not one"):
        trainer.examples("confidence > many%")


def test_a_split_may_be_named_anywhere():
    trainer = load("spiral", settings={"data.test": 0.2})
    validation, test = trainer.examples("validation"), trainer.examples("test")
    wrong = [number for number in trainer.examples("mistakes") if number in validation]
    assert 0 < len(wrong) < len(validation) and test
    for which in ("validation mistakes", "mistakes and validation", "mistakes in validation"):
        assert trainer.examples(which) == wrong
    assert trainer.examples("validation or test") == sorted(validation + test)
    assert trainer.examples("test x1 > 0 or x1 <= 0") == test
    # Only the alternative that names the test rows lists them.
    both = trainer.examples("x1 > 0 or x1 <= 0 and test")
    assert both == sorted(trainer.examples("x1 > 0") + trainer.examples("test x1 <= 0"))


@pytest.mark.parametrize("city", [city for city in CITIES if city])
def test_any_value_can_be_quoted(trainer, city):
    expected = [n + 1 for n, row in enumerate(ROWS) if row["city"] == city]
    assert trainer.examples(f"city = {quote(city)} and example > 0") == expected


def test_filters_on_what_the_model_says_follow_the_training():
    trainer = scenario(ROWS, FEATURES, train={"epochs": 3})
    for step in (1, 50):
        trainer.seek(step)
        said = [trainer.explain(n) for n in range(1, 41)]
        wrong = [one.prediction != row["y"] for one, row in zip(said, ROWS, strict=True)]
        sure = np.array([one.confidence for one in said])
        losses = -np.log(np.where(wrong, 1 - sure, sure) + 1e-300)
        for which, mask in {
            "loss > 0.6": losses > 0.6,
            "confidence >= 60%": sure >= 0.6,
            "predicted = >50K": [one.prediction == ">50K" for one in said],
            "mistakes and area > 3000": np.array(wrong) & (np.arange(40) > 12),
            "<=50K->>50K": np.array(wrong) & (np.arange(40) % 3 == 0),
        }.items():
            assert trainer.examples(which) == (np.flatnonzero(mask) + 1).tolist(), which


@pytest.mark.parametrize(
    ("which", "message"),
    [
        ("aera > 4000", "no column 'aera'. Did you mean 'area'?"),
        ("aera is missing", "no column 'aera'"),
        ("area > big", "'big' is not one"),
        ("area = big", "'big' is not one"),
        ("area >", "Give a value"),
        ("day > 5", "a date, such as"),
        ("city > 3", "has no order"),
        ("city = Leads", "Did you mean 'Leeds'?"),
        ("label = 50K", "Did you mean '>50K'?"),
        ("<=50K->50K", "no class '50K'"),
        ("error > 1", "Only a predicted number"),
        ("x=1", "put it in quotes"),
    ],
)
def test_a_mistyped_filter_is_an_error(trainer, which, message):
    with pytest.raises(UserError) as caught:
        trainer.do(f"filter {which}")
    assert message in str(caught.value) and not trainer.debugger.display.filter


def test_a_filter_outlives_the_last_row_that_passed_it():
    trainer = scenario(ROWS, FEATURES)
    trainer.do("move 1 city=Hull")
    trainer.do("filter city = Hull")
    assert trainer.examples() == trainer.examples("edited") == [1]
    trainer.do("undo")
    assert trainer.examples() == []


def test_test_rows_pass_only_when_named():
    trainer = scenario(ROWS, FEATURES, data={"test": 0.5})
    test = set((trainer.debugger.dataset.splits["test"] + 1).tolist())
    assert set(trainer.examples("area > 5000 or area is missing")).isdisjoint(test)
    assert set(trainer.examples("test area > 5000")) == {n for n in test if n > 21}


def test_sort_loss_goes_to_the_worst_row_and_prints_the_rows():
    trainer = scenario(ROWS * 2, FEATURES, train={"epochs": 3}).train()
    _, titles, *lines, more = trainer.do("sort loss").splitlines()
    assert titles.split()[:6] == ["example", "split", "label", "predicted", "confidence", "loss"]
    cells = [line.replace(",", "").split() for line in lines]
    numbers, losses = [int(row[0]) for row in cells], [float(row[5]) for row in cells]
    assert numbers[0] == trainer.debugger.example + 1 and "30 more" in more
    assert list(losses) == sorted(losses, reverse=True)
    assert losses[0] == pytest.approx(trainer.value(f"loss {numbers[0]}"), rel=1e-3)
    assert len(trainer.do("list all").splitlines()) == 82
    assert "Leeds" in trainer.do("filter city = Leeds")  # The model does not read that column.


def test_any_column_sorts_in_its_own_order():
    trainer = scenario(ROWS, FEATURES)
    trainer.do("sort area down")
    assert trainer.examples()[:2] == [40, 39] and trainer.examples()[-1] == 8
    trainer.do("sort day down")
    assert trainer.examples()[:2] == [28, 27]
