"""Reports and rankings as plain text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...engine.data.dataset import SPLITS
from ...engine.debugger.parsing import show_value
from ..drawing.text import counted, metric

if TYPE_CHECKING:
    from ...scenarios.sweeps.sweeps import Sweep
    from ...scenarios.trainer import Trainer


def summary(report: dict[str, Any], trainer: Trainer) -> str:
    timeline, problem = trainer.debugger.timeline, trainer.problem
    where = f"step {report['step']} of {timeline.planned_end}, epoch {report['epoch']}"
    if "folds" in report:
        where = f"means of {len(report['folds'])} folds"
    elif report["step"] == timeline.history.best() and report["step"] < timeline.frontier:
        where += " (the best on validation rows)"
    heading = (
        f"{report['scenario']}: {timeline.learner.description}, {where}, "
        f"{report['train_seconds']:.2f} s\n{_sizes(report)}"
    )
    names = [name for name in report["train"] if name != "rows"]
    baseline = report["baseline"] and (report["validation"] or report["test"])
    table = [["", "rows", *names]] + [
        [split, f"{found['rows']:,}", *(metric(name, found.get(name)) for name in names)]
        for split in [*SPLITS, *(["baseline"] if baseline else [])]
        if (found := report[split])
    ]
    always = "commonest class" if report["classes"] else "mean"
    legend = f"\nThe baseline always gives the training rows' {always}." if baseline else ""
    # With other settings, a scenario's description may no longer be true.
    description = "" if problem.document.overridden else problem.scenario.description
    remarks = "\n".join(filter(None, [description, *report["notes"], problem.credit]))
    heading = "\n".join(filter(None, [heading, files_read(report["files"])]))
    return "\n\n".join(filter(None, [heading, _aligned(table) + legend, remarks]))


def files_read(names: list[str]) -> str:
    return f"Read {', '.join(names)}" if names else ""


def ranking_table(result: Sweep) -> str:
    name = result.metric.partition(".")[2]
    table = [["settings", result.metric, "±", "runs"]]
    for standing in result.ranking:
        chosen = "  ".join(f"{key}={show_value(v)}" for key, v in standing.settings.items())
        mean = "diverged" if standing.mean is None else metric(name, standing.mean)
        spread = metric(name, standing.spread)
        table.append([chosen or "all seeds", mean, spread, str(len(standing.runs))])
    read = files_read(result.problem.data_cache.resources.access.names())
    return "\n\n".join(filter(None, [read, _aligned(table)]))


def _sizes(report: dict[str, Any]) -> str:
    said = f"{counted(report['features'], 'feature')}, {counted(report['parameters'], 'parameter')}"
    classes = report["classes"] or []
    if len(classes) == 2:
        return f"{said}; the positive class is {classes[1]!r}, the negative {classes[0]!r}"
    return f"{said}; {len(classes)} classes" if classes else said


def _aligned(table: list[list[str]]) -> str:
    """The first column to the left, and the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    return "\n".join(
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in table
    )
