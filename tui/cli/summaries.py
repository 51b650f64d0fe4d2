"""Reports and rankings as plain text, in tables that fit 80 columns."""

from __future__ import annotations

import shutil
import sys
import textwrap
from typing import TYPE_CHECKING, Any

from ...engine.data.dataset import SPLITS
from ...engine.data.metric_names import LOWER_IS_BETTER, OF_ORDER, show_metric, spoken
from ...engine.debugger.findings.verdicts import verdict_on
from ...engine.debugger.findings.wording import as_text, nothing_found
from ...engine.debugger.parsing.values import show_value
from ...engine.figures import counted
from ...engine.models.threshold import why_no_threshold
from ...engine.text_table import aligned, short_name

if TYPE_CHECKING:
    from ...engine.models.learner import Learner
    from ...scenarios.sweeps.sweeps import Sweep
    from ...scenarios.trainer import Trainer

Report = dict[str, Any]
MOST_CLASSES = 12  # Of more classes than this, only those with the lowest recall are listed.
# Two classes have too many metrics for one table, so these get a second.
OF_THE_POSITIVE = ("precision", "recall", "f1", *OF_ORDER)


def summary(report: Report, trainer: Trainer) -> str:
    problem, learner = trainer.problem, trainer.debugger.learner
    heading = [_where(report, trainer), _sizes(report, learner), files_read(report["files"])]
    # With other settings, a scenario's description may no longer be true.
    description = "" if problem.document.overridden else problem.scenario.description
    remarks = [description, *report["notes"], problem.credit]
    parts = [prose(heading), *_split_tables(report), _class_table(report)]
    parts += [prose(_verdict(report, learner)), prose(remarks)]
    return "\n\n".join(filter(None, parts))


def findings_text(trainer: Trainer, report: Report) -> str:
    run, findings = trainer.debugger.run, report["findings"]
    if not findings:
        return prose([nothing_found(run)])
    advice = ""
    if cured := [number for number, found in enumerate(findings, 1) if found["cure"]]:
        advice = f'To apply a cure, give `train` the same arguments and --do "cure {cured[0]}".'
    elif not all(verdict_on(run, finding["kind"]) for finding in findings):
        advice = "`stepgrad doctor`, given the same arguments, tries cures."
    return prose([as_text(run, findings), advice])


def files_read(names: list[str]) -> str:
    return f"Read {', '.join(names)}" if names else ""


def ranking_table(result: Sweep) -> str:
    name = result.metric.partition(".")[2]
    table = [["settings", result.metric, "±", "runs"]]
    for standing in result.ranking:
        chosen = "  ".join(f"{key}={show_value(v)}" for key, v in standing.settings.items())
        mean = "diverged" if standing.mean is None else show_metric(name, standing.mean)
        spread = show_metric(name, standing.spread)
        table.append([chosen or "all seeds", mean, spread, str(len(standing.runs))])
    read = files_read(result.problem.data_cache.resources.access.names())
    monitors = {run.yardstick.monitor for standing in result.ranking for run in standing.runs}
    notes = [f"A lower {name} is better."] if name in LOWER_IS_BETTER else []
    if passed_over := " or ".join(sorted(monitors - {name})):
        notes.append(f"These runs cannot be compared by {passed_over}, so {name} ranks them.")
    return "\n\n".join(filter(None, [read, aligned(table), prose(notes)]))


def _where(report: Report, trainer: Trainer) -> str:
    timeline = trainer.debugger.timeline
    where = f"step {report['step']} of {timeline.planned_end}, epoch {report['epoch']}"
    if "folds" in report:
        where = f"means of {len(report['folds'])} folds"
    elif report["step"] == timeline.history.best() and report["step"] < timeline.frontier:
        where += f" (the best by validation {spoken(timeline.learner.monitor)})"
    seconds = f"{report['train_seconds']:.2f} s"
    model = timeline.learner.description
    model = "a model chosen in each fold" if report.get("fold_candidates") else model
    return f"{report['scenario']}: {model}, {where}, {seconds}"


def _sizes(report: Report, learner: Learner) -> str:
    if language := learner.language:
        tokens = f"{report['features']:,} different {language.unit}"
        context = f"a context of {learner.dataset.inputs.context:,}"
        return f"{tokens}, {context}, {counted(report['parameters'], 'parameter')}"
    said, classes = [], report["classes"] or []
    if not report.get("fold_candidates"):  # Each fold's model may have a size of its own.
        said.append(
            ", ".join(counted(report[f"{noun}s"], noun) for noun in ("feature", "parameter"))
        )
    if len(classes) == 2:
        said.append(f"the positive class is {classes[1]!r}, the negative {classes[0]!r}")
    elif classes:
        said.append(f"{len(classes):,} classes")
    if report["threshold"] is not None:
        said.append(f"threshold {report['threshold']:g}")
    return "; ".join(said)


def _is_held_out(report: Report) -> bool:
    return bool(report["headline"]) and report["headline"]["split"] != "train"


def _split_tables(report: Report) -> list[str]:
    splits = [split for split in SPLITS if report[split]] + ["baseline"] * _is_held_out(report)
    second = OF_THE_POSITIVE if "auc" in report["train"] else ()
    first = [name for name in report["train"] if name not in second]

    def row(split: str, names: Any) -> list[str]:
        found = report[split]
        return [
            split,
            *(f"{found[n]:,}" if n == "rows" else show_metric(n, found[n]) for n in names),
        ]

    return [
        aligned([["", *names], *(row(split, names) for split in splits)])
        for names in filter(None, [first, second])
    ]


def _class_table(report: Report) -> str:
    every = [each for each in report["per_class"] or [] if each["rows"] or each["predicted"]]
    if not every:
        return ""
    shown, rest = every, ""
    if len(every) > MOST_CLASSES:
        present = (each for each in every if each["rows"])
        shown = sorted(present, key=lambda each: (each["recall"], -each["rows"]))[:MOST_CLASSES]
        rest = f"\nThese have the lowest recall. --json lists all {len(every):,} classes."
    names = ("precision", "recall", "f1")
    table = [[f"{report['headline']['split']}, by class", "rows", "predicted", *names]]
    for each in shown:
        counts = (f"{each[key]:,}" for key in ("rows", "predicted"))
        table.append(
            [short_name(each["class"]), *counts, *(show_metric(n, each[n]) for n in names)]
        )
    return aligned(table) + rest


def _verdict(report: Report, learner: Learner) -> list[str]:
    """The headline figure with its sampling error, beside what no model at all would score."""
    if not _is_held_out(report):
        return []
    headline = report["headline"]
    name, split = headline["metric"], headline["split"]
    value, low, high = (show_metric(name, headline[key], 3) for key in ("value", "low", "high"))
    interval = "" if headline["low"] is None else f" (95% interval {low} to {high})"
    where = "Over all folds, test" if "folds" in report else split.capitalize()
    always = "commonest class" if report["classes"] else "mean"
    always = "commonest answer" if learner.dataset.task.ranks else always
    baseline = show_metric(name, report["baseline"][name], 3)
    lines = [f"{where} {spoken(name)} is {value}{interval}."] * (headline["value"] is not None)
    if learner.language:
        unit = learner.language.unit[:-1]
        rule = f"The baseline knows only how common each {unit} is, and gets {baseline}."
        return [*lines, rule, f"A loss is in nats for each {unit}."]
    lines.append(f"The baseline always gives the training rows' {always}, and gets {baseline}.")
    return lines + _weakest_class(report, learner)


def _weakest_class(report: Report, learner: Learner) -> list[str]:
    """No single figure shows a class that is missed, so that is said in words."""
    present = [each for each in report["per_class"] or [] if each["rows"]]
    if not present:
        return []
    name, split = report["headline"]["metric"], report["headline"]["split"]
    if len(present) == 1:
        only = short_name(present[0]["class"])
        return [f"Every {split} row is {only!r}, so nothing is known of any other class."]
    named = min(present, key=lambda each: (each["recall"], -each["rows"]))
    is_missed, is_of_two = named["recall"] < 0.5, len(report["classes"]) == 2
    if not is_missed:
        if not (is_of_two and name == "balanced_accuracy"):
            return []
        named = min(present, key=lambda each: each["rows"])
    label, hits = short_name(named["class"]), f"{named['hits']:,}" if named["hits"] else "none"
    lines = [f"The model finds {hits} of the {named['rows']:,} {label!r} rows."]
    if is_missed and report["threshold"] is None and not why_no_threshold(learner):
        way = "lower" if named is present[1] else "higher"
        lines.append(f"A {way} model.threshold than 0.5 finds more, with more false alarms.")
        lines.append("`stepgrad train RUN --do 'threshold best'` picks one for a saved run.")
    return lines


def prose(lines: list[str]) -> str:
    """A terminal would break a long line in mid-word. A program gets each line whole."""
    lines = [line for text in lines if text for line in text.splitlines()]
    if sys.stdout.isatty():
        wrapper = textwrap.TextWrapper(shutil.get_terminal_size().columns, subsequent_indent="  ")
        wrapper.break_long_words = wrapper.break_on_hyphens = False
        lines = [wrapper.fill(line) for line in lines]
    return "\n".join(lines)
