"""The keys that work everywhere in the trainer. The footer and the help list them."""

from typing import NamedTuple


class Key(NamedTuple):
    key: str
    command: str  # one that starts with ":" opens the prompt with the rest typed in
    does: str


GROUPS = {
    "Train": [
        Key("space", "play", "play or pause"),
        Key("+", "speed faster", "faster"),
        Key("-", "speed slower", "slower"),
        Key("n", "next", "one update"),
        Key("N", "back", "one update back"),
        Key("s", "step", "step into the update"),
        Key("S", "reverse-step", "one node back"),
        Key("e", "epoch", "one epoch"),
        Key("E", "reverse-epoch", "one epoch back"),
        Key("c", "continue", "run to a breakpoint"),
        Key("C", "reverse-continue", "run backward"),
        Key("g", ":goto ", "go to any step"),
        Key("B", "goto best", "go to the best epoch"),
        Key("b", ":break ", "set a breakpoint"),
    ],
    "Look": [
        Key("1", "view overview", "overview"),
        Key("2", "view graph", "graph"),
        Key("3", "view weights", "weights"),
        Key("4", "view examples", "examples"),
        Key("5", "view features", "features"),
        Key("6", "view runs", "runs"),
        Key("7", "view playground", "playground"),
        Key("tab", "focus next", "next pane"),
        Key("shift+tab", "focus previous", "previous pane"),
        Key("z", "zoom", "zoom the pane"),
        Key("v", "show next", "swap in another pane"),
        Key("l", "toggle log", "log axis"),
        Key("a", "toggle accuracy", "accuracy in place of loss"),
        Key("d", "toggle gradients", "gradients in place of weights"),
        Key("T", "theme", "dark or light"),
    ],
    "Ask and change": [
        Key("t", ":try ", "try your own input"),
        Key("p", ":print ", "print a value"),
        Key("m", "settings", "model settings"),
        Key(":", ":", "type a command"),
        Key("ctrl+p", "", "search the commands"),
    ],
    "Files and lessons": [
        Key("]", "stop next", "next stop of a lesson"),
        Key("[", "stop previous", "previous stop"),
        Key("w", ":save ", "save the run"),
        Key("ctrl+o", "open", "open another scenario"),
        Key("?", "help", "help"),
        Key("q", "quit", "quit; the run is saved"),
    ],
}
KEYS = {key.key: key for group in GROUPS.values() for key in group}
# A pane that is lit may take these for its own use.
YIELDING = ("+", "-")

# The footer's hints, in order. When they do not all fit, those with the highest number go first.
FOOTER = [
    ("space", "play", 0), ("n", "next", 1), ("N", "back", 1), ("s", "step in", 2),
    ("c", "continue", 3), ("e", "epoch", 7), ("+ -", "speed", 5), ("b", "break", 6),
    ("t", "try", 4), ("m", "settings", 4), ("w", "save", 7), (":", "command", 2),
    ("?", "help", 0), ("q", "quit", 0),
]  # fmt: skip

FAR = 10**9  # rows: further than any list goes


def distance_of(key: str, page: int) -> int | None:
    """How many rows down a key moves in any list, or None if it is not a key that moves."""
    moves = {"up": -1, "down": 1, "pageup": -page, "pagedown": page, "home": -FAR, "end": FAR}
    return moves.get(key)
