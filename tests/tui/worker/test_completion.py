"""What `tab` offers at the prompt."""

from setups import NUMBERS, WORDS, points, scenario
from stepgrad.tui.worker.completion import complete


def test_a_template_is_offered_columns_of_the_kind_that_it_reads():
    rows = [row | {"text": f"row {number}"} for number, row in enumerate(points())]
    offered = complete(scenario(rows, NUMBERS + WORDS).debugger, "template add")
    assert "template add sine columns=[x1, x2]" in offered
    assert "template add characters column=text" in offered
