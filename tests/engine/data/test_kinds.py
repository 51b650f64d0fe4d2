"""What kind of thing a column holds, by how its cells are written."""

from datetime import time, timedelta

import numpy as np
import pytest
from stepgrad.engine.data.kinds import column_kind, date_numbers, varies
from stepgrad.engine.data.parse_numbers import is_constant
from stepgrad.engine.data.table import Table

MEASURED = [f"{n / 7:.2f}" for n in range(5, 25)]
COMPACT = [f"2022{month:02}{day:02}" for month in (1, 2, 3) for day in (1, 15, 28)]


@pytest.mark.parametrize(
    ("name", "cells", "kind", "numbers"),
    [
        ("x", MEASURED + ["."] * 30, "numbers", None),
        ("x", MEASURED + ["<0.6", "< 0.6", ">=9", "≤0.6"] * 5, "numbers", None),
        ("x", ["<5", "5", ">5"] * 9, "words", None),
        ("x", ["<=50K", ">50K"] * 9, "words", None),
        ("x", ["010", "004", "120"] * 9, "codes", None),
        ("x", ["00501", "2115", "90210"] * 9, "codes", None),
        ("x", ["007", *map(str, range(100))], "numbers", None),
        ("hour", ["01", "09", "23"] * 9, "numbers", None),
        ("x", ["0", "0.5", "10"], "numbers", None),
        ("x", COMPACT, "times", "yyyymmdd"),
        ("x", [int(day + "0930") for day in COMPACT], "times", "yyyymmdd"),
        ("month", [202201, 202202, 202301], "times", "yyyymmdd"),
        ("x", [*COMPACT, "20221340"], "numbers", None),
        ("price", [200001, 201005, 210003], "numbers", None),
        ("order_date", [45000, 45001, 45100], "times", "days"),
        ("revenue", [1_609_459_200, 1_609_545_600], "numbers", None),
        ("time", [12, 340_000_000], "numbers", None),
        ("x", list(range(210_201, 210_229)), "numbers", None),
        ("monthly_fee", [2012.01 + n for n in range(20)] + [2012.5], "numbers", None),
        ("salary", [45000, 45001, 45100], "numbers", None),
        ("candidates", [45000, 45001, 45100], "numbers", None),
        ("x", ["2024-01-31", "1 Feb 2024"], "times", None),
        ("x", ["", "NA", "."], "empty", None),
        ("x", ["inf"], "numbers", None),
        ("x", [[1, 2], {"a": 1}], "words", None),
    ],
)
def test_kinds(name, cells, kind, numbers):
    table, rows = Table({name: cells}), np.arange(len(cells))
    assert (column_kind(table, name, rows), date_numbers(table, name, rows)) == (kind, numbers)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (MEASURED + ["unknown"] * 400, "numbers"),
        (MEASURED + ["NR", "x"] * 3, "numbers"),
        (MEASURED + ["low", "high"] * 20, "words"),
        (MEASURED + ["90+"] * 9, "words"),
        (["1", "2", "3", "other"] * 9, "words"),
        ([f"{n} minute{'s' * (n > 1)}" for n in (1, *range(1, 15))], "numbers"),
        ([f"pH {text}" for text in MEASURED], "numbers"),
        ([f"{n}{'m' if n % 2 else 'ms'}" for n in range(40)], "words"),
        *[
            ([form.format(n) for n in range(100, 140)], "words")
            for form in ("A{}", "SKU-{}", "user{}", "Store {}", "E{}.9", "{}.jpg", "0{}X", "#{}")
        ],
        (["720p", "1080p", "480p"] * 9, "words"),
        (["09:30:00", "23:59:59"], "times"),
        (["09:30:00"] * 20 + ["36:00:00"], "numbers"),
        (["09:30"] + [""] * 20, "times"),
        ([time(9, 30), time(23, 0)], "times"),
        ([timedelta(hours=1), timedelta(hours=2), None], "numbers"),
        (["12:30", "45:10"], "numbers"),
        (["01.1", "01.10", "47.11"], "codes"),
        (["01.11", "10.20", "47.11"] * 9, "codes"),
        ([f"{n / 10:04.1f}" for n in range(50, 150)] * 9, "numbers"),
        (["01.5", "2.25", "3"] * 9, "numbers"),
    ],
)
def test_kinds_in_a_new_scenario(cells, kind):
    assert column_kind(Table({"x": cells}, spelling="auto"), "x", np.arange(len(cells))) == kind


@pytest.mark.parametrize(
    ("values", "constant"),
    [
        ([0.3, 0.1 + 0.2], True),
        ([0.0, 0.1 + 0.2 - 0.3], True),
        ([0.3, float(np.float32(0.3))], True),
        ([1e9 / 3, 1e9 * (1 / 3)], True),
        ([1.6e-19, 3.2e-19], False),
        ([1_700_000_000.0, 1_700_000_000.5], False),
        ([1e15, 1e15 + 1], False),
        ([51.500001, 51.500002], False),
        ([1.0, 1.00000001], False),
        ([-1e308, 1e308], False),
    ],
)
def test_only_rounding_makes_a_constant(values, constant):
    assert is_constant(np.array(values)) == constant
    assert varies(np.array(values)) != constant


@pytest.mark.parametrize("constant", [0.0, 0.1, 1 / 3, 250.0])
def test_the_error_of_a_long_calculation_is_not_variation(constant):
    large = np.random.default_rng(0).normal(size=50) * 1e4
    values = (large + 0.1) - large - 0.1 + constant
    assert len(set(values)) > 1 and not varies(values)
