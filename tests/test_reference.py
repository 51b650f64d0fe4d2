"""The manual agrees with the code. Run this file to rewrite the tables in docs/keys.md."""

import re
from pathlib import Path

from stepgrad.engine.debugger.commands import COMMANDS, by_topic
from stepgrad.engine.views.catalog import PANES
from stepgrad.tui.keys import KEYS
from stepgrad.tui.panes.catalog import pane_class

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/keys.md"
ARCHITECTURE = ROOT / "docs/architecture.md"
SOURCE = ("engine", "scenarios", "tui")


def table(header, rows):
    lines = (
        [cell.replace("|", r"\|") for cell in row] for row in [header, ["---"] * len(header), *rows]
    )
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def current_page():
    def command(key):
        return f"`{text}`" if (text := key.command.strip(": ")) else ""

    tables = {
        "keys": table(
            ["Key", "Does", "Command"], ([f"`{k.key}`", k.does, command(k)] for k in KEYS.values())
        ),
        "commands": "\n".join(
            table([topic, "Does"], ([f"`{c.usage}`", c.summary] for c in commands))
            for topic, commands in by_topic().items()
        ),
    }
    page = PAGE.read_text("utf-8")
    return re.sub(
        r"(?s)(<!-- (keys|commands) -->\n).*?(?=<!-- end)", lambda m: m[1] + tables[m[2]], page
    )


def test_the_tables_match_the_code():
    assert PAGE.read_text("utf-8") == current_page()
    assert sorted(c.name for listed in by_topic().values() for c in listed) == sorted(COMMANDS)


def panes_described(text):
    """A pane is described by a row of a table of panes: its name as code, then a sentence."""
    tables = re.findall(r"^\| Pane \| Shows \|\n((?:\|.*\n)+)", text, re.MULTILINE)
    return set(re.findall(r"^\| `(\w+)` \| \S+ \S+ \S.* \|$", "".join(tables), re.MULTILINE))


def test_every_pane_has_a_widget_and_is_documented():
    docs = "\n".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    assert panes_described(docs) == set(PANES)
    assert [pane_class(name).__name__ for name in PANES] == [f"{n.title()}Pane" for n in PANES]


def test_a_mention_does_not_describe_a_pane():
    elsewhere = (
        "The `loss`, weights, and so on.\n\n| Key | Holds |\n| `loss` | The loss to use. |\n"
    )
    assert not panes_described(f"| Pane | Shows |\n| `why` | |\n\n{elsewhere}")


def sections(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        prose = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
        for name, section in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", prose):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            assert not section or section in sections(target), f"{page.name}: {name}#{section}"


def missing_paths(text):
    """A short name, such as `training/`, must lie in a folder that its line names before it."""
    missing = []
    for line in text.splitlines():
        folders = [ROOT]
        for name in re.findall(r"`(?:python )?([\w./-]+)`", line):
            if (ROOT / name).is_dir() and not name.endswith("/"):
                folders.append(ROOT / name)
            is_path = re.search(r"/|\.(py|txt|tcss)$", name)
            if is_path and not any((folder / name).exists() for folder in folders):
                missing.append(name)
    return missing


def test_the_architecture_names_only_paths_that_exist():
    assert not missing_paths(ARCHITECTURE.read_text("utf-8"))
    stale = "`tui` has `cli/`, `autograd/` and `gone.py`.\n`panes/`, `engine/gone`"
    assert missing_paths(stale) == ["autograd/", "gone.py", "panes/", "engine/gone"]


def test_the_architecture_names_every_top_package():
    named = set(re.findall(r"`([\w/]+?)/?`", ARCHITECTURE.read_text("utf-8")))
    packages = [file.parent for top in SOURCE for file in (ROOT / top).glob("*/__init__.py")]
    assert packages
    assert not [p for p in packages if not {p.name, f"{p.parent.name}/{p.name}"} & named]


def test_the_architecture_names_only_classes_and_constants_that_exist():
    source = "\n".join(f.read_text("utf-8") for top in SOURCE for f in (ROOT / top).rglob("*.py"))
    defined = set(re.findall(r"(?m)^(?:class )?([A-Z]\w+)", source))
    named = set(re.findall(r"`(?!STEPGRAD_)([A-Z]\w+)[`.]", ARCHITECTURE.read_text("utf-8")))
    assert named and not named - defined


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
