"""Concept linking as a spaCy component: `nlp.add_pipe("kgreason_concepts")`."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc

from kgreason.background import Background
from kgreason.store import open_store


@Language.factory("kgreason_concepts", default_config={"store": None, "spans_key": "concepts"})
def concept_linker(
    nlp: Language, name: str, store: str | None, spans_key: str
) -> Callable[[Doc], Doc]:
    """Each span's `kb_id_` is a concept's IRI, and its `label_` is the source or "unknown"."""
    if store:
        with open_store(store) as opened:
            explainer = Background(opened).explainer()
    else:
        explainer = Background().explainer()

    def link(document: Doc) -> Doc:
        spans = (
            document.char_span(
                m.start or 0, m.end or 0, m.source or "unknown", m.id, alignment_mode="expand"
            )
            for m in explainer.link(document.text)
        )
        document.spans[spans_key] = [span for span in spans if span is not None]
        return document

    return link
