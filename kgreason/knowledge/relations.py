"""How each relation reads in a sentence, and how little it explains."""

from typing import NamedTuple


class Relation(NamedTuple):
    phrase: str
    negated_phrase: str
    vagueness: float


RELATIONS = {
    "Antonym": Relation("is the opposite of", "is not the opposite of", 0.25),
    "AtLocation": Relation("is found at", "is not found at", 0.2),
    "CapableOf": Relation("can", "cannot", 0.05),
    "Causes": Relation("causes", "does not cause", 0.0),
    "CausesDesire": Relation("makes one want to", "does not make one want to", 0.05),
    "CreatedBy": Relation("is created by", "is not created by", 0.05),
    "DefinedAs": Relation("means", "does not mean", 0.15),
    "DefinedBy": Relation("is defined in terms of", "is not defined in terms of", 0.25),
    "DerivedFrom": Relation("is akin to", "is not akin to", 0.15),
    "Desires": Relation("wants", "does not want", 0.05),
    "Entails": Relation("entails", "does not entail", 0.05),
    "HasA": Relation("has", "does not have", 0.1),
    "HasContext": Relation("belongs to the field of", "is outside the field of", 0.2),
    "HasPrerequisite": Relation("requires", "does not require", 0.0),
    "HasProperty": Relation("is", "is not", 0.2),
    "HasSubevent": Relation("involves", "does not involve", 0.1),
    "IsA": Relation("is a kind of", "is not a kind of", 0.15),
    "LocatedNear": Relation("is found near", "is not found near", 0.3),
    "MadeOf": Relation("is made of", "is not made of", 0.1),
    "MotivatedByGoal": Relation("is done for", "is not done for", 0.0),
    "PartOf": Relation("is part of", "is not part of", 0.1),
    "ReceivesAction": Relation("can undergo", "cannot undergo", 0.15),
    "RelatedTo": Relation("is related to", "is not related to", 0.4),
    "SimilarTo": Relation("is similar to", "is not similar to", 0.2),
    "UsedFor": Relation("is used for", "is not used for", 0.05),
}


def vagueness(relation: str) -> float:
    """That one thing is not a kind of another is true of nearly any pair."""
    return RELATIONS[relation.removeprefix("Not")].vagueness + 0.15 * relation.startswith("Not")


def as_clause(head: str, relation: str, tail: str) -> str:
    known = RELATIONS[relation.removeprefix("Not")]
    return f"{head} {known.negated_phrase if relation.startswith('Not') else known.phrase} {tail}"
