import pickle
import random
from datetime import UTC, date, datetime, time

import numpy as np
import pytest
from stepgrad.engine.data.table import Table
from stepgrad.engine.errors import UserError

nan = float("nan")


def column(cells, **settings):
    return Table({"x": cells}, "t.csv", np.arange(2, len(cells) + 2), **settings)


def seconds(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", " 2.5 ", "-3e2", "+.5"], [1, 2.5, -300, 0.5]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1", "", "NA", "None", "null", "?", "NaN", "#N/A", None], [1] + [nan] * 8),
        (["12,5", "1.234,5", "1.200", "1 234,5", "1\xa0000"], [12.5, 1234.5, 1200, 1234.5, 1000]),
        (["12345.670", "35"], [12345.67, 35]),
        (["1,234.5", "1,200", "12,34,567", "1'000"], [1234.5, 1200, 1234567, 1000]),
        (["1,234,567", "1,200"], [1234567, 1200]),
        (["0,125", "1,200"], [0.125, 1.2]),
        (["−1.5", "(2.5)", "3-", "１２"], [-1.5, -2.5, -3, 12]),
        (["12%", "0.5 %"], [0.12, 0.005]),
        (["$1,200.50", "-$3", "$-4", "5"], [1200.5, -3, -4, 5]),
        (["1,5 €", "2 €"], [1.5, 2]),
        (["12 kg", "3.5 kg"], [12, 3.5]),
        ([True, "FALSE", 2, 2.125, "2,5"], [1, 0, 2, 2.125, 2.5]),
        (np.array([1, 2]), [1, 2]),
    ],
)
def test_numbers_in_their_usual_spellings(cells, values):
    np.testing.assert_array_equal(column(cells).numbers("x"), values)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "about 3"], "line 3: 'about 3' in column 'x' is not a number"),
        (["1", "2020_01"], "line 3.*not a number"),
        (["1", "#DIV/0!"], "line 3.*not a number"),
        (["1", "inf"], "line 3.*infinite"),
        (["", "1e999"], "line 3.*infinite"),
        ([1, 10**400], "line 3.*infinite"),
        (np.array([1, np.inf]), "line 3.*infinite"),
        (["3", "1,200"], "line 3.*data.decimal=,"),
        (["3", "1.200"], "line 3.*data.decimal=,"),
        (["1.5", "2.5", "3,5"], "line 4.*decimal mark"),
        (["1 kg", "2 kg", "3 g"], "line 4.*unit"),
        (["$1", "$2", "€3"], "line 4.*unit"),
        (["10%", "20%", "0.3"], "line 4.*unit"),
    ],
)
def test_a_bad_number_is_named_with_its_line(cells, message):
    with pytest.raises(UserError, match=message):
        column(cells).numbers("x")


def test_the_setting_or_another_column_decides_the_decimal_mark():
    assert column(["1,200"], decimal=",").numbers("x") == [1.2]
    assert column(["1,200"], decimal=".").numbers("x") == [1200]
    assert Table({"x": ["1.200"], "y": ["0,5"]}).numbers("x") == [1200]
    assert Table({"x": ["1,200"], "y": ["0.5"]}).numbers("x") == [1200]


def test_formatted_numbers_read_back():
    random_ = random.Random(0)
    values = [round(random_.uniform(-1, 1) * 10 ** random_.randrange(8), 2) for _ in range(300)]
    for group, point in [(",", "."), (".", ","), (" ", ","), ("", ","), ("'", ".")]:
        marks = str.maketrans({",": group, ".": point})
        cells = [f"{value:,.2f}".translate(marks) for value in values]
        assert column(cells).numbers("x").tolist() == values


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y/%m/%d %H:%M:%S",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%d.%m.%y %H:%M",
        "%d %b %Y, %H:%M",
        "%d-%b-%y %H:%M",
        "%A, %B %d, %Y at %I:%M%p",
        "%a %b %d %H:%M:%S +0000 %Y",
    ],
)
def test_formatted_times_read_back(form):
    times = [seconds(2001, 1, 1) + 60 * random.Random(i).randrange(10**7) for i in range(100)]
    cells = [datetime.fromtimestamp(when, UTC).strftime(form) for when in times]
    assert column(cells).times("x").tolist() == times


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("03:41", 13260),
        ("12:05 am", 300),
        (time(3, 41), 13260),
        (date(2024, 1, 31), seconds(2024, 1, 31)),
        (datetime(2024, 1, 31, 5), seconds(2024, 1, 31, 5)),
        ("2024-01-31T05:00+02:00", seconds(2024, 1, 31, 3)),
        ("31/01/2024 05:00 -0130", seconds(2024, 1, 31, 6, 30)),
        ("August 1st, 2024", seconds(2024, 8, 1)),
        ("2024-02", seconds(2024, 2, 1)),
        ("Feb 2024", seconds(2024, 2, 1)),
        ("1700000000", 1.7e9),
    ],
)
def test_single_times(cell, value):
    np.testing.assert_array_equal(column([cell, ""]).times("x"), [value, nan])


def test_day_or_month_first_is_asked_unless_something_decides_it():
    cells = ["01/01/2024", "01/02/2024"]
    with pytest.raises(UserError, match=r"line 3: '01/02/2024'.*data.dates=day-first"):
        column(cells).times("x")
    assert column(cells, dates="day-first").times("x")[1] == seconds(2024, 2, 1)
    assert column([*cells, "01/31/2024"]).times("x")[1] == seconds(2024, 1, 2)
    with pytest.raises(UserError, match=r"line 3.*not a date"):
        column(["2024-01-01", "2024-02-30"]).times("x")


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["spam", " Spam ", "spam", "ham", ""], ["spam", "spam", "spam", "ham", None]),
        (["1", "1.0", 1.0, "0", "NA", "None"], ["1", "1", "1", "0", None, None]),
        ([True, "TRUE", "True", None], ["True", "True", "True", None]),
        (["None", "Mild", "NA"], ["None", "Mild", None]),
        (["NA", "EU", "APAC"], ["NA", "EU", "APAC"]),
        (["YES", "NO", "NA"], ["YES", "NO", None]),
        (["+", "-", "?"], ["+", "-", None]),
        (["1.1", "1.10", "+1", "-1"], ["1.1", "1.10", "+1", "-1"]),
    ],
)
def test_labels(cells, labels):
    assert column(cells).labels("x") == labels


def test_a_label_has_the_same_spelling_in_any_row_order():
    assert column(["Spam", "spam"]).labels("x") == column(["spam", "Spam"]).labels("x")


def test_taken_rows_keep_their_reading_and_their_place():
    table = column(["1.200", "2,5", "oops"])
    assert table.take(np.array([0])).numbers("x") == [1200]
    with pytest.raises(UserError, match=r"t.csv, line 4"):
        table.take(np.array([2, 1])).take(np.array([1, 0])).numbers("x")
    assert column(["EU", "NA"]).take(np.array([1])).labels("x") == ["NA"]


def test_stacked_files_are_each_read_in_their_own_spelling():
    train = Table({"x": ["1.200", "2,5"], "y": ["a", "a"], "z": [1, 2]}, "train.csv")
    test = Table({"X ": ["1.200", "2.5"], "y": ["A", "b"]}, "test.csv", np.array([7, 8]))
    both = pickle.loads(pickle.dumps(Table.stack([train, test])))
    assert both.numbers("x").tolist() == [1200, 2.5, 1.2, 2.5]
    assert both.labels("y") == ["a", "a", "a", "b"]
    np.testing.assert_array_equal(both.numbers("z"), [1, 2, nan, nan])
    assert [both.where(1), both.where(3)] == ["train.csv, row 2", "test.csv, line 8"]


def test_changing_a_result_does_not_change_the_table():
    table = column(["1"])
    table.numbers("x")[0] = 5
    assert table.numbers("x") == [1]


@pytest.mark.parametrize("cell", ["<5 g", "＜5 g", "≥ 5 g"])
def test_a_bound_in_another_unit_is_refused_with_that_unit(cell):
    learned = column(["1 kg", "2 kg"]).parsed("numbers", "x").format
    with pytest.raises(UserError, match="is in g, but the training rows hold numbers in kg"):
        column([cell]).read_as({"x": learned}).numbers("x")
