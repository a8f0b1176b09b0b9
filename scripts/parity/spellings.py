"""Changes to a saved checkpoint, which make it as older or other tools wrote it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file


@contextmanager
def config_of(folder: Path) -> Iterator[dict[str, Any]]:
    config = json.loads((folder / "config.json").read_text())
    yield config
    (folder / "config.json").write_text(json.dumps(config, indent=2, sort_keys=True) + "\n")


@contextmanager
def tensors_of(folder: Path) -> Iterator[dict[str, Any]]:
    tensors = load_file(folder / "model.safetensors")
    yield tensors
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})


def as_transformers_4(folder: Path) -> None:
    with config_of(folder) as config:
        config["torch_dtype"] = config.pop("dtype")
        del config["transformers_version"]
        config.pop("layer_types", None)
        if config["model_type"] == "t5":
            config["tie_word_embeddings"] = config.pop("scale_decoder_outputs")
            del config["dense_act_fn"], config["is_gated_act"]
            return
        scaling = config.pop("rope_parameters")
        if config["model_type"] == "gpt_neox":
            config["rotary_emb_base"] = scaling["rope_theta"]
            config["rotary_pct"] = scaling["partial_rotary_factor"]
            return
        if config["model_type"] == "gemma3_text":
            config["sliding_window_pattern"] = config.pop("_sliding_window_pattern")
            config["rope_local_base_freq"] = scaling["sliding_attention"]["rope_theta"]
            scaling = scaling["full_attention"]
        elif scaling["rope_type"] == "linear":  # Checkpoints from before Llama 3 say `type`.
            scaling["type"] = scaling.pop("rope_type")
        config["rope_theta"] = scaling.pop("rope_theta")
        config["rope_scaling"] = None if scaling.get("rope_type") == "default" else scaling


def with_window_switched_off(folder: Path) -> None:
    """Qwen2's own configs give a window that they do not use."""
    with config_of(folder) as config:
        config["sliding_window"] = 3


def as_first_released(folder: Path) -> None:
    """GPT-2's own file has no `transformer.` prefix, and has the masks among the weights."""
    with tensors_of(folder) as tensors:
        for name in list(tensors):
            tensors[name.removeprefix("transformer.")] = tensors.pop(name)
        for n in range(2):
            tensors[f"h.{n}.attn.bias"] = torch.ones(1, 1, 8, 8).tril()
            tensors[f"h.{n}.attn.masked_bias"] = torch.tensor(-1e4)


def with_gamma_and_beta(folder: Path) -> None:
    """As BERT's own file names a norm's gain and bias."""
    with tensors_of(folder) as tensors:
        for name in [name for name in tensors if "LayerNorm" in name]:
            tensors[name.replace("weight", "gamma").replace("bias", "beta")] = tensors.pop(name)


def with_pythias_buffers(folder: Path) -> None:
    with tensors_of(folder) as tensors:
        attention = "gpt_neox.layers.0.attention"
        tensors[f"{attention}.bias"] = torch.ones(1, 1, 8, 8, dtype=torch.uint8).tril()
        tensors[f"{attention}.masked_bias"] = torch.tensor(-1e4)
        tensors[f"{attention}.rotary_emb.inv_freq"] = torch.ones(2)


def with_tied_copy(folder: Path) -> None:
    with tensors_of(folder) as tensors:
        tensors["lm_head.weight"] = tensors["model.embed_tokens.weight"].clone()


def with_unused_cross_bias(folder: Path) -> None:
    with tensors_of(folder) as tensors:
        key = "decoder.block.0.layer.1.EncDecAttention.relative_attention_bias.weight"
        tensors[key] = torch.randn(8, 3)


def with_own_unembedding(folder: Path) -> None:
    """As Flan-T5 has. transformers 5 makes no such T5, but keeps the table if it finds one."""
    with tensors_of(folder) as tensors:
        tensors["lm_head.weight"] = torch.randn_like(tensors["shared.weight"]) / 3


def with_each_stacks_embedding(folder: Path) -> None:
    with tensors_of(folder) as tensors:
        for stack in ("encoder", "decoder"):
            tensors[f"{stack}.embed_tokens.weight"] = tensors["shared.weight"].clone()


def without_shared_embedding(folder: Path) -> None:
    with tensors_of(folder) as tensors:
        del tensors["shared.weight"]
