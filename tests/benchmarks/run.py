"""Runs every benchmark, or those named, and prints their tables. It needs STEPGRAD_DATA."""

import compileall
import subprocess
import sys
from pathlib import Path

NAMES = [
    "training",
    "processes",
    "seeking",
    "screen",
    "survey",
    "layers",
    "ssh",
    "results",
    "own_data",
    "seeds",
]

if __name__ == "__main__":
    # An installed package has its bytecode ready, as the peers do. A checkout may not.
    for folder in ("engine", "scenarios", "tui"):
        compileall.compile_dir(Path(__file__).parents[2] / folder, quiet=1)
    failed = []
    for name in sys.argv[1:] or NAMES:
        print(f"\n## {name}\n", flush=True)
        if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
            failed.append(name)
    sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)
