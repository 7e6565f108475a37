"""What a view of a store must do to catch up with its documents."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from kgreason.store.base import Entry, Store, _entry

BATCH_DOCUMENTS = 500


@dataclass(frozen=True)
class Changes:
    """A view drops `stale`, adds `batches()` with each entry's revision, then keeps `stamp`."""

    store: Store
    stamp: str
    stale: list[str]  # deleted or replaced
    fresh: list[str]  # added or replaced

    def batches(self) -> Iterator[list[Entry]]:
        """Each revision is that of the content as read, so a write meanwhile is never missed."""
        for start in range(0, len(self.fresh), BATCH_DOCUMENTS):
            graphs = self.store.find_all(self.fresh[start : start + BATCH_DOCUMENTS])
            yield [_entry(graph) for graph in graphs]


def changes_since(
    store: Store, stamp: str | None, held: Callable[[], Mapping[str, str]]
) -> Changes | None:
    """None if the store still has `stamp`. `held` gives the view's revisions by document id."""
    now = store.stamp()
    if now == stamp:
        return None
    seen, current = held(), store.revisions()
    stale = [name for name, revision in seen.items() if current.get(name) != revision]
    fresh = [name for name, revision in current.items() if seen.get(name) != revision]
    return Changes(store, now, stale, fresh)
