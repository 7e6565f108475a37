"""Loads every brat, microtext, CoNLL and AIF file of a data folder, and round-trips each.

    python benchmarks/corpora.py DATA [--limit FILES] [--across]

Prints each corpus's counts and refusals. The status is 1 if a round trip changed a document.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from kgreason import ArgumentGraph, InputError
from kgreason.formats import WRITERS, read_documents, write

CORPORA = {
    "aaec-v2": ("brat", "**/*.ann"),
    "aaec-v1": ("brat", "**/*.ann"),
    "abstrct": ("brat", "**/*.ann"),
    "argument-templates": ("brat", "**/*.ann"),
    "microtexts-1/corpus/en": ("microtext", "*.xml"),
    "microtexts-1/corpus/de": ("microtext", "*.xml"),
    "microtexts-multilayer": ("microtext", "**/*.xml"),
    "aaec-conll-eger/Essay_Level": ("conll", "*.dat*"),
    "aaec-conll-eger/Paragraph_Level": ("conll", "*.dat*"),
    "web-discourse-conll": ("conll", "**/*.txt"),
    "mtl-am-bio": ("conll", "21k/*/*.txt"),
    "aif-araucaria": ("aif", "nodesets/*.json"),
    "aif-us2016": ("aif", "nodesets/*.json"),
    "aif-iac": ("aif", "nodesets/*.json"),
    "aif-microtexts": ("aif", "nodesets/*.json"),
}


def essence(graph: ArgumentGraph) -> Any:
    """All that an annotated file says, with positions in place of ids."""
    names: dict[str | None, Any] = {unit.id: n for n, unit in enumerate(graph.units)}
    names |= {i.id: (i.kind, [names[name] for name in i.premises]) for i in graph.inferences}
    units = [(u.spans, u.text, u.kind, u.label, u.role, names.get(u.restates)) for u in graph.units]
    links = [(names[i.id], names[i.target], i.label, i.scheme) for i in graph.inferences]
    kept = graph.extra.get("aif", {})
    edges = [(edge["fromID"], edge["toID"]) for edge in kept.get("edges", ())]
    extras = graph.extra | {"aif": kept | {"edges": edges}}, [unit.extra for unit in graph.units]
    return graph.text, graph.topic, graph.metadata, units, sorted(map(repr, links)), extras


def tally(graph: ArgumentGraph) -> Counter[str]:
    counts = Counter(documents=1, units=len(graph.units))
    counts.update(f"unit {unit.label or unit.kind}" for unit in graph.units)
    counts.update(f"role {unit.role}" for unit in graph.units)
    counts.update(f"link {i.kind}" for i in graph.inferences)
    counts.update(f"link {i.label}" for i in graph.inferences if i.label and not i.scheme)
    counts["linked premises"] += sum(len(i.premises) - 1 for i in graph.inferences)
    counts.update(f"kept {node['type']}" for node in graph.extra.get("aif", {}).get("nodes", ()))
    return +counts


def survives(graph: ArgumentGraph, format_name: str, scratch: Path) -> bool:
    files = write([graph], format_name).files
    paths = [scratch / f"copy{Path(name).suffix}" for name in files]
    for path, text in zip(paths, files.values(), strict=True):
        path.write_bytes(text.encode())
    copies = [copy for _, copy in read_documents([str(paths[0])])]
    for path in paths:
        path.unlink()
    return [isinstance(copy, ArgumentGraph) and essence(copy) for copy in copies] == [
        essence(graph)
    ]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--limit", type=int, help="at most this many files of each corpus")
    parser.add_argument("--across", action="store_true", help="also write every other format")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for corpus, (format_name, pattern) in CORPORA.items():
            files = sorted((options.data / corpus).glob(pattern))[: options.limit]
            counts: Counter[str] = Counter()
            print(f"{corpus}: {len(files):,} {format_name} files")
            total["files"] += len(files)
            for place, graph in read_documents(map(str, files)):
                if isinstance(graph, InputError):
                    total["refused"] += 1
                    print(f"  refused {Path(place).name}: {graph}")
                    continue
                counts += tally(graph)
                same = survives(graph, format_name, Path(scratch))
                total["unchanged by a round trip" if same else "changed"] += 1
                if not same:
                    print(f"  changed by a round trip: {place}")
                for other in WRITERS if options.across else ():
                    write([graph], other)
            print("  " + ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items())))
    print(", ".join(f"{name} {count:,}" for name, count in total.items()))
    return total["changed"] > 0 or not total["files"]


if __name__ == "__main__":
    sys.exit(main())
