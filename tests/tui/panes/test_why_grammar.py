"""The why pane with features that are not single words."""

from driving import trainer


def test_a_known_word_with_a_new_arc_or_neighbour_is_not_called_unseen():
    with trainer("lesson-grammar", replay=True) as ui:
        assert "unseen in training: Water" in ui.do("stop 2")
        assert "unseen phrases at: behind" in ui.do("stop 8")
        assert "unseen arcs at: behind dog" in ui.do("stop 10")


def test_at_half_width_a_shared_prefix_makes_way_for_the_names():
    with trainer("lesson-grammar", replay=True) as ui:
        ui.do("stop 10")
        screen = ui.do("view why loss")
        assert "text arcs:…" in screen
        assert " nsubj(chased,cat) " in screen
