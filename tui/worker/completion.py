"""Finishes a command that is being typed."""

import msgspec
import numpy as np

from ...engine.debugger.commands import COMMANDS
from ...engine.debugger.debugger import Debugger
from ...engine.features.catalog import TEMPLATES
from ...engine.models.weight_names import some_names

MOST = 60
SAMPLED = 50  # rows, which tell whether a column holds numbers
OF_NUMBERS = ("number", "log", "sine", "buckets", "piecewise", "scaled", "gap")  # templates


def complete(debugger: Debugger, line: str) -> list[str]:
    """Whole lines that start as this one does."""
    name, space, argument = line.lstrip().partition(" ")
    if not space:
        return [
            f"{known}{' ' * bool(c.arguments)}"
            for known, c in COMMANDS.items()
            if known.startswith(name)
        ]
    if not (command := COMMANDS.get(name)) or not command.choices:
        return []
    # Where a command takes several names, it is the last that is being typed.
    several = name in ("plot", "contour", "view")
    done, gap, word = argument.rpartition(" ") if several else ("", "", argument)
    choices = list(command.choices(debugger))
    if name in ("blame", "set", "print", "break", "contour"):
        choices += some_names(debugger.learner.parameters, word)
    if name == "template" and word.startswith("add"):
        choices = _templates(debugger)
    found = [choice for choice in choices if choice.startswith(word)]
    found += [choice for choice in choices if word in choice]
    return [f"{name} {done}{gap}{choice}" for choice in dict.fromkeys(found)][:MOST]


def _templates(debugger: Debugger) -> list[str]:
    """Each kind, with the keys that it needs filled in as far as they can be."""
    reads, table = debugger.dataset.pipeline.reads, debugger.dataset.table
    sample = table.take(np.arange(min(len(table), SAMPLED)))
    numeric = [name for name in reads if not sample.values_and_faults("numbers", name).faults.any()]
    others = [name for name in reads if name not in numeric]
    lines = []
    for template in TEMPLATES:
        kind = str(template.__struct_config__.tag)
        columns = (numeric if kind in OF_NUMBERS else others or reads) or [""]
        known = {
            "column": columns[0],
            "columns": f"[{', '.join(columns[:8])}]" if columns[0] else "",
            "first": columns[0],
            "second": columns[:2][-1],
        }
        needed = [field.name for field in msgspec.structs.fields(template) if field.required]
        keys = [
            f"{key}={known.get(key, '')}" for key in sorted(needed, key=lambda k: k not in known)
        ]
        lines.append(" ".join(["add", kind, *keys]))
    return lines
