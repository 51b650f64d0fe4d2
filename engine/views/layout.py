"""Which panes a model has, and which of them each view shows."""

from collections.abc import Sequence

from ..debugger.debugger import Debugger

VIEWS = ("overview", "graph", "weights", "examples", "features", "runs", "playground")
# A layout may hold slots as well as panes. SIDE gets the pane that the user has swapped in from
# SIDES, SPARE gets the next best of those, and LAST gets `units` or `network` if either is left.
SIDE, SPARE, LAST = "side", "spare", "last"
# Each view has three layouts, for a small, a medium and a large terminal. Each is rows of panes.
LAYOUTS: dict[str, Sequence[Sequence[Sequence[str]]]] = {
    "overview": (
        [["loss", SIDE], ["weights", "examples"]],
        [["loss", SIDE], ["weights", "examples"]],
        [["loss", SIDE, SPARE], ["weights", LAST, "examples"]],
    ),
    "graph": ([[SIDE]], [["graph"], [SIDE, "weights"]], [["graph"], [SIDE, "weights", "loss"]]),
    "weights": (
        [["weights", SIDE]],
        [["weights", "blame"], [SIDE, SPARE]],
        [["weights", "blame"], [SIDE, SPARE]],
    ),
    "examples": (
        [["examples"], ["why", SIDE]],
        [["examples"], ["why", SIDE]],
        [["examples"], ["why", SIDE, SPARE]],
    ),
    "features": (
        [["templates", "features"], ["stages", "maps"]],
        [["templates", "features"], ["stages"], ["maps"]],
        [["templates", "features"], ["stages"], ["maps"]],
    ),
    "runs": ([["runs"], ["curves", "changes"]],) * 3,
    "playground": ([["playground", "points"]],) * 3,
}
# After a search, the runs view shows its candidates too. A small terminal has room for them only
# in place of the last row, and so only until there is a second run to compare with.
SEARCHED = [["runs"], ["candidates"], ["curves", "changes"]]
# These show what an encoder's layers do.
_INSIDE = ("attention", "filters", "sliding", "phrases", "words", "memory", "embeddings")
_WRITING = ("samples", "probabilities", "tokens")  # Only a language model has these.
# These draw one kind of data as the thing that it is about.
_PICTURES = ("gate", "road", "conversation", "patterns")
_JUDGING = ("confused", "confusion", "fit", "residuals", "roc", "calibration")
SIDES = {
    "overview": (
        *_PICTURES, "boundary", "chat", *_WRITING, "why", *_INSIDE, "units", "network",
        "contour", "plot", "confusion", "space", "family",
    ),
    "graph": ("graph", "network", *_INSIDE, "plot", "why", "contour"),
    "weights": (
        "blame", *_INSIDE, "units", "contour", "layers", "network", "why", "bowl", "loss",
    ),
    "examples": (
        "chat", "tokens", "probabilities", *_JUDGING, "attention", "importance", "dependence",
        "boundary", "loss",
    ),
}  # fmt: skip
WIDE = ("suspects", "slices")  # Named first among chosen panes, these get a row to themselves.
# A contour map of two weights is slow, and says little of a larger model, so there it comes last.
FEW_WEIGHTS = 40
# The view to switch to for a pane, when the view in use has no slot for it.
HOMES = {
    "graph": "graph", "blame": "weights", "why": "examples", "examples": "examples",
    **dict.fromkeys(_JUDGING, "examples"), "templates": "features", "features": "features",
    "stages": "features", "maps": "features",
    "runs": "runs", "curves": "runs", "changes": "runs",
    "importance": "examples", "dependence": "examples",
    "playground": "playground", "points": "playground",
    "influence": "examples", "candidates": "runs", "layers": "weights", "bowl": "weights",
}  # fmt: skip


def panes(debugger: Debugger) -> list[str]:
    """The panes that have something to show for this model."""
    # This is imported late, so that the UI's process loads only the panes that it draws.
    from .catalog import PANES

    learner = debugger.learner
    return debugger.cached(
        "panes", learner, lambda: [name for name, pane in PANES.items() if pane.applies(learner)]
    )


def views(debugger: Debugger) -> list[str]:
    return [name for name in VIEWS if name == "overview" or name in panes(debugger)]


def view(debugger: Debugger) -> str:
    return debugger.display.view if debugger.display.view in views(debugger) else "overview"


def side_choices(debugger: Debugger) -> list[str]:
    if _chosen_panes(debugger):
        return []
    name, able = view(debugger), panes(debugger)
    fixed = [pane for row in LAYOUTS[name][debugger.display.room] for pane in row]
    choices = [pane for pane in SIDES.get(name, ()) if pane in able and pane not in fixed]
    # With hidden units, a gate's picture is too busy to open on, so the map comes before it.
    if {"gate", "boundary"} <= set(choices) and len(debugger.parameters.layers) > 1:
        choices.sort(key=lambda pane: pane != "boundary")
    return choices


def side(debugger: Debugger) -> str:
    choices, chosen = side_choices(debugger), debugger.display.sides.get(view(debugger))
    if chosen in choices:
        return chosen
    return _first_choice(debugger, choices)


def _first_choice(debugger: Debugger, choices: list[str]) -> str:
    if debugger.learner.size > FEW_WEIGHTS:
        choices = sorted(choices, key=lambda pane: pane in ("contour", "bowl", "plot"))
    if not debugger.dataset.task.has_examples:  # A [graph] has no named loss for `plot` to draw.
        choices = sorted(choices, key=lambda pane: pane == "plot")
    # Patterns that only help another template say less than the whole of `why` does.
    if "patterns" in choices and debugger.dataset.pipeline.blocks[0][0].kind != "patterns":
        choices = sorted(choices, key=lambda pane: pane == "patterns")
    return choices[0] if choices else ""


def rows(debugger: Debugger) -> list[list[str]]:
    """The view's rows of panes, as they are when none is zoomed."""
    if chosen := _chosen_panes(debugger):
        top = 1 if chosen[0] in WIDE else 2
        return [chosen[:top], chosen[top:]] if len(chosen) > top else [chosen]
    able, here = panes(debugger), side(debugger)
    spare = _first_choice(debugger, [pane for pane in side_choices(debugger) if pane != here])
    if spare == "plot" and not debugger.dataset.task.has_examples:
        spare = ""
    inside = [pane for pane in ("units", "network") if pane in able and pane not in (here, spare)]
    slots = {SIDE: here, SPARE: spare, LAST: inside[0] if inside else ""}
    if "weights" not in able:  # A model with no weights shows its reasons there instead.
        slots["weights"] = "why"
    if len(debugger.runs) == 1:  # With nothing to compare, the curves get the room.
        slots["changes"] = ""
    layout = LAYOUTS[view(debugger)][debugger.display.room]
    has_room = debugger.display.room or len(debugger.runs) == 1
    if view(debugger) == "runs" and debugger.candidates and has_room:
        layout = SEARCHED if debugger.display.room else SEARCHED[:-1]
    shown: list[list[str]] = []
    for row in layout:
        earlier = [pane for names in shown for pane in names]
        names = dict.fromkeys(slots.get(pane, pane) for pane in row)
        shown.append([pane for pane in names if pane in able and pane not in earlier])
    return [row for row in shown if row]


def visible(debugger: Debugger) -> list[str]:
    return [pane for row in rows(debugger) for pane in row]


def focused(debugger: Debugger) -> str:
    shown = visible(debugger)
    # The road comes first, so that the arrow keys move its cars from the start.
    likely = (
        debugger.display.focus,
        *(("road", "examples") if view(debugger) == "overview" else ()),
    )
    return next((pane for pane in likely if pane in shown), shown[0])


def reveal(debugger: Debugger, pane: str) -> None:
    """Bring a pane onto the screen, with the least change, and give it the focus."""
    if pane not in visible(debugger):
        if pane not in side_choices(debugger):
            debugger.show(view=HOMES.get(pane, "overview"), panes=())
        if pane not in visible(debugger):
            swap_in(debugger, pane)
    if debugger.display.zoom and pane != focused(debugger):
        debugger.show(zoom=False)
    debugger.show(focus=pane)


def swap_in(debugger: Debugger, pane: str) -> None:
    if pane in side_choices(debugger):
        debugger.show(sides=debugger.display.sides | {view(debugger): pane})
    elif pane not in visible(debugger):
        debugger.show(panes=(pane,))
    debugger.show(focus=pane)


def _chosen_panes(debugger: Debugger) -> list[str]:
    return [pane for pane in debugger.display.panes if pane in panes(debugger)]
