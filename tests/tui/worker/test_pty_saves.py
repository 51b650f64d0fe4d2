"""However the real trainer ends, both its processes go and the run can be resumed."""

import os
import re
import signal
import stat
import sys
import time
from contextlib import contextmanager

import pytest

if sys.platform != "linux":
    pytest.skip("processes are watched through /proc", allow_module_level=True)

from ptydrive import Pty, children, is_alive, stepgrad
from stepgrad.scenarios import load
from stepgrad.scenarios.runs.autosave import MOST, Autosave, folder, recent

ENDLESS = "xor", "--set", "train.epochs=1000000"
OFTEN = "import stepgrad.tui.worker.keeper as keeper; keeper.SAVE_EVERY = 0.1"
# One periodic save as soon as may be, and no other in time to hide a missing last one.
ONCE = f"""{OFTEN}
real = keeper.Keeper.save
keeper.Keeper.save = lambda *given: setattr(keeper, "SAVE_EVERY", 60) or real(*given)"""
# The worker names a file after its step, in thousands, so that a test can see it with no screen.
TELLS_STEP = """import os, pathlib
from stepgrad.tui.worker.loop import Worker
turn = Worker._turn
def telling(self):
    turn(self)
    step = self._runner.workspace.debugger.state.step
    pathlib.Path(os.environ["XDG_STATE_HOME"], f"reached-{step // 1000}").touch()
Worker._turn = telling"""
# With any of these, `e` meets a fault. The first two are outside every guard.
ENGINE_FAULT = """from stepgrad.tui.worker.runner import Runner
real = Runner.start
Runner.start = lambda self, line, *rest: 1 / 0 if line == "epoch" else real(self, line, *rest)"""
SCREEN_FAULT = """from stepgrad.tui.controller import Controller
real = Controller._is_ready_for
Controller._is_ready_for = lambda self, key: 1 / 0 if key == "e" else real(self, key)"""
COMMAND_FAULT = """from stepgrad.tui.worker import workspace
real = workspace.execute
workspace.execute = lambda debugger, line: 1 / 0 if line == "epoch" else real(debugger, line)"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"


@pytest.fixture(autouse=True)
def no_saves_yet(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))


def until(condition, term=None):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline, term and term.text
        term.pump(0.02) if term else time.sleep(0.02)


@contextmanager
def session(*arguments, first="", **options):
    """Gives the terminal and the worker's id. At the end, both processes must have gone."""
    with Pty(stepgrad(*arguments, first=first), **options) as term:
        term.wait_for(r"(?s)step \d+ .*help  q quit")
        (worker,) = children(term.process.pid)
        yield term, worker
        until(lambda: not (is_alive(worker) or is_alive(term.process.pid)))


def step_on(term):
    return int(re.search(r"step (\d+)", term.text)[1])


def saved_steps():
    return [load(str(saved.path)).step for saved in recent()]


def test_resume_is_where_each_ending_left_off():
    with session(*ENDLESS) as (term, _):
        term.command("next 3", "set train.rate 0.25", "break train.loss < 0")
        term.send("n", "q")  # The last keys count, though no screen has shown their effect.
        assert term.wait_exit() == 0 and term.is_restored
    endings = [
        (lambda term: term.send("?", "ctrl+c"), 130),
        (lambda term: term.process.terminate(), 143),
        (lambda term: os.killpg(term.process.pid, signal.SIGTERM), 143),
        (Pty.hangup, 129),
    ]
    for step, (end, status) in enumerate(endings, 4):
        with session("resume") as (term, _):
            assert re.search(rf"(?s)rate 0.25 +step {step} .*◆1", term.text), term.text
            term.press("n", f"step {step + 1} ")
            end(term)
            assert term.wait_exit() == status
            assert status == 129 or (term.is_restored and b";1R" not in term.raw)
    assert saved_steps() == [8]


@pytest.mark.parametrize(("command", "env"), [("continue", {}), ("goto 9999999", {"TMUX": "1"})])
def test_training_carries_on_past_a_stalled_client_and_its_hang_up_loses_nothing(
    command, env, tmp_path
):
    def reached():
        return 1000 * max(int(path.name.split("-")[1]) for path in tmp_path.glob("reached-*"))

    busy = "spiral", "--set", "train.epochs=1000000", "--fps", "60"
    with session(*busy, first=f"{ONCE}\n{TELLS_STEP}", env=env, cols=160, rows=50) as (term, _):
        term.command(command)
        until(recent, term)
        seen = max(step_on(term), *(saved.step for saved in recent()))
        until(lambda: reached() > seen + 5000)  # Meanwhile nothing reads the screen.
        last = reached()
        term.hangup()
        term.process.send_signal(signal.SIGHUP)  # A shell sends one too.
        assert term.wait_exit() == 129
    assert recent()[0].step >= last


@pytest.mark.parametrize("fault", [ENGINE_FAULT, SCREEN_FAULT], ids=["engine", "screen"])
def test_a_crash_saves(fault):
    with session("xor", first=fault) as (term, _):
        term.send("n", "n", "e")
        assert term.wait_exit() == 1 and term.is_restored
        assert b"ZeroDivisionError" in term.raw.rpartition(b"\x1b[?1049l")[2]
    assert saved_steps() == [2]


def test_a_command_that_fails_is_reported_again_on_exit():
    with session("xor", first=COMMAND_FAULT) as (term, _):
        term.press("e", "`?epoch`? failed")
        term.send("n", "q")
        assert term.wait_exit() == 0
        assert b"Traceback" in term.raw.rpartition(b"\x1b[?1049l")[2]
    assert saved_steps() == [1]


def test_a_hang_up_keeps_what_was_said():
    with session("xor") as (term, _):
        term.command("say My own words.")
        term.wait_for("is noted")
        term.hangup()
    assert any(b"My own words." in path.read_bytes() for path in folder().iterdir())


def test_a_killed_screen_saves():
    with session("xor") as (term, _):
        term.press("n", "step 1 ")
        term.process.kill()
    assert saved_steps() == [1]


def test_a_killed_engine_leaves_its_last_periodic_save():
    with session(*ENDLESS, first=OFTEN) as (term, worker):
        term.press("c", "running")
        until(lambda: any(saved.step for saved in recent()), term)
        os.kill(worker, signal.SIGKILL)
        assert term.wait_exit() == 1 and term.is_restored
        assert b"stepgrad resume" in term.raw.rpartition(b"\x1b[?1049l")[2]
    assert saved_steps()[0] > 0


def test_two_copies_keep_their_own_saves_which_are_few_and_private():
    untrained = load("xor")
    for _ in range(MOST):
        Autosave().write(untrained)
    with session("xor") as (one, _), session("xor") as (other, _):
        one.send("n", "q")
        other.send("n", "n", "q")
        assert one.wait_exit() == other.wait_exit() == 0
    assert sorted(saved.step for saved in recent()) == [0] * (MOST - 2) + [1, 2]
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (folder(), *folder().iterdir())]
    assert modes == [0o700] + [0o600] * MOST


def test_a_full_disk_is_reported_and_leaves_older_saves_whole():
    older = Autosave().write(load("xor").seek(5))
    with session("resume", first=f"{OFTEN}\n{FULL_DISK}") as (term, _):
        term.press("n", "could not be saved")
        term.press("n", "step 7 ")
        term.press("q", "quit anyway")
        term.send("ctrl+x")
        assert term.wait_exit() == 1
        assert b"could not be saved" in term.raw.rpartition(b"\x1b[?1049l")[2]
    assert list(folder().iterdir()) == [older] and saved_steps() == [5]


def test_a_state_folder_that_cannot_be_made_is_reported(tmp_path):
    (tmp_path / "stepgrad").write_text("in the way")
    with session("xor") as (term, _):
        term.send("n", "q")
        term.wait_for("quit anyway")
        term.send("ctrl+c")
        assert term.wait_exit() == 130
        said = term.raw.rpartition(b"\x1b[?1049l")[2].decode()
        assert "could not be saved" in said and str(tmp_path) in said
