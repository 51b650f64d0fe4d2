import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stepgrad.engine.figures import brief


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
