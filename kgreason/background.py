"""A store's knowledge, ready to be searched. It follows the store's imports."""

from typing import TYPE_CHECKING

from kgreason.store import Store
from kgreason.store.sources import knowledge_version, starter_source

if TYPE_CHECKING:
    from kgreason.knowledge.explainer import Explainer


class Background:
    def __init__(self, store: Store | None, dbpedia: str | None, entities: str | None) -> None:
        self._store = store
        self._explainer: Explainer | None = None

    def version(self) -> str:
        return knowledge_version(self._store.sources() if self._store else [starter_source()])

    def explainer(self) -> "Explainer":
        from kgreason.knowledge.explainer import Explainer

        self._explainer = self._explainer or Explainer.load()
        return self._explainer
