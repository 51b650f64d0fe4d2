"""What surrounds the panes: the top line, the timeline, and which panes there are."""

from dataclasses import dataclass

from ..debugger.debugger import Debugger
from ..debugger.findings.examination import known_findings
from ..figures import brief
from . import layout
from .pane import has_examples


@dataclass(frozen=True)
class Status:
    name: str
    first_name: str  # of the scenario that was opened, which may have loaded others since
    model: str
    training: tuple[str, ...]  # the loss, the optimizer and the learning rate, in brief
    run: int
    runs: int
    step: int
    epoch: int
    epochs: int
    end: int
    frontier: int  # the furthest step that the run has reached
    diverged: bool  # whether it diverged at this very step
    speed: int
    edits: tuple[int, ...]  # steps to mark on the timeline
    hits: tuple[int, ...]  # steps at which breakpoints fired
    best: int | None
    breakpoints: int
    findings: tuple[str, ...]  # their kinds, gravest first
    view: str
    views: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    focus: str
    swappable: str  # the pane that `show next` replaces, if there are others to show
    inputs: tuple[str, ...]  # the columns that `try` asks for
    unit: str  # what a language model reads: characters or words. Any other model has none.


def status(debugger: Debugger) -> Status:
    timeline, learner, step = debugger.timeline, debugger.learner, debugger.state.step
    per_epoch, focus = learner.batches.per_epoch, layout.focused(debugger)
    return Status(
        name=debugger.run.setup.name,
        first_name=debugger.runs[0].setup.name,
        model=learner.description,
        training=_training(debugger),
        run=debugger.current + 1,
        runs=len(debugger.runs),
        step=step,
        epoch=step // per_epoch,
        epochs=timeline.planned_end // per_epoch,
        end=timeline.planned_end,
        frontier=timeline.frontier,
        diverged=timeline.divergence is not None and timeline.divergence.step == step,
        speed=debugger.speed,
        edits=tuple(edit.step for edit in timeline.edits),
        hits=tuple(hit for known in debugger.breakpoints for hit in known.hits),
        best=_best_step(debugger),
        breakpoints=len(debugger.breakpoints),
        findings=tuple(finding.kind for finding in known_findings(debugger.run)),
        view="" if debugger.display.panes else layout.view(debugger),
        views=tuple(layout.views(debugger)),
        rows=((focus,),) if debugger.display.zoom else tuple(map(tuple, layout.rows(debugger))),
        focus=focus,
        swappable=layout.side(debugger) if len(layout.side_choices(debugger)) > 1 else "",
        inputs=tuple(debugger.dataset.pipeline.reads),
        unit=learner.language.unit if learner.language else "",
    )


def _training(debugger: Debugger) -> tuple[str, ...]:
    learner, step = debugger.learner, debugger.state.step
    train = debugger.timeline.train_at(step)
    words = [learner.loss_name] if learner.loss_name and has_examples(learner) else []
    if "train.rate" not in learner.keys:
        return tuple(words)
    if train.optimizer != "sgd":
        words.append(train.optimizer)
    words.append(f"rate {brief(train.rate_at(step, learner.batches.per_epoch), 3)}")
    penalties = ("l2", train.l2), ("l1", train.l1)
    words += [f"{name} {brief(size)}" for name, size in penalties if size]
    return tuple(words)


def _best_step(debugger: Debugger) -> int | None:
    history = debugger.timeline.history
    return debugger.cached("best", (debugger.timeline, history.made), history.best_on_record)
