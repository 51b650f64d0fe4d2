"""Training with ops of one's own. Each is a copy of a built-in op, which is the oracle."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from setups import stepgrad
from stepgrad.engine.autograd import Op
from stepgrad.engine.debugger.playground.controls import named
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.errors import UserError
from stepgrad.engine.views.graph import plot
from stepgrad.engine.views.graph.graph import content
from stepgrad.scenarios import load, load_model
from stepgrad.scenarios.resources.plugins import read_plugin

PLUGIN = """import numpy as np
from stepgrad.engine.autograd import Op
from stepgrad.engine.autograd.ops import RELU, softmax

def slope(grad, out, z):
    return grad * (1 - out * out)

bend = Op("bend", np.tanh, [slope])
gap = Op("gap", lambda s, y: (s - y) ** 2, [lambda g, out, s, y: 2 * g * (s - y), None])
nll = Op("nll", lambda s, y: -(y * np.log(softmax(s))).sum(axis=1, keepdims=True),
         [lambda g, out, s, y: g * (softmax(s) - y), None], elementwise=False)
inner = Op("inner", lambda a, b: a @ b.T,
           [lambda g, out, a, b: g @ b, lambda g, out, a, b: g.T @ a], elementwise=False)
"""
MINE = ["--plugin", "my.py", "--set", "model.activation=bend"]
SHORT = ["--set", "train.epochs=3", "--set", "model.hidden=[3]"]


@pytest.fixture(autouse=True)
def plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my.py").write_text(PLUGIN)


def report(*arguments):
    ran = stepgrad("train", *arguments, "--json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


@pytest.mark.parametrize(
    ("source", "key", "mine", "built_in"),
    [
        ("moons", "model.activation", "bend", "tanh"),
        ("moons", "train.loss", "gap", "squared"),
        ("moons", "train.loss", "nll", "cross-entropy"),
        (
            "moons",
            "model.encoder",
            *(f'[{{kind="dense",activation="{n}"}}]' for n in ("bend", "tanh")),
        ),
    ],
)
def test_it_trains_as_the_built_in_op_does(source, key, mine, built_in):
    given = report(source, *SHORT, "--plugin", "my.py", "--set", f"{key}={mine}")
    expected = report(source, *SHORT, "--set", f"{key}={built_in}")
    assert given["train"]["loss"] == pytest.approx(expected["train"]["loss"], rel=1e-9)


def loaded(source, settings):
    return load(source, templates=read_plugin(Path("my.py")), settings=settings)


EMBED, POOL = {"kind": "embedding", "size": 4}, {"kind": "pool"}


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(
    ("source", "before", "layer", "after"),
    [
        ("shapes", [], {"kind": "conv", "filters": 2}, [POOL]),
        ("word-order", [EMBED, {"kind": "rnn", "size": 3}], {"kind": "dense", "size": 3}, [POOL]),
        ("word-order", [EMBED], {"kind": "transformer", "heads": 2}, [POOL]),
    ],
)
def test_in_any_layer_it_gets_rows_and_trains_as_the_built_in(source, before, layer, after, dtype):
    def forward(z):
        assert z.shape[1:] == z.shape[-1:]
        return np.tanh(z)

    def weights(name):
        encoder = [*before, layer | {"activation": name}, *after]
        bend = Op("bend", forward, [lambda g, out, z: g * (1 - out * out)])
        trainer = load(
            source, ops=[bend], settings={"model.encoder": encoder, "model.dtype": dtype}
        )
        trainer.do("next 3")
        return trainer.debugger.state.weights

    mine = weights("bend")
    assert mine.dtype == dtype and np.allclose(mine, weights("tanh"), atol=1e-5)


@pytest.mark.parametrize("command", ["why", "blame x1->h1", "influence 1"])
def test_it_is_explained_as_the_built_in_op_is(command):
    def told(activation, loss):
        settings = {"model.activation": activation, "train.loss": loss, "train.epochs": 2}
        trainer = loaded("moons", settings | {"data.size": 40})
        trainer.do("next 3")
        return [float(n) for n in re.findall(r"-?\d+\.\d+(?:e-?\d+)?", trainer.do(command))]

    assert told("bend", "gap") == pytest.approx(told("tanh", "squared")) != []


def test_doctor_finds_and_cures_what_it_does_with_the_built_in_op():
    def told(activation):
        settings = {"model.activation": activation, "model.init_scale": 30, "train.epochs": 3}
        return loaded("moons", settings | {"data.size": 60}).do("doctor")

    assert "The bend units" in (mine := told("bend"))
    assert mine.replace("bend", "tanh") == told("tanh")


@pytest.mark.parametrize(
    ("source", "mine", "built_in"),
    [
        ("moons", "bend", "tanh"),
        ("plane", "gap", "squared"),
        ("three-classes", "nll", "cross-entropy"),
    ],
)
def test_plot_draws_it(source, mine, built_in):
    trainer = loaded(source, {"data.size": 30})
    assert f"{mine} = {mine}(" in trainer.do(f"plot {mine} {built_in}")
    given, expected = plot.content(trainer.debugger).curves
    assert len(given.at_examples)
    for part in ("values", "slopes", "at_examples"):
        assert np.allclose(getattr(given, part), getattr(expected, part))


def test_the_playground_offers_the_ops_that_can_be_activations():
    trainer = loaded("moons", {})
    assert [*named(trainer.debugger)["activation"].steps][-2:] == ["gelu", "bend"]
    trainer.do("tweak activation -")
    assert trainer.debugger.learner.model.activation == "bend"


def test_an_op_that_takes_only_positive_numbers_is_refused_with_the_reason():
    entropy = Op("bce", lambda p, y: -y * np.log(p), [lambda g, out, p, y: -g * y / p, None])
    with pytest.raises(UserError, match="not only a probability"):
        load("moons", ops=[entropy], settings={"train.loss": "bce"})
    root = Op("root", np.sqrt, [lambda g, out, z: g / 2 / out])
    with pytest.raises(UserError, match="any weighted sum"):
        load("moons", ops=[root], settings={"model.activation": "root"})


def test_it_is_a_node_of_a_graph():
    def loss(product, bend):
        Path("g.toml").write_text(f"""format = 1
[graph]
inputs = {{ w = [0.3, -0.2], x = [1, 2] }}
nodes = [{{ name = "h", op = "{bend}", args = ["w"] }},
         {{ name = "s", op = "{product}", args = ["h", "x"] }}]""")
        return report("g.toml", "--plugin", "my.py")["train"]["loss"]

    assert loss("inner", "bend") == pytest.approx(loss("dot", "tanh"))


def test_a_sweep_takes_it_to_other_processes():
    vary = ["--vary", "model.activation=bend,tanh", "--jobs", "2", "--json"]
    ran = stepgrad("sweep", "moons", *SHORT, "--plugin", "my.py", *vary)
    assert ran.status == 0, ran.err
    expected = report("moons", *SHORT, "--set", "model.activation=tanh")["train"]["loss"]
    assert ran.out.count(repr(expected)) >= 2


def test_the_search_does_not_pass_over_a_fault():
    x = np.random.default_rng(0).normal(size=(200, 2))
    broken = Op("bend", np.tanh, [lambda grad, out, z: 1 / 0])
    with pytest.raises(UserError, match=r"test_plugin_ops.py, line .* ZeroDivisionError"):
        load(x, x.sum(axis=1) > 0, ops=[broken], settings={"model.activation": "bend"})


@pytest.mark.parametrize(("sign", "differs"), [(1, False), (-1, True)])
def test_the_graph_view_nudges_it(sign, differs):
    bend = Op("bend", np.tanh, [lambda grad, out, z: sign * grad * (1 - out * out)])
    trainer, shown = load("xor", ops=[bend], settings={"model.activation": "bend"}), ""
    for _ in range(20):
        trainer.do("step")
        found = finish(content(trainer.debugger))
        shown += repr(found)
    assert "bend(z)" in shown and "'agrees'" in shown
    assert ("'differs'" in shown) == ("but nudging" in shown) == differs


def test_a_run_reopens_only_with_the_plugin_named():
    saved = report("moons", *SHORT, *MINE, "--save", "a.run.json")
    assert report("a.run.json", "--plugin", "my.py")["train"] == saved["train"]
    assert stepgrad("replay", "a.run.json", "--check", "--plugin", "my.py").status == 0
    Path("bend.py").write_text("open('ran', 'w')")
    refused = stepgrad("train", "a.run.json")
    assert refused.status == 2 and "'bend'" in refused.err and "--plugin" in refused.err
    assert not Path("ran").exists()


def test_a_changed_rule_is_noticed_but_still_predicts():
    def bend(rule, forward=np.tanh):
        return [Op("bend", forward, [rule])]

    first = bend(lambda grad, out, z: grad * (1 - out * out))
    settings = {"model.activation": "bend", "train.epochs": 1, "model.dtype": "float32"}
    trainer = load("moons", ops=first, settings=settings).train()
    trainer.save("a.run.json")
    assert load("a.run.json", ops=first).step == trainer.step
    with pytest.raises(UserError, match="'bend' has changed"):
        load("a.run.json", ops=bend(lambda grad, out, z: grad))
    x = np.array([[0.1, 0.2], [1.0, -1.0]])
    found = load_model("a.run.json", ops=bend(lambda grad, out, z: grad)).predict(x)
    assert np.allclose(found.probabilities, trainer.predict(x).probabilities)
    with pytest.raises(UserError, match="'bend' has changed"):
        load_model("a.run.json", ops=bend(first[0].backward[0], np.sin))
    with pytest.raises(UserError, match="not a choice"):  # Nothing is left over from other runs.
        load("moons", settings=settings)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("return grad * (1 - uot)", "line 6: the rule of 'bend' for "),
        ("grad *= 2", "line 6: the rule of 'bend' for"),
        ("grad * 2", "Is `return` missing?"),
        ("return grad.T", "Is it transposed?"),
        ("return 1", "Did you multiply it by `grad`?"),
        ("return grad * np.log(z - 50)", "line 5: the rule of 'bend' for x gives NaN"),
        ("return grad *", "line 6: SyntaxError"),
    ],
)
def test_a_fault_shows_the_students_line(line, said):
    Path("my.py").write_text(PLUGIN.replace("return grad * (1 - out * out)", line))
    ran = stepgrad("train", "moons", *SHORT, *MINE)
    assert ran.status == 2 and "my.py, line" in ran.err and said in ran.err
    assert "fault in stepgrad" not in ran.err


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("model.activation=gap", "is no activation"),
        ("train.loss=bend", "is no loss"),
        ("train.loss=inner", "must have shape (3, 2) or (3, 1)"),
        ("model.activation=bnd", "Did you mean 'bend'?"),
        ("model.activation=gelu", "Call yours 'my-gelu'"),
    ],
)
def test_an_op_that_does_not_fit_is_refused(setting, said):
    Path("my.py").write_text(PLUGIN + "gelu = Op('gelu', np.tanh, [slope])")
    ran = stepgrad("train", "moons", "--plugin", "my.py", "--set", setting)
    assert ran.status == 2 and said in ran.err
