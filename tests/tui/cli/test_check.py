"""`check` and `starters`, as a student uses them."""

import subprocess
from pathlib import Path

import pytest
from setups import PROGRAM, stepgrad

SCORES = "(lambda p, g: p * (g - (g * p).sum(1, keepdims=True)))(shares(q, k), grad @ v.T)"
SOLUTIONS = {
    "01_add": ["grad", "grad"],
    "02_multiply": ["grad * b", "grad * a"],
    "03_divide": ["grad / b", "-grad * a / b**2"],
    "04_relu": ["grad * (z > 0)"],
    "05_sigmoid": ["grad * out * (1 - out)"],
    "06_squared": ["grad * 2 * (score - y)"],
    "07_hinge": ["-grad * y * (score * y < 1)"],
    "08_matmul": ["grad @ w.T", "x.T @ grad"],
    "09_softmax": ["out * (grad - (grad * out).sum(axis=-1, keepdims=True))"],
    "10_cross_entropy": ["grad * (np.exp(scores) / np.exp(scores).sum(1, keepdims=True) - y)"],
    "11_attention": [
        f"{SCORES} @ k / np.sqrt(k.shape[1])",
        f"{SCORES}.T @ q / np.sqrt(k.shape[1])",
        "shares(q, k).T @ grad",
    ],
}
START = "import numpy as np\nfrom stepgrad.engine.autograd import Op\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert stepgrad("starters").status == 0


def filled(name, rules):
    text = Path(f"starters/{name}.py").read_text("utf-8")
    for rule in rules:
        text = text.replace("    raise NotImplementedError\n", f"    return {rule}\n", 1)
    Path("my.py").write_text(text, "utf-8")
    return stepgrad("check", "my.py")


def checked(code):
    Path("my.py").write_text(START + code)
    return stepgrad("check", "my.py")


def test_copying_again_keeps_the_students_work():
    assert sorted(path.stem for path in Path("starters").iterdir()) == list(SOLUTIONS)
    Path("starters/01_add.py").write_text("mine")
    Path("starters/04_relu.py").unlink()
    assert stepgrad("starters").out.count("Wrote") == 1
    assert Path("starters/01_add.py").read_text() == "mine"


@pytest.mark.parametrize(("name", "rules"), SOLUTIONS.items())
def test_a_starter_fails_until_every_rule_is_right(name, rules):
    for count in range(len(rules)):
        ran = filled(name, rules[:count])
        assert ran.status == 1 and "is not written yet" in ran.out and "my.py, line" in ran.out
    for k, rule in enumerate(rules):
        for mistake, said in ((f"-({rule})", "wrong sign"), (f"({rule}) / 2", "be 2 times")):
            ran = filled(name, [*rules[:k], mistake, *rules[k + 1 :]])
            assert ran.status == 1 and said in ran.out
        assert filled(name, [*rules[:k], f"({rule}).T", *rules[k + 1 :]]).status == 1
    ran = filled(name, rules)
    assert ran.status == 0 and len(ran.out.splitlines()) == 1
    for line in Path("my.py").read_text("utf-8").splitlines():
        if "--plugin" in line:
            words = line.replace(f"{name}.py", "my.py").split()[1:]
            assert stepgrad("train", *words, "--set", "train.epochs=1").status == 0


@pytest.mark.parametrize(
    ("name", "rules", "said"),
    [
        ("02_multiply", ["b", "grad * a"], "does not use grad"),
        ("05_sigmoid", ["grad * out"], "expected"),
        ("07_hinge", ["-grad * y * (score * y < 0)"], "expected"),
        ("07_hinge", ["-grad * (score * y < 1)"], "expected"),
        ("08_matmul", ["grad @ w", "x.T @ grad"], "return grad @ w\n"),
        (
            "08_matmul",
            ["grad @ w.T", "grad.T @ x"],
            "shape (4, 3), but that input has shape (3, 4)",
        ),
        ("09_softmax", ["grad * out * (1 - out)"], "nudging z[0, 0]"),
        ("11_attention", [*SOLUTIONS["11_attention"][:2], "shares(q, k) @ grad"], "for v is wrong"),
    ],
)
def test_typical_mistakes_are_caught(name, rules, said):
    ran = filled(name, rules)
    assert ran.status == 1 and said in ran.out


def test_the_reported_numbers_can_be_worked_by_hand():
    out = checked("op = Op('sq', lambda z: z * z, [lambda grad, out, z: grad * z])").out
    rows = {line.split()[0]: line.replace(",", "").split() for line in out.splitlines() if line}
    z, grad = float(rows["input"][3]), float(rows["input"][6])
    assert float(rows["expected"][1]) == pytest.approx(2 * z * grad, rel=1e-4)
    assert float(rows["given"][1]) == pytest.approx(z * grad, rel=1e-4)


@pytest.mark.parametrize(
    ("forward", "slope"),
    [
        ("np.abs(z)", "np.sign(z)"),
        ("np.log(z)", "1 / z"),
        ("np.log(-z)", "1 / z"),
        ("np.sqrt(z)", "0.5 / out"),
        ("np.sqrt(np.abs(z))", "np.sign(z) * 0.5 / out"),
        ("np.arccosh(z)", "1 / np.sqrt(z * z - 1)"),
        ("np.arcsin(z)", "1 / np.sqrt(1 - z * z)"),
        ("1 / z", "-out * out"),
        ("np.tan(z)", "(1 + out * out)"),
        ("np.floor(z * 100)", "0"),  # Every short number lies on a jump.
        ("np.clip(z, -1, 6)", "((z > -1) & (z < 6))"),
        ("np.exp(z * z)", "2 * z * out"),
        ("np.sin(30 * z)", "30 * np.cos(30 * z)"),
        ("z + 1e6", "1"),
    ],
)
def test_kinks_and_domains_raise_no_false_alarm(forward, slope):
    op = f"op = Op('f', lambda z: {forward}, [lambda grad, out, z: grad * {slope}%s])"
    assert checked(op % "").status == 0
    assert checked(op % " + 0.1 * grad").status == 1


def test_the_gradient_of_a_bias_may_be_flat():
    op = """f = Op('dense', lambda x, w, b: x @ w + b, [lambda g, o, x, w, b: g @ w.T,
        lambda g, o, x, w, b: x.T @ g, lambda g, o, x, w, b: g.%s(axis=0)])"""
    assert checked(op % "sum").status == 0
    assert "be 2 times" in checked(op % "mean").out


@pytest.mark.parametrize(
    ("forward", "first", "second", "shape"),
    [
        ("a + b", "g", "g.sum(axis=0)", "b of shape (1, 3)"),
        ("a * b", "(g * b).sum()", "g * a", "a of shape (1, 1)"),
        ("a / b", "g / b", "-(g * o / b).sum(axis=1)", "b of shape (2, 1)"),
        ("np.dot(a, b)", "g * b", "g * a", "only vectors"),
        ("a @ b", "np.outer(g, b)", "a.T @ g", "b of shape (3,)"),
        ("np.outer(a, b)", "g @ b", "a @ g", "only vectors"),
    ],
)
def test_rules_for_a_bias_or_for_vectors_need_no_inputs(forward, first, second, shape):
    op = f"f = Op('f', lambda a, b: {forward}, [lambda g, o, a, b: {first}, lambda g, o, a, b: %s])"
    right, wrong = checked(op % second), checked(op % f"-({second})")
    assert right.status == 0 and shape in right.out
    assert wrong.status == 1 and "wrong sign" in wrong.out


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("06_squared", ["(grad * 2 * (score - y)).sum()"]),
        ("08_matmul", ["grad * w", "grad * x"]),
        ("09_softmax", ["out * (grad - (grad * out).sum(axis=-1))"]),
    ],
)
def test_a_rule_that_would_be_right_for_other_shapes_fails_a_starter(name, rules):
    assert filled(name, rules).status == 1


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("grad if z > 0 else 0", "np.where"),
        ("grad * z ^ 2", "a ** b"),
        ("grad * __import__('math').exp(z)", "np.exp"),
        ("grad * out * (1 − out)", "minus sign"),
        ("grad * np.log(z)", "given     nan"),
    ],
)
def test_a_newcomers_slip_comes_with_its_cure(rule, said):
    assert said in filled("05_sigmoid", [rule]).out


@pytest.mark.parametrize("where", ["forward", "rule", "file"])
def test_an_endless_loop_is_stopped_at_its_line(where, monkeypatch):
    monkeypatch.setattr("stepgrad.scenarios.resources.guarded_ops.SECONDS", 0.05)
    monkeypatch.setattr("stepgrad.scenarios.study.checking.SECONDS_TO_RUN", 0.05)
    code = {
        "forward": "f = Op('f', lambda z: spin(), [lambda g, o, z: g])",
        "rule": "f = Op('f', lambda z: z, [lambda g, o, z: spin()])",
        "file": "spin()",
    }
    ran = checked("def spin():\n    while True: n = 1\n" + code[where])
    assert ran.status == 1 and "my.py, line 4" in ran.out and "never end" in ran.out
    if where != "file":
        ran = stepgrad("train", "xor", "--plugin", "my.py", "--set", "model.activation=f")
        assert ran.status == 2 and "my.py, line 4" in ran.err and "never end" in ran.err


def test_a_file_from_notepad_and_what_it_prints():
    code = START + "f = Op('f', lambda z: z, [lambda g, o, z: print('seen') or g])\n"
    Path("my.py").write_text(code, "utf-8-sig", newline="\r\n")
    ran = stepgrad("check", "my.py")
    assert ran.status == 0 and "seen" in ran.err and "seen" not in ran.out


def test_a_mistake_far_from_zero_is_found():
    assert checked("f = Op('f', lambda z: z.clip(0, 6), [lambda g, o, z: g * (z > 0)])").status == 1


def test_an_op_that_cannot_be_tried_fails_until_inputs_are_given():
    op = "op = Op('f', lambda z: np.log(z - 50), [lambda grad, out, z: grad / (z - 50)])\n"
    ran = checked(op)
    assert ran.status == 1 and "INPUTS" in ran.out
    assert checked(op + "INPUTS = {'f': [[51, 60]]}").status == 0


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("", "defines no op"),
        ("raise SystemExit(0)", "line 3"),
        ("f = Op('f', lambda z: z, lambda g, o, z: g)", "must be a list"),
        ("f = Op('f', lambda a, b: a + b, [lambda g, o, a, b: g])", "one for each input"),
        (
            "f = Op('f', lambda z: z, [lambda g: g])",
            "line 3: the rule of 'f' for z must take (grad, out, z)",
        ),
        ("f = Op('f', lambda z: z, [lambda g, o, z: g], '{z}')", "formula"),
        ("f = Op('f', lambda z: z, [lambda g, o, z: g.sum()])", "gives shape ()"),
        ("f = Op('f', lambda z: z * np.random.rand(), [lambda g, o, z: g])", "each time"),
    ],
)
def test_a_badly_made_plugin_fails_with_the_reason(code, said):
    ran = checked(code)
    assert ran.status == 1 and said in ran.out


def test_watching_checks_each_save():
    def next_report():
        lines = iter(watcher.stdout.readline, "")
        return "".join(iter(lambda: next(lines), "Watching: each save is checked. Ctrl+C stops.\n"))

    op = START + "f = Op('f', lambda z: 2 * z, [lambda grad, out, z: %s])"
    Path("my.py").write_text(op % "3 * grad")
    command = [*PROGRAM, "check", "--watch", "my.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            assert "FAIL" in next_report()
            Path("my.py").write_text(op % "2 *")
            assert "SyntaxError" in next_report()
            Path("new.py").write_text(op % "2 * grad")
            Path("new.py").replace("my.py")  # Many editors save in this way.
            assert next_report().startswith("ok")
        finally:
            watcher.kill()


def test_a_blank_rule_is_still_to_do_and_does_not_pass():
    blank = "def rule(grad, out, z):\n    raise NotImplementedError\n"
    Path("my.py").write_text(START + blank + "f = Op('f', lambda z: 2 * z, [rule])")
    result = stepgrad("check", "my.py")
    assert result.status == 1 and result.out.startswith("todo f is not written yet")
