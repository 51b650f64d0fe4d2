"""Drives the real app with key presses, its worker in a thread."""

import asyncio
from contextlib import contextmanager

import plotext  # noqa: F401 (the app would import it late, and draw empty charts until then)
from rich.cells import cell_len
from stepgrad.tui.app import TrainerApp
from stepgrad.tui.source import Source
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.worker.link import Link
from textual import events


class Driver:
    def __init__(self, app, call):
        self.app, self._call = app, call

    def post(self, *keys):
        for key in keys:
            if isinstance(key, events.Paste):
                self.app.post_message(key)
                continue
            character = " " if key in (" ", "space") else key if len(key) == 1 else None
            self.app.post_message(events.Key("space" if key == " " else key, character))

    def press(self, *keys):
        """All at once, as a fast typist would. Gives the screen once it has settled."""
        self.post(*keys)
        return self.until(lambda: True)

    def do(self, *commands):
        return self.press(*(key for command in commands for key in (":", *command, "enter")))

    def click(self, text):
        """On the first place where some text is."""
        row, line = next((y, x) for y, x in enumerate(self.lines) if text in x)
        x = cell_len(line[: line.index(text)])
        for kind in events.MouseDown, events.MouseUp:
            self.app.post_message(kind(None, x, row, 0, 0, 1, False, False, False, x, row))
        return self.until(lambda: True)

    def tell(self, message):
        """As if the worker had sent it."""
        self.app._news.append(message)
        self.app.controller.wake()
        return self.until(lambda: True)

    def resize(self, width, height):
        self._call(lambda pilot: pilot.resize_terminal(width, height))
        return self.until(lambda: True)

    def finish(self):
        """Wait for `play` or `continue` to stop."""
        return self.until(lambda: not self.app.controller.trainer.snapshot.running)

    def until(self, holds):
        return self.wait(lambda: self.app.settled and self._is_still() and holds())

    def _is_still(self):
        """Whether Textual has nothing left to pass on, lay out or scroll."""
        if not self.app.modals.shown:
            return not self.app.message_queue_size
        screen = self.app.screen
        nodes = [self.app, *screen.walk_children(with_self=True)]
        due = screen._layout_required or screen._scroll_required or screen._callbacks
        return not (due or any(node.message_queue_size for node in nodes))

    def wait(self, holds):
        async def wait(_):
            async with asyncio.timeout(30):
                calm = 0
                while calm < 3 and self.app.return_code is None:
                    await asyncio.sleep(0.001)
                    calm = calm + 1 if holds() else 0

        self._call(wait)
        return self.text

    def line_with(self, text):
        return next(line for line in self.lines if text in line)

    def style_at(self, column, row):
        with self.app._context():
            return self.app.screen.get_style_at(column, row)

    def content(self, pane):
        return self.app.controller.trainer.board.pane(pane).content

    @property
    def lines(self):
        app, lines = self.app, self.app.canvas.lines
        if app.modals.shown and app.return_code is None:
            with app._context():
                lines = app.screen._compositor.render_strips()
        return ["".join(segment.text for segment in line) for line in lines]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def status(self):
        return self.app.controller.trainer.snapshot.status

    @property
    def message(self):
        return self.app.controller.trainer.snapshot.message


@contextmanager
def trainer(
    name=None,
    *settings,
    size=(80, 24),
    appearance=None,
    faults=False,
    status=0,
    settle=True,
    **options,
):
    """A pane, key or command that fails is a failed test, unless `faults` are expected."""
    source = Source(name and str(name), settings=settings, **options)
    link = Link(source, in_process=True)
    app = TrainerApp(link, source, appearance or Appearance())
    with asyncio.Runner() as runner:
        running = app.run_test(size=size)
        pilot = runner.run(running.__aenter__())
        try:
            driver = Driver(app, lambda job: runner.run(job(pilot)))
            if settle:
                driver.press()
            yield driver
        finally:
            try:
                runner.run(running.__aexit__(None, None, None))
            finally:
                last = link.close()
                assert last.status == status, last.message
        driver.last_words = last.message
        found = app.controller.faults.values()
        assert faults or not found, [fault.trace or fault.message for fault in found]
