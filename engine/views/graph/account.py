"""What is said below the graph about one substep."""

from dataclasses import dataclass, field

from ...debugger.explain.stepping.arithmetic import Nudge
from ...debugger.explain.stepping.numerals import Numerals
from .strips import Strip

HIDDEN = "That token is masked, so it gets no attention and passes back no gradient."


@dataclass(frozen=True)
class Update:
    name: str
    old: float
    gradient: float
    direction: float  # what the optimizer makes of the gradient
    new: float


@dataclass(frozen=True)
class Updates:
    rate: float
    plain: bool  # whether the direction is simply the gradient
    weights: list[Update]

    def numerals(self, usual: Numerals) -> Numerals:
        """With more digits, if the usual ones would hide even the largest change."""
        most = max(self.weights, key=lambda weight: abs(weight.new - weight.old))
        is_hidden = 0 < abs(most.new - most.old) < max(abs(most.old) / 100, 1e-3)
        return Numerals(more_digits=True) if is_hidden else usual


@dataclass(frozen=True)
class Account:
    formulas: list[str] = field(default_factory=list)
    remark: str = ""
    nudge: Nudge | None = None
    features: list[tuple[str, float]] = field(default_factory=list)
    updates: Updates | None = None
    strip: Strip | None = None


def effect(cause: str, outcome: str, slope: float, check: Nudge | None, numerals: Numerals) -> str:
    """What the slope means. If a nudge has shown it to be wrong, it is not given as a fact."""
    if check and check.verdict == "differs":
        return f"The rules give {numerals.figure(slope)}, but nudging {cause} does not agree."
    if not slope:
        return f"Raising {cause} by ε leaves {outcome} as it is."
    size = "" if abs(slope) == 1 else f"{numerals.figure(abs(slope))} "
    return f"Raising {cause} by ε {'raises' if slope > 0 else 'lowers'} {outcome} by {size}ε."
