import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stepgrad.engine.figures import brief, brief_cell, to_scale
from stepgrad.scenarios import load
from stepgrad.tui.drawing.text import number


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (758_812.3, "758,800"),
        (758_812.0, "758,812"),
        (-1_234_567.8, "-1,235,000"),
        (2014.0, "2014"),
        (9999.7, "10,000"),
        (0.1 + 0.2, "0.3"),
        (np.float32(0.1), "0.1"),
        (0.00012344, "0.0001234"),
        (0.000099999, "0.0001"),
        (3e-7, "3e-7"),
        (-2.5e30, "-2.5e30"),
        (-0.0, "0"),
        (math.inf, "inf"),
        (math.nan, "nan"),
    ],
)
def test_numbers_are_written_as_people_write_them(value, text):
    assert brief(value) == text


def test_the_sign_the_commas_and_the_digits_can_be_chosen():
    assert brief(12_345.6, sign=True) == "+12,350"
    assert brief(12_345.6, 6, commas=False) == "12345.6"
    assert brief(0.0, sign=True) == "0"


@settings(derandomize=True, max_examples=300)
@given(st.floats(-1e300, 1e300), st.integers(1, 12))
def test_the_text_is_the_number_to_that_many_digits(value, digits):
    text = brief(value, digits)
    assert float(text.replace(",", "")) == pytest.approx(value, rel=0.51 * 10.0 ** (1 - digits))
    assert "e+" not in text and "e-0" not in text


def test_a_column_of_numbers_shares_its_decimals():
    assert [to_scale(x, 33_700) for x in (-817.6, 3904.2, -0.2)] == ["-818", "3,904", "0"]
    assert [to_scale(x, 0.5) for x in (2, 0.00123)] == ["2.0000", "0.0012"]
    assert (to_scale(3e-9, 1e-9), to_scale(math.inf, 1), to_scale(2, 0)) == ("3e-9", "inf", "2")


def test_only_a_cell_with_a_programs_digits_is_shortened():
    assert brief_cell("0.12573022109339") == "0.12573"
    assert brief_cell("1.2345678901234e-07") == "1.23457e-7"
    padded = ("1400.000000", "-122.230000", "0.000000")
    assert list(map(brief_cell, padded)) == ["1400", "-122.23", "0"]
    for text in (
        "40.7127753",
        "12.50",
        "3.00",
        "01.100000",
        "12345678901234567",
        "007",
        "v1.12345678901",
    ):
        assert brief_cell(text) == text


@pytest.mark.parametrize(
    ("value", "width", "text"),
    [
        (758_812.3, 9, "758,812"),
        (758_812.3, 6, "758.8k"),
        (758_812.3, 5, "759k"),
        (75_881.3, 6, "75,881"),
        (999_999.0, 6, "1.000M"),
        (-1_234_567.0, 5, "-1.2M"),
        (4.2e9, 5, "4.20B"),
        (4.2e15, 6, "4.2e15"),
        (1234.56, 6, "1234.6"),
        (1234.56, 4, "1235"),
    ],
)
def test_a_large_number_in_a_narrow_cell_is_counted_in_thousands_or_millions(value, width, text):
    assert number(value, width) == text


@settings(derandomize=True, max_examples=300)
@given(st.floats(3, 11.9), st.integers(5, 9), st.sampled_from([1, -1]), st.booleans())
def test_a_large_number_fits_its_cell_with_no_power_of_ten(power, width, side, sign):
    text = number(side * 10**power, width, sign)
    assert len(text) <= width and "e" not in text
    read = text.replace(",", "").replace("k", "e3").replace("M", "e6").replace("B", "e9")
    assert float(read) == pytest.approx(side * 10**power, rel=0.05)


def test_commands_print_few_digits_for_people_and_all_for_programs():
    rows = [{"area": area, "price": 7321.7 * area + 1 / 3} for area in range(50, 150)]
    settings = {"model.hidden": [], "data.kinds": {"area": "number"}, "train.epochs": 3}
    trainer = load(rows, "price", settings=settings).train()
    rmse = trainer.value("train.rmse")
    assert float(trainer.do("print train.rmse").split(" = ")[1]) == pytest.approx(rmse, rel=1e-13)
    for command in ("print train.rmse", "print prediction 90", "blame area->out"):
        text = trainer.do(command, exact=False)
        assert not re.search(r"[1-9]\d{7}|e\+", text.replace(".", "")), text
    assert re.search(r"= \d+,\d{3}", trainer.do("print prediction 90", exact=False))
