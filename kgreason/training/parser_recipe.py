"""Trains the parser: a LoRA adapter and the heads, on essays, microtexts and everyday texts."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, dropout
from transformers import AutoModel

from kgreason.argument import ArgumentGraph
from kgreason.layout import Word, split_words
from kgreason.runtime.catalogue import HEAD_PREFIX
from kgreason.runtime.engine import load_tokenizer
from kgreason.runtime.hub import base_folder
from kgreason.structure import heads
from kgreason.structure.heads import Heads, Indices, Span
from kgreason.structure.windows import cut_windows
from kgreason.training import corpora
from kgreason.training.loop import SEED, Parameters, add_lora, fit, save_adapter
from kgreason.training.mixing import UNMARKED, mixed_texts
from kgreason.training.published import Labelled, published_texts

BASE = "cross-encoder/nli-MiniLM2-L6-H768"
EPOCHS = 6
RANK = 32
RATE = 7e-4
MIXED_RATE = 3e-4
BATCH_CHARACTERS = 2500
ATTACK_WEIGHT = 1.5
LEAST_IN_UNITS = 0.6  # of the words of a text that argues


def train_parser(data: Path, output: Path) -> None:
    graphs = [
        *corpora.essays(data, "train"),
        *corpora.microtexts(data),
        *corpora.everyday_texts("train"),
    ]
    fit_parser(graphs, published_texts(data, "train"), output, EPOCHS, BATCH_CHARACTERS)


def fit_parser(
    graphs: list[ArgumentGraph],
    published: Sequence[Labelled],
    output: Path,
    epochs: int,
    batch_characters: int,
) -> None:
    torch.manual_seed(SEED)
    folder = base_folder(BASE)
    tokenizer = load_tokenizer(folder)
    encoder = AutoModel.from_pretrained(
        folder,
        add_pooling_layer=False,
        attention_probs_dropout_prob=0.0,
        attn_implementation="eager",  # the fused kernel's backward pass is slow on a CPU
    ).train()
    parameters = add_lora(encoder, RANK, lambda _: True)
    weights = _new_heads(encoder.config.hidden_size)
    parameters |= {HEAD_PREFIX + name: weight for name, weight in weights.items()}
    layers = Heads(weights, torch, partial(dropout, p=0.15))

    def losses(batch: list[ArgumentGraph]) -> Iterator[torch.Tensor]:
        for graph in batch:
            yield from _text_losses(graph, tokenizer, encoder, layers)

    batches = _batches(graphs, epochs, batch_characters)
    fit(parameters, batches, losses, RATE, output / "parser.checkpoint")
    if published:
        batches = _batches(mixed_texts(graphs, published, random.Random(SEED)), 1, batch_characters)
        fit(parameters, batches, losses, MIXED_RATE, output / "parser-mixed.checkpoint")
    save_adapter(parameters, output / "parser.safetensors", BASE, bits=8)


def _new_heads(encoder_size: int) -> Parameters:
    def initial(name: str, shape: tuple[int, ...]) -> torch.Tensor:
        if name.endswith(".weight"):
            return torch.randn(shape) * 0.6 / float(np.sqrt(shape[0]))
        return torch.randn(shape) * (0.1 if name.endswith(".features") else 0)

    shapes = heads.weight_shapes(encoder_size)
    return {name: torch.nn.Parameter(initial(name, shape)) for name, shape in shapes.items()}


def _batches(
    graphs: list[ArgumentGraph], epochs: int, characters: int
) -> list[list[ArgumentGraph]]:
    shuffler = random.Random(SEED)
    batches: list[list[ArgumentGraph]] = [[]]
    for _ in range(epochs):
        for graph in shuffler.sample(graphs, len(graphs)):
            if sum(len(member.text) for member in batches[-1]) > characters:
                batches.append([])
            batches[-1].append(graph)
    return batches


def _varied_words(graph: ArgumentGraph) -> list[Word]:
    """People leave out titles, paragraph breaks, capitals and the last full stop."""
    words = split_words(graph.text)
    untitled, flat, lower, unstopped = (
        torch.rand(4) < torch.tensor([0.4, 0.1, 0.05, 0.1])
    ).tolist()
    body = next((n for n, word in enumerate(words) if n and word.gap == "\n"), 0)
    if untitled and graph.units and words[body].start <= (graph.units[0].start or 0):
        words = words[body:]
    if flat:
        words[1:] = [replace(word, gap=word.gap and " ") for word in words[1:]]
    if lower:
        words = [replace(word, text=word.text.lower()) for word in words]
    return words[:-1] if unstopped and words[-1].text == "." else words


def _text_losses(
    graph: ArgumentGraph, tokenizer: Tokenizer, encoder: torch.nn.Module, layers: Heads
) -> Iterator[torch.Tensor]:
    found: dict[str, int] = {}  # each unit's paragraph
    vectors = []
    paragraph = 0
    for window in cut_windows(_varied_words(graph), tokenizer):
        tokens = encoder(torch.tensor([window.token_ids])).last_hidden_state[0].float()
        numbers = paragraph + np.cumsum([word.gap == "\n" for word in window.words])
        paragraph = numbers[-1]
        starts = np.array([word.start for word in window.words])
        tags = torch.full((len(starts),), heads.OUTSIDE)
        spans: list[Span] = []
        for unit in graph.units:
            first, past = np.searchsorted(starts, [unit.start or 0, unit.end or 0]).tolist()
            if first < past and unit.id not in found:
                tags[first], tags[first + 1 : past] = heads.BEGIN, heads.INSIDE
                spans.append((first, past))
                found[unit.id] = numbers[first]
        argues, tag_logits = layers.score_window(window, tokens)
        unmarked = graph.metadata.get(UNMARKED)
        truth = torch.tensor(float(bool(spans or unmarked)))
        yield 0.3 * binary_cross_entropy_with_logits(argues, truth)
        if unmarked:  # or the tagger learns that no published prose has units
            in_units = 1 - tag_logits.float().softmax(-1)[:, heads.OUTSIDE].mean()
            yield (math.log(LEAST_IN_UNITS) - in_units.clamp(min=1e-4).log()).relu()
        else:
            yield cross_entropy(tag_logits, tags, reduction="sum") / 60
        if spans:
            vectors.append(layers.pool_units(window, tokens, spans))
    if vectors:
        yield _tree_loss(graph, torch.cat(vectors), np.array(list(found.values())), layers) / 16


def _tree_loss(
    graph: ArgumentGraph, vectors: torch.Tensor, paragraphs: Indices, layers: Heads
) -> torch.Tensor:
    def rare_class_loss(logits: torch.Tensor, truth: list[bool]) -> torch.Tensor:
        return binary_cross_entropy_with_logits(
            logits,
            torch.tensor(truth).float(),
            reduction="sum",
            pos_weight=torch.tensor(ATTACK_WEIGHT),
        )

    units = graph.units
    vectors, kind_logits, opposes = layers.score_units(vectors, paragraphs)
    kinds = torch.tensor([heads.KINDS.index(unit.kind) for unit in units])
    loss = cross_entropy(kind_logits, kinds, reduction="sum")
    loss = loss + rare_class_loss(opposes, [unit.role == "opponent" for unit in units])

    # At inference any statement of the thesis may be the one that takes the links.
    theses = [index for index, unit in enumerate(units) if unit.kind == "major_claim"]
    thesis = theses.pop(int(torch.randint(len(theses), ())))
    position = {unit.id: thesis if n in theses else n for n, unit in enumerate(units)}
    parents, allowed = heads.candidate_parents(len(units), thesis, theses)
    link_logits, attacks = layers.score_links(vectors, paragraphs, thesis, parents)
    link_logits = link_logits.masked_fill(torch.from_numpy(~allowed), -1e4)
    children, choices, attacking = [], [], []
    for inference in graph.inferences:
        child = position[inference.premises[0]]
        for choice in np.flatnonzero(
            allowed[child] & (parents[child] == position[inference.target])
        ):
            children.append(child)
            choices.append(int(choice))
            attacking.append(inference.kind == "attack")
    targets = torch.tensor(choices, dtype=torch.long)
    loss = loss + cross_entropy(link_logits[children], targets, reduction="sum")
    return loss + rare_class_loss(attacks[children, choices], attacking)
