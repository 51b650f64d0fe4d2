"""What the user is looking at. Commands change it, so a script can point at anything a key can."""

from dataclasses import dataclass, field
from typing import NamedTuple


class ChosenWeight(NamedTuple):
    """Its name is kept to tell whether the index means the same weight in another run's model."""

    position: int  # its index in the flat vector; a tuple cannot have a field called `index`
    name: str


@dataclass(frozen=True)
class Display:
    view: str = "overview"
    panes: tuple[str, ...] = ()  # chosen one by one, in place of the view's own
    sides: dict[str, str] = field(default_factory=dict)  # the pane in each view's swappable slot
    focus: str = ""
    zoom: bool = False
    room: int = 0  # 0, 1 or 2: a larger terminal gets more panes
    speed: int | None = None  # updates a second; 0 is full speed, and None suits the run's length
    playing: bool = False  # While playing, panes leave out what is slow and could not be read.

    example: int | None = None  # If None, the selection follows the batch.
    tried: str | None = None  # typed input, which stands in for the example
    sort: str = "row"
    descending: bool = False
    filter: str = ""
    weight: ChosenWeight | None = None
    influenced: int | str | None = None  # the example or the typed input given to `influence`
    unit: int | None = None  # the unit that the graph view spells out; None lets it choose
    asked: str = ""  # the node whose gradient the drill asks for; the graph view gives no clue
    token: int | None = None  # the position in a text that the graph view shows; None is the middle
    window: tuple[int, int] | None = None  # where a filter is on its map; None is its best match
    head: int = 0  # the head of attention that is shown, counted through all the layers
    template: int = 0
    search: str = ""  # the text that the features pane searches names for
    compare: int | None = None  # the run that the one in use is compared with
    column: str = ""  # the one whose dependence is shown
    curve: str = ""  # the metric that `toggle accuracy` shows, if not the headline
    prompt: str = ""  # what a language model's samples start with
    temperature: float = 1.0
    silent: tuple[int, ...] = ()  # the heads that the panes about tokens leave out
    word: int | None = None  # the token that the map of the embeddings points at
    plot: tuple[str, ...] = ()
    contour: tuple[ChosenWeight, ...] = ()

    log: bool = False
    accuracy: bool = False
    steps: bool = False  # whether runs with unlike batches are compared by step, not by examples
    gradients: bool = False
    digits: bool = False  # whether the graph view writes six decimals, not three or four digits
    table: bool = False  # whether it lists the nodes of a graph that is small enough to draw
    terms: bool = False  # whether `why` shows value × weight in place of columns and contrasts
    raw: bool | None = None  # whether `influence` shows raw pushes, not net; None suits the data

    def shows_raw(self, is_sparse: bool) -> bool:
        """Net pushes bring out a rare word. On a table, raw ones better foretell a drop."""
        return not is_sparse if self.raw is None else self.raw
