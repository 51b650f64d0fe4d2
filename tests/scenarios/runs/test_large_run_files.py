"""A large model's run file is compressed and lacks the optimizer's memory, yet all stays exact."""

import base64
import json
import random
import zlib
from pathlib import Path

import numpy as np
import pytest
from stepgrad.scenarios import UserError, load, load_model
from stepgrad.scenarios.runs import capturing, packed, runfile
from stepgrad.scenarios.runs.replay import check_run

RNG = random.Random(0)
LABELS = [RNG.randrange(20) for _ in range(300)]
ROWS = {
    "text": [" ".join([f"own{n}", *(f"w{RNG.randrange(60)}" for _ in range(6))]) for n in LABELS],
    "label": [f"class {n}" for n in LABELS],
}


@pytest.fixture
def trainer(tmp_path, monkeypatch):
    """An edited run of 20 classes, saved half-way as if it were large."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(packed, "COMPRESSED_FROM", 1000)
    monkeypatch.setattr(capturing, "LARGE_MEMORY", 1000)
    monkeypatch.setattr(capturing, "REPLAY_PER_BYTE", 1000)
    trainer = load(ROWS, "label").seek(10)
    trainer.do("set train.rate 0.5")
    trainer.seek(30).save("my.run.json")
    return trainer


def state(trainer):
    return trainer.debugger.state.array.tobytes()


def test_the_file_holds_the_weights_alone_as_the_manual_says(trainer):
    stored = json.loads(Path("my.run.json").read_text())["runs"][0]["state"]
    weights = trainer.debugger.state.weights
    assert (stored["shape"], stored["dtype"]) == ([1, len(weights)], "float32")
    planes = np.frombuffer(zlib.decompress(base64.b64decode(stored["data"])), np.uint8)
    assert planes.reshape(4, -1).T.tobytes() == weights.astype("<f4").tobytes()
    found, expected = (model.predict(ROWS) for model in (load_model("my.run.json"), trainer))
    np.testing.assert_array_equal(found.probabilities, expected.probabilities)


def test_it_goes_on_and_back_exactly_even_when_saved_again_unopened(trainer):
    other = load("my.run.json", settings={"train.batch": 7})  # The saved run is kept, unopened.
    other.save("both.run.json")
    reopened, both = load("my.run.json"), load("both.run.json")
    both.do("run 1")
    assert check_run(reopened.debugger.run).lines[0] == "exact up to step 30"
    for step in (30, 45, 12, 30):
        assert state(reopened.seek(step)) == state(both.seek(step)) == state(trainer.seek(step))


def test_the_saved_weights_stand_if_a_replay_rounds_otherwise(trainer):
    file = runfile.read(Path("my.run.json"))
    nudged = np.nextafter(file.run.state.unpack(), np.float32(9))
    file.run.state = packed.Packed.of(nudged)
    Path("my.run.json").write_bytes(runfile.encode(file))
    np.testing.assert_array_equal(load("my.run.json").debugger.state.weights, nudged[0])


def test_a_run_that_is_slow_to_replay_keeps_its_memory(trainer, monkeypatch):
    monkeypatch.setattr(capturing, "LONGEST_REPLAY", 1)
    trainer.save("my.run.json")
    assert runfile.read(Path("my.run.json")).run.state.unpack().tobytes() == state(trainer)


@pytest.mark.parametrize(
    "data", [b"no zlib" * 99, zlib.compress(bytes(10**6))], ids=["bad", "long"]
)
def test_an_array_that_does_not_unpack_is_refused(trainer, data):
    file = runfile.read(Path("my.run.json"))
    file.run.state.data = data
    Path("my.run.json").write_bytes(runfile.encode(file))
    with pytest.raises(UserError, match="damaged"):
        load_model("my.run.json")


def test_the_replay_on_opening_reports_its_progress(trainer):
    told = []
    assert load("my.run.json", progress=lambda what, *_: told.append(what)).step == 30
    assert "Replaying the run" in told
