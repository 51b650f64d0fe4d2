"""How many bytes the link to the user's terminal can take, and when.

A write never tells: sshd buffers everything, and keys then lag by half a minute. So each packet
ends by asking where the cursor is, and the reply shows that the packet has arrived. Where replies
say nothing (tmux and screen answer by themselves) or never come, a low fixed rate has to do.
"""

import math
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

RATE = 42_000  # bytes a second
# With no replies to go by, the rate is half of 256 kbit/s, since tmux sends more than it is given.
BLIND_RATE = 16_000
BLIND_PACKET = 1_500  # the most bytes in one packet, until the terminal has replied
FIRST_SCREEN = 16_000  # bytes that are free, so that starting does not wait for the budget
RESTED = 8_000  # bytes that are free for a key's response, after half a second of silence
QUEUE = 0.06  # seconds of data that may wait on the link
KEY_TIME = 0.3  # For this long after a key, what is drawn may be its response.
PATIENCE = 3.0  # seconds until a reply counts as lost


class _Question(NamedTuple):
    asked: float
    size: int
    backlog: int
    """The bytes on their way when it was asked, its own included."""


def in_multiplexer(environ: Mapping[str, str]) -> bool:
    term = environ.get("TERM", "")
    return "TMUX" in environ or "STY" in environ or term.startswith(("tmux", "screen"))


def is_local(environ: Mapping[str, str]) -> bool:
    """Whether the terminal is on this machine, where bytes cost nothing.

    That SSH's variable is missing shows little, since sudo and containers drop it. They drop a
    terminal's own variables too. A multiplexer may be attached from anywhere at any time.
    """
    own = "COLORTERM" in environ or "TERM_PROGRAM" in environ
    return own and "SSH_CONNECTION" not in environ and not in_multiplexer(environ)


class Pacer:
    """Times are seconds on any steady clock. Without `budget`, only the replies set the pace."""

    def __init__(self, *, ask: bool, budget: bool = True) -> None:
        self.asks = ask
        """Whether packets should end with a question."""
        self.answered = False
        self.questions: deque[_Question] = deque()
        self._budget = budget
        self._window = 6_000.0  # bytes that may be on their way
        self._round_trip = math.inf
        self._credit = FIRST_SCREEN
        self._paid_at = self._key_at = -math.inf

    def key_pressed(self, now: float) -> None:
        self._key_at = now
        if now > self._paid_at + 0.5:
            self._credit = max(self._credit, RESTED)

    def responding(self, now: float) -> bool:
        return now - self._key_at < KEY_TIME

    def room(self, now: float) -> float:
        """The bytes that may be sent now."""
        if self.questions and now >= self.questions[0].asked + PATIENCE:
            self.questions.clear()
            self.asks = self.answered
        if now < self._budget_opens(now):
            return 0
        if not self.answered:
            return BLIND_PACKET
        # The window goes in halves, so one packet fills the link while the other's reply returns.
        return max(0, min(self._window - self._backlog(), self._window / 2))

    def wait(self, now: float) -> float:
        """The seconds until there is room, unless a reply or a key makes some sooner."""
        opens = self._budget_opens(now)
        if self.answered and self._backlog() >= self._window:
            opens = self.questions[0].asked + PATIENCE
        return max(0.0, opens - now)

    def lag(self, now: float, waiting: float) -> float:
        """The seconds until the link has caught up, with this many bytes still to send."""
        rate = self._rate()
        if self.answered:
            rate = min(rate, self._window / (self._round_trip + QUEUE))
        return max(0.0, self._paid_at - now) + waiting / rate

    def sent(self, now: float, size: int) -> None:
        if self.asks:
            self.questions.append(_Question(now, size, self._backlog() + size))
        free = min(size, self._credit)
        self._credit -= free
        self._paid_at = max(self._paid_at, now) + (size - free) / self._rate()

    def replied(self, now: float) -> None:
        self.asks = True  # Even if the first reply came too late to be timed.
        if not self.questions:
            return
        question = self.questions.popleft()
        took = max(now - question.asked, 1e-4)
        self.answered = True
        self._round_trip = min(self._round_trip, took)
        # What the link carries in a round trip and a little more, at the speed just seen.
        fits = question.backlog / took * (self._round_trip + QUEUE)
        # A small packet on an empty link does not show how fast the link could be.
        if fits > self._window or question.backlog > self._window / 2:
            self._window = min(max(fits, 1_000), 2 * self._window, 64_000)

    def replies_due(self, now: float) -> int:
        """No replies are expected from a terminal that has kept silent for a second."""
        silent = not self.answered and self.questions and now - self.questions[0].asked > 1
        return 0 if silent else len(self.questions)

    def _backlog(self) -> int:
        return sum(question.size for question in self.questions)

    def _rate(self) -> float:
        return math.inf if not self._budget else RATE if self.answered else BLIND_RATE

    def _budget_opens(self, now: float) -> float:
        """When sending may resume. A key's response may borrow from the frames that follow."""
        loan = 0.0 if not self.responding(now) else 1.0 if self.answered else 0.2
        return self._paid_at - loan
