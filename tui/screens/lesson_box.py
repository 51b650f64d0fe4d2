"""The box under the panes: a lesson's narration, its question or goals, and their keys."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..drawing.border import Keys, bordered
from ..drawing.lines import Line, Lines, indent, packed, seg, wrap
from ..terminal.palette import Palette

if TYPE_CHECKING:
    from ...engine.debugger.lessons.card import Card, GoalLine, Narration

STARTS_A_NUMBER = tuple("0123456789-+.")
CARD_KEYS = (*STARTS_A_NUMBER, "h", "enter")  # all that an open question may take over
GROWTH = 2  # rows that the box may take from the panes, for a hint or a reason


def card_command(card: Card | None, key: str) -> str | None:
    """What a key does while a question is open, or None if it does as it always does."""
    if not card or card.done:
        return None
    if key == "h" and card.has_hints:
        return "hint"
    if card.kind == "choice" and key in list("123456789"):
        # A digit that is no choice gets told so. It would otherwise take the stop's panes away.
        is_choice = int(key) <= len(card.choices)
        return f"answer {card.choices[int(key) - 1]}" if is_choice else f"answer #{key}"
    if card.kind == "number" and key in STARTS_A_NUMBER:
        return f":answer {key}"
    return ":answer " if card.kind == "word" and key == "enter" else None


def lesson_box(
    narration: Narration, width: int, most: int, palette: Palette, typed: Line | None = None
) -> Lines:
    """`typed` is the answer that is being typed, if one is."""
    lines = wrap(narration.text, width - 4, palette.text, palette.key) if narration.text else []
    if card := narration.card:
        most += GROWTH
        below = _card_lines(card, width - 4, most, palette, typed)
        lines = lines[: max(most - len(below), 0)] + below
    keys = _keys(narration) if typed is None else [("enter", "check it"), ("esc", "cancel")]
    position = [seg(f"{narration.stop}/{narration.stops}", palette.dim)] if narration.stop else []
    height = min(max(len(lines), 3), most) + 2  # a steady height keeps the panes still
    body = indent(lines)
    return bordered(body, width, height, palette, narration.title, corner=position, keys=keys)


def _keys(narration: Narration) -> Keys:
    if narration.keys:
        return list(narration.keys)
    card, keys = narration.card, []
    is_open = card is not None and not card.done
    if card and is_open and card.has_hints:
        keys.append(("h", "hint"))
    if not narration.stops:  # an exercise with no script
        return keys
    if narration.stop == narration.stops:
        keys.append(("ctrl+o", "more lessons"))
    else:
        keys.append(("]", "skip" if is_open else "next" if narration.stop else "start"))
    if narration.strayed:
        keys.append(("[", "return to this stop"))
    elif narration.stop > 1:
        keys.append(("[", "back"))
    return keys


def _card_lines(card: Card, width: int, most: int, palette: Palette, typed: Line | None) -> Lines:
    ask = f"Goal: {card.ask}" if card.kind == "goal" and card.ask else card.ask
    lines = wrap(ask, width, palette.title, palette.key) if ask else []
    note: Lines = []
    if card.note:
        mark, ink = {
            "right": ("✓ ", palette.good),
            "wrong": ("✗ ", palette.bad),
            "hint": ("", palette.warning),
        }[card.note.tone]
        note = wrap(mark + card.note.text, width, ink, palette.key)
    if card.kind == "goal":
        if card.refusal:
            note = wrap(f"✗ {card.refusal}", width, palette.bad, palette.key) + note
        room = max(most - len(lines) - len(note), 1)
        lines += _goal_lines(card, width, room, palette)
    elif not card.done:
        lines += _reply_lines(card, width, palette, typed)
    return lines + note


def _reply_lines(card: Card, width: int, palette: Palette, typed: Line | None) -> Lines:
    if card.kind == "choice":
        parts = [
            [seg(f" {number} ", palette.badge), seg(f" {text}", palette.text)]
            for number, text in enumerate(card.choices, 1)
        ]
        return packed([[seg("Press", palette.dim)], *parts], "  ", width)
    how = "type a number, then press enter" if card.kind == "number" else "press enter to type it"
    return [[seg("Your answer: ", palette.key), *(typed or [seg(how, palette.dim)])]]


def _goal_lines(card: Card, width: int, room: int, palette: Palette) -> Lines:
    goals, counts = card.goals, not card.refusal

    def part(goal: GoalLine) -> Line:
        if goal.met and counts:
            return [seg(goal.said(), palette.good)]
        now = f" (now {goal.now})" if goal.now else ""
        return [seg(goal.said(counts), palette.text), seg(now, palette.dim)]

    lines = packed([part(goal) for goal in goals], "  ", width)
    if len(lines) <= room:
        return lines
    # With too many to show, those that still need work come first.
    lines = packed([part(goal) for goal in sorted(goals, key=lambda goal: goal.met)], "  ", width)
    count = f"… {counts * sum(goal.met for goal in goals)} of {len(goals)} goals are met"
    return [*lines[: room - 1], [seg(count, palette.dim)]]
