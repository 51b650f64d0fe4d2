"""Guesses that once gave a wrong result in silence: of the split, of columns, and of two texts."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import numpy as np
import pytest
from setups import load_linear as load
from setups import write_rows
from stepgrad.engine.data.table import Table
from stepgrad.scenarios import UserError
from stepgrad.scenarios.data.copies import copy_groups
from stepgrad.scenarios.format.writing import scenario_text

FAULTS = Path(__file__).parents[2] / "support" / "samples"
WORDS = [a + b + c for a in "bdfgklmnprst" for b in "aeiou" for c in "dklmnrst"]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def sentences(rng, count, length=6):
    return [" ".join(words) for words in rng.choice(WORDS, (count, length))]


def score(source, target="y", **settings):
    tested = load(source, target, settings=settings).train().report()["test"]
    return tested.get("accuracy", tested.get("r2"))


def kinds(trainer):
    """Each column in use, with the first template that reads it."""
    return {name: t.kind for t in reversed(trainer.problem.templates) for name in t.reads()}


def shared(trainer, cells):
    """The cells that are in more than one split."""
    a, b, c = ({cells[row] for row in rows} for rows in trainer.debugger.dataset.splits.values())
    return a & b | a & c | b & c


def offered(trainer, about):
    """The setting that the note about something says to type."""
    (note,) = (note for note in trainer.report()["notes"] if about in note and "--set" in note)
    key, value = shlex.split(note.split("--set ")[1])[0].split("=", 1)
    return {key: value if value.isalpha() else tomllib.loads(f"x={value}")["x"]}


@pytest.mark.parametrize(
    ("file", "target", "settings", "least"),
    [
        ("numbers-with-marks-become-categories/dot.csv", "y", {}, 0.86),
        ("numbers-with-marks-become-categories/less.csv", "y", {}, 0.96),
        ("zero-padded-codes/d.csv", "y", {}, 0.91),
        ("category-case-merged/d.csv", "y", {}, 0.96),
        ("compact-dates/d.csv", "y", {}, 0.97),
        ("monthly-no-season/d.csv", "y", {}, 0.95),
        ("time-split-drops-date/a.csv", "sales", {"data.time": "day"}, 0.97),
        ("time-split-drops-date/b.csv", "sales", {"data.time": "day"}, 0.97),
        ("pair-overlap-drowned/d.csv", "score", {}, 0.92),
        ("cjk-pairs-no-overlap/d.csv", "score", {}, 0.94),
    ],
)
def test_a_file_that_was_misread_is_learned(file, target, settings, least):
    assert score(FAULTS / file, target, **settings) > least


def test_a_sampled_index_is_left_out():
    file = FAULTS / "sampled-index-kept/d.csv"
    assert list(kinds(load(file, "y"))) == ["x"]
    assert score(file) < 0.6


def test_the_note_brings_back_an_input_that_was_taken_for_a_leak():
    file = FAULTS / "exact-line-input-dropped/d.csv"
    assert score(file, "bill", **offered(load(file, "bill"), "kwh")) > 0.99


def test_coin_tosses_are_not_learned_from_copies():
    file = FAULTS / "duplicates-across-splits/d.csv"
    # One test split holds only 16 different texts, which is too few to judge by.
    assert 0.35 < np.mean([score(file, "label", **{"data.seed": n}) for n in range(8)]) < 0.65
    assert score(file, "label", **offered(load(file, "label"), "Copies")) > 0.85


def test_fraud_is_the_positive_class():
    report = load(FAULTS / "f1-of-majority-class/d.csv", "y").train().report()
    assert report["classes"] == ["legit", "fraud"] and report["test"]["f1"] == 0


@pytest.mark.parametrize(("ones", "positive"), [(20, "1"), (90, "1"), (110, "1"), (170, "0")])
def test_only_a_lopsided_target_changes_the_positive_class(rng, ones, positive):
    columns = {"x": rng.normal(size=200), "y": (np.arange(200) < ones) * 1}
    assert load(columns, "y").report()["classes"][1] == positive
    assert load(columns, "y", settings={"data.positive": 1}).report()["classes"][1] == "1"


def oversampled(rng, columns, y):
    """With the rare class drawn again until the classes are even; and where each row came from."""
    rare = np.flatnonzero(y)
    origin = rng.permutation(np.r_[np.arange(len(y)), rng.choice(rare, len(y) - 2 * len(rare))])
    return {
        name: np.asarray(c)[origin].tolist() for name, c in (columns | {"y": y}).items()
    }, origin


@pytest.mark.parametrize("ids", ["none", "new", "kept"])
@pytest.mark.parametrize("cells", ["measurements", "categories", "two rounded"])
def test_an_oversampled_table_keeps_its_copies_together(rng, cells, ids):
    n = 600
    columns = {
        "measurements": {f"x{i}": rng.normal(size=n) for i in range(5)},
        "categories": {f"c{i}": rng.choice(list("abc"), n) for i in range(9)},
        "two rounded": {f"x{i}": rng.normal(50, 15, n).round(1) for i in range(2)},
    }[cells]
    columns, origin = oversampled(rng, columns, (rng.random(n) < 0.1) * 1)
    columns |= {"none": {}, "new": {"id": np.arange(len(origin))}, "kept": {"id": origin}}[ids]
    trainer = load(columns, "y")
    assert not shared(trainer, origin) and "id" not in kinds(trainer)
    test = trainer.debugger.dataset.splits["test"]
    assert 0.18 < len(test) / len(origin) < 0.22
    assert 0.45 < np.mean(np.array(columns["y"])[test]) < 0.55


def own_cells(rng, kind, count):
    """A column in which every row, even a copy, has a cell of its own."""
    if kind == "date":
        return (
            np.datetime64("2022-01-01T00:00") + rng.permutation(count) * np.timedelta64(67, "m")
        ).astype(str)
    return [text.replace(" ", "" if kind == "name" else " ") for text in sentences(rng, count, 4)]


@pytest.mark.parametrize("kind", ["date", "name", "comment"])
def test_copies_stay_together_though_each_has_a_cell_of_its_own(rng, kind):
    columns = {name: rng.integers(100, size=400) for name in ("age", "income", "rooms")}
    columns, origin = oversampled(rng, columns, (rng.random(400) < 0.15) * 1)
    assert not shared(load({"own": own_cells(rng, kind, len(origin))} | columns, "y"), origin)


@pytest.mark.parametrize("kind", ["date", "name", "comment"])
def test_natural_repeats_stay_independent_beside_a_unique_column(rng, kind):
    a, b, c = rng.integers(6, size=(3, 600))
    columns = {"own": own_cells(rng, kind, 600), "a": a, "b": b, "c": c, "y": (a + b > c + 2) * 1}
    assert load(columns, "y").problem.scenario.data.copies is None


@pytest.mark.parametrize("form", ["{}.", "{} !!", '"{}"', "«{}…»", "{}。"])
def test_copies_of_a_text_may_differ_in_outer_punctuation(rng, form):
    texts = sentences(rng, 100)
    columns = {"text": texts + [form.format(text) for text in texts], "y": np.arange(200) % 2}
    assert not shared(load(columns, "y"), np.arange(200) % 100)


def test_signs_and_cells_of_punctuation_alone_are_told_apart():
    table = Table({"a": ["A+", "A-", "1", "-1", "?", "!", "?"]})
    assert copy_groups(table, [["a"]], np.arange(7)).tolist() == [0, 1, 2, 3, 4, 5, 4]


def test_a_target_of_codes_gives_classes_unless_the_scenario_is_an_older_one(rng, tmp_path):
    codes = ["0007", "0010", "0200", "0450", "1300", "9000"]
    rows = [{"x": n % 6 + rng.normal(), "y": codes[n % 6]} for n in range(120)]
    assert load(write_rows(tmp_path / "d.csv", rows), "y").report()["classes"] == codes
    older = tmp_path / "older.toml"
    older.write_text(
        '[data]\nfile = "d.csv"\ntarget = "y"\n[[features]]\nkind = "number"\ncolumns = ["x"]\n'
    )
    assert "r2" in load(older).report()["test"]


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize("form", ["few", "many", "one-hot", "nested", "mostly zero"])
def test_natural_repeats_stay_independent(rng, form, noise):
    n = 1000
    a, b, c = rng.integers(15 if form == "many" else 4, size=(3, n))
    words = {name: [f"v{v}" for v in cells] for name, cells in zip("abc", (a, b, c), strict=True)}
    if form == "one-hot":
        words = {f"{k}{v}": (np.array(words[k]) == f"v{v}") * 1 for k in words for v in range(4)}
    elif form == "nested":
        words |= {"a group": a // 2, "b group": b // 2, "c group": c // 2}
    elif form == "mostly zero":
        words = {f"x{i}": rng.normal(size=n) * (a > 1) for i in range(4)}
    y = (a + b > c + 1) ^ (rng.random(n) < noise)
    assert load(words | {"y": y * 1}, "y").problem.scenario.data.copies is None


@pytest.mark.parametrize("language", ["English", "Chinese"])
def test_copies_of_a_text_stay_together_in_every_fold(rng, language):
    texts = sentences(rng, 100)
    if language == "Chinese":
        texts = ["".join(map(chr, line)) for line in rng.integers(0x4E00, 0x4F00, (100, 12))]
    origin = rng.integers(100, size=300)
    spelled = [texts[n].upper() + " " if at % 2 else texts[n] for at, n in enumerate(origin)]
    columns = {"text": spelled, "x": rng.normal(size=300), "y": origin % 2}
    tested = []
    for fold in (1, 2, 3):
        trainer = load(columns, "y", settings={"data.folds": 3, "data.fold": fold})
        assert not shared(trainer, origin)
        tested += trainer.debugger.dataset.splits["test"].tolist()
    assert sorted(tested) == list(range(300))


@pytest.mark.parametrize(("length", "copies"), [(2, 3), (3, 8), (6, 15)])
def test_short_or_much_copied_texts_are_not_taken_for_categories(rng, length, copies):
    texts = sentences(rng, 40, length) * copies
    assert not shared(load({"text": texts, "y": np.arange(len(texts)) % 2}, "y"), texts)


def test_a_pair_and_its_mirror_image_stay_together(rng):
    a, b = sentences(rng, 100), sentences(rng, 100)
    columns = {"a": a + b, "b": b + a, "y": np.tile(rng.integers(2, size=100), 2)}
    assert not shared(load(columns, "y"), np.arange(200) % 100)


def test_a_very_common_text_does_not_fill_the_test_rows_and_empty_ones_are_not_copies(rng):
    texts = sentences(rng, 200) + ["thanks a lot for that"] * 150 + [""] * 50
    for seed in range(4):
        trainer = load({"text": texts, "y": np.arange(400) % 2}, "y", settings={"data.seed": seed})
        assert shared(trainer, texts) == {""}
        assert 75 <= len(trainer.debugger.dataset.splits["test"]) <= 85


def test_the_split_is_written_out_and_written_features_guess_none(rng, tmp_path):
    texts = sentences(rng, 60) * 3
    rows = [{"text": text, "y": "ab"[n % 60 > 10]} for n, text in enumerate(texts)]
    guessed = load(write_rows(tmp_path / "d.csv", rows), "y").train()
    text = scenario_text(guessed.problem)
    assert 'copies = [["text"]]' in text and 'positive = "a"' in text
    (tmp_path / "s.toml").write_text(text)
    assert (
        load(tmp_path / "s.toml").train().report()["fingerprint"] == guessed.report()["fingerprint"]
    )
    (tmp_path / "s.toml").write_text(re.sub(r"(?m)^(copies|positive) = .*", "", text))
    written = load(tmp_path / "s.toml")
    assert shared(written, texts) and written.report()["classes"] == ["a", "b"]


@pytest.mark.parametrize(("name", "form"), [("user_id", "{}"), ("user", "u{}"), ("user", "{}")])
def test_many_users_with_three_rows_each_are_a_category(rng, name, form):
    users = rng.permutation(np.arange(24_000) // 3)
    y = rng.integers(2, size=8000)[users] ^ (rng.random(len(users)) < 0.05)
    columns = {name: [form.format(user) for user in users], "x": rng.normal(size=len(y)), "y": y}
    assert score(columns) > 0.84


def test_a_repeated_id_that_says_nothing_is_left_out(rng):
    columns = {"user_id": np.arange(3000) // 2, "x": rng.normal(size=3000)}
    assert list(kinds(load(columns | {"y": rng.integers(2, size=3000)}, "y"))) == ["x"]


def test_long_numbers_are_quantities_only_if_they_help(rng):
    n = 600
    income, area = rng.integers(100_000, 999_999, n), rng.normal(size=n)
    columns = {"PIN": rng.integers(10**9, 10**10, n), "income": income, "area": area}
    y = area + income / 1e6 + rng.normal(size=n) / 2
    columns["parcel_number"] = 40_000 + 7 * y.argsort().argsort()  # handed out after sorting
    assert set(kinds(load(columns | {"y": y}, "y"))) == {"income", "area"}


def test_whole_numbers_are_codes_only_if_near_ones_are_unlike(rng):
    store, age = rng.integers(1, 41, (2, 2000))
    y = rng.normal(size=41)[store] + np.square(age - 20) / 100 + rng.normal(size=2000) / 2
    trainer = load({"store": store, "floor": age, "y": y}, "y")
    assert kinds(trainer) == {"store": "category", "floor": "number"}
    undone = load({"store": store, "y": y}, "y", settings=offered(trainer, "store is"))
    assert kinds(undone) == {"store": "number"}


def test_an_amount_that_is_mostly_zero_is_no_code(rng):
    gain = rng.integers(1, 40, 4000) * (rng.random(4000) < 0.2)
    assert kinds(load({"gain": gain, "y": (gain == 0) + rng.normal(size=4000) / 4}, "y")) == {
        "gain": "number"
    }


@pytest.mark.parametrize("rows", [10, 14, 19])
def test_a_copy_of_the_target_goes_from_a_small_table(rng, rows):
    x, y = rng.normal(size=rows), np.arange(rows) % 2
    assert list(kinds(load({"x": x, "again": np.array(["n", "y"])[y], "y": y}, "y"))) == ["x"]
    y = rng.normal(size=rows)
    assert list(kinds(load({"x": x, "cents": 100 * y, "y": y}, "y"))) == ["x"]


@pytest.mark.parametrize("name", ["id", "flat", "no data", "copy.of y", "who"])
def test_every_column_that_is_left_out_can_be_brought_back(rng, name):
    y = rng.integers(2, size=100)
    columns = {"id": np.arange(100), "flat": ["a"] * 100, "no data": [""] * 100, "copy.of y": y}
    columns |= {"who": rng.choice(list("abcdefghij"), 100), "x": rng.normal(size=100), "y": y}
    trainer = load(columns, "y", settings={"data.group": "who"})
    settings = {"data.group": "who"} | offered(trainer, f": {name}.")
    assert list(kinds(trainer)) == ["x"]
    assert set(kinds(load(columns, "y", settings=settings).train())) == {"x", name}


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"data.kinds.xx": "number"}, "data.kinds: no column 'xx'"),
        ({"data.kinds.y": "number"}, "'y' is the target"),
        ({"data.kinds.word": "number"}, "row 1: 'a' in column 'word' is not a number"),
        ({"data.copies": [["xx"]]}, "data.copies: no column 'xx'"),
    ],
)
def test_a_wrong_column_is_named(settings, said):
    with pytest.raises(UserError, match=said):
        load(
            {"x": range(40), "word": ["a", "b"] * 20, "y": [0, 0, 1, 1] * 10},
            "y",
            settings=settings,
        )


def test_a_reply_that_echoes_its_context_is_no_contest(rng):
    y, context = rng.integers(2, size=1000), sentences(rng, 1000, 20)
    # Some words mark a sarcastic reply, and others, used in earnest, mark a context that gets none.
    marks = rng.choice(WORDS[:30], (1000, 2))
    replies = [
        f"{s} {m[0]} sure" if k else s
        for s, m, k in zip(sentences(rng, 1000), marks, y, strict=True)
    ]
    earlier = [
        json.dumps([c, "" if k else m[1]]) for c, m, k in zip(context, marks, y, strict=True)
    ]
    assert (
        "difference"
        not in kinds(load({"reply": replies, "context": earlier, "y": y}, "y")).values()
    )


def test_the_style_of_a_long_context_is_learned(rng):
    y, threads = rng.integers(2, size=600), sentences(rng, 600, 55)
    for row in np.flatnonzero(y):
        # A word shows the class in half of these rows. In the rest only the hashtags do, and as
        # none of them comes twice, it is the sign itself that must be learned.
        threads[row] += " yeah right" * 3 * (row % 2)
    for row, label in enumerate(y):
        threads[row] += "".join(f" {'#' * label}{word}" for word in rng.integers(10**6, size=6))
    assert score({"reply": sentences(rng, 600), "context": threads, "y": y}) > 0.9


def test_copies_are_found_afresh_among_other_rows():
    table, both = Table({"a": ["x", "Y", "z", ""], "b": ["y", "z", "w", ""]}), [["a"], ["b"]]
    assert copy_groups(table, both, np.arange(4)).tolist() == [0, 0, 0, 3]
    # Row 1 was the only link between rows 0 and 2.
    assert copy_groups(table, both, np.array([0, 2, 3])).tolist() == [0, 1, 2]


def test_test_rows_have_no_say_in_any_guess(rng, tmp_path):
    def rows(y):
        cells = zip(
            sentences(rng, 200), sentences(rng, 200), rng.integers(10**8, 10**9, 200), strict=True
        )
        return [{"a": a, "b": b, "n": n, "y": y(at, n)} for at, (a, b, n) in enumerate(cells)]

    train = write_rows(tmp_path / "train.csv", rows(lambda at, n: at % 2))
    found = []
    for test in (rows(lambda at, n: at % 2), rows(lambda at, n: int(n < 9e8)) * 5):
        settings = {"data.test_file": write_rows(tmp_path / "test.csv", test)}
        found.append(load(train, "y", settings=settings).problem.scenario)
    assert found[0] == found[1]
