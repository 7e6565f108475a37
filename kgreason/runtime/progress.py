"""Progress of long work. The library never prints: a shell installs the display."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Display = Callable[[Sequence[Any], str], Iterable[Any]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


def track(items: Sequence[Item], description: str) -> Iterator[Item]:
    show = display.get()
    return iter(show(items, description) if show else items)
