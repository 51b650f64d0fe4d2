"""The playground's commands make the runs that a scenario file would, and leave one behind."""

import random
from pathlib import Path

import numpy as np
import pytest
from setups import write_rows
from stepgrad.engine.debugger.playground.boxes import BOXES
from stepgrad.engine.debugger.playground.controls import named
from stepgrad.engine.debugger.playground.scratch import DATA_SETS
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.views import layout
from stepgrad.engine.views.grid import grid
from stepgrad.engine.views.playground import playground, points
from stepgrad.scenarios import UserError, load

SMALL = {"data.size": 60}


def played(source, *commands, **options):
    trainer = load(source, **options)
    for command in ("view playground", *commands):
        trainer.do(command)
    return trainer


def features(trainer):
    return list(trainer.debugger.dataset.pipeline.names)


@pytest.fixture
def houses(tmp_path):
    draw = np.random.default_rng(0)
    pairs = zip(draw.normal(1500, 300, 80).round(), draw.normal(30, 5, 80).round(1), strict=True)
    rows = [{"floor area": a, "age-years": b, "sold": a > 50 * b} for a, b in pairs]
    write_rows(path := tmp_path / "houses.csv", rows)
    return path


def test_tweaks_train_as_the_same_settings_do():
    tweaks = ["data moons", "noise +", "sines", "layers +", "units.2 -", "activation +", "rate -"]
    trainer = played("playground", *(f"tweak {each}" for each in tweaks), "goto 50")
    settings = {
        "data.generator": "moons",
        "data.noise": 0.1,
        "features.2": {"kind": "sine", "columns": ["x1", "x2"]},
        "model.hidden": [4, 3],
        "model.activation": "relu",
        "train.rate": 0.03,
    }
    written = load("playground", settings=settings).seek(50)
    assert trainer.value("fingerprint") == written.value("fingerprint")


def test_play_leaves_one_run_unless_it_is_kept():
    trainer = played("playground", "tweak rate +", "next 5", "add 0, 0 -> edge", "tweak units 7")
    runs = trainer.debugger.runs
    assert [run.note for run in runs] == ["", "playground: rate = 0.3, hidden = [7], 1 row added"]
    assert trainer.value("step") == 0
    for command in ("next 9", "keep", "tweak product", "tweak squares", "tweak product off"):
        trainer.do(command)
    assert [run.timeline.step for run in runs] == [0, 9, 0]
    assert features(trainer) == ["x1", "x2", "x1^2", "x2^2"]
    assert trainer.value("model.hidden") == [7]


@pytest.mark.parametrize("source", ["xor", "and", "gaussians", "cars", "plane", "neighbors"])
def test_no_plus_or_minus_is_refused_and_there_is_a_way_back(source):
    settings = SMALL if source not in ("xor", "and") else {}
    trainer, draw = played(source, "next 3", settings=settings), random.Random(source)
    debugger, first = trainer.debugger, trainer.value("fingerprint")
    start = {name: control.value for name, control in named(debugger).items() if name != "units"}
    for command in ["tweak data +"] * (len(DATA_SETS) + 1):
        trainer.do(command)
    for _ in range(25):
        trainer.do(f"tweak {draw.choice(list(named(debugger)))} {draw.choice('+-')}")
        trainer.do("next")
        assert layout.view(debugger) == "playground"
    for name, value in sorted(start.items(), key=lambda pair: pair[1] is False):
        trainer.do(f"tweak {name} {('on' if value else 'off') if name in BOXES else value}")
    for name, control in named(debugger).items():
        if name in BOXES and control.value != start[name]:
            trainer.do(f"tweak {name}")
    trainer.do("goto 3")
    assert len(debugger.runs) == 2
    assert trainer.value("fingerprint") == first


@pytest.mark.parametrize(("name", "classes"), DATA_SETS.items())
def test_each_data_set_has_the_classes_that_it_is_listed_with(name, classes):
    dataset = played("xor", f"tweak data {name}").debugger.dataset
    assert (len(dataset.task.class_names), dataset.pipeline.reads) == (classes, ["x1", "x2"])


def test_a_box_is_ticked_however_the_scenario_came_by_its_features():
    degree_two = SMALL | {"features.2": {"kind": "product", "columns": ["x1", "x2"]}}
    trainer = played("circle", settings=degree_two)
    assert [named(trainer.debugger)[box].value for box in BOXES] == [True, True, True, False]
    trainer.do("tweak squares")
    assert features(trainer) == ["x1", "x2", "x1*x2"]
    trainer.do("tweak inputs")
    assert "needs a feature" in trainer.do("tweak product")
    assert features(trainer) == ["x1*x2"]


def test_a_table_keeps_its_guesses_and_its_edits(houses):
    trainer = played(houses, target="sold", search=False)
    before = trainer.debugger.run.settings()
    for command in ("tweak product", "tweak sines", "relabel 1 False", "relabel 1 True"):
        trainer.do(command)
    trainer.do("add 1500, 20 -> True")
    after = trainer.debugger.run.settings()
    assert all(after[key] == before[key] for key in before if key.startswith(("train", "model")))
    assert features(trainer)[2:] == [
        "floor area*age-years",
        "sin(0.009*floor area)",
        "sin(age-years)",
    ]
    trainer.do("tweak data spiral")
    assert features(trainer) == ["x1", "x2", "x1*x2", "sin(x1)", "sin(x2)"]
    assert not trainer.debugger.dataset.edits
    trainer.do("tweak data own")
    assert len(trainer.debugger.dataset.labels) == 80


def test_what_was_set_meanwhile_is_carried_on():
    trainer = played("playground", "tweak units +", "next 4", "set train.l2 0.01", "tweak units +")
    assert (trainer.value("train.l2"), len(trainer.debugger.runs)) == (0.01, 2)


@pytest.mark.parametrize(
    "words",
    ["size 3", "data digits", "data own", "noise 2", "noise unset", "rate fast", "rate -1",
     "layers 1.5", "layers 99999999999", "units 0", "units.2 +", "activation unset",
     "activation [1]", "activation rellu", "sines maybe", "seed -3", "k 3"],
)  # fmt: skip
def test_a_refused_tweak_changes_nothing(words):
    trainer = played("playground", "tweak units +", "next 2", settings=SMALL)
    run = trainer.debugger.run
    with pytest.raises(UserError):
        trainer.do(f"tweak {words}")
    assert trainer.debugger.runs[1:] == [run] and trainer.value("step") == 2


def test_other_models_are_told_where_the_playground_is():
    with pytest.raises(UserError, match="load playground"):
        load("emails").do("tweak rate +")


def test_an_edit_restarts_here_and_is_compared_elsewhere():
    trainer = played("playground", "next 9", "move 3 0, 1", "next 9", "drop 4", "undo")
    debugger = trainer.debugger
    assert (len(debugger.runs), debugger.state.step) == (2, 0)
    assert debugger.dataset.edits.settings()["data.move"] == {"3": {"x1": 0, "x2": 1}}
    assert not debugger.dataset.edits.drop
    for command in ("next 9", "view examples"):
        trainer.do(command)
    assert "against run 2" in trainer.do("drop 4")
    assert (len(debugger.runs), debugger.state.step) == (3, 9)


def test_an_added_point_is_drawn_and_the_map_stays_put():
    trainer = played("playground", settings={"data.size": 2000})
    before = finish(points.content(trainer.debugger)).boundary
    corner = [high - 0.01 for _, high in before.bounds]
    trainer.do("add {}, {} -> inner".format(*corner))
    after = finish(points.content(trainer.debugger)).boundary
    assert after.bounds == before.bounds
    assert np.allclose(after.points, [corner, *before.points])
    trainer.do("add 50, 0 -> inner")
    assert finish(points.content(trainer.debugger)).boundary.bounds[0][1] > 50


def test_each_map_is_its_units_output_and_each_edge_its_weight():
    trainer = played("playground", "tweak layers 2", "tweak units.2 2", "goto 200")
    network = finish(playground.content(trainer.debugger)).network
    lattice = grid(trainer.debugger.dataset, *network.levels[0].maps[0].shape)
    values = lattice.inputs.block(lattice.rows)
    for below, level, weights in zip(
        network.levels, network.levels[1:-1], network.weights, strict=False
    ):
        typed = [[trainer.value(f"{a}->{b}") for b in level.names] for a in below.names]
        assert np.allclose(weights, typed)
        values = np.tanh(values @ typed + [trainer.value(f"bias->{b}") for b in level.names])
        assert np.allclose([each.ravel() for each in level.maps], values.T, atol=1e-6)


def test_a_saved_playground_opens_as_it_was(tmp_path):
    trainer = played("moons", "tweak data spiral", "tweak sines", "add 1, 1 -> a", "next 20")
    trainer.save(path := Path(tmp_path, "play.run.json"))
    opened = load(path)
    assert layout.view(opened.debugger) == "playground"
    assert opened.value("fingerprint") == trainer.value("fingerprint")
    opened.do("tweak sines")
    assert features(opened) == ["x1", "x2"] and len(opened.debugger.dataset.edits.add) == 1
