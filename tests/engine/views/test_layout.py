"""Which pane fills a view's swappable slot."""

from stepgrad.engine.views import layout
from stepgrad.scenarios import load


def test_a_graph_shows_the_plot_only_when_it_is_asked_for():
    trainer = load("expression")
    trainer.debugger.show(view="graph", room=1)
    assert "plot" not in layout.visible(trainer.debugger)
    trainer.do("plot sigmoid")
    assert "plot" in layout.visible(trainer.debugger)
