"""Every file of commands, under its heading in the help. Importing them is what fills COMMANDS."""

import sys

from ..debugger import Debugger
from . import (
    breakpoints,
    candidates,
    columns,
    display,
    doctor,
    edit,
    edit_data,
    evaluate,
    examples,
    generate,
    inspect,
    navigate,
    playground,
    pushes,
    requests,
    suspects,
    threshold,
    tokens,
)
from .command import COMMANDS, Command, Reply, Request, command

TOPICS = {
    "Move through the run": (navigate, breakpoints),
    "Ask the model": (inspect, columns, pushes),
    "Ask a model of text": (generate, tokens),
    "Judge the model": (doctor, evaluate, threshold),
    "Change the model": (edit, playground, candidates),
    "Find and edit rows": (examples, suspects, edit_data),
    "Arrange the screen": (display,),
    "Files and lessons": (requests, sys.modules[__name__]),
}


def by_topic() -> dict[str, list[Command]]:
    return {
        topic: [
            known
            for file in files
            for known in COMMANDS.values()
            if known.handler.__module__ == file.__name__
        ]
        for topic, files in TOPICS.items()
    }


@command("help", passive=True)
def show_help(debugger: Debugger, argument: str) -> Reply:
    """List the keys and commands."""
    listed = "\n\n".join(
        "\n".join([topic, *(f"  {known.usage}\n      {known.summary}" for known in commands)])
        for topic, commands in by_topic().items()
    )
    return Reply(request=Request("help"), output=lambda: listed)
