"""Every command that the manual, the help or a message suggests survives being typed into zsh.

zsh is the default on macOS. Unlike bash, it refuses a bracket that matches no file, and at its
prompt a # starts no comment.
"""

import ast
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_CODE = re.compile(r"`((?:(?:stepgrad|pip|python3?|ssh|source) |--[a-z]+ )[^`]*)`")
_OPTION = re.compile(r"""--(?:set|vary|do|target|allow) (?:'[^']*'|"[^"]*"|[^\s`'"()])+""")
# Notation that nobody types, as in `stepgrad list [--json]` and `--theme dark|light`.
_OPTIONAL = re.compile(r" \[(?:--[^\]]+|[A-Z]+\.*)\]|(?<=\w)\\?\|\w+")
_EVERY_FILE = re.compile(r"(?<=\w/)\*")  # In `hand-ins/*`, the shell is meant to step in.
_JOIN = re.compile(r""" (?:&&|\\?\||>|<) (?=(?:[^'"]|'[^']*'|"[^"]*")*$)""")  # outside quotes

needs_zsh = pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh")


def zsh(typed, folder):
    """At a prompt, with none of the user's settings."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["zsh", "-f", "-i"],
        input=typed,
        cwd=folder,
        env=os.environ | {"HOME": str(folder), "ZDOTDIR": str(folder), "PATH": path},
        capture_output=True,
        encoding="utf-8",
        start_new_session=True,
        timeout=60,
    )


def mangled(commands, folder):
    """Those whose program would not get the words that were meant. None of them is run."""
    parts = [_JOIN.split(_OPTIONAL.sub("", _EVERY_FILE.sub("", line))) for line in commands]
    simple = sorted({part for line in parts for part in line})
    typed = "".join(f"words {number} {part}\n" for number, part in enumerate(simple))
    said = zsh(f'words() {{ print -r -- "${{(pj:\\t:)@}}" }}\n{typed}', folder).stdout
    said = said.replace(f"\t{folder}/", "\t~/").splitlines()
    return [
        part
        for number, part in enumerate(simple)
        if "\t".join([str(number), *shlex.split(part, comments=True)]) not in said
    ]


def in_prose(text):
    return _CODE.findall(" ".join(text.split()))


def strings_of(path):
    """A file's messages and help, with a stand-in for each value that is filled in."""
    if path.suffix == ".toml":
        return [stop.get("say", "") for stop in tomllib.loads(path.read_text("utf-8"))["script"]]
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    filled = [node.values for node in nodes if isinstance(node, ast.JoinedStr)]
    inside = {part for parts in filled for part in parts}
    plain = [[node] for node in nodes if isinstance(node, ast.Constant) and node not in inside]
    return [
        "".join(str(part.value) if isinstance(part, ast.Constant) else "X" for part in parts)
        for parts in filled + plain
    ]


@needs_zsh
def test_the_check_notices_what_zsh_mangles(tmp_path):
    bad = ["stepgrad --set a=[8]", "stepgrad resume # later", 'stepgrad --do "say hi!there"']
    assert mangled([*bad, 'stepgrad --set "a=[8]" && b'], tmp_path) == sorted(bad)


@needs_zsh
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_commands(page, tmp_path):
    pieces = re.split(r"^```(\w*)\n", page.read_text("utf-8"), flags=re.MULTILINE)
    commands = in_prose(pieces[0])
    for language, text in zip(pieces[1::2], pieces[2::2], strict=True):
        if language == "sh":
            commands += filter(None, text.replace("\\\n", "").splitlines())
        elif not language:
            commands += in_prose(text)
    assert not mangled(commands, tmp_path)


@needs_zsh
def test_the_commands_in_help_messages_and_lessons(tmp_path):
    files = [path for top in ("engine", "scenarios", "tui") for path in (ROOT / top).rglob("*.py")]
    files += (ROOT / "scenarios").rglob("lesson-*.toml")
    texts = [text for path in files for text in strings_of(path)]
    commands = [found for text in texts for found in [*in_prose(text), *_OPTION.findall(text)]]
    assert len(commands) > 20 and not mangled(commands, tmp_path)


@needs_zsh
def test_the_completion_line_works_in_a_bare_zsh(tmp_path):
    page = (ROOT / "docs/cli.md").read_text("utf-8")
    (line,) = re.findall(r"^\| zsh \| `(.*)` \|$", page, re.MULTILINE)
    # Where compinit distrusts a folder of this machine's, it would stop to ask.
    ran = zsh(f"fpath=(${{^fpath}}(N/^IW))\n{line}\nprint -r -- $_comps[stepgrad]\n", tmp_path)
    assert ran.stdout.split() == ["_stepgrad_completion"], ran.stderr


def test_the_windows_commands_do_what_the_others_do():
    readme = (ROOT / "README.md").read_text("utf-8")
    posix, windows = (re.findall(rf"^{py} (-m venv .*)", readme, re.M) for py in ("python3", "py"))
    assert len(posix) == 2
    assert windows == [line.replace(".venv/bin/", ".venv\\Scripts\\") for line in posix]
