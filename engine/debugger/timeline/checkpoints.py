"""Copies of the state along a run. They are only a cache: any state can be worked out again."""

from ...models.state import State


class Checkpoints:
    BUDGET = 96 * 2**20  # bytes
    MOST = 2048
    NEAR = 6

    def __init__(self, size: int, spacing: int, quick: int = 0) -> None:
        """`size` is one state's, in bytes. `quick` updates can be replayed with no felt delay."""
        self.spacing, self._quick = spacing, quick
        self._size = max(size, 1)
        self._room = min(self.MOST, self.BUDGET // self._size)
        self._spaced: dict[int, State] = {}
        self._near: dict[int, State] = {}  # just behind the latest seeks, oldest first

    def __len__(self) -> int:
        return len(self._spaced) + len(self._near)

    @property
    def has_room(self) -> bool:
        """Whether any is kept besides that of step 0."""
        return self._room > 1

    def offer(self, state: State) -> None:
        """Keep a copy if its step is on the grid. When room runs out, the spacing doubles."""
        if state.step % self.spacing == 0 and state.step not in self._spaced and self._room:
            self._spaced[state.step] = state.copy()
            # The last spacing that keeps a step back quick is worth twice the memory.
            is_last_quick = self.spacing <= self._quick < 2 * self.spacing
            if not is_last_quick or len(self._spaced) > 2 * self._room:
                self._thin(self._room)

    def keep_near(self, state: State) -> None:
        self._near[state.step] = state.copy()
        while len(self._near) > min(self.NEAR, max(self._room // 2, 1)):
            del self._near[next(iter(self._near))]

    def latest(self, step: int) -> State | None:
        """The latest state at or before a step. The caller must not change it."""
        kept = self._spaced | self._near
        return kept.get(max((known for known in kept if known <= step), default=-1))

    def before(self, step: int) -> "Checkpoints":
        """Those that still hold after an edit at this step."""
        kept = Checkpoints(self._size, self.spacing, self._quick)
        kept._spaced = {known: state for known, state in self._spaced.items() if known < step}
        kept._near = {known: state for known, state in self._near.items() if known < step}
        return kept

    def keep_few(self, steps: int) -> None:
        """For a run that nobody will step through: copy a large state only eight times or so."""
        while self._size > 2**20 and 2 * self.spacing <= min(self._quick, steps / 8):
            self.spacing *= 2

    def shrink(self) -> None:
        """Give up most of the memory, while another run is in use."""
        self._near.clear()
        self._thin(min(self.MOST, self.BUDGET // 16 // self._size))

    def _thin(self, room: int) -> None:
        while len(self._spaced) > max(room, 1):
            self.spacing *= 2
            self._spaced = {s: state for s, state in self._spaced.items() if s % self.spacing == 0}
