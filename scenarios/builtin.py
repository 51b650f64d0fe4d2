"""The list of built-in scenarios. It imports nothing slow, so that listing them is instant."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

LIBRARY = Path(__file__).with_name("library")
# These datasets need no download. A saved run checks its data, so a file here never changes.
BUNDLED = {
    "sarcasm-reviews": "sarcasm.csv",
    "sarcasm-reviews-2": "sarcasm-2.csv",
    "emails": "emails.csv",
}


class Entry(NamedTuple):
    name: str
    group: str
    title: str
    description: str
    download: bool


def groups() -> dict[str, str]:
    """Each scenario's group, by its name, in the order of the picker."""
    found, group = {}, ""
    for line in (LIBRARY / "index.txt").read_text("utf-8").splitlines():
        if line.endswith(":"):
            group = line[:-1]
        elif not line.startswith("#"):
            found |= {name: group for name in line.split() if path_of(name).is_file()}
    return found


def path_of(name: str) -> Path:
    folder = {"lesson": "lessons", "puzzle": "puzzles"}.get(name.partition("-")[0], "scenarios")
    return LIBRARY / folder / f"{name}.toml"


def entries() -> list[Entry]:
    found = []
    for name, group in groups().items():
        text = path_of(name).read_text("utf-8")
        head = tomllib.loads(text.partition("\n[")[0])  # the tables can be long, and are not needed
        datasets = re.findall(r'^dataset = "(.+?)"', text, re.MULTILINE)
        download = any(dataset not in BUNDLED for dataset in datasets)
        found.append(Entry(name, group, head["title"], head["description"], download))
    return found
