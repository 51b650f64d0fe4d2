"""Finishes a command that is being typed."""

import msgspec

from ...engine.debugger.commands import COMMANDS
from ...engine.debugger.debugger import Debugger
from ...engine.features.catalog import TEMPLATES
from ...engine.models.weight_names import some_names

MOST = 60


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
    columns = debugger.dataset.pipeline.reads or [""]
    known = {
        "column": columns[0],
        "columns": f"[{', '.join(columns[:8])}]",
        "first": columns[0],
        "second": columns[-1],
    }
    lines = []
    for template in TEMPLATES:
        needed = [field.name for field in msgspec.structs.fields(template) if field.required]
        keys = [
            f"{key}={known.get(key, '')}" for key in sorted(needed, key=lambda k: k not in known)
        ]
        lines.append(" ".join(["add", str(template.__struct_config__.tag), *keys]))
    return lines
