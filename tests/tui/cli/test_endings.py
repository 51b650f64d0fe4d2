"""However a command with no UI ends, the work done so far is kept."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from setups import PROGRAM, bits, points, stepgrad, write_rows
from stepgrad.scenarios import load
from stepgrad.scenarios.runs import autosave

pty = pytest.importorskip("pty")
FOR_EVER = ["--set", "train.epochs=1000000000"]
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]

pytestmark = pytest.mark.usefixtures("scratch")


def stop(arguments, number, once=b"Training ["):
    """Signal the whole process group when the progress bar shows. A hang-up takes the terminal."""
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [*PROGRAM, *arguments], stdout=terminal, stderr=terminal, start_new_session=True
    ) as process:
        try:
            os.close(terminal)
            shown = b""
            while once not in shown:
                shown += os.read(screen, 999)
            if number == signal.SIGHUP:
                os.close(screen)
            os.killpg(process.pid, number)
            process.wait(60)
        finally:
            process.kill()
    if number != signal.SIGHUP:
        shown += os.read(screen, 9999)
        os.close(screen)
    assert b"Traceback" not in shown
    return process.returncode, shown.decode()


@pytest.mark.parametrize("number", SIGNALS)
def test_train_saves_after_a_signal(number):
    status, shown = stop(["train", "xor", *FOR_EVER, "--save", "a.run.json"], number)
    kept = load("a.run.json")
    assert status == -number and kept.step > 0
    assert number == signal.SIGHUP or f"Stopped at step {kept.step}." in shown
    assert bits(kept) == bits(load("xor", settings={"train.epochs": 10**9}).seek(kept.step))


@pytest.mark.parametrize("number", SIGNALS)
def test_a_sweep_keeps_its_finished_runs_after_a_signal(number):
    # The bar is not shown at first, so one run is slow enough to bring it up.
    Path("slow.py").write_text("import time\ntime.sleep(0.3)")
    vary = ["--vary", "train.epochs=3,1000000000,1000000001", "--plugin", "slow.py"]
    status, _ = stop(["sweep", "xor", *vary, "--jobs", "2", "--save", "a.run.json"], number)
    kept = load("a.run.json")
    assert status in (128 + number, -number)
    assert (len(kept.debugger.runs), kept.value("train.epochs")) == (1, 3)


def test_a_sweep_keeps_its_finished_runs_when_a_later_one_cannot_be_trained():
    ran = stepgrad("sweep", "plane", "--vary", "train.loss=squared,hinge", "--jobs", 1)
    assert ran.status == 2 and "stepgrad resume" in ran.err
    assert load(autosave.recent()[0].path).step > 0


@pytest.mark.parametrize("mistake", ["why 99", "set train.rat 1", "screenshot"])
def test_train_saves_after_a_failing_command(mistake):
    ran = stepgrad("train", "xor", "--do", "next 7", "--do", mistake, "--save", "a.run.json")
    assert ran.status == 2 and load("a.run.json").step == 7


def test_unfinished_work_does_not_replace_another_run():
    load("xor").seek(50).save("a.run.json")
    failing = ["--do", "next 7", "--do", "why 99", "--save", "a.run.json"]
    assert "stepgrad resume" in stepgrad("train", "xor", *failing).err
    assert (load("a.run.json").step, load(autosave.recent()[0].path).step) == (50, 7)
    stepgrad("train", "a.run.json", *failing)
    assert load("a.run.json").step == 57


def test_a_run_saved_by_another_copy_during_the_training_is_kept_and_so_is_this_one():
    Path("other.py").write_text(
        "from stepgrad.scenarios import load\nload('and').seek(2).save('a.run.json')"
    )
    ran = stepgrad("train", "xor", "--plugin", "other.py", "--do", "next 7", "--save", "a.run.json")
    assert ran.status == 2 and "Another copy" in ran.err
    assert (load("a.run.json").step, load(autosave.recent()[0].path).step) == (2, 7)


@pytest.mark.parametrize("module", ["click", "numpy"])
def test_ctrl_c_during_the_first_imports_is_quiet(module):
    code = f"""import os, signal, sys
def interrupt(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        os.kill(os.getpid(), signal.SIGINT)
sys.addaudithook(interrupt)
{PROGRAM[-1]}"""
    ran = subprocess.run([sys.executable, "-c", code, "train", "xor"], capture_output=True)
    assert (ran.returncode, ran.stderr) == (-signal.SIGINT, b"")


def test_resume_takes_the_advice_that_it_gives(monkeypatch):
    from stepgrad.tui import launch

    opened = []
    monkeypatch.setattr(launch, "launch", lambda source, *_: opened.append(source.load()))
    trainer = load(write_rows(Path("data.csv"), points(40)), "y").seek(3)
    autosave.Autosave().write(trainer)
    os.rename("data.csv", "moved.csv")
    assert "--set data.file=" in stepgrad("resume").err
    assert stepgrad("resume", "--set", "data.file=moved.csv").status == 0
    assert bits(opened[0]) == bits(trainer)
