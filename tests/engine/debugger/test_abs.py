"""`abs` gives the size of a value, wherever a value may stand."""

import pytest
from stepgrad.scenarios import UserError, load


@pytest.mark.parametrize("size", ["abs(bias)", "abs (bias)", "abs bias", "abs(bias->out)"])
def test_it_drops_the_sign(size):
    trainer = load("or")
    trainer.do("set bias -1.5")
    assert trainer.value(size) == 1.5


def test_a_breakpoint_stops_when_a_negative_weight_grows():
    trainer = load("lesson-descent")
    first = next(step for step in range(100) if trainer.seek(step).value("x2") < -0.5)
    trainer.seek(0)
    trainer.do("break abs(x2) > 0.5")
    trainer.do("continue")
    assert trainer.step == first


def test_a_label_has_no_size():
    with pytest.raises(UserError, match="needs one number"):
        load("lesson-softmax").value("abs(prediction 1)")
