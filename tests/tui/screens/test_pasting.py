"""Pasted text reaches whatever takes text, in its turn among the keys."""

import pytest
from driving import trainer
from textual.events import Paste


@pytest.mark.parametrize(
    ("keys", "shown"),
    [
        ([":", Paste("next 12\n"), "enter"], "step 12 "),
        (["ctrl+p", Paste("end of this epoch"), "enter"], "step 4 "),
        (["ctrl+o", Paste("nand"), "enter"], " nand "),
        (["m", Paste("3 2"), "enter"], "2-3-2-1"),
        ([Paste("next 12"), "enter"], "step 12 "),
        (["?", Paste("next 12"), "enter"], "step 12 "),
        # Space and the arrows wait for the worker, and what follows waits behind them.
        (["n", "down", "g", "1", Paste("2"), "3", "enter"], "step 123 "),
    ],
    ids=["prompt", "command search", "picker", "settings", "trainer", "help", "behind keys"],
)
def test_pasting(keys, shown):
    with trainer("xor") as ui:
        assert shown in ui.press(*keys).splitlines()[0]


def test_pasted_text_is_never_run_or_taken_for_keys():
    with trainer("xor") as ui:
        assert ":next q" in ui.press(Paste("next\nq\n"))
        assert ui.status.step == 0 and ui.app.return_code is None


def test_a_long_paste_is_taken_whole_or_refused():
    with trainer("xor") as ui:
        assert "step 12 " in ui.press(":", Paste(f"next{' ' * 50_000}12"), "enter")
        assert "at most" in ui.press(":", Paste(f"say {'a' * 500_000}"), "enter")
