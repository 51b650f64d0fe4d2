"""The lines above and below the panes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.segment import Segment

from ..drawing.border import key_hints
from ..drawing.lines import (
    Line,
    Lines,
    abridged,
    apart,
    cell,
    fit,
    indent,
    joined,
    length,
    merged,
    seg,
    wrap,
)
from ..drawing.text import printable
from ..keys import FOOTER, KEYS
from ..terminal.palette import Palette
from ..worker.messages import Searching, Snapshot

if TYPE_CHECKING:
    from ...engine.views.status import Status

_VIEW_KEYS = {key.command.removeprefix("view "): key.key for key in KEYS.values()}


def state_word(snapshot: Snapshot) -> str:
    status = snapshot.status
    if snapshot.running or snapshot.seeking is not None:
        return "running"
    if status.diverged:
        return "diverged"
    return "done" if status.step >= status.end else "paused"


def trains(snapshot: Snapshot) -> bool:
    """The drill trains nothing, and nor does a puzzle whose weights are set by hand."""
    return not snapshot.narration or snapshot.narration.trains


def top_line(snapshot: Snapshot, width: int, palette: Palette) -> Line:
    status, word = snapshot.status, state_word(snapshot)
    inks = {"running": palette.good, "diverged": palette.bad, "done": palette.accent}
    # A lesson keeps its own name through all the scenes that it loads.
    title = status.first_name if snapshot.narration else status.name
    name = cell(f" {title} ", min(len(title) + 2, 24), palette.badge)
    if not trains(snapshot):
        return fit([name, seg(f" {status.model}", palette.text)], width)
    state = cell(f"{word} ", 10, inks.get(word, palette.warning), "right")
    # Room is kept for the last step, so that nothing comes and goes as the numbers grow.
    alert = _alert(status, palette)
    room = width - length([name, *alert, state]) - len(f"   step {status.end}")
    epoch_room = len(f"  epoch {status.epochs}/{status.epochs}")
    facts, has_epoch = _facts(status, room - epoch_room), width >= (100 if alert else 70)
    # Among several runs, the model is what tells them apart, so the epoch gives way to it.
    if status.runs > 1 and status.model not in facts and status.model in _facts(status, room):
        has_epoch = False
    right = [seg(f"  step {status.step}", palette.title)]
    if has_epoch:
        right.append(seg(f"  epoch {status.epoch}/{status.epochs}", palette.dim))
    else:
        facts = _facts(status, room)
    return apart([name, seg(" " + "  ".join(facts), palette.text)], [*alert, *right, state], width)


def _alert(status: Status, palette: Palette) -> Line:
    """The gravest finding, and how many more there are."""
    if not status.findings:
        return []
    first, *others = status.findings
    return [seg(f"  ! {first}{f' +{len(others)}' * bool(others)}", palette.warning)]


def _facts(status: Status, room: int) -> list[str]:
    facts = [status.model, *status.training]
    if status.runs > 1:
        facts.insert(0, f"run {status.run}/{status.runs}")
    # Room is kept for a long number, so that the word does not come and go as a schedule runs.
    longest = [f"learning {fact:<12}" if fact.startswith("rate ") else fact for fact in facts]
    if len("  ".join(longest)) <= room:
        return [f"learning {fact}" if fact.startswith("rate ") else fact for fact in facts]
    # The learning rate is the one most often edited, so it is the last to give way.
    while len("  ".join(facts)) > room and len(facts) > 1:
        spare = [fact for fact in facts[1:] if not fact.startswith("rate")]
        facts.remove((spare or facts)[-1])
    return facts


def timeline_label(snapshot: Snapshot, width: int) -> str:
    status = snapshot.status
    parts = [f"{status.step:>{len(str(status.end))}}/{status.end}"]
    if snapshot.seeking is not None:
        parts.append(f"working {snapshot.seeking:4.0%}")
    else:
        parts.append(f"{status.speed}/s" if status.speed else "full speed")
    if status.breakpoints:
        parts.append(f"◆{status.breakpoints}")
    if files := snapshot.files:  # they are named here, since this line is always in sight
        more = f" +{len(files) - 1}" * (len(files) > 1)
        parts.append(f"reads {abridged(printable(files[-1]), width // 4)}{more}")
    return f" {'  '.join(parts)} "


def timeline(snapshot: Snapshot, width: int, palette: Palette) -> Line:
    """A line that is heavy up to the cursor, light as far as the run has been, and then dotted."""
    status, label = snapshot.status, timeline_label(snapshot, width)
    size = max(width - cell_len(label) - 1, 2)

    def column(step: int) -> int:
        return min(size - 1, round(step * (size - 1) / max(status.end, 1)))

    here, seen = column(status.step), column(status.frontier)
    cells = [("━", palette.accent)] * here + [("─", palette.dim)] * (seen + 1 - here)
    cells += [("┄", palette.line)] * (size - len(cells))
    marks = [(status.best, "★", palette.good)] if status.best and not snapshot.running else []
    marks += [(step, "▲", palette.warning) for step in status.edits]
    marks += [(step, "◆", palette.bad) for step in status.hits]
    for step, glyph, style in [*marks, (status.step, "●", palette.key)]:
        cells[column(step)] = glyph, style
    return [Segment(" "), *merged(cells), seg(label, palette.dim)]


def search_line(searching: Searching, width: int, palette: Palette) -> Line:
    """It takes the timeline's place until there is a model to train."""
    said = f" Choosing a model: {searching.tried} of {searching.candidates} tried "
    keys = [("6", "watch"), ("esc", "skip")]
    waits = [seg(f" {searching.waiting} waits ", palette.warning)] if searching.waiting else []
    after = [*waits, Segment(" "), *key_hints(keys, palette, width // 3), Segment(" ")]
    size = max(width - len(said) - length(after), 0)
    done = size * searching.tried // searching.candidates
    line = [seg("━" * done, palette.accent), seg("┄" * (size - done), palette.line)]
    return [seg(said, palette.text), *line, *after]


def _view_tabs(status: Status, palette: Palette, width: int) -> Line:
    """If the names do not all fit, only the view in use keeps its name."""
    named = sum(len(f" 1 {name} ") for name in status.views) <= width
    parts = [
        [seg(f" {_VIEW_KEYS[name]} {name} ", palette.badge)]
        if name == status.view
        else [seg(f" {_VIEW_KEYS[name]}", palette.key), seg(f" {name} " * named, palette.dim)]
        for name in status.views
    ]
    return joined(parts, "", width)


def tabs(status: Status, palette: Palette, width: int) -> Line:
    line = _view_tabs(status, palette, width)
    room = width - length(line) - 1
    more = key_hints([("tab", "pane"), ("z", "zoom")], palette, room)
    return apart(line, [*more, Segment(" ")], width) if length(more) < room else line


def footer(running: bool, width: int, palette: Palette, taken: Sequence[str] = ()) -> Line:
    """It leaves out the keys that a pane has `taken`."""
    hints = [(k, "pause" if k == "space" and running else does, rank) for k, does, rank in FOOTER]
    hints = [hint for hint in hints if hint[0].split()[0] not in taken]
    while sum(len(key) + len(does) + 3 for key, does, _ in hints) > width + 1 and len(hints) > 1:
        hints.remove(max(reversed(hints), key=lambda hint: hint[2]))
    return [Segment(" "), *key_hints([hint[:2] for hint in hints], palette, width - 1)]


def notice(message: str, tone: str, width: int, most: int, palette: Palette) -> Lines:
    style = {"error": palette.bad, "hint": palette.dim}.get(tone, palette.text)
    lines = wrap(message[:4000], width - 2, style, palette.key) if message else []
    if len(lines) > most:
        lines[most - 1] = fit([*lines[most - 1], Segment(" " * width)], width - 2)
    return indent(lines[:most])
