"""Makes a small random checkpoint with transformers."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig

from .watch import model_class


@dataclass(frozen=True)
class Case:
    config: dict[str, Any]
    tokens: int = 7
    source_tokens: int = 0  # For an encoder.
    cells: int = 1024  # How many are kept of each intermediate.
    dtype: Any = torch.float32
    shard_size: str = "1GB"
    original_format: bool = (
        True  # Experts as they were published, and not as transformers holds them.
    )
    respell: tuple[Callable[[Path], None], ...] = ()


def randomise(model: Any) -> None:
    """A fresh model has zero biases, unit gains and even attention, which would hide faults."""
    width = model.config.get_text_config().hidden_size
    for name, weight in model.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(weight, std=0.3)
        elif weight.ndim == 1:
            torch.nn.init.uniform_(weight, 0.5, 1.5)
        else:
            torch.nn.init.normal_(weight, std=1.3 / width**0.5)


def write(case: Case, folder: Path) -> tuple[list[int], list[int]]:
    """Save the checkpoint, and give the ids to run it on: the decoder's, and any encoder's."""
    config = AutoConfig.for_model(**deepcopy(case.config))
    model = model_class(config).from_config(config)
    torch.manual_seed(0)
    randomise(model)
    model.to(case.dtype).save_pretrained(
        folder, max_shard_size=case.shard_size, save_original_format=case.original_format
    )
    (folder / "generation_config.json").unlink(missing_ok=True)
    for respell in case.respell:
        respell(folder)
    vocabulary = config.get_text_config().vocab_size
    ids, source = (torch.randint(vocabulary, (n,)) for n in (case.tokens, case.source_tokens))
    if "roberta" in config.model_type:  # Its positions pass over this token.
        ids[3] = config.pad_token_id
    return ids.tolist(), source.tolist()
