import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stepgrad.engine.data.table import Table
from stepgrad.engine.features.tabular.piecewise import Piecewise, quantile_edges
from stepgrad.engine.features.template import Training


def fit(values, **keys):
    template = Piecewise(columns=["x"], **keys)
    fitted, matrix = template.fit(Table({"x": values}), Training(np.arange(len(values))), None)
    return fitted, matrix, lambda new: template.transform(Table({"x": new}), fitted, None)


def test_a_value_fills_the_ranges_below_it():
    fitted, _, transform = fit([0, 5, 10, 30, 50], count=2)
    assert fitted.names == ["x from 0 to 10", "x from 10 to 50"]
    assert transform([-1, 5, 20, 999]).tolist() == [[0, 0], [0.5, 0], [1, 0.25], [1, 1]]


def test_a_weighted_sum_is_the_line_through_the_edges():
    random = np.random.default_rng(0)
    fitted, _, transform = fit(random.lognormal(size=300).tolist())
    (edges,), new = fitted.state["edges"], random.uniform(-1, 30, 100)
    heights = np.r_[0, random.normal(size=len(edges) - 1)]
    assert len(edges) == 9
    assert transform(new.tolist()) @ np.diff(heights) == pytest.approx(
        np.interp(new, edges, heights)
    )


def test_edges_are_short_and_share_the_rows_out():
    values = np.random.default_rng(0).normal(50, 10, 4000)
    edges = quantile_edges(values, 8)
    assert all(len(repr(edge)) <= 4 for edge in edges)
    assert np.histogram(values, edges)[0] == pytest.approx(500, abs=50)


def test_a_value_in_most_rows_does_not_take_the_edges():
    values = np.r_[np.zeros(9000), np.arange(1, 1001)]
    assert len(quantile_edges(values, 8)) >= 8


def test_a_missing_value_is_the_average_and_a_constant_gives_nothing():
    _, matrix, transform = fit([1, 2, 3, 9, None], count=2, centre=True)
    assert matrix.mean(axis=0) == pytest.approx(0)
    assert not transform([None]).any()
    assert fit([4, 4, None])[1].shape == (3, 0)


@settings(deadline=None, derandomize=True, max_examples=60)
@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=30))
def test_any_numbers_give_distinct_names_and_values_from_0_to_1(values):
    fitted, matrix, _ = fit(values)
    assert len(set(fitted.names)) == len(fitted.names) == matrix.shape[1]
    assert ((matrix >= 0) & (matrix <= 1)).all()
