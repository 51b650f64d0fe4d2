"""Users pick a weight by its feature's name, so no two features may share one."""

from stepgrad.scenarios import load

LABELS = ["yes", "no"] * 5


def assert_each_weight_is_reached_by_name(columns, features, names):
    settings = {"features": features, "data.validation": 0, "data.test": 0}
    trainer = load(columns | {"y": LABELS}, "y", settings=settings)
    weights = trainer.train().weights()["layer1.weights"][:, 0].tolist()
    assert len(set(weights)) == len(names)
    assert [trainer.value(name) for name in names] == weights


def test_two_templates_inside_a_difference_may_make_the_same_name():
    words = [{"kind": "words", "column": "text", "value": value} for value in ("count", "binary")]
    assert_each_weight_is_reached_by_name(
        {"a": ["hot hot hot", "cold cold"] * 5, "b": [""] * 10},
        [{"kind": "difference", "first": "a", "second": "b", "templates": words}],
        ["text:cold", "text:hot", "text:cold (2)", "text:hot (2)"],
    )


def test_a_numbered_name_may_itself_be_taken():
    assert_each_weight_is_reached_by_name(
        {"bias": [1, 2] * 5, "bias (2)": [3, 5] * 5},
        [{"kind": "number", "columns": ["bias", "bias (2)"]}],
        ["bias (2)", "bias (2) (2)"],
    )
