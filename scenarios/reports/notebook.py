"""A run as HTML, for a notebook: its report, and its loss curve as an inline picture."""

import math
from collections.abc import Iterable
from html import escape
from typing import Any

from ...engine.data.dataset import SPLITS
from ...engine.data.metric_names import show_metric, spoken
from ...engine.debugger.runs import Run
from ...engine.figures import brief
from ...engine.text_table import short_name
from ..files.printable import printable

Report = dict[str, Any]
MOST_CLASSES = 12  # Of more classes than this, only those with the lowest recall are listed.
WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 520, 200, 64, 24, 24  # in pixels
# These show on light and dark pages. The dashes tell the curves apart without colour.
PENS = {"train": 'stroke="#2f7fd1"', "validation": 'stroke="#d9822b" stroke-dasharray="6 3"'}


def run_html(run: Run, report: Report) -> str:
    timeline = run.timeline
    where = f"step {report['step']:,} of {timeline.planned_end:,}, epoch {report['epoch']:,}"
    heading = f"<b>{_text(report['scenario'])}</b>: {_text(timeline.learner.description)}, {where}."
    if len(classes := report["classes"] or []) == 2:
        heading += f" The positive class is {_text(classes[1])}."
    if report["threshold"] is not None:
        heading += f" The threshold is {report['threshold']:g}."
    findings = [f"Finding ({each['kind']}): {each['message']}" for each in report["findings"]]
    parts = [f"<p>{heading}</p>", _splits(report), _headline(report), _curve(run)]
    parts += [_classes(report), _list([report["diverged"], *findings]), _list(report["notes"])]
    # The two classes stop a notebook from reading a pair of $ signs in users' text as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _text(text: str) -> str:
    return escape(printable(text))


def _list(items: Iterable[str | None]) -> str:
    listed = "".join(f"<li>{_text(item)}</li>" for item in items if item)
    return listed and f"<ul>{listed}</ul>"


def _table(corner: str, names: list[str], rows: dict[str, Report]) -> str:
    """A line for each of `rows`, with its count and those of its metrics that are named."""
    lines = ["".join(f"<th>{spoken(name)}</th>" for name in [corner, "rows", *names])]
    for title, found in rows.items():
        cells = [f"{found['rows']:,}", *(show_metric(name, found.get(name)) for name in names)]
        lines.append(
            f"<th>{_text(short_name(title))}</th>" + "".join(f"<td>{cell}</td>" for cell in cells)
        )
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def _splits(report: Report) -> str:
    names = [name for name in report["train"] if name != "rows"]
    return _table("", names, {name: report[name] for name in (*SPLITS, "baseline") if report[name]})


def _headline(report: Report) -> str:
    headline = report["headline"]
    if not headline or headline["low"] is None:
        return ""
    name = headline["metric"]
    value, low, high = (show_metric(name, headline[key], 3) for key in ("value", "low", "high"))
    said = f"{headline['split'].capitalize()} {spoken(name)} is <b>{value}</b>"
    return f"<p>{said} (95% interval {low} to {high}).</p>"


def _classes(report: Report) -> str:
    present, rest = [each for each in report["per_class"] or [] if each["rows"]], ""
    if not present:
        return ""
    if len(present) > MOST_CLASSES:
        rest = f"<p>Of {len(present):,} classes, these have the lowest recall.</p>"
        present = sorted(present, key=lambda each: each["recall"])[:MOST_CLASSES]
    corner, rows = f"{report['headline']['split']}, by class", {e["class"]: e for e in present}
    return _table(corner, ["precision", "recall", "f1"], rows) + rest


def _curve(run: Run) -> str:
    """The loss as far as the run has come, with a line at the cursor. Empty before it has begun."""
    timeline = run.timeline
    metric = "loss" if timeline.learner.loss_name else timeline.learner.monitor
    curves: dict[str, list[tuple[int, float]]] = {}
    for step, record in sorted(timeline.history.records.items()):
        for split, found in record.items():
            if math.isfinite(value := found.get(metric, math.nan)):
                curves.setdefault(split, []).append((step, value))
    points = [point for curve in curves.values() for point in curve]
    end = max((step for step, _ in points), default=0)
    if not end:
        return ""
    end = max(end, timeline.step)
    low, high = min(value for _, value in points), max(value for _, value in points)
    # A loss that falls by a large factor would look flat for most of a plain axis.
    is_log = low > 0 and high > 20 * low
    scale = math.log if is_log else float
    floor, right = HEIGHT - BOTTOM, WIDTH - 8

    def x(step: int) -> float:
        return round(LEFT + (right - LEFT) * step / end, 1)

    def y(value: float) -> float:
        share = (scale(value) - scale(low)) / (scale(high) - scale(low) or 1)
        return round(floor - (floor - TOP) * share, 1)

    title = f"{metric}, log scale" if is_log else metric
    parts = [
        f'<path d="M{LEFT} {TOP}V{floor}H{right}" fill="none" stroke="gray"/>',
        f'<path d="M{x(timeline.step)} {TOP}V{floor}" stroke="gray" stroke-dasharray="2 2"/>',
        _label(LEFT, 14, title),
        *(_label(LEFT - 6, y(value) + 4, brief(value, 3), "end") for value in (low, high)),
        _label(LEFT, HEIGHT - 6, "0"),
        _label(right, HEIGHT - 6, f"step {end:,}", "end"),
    ]
    if timeline.step < end:
        # The label goes on the side of the line that has the more room.
        shift, anchor = (4, "start") if 2 * timeline.step < end else (-4, "end")
        parts.append(_label(x(timeline.step) + shift, TOP + 10, f"step {timeline.step:,}", anchor))
    for index, (split, curve) in enumerate(curves.items()):
        line, left = " ".join(f"{x(step)},{y(value)}" for step, value in curve), 320 + 80 * index
        parts += [
            f'<polyline points="{line}" fill="none" stroke-width="2" {PENS[split]}/>',
            f'<path d="M{left} 10h18" stroke-width="2" {PENS[split]}/>',
            _label(left + 24, 14, split),
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
        f'font-size="12" role="img" aria-label="{title} by step">{"".join(parts)}</svg>'
    )


def _label(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="currentColor">{text}</text>'
