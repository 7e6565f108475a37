"""What a release stored must open whole in every later one. Never rewrite `stores/`."""

import json
import shutil
from pathlib import Path

import kgreason
from kgreason.knowledge.batches import Concept, Fact, Label


def test_a_store_of_format_1_opens_whole(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "stores" / "1", tmp_path / "1")
    document = json.loads((folder / "document.json").read_bytes())
    with kgreason.open_store(folder) as store:
        assert store.get(document["id"]) == kgreason.ArgumentGraph.from_dict(document)
        assert [row["action"] for row in store.corrections(document["id"])] == ["label"]
        (source,) = store.sources()
        assert [row for batch in store.read_source(source) for row in batch.rows()] == [
            Concept("urn:frost", "frost", "garden", "ice at night"),
            Label("urn:frost", "rime"),
            Fact("urn:frost", "kills", "urn:plant", "garden", 0.5),
        ]
