"""Reads the Ubuntu IRC logs of Kummerfeld and others (2019), with their annotators' links."""

import re
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import numpy as np

from ....engine.data.table import Table
from ...format.schema import Data
from ..chats import LINKS, link_counts
from ..raw_data import RawData

FOLDERS = {"train": "train", "dev": "validation", "test": "test"}
_LINE = re.compile(
    r"""^(?: \[(\d\d):(\d\d)\]\ +  (?: <(.*?)> | \*\ (\S+) | [-(]([^:/\s]+)\S* )?  # said or done
           # Lines with no time are the server's notices, and in the older logs actions too.
           | ===\ ? (?: (?!.*\ (?:has\ joined|has\ left|is\ now\ known\ as|was\ kicked)\ )
                        ([^\s/:]+)(?=\ ) )?
         )? \ ?(.*)\n""",
    re.MULTILINE | re.VERBOSE,
)


def read_irc(files: dict[str, Path], data: Data) -> RawData:
    columns: dict[str, list[str]] = {"log": [], "time": [], "speaker": [], "text": []}
    links, splits = [], {split: [] for split in FOLDERS.values()}
    for folder, split in FOLDERS.items():
        for name in sorted(n for n in files if n.startswith(folder) and n.endswith(".ascii.txt")):
            start, log = len(columns["log"]), Path(name).name.removesuffix(".ascii.txt")
            lines = _LINE.findall(files[name].read_bytes().decode().removesuffix("\n") + "\n")
            columns["log"] += [log] * len(lines)
            columns["time"] += _times(log[:10], [line[:2] for line in lines])
            columns["speaker"] += ["".join(line[2:-1]) for line in lines]
            columns["text"] += [line[-1] for line in lines]
            marks = files[name.replace(".ascii.", ".annotation.")].read_text("ascii")
            pairs = np.array(re.findall(r"(\d+) (\d+)", marks), np.intp)
            links.append(start + np.unique(np.sort(pairs, axis=1), axis=0))
            splits[split].append(np.arange(start, start + len(lines)))
    parents, children = np.concatenate(links).T
    size = len(columns["log"])
    named = [""] * size
    for parent, child in zip(parents.tolist(), children.tolist(), strict=True):
        named[child] = f"{named[child]} {'new' if parent == child else parent + 1}".lstrip()
    return RawData(
        Table(columns | {LINKS: named}, "irc-disentanglement"),
        LINKS,
        "rank",
        {split: np.concatenate(splits[split]) for split in ("validation", "test")},
        links=link_counts(size, data.layout.window, children, children - parents),
    )


def _times(day: str, clocks: list[tuple[str, str]]) -> list[str]:
    """Dates and times that never go back, though a log's clock wraps after 12 or 24 hours."""
    minutes = np.array([int(hour) * 60 + int(minute) for hour, minute in clocks if hour])
    steps = np.diff(minutes, prepend=minutes[0])
    steps = np.where(steps < -60, steps % 720, steps.clip(0))
    start = int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()) // 60 + minutes[0]
    spelt = cache(lambda minute: f"{datetime.fromtimestamp(minute * 60, UTC):%Y-%m-%d %H:%M}")
    moments = map(spelt, (start + steps.cumsum()).tolist())
    return [next(moments) if hour else "" for hour, _ in clocks]
