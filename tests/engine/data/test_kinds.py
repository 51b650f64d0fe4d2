"""What kind of thing a column holds, by how its cells are written."""

import numpy as np
import pytest
from stepgrad.engine.data.kinds import column_kind, date_numbers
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
