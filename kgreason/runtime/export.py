"""Merges an adapter into its base and writes the result with ONNX Runtime's fused operators."""

import json
import logging
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches numpy the bfloat16 that bases are stored in)
import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto
from safetensors import safe_open

from kgreason.runtime.catalogue import Model
from kgreason.runtime.hub import base_folder
from kgreason.runtime.onnx_writer import CONTRIB, DATA_FILE, OnnxWriter
from kgreason.runtime.progress import track

log = logging.getLogger(__name__)

WeightReader = Callable[[str], NDArray[np.float32]]
Config = dict[str, Any]


def export(model: Model, folder: Path) -> None:
    base = base_folder(model.base)
    log.info("Preparing the %s model for this machine, once.", model.name)
    config = json.loads((base / "config.json").read_bytes())
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(base / name, folder / name)
    lora = model.lora()

    def merged(name: str) -> NDArray[np.float32]:
        # Opened for each weight, so that the pages read are let go again.
        with safe_open(base / "model.safetensors", "np") as file:
            stored = name if name in set(file.keys()) else f"{config['model_type']}.{name}"
            weight: NDArray[np.float32] = file.get_tensor(stored).astype(np.float32)
        layer = name.removesuffix(".weight")
        if f"{layer}.up" in lora:
            weight += lora[f"{layer}.up"] @ lora[f"{layer}.down"]
        return weight

    write = _write_decoder if config["model_type"] == "llama" else _write_encoder
    with (folder / DATA_FILE).open("wb") as data:
        graph = OnnxWriter(data)
        write(graph, merged, config, model.bits)
    graph.save(folder / "model.onnx")


def _write_encoder(graph: OnnxWriter, weight: WeightReader, config: Config, bits: int) -> None:
    """BERT or RoBERTa, on a batch of texts of one length."""

    def dense(values: str, name: str) -> str:
        product = graph.linear(values, weight(f"{name}.weight"), bits)
        return graph.node("Add", product, graph.constant(weight(f"{name}.bias")))

    def add_and_norm(values: str, skipped: str, name: str) -> str:
        scale, shift = (graph.constant(weight(f"{name}.LayerNorm.{p}")) for p in ("weight", "bias"))
        total = graph.node("Add", values, skipped)
        return graph.node(
            "LayerNormalization", total, scale, shift, epsilon=config["layer_norm_eps"]
        )

    first_position = config["pad_token_id"] + 1 if config["model_type"] == "roberta" else 0
    positions = weight("embeddings.position_embeddings.weight")[first_position:]
    hidden = add_and_norm(
        graph.lookup(
            weight("embeddings.word_embeddings.weight"),
            graph.input("token_ids", TensorProto.INT64, ["batch", "length"]),
        ),
        graph.lookup(
            positions + weight("embeddings.token_type_embeddings.weight")[0],
            graph.input("positions", TensorProto.INT64, ["length"]),
        ),
        "embeddings",
    )
    for number in track(range(config["num_hidden_layers"]), "Quantising"):
        layer = f"encoder.layer.{number}"
        attended = graph.node(
            "MultiHeadAttention",
            *(dense(hidden, f"{layer}.attention.self.{p}") for p in ("query", "key", "value")),
            domain=CONTRIB,
            num_heads=config["num_attention_heads"],
        )
        attended = dense(attended, f"{layer}.attention.output.dense")
        hidden = add_and_norm(attended, hidden, f"{layer}.attention.output")
        inner = graph.node("Gelu", dense(hidden, f"{layer}.intermediate.dense"))
        hidden = add_and_norm(dense(inner, f"{layer}.output.dense"), hidden, f"{layer}.output")
    graph.node("Identity", hidden, outputs=[graph.output("vectors")])


def _write_decoder(graph: OnnxWriter, weight: WeightReader, config: Config, bits: int) -> None:
    """Llama with tied embeddings and a key-value cache. It gives the last position's logits."""

    def project(values: str, layer: str, *names: str) -> str:
        stacked = np.concatenate([weight(f"{layer}.{name}_proj.weight") for name in names])
        return graph.linear(values, stacked, bits)

    def norm(values: str, name: str) -> str:
        scale = graph.constant(weight(f"{name}.weight"))
        return graph.node(
            "SimplifiedLayerNormalization", values, scale, epsilon=config["rms_norm_eps"]
        )

    heads, cache_heads = config["num_attention_heads"], config["num_key_value_heads"]
    head_size = config["hidden_size"] // heads
    frequencies = config["rope_theta"] ** (-np.arange(0, head_size, 2) / head_size)
    angles = np.outer(np.arange(config["max_position_embeddings"]), frequencies)
    rotations = [graph.constant(turn(angles).astype(np.float32)) for turn in (np.cos, np.sin)]
    lengths = [
        graph.input("last_positions", TensorProto.INT32, ["batch"]),
        graph.input("longest", TensorProto.INT32, [1]),
    ]
    cache_input = partial(
        graph.input,
        element_type=TensorProto.FLOAT,
        shape=["batch", cache_heads, "capacity", head_size],
    )
    embeddings = weight("model.embed_tokens.weight")
    hidden = graph.lookup(
        embeddings, graph.input("token_ids", TensorProto.INT64, ["batch", "length"])
    )
    for number in track(range(config["num_hidden_layers"]), "Quantising"):
        layer = f"model.layers.{number}"
        slots = (2 * number, 2 * number + 1)
        attended = graph.node(
            "GroupQueryAttention",
            project(norm(hidden, f"{layer}.input_layernorm"), f"{layer}.self_attn", "q", "k", "v"),
            "",
            "",
            *(cache_input(f"past{slot}") for slot in slots),
            *lengths,
            *rotations,
            outputs=[f"attended{number}", *(graph.output(f"present{slot}") for slot in slots)],
            domain=CONTRIB,
            num_heads=heads,
            kv_num_heads=cache_heads,
            do_rotary=1,
        )
        hidden = graph.node("Add", hidden, project(attended, f"{layer}.self_attn", "o"))
        normed = norm(hidden, f"{layer}.post_attention_layernorm")
        gate = project(normed, f"{layer}.mlp", "gate")
        gate = graph.node("QuickGelu", gate, domain=CONTRIB, alpha=1.0)  # SiLU
        inner = graph.node("Mul", gate, project(normed, f"{layer}.mlp", "up"))
        hidden = graph.node("Add", hidden, project(inner, f"{layer}.mlp", "down"))
    last = graph.node("Gather", hidden, graph.constant(np.array(-1)), axis=1)
    logits = graph.linear(norm(last, "model.norm"), embeddings, bits=8)
    graph.node("Identity", logits, outputs=[graph.output("logits")])
