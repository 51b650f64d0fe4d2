"""A run file may read data outside its folder if that is the very data that it was saved with.

Whoever made the hash knew those cells already, so nothing is given away. But the hash covers
only the columns that a run reads, and not the names of the classes. So a file counts as matching
only if nothing else in the run file could draw more out of it.
"""

import os
from pathlib import Path
from typing import Any

from ...engine.errors import UserError
from ..data.data_cache import DataCache
from ..files.access import Access, named_files, real, with_linked
from ..files.paths import located
from ..resources.loader import ResourceLoader
from .runfile import RunFile, StoredRun


def allow_matching(file: RunFile, data_cache: DataCache) -> None:
    access, folder = data_cache.resources.access, data_cache.resources.folder

    def paths(values: Any) -> set[Path]:
        found = {real(located(name, folder)) for name in named_files(values)}
        # To read a pipe or a device is to use it up, or to wait for ever.
        return {path for path in found if os.path.isfile(path) or os.path.isdir(path)}

    named = [(run, paths(run.scenario.get("data"))) for run in file.runs]
    if all(access.permits(path) for path in set().union(*(found for _, found in named))):
        return
    matching: set[Path] = set()
    suspect = paths([run.scenario.get("scenes") for run in file.runs])
    verdicts: dict[str, bool | None] = {}  # the runs of a sweep mostly share theirs
    for run, found in named:
        key = repr([run.data_hash, *map(run.scenario.get, ("data", "features", "graph"))])
        if found and key not in verdicts:
            verdicts[key] = _matches(file, run, data_cache, found)
        if verdicts.get(key):
            matching |= found
        elif verdicts.get(key) is None or run is file.run:  # new runs start from the current one
            suspect |= found
    # `show` and `record` copy scripts and other runs into a scenario, where no hash limits them.
    scripted = any(run.scenario.get("script") for run in file.runs)
    granted = [each for path in matching - suspect for each in with_linked(path)]
    if scripted or not all(verdicts.values()):
        access.lent.update(granted)
    else:
        access.allow(granted)


def _matches(file: RunFile, run: StoredRun, data_cache: DataCache, paths: set[Path]) -> bool | None:
    """Whether these files hold the data that the run was saved with.

    False is safe too, since the run will refuse the data as changed. None means that the run could
    read something which the hash does not cover.
    """
    features = run.scenario.get("features")
    if not (run.data_hash and features) or run.scenario.get("graph"):
        return None
    resources = data_cache.resources
    access = Access([each for path in paths for each in with_linked(path)])
    trial = DataCache(
        ResourceLoader(resources.folder, {}, resources.on_progress, {}, access), data_cache.table
    )
    try:
        problem = run.problem(trial)
        if problem.data_hash != run.data_hash:
            return False
    except UserError:  # Its message may quote the file, so it must not be shown.
        return False
    # With a target given by its position, a save would disclose that column's name.
    if "target" in problem.examples.raw_data.settled:
        return None
    return set(problem.examples.task.class_names) <= set(file.task.class_names) or None
