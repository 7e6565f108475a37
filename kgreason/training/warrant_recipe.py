"""Trains the generators of implicit premises on the pairs written for this project."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch.nn.functional import cross_entropy
from transformers import AutoModelForCausalLM

from kgreason.background import Background
from kgreason.explication.prompt import warrant_prompt
from kgreason.runtime.engine import load_tokenizer
from kgreason.runtime.hub import base_folder
from kgreason.runtime.progress import track
from kgreason.training.corpora import WarrantRow, warrant_rows
from kgreason.training.loop import IN_BF16, SEED, add_lora, fit, save_adapter

RANK = 8
BATCH_ROWS = 6
ADAPTED = ("q_proj", "v_proj", "o_proj", "down_proj")
PATH_SHARE = 0.6  # the others are seen without their path, so that none is needed


@dataclass(frozen=True)
class Recipe:
    name: str
    base: str
    bits: int
    frozen_layers: int  # no gradient passes through the lowest layers, which saves their time
    rate: float


DEFAULT = Recipe("warrants", "HuggingFaceTB/SmolLM2-1.7B-Instruct", 8, 8, 6e-4)
FAST = Recipe("warrants-fast", "HuggingFaceTB/SmolLM2-135M-Instruct", 8, 6, 1.5e-3)


class Example(NamedTuple):
    prompt: list[int]
    warrants: list[list[int]]


def train_default(_data: Path, output: Path) -> None:
    fit_generator(DEFAULT, warrant_rows("train"), output)


def train_fast(_data: Path, output: Path) -> None:
    fit_generator(FAST, warrant_rows("train"), output)


def fit_generator(recipe: Recipe, rows: list[WarrantRow], output: Path) -> None:
    folder = base_folder(recipe.base)
    examples = _examples(random.Random(SEED).sample(rows, len(rows)), folder)
    torch.manual_seed(SEED)
    precision = torch.bfloat16 if IN_BF16 else torch.float32
    model = AutoModelForCausalLM.from_pretrained(
        folder, dtype=precision, attn_implementation="eager"
    )
    parameters = add_lora(
        model,
        RANK,
        lambda name: name.endswith(ADAPTED) and int(name.split(".")[2]) >= recipe.frozen_layers,
    )

    def losses(batch: list[Example]) -> list[torch.Tensor]:
        token_ids, positions, visible, before, targets = _pack(batch)
        hidden = model.model(
            token_ids[None],
            position_ids=positions[None],
            attention_mask=torch.where(visible, 0, -torch.inf).to(precision)[None, None],
            use_cache=False,
        ).last_hidden_state[0]
        return [cross_entropy(model.lm_head(hidden[before]).float(), targets)]

    batches = [examples[n : n + BATCH_ROWS] for n in range(0, len(examples), BATCH_ROWS)]
    fit(parameters, batches, losses, recipe.rate, output / f"{recipe.name}.checkpoint")
    save_adapter(parameters, output / f"{recipe.name}.safetensors", recipe.base, recipe.bits)


def _examples(rows: list[WarrantRow], base: Path) -> list[Example]:
    chance = random.Random(SEED)
    explainer, tokenizer = Background().explainer(), load_tokenizer(base)
    examples = []
    for row in track(rows, "Finding paths"):
        paths = explainer.paths(row.premise, row.claim) if chance.random() < PATH_SHARE else []
        prompt = tokenizer.encode(warrant_prompt(row.premise, row.claim, row.kind, paths)).ids
        examples.append(Example(prompt, [tokenizer.encode(f" {w}").ids for w in row.warrants]))
    return examples


def _pack(batch: list[Example]) -> tuple[torch.Tensor, ...]:
    """The batch as one sequence with no padding, in which a row's warrants share their prompt.

    Returns the tokens, their positions, what each may attend to, and for each warrant token the
    place that predicts it and its id.
    """
    token_ids: list[int] = []
    positions: list[int] = []
    blocks: list[tuple[slice, slice]] = []
    before: list[int] = []
    targets: list[int] = []

    def append(tokens: list[int], first_position: int) -> slice:
        token_ids.extend(tokens)
        positions.extend(range(first_position, first_position + len(tokens)))
        place = slice(len(token_ids) - len(tokens), len(token_ids))
        blocks.append((place, place))
        return place

    for example in batch:
        prompt = append(example.prompt, 0)
        for tokens in example.warrants:
            warrant = append(tokens[:-1], len(example.prompt))  # nothing follows the full stop
            blocks.append((warrant, prompt))
            before += [prompt.stop - 1, *range(warrant.start, warrant.stop)]
            targets += tokens
    visible = torch.zeros(len(token_ids), len(token_ids), dtype=torch.bool)
    for block in blocks:
        visible[block] = True
    tokens_at = torch.tensor(token_ids), torch.tensor(positions)
    return *tokens_at, visible.tril(), torch.tensor(before), torch.tensor(targets)
