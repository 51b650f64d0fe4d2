"""A user's own chat log: its links, its split, its predictions and its pane."""

import csv
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from chats import conversation
from stepgrad.engine.errors import UserError
from stepgrad.engine.views.overview.chat import content as chat_content
from stepgrad.scenarios import load
from stepgrad.tui.drawing.lines import length
from stepgrad.tui.panes.overview.chat import ChatPane
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

SCENARIO = """
[data]
file = "chat.csv"
target = "parent"

[data.chat]
time = "sent"
speaker = "user"
id = "key"
window = 12

[[features]]
kind = "chat"

[train]
optimizer = "adam"
rate = 0.05
batch = 8
epochs = 6
"""


def write(path, rows, without=""):
    with path.open("w", newline="") as file:
        columns = [name for name in rows[0] if name != without]
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def scenario(tmp_path):
    write(tmp_path / "chat.csv", conversation(0, 300))
    (tmp_path / "chat.toml").write_text(SCENARIO)
    return tmp_path / "chat.toml"


def small(links, settings=None, **columns):
    size = len(links)
    table = {"time": list(range(size)), "speaker": ["a"] * size, "text": ["[/ hi"] * size}
    usual = {"data.chat.window": 2, "features": [{"kind": "chat"}]}
    return load(table | {"reply_to": links} | columns, settings=usual | (settings or {}))


def test_links_by_row_number():
    problem = small(["", "1", "1; 2", "1", "new", "6", "5.0", "99"]).problem
    assert problem.examples.labels.tolist() == [
        [1, 0, 0, 0],
        [0, 1, 0, 0],
        [0, 1, 1, 0],
        [0, 0, 0, 1],  # too far back
        [1, 0, 0, 0],
        [1, 0, 0, 0],
        [0, 0, 1, 0],
        [0, 0, 0, 1],  # not in the log
    ]
    assert len(problem.notes) == 2


def test_links_by_id_count_only_their_own_channel():
    trainer = small([None, None, 7, 7], id=[7, 7, 8, 8], channel=["a", "b", "a", "b"])
    assert trainer.problem.examples.labels.argmax(axis=1).tolist() == [0, 0, 1, 1]


def test_messages_with_no_link_can_be_context_only():
    trainer = small(["", "1", "", "new"], {"data.chat.unlinked": "unknown"})
    assert trainer.debugger.dataset.examples.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("links", "settings", "columns", "error_message"),
    [
        (["2", ""], {}, {}, "row 1: it replies to a later message"),
        (["", "x"], {}, {"id": ["x", "x"]}, "row 2: the id 'x' is also that of"),
        (["", "1"], {}, {"id": ["x", "y"]}, "links no message to another.*column 'id'"),
        (["", "1"], {"data.chat.speaker": "speakr"}, {}, "no column 'speakr'"),
        (["", "1"], {}, {"time": ["10:00", "soon"]}, "row 2: 'soon'"),
        (["", "1"], {"data.task": "classify"}, {}, "task of a chat log"),
        (["", "1"], {"data.test_file": "b.csv"}, {}, "a chat is one table"),
        (["", "1"], {"features": [{"kind": "words", "column": "text"}]}, {}, "one template"),
        (["", "1"], {"features.1.layout.window": 5}, {}, r"set in \[data.chat\]"),
        (["", "1"], {"data.chat": None}, {}, r"needs a \[data.chat\]"),
    ],
)
def test_a_fault_is_explained(links, settings, columns, error_message):
    with pytest.raises(UserError, match=error_message):
        small(links, settings, **columns).train()


@pytest.mark.parametrize("settings", [{}, {"data.test": 0.3, "data.validation": 0.2}])
def test_held_out_messages_come_after_the_training_ones(scenario, settings):
    splits = load(scenario, settings=settings).problem.examples.splits
    assert all(len(rows) >= 30 for rows in splits.values())
    assert np.concatenate(list(splits.values())).tolist() == list(range(300))


def test_whole_channels_can_be_held_out(scenario):
    settings = {"data.group": "channel", "data.validation": 0}
    examples = load(scenario, settings=settings).problem.examples
    channels = np.array(examples.raw_data.table.texts("channel"))
    train, test = (set(channels[examples.splits[name]]) for name in ("train", "test"))
    assert len(train) == len(test) == 1 and train != test


def test_a_saved_model_names_the_parents_in_a_new_log(scenario, tmp_path):
    trainer = load(scenario).train()
    assert trainer.report()["test"]["f1"] == 1
    trainer.save(tmp_path / "chat.run.json")
    (tmp_path / "chat.csv").unlink()
    rows = conversation(1, 60)[::-1]  # other people, and the newest first
    write(tmp_path / "new.csv", rows, without="parent")
    command = [Path(sys.executable).with_name("stepgrad"), "predict", "chat.run.json", "new.csv"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    found = [row["prediction"] for row in csv.DictReader(io.StringIO(printed))]
    assert found == [row["parent"] or "new" for row in rows]


def drawn(trainer, example, width, height):
    trainer.do(f"select {example}")
    widget = ChatPane()
    widget.content, widget.palette = chat_content(trainer.debugger), palette_for(Appearance())
    lines = widget.draw(width, height)
    assert len(lines) <= height and max(map(length, lines)) <= width
    return widget, [" ".join("".join(segment.text for segment in line).split()) for line in lines]


@pytest.mark.parametrize(("width", "height"), [(38, 6), (58, 17), (120, 50)])
def test_the_pane_shows_the_true_and_the_predicted_parent_however_far_back(width, height):
    texts = [f"text{number}" for number in range(1, 61)]
    trainer = small([""] * 49 + ["3"] + [""] * 10, {"data.chat.window": 50}, text=texts)
    trainer.do("set distance<=1 9")
    widget, lines = drawn(trainer, 50, width, height)
    marked = [(line.split()[0], line.split()[-1]) for line in lines if line[0] in "t✗"]
    assert marked == [("true", "text3"), ("✗pred", "text49"), ("this", "text50")]
    assert widget.press("up") == ["select 49"] and widget.press("down") == ["select 51"]
    assert widget.click(0, [line[:4] for line in lines].index("true")) == ["select 3"]


def test_the_pane_shows_answers_that_are_no_message():
    _, lines = drawn(small(["", "1", "", "1"]), 4, 60, 10)
    assert lines[-3:] == ["this a [/ hi", "✗pred 33% (a new conversation)", "true (out of reach)"]


def test_a_large_chat_is_read_once_for_each_content(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("stepgrad.engine.features.chat.digest.LARGE", 10)
    rows = [
        {"time": n, "speaker": "abc"[n % 3], "text": f"a: w{n % 5}", "reply_to": n or ""}
        for n in range(30)
    ]

    def opened():
        told = []
        settings = {"data.task": "rank"}
        run = load(rows, "reply_to", settings=settings, progress=lambda *news: told.append(news[0]))
        return "Describing the messages" in told, run.debugger.dataset.inputs.block(np.arange(30))

    (read, fresh), (read_again, kept) = opened(), opened()
    assert read and not read_again
    assert np.array_equal(fresh, kept)
    (stored,) = (tmp_path / "cache/stepgrad/features").iterdir()
    stored.write_bytes(stored.read_bytes()[:500])
    assert opened()[0], "a damaged file is made again"
    rows[7]["text"] = "something else?"
    read, changed = opened()
    assert read and not np.array_equal(fresh, changed)
