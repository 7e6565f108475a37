"""Typed named entities, from the user's spaCy pipeline or a token classifier of the hub."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from kgreason.argument import Mention
from kgreason.errors import ModelError
from kgreason.knowledge.linking import unknown_mention


class Entity(NamedTuple):
    start: int
    end: int
    type: str


def load_recogniser(name: str) -> Callable[[str], list[Entity]]:
    """`name` is `spacy:` and a pipeline's name or folder, or a hub model's name or folder."""
    try:
        return _from_spacy(name[6:]) if name.startswith("spacy:") else _from_hub(name)
    except ModuleNotFoundError as error:
        raise ModelError(
            f"{name} needs {error.name}: run `pip install '.[train]'` in kgreason's folder"
        ) from error
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot load {name}: check its name, and the connection") from error


def spacy_entities(document: Any) -> list[Entity]:
    return [Entity(span.start_char, span.end_char, span.label_) for span in document.ents]


def with_entities(text: str, mentions: list[Mention], entities: list[Entity]) -> list[Mention]:
    """Types the mentions that are entities, and adds the entities that no source knows."""
    types = {(entity.start, entity.end): entity.type for entity in entities}
    known = {(mention.start, mention.end) for mention in mentions}
    unknown = [unknown_mention(text, *span) for span in types if span not in known]
    return [
        replace(mention, entity_type=types.get((mention.start or 0, mention.end or 0)))
        for mention in [*mentions, *unknown]
    ]


def _from_spacy(name: str) -> Callable[[str], list[Entity]]:
    import spacy

    pipeline = spacy.load(name)
    return lambda text: spacy_entities(pipeline(text))


def _from_hub(name: str) -> Callable[[str], list[Entity]]:
    from transformers import pipeline

    tagger: Any = pipeline(
        "token-classification",
        name,
        aggregation_strategy="first",
        stride=64,
        model_kwargs={"use_safetensors": True},
    )
    return lambda text: [Entity(e["start"], e["end"], e["entity_group"]) for e in tagger(text)]
