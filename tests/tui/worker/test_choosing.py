"""The screen while a table's model is being chosen."""

import multiprocessing
import time

import pytest
from driving import trainer
from search_tables import checks, table, write
from stepgrad.scenarios import load
from stepgrad.scenarios.guess import candidates
from stepgrad.scenarios.search import search

pytestmark = pytest.mark.skipif(search.START_METHOD != "fork", reason="the gate needs a fork")


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(candidates, "FEWEST_ROWS", 80)
    return write(tmp_path / "d.csv", table(checks, 200))


@pytest.fixture
def gate(tmp_path, monkeypatch):
    """No candidate is tried until this file exists."""
    path, real = tmp_path / "gate", search.try_out

    def held(problem):
        while not path.exists():
            time.sleep(0.01)
        return real(problem)

    monkeypatch.setattr(search, "try_out", held)
    return path


def searching(data):
    return trainer(data, "train.epochs=15", target="y", settle=False)


def test_keys_are_answered_and_training_waits_for_the_choice(data, gate):
    with searching(data) as screen:
        screen.wait(lambda: "Choosing a model: 0 of 5 tried" in screen.text)
        screen.post("n", "n", "6")
        screen.wait(lambda: "next waits" in screen.text and "network with buckets" in screen.text)
        assert screen.status.step == 0 and "training" in screen.text
        gate.touch()
        screen.until(lambda: screen.status.step == 2)
        chosen = load(data, "y", settings={"train.epochs": 15}).debugger.learner
        assert screen.status.model == chosen.description and "relu" in chosen.description
        assert "kept" in screen.text and "Choosing" not in screen.text
        screen.press("tab", "home", "enter")
        assert screen.status.runs == 2 and screen.status.model.endswith("linear")


def test_escape_skips_even_behind_keys_that_wait(data, gate):
    with searching(data) as screen:
        screen.wait(lambda: "Choosing a model" in screen.text)
        screen.press("n", "down", "escape")
        assert screen.status.step == 1 and screen.status.model.endswith("linear")
        assert "skipped" in screen.press("6")
    assert not multiprocessing.active_children()


def test_quitting_ends_the_search(data, gate):
    with searching(data) as screen:
        screen.wait(lambda: "Choosing a model" in screen.text)
        screen.post("n", "q")
        screen.wait(lambda: False)
        assert screen.app.return_code == 0
    assert not multiprocessing.active_children()


def test_a_long_heading_stands_apart_from_the_one_before(tmp_path, data, gate):
    columns = table(checks, 200)
    columns["y"] = ["rare" if a > 1.5 else "usual" for a in columns["a"]]
    with searching(write(tmp_path / "lopsided.csv", columns)) as screen:
        screen.post("6")
        screen.wait(lambda: "network with buckets" in screen.text)
        assert "loss  balanced accuracy" in screen.text
