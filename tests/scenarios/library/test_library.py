"""Every built-in scenario that needs no download replays, and meets its expectations."""

import pytest
from stepgrad.scenarios import builtin, load
from stepgrad.scenarios.format.document import Document
from stepgrad.scenarios.runs.replay import check_scenario

ENTRIES = builtin.entries()


# test_lessons.py puts each lesson through this check, and through a stricter one.
OFFLINE = [e.name for e in ENTRIES if not (e.download or e.name.startswith("lesson-"))]


@pytest.mark.parametrize("name", OFFLINE)
def test_replay_check(name):
    trainer = load(name)
    scenario = trainer.problem.scenario
    assert scenario.expect.conditions or any(stop.expect for stop in scenario.script)
    verdict = check_scenario(trainer.debugger)
    assert verdict.passed, verdict.lines


def test_every_file_is_listed_and_well_formed():
    assert {path.stem for path in builtin.LIBRARY.rglob("*.toml")} == {e.name for e in ENTRIES}
    for entry in ENTRIES:
        scenario = Document.built_in(entry.name).scenario()
        assert scenario.title == entry.title and scenario.description


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("name", ["xor", "cars"])
def test_other_seeds_succeed_too(name, seed):
    assert check_scenario(load(name, settings={"train.seed": seed}).debugger).passed
