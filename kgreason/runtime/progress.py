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


def meter(total_bytes: int, description: str) -> Callable[[int], None]:
    """For work on a stream: call the result with the number of bytes done so far."""
    megabytes, shown = track(range(total_bytes // 10**6), f"{description} (MB)"), 0

    def advance(done: int) -> None:
        nonlocal shown
        while shown <= done // 10**6:
            next(megabytes, None)
            shown += 1

    return advance
