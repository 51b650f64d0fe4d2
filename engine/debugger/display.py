"""What the user is looking at. Commands change it, so a script can point at anything a key can."""

from dataclasses import dataclass, field
from typing import NamedTuple


class ChosenWeight(NamedTuple):
    """The name shows whether the index means the same weight in another run's model."""

    position: int
    name: str


@dataclass(frozen=True)
class Display:
    view: str = "overview"
    panes: tuple[str, ...] = ()  # chosen one by one, in place of the view's own
    sides: dict[str, str] = field(default_factory=dict)  # the pane in each view's swappable place
    focus: str = ""
    zoom: bool = False
    room: int = 0  # 0, 1 or 2: a larger terminal gets more panes
    speed: int | None = None  # updates a second; 0 is full speed, and None suits the run's length
    playing: bool = False  # so panes can leave out what is slow and could not be read anyway

    example: int | None = None  # None follows the batch
    tried: str | None = None  # typed input, which stands in for the example
    sort: str = "row"
    descending: bool = False
    filter: str = ""
    weight: ChosenWeight | None = None
    unit: int | None = None  # the one that the graph view spells out; None picks a telling one
    token: int = 0  # the place in a sequence that the graph view shows
    template: int = 0
    search: str = ""  # among the features
    compare: int | None = None  # the run that the one in use is compared with
    plot: tuple[str, ...] = ()
    contour: tuple[ChosenWeight, ...] = ()

    log: bool = False
    accuracy: bool = False
    gradients: bool = False
