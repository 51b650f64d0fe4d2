"""The lines above and below the panes."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

from rich.segment import Segment

from ..terminal.palette import Palette
from ..worker.messages import Narration, Snapshot
from .frame import framed
from .lines import Line, Lines, apart, cell, joined, length, seg, wrap

if TYPE_CHECKING:
    from ...engine.debugger.views.status import Status

VIEW_KEYS = {
    "overview": "1",
    "graph": "2",
    "weights": "3",
    "examples": "4",
    "features": "5",
    "runs": "6",
}


def state_word(snapshot: Snapshot) -> str:
    status = snapshot.status
    if snapshot.running or snapshot.seeking is not None:
        return "running"
    return "diverged" if status.diverged else "done" if status.step >= status.end else "paused"


def top_line(snapshot: Snapshot, width: int, palette: Palette) -> Line:
    status, word = snapshot.status, state_word(snapshot)
    inks = {"running": palette.good, "diverged": palette.bad, "done": palette.accent}
    right = [seg(f"  step {status.step}", palette.title)]
    if width >= 70:
        right.append(seg(f"  epoch {status.epoch}/{status.epochs}", palette.dim))
    right.append(cell(f"{word} ", 10, inks.get(word, palette.warning), "right"))
    name = cell(f" {status.name} ", min(len(status.name) + 2, 24), palette.badge)
    facts = [f"run {status.run}/{status.runs}"] * (status.runs > 1) + [
        status.model,
        *status.training,
    ]
    # The rate is the one most often edited, so it is the last to give way.
    room = width - length(right) - length([name]) - 1
    while len("  ".join(facts)) > room and len(facts) > 1:
        facts.remove(
            next((fact for fact in reversed(facts[1:]) if not fact.startswith("rate")), facts[-1])
        )
    return apart([name, seg(" " + "  ".join(facts), palette.text)], right, width)


def timeline_label(snapshot: Snapshot) -> str:
    status = snapshot.status
    label = f"{status.step:>{len(str(status.end))}}/{status.end}"
    if snapshot.seeking is not None:
        return f" {label}  working {snapshot.seeking:4.0%} "
    pace = f"{status.speed}/s" if status.speed else "full speed"
    return f" {label}  {pace}" + f"  ◆{status.breakpoints}" * bool(status.breakpoints) + " "


def timeline(snapshot: Snapshot, width: int, palette: Palette) -> Line:
    """Heavy up to the cursor, light as far as the run has been, and dotted beyond."""
    status, label = snapshot.status, timeline_label(snapshot)
    size = max(width - len(label) - 1, 2)

    def column(step: int) -> int:
        return min(size - 1, round(step * (size - 1) / max(status.end, 1)))

    here, seen = column(status.step), column(status.frontier)
    cells = [("━", palette.accent)] * here + [("─", palette.dim)] * (seen + 1 - here)
    cells += [("┄", palette.line)] * (size - len(cells))
    marks = [(status.best, "★", palette.good)] if status.best else []
    marks += [(step, "▲", palette.warning) for step in status.edits]
    marks += [(step, "◆", palette.bad) for step in status.hits]
    for step, glyph, style in [*marks, (status.step, "●", palette.key)]:
        cells[column(step)] = glyph, style
    runs = [Segment(glyph * len(list(same)), style) for (glyph, style), same in groupby(cells)]
    return [Segment(" "), *runs, seg(label, palette.dim)]


def tabs(status: Status, palette: Palette, width: int) -> Line:
    parts = [
        [seg(f" {VIEW_KEYS[name]} {name} ", palette.badge)]
        if name == status.view
        else [seg(f" {VIEW_KEYS[name]}", palette.key), seg(f" {name} ", palette.dim)]
        for name in status.views
    ]
    line = joined(parts, "", width)
    more = [seg("tab", palette.key), seg(" pane ", palette.dim)]
    if length(line) + 20 <= width:
        more += [seg(" z", palette.key), seg(" zoom ", palette.dim)]
    return apart(line, more, width) if length(line) + length(more) < width else line


def narration_box(narration: Narration, width: int, most: int, palette: Palette) -> Lines:
    body = [
        [Segment(" "), *line] for line in wrap(narration.text, width - 4, palette.text, palette.key)
    ]
    keys = [("]", "next" if narration.stop else "start")] * (narration.stop < narration.stops)
    keys += [("[", "return to this stop" if narration.strayed else "back")] * (
        narration.strayed or narration.stop > 1
    )
    keys += [("ctrl+o", "more lessons")] * (narration.stop == narration.stops)
    place = [seg(f"{narration.stop}/{narration.stops}", palette.dim)] * bool(narration.stop)
    height = min(max(len(body), 3), most) + 2  # a steady height keeps the panes still
    return framed(body, width, height, palette, narration.title, corner=place, keys=keys)
