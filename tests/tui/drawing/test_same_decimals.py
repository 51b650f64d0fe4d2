from stepgrad.tui.drawing.same_decimals import SameDecimals


def test_the_parts_decide_the_decimals_unless_they_are_all_zero():
    assert SameDecimals([21.3456, 22.0], [0.6544], "prediction")(21.3456) == "21.346"
    assert SameDecimals([712_303.54] * 2, [0.0, 0.0], "prediction")(712_303.54) == "712,304"
