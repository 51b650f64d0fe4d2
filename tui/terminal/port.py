"""The user's terminal as a device: taken over and given back, and never waited for."""

import contextlib
import os
import select
import termios
import time
import tty

QUESTION = b"\x1b[6n"  # Where is the cursor?

# The alternate screen, mouse reports and bracketed paste on; the cursor and wrapping off.
_TAKE = b"\x1b[?1049h\x1b[m\x1b[?25l\x1b[?7l\x1b[?2004h"
_MOUSE = b"\x1b[?1000h\x1b[?1006h"  # clicks and the wheel, but no movement
_GIVE_BACK = (
    b"\x1b[?2026l\x1b[?1006l\x1b[?1000l\x1b[?2004l\x1b[?7h\x1b[m"
    b"\x1b[H\x1b[J"  # GNU screen has no alternate screen by default, so erase what was drawn.
    b"\x1b[?1049l\x1b[?25h"
)


class Port:
    """Reads and writes raise OSError, or termios.error, once the terminal is gone."""

    def __init__(self, stdin: int) -> None:
        # Opened afresh, because making stdin non-blocking would do the same to the user's shell.
        flags = os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY
        try:
            self.fd = os.open(os.ttyname(stdin), flags)
        except OSError:  # After `su`, the device belongs to another user.
            self.fd = os.open("/dev/tty", flags)
        self.unsent = bytearray()
        self._settings: list | None = None

    def in_background(self) -> bool:
        try:
            return os.tcgetpgrp(self.fd) != os.getpgrp()
        except OSError:  # No job control here.
            return False

    def size(self) -> tuple[int, int]:
        width, height = os.get_terminal_size(self.fd)
        return width or 80, height or 24

    def take(self, mouse: bool) -> bytes:
        """Switch to raw keys and the alternate screen. Returns what was typed ahead."""
        raw = termios.tcgetattr(self.fd)
        self._settings = self._settings or termios.tcgetattr(self.fd)
        raw[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN | termios.ISIG)
        raw[tty.IFLAG] &= ~(termios.IXON | termios.ICRNL | termios.INLCR | termios.IGNCR)
        raw[tty.CC][termios.VMIN], raw[tty.CC][termios.VTIME] = 1, 0
        termios.tcsetattr(self.fd, termios.TCSANOW, raw)
        typed = self.read().replace(b"\n", b"\r")  # Until now, Enter arrived as a line feed.
        self.write(_TAKE + _MOUSE * mouse)
        return typed

    def give_back(self, replies: int, timeout: float) -> None:
        """Restore the terminal, and swallow the replies still due, or the shell would get them."""
        deadline = time.monotonic() + timeout
        with contextlib.suppress(OSError, termios.error):
            self.write(_GIVE_BACK)
            while (self.unsent or replies > 0) and (left := deadline - time.monotonic()) > 0:
                select.select([self.fd], [self.fd] if self.unsent else [], [], left)
                replies -= self.read().count(b"R")
                self.write(b"")
            if self.unsent:  # A stalled client: make room for what matters.
                termios.tcflush(self.fd, termios.TCOFLUSH)
                self.unsent.clear()
                self.write(_GIVE_BACK)
        self.unsent.clear()
        with contextlib.suppress(termios.error):
            if self._settings:
                termios.tcsetattr(self.fd, termios.TCSANOW, self._settings)

    def read(self) -> bytes:
        try:
            data = os.read(self.fd, 4096)
        except BlockingIOError:
            return b""
        if not data:
            raise OSError("the terminal has hung up")
        return data

    def write(self, data: bytes) -> None:
        """Send what the device takes now, and keep the rest in `unsent`."""
        self.unsent += data
        with contextlib.suppress(BlockingIOError):
            while self.unsent:
                del self.unsent[: os.write(self.fd, self.unsent)]

    def close(self) -> None:
        os.close(self.fd)
