"""The generator's input, the same in training and in use."""

from collections.abc import Sequence

from kgreason.argument import Path
from kgreason.layout import one_line

MAX_SIDE_CHARACTERS = 500
MIN_PATH_RELEVANCE = 0.3  # a weaker path costs time and leads the generator astray


def warrant_prompt(premise: str, claim: str, kind: str, paths: Sequence[Path]) -> str:
    reason, claim = (one_line(side)[:MAX_SIDE_CHARACTERS].rstrip(". ") for side in (premise, claim))
    facts = [f"Facts: {path.text}\n" for path in paths[:1] if path.relevance >= MIN_PATH_RELEVANCE]
    if kind == "support":
        lead = f"Claim: {claim}\nEvidence: {reason}\nThis supports the claim because in general:"
    else:
        lead = f"Claim: {claim}\nObjection: {reason}\nThis undermines the claim because in general:"
    return "".join([*facts, lead])
