"""No module of stepgrad imports itself by way of others, not even for its types alone."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]
FILES = {
    ".".join(("stepgrad", *path.relative_to(ROOT).with_suffix("").parts)): path
    for folder in ("engine", "scenarios", "tui")
    for path in (ROOT / folder).rglob("*.py")
}


def imported(module):
    package = module.rpartition(".")[0]
    for node in ast.walk(ast.parse(FILES[module].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                choices = (f"{base}.{alias.name}", base, f"{base}.__init__")
                yield next(choice for choice in choices if choice in FILES)


def test_there_are_no_import_cycles():
    graph = {module: set(imported(module)) - {module} for module in FILES}
    assert sum(map(len, graph.values())) > len(graph)
    TopologicalSorter(graph).prepare()  # This raises CycleError, which names the modules.
