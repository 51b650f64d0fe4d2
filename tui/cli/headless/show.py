"""`stepgrad show`: a scenario to copy and edit."""

from __future__ import annotations

from pathlib import Path

from ....scenarios.files.access import Access
from ....scenarios.format.writing import scenario_text
from ....scenarios.opening import open_problem
from ....scenarios.resources.loader import ResourceLoader
from ...source import Source
from ..telling import ask
from ..working import put, working


def show(source: Source) -> None:
    with working() as progress:
        resources = ResourceLoader(Path.cwd(), source.functions(), progress, access=Access(ask=ask))
        resources.access.allow(source.allow)
        text = scenario_text(open_problem(source.name, source.target, source.changes(), resources))
    put(text.rstrip("\n"))
