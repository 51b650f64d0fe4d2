"""Nothing that stepgrad writes takes the place of someone's work."""

import os
from pathlib import Path

import numpy as np
import pytest
from setups import points, stepgrad, write_rows
from stepgrad.scenarios import UserError, load


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refused_by_api(action):
    with pytest.raises(UserError) as refusal:
        action()
    return str(refusal.value)


def refused(*arguments):
    ran = stepgrad(*arguments)
    assert ran.status == 2
    return ran.err


WAYS = {
    "Trainer.save": lambda name: refused_by_api(lambda: load("xor").save(name)),
    "save": lambda name: refused_by_api(lambda: load("xor").do(f"save {name}")),
    "train": lambda name: refused("train", "xor", "--save", name),
    "sweep": lambda name: refused("sweep", "and", "--vary", "train.seed=1", "--save", name),
    "npz": lambda name: refused("export", "mine.run.json", "--npz", name),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("linked", [False, True])
def test_the_users_file_is_kept_whatever_it_is_called(way, linked):
    load("xor").save("mine.run.json")
    name = "work.npz" if way == "npz" else "work.run.json"
    kept = write_rows(Path("data.csv" if linked else name), points(5))
    if linked:
        os.symlink(kept, name)
    before = kept.read_bytes()
    assert f"{name} exists" in WAYS[way](name) and kept.read_bytes() == before


def test_an_archive_is_replaced_only_if_it_is_an_export():
    load("xor").save("mine.run.json")
    for _ in range(2):
        assert stepgrad("export", "mine.run.json", "--npz", "w.npz").status == 0
    with np.load("w.npz") as exported:
        np.savez("more.npz", **exported, results=[1, 2])
    np.savez("own.npz", features=[1], classes=[2])
    for name in ("more.npz", "own.npz", "mine.run.json"):
        before = Path(name).read_bytes()
        assert "exists" in WAYS["npz"](name) and Path(name).read_bytes() == before


def test_a_run_file_is_replaced_under_any_name_and_a_link_stays_a_link():
    load("xor").save("anything")
    os.symlink("anything", "link")
    load("xor").seek(3).save("link")
    assert load("anything").step == 3 and os.path.islink("link")


@pytest.mark.parametrize("name", ["shared.run.json", "link"])
def test_what_another_copy_has_saved_since_is_kept(name):
    writer = load("xor")
    writer.save("shared.run.json")
    os.symlink("shared.run.json", "link")
    reader = load("shared.run.json")
    load("shared.run.json").seek(9).save("shared.run.json")
    for trainer in (writer, reader):
        with pytest.raises(UserError, match="Another copy"):
            trainer.seek(2).save(name)
    assert load("shared.run.json").step == 9
    reader.save(name, replace=True)
    reader.seek(4).save(name)
    assert load("shared.run.json").step == 4
