"""The ranking of the run in use, and its review, as the commands and the panes share them."""

from ...debugger.debugger import Debugger
from ...debugger.explain.rows.review import Review, source_key
from ...debugger.explain.rows.suspects import Ranking, rank_rows, require_labels
from ...debugger.work import Work, part


def known_ranking(debugger: Debugger) -> Ranking | None:
    """It is of the whole run, so it holds still when the cursor moves or a row is reviewed."""
    return debugger.kept("suspects", debugger.timeline)


def ranking(debugger: Debugger) -> Work[Ranking]:
    """Rank the rows, after training the run to its end if it has not yet been there."""
    if known := known_ranking(debugger):
        return known
    require_labels(debugger.learner)
    timeline = debugger.timeline
    untrained = timeline.end - timeline.frontier
    training = untrained / max(untrained + timeline.end // 2, 1)  # its share of the work
    if untrained:
        yield from debugger.move(part(timeline.complete(), 0, training))
    found = yield from part(rank_rows(timeline), training, 1 - training)
    return debugger.keep("suspects", timeline, found)


def review(debugger: Debugger) -> Review:
    source = debugger.dataset.original
    key = debugger.cached("source", source, lambda: source_key(source))
    return debugger.reviews.setdefault(f"{debugger.run.setup.name} {key}", Review())
