"""The trainer at 120x40 through a real sshd on loopback, beside itself on Textual's own driver.

    python tests/benchmarks/ssh.py [WORD...]     only the rows whose names hold every WORD

It needs Linux, OpenSSH's client and server, and tmux. sshd gets its own config, throw-away keys
and a high port. The slow link is a relay that passes 256 kbit/s each way with a 50 ms round trip,
and queues without limit. SSH's compression is off, as it is by default.
"""

import asyncio
import json
import math
import multiprocessing
import os
import random
import re
import shlex
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from ptydrive import PLAIN, Pty, WaitError, children, cpu_seconds, is_alive, stepgrad

BYTES_A_SECOND, ONE_WAY = 32_000, 0.025
ENDLESS = ["--set", "train.epochs=1000000"]
BUSY = ["spiral", *ENDLESS]  # Its boundary and its map of the weights keep changing.
STEADY = ["xor", *ENDLESS]
KEY_SECONDS, KEY_PATIENCE = 14, 5
CASES = {
    "fast link": ("", False, False),
    "slow link": ("", True, False),
    "slow link, tmux": ("", True, True),
    "Textual's driver, fast link": (PLAIN, False, False),
    "Textual's driver, slow link": (PLAIN, True, False),
    "Textual's driver, slow link, tmux": (PLAIN, True, True),
}


def relay(listener, port):
    async def carry(reader, writer):
        loop, free_at = asyncio.get_running_loop(), 0.0

        def deliver(data):
            writer.write(data) if data and not writer.is_closing() else writer.close()

        with suppress(OSError):
            while data := await reader.read(1400):
                free_at = max(free_at, loop.time()) + len(data) / BYTES_A_SECOND
                loop.call_at(free_at + ONE_WAY, deliver, data)
        loop.call_at(max(free_at, loop.time()) + ONE_WAY + 0.001, deliver, b"")

    async def join(near_reader, near_writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(carry(near_reader, far_writer), carry(far_reader, near_writer))

    async def serve():
        await (await asyncio.start_server(join, sock=listener)).serve_forever()

    asyncio.run(serve())


def listen():
    # asyncio turns off Nagle's delay only if the protocol is named.
    listener = socket.socket(proto=socket.IPPROTO_TCP)
    listener.bind(("127.0.0.1", 0))
    listener.listen()
    return listener


@contextmanager
def server(folder):
    """Gives the ports of the fast link and of the slow one."""
    for name in "host", "user":
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / name], check=True)
    (folder / "known").write_text("bench " + (folder / "host.pub").read_text())
    with listen() as spare:
        port = spare.getsockname()[1]
    (folder / "config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {folder}/user.pub\nAuthenticationMethods publickey\n"
        "PermitUserRC no\nDisableForwarding yes\n"
    )
    with ExitStack() as undo:
        jail = Path("/run/sshd")  # As root, sshd needs the folder that its service would make.
        if os.getuid() == 0 and not jail.exists():
            jail.mkdir(0o755)
            undo.callback(jail.rmdir)
        program = shutil.which("sshd") or "/usr/sbin/sshd"
        sshd = subprocess.Popen([program, "-D", "-f", folder / "config", "-E", folder / "log"])
        undo.enter_context(sshd)
        undo.callback(sshd.terminate)
        listener = undo.enter_context(listen())
        slow = multiprocessing.get_context("fork").Process(target=relay, args=(listener, port))
        slow.start()
        undo.callback(slow.terminate)
        while not ((folder / "log").exists() and "listening" in (folder / "log").read_text()):
            if sshd.poll() is not None:
                sys.exit(f"sshd did not start: {(folder / 'log').read_text()}")
            time.sleep(0.05)
        yield port, listener.getsockname()[1]


@contextmanager
def connect(folder, port, command, tmux=False):
    """Gives the terminal, the ids of both processes, and the seconds to the first frame."""
    # The shell becomes the trainer, so its id is the trainer's. It waits for Enter, to be timed.
    script = f"echo $$ > {folder}/pid; echo ready; read _; exec {shlex.join(command)}"
    remote = ["sh", "-c", script]
    own_tmux = ["tmux", "-S", f"{folder}/tmux", "-f", os.devnull]
    if tmux:
        remote = [*own_tmux, "set", "-g", "status", "off", ";", "new", *remote]
    remote = ["env", "LANG=C.UTF-8", f"XDG_STATE_HOME={folder}", *remote]
    options = [
        "BatchMode=yes", "HostKeyAlias=bench", f"UserKnownHostsFile={folder}/known",
        "IdentitiesOnly=yes", "IdentityAgent=none", f"IdentityFile={folder}/user", f"Port={port}",
    ]  # fmt: skip
    ssh = ["ssh", "-tF", "none", *(f"-o{option}" for option in options), "127.0.0.1"]
    with Pty([*ssh, shlex.join(remote)], cols=120, rows=40) as term:
        processes = []
        try:
            term.wait_for("ready")
            processes.append(int((folder / "pid").read_text()))
            first = term.press("enter", r"step 0\b.*paused", 30)
            processes += children(processes[0])
            yield term, processes, first
        finally:
            if tmux:
                subprocess.run([*own_tmux, "kill-server"], check=False)
            term.hangup()
            if time_to_end(processes) == math.inf:
                for process in filter(is_alive, processes):
                    os.kill(process, 9)


def time_to_end(processes):
    start = time.monotonic()
    while any(map(is_alive, processes)):
        if time.monotonic() > start + 3:
            return math.inf
        time.sleep(0.005)
    return time.monotonic() - start


def key_delays(term):
    """Seconds until a key shows `paused` or a view's title, and until `z` changes every row."""
    answers, zooms, rng = [], [], random.Random(0)
    # Where two panes meet, half way along each of the 36 rows that they fill.
    seam = r"[│┃█╮╯┓┛][│┃╭╰┏┗]"
    zoomed, split = (rf"\A.*(\n.{{59}}(?{sense}{seam}).*){{36}}" for sense in "!=")
    pause = "space", r"\A.*paused", answers
    moves = [
        pause, ("2", r"\A.*\n. graph", answers), pause, ("1", r"\A.*\n. loss", answers),
        pause, pause, pause, ("z", zoomed, zooms), ("z", split, zooms),
    ]  # fmt: skip
    end = time.monotonic() + KEY_SECONDS
    try:
        while time.monotonic() < end:
            for key, sign, delays in moves:
                term.pump(rng.uniform(0.1, 0.3))
                delays.append(term.press(key, sign, KEY_PATIENCE))
                if key == "space":
                    term.press("c", r"\A.*running", KEY_PATIENCE)
    except WaitError:
        return [math.inf], [math.inf]
    return answers, zooms


def steps_a_second(term, seconds):
    """From the top line, as each new step arrives."""
    seen = []
    for wait in 0.5, seconds:
        term.pump(wait)
        step = re.search(r"step (\d+)", term.text)[1]
        arrived = time.monotonic()
        arrived += term.wait_for(rf"\A.*step (?!{step}\b)\d+", KEY_PATIENCE, since=arrived)
        seen.append((int(re.search(r"step (\d+)", term.text)[1]), arrived))
    return (seen[1][0] - seen[0][0]) / (seen[1][1] - seen[0][1])


def headless_steps_a_second():
    command = stepgrad("train", *STEADY, "--do", "next 60000", "--json")
    report = json.loads(subprocess.check_output(command))
    return report["step"] / report["train_seconds"]


def p95(delays):
    worst = sorted(delays)[math.ceil(0.95 * len(delays)) - 1]
    return f"over {KEY_PATIENCE} s" if worst == math.inf else f"{1000 * worst:.0f} ms"


def measure(folder, port, driver, tmux):
    with connect(folder, port, stepgrad(*BUSY, first=driver), tmux) as (term, processes, _):
        term.pump(5 if tmux else 1)  # tmux sends something of its own 5 s after it starts.
        while term.measure(0.5).bytes_read and time.monotonic() < term.started + 15:
            pass  # The first screens are still on their way.
        used = sum(map(cpu_seconds, processes))
        paused = term.measure(2)
        idle = (sum(map(cpu_seconds, processes)) - used) / paused.seconds
        rates = []
        for commands in ["speed 100", "play"], ["continue"]:  # Full speed makes fewer frames.
            term.command(*commands)
            term.pump(0.8)
            rates.append(term.measure(2).bytes_per_s)
        answers, zooms = key_delays(term)
        if not all(map(is_alive, processes)):
            sys.exit(f"The trainer has ended:\n{term.text}")
        term.hangup()
        gone = "stays in tmux" if tmux else f"{time_to_end(processes):.2f} s"
    speed = first = "-"
    if driver != PLAIN:
        before = headless_steps_a_second()
        with connect(folder, port, stepgrad(*STEADY), tmux) as (term, _, start):
            term.pump(0.5)
            term.press("c", "running")
            ours = steps_a_second(term, 4)
        speed = f"{ours / statistics.mean([before, headless_steps_a_second()]):.0%}"
        first = f"{start:.2f} s"
    return [
        p95(answers), p95(zooms), f"{max(rates) / 1000:.0f} kB/s",
        f"{paused.bytes_read} B, {idle:.1%}", gone.replace("inf", "over 3"), speed, first,
    ]  # fmt: skip


def main():
    titles = [
        "Key to screen, p95",
        "Key to a whole new screen, p95",
        "Running",
        "Paused: bytes, CPU",
    ]
    titles += ["Gone after a hang-up", "Training, of headless", "First frame"]
    print("| | " + " | ".join(titles) + " |\n|" + "---|" * (len(titles) + 1))
    with tempfile.TemporaryDirectory() as name, server(folder := Path(name)) as ports:
        for case, (driver, slow, tmux) in CASES.items():
            if all(word in case for word in sys.argv[1:]):
                cells = measure(folder, ports[slow], driver, tmux)
                print(f"| {case} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
