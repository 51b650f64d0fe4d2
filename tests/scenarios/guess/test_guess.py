import random
from contextlib import suppress
from datetime import date, timedelta

import numpy as np
import pytest
from stepgrad.engine.data.table import Table
from stepgrad.engine.errors import UserError
from stepgrad.scenarios import load
from stepgrad.scenarios.data.reading.files import read_table
from stepgrad.scenarios.data.task_kind import guess_task
from stepgrad.scenarios.format.schema import Data
from stepgrad.scenarios.guess import guess

N = 300
WORDS = [first + second for first in ("ka", "lo", "mi", "nu", "pe") for second in "abcdefghijkl"]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def sentences(rng, count=N):
    return [" ".join(rng.choice(WORDS, 6)) for _ in range(count)]


def guessed(columns, target="y", rows=None, ignore=()):
    table = columns if isinstance(columns, Table) else Table(columns)
    rows = np.arange(len(table)) if rows is None else rows
    splits = {"train": rows, "validation": rows[:0]}
    return guess(table, target, splits, guess_task(table, target), Data(ignore=list(ignore)))


def kinds(found):
    """Each column in use, with the first template that reads it."""
    return {name: t.kind for t in reversed(found.features) for name in t.reads()}


def score(columns, search=False):
    tested = load(columns, "y", search=search).train().report()["test"]
    return tested.get("accuracy", tested.get("r2"))


@pytest.mark.parametrize(
    ("cells", "task"),
    [
        (["spam", "ham"] * 20, "classify"),
        (["-1", "+1", "NA"] * 20, "classify"),
        ([1, 2, 3, 4, 5] * 20, "classify"),
        (list(range(100)) * 10, "classify"),
        ([label for label in range(50) for _ in range(5 + label * 37 % 91)], "classify"),
        ([2, 4, 6, 8], "regress"),
        (["1,5", "2,5", "3"] * 20, "regress"),
        ([count for count in range(30) for _ in range(30 - count)], "regress"),
        ([*range(50), "oops"], "regress"),
    ],
)
def test_task(cells, task):
    assert guess_task(Table({"y": cells}), "y") == task


@pytest.mark.parametrize(
    ("name", "repeats", "task"),
    [("class", 1, "regress"), ("class", 3, "classify"), ("product_code", 1, "classify")],
)
def test_a_target_called_class_whose_values_seldom_repeat_is_an_amount(name, repeats, task):
    cells = [n * n for n in range(30)] * repeats + [50] * 40
    trainer = load({"x": list(range(len(cells))), name: cells}, name, search=False)
    assert trainer.problem.scenario.data.task == task


@pytest.mark.parametrize(
    ("counts", "task"),
    [
        ([1 + n * (29 - n) // 4 for n in range(30)], "regress"),  # a hill, as of ages
        ([3 + 200 // (n + 1) for n in range(30)], "classify"),  # the commonest class first
        ([5 + n * 17 % 30 for n in range(30)], "classify"),
    ],
)
def test_a_target_called_class_whose_counts_form_a_hill_is_an_amount(counts, task):
    cells = np.repeat(np.arange(1, 31), counts).tolist()
    trainer = load({"x": [n % 7 for n in range(len(cells))], "class": cells}, "class", search=False)
    assert trainer.problem.scenario.data.task == task


def test_each_kind_of_column(rng):
    days = [date(2024, 1, 1) + timedelta(int(day)) for day in rng.integers(400, size=N)]
    found = guessed(
        {
            "price": [f"{x:.2f}".replace(".", ",") for x in rng.normal(size=N - 3)] + ["NA"] * 3,
            "colour": rng.choice(["red", "dark green", "None"], N).tolist(),
            "rooms": rng.choice(["1", "2", "3", "4+"], N, p=[0.4, 0.3, 0.25, 0.05]).tolist(),
            "zip": rng.choice(["02134", "10001"], N).tolist(),
            "store_id": rng.integers(9, size=N),
            "day": [day.strftime("%d/%m/%Y") for day in days],
            "review": sentences(rng),
            "PassengerId": rng.permutation(N) * 7,
            "counter": np.arange(N),
            "order": [f"A{n}" for n in range(N)],
            "country": ["NZ"] * N,
            "blank": [""] * N,
            "private": rng.normal(size=N),
            "y": rng.integers(2, size=N),
        },
        ignore=["Private"],
    )
    assert kinds(found) == {"price": "number", "day": "date", "review": "words"} | dict.fromkeys(
        ["colour", "rooms", "zip", "store_id"], "category"
    )
    notes = " ".join(found.notes)
    for told in ("price (3)", "'4+'", "ID: PassengerId, counter and order", "country", "blank"):
        assert told in notes


def test_one_bad_cell_does_not_turn_numbers_into_a_category(rng):
    with pytest.raises(UserError, match="row 300: 'about 3' in column 'x'"):
        guessed({"x": [*rng.normal(size=N - 1), "about 3"], "y": rng.integers(2, size=N)})


def test_columns_that_give_the_class_away_go_and_strong_ones_stay(rng):
    y = rng.integers(2, size=N)
    found = guessed(
        {
            "renamed": np.array(["no", "yes"])[y].tolist(),
            "stars": 1 + 3 * y + rng.integers(2, size=N),
            "reason": [text * int(label) for text, label in zip(sentences(rng), y, strict=True)],
            "agrees": y ^ (rng.random(N) < 0.03),
            "size": 10 * y + rng.normal(size=N),
            "y": y,
        }
    )
    assert set(kinds(found)) == {"agrees", "size"}
    assert "size alone tells the classes apart" in " ".join(found.leaks)


def test_copies_of_a_number_go_unless_there_is_nothing_else(rng):
    y = np.exp(rng.normal(size=N))
    near = y + 0.05 * rng.normal(size=N)
    assert set(kinds(guessed({"cents": 100 * y, "log": np.log(y), "x": near, "y": y}))) == {"x"}
    assert set(kinds(guessed({"x": 2 * y, "y": y}))) == {"x"}
    assert set(kinds(guessed({"a": np.arange(N), "y": y}))) == {"a"}


def test_tiny_tables_keep_their_columns():
    xor = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]}
    assert kinds(guessed(xor)) == {"a": "number", "b": "number"}
    reviews = {"text": ["dull film", "fine film", "bad", "great"], "y": [0, 1, 0, 1]}
    assert load(reviews, "y").train().report()["train"]["accuracy"] == 1


def test_no_usable_column_is_explained():
    with pytest.raises(UserError, match=r"no column to predict 'y' from.*constant: a"):
        guessed({"a": [1, 1], "y": [0, 1]})


def test_other_rows_do_not_change_the_guess(rng):
    columns = {"x": rng.normal(size=N), "flat": np.ones(N), "y": rng.integers(2, size=N)}
    before = guessed(columns, rows=np.arange(200))
    columns["x"][200:], columns["flat"][200:] = 1e9, 2
    assert guessed(columns, rows=np.arange(200)) == before


def test_two_texts_are_compared_in_their_word_order(rng):
    y = rng.integers(2, size=N)
    words = [rng.choice([f"word{n}" for n in range(2000)], 8, replace=False) for _ in y]
    second = [" ".join(each if same else each[::-1]) for each, same in zip(words, y, strict=True)]
    assert score({"source": list(map(" ".join, words)), "rewrite": second, "y": y}) > 0.95


def test_two_texts_that_match_get_overlap(rng):
    y, first, other = rng.integers(2, size=N), sentences(rng), sentences(rng)
    second = [a[:15] + b[15:] if same else b for a, b, same in zip(first, other, y, strict=True)]
    columns = {"question1": first, "question2": second, "y": y}
    assert kinds(guessed(columns))["question1"] == "similarity"
    assert score(columns) > 0.9


@pytest.mark.parametrize("labels", [("first", "second"), (0, 1)])
def test_two_texts_that_compete_get_a_difference(rng, labels):
    worth = dict(zip(WORDS, rng.normal(size=len(WORDS)), strict=True))
    sides = {"first_text": sentences(rng, 800), "second_text": sentences(rng, 800)}
    a, b = ([sum(map(worth.get, text.split())) for text in side] for side in sides.values())
    columns = sides | {"y": [labels[int(won)] for won in np.less(a, b)]}
    assert set(kinds(guessed(columns)).values()) == {"difference"}
    assert score(columns) > 0.85


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
@pytest.mark.parametrize(("rows", "width"), [(100, 3), (2000, 200)])
def test_regression_at_any_scale(rng, scale, rows, width):
    x = rng.normal(size=(rows, width)) + rng.normal(size=(rows, 1))
    y = x @ rng.normal(size=width) + 0.1 * rng.normal(size=rows)
    columns = {f"x{i}": (x[:, i] + 50) * scale ** (i % 3 - 1) for i in range(width)}
    assert score(columns | {"y": (y + 1000) * scale}, search=len(y) < 1000) > 0.97


def test_a_hundred_classes(rng):
    y = np.arange(2000) % 100
    x = rng.normal(size=(100, 12))[y] + 0.3 * rng.normal(size=(2000, 12))
    assert score({f"x{i}": x[:, i] for i in range(12)} | {"y": y}) > 0.95


def test_one_telling_word_beside_numbers_is_used(rng):
    y = rng.integers(2, size=N)
    texts = [text + " refund" * int(label) for text, label in zip(sentences(rng), y, strict=True)]
    assert score({"note": texts, "x": rng.normal(size=N), "y": y}) > 0.95


def test_odd_tables_give_a_guess_or_a_message():
    chance = random.Random(0)
    pools = [["1", "2,5", ""], ["a", "A ", "NA"], ["01/02/2024", "5:00"], ["a b c", "d e", "!"]]
    pools += [[None, True, 1e308, -1e308], [""], ["inf", "0"], list(range(100)), [0.5, 1, 2]]
    pools += [[["a b", "c"], ["d"], {"e": 1}], [10**9 + 7 * n for n in range(99)]]
    guesses = 0
    for attempt in range(420):
        rows = chance.choice([1, 2, 5, 30, 120])
        names = [*chance.sample(["id", "a", "b", "code"], chance.randint(0, 3)), "y"]
        with suppress(UserError):
            columns = {name: chance.choices(chance.choice(pools), k=rows) for name in names}
            found = load(columns, "y", search=attempt % 10 == 0).problem.scenario
            assert found.features and "y" not in kinds(found)
            guesses += 1
    assert guesses > 100


@pytest.mark.parametrize(
    ("folder", "name", "target", "used"),
    [
        ("sarcasm-v2", "GEN-sarc-notsarc.csv", "class", {"text": "words"}),
        ("isarcasmeval", "train/train.En.csv", "sarcastic", {"tweet": "words"}),
        (
            "upworthy-pairs",
            "headline_binary_val.json",
            "label",
            {"headline_1": "difference", "headline_2": "difference"},
        ),
    ],
)
def test_real_sets(real_data, folder, name, target, used):
    assert kinds(guessed(read_table(real_data(folder) / name, wanted=[target]), target)) == used


def test_a_custom_template_is_never_shown_the_target():
    shown = set()

    def peek(row):
        shown.update(row)
        return {"x": row["x"]}

    rows = [{"x": n, "label": n % 2} for n in range(6)]
    settings = {"features": [{"kind": "custom", "function": "peek"}]}
    load(rows, "label", settings=settings, templates={"peek": peek})
    assert shown == {"x"}


def test_a_chat_log_needs_no_scenario():
    rows = [
        {"time": 60 * n, "speaker": "ab"[n % 2], "text": f"word{n}", "reply_to": n or ""}
        for n in range(40)
    ]
    run = load(rows, "reply_to", settings={"data.task": "rank"}).train()
    assert run.value("test.f1") == 1
