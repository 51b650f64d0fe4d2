"""Runs `stepgrad`, and has it follow each frame with a note of what that frame shows.

The note goes down the terminal behind the frame's last byte. So screen.py can time any key in any
pane, without knowing what the pane looks like, and without the cost of emulating a terminal.
"""

import json
import sys
import time

BEGIN, END = b"\x1b_", b"\x1b\\"  # Terminals ignore what stands between these.


class Probe:
    def __init__(self, app):
        self.app, self.keys = app, 0
        self.drawn = self.rendered = None  # the note of a frame that is on its way out
        self.follow(app.controller, "queue", self.count_key)
        self.show, app.canvas.show = app.canvas.show, self.note_frame
        self.follow(app._driver._shadow, "draw", self.note_rendered)
        self.follow(app._driver, "_send_changes", self.send)

    @staticmethod
    def follow(owner, name, then):
        method = getattr(owner, name)
        setattr(owner, name, lambda *arguments: (method(*arguments), then())[0])

    def count_key(self):
        self.keys += 1

    def note_frame(self, lines):
        is_new = lines != self.app.canvas.lines
        self.show(lines)
        if is_new or self.drawn:
            self.drawn = self.note()
        else:
            self.rendered = self.note()
            self.send()

    def note_rendered(self):
        self.drawn, self.rendered = None, self.drawn or self.rendered

    def send(self):
        driver = self.app._driver
        if self.rendered and not driver._shadow.stale:
            note, self.rendered = self.rendered | {"written": time.time()}, None
            driver._send(BEGIN + json.dumps(note).encode() + END)

    def note(self):
        controller = self.app.controller
        if not (snapshot := controller.trainer.snapshot):
            return None
        status = snapshot.status
        return {
            "keys": self.keys,
            "answered": controller.trainer.caught_up and not controller._keys,
            "filled": controller.settled,
            "running": snapshot.running,
            "refused": snapshot.tone == "error",
            "faults": list(controller.faults),
            **{key: getattr(status, key) for key in ("step", "end", "epochs", "views", "focus")},
        }


def main():
    from stepgrad.tui import launch
    from stepgrad.tui.cli import main as stepgrad

    run = launch._run

    def run_with_probe(*arguments):  # By now the worker has started, as early as it always does.
        with launch.collector.lasting_objects():
            from stepgrad.tui.app import TrainerApp

        mount = TrainerApp.on_mount
        TrainerApp.on_mount = lambda app: (Probe(app), mount(app))[1]
        return run(*arguments)

    launch._run = run_with_probe
    sys.exit(stepgrad())


if __name__ == "__main__":
    main()
