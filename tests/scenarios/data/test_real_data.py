"""The scenarios on published data: their splits, and the figures that they must show."""

import os

import numpy as np
import pytest
from stepgrad.engine.data.tasks import Rank
from stepgrad.scenarios import load

slow = pytest.mark.skipif(not os.environ.get("STEPGRAD_SLOW"), reason="set STEPGRAD_SLOW=1")


def sizes(report):
    return [report[split] and report[split]["rows"] for split in ("train", "validation", "test")]


@pytest.mark.parametrize(
    ("scenario", "folder", "rows", "target"),
    [
        ("sentiment", "rt-polarity", [7464, 1066, 2132], 0.775),
        ("sarcasm-forums", "sarcasm-v2", [4564, 652, 1304], 0.75),
        ("retweet", "tweet-pairs", [9121, 1140, 1142], 0.665),
        ("headlines", "upworthy-pairs", [1410, 468, 465], 0.62),
        ("digits", "optdigits", [3441, 382, 1797], 0.96),
        ("penguins", "penguins", [241, 34, 69], 0.95),
    ],
)
def test_a_scenario_reaches_its_target(real_data, scenario, folder, rows, target):
    real_data(folder)
    report = load(scenario).train().report()
    assert sizes(report) == rows
    assert report["test"]["accuracy"] >= target


def test_the_homework_gets_its_pass_marks(real_data):
    real_data("cs221-polarity")
    report = load("sentiment-homework").train().report()
    assert sizes(report) == [3554, None, 3554]
    assert report["step"] == 20 * 3554
    assert report["train"]["accuracy"] > 0.96 and report["test"]["accuracy"] > 0.7


@pytest.mark.parametrize(("k", "published"), [(1, 98.00), (3, 97.83)])
def test_nearest_neighbours_gives_the_published_figures(real_data, k, published):
    real_data("optdigits")
    report = load("digits-neighbors", settings={"model.k": k}).train().report()
    assert sizes(report) == [3823, None, 1797]
    assert round(100 * report["test"]["accuracy"], 2) == published


def test_the_irc_reader_and_scorer_give_the_papers_row_for_the_previous_message(real_data):
    real_data("irc-disentanglement")
    examples = load("response-irc").problem.examples
    links, splits = examples.labels, examples.splits
    assert {name: (len(rows), links[rows].sum()) for name, rows in splits.items()} == {
        "train": (67_463, 69_395),
        "validation": (2_500, 2_607),
        "test": (5_000, 5_187),
    }
    # A line from the server, which has no time, links to itself; any other to the latest other.
    times = examples.raw_data.table.texts("time")
    guesses = [
        next(back for back in range(1, 101) if times[row - back]) if times[row] else 0
        for row in splits["test"]
    ]
    found = Rank().measure(np.eye(links.shape[1] - 1)[guesses], links[splits["test"]])
    assert [round(100 * found[name], 1) for name in Rank().metric_names] == [35.7, 34.4, 35.0]


@slow
@pytest.mark.parametrize(("settings", "target"), [({}, 0.723), ({"model.hidden": []}, 0.66)])
def test_replies_on_irc_reach_their_target(real_data, settings, target):
    real_data("irc-disentanglement")
    assert load("response-irc", settings=settings).train().report()["test"]["f1"] >= target
