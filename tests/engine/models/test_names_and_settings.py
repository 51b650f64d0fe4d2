"""Users' words never change what a name means, and no setting is ignored in silence."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from setups import bits, points, scenario, stepgrad, write_rows
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.models.weight_names import name_of
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import UserError, load

AWKWARD = ["value", "h1", "h2", "bias", "out", "loss", "step", "model size", "score x", "weight kg"]
AWKWARD += [
    "a->b",
    "x→y",
    "a|b",
    '"h1"',
    "1,1,bias",
    "two  spaces",
    "train.rate",
    "a=1",
    "gradient a",
]
names = st.lists(st.sampled_from(AWKWARD), min_size=3, max_size=3, unique=True)


def named(columns, classes, hidden):
    rows = [
        {"y": classes[row["y"]]} | dict(zip(columns, [row["x1"], row["x2"], n], strict=True))
        for n, row in enumerate(points(12, classes=3))
    ]
    return scenario(rows, [{"kind": "number", "columns": columns}], model={"hidden": hidden})


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(names, names, st.sampled_from([[], [2], [1, 2]]))
@example(["h1", "bias", "value"], ["value", "h1", "h2"], [2])
def test_every_weight_can_be_set_and_printed_by_its_name(columns, classes, hidden):
    trainer = named(columns, classes, hidden)
    parameters = trainer.debugger.parameters
    for index in range(parameters.size):
        name = name_of(parameters, index).replace("→", "->")
        trainer.do(f"set {name} {index + 0.5}")
        assert trainer.value(name) == index + 0.5
        trainer.do(f"blame {name}")
        assert trainer.debugger.display.weight.position == index
    assert trainer.debugger.state.weights.tolist() == list(np.arange(parameters.size) + 0.5)
    # The weights pane makes names too, for Enter and `=`.
    for layer in finish(as_work(PANES["weights"].content(trainer.debugger))).layers:
        for unit, source in np.ndindex(layer.values.shape):
            assert trainer.value(layer.weight_name(source, unit)) == layer.values[unit, source]


def test_an_edit_lands_on_its_own_weight_and_stays_there_when_reopened(tmp_path):
    trainer = named(["price", "size", "age"], ["value", "h1", "premium"], [3])
    unit = trainer.report()["classes"].index("h1")
    trainer.do(f"set 2,{unit + 1},bias 7")
    trainer.seek(4).save(tmp_path / "my.run.json")
    weights = load(tmp_path / "my.run.json").seek(0).weights()
    assert weights["layer2.bias"][unit] == 7 and not weights["layer1.bias"].any()
    assert trainer.seek(0).value('bias->"h1"') == 7 and trainer.value("bias->h1") == 0


@pytest.mark.parametrize("loss", ["hinge", "squared", "perceptron", "absolute", "logistic"])
def test_only_probabilities_are_given_as_confidence(loss, tmp_path):
    trainer, expected = scenario(points(), train={"loss": loss}).train(), loss == "logistic"
    assert (trainer.explain(1).confidence is not None) == expected
    assert (trainer.predict(points()).confidence is not None) == expected
    assert ("%" in trainer.do("why 1")) == expected
    trainer.save(run := tmp_path / "my.run.json")
    rows = stepgrad("predict", run, write_rows(tmp_path / "new.csv", points())).rows
    assert ("confidence" in rows[0]) == expected and rows[0]["prediction"] in ("0", "1")
    if not expected:
        with pytest.raises(UserError, match="no probabilities"):
            trainer.value("confidence 1")


def test_a_bare_loss_is_the_training_loss_everywhere(tmp_path):
    trainer = load("xor").seek(5)
    assert trainer.value("loss") == trainer.value("train.loss") != trainer.value("value loss")
    text = stepgrad("show", "xor").out.partition("[expect]")[0]
    stop = '[[script]]\ndo = ["next 5"]\nexpect = ["loss == train.loss"]\n'
    (tmp_path / "s.toml").write_text(text + stop)
    assert stepgrad("replay", tmp_path / "s.toml", "--check").status == 0


def test_a_key_of_another_kind_of_model_is_refused_when_it_is_given():
    with pytest.raises(UserError, match=r"model\.hidden: it does not apply to nearest neighbours"):
        load("neighbors", settings={"model.hidden": [4]})
    trainer = load("xor")
    with pytest.raises(UserError, match=r"model\.k: it does not apply to a network"):
        trainer.do("set model.k 3")
    assert len(trainer.debugger.runs) == 1


def test_a_key_that_has_no_effect_is_named():
    notes = load("moons", settings={"model.kind": "neighbors"}).report()["notes"]
    assert any("model.hidden" in note and "train.rate" in note for note in notes)
    assert not any("Not used" in note for note in load("moons").report()["notes"])
    trainer = load("xor")
    assert "Not used: train.decay" in trainer.do("set train.decay 0.5")
    assert "Not used" not in trainer.do("set train.schedule=exponential train.decay=0.5")


def test_a_graph_has_nothing_to_explain():
    with pytest.raises(UserError, match="no features"):
        load("expression").explain(1)


def test_the_monitor_may_be_a_metric_where_lower_is_better():
    keys = {"data.size": 40, "data.noise": 0.9, "train.rate": 0.02, "train.keep": "best"}
    by_rmse, by_r2 = (load("bumps", settings=keys | {"train.monitor": m}) for m in ("rmse", "r2"))
    assert 0 < by_rmse.train().step == by_r2.train().step < by_r2.debugger.timeline.end
    grid = ["--vary", "train.rate=0.0001,0.02", "--set", "train.monitor=rmse", "--jobs", "1"]
    ranking = stepgrad("sweep", "plane", *grid, "--json").json["ranking"]
    assert ranking[0]["mean"] < ranking[1]["mean"]


@pytest.mark.parametrize("schedule", ["cosine", "linear"])
def test_a_longer_run_stretches_a_falling_schedule_from_the_edit_on(schedule):
    def fresh():
        return load("xor", settings={"train.schedule": schedule, "train.epochs": 10})

    wandering, straight = fresh().seek(40).seek(20), fresh().seek(20)
    assert straight.value("rate") == pytest.approx(straight.value("train.rate") / 2)
    for trainer in (wandering, straight):
        trainer.do("set train.epochs 20")
    assert straight.seek(40).value("rate") == pytest.approx(straight.value("train.rate") / 2)
    assert bits(wandering.seek(40)) == bits(straight) and straight.seek(80).value("rate") == 0


def test_a_float32_run_rewinds_saves_and_is_nudged_in_float64(tmp_path):
    keys = {"model.dtype": "float32", "train.optimizer": "adam"}
    straight, saved = load("moons", settings=keys).seek(90), load("moons", settings=keys).seek(40)
    saved.save(path := tmp_path / "my.run.json")
    trainer = load(path).seek(200).seek(90)
    assert bits(trainer) == bits(straight) and trainer.weights()["layer1.bias"].dtype == np.float32
    assert "exact" in stepgrad("replay", path, "--check").out
    verdicts = set()
    for _ in range(15):
        trainer.do("step")
        if nudge := finish(PANES["graph"].content(trainer.debugger)).account.nudge:
            verdicts.add(nudge.verdict)
    assert verdicts == {"agrees"}
    with pytest.raises(UserError, match="too large for a weight in float32"):
        trainer.do("set x1->h1 1e50")


def graph(inputs, *nodes, **keys):
    written = [{"name": name, "op": op, "args": args} for name, op, *args in nodes]
    return load([], settings={"graph": {"inputs": inputs, "nodes": written}} | keys)


def test_a_graph_builds_a_sigmoid_and_a_softmax_from_parts():
    parts = [("m", "*", -1, "z"), ("e", "exp", "m"), ("d", "+", 1, "e"), ("s", "^", "d", -1)]
    built, whole = graph({"z": 0.7}, *parts), graph({"z": 0.7}, ("s", "sigmoid", "z"))
    assert built.value("gradient z") == pytest.approx(whole.value("gradient z"))

    inputs, last = {"z": [1, 2, 0.5], "y": [0, 1, 0]}, [("l", "log", "p"), ("out", "dot", "l", "y")]
    built = graph(inputs, ("e", "exp", "z"), ("t", "sum", "e"), ("p", "/", "e", "t"), *last)
    whole = graph(inputs, ("p", "softmax", "z"), *last)
    expected = np.array([0, 1, 0]) - np.exp([1, 2, 0.5]) / np.exp([1, 2, 0.5]).sum()
    for trainer in (built, whole):
        assert trainer.value("gradient z") == pytest.approx(expected.tolist())
        for _ in range(12):
            trainer.do("step")
            nudge = finish(PANES["graph"].content(trainer.debugger)).account.nudge
            assert nudge is None or nudge.verdict == "agrees"


def test_the_log_of_a_negative_number_is_not_blamed_on_overshooting():
    said = graph({"a": -1}, ("l", "log", "a")).train().report()["diverged"]
    assert "l has no finite value" in said and "overshoots" not in said


def test_a_breakpoint_watches_a_feature_whose_name_starts_with_weight():
    trainer = named(["kg", "weight kg", "age"], ["a", "b", "c"], [])
    trainer.do("set weight kg->a 5")
    assert "holds here already" in trainer.do("break weight kg->a > 4")
    assert "holds here already" not in trainer.do("break weight age->a > 4")


def test_the_parts_of_a_graphs_vector_do_not_hide_another_input():
    trainer = graph({"w": [3, 4], "w1": 7}, ("s", "sum", "w"), ("out", "*", "s", "w1"))
    trainer.do("set w1 100")
    assert [trainer.value(name) for name in ("w[1]", "w[2]", "w1", "out")] == [3, 4, 100, 700]


def test_a_sweep_refuses_to_vary_what_nothing_reads():
    for name, grid in [("neighbors", "model.hidden=[2],[3]"), ("xor", "train.momentum=0.1,0.9")]:
        ran = stepgrad("sweep", name, "--vary", grid)
        assert ran.status == 2 and "would change nothing" in ran.err
    both = ["--vary", "model.kind=network,neighbors", "--vary", "model.k=1,3", "--jobs", "1"]
    ran = stepgrad("sweep", "moons", *both, "--set", "train.epochs=1", "--json")
    assert len(ran.json["ranking"]) == 4


def test_a_schedule_falls_over_a_length_that_was_set_in_the_old_future():
    trainer = load("xor", settings={"train.epochs": 2})
    for command in ("goto end", "set train.epochs 20", "goto 2", "set train.schedule linear"):
        trainer.do(command)
    full = trainer.value("train.rate")
    rates = [trainer.seek(step).value("rate") / full for step in (4, 7, 8, 40)]
    assert rates == pytest.approx([1 - step / 80 for step in (4, 7, 8, 40)])
