"""Lets the templates that read the same texts cut them into tokens only once."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from .grams import Tokens

# For each way of cutting, the texts that have been cut so and their tokens.
Shared = dict[Hashable, list[tuple[Sequence[str], Tokens]]]
_current: ContextVar[Shared | None] = ContextVar("shared tokens", default=None)


@contextmanager
def sharing(templates: int = 1, kept: Shared | None = None) -> Iterator[None]:
    """Within this, so many templates share their tokens. They last longer only in `kept`.

    A template that is alone keeps none, since tokens take about as much memory as their texts.
    """
    if kept is None:
        kept = _current.get()
    previous = _current.set({} if kept is None and templates > 1 else kept)
    try:
        yield
    finally:
        _current.reset(previous)


def shared(way: Hashable, texts: Sequence[str], cut: Callable[[], Tokens]) -> Tokens:
    """What `cut` gives, unless equal texts have been cut in the same `way` already."""
    if (kept := _current.get()) is None:
        return cut()
    known = kept.setdefault(way, [])
    for others, tokens in known:
        if others == texts:  # This is quick, since lists that are equal hold the very same strings.
            return tokens
    known.append((texts, tokens := cut()))
    return tokens
