"""A hash of what a Python function does: its code, and the user's values and code that it uses.

Comments, layout and other functions in the same file make no difference to it.
"""

import hashlib
import re
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from functools import cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

DEEPEST = 40  # levels of helpers and containers


def function_hash(function: object) -> str:
    """It starts with Python's version, since each version compiles the same source its own way."""
    digest = hashlib.sha256()
    for part in _parts(function, {}, 0):
        digest.update(part if isinstance(part, bytes) else f"{part!a}\0".encode())
    return f"{sys.implementation.cache_tag}:{digest.hexdigest()}"


def comparable(first: str, second: str) -> bool:
    return first.partition(":")[0] == second.partition(":")[0]


def _parts(value: Any, seen: dict[int, object], depth: int) -> Iterator[object]:
    if isinstance(value, str | bytes | int | float | complex | np.generic | None):
        yield value
    elif isinstance(value, np.ndarray) and value.dtype != object:
        yield value.tobytes()
    elif depth < DEEPEST and id(value) not in seen:
        # Python may or may not share equal tuples, and the hash must not depend on which.
        if not isinstance(value, tuple | frozenset):
            seen[id(value)] = value
        yield type(value).__name__
        for inner in _contents(value):
            yield from _parts(inner, seen, depth + 1)


def _contents(value: Any) -> list[Any]:
    if isinstance(value, FunctionType) and not _is_installed(value.__code__.co_filename):
        return _of_function(value)
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, Mapping):
        return sorted(value.items(), key=lambda item: repr(item[0]))
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)  # their own order changes from one process to the next
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, re.Pattern):
        return [value.pattern, value.flags]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if callable(value) and (wrapped := getattr(value, "__wrapped__", None)):
        return [wrapped]
    kind = value if isinstance(value, type) else type(value)
    methods = [member for member in vars(kind).values() if isinstance(member, FunctionType)]
    if any(not _is_installed(method.__code__.co_filename) for method in methods):
        return [methods, {} if value is kind else getattr(value, "__dict__", {})]
    return [getattr(value, "__name__", None)]  # a library's own objects are known by name only


def _of_function(function: FunctionType) -> list[Any]:
    names = _names(function.__code__)
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    used += [cell.cell_contents for cell in function.__closure__ or ()]
    for module in [value for value in used if isinstance(value, ModuleType)]:
        if (file := getattr(module, "__file__", None)) and not _is_installed(file):
            used += [vars(module)[name] for name in names if name in vars(module)]
    return [function.__code__, function.__defaults__, function.__kwdefaults__, *used]


def _names(code: CodeType) -> list[str]:
    inner = [name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each)]
    return [*code.co_names, *inner]


@cache
def _is_installed(file: str) -> bool:
    libraries = (sysconfig.get_path("stdlib"), "<frozen")
    return file.startswith(libraries) or "site-packages" in file or "dist-packages" in file
