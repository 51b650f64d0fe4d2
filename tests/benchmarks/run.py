"""Runs every benchmark, or those named, and prints their tables. It needs STEPGRAD_DATA."""

import compileall
import subprocess
import sys
from pathlib import Path

NAMES = [
    "training",
    "whole_commands",
    "processes",
    "large_text rows",
    "large_text kinds",
    "large_text saving",
    "chat",
    "seeking",
    "screen",
    "dialogs",
    "canvas",
    "drawing",
    "survey",
    "layers",
    "transformer",
    "estimators",
    "language",
    "marking",
    "plugins",
    "influence",
    "suspects",
    "slices",
    "tables chosen",
    "tables unseen",
    "tables time",
    "ssh",
    "results",
    "own_data public",
    "own_data unseen",
    "seeds",
]

if __name__ == "__main__":
    # An installed package has its bytecode ready, as the peers do. A checkout may not.
    for folder in ("engine", "scenarios", "tui"):
        compileall.compile_dir(Path(__file__).parents[2] / folder, quiet=1)
    failed = []
    for name in sys.argv[1:] or NAMES:
        print(f"\n## {name}\n", flush=True)
        script, *arguments = name.split()
        command = [sys.executable, Path(__file__).with_name(f"{script}.py"), *arguments]
        if subprocess.run(command).returncode:
            failed.append(name)
    sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)
