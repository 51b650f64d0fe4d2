"""Where the `stepgrad` command starts, and how it ends.

It imports next to nothing until `main` has made Ctrl+C safe.
"""

from __future__ import annotations

import os
import signal
import sys

TYPE_CHECKING = False  # importing `typing` would take several milliseconds
if TYPE_CHECKING:
    from typing import NoReturn


def main() -> None:
    # Until there is work to keep, Ctrl+C simply ends the process, even in the middle of an import.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from .. import collector

    collector.put_off()  # A command resumes them once it has imported what it needs.
    from .telling import tell

    # One thread is quickest at these sizes, and gives the same bits on any number of cores.
    for library in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[library] = "1"
    for stream, errors in ((sys.stdout, "replace"), (sys.stderr, "backslashreplace")):
        if reconfigure := getattr(stream, "reconfigure", None):
            # Files and pipes get UTF-8 whatever the locale, so that no character is lost.
            reconfigure(errors=errors, encoding=None if stream.isatty() else "utf-8")
    if "_STEPGRAD_COMPLETE" in os.environ:
        from .commands import cli

        cli.main(prog_name="stepgrad")
    try:
        sys.exit(run(sys.argv[1:]))
    except BrokenPipeError:
        _die_of("SIGPIPE")
    except KeyboardInterrupt as interrupt:
        _die_of(getattr(interrupt, "signal", signal.SIGINT).name)
    except MemoryError:
        tell("There is not enough memory. Use less data, or a smaller model.")
    except OSError as error:
        tell(str(error))
        os._exit(2)  # with a full disk, a last flush would fail again
    except Exception as error:
        if os.environ.get("STEPGRAD_DEBUG"):
            raise
        tell(
            f"This is a fault in stepgrad: {type(error).__name__}: {error}\n"
            "To see where, for a bug report, run it again with STEPGRAD_DEBUG=1."
        )
    sys.exit(2)


def run(arguments: list[str]) -> int:
    """Carry out a command line, and give its exit status."""
    from .commands import dispatch

    status = dispatch(arguments)
    sys.stdout.flush()
    return status


def _die_of(name: str) -> NoReturn:
    """End quietly, as other Unix tools do, so that the shell knows the cause."""
    if os.name == "posix":
        signal.signal(getattr(signal, name), signal.SIG_DFL)
        os.kill(os.getpid(), getattr(signal, name))
    os._exit(130)
