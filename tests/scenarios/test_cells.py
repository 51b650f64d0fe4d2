"""Cells as people write them are read as what they mean, in training and in new rows."""

import csv
import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from setups import stepgrad
from stepgrad.engine.data.table import Table
from stepgrad.engine.errors import UserError

RUN = "my.run.json"
AMOUNTS = random.Random(0).sample(range(100, 900), 80)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(file, **columns):
    with Path(file).open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([columns, *zip(*columns.values(), strict=True)])


def train(cells, values, *settings, name="x"):
    """The notes of a model whose target is nearly the number that each cell stands for."""
    noise = random.Random(1)
    write("d.csv", **{name: cells}, y=[value + noise.gauss(0, 5) for value in values])
    options = [part for setting in settings for part in ("--set", setting)]
    ran = stepgrad("train", "d.csv", "--target", "y", *options, "--save", RUN, "--json")
    assert ran.status == 0, ran.err
    return "\n".join(json.loads(ran.out)["notes"])


def predict(*cells, name="x"):
    write("new.csv", **{name: cells})
    return stepgrad("predict", RUN, "new.csv")


def predictions(ran):
    assert ran.status == 0, ran.err
    return [float(row["prediction"]) for row in ran.rows]


@pytest.mark.parametrize("mark", ["n/d", "*", "#DIV/0!", "\\N", "k.A."])
def test_a_repeated_word_among_numbers_is_missing(mark):
    cells = [mark if row % 5 == 0 else amount for row, amount in enumerate(AMOUNTS)]
    values = [500 if cell == mark else cell for cell in cells]
    notes = train(cells, values)
    assert f"{mark!r} is read as a missing value: 16 cells" in notes
    assert predictions(predict("250", mark)) == pytest.approx([250, 500], abs=15)
    assert "'other' in column 'x' is not a number" in predict("other", "other").err


def test_exact_spelling_keeps_a_word_among_numbers():
    cells = ["n/d" if row % 5 == 0 else row % 16 for row in range(160)]
    assert "Categories: x" in train(cells, AMOUNTS * 2, "data.spelling=exact")


def test_a_small_test_file_has_the_missing_mark_of_training():
    write("t.csv", x=["n/d", 200, 300], y=[500, 200, 300])
    cells = ["n/d" if row % 5 == 0 else amount for row, amount in enumerate(AMOUNTS)]
    assert "Numbers, standardised: x" in train(cells, AMOUNTS, "data.test_file=t.csv")


@pytest.mark.parametrize("form", ["USD {}.50", "R$ {},50", "{}元", "{} minutes", "{}.5kg"])
def test_what_a_whole_column_shares_is_its_unit(form):
    notes = train([form.format(amount) for amount in AMOUNTS], AMOUNTS)
    assert "are read as numbers in" in notes and "data.spelling" in notes
    assert predictions(predict(form.format(250))) == pytest.approx([250], abs=5)
    assert "is in g, but the training rows hold numbers in" in predict("250g").err


@pytest.mark.parametrize("cells", [["5.5kg"], ["USD 5"], ["n/d", "n/d", *map(str, AMOUNTS)]])
def test_scenarios_with_no_spelling_read_as_they_did(cells):
    with pytest.raises(UserError, match="is not a number"):
        Table({"x": cells}).numbers("x")


@pytest.mark.parametrize(
    "written",
    [
        lambda minutes: f"{minutes // 60}:{minutes % 60:02}:00",
        lambda minutes: str(timedelta(minutes=minutes)),
        lambda minutes: f"{minutes // 1440} days {minutes // 60 % 24:02}:{minutes % 60:02}:00",
    ],
)
def test_durations_are_one_unit_however_written(written):
    notes = train([written(3 * amount) for amount in AMOUNTS], [3 * a for a in AMOUNTS])
    assert "read as durations" in notes
    ran = predict("10:30:00", "30:00:00", "1 days 06:00:00")
    assert predictions(ran) == pytest.approx([630, 1800, 1800], abs=10)
    for cell in ("0.4375", "37800", "10:30"):
        assert "Write it in h:mm:ss" in predict("10:30:00", cell).err


def test_typed_durations_and_their_texts_give_the_same_seconds():
    cells = [timedelta(seconds=seconds) for seconds in (0, 59.5, -3600, 93_784, -200_000.25)]
    for column in (cells, list(map(str, cells))):
        assert Table({"x": column}).numbers("x").tolist() == [c.total_seconds() for c in cells]


@pytest.mark.parametrize(
    ("trained", "new", "status", "said"),
    [
        ("-05:00", "", 2, "line 3: '2023-01-09 10:00:00' in column 'x' has no time zone"),
        ("", "-05:00", 2, "has a time zone, but the times in training had none"),
        ("Z", "", 0, "Times with no zone are read as UTC"),
        ("", "+00:00", 0, "Times with a zone are read in UTC"),
        ("-05:00", "Z", 0, ""),
    ],
)
def test_zones_are_learned(trained, new, status, said):
    times = [datetime(2023, 1, 1) + timedelta(hours=amount) for amount in AMOUNTS]
    assert "zone" not in train([f"{when}{trained}" for when in times], AMOUNTS)
    ran = predict(f"2023-01-09 10:00:00{trained}", f"2023-01-09 10:00:00{new}")
    assert ran.status == status and said in ran.err and bool(said) == bool(ran.err)


def test_training_times_with_and_without_zones_get_a_note():
    times = [datetime(2023, 1, 1) + timedelta(hours=amount) for amount in AMOUNTS]
    cells = [f"{when}{'+02:00' if row % 4 else ''}" for row, when in enumerate(times)]
    assert "no zone are read as UTC, though others have one: 20 cells" in train(cells, AMOUNTS)


def test_dotted_codes_stay_apart():
    codes = {"01.1": 100, "01.10": 900, "01.2": 300, "47.11": 500}
    notes = train(list(codes) * 30, list(codes.values()) * 30)
    assert "x is a category" in notes
    assert predictions(predict(*codes)) == pytest.approx(list(codes.values()), abs=30)


@pytest.mark.parametrize(
    ("name", "written", "said"),
    [
        ("date", "{:%Y%m%d%H}".format, "year, month and day"),
        ("date", "{:%y%m%d}".format, "dates written yymmdd"),
        ("date", "{:%d%m%y}".format, "dates written ddmmyy"),
        ("date", "{:%m%d%Y}".format, "dates written mmddyyyy"),
        ("month", "{:%Y.%m}".format, "dates written yyyy.mm"),
        ("month", "{:%m.%Y}".format, "dates written mm.yyyy"),
        ("timestamp", lambda when: int(when.timestamp()), "seconds since 1970"),
        ("created_at", lambda when: int(when.timestamp() * 1000), "milliseconds since 1970"),
    ],
)
@pytest.mark.parametrize("asked", [False, True])
def test_compact_dates_are_dates(name, written, said, asked):
    name, settings = ("x", ["data.kinds.x=date"]) if asked else (name, [])
    settings.append("candidate=linear")  # The search for a model has no part in reading dates.
    days = [datetime(2019, 1, 1, tzinfo=UTC) + timedelta(7 * week) for week in range(200)]
    values = [100 * (day.month == 10) for day in days]
    assert f"are read as {said}" in train(list(map(written, days)), values, *settings, name=name)
    new = [written(datetime(2021, month, 5, tzinfo=UTC)) for month in (1, 10)]
    assert predictions(predict(*new, "2021-10-05", name=name)) == pytest.approx(
        [0, 100, 100], abs=20
    )


def test_a_constant_with_rounding_noise_is_left_out():
    noisy = [(amount * 10.7 + 0.1) - amount * 10.7 for amount in AMOUNTS]
    assert len(set(noisy)) > 1
    write("d.csv", z=noisy, x=AMOUNTS, y=[amount + amount % 7 - 3 for amount in AMOUNTS])
    assert stepgrad("train", "d.csv", "--target", "y", "--save", RUN).status == 0
    write("new.csv", z=[0.11], x=[250])
    assert predictions(stepgrad("predict", RUN, "new.csv")) == pytest.approx([250], abs=5)
