"""How the maps tell kinds apart: by a sign, a word and a line, and only then by colour."""

from typing import NamedTuple

from kgreason.argument import Inference, InferenceKind, Unit, UnitKind
from kgreason.outline import kind_name

INK, MUTED, PAPER = "#1c2430", "#566070", "#ffffff"
FILLS: dict[UnitKind, str] = {"major_claim": "#fff3d1", "claim": "#e6effb", "premise": "#f5f6f8"}


class Look(NamedTuple):
    sign: str
    colour: str
    dashed: bool


LOOKS: dict[InferenceKind, Look] = {
    "support": Look("+", "#17694a", dashed=False),
    "attack": Look("\u2212", "#b3352b", dashed=True),
    "undercut": Look("\u00d7", "#8a3fa0", dashed=True),
    "rephrase": Look("=", MUTED, dashed=False),
}


def caption(node: Unit | Inference) -> str:
    if isinstance(node, Unit):
        words = [
            f"{kind_name(node).title()} {node.id}",
            node.label,
            node.role == "opponent" and "opposing",
        ]
    else:
        verb = f"{node.kind}s" if node.id else "restates"
        together = " together" * (len(node.premises) > 1)
        words = [
            f"{LOOKS[node.kind].sign} {verb}{together}",
            node.label or (node.scheme or "").replace("_", " "),
        ]
    return " \u00b7 ".join(word for word in words if word)
