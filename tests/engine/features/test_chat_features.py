"""The chat template, against definitions written as plain loops."""

import math
import random
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from stepgrad.engine.data.table import Table
from stepgrad.engine.features.chat import words as chat_words
from stepgrad.engine.features.chat.candidates import Chat, Group
from stepgrad.engine.features.chat.log import Layout
from stepgrad.engine.features.chat.messages import TRAITS
from stepgrad.engine.features.chat.pairs import PAIRS
from stepgrad.engine.features.template import Training
from stepgrad.scenarios.resources.loader import ResourceLoader

WINDOW = 6
NAMES = ["ann", "bo", "cyrus", "李"]
WORDS = ["disk", "wifi", "boot", "thanks", "the", "диск"]


def made_up(seed, size=40, log="a"):
    """Everyone speaks at the start, so that each name is known."""
    rng, rows, seconds = random.Random(seed), [], 10**9
    for number in range(size):
        speaker = NAMES[number] if number < 4 else rng.choice([*NAMES, ""])
        to = rng.choice([None, *NAMES]) if number >= 4 and speaker else None
        to = None if to == speaker else to
        words = rng.choices(WORDS, k=rng.randrange(4))
        seconds += rng.choice([1, 20, 100])
        text = " ".join([f"{to.upper()}:", *words] if to else words)
        rows.append({"log": log, "time": seconds, "speaker": speaker, "text": text, "to": to})
    return rows


def fit(rows, **keys):
    template = Chat(layout=Layout(window=WINDOW), **keys)
    return template.fit(Table.from_rows(rows), Training(np.arange(1)), ResourceLoader(Path()))


def features(rows, **keys):
    """By name: (messages, candidates)."""
    fitted, inputs = fit(rows, **keys)
    x = inputs.block(np.arange(len(rows))).reshape(len(rows), WINDOW + 1, -1)
    return dict(zip(fitted.names, x.transpose(2, 0, 1), strict=True))


def defined(rows, at, other):
    me, them = rows[at]["speaker"] or "no one", rows[other]["speaker"] or "nobody"
    window, between = rows[max(at - WINDOW, 0) : at], rows[other + 1 : at]

    def words(place):
        return set(rows[place]["text"].lower().replace(":", "").split())

    def vector(place):
        weights = {
            word: math.log(1002 / (1 + sum(word in words(earlier) for earlier in range(place))))
            for word in words(place)
        }
        return {word: weight / math.hypot(*weights.values()) for word, weight in weights.items()}

    my_calls = [row["to"] for row in rows[:at] if row["speaker"] == me and row["to"]]
    later_callers = [row["speaker"] for row in rows[at + 1 :] if row["to"] == me]
    cosine = sum(value * vector(other).get(word, 0) for word, value in vector(at).items())
    return {
        "new": 0,
        "log distance": math.log1p(sum(bool(r["speaker"]) for r in rows[other + 1 : at + 1])) / 4,
        "gap<1m": rows[at]["time"] - rows[other]["time"] < 60,
        "same speaker": me == them,
        "my last message": me == them and all(row["speaker"] != me for row in between),
        "their latest message": all(row["speaker"] != them for row in between),
        "my messages since": math.log1p(sum(row["speaker"] == me for row in between)) / 2,
        "I name them": rows[at]["to"] == them,
        "they name me": rows[other]["to"] == me,
        "they were named since": any(row["to"] == them for row in between),
        "I last named them": my_calls[-1:] == [them],
        "I have named them": any((row["speaker"], row["to"]) == (me, them) for row in window),
        "they have named me": any((row["speaker"], row["to"]) == (them, me) for row in window),
        "they next name me": later_callers[:1] == [them],
        "log shared words": math.log1p(len(words(at) & words(other))) / 2,
        "word cosine": math.sqrt(round(255 * cosine) / 255),
        "new: thanks": 0,
        "reply: thanks": "thanks" in words(at),
        "parent: thanks": "thanks" in words(other),
        "parent: is a notice": not rows[other]["speaker"],
        "parent: is by a bot": them == "bo",
    }


@pytest.mark.parametrize("seed", range(3))
def test_features_have_their_defined_values(seed, monkeypatch):
    monkeypatch.setattr(chat_words, "BLOCK_PAIRS", 50)  # so that words are compared across blocks
    rows = made_up(seed)
    found = features(rows, groups=list(get_args(Group)), bots=["Bo"])
    for at, row in enumerate(rows):
        assert {name for name in found if found[name][at, 0] and "new" not in name[:3]} == set()
        assert found["new: thanks"][at, 0] == ("thanks" in row["text"])
        for back in range(1, min(at, WINDOW) + 1):
            expected = {name: float(v) for name, v in defined(rows, at, at - back).items()}
            assert {name: found[name][at, back] for name in expected} == pytest.approx(expected)


def test_only_the_later_group_looks_ahead():
    rows = made_up(0)
    for keys, looks_ahead in (({}, False), ({"groups": ["later"]}, True)):
        whole, start = features(rows, **keys), features(rows[:25], **keys)
        assert looks_ahead != all(np.allclose(whole[name][:25], start[name]) for name in whole)


def test_logs_do_not_see_each_other_and_rows_may_come_in_any_order():
    one, other, keys = made_up(1), made_up(2, log="b"), {"groups": list(get_args(Group))}
    order = np.random.default_rng(0).permutation(80)
    mixed = features([(other + one)[place] for place in order], **keys)
    for name, alone in features(one, **keys).items():
        assert np.allclose(mixed[name][order.argsort()[40:]], alone), name


def test_candidates_before_the_start_of_a_log_are_absent():
    _, inputs = fit(made_up(0, 9) + made_up(1, 9, "b"))
    absent = inputs.extra("absent", np.arange(18))
    assert (absent == 0).sum(axis=1).tolist() == [1, 2, 3, 4, 5, 6, 7, 7, 7] * 2
    assert np.isfinite(absent).all() and absent.min() < -1e6


def test_a_row_and_a_column_hold_the_largest_value_among_the_candidates():
    rows, keys = made_up(3), {"groups": list(get_args(Group))}
    _, inputs = fit(rows, **keys)
    largest = np.array([values.max(axis=1) for values in features(rows, **keys).values()])
    assert np.array_equal([inputs.column(feature) for feature in range(inputs.width)], largest)
    assert np.array_equal(inputs.row(7)[1], largest[:, 7])


@pytest.mark.parametrize(
    ("speaker", "text", "named"),
    [
        ("Dr_Who`", "dr_who: hello", True),
        ("Ann Lee", "@ann hello", True),
        ("annabel", "ann, hello", True),
        ("bo", "thanks bo!", True),
        ("bo", "bo,hello", True),
        ("bo", "boot it", False),
        ("annabel", "ann is here", False),
    ],
)
def test_a_name_is_found_as_people_type_it(speaker, text, named):
    rows = [
        {"time": "9:00", "speaker": speaker, "text": ""},
        {"time": "9:00", "speaker": "zed", "text": text},
    ]
    assert features(rows)["I name them"][1, 1] == named


@pytest.mark.parametrize(
    ("times", "order", "minutes"),
    [
        (["23:58", "23:59", "00:01"], [0, 1, 2], [0, 1, 3]),
        (["2024-01-02 10:05", "2024-01-02 10:00", "2024-01-02 10:00"], [2, 1, 0], [0, 0, 5]),
        (["", "10:00", "", "10:02"], [0, 1, 2, 3], [0, 0, 0, 2]),
        ([None, None], [0, 1], [0, 0]),
    ],
)
def test_messages_are_put_in_time_order(times, order, minutes):
    log = fit([{"time": time, "speaker": "a", "text": ""} for time in times])[1].log
    assert log.rows.tolist() == order
    assert ((log.seconds - log.seconds[0]) / 60).tolist() == minutes


def test_odd_messages_give_finite_features():
    texts = ["", None, " \n", "again " * 5000 + "y" * 5000, "again " * 300, "👩‍👩‍👧 \x1b[0m", ":,:"]
    speakers = ["", None, "^_^", "z" * 999, "李", " ", "^_^"]
    rows = [{"time": 0, "speaker": s, "text": t} for s, t in zip(speakers, texts, strict=True)]
    assert all(np.isfinite(v).all() for v in features(rows, groups=list(get_args(Group))).values())


def test_the_manual_names_every_group_and_feature():
    manual = (Path(__file__).parents[3] / "docs/chat.md").read_text("utf-8")
    assert PAIRS.keys() | TRAITS.keys() == set(get_args(Group))
    names = [name for group in (*PAIRS.values(), *TRAITS.values()) for name in group]
    keys = [*get_args(Group), *names, *Layout.__struct_fields__]
    assert [key for key in keys if f"`{key}`" not in manual] == []
