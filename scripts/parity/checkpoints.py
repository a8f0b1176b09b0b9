"""Small random checkpoints, one for each way that a config or its files can differ."""

import json
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForCausalLM

# The norms' eps is large enough to show if it is ignored or misplaced.
SMALL = {"vocab_size": 37, "bos_token_id": None, "eos_token_id": None, "num_hidden_layers": 2}
SMALL |= {"num_attention_heads": 4, "hidden_size": 16}
GPT2 = SMALL | {"model_type": "gpt2", "n_positions": 8, "layer_norm_epsilon": 0.01}
LLAMA = SMALL | {"model_type": "llama", "intermediate_size": 24, "rms_norm_eps": 0.01}

LINEAR = {"rope_type": "linear", "rope_theta": 300.0, "factor": 4.0}
# Of these 8 wavelengths (6, 14, 30, 65...), the first is kept, two are blended, the rest stretched.
LLAMA3 = {
    "head_dim": 16,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "rope_parameters": {
        "rope_type": "llama3",
        "rope_theta": 500.0,
        "factor": 8.0,
        "low_freq_factor": 1.0,
        "high_freq_factor": 4.0,
        "original_max_position_embeddings": 32,
    },
}


def as_saved(folder: Path) -> None:
    pass


def as_transformers_4(folder: Path) -> None:
    config = json.loads((folder / "config.json").read_text())
    scaling = config.pop("rope_parameters")
    config["rope_theta"] = scaling.pop("rope_theta")
    if scaling["rope_type"] == "linear":  # Checkpoints from before Llama 3 say `type`.
        scaling["type"] = scaling.pop("rope_type")
    config["rope_scaling"] = None if scaling.get("rope_type") == "default" else scaling
    config["torch_dtype"] = config.pop("dtype")
    del config["transformers_version"]
    (folder / "config.json").write_text(json.dumps(config, indent=2, sort_keys=True) + "\n")


def as_first_released(folder: Path) -> None:
    """GPT-2's own file has no `transformer.` prefix, and has the masks among the weights."""
    path = folder / "model.safetensors"
    tensors = {name.removeprefix("transformer."): t for name, t in load_file(path).items()}
    for n in range(2):
        tensors[f"h.{n}.attn.bias"] = torch.ones(1, 1, 8, 8).tril()
        tensors[f"h.{n}.attn.masked_bias"] = torch.tensor(-1e4)
    save_file(tensors, path, {"format": "pt"})


def with_tied_copy(folder: Path) -> None:
    path = folder / "model.safetensors"
    tensors = load_file(path)
    tensors["lm_head.weight"] = tensors["model.embed_tokens.weight"].clone()
    save_file(tensors, path, {"format": "pt"})


@dataclass(frozen=True)
class Case:
    config: dict[str, Any]
    tokens: int = 7
    dtype: Any = torch.float32
    shard_size: str = "1GB"
    respell: Callable[[Path], None] = as_saved


CASES = {
    "gpt2-tanh-gelu": Case(GPT2),
    "gpt2-exact-gelu-bare-keys": Case(
        GPT2 | {"activation_function": "gelu", "n_inner": 40}, respell=as_first_released
    ),
    "gpt2-relu-untied-unscaled": Case(
        GPT2
        | {"activation_function": "relu", "n_inner": 24}
        | {"tie_word_embeddings": False, "scale_attn_weights": False}
    ),
    "gpt2-scaled-by-depth": Case(
        GPT2 | {"scale_attn_by_inverse_layer_idx": True, "num_hidden_layers": 3, "n_inner": 24}
    ),
    "gpt2-float16-long": Case(GPT2 | {"n_positions": 300}, tokens=300, dtype=torch.float16),
    "llama-full-untied": Case(LLAMA),
    "llama-grouped-wide-heads-tied-v4": Case(
        LLAMA
        | {"num_attention_heads": 6, "num_key_value_heads": 2, "hidden_size": 18, "head_dim": 4}
        | {"tie_word_embeddings": True, "rope_parameters": {"rope_theta": 50.0}},
        respell=as_transformers_4,
    ),
    "llama-attention-bias-tied-copy": Case(
        LLAMA | {"attention_bias": True, "tie_word_embeddings": True}, respell=with_tied_copy
    ),
    "llama-mlp-bias-bfloat16-sharded": Case(
        LLAMA | {"mlp_bias": True, "num_key_value_heads": 2}, dtype=torch.bfloat16, shard_size="4KB"
    ),
    "llama-linear-v4": Case(LLAMA | {"rope_parameters": LINEAR}, respell=as_transformers_4),
    "llama-linear-v5": Case(LLAMA | {"rope_parameters": LINEAR}),
    "llama-llama3-v4": Case(LLAMA | LLAMA3, tokens=48, respell=as_transformers_4),
    "llama-llama3-v5-long": Case(LLAMA | LLAMA3, tokens=300),
}


def randomise(model: Any) -> None:
    """A fresh model has zero biases, unit gains and even attention, which would hide faults."""
    width = model.config.hidden_size
    for name, weight in model.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(weight, std=0.3)
        elif weight.ndim == 1:
            torch.nn.init.uniform_(weight, 0.5, 1.5)
        else:
            torch.nn.init.normal_(weight, std=1.3 / width**0.5)


def write(case: Case, folder: Path) -> list[int]:
    """Save the checkpoint, and give the ids to run it on."""
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(**deepcopy(case.config)))
    torch.manual_seed(0)
    randomise(model)
    model.to(case.dtype).save_pretrained(folder, max_shard_size=case.shard_size)
    (folder / "generation_config.json").unlink()
    case.respell(folder)
    return list(torch.randint(model.config.vocab_size, (case.tokens,)).tolist())
