"""The gradient drill, as a student meets it at 80x24."""

import pytest
from driving import trainer
from setups import stepgrad
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.views.graph.graph import PANE
from stepgrad.scenarios import load
from stepgrad.scenarios.study.studying import drill_of
from stepgrad.tui import launch
from stepgrad.tui.panes.graph.graph import GraphPane
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def asked(ui):
    return next((box for box in ui.content("graph").diagram.boxes if box.is_asked), None)


def answer_rightly(ui):
    return ui.press(*f"{asked(ui).gradients[0]:g}", "enter")


def test_a_graph_is_filled_in_and_the_next_is_harder(monkeypatch):
    with trainer() as ui:
        assert "Level 1 of 7" in ui.press(*"drill", "enter") and " ? " in ui.text
        assert "Hint 1 of 3" in ui.press("h") and "Hint 2 of 3" in ui.press("7", "h")
        assert "v more" not in ui.press("escape")
        for key in ("s", "n", "d", "z", "v", "space"):
            assert "waits until" in ui.press(key) and asked(ui) and "1/4" in ui.text
        assert "Skipped: the gradient of" in ui.press("]")
        while asked(ui):
            assert "✓ Right" in answer_rightly(ui)
        assert "Score: 3 of 4" in ui.text and "] next graph" in ui.text
        assert "waits until" not in ui.press("S") and "v more" in ui.text
        assert "Level 2 of 7" in ui.press("]")
        assert '✗ Not "99"' in ui.press("9", "9", "enter")
        answer_rightly(ui)
        left = answer_rightly(ui)
    opened = []
    monkeypatch.setattr(launch, "launch", lambda source, *_: opened.append(source))
    stepgrad("resume")
    with trainer("drill", *opened[0].settings, replay=True, stop=opened[0].stop) as ui:
        assert ui.lines[:17] == left.splitlines()[:17]
        while asked(ui):
            ui.press("]")
        assert "Score: 1 of" in ui.text
        assert "level 2" in ui.press("ctrl+o", *"drill")
        assert "Level 2 of 7" in ui.press("enter")
    with trainer("drill", "drill.seed=1") as ui:
        assert "Level 1 of 7: sums and products · seed 1" in ui.text
        assert "level 2" in ui.press("ctrl+o", *"drill"), "a class's graph costs no progress"


@pytest.mark.parametrize("level", range(1, 8))
def test_every_graph_fits_whole_and_shows_no_gradient_early(level):
    pane = GraphPane()
    pane.palette = palette_for(Appearance())
    for seed in range(12):
        problem = load("drill", settings={"drill.level": level, "drill.seed": seed}).problem
        drill, known = drill_of(problem), {"out"}
        while True:
            pane.content = content = finish(as_work(PANE.content(drill.debugger)))
            # At 80x24 the pane has these rows, when a long reason has made the box grow.
            text = "\n".join("".join(part.text for part in line) for line in pane.draw(78, 13))
            assert "gradient ↑" not in text and "┄" not in text, text
            boxes = {box.node: box for box in content.diagram.boxes}
            assert {box.name for box in boxes.values() if box.shows_gradients} == known
            assert not any(a.slopes or a.symbol for a in content.diagram.arrows if not a.is_passed)
            if not (name := drill.debugger.display.asked):
                break
            assert text.count("?") == 1 and f"∂out/∂{name}" not in text
            assert f"Raising {name} " not in text and ("nudge" not in text or len(known) > 1)
            known.add(name)
            drill.move("next")
