"""LoRA adapters that peft writes for the small checkpoints, and what peft computes with them."""

import json
import shutil
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import torch
import transformers
from peft import LoraConfig, PeftModel, get_peft_model

from . import reference
from .reference import FIXTURES
from .watch import load_model

CELLS = 128


@dataclass(frozen=True)
class Case:
    base: str  # A checkpoint of cases.py.
    settings: dict[str, Any] = field(default_factory=dict)
    labels: int = 0  # Of a new classifier's head.
    vocabulary: int | None = None  # That it is resized to.


LLAMA, TIED = "llama-full-untied", "llama-grouped-wide-heads-tied-v4"
EVERY = {"target_modules": "all-linear"}
ATTENTION = {"target_modules": ["q_proj", "v_proj"]}
EMBEDDING = {"target_modules": ["embed_tokens", "o_proj"]}
PATTERNS = {
    "rank_pattern": {"v_proj": 1, r"^model\.layers\.1\.mlp\..*": 3},
    "alpha_pattern": {r"0\.self_attn\.[qv]_proj": 11, "proj": 99, "q_proj": 1},
}
CLASSIFIER = {"task_type": "SEQ_CLS"}

ADAPTERS = {
    "llama-patterns": Case(LLAMA, EVERY | PATTERNS),
    "llama-rslora-one-block": Case(
        "llama-mlp-bias-bfloat16-sharded",
        {"target_modules": ["up_proj", "k_proj"], "layers_to_transform": [1]}
        | {"use_rslora": True, "bias": "lora_only"},
    ),
    "llama-dora-tables": Case(
        LLAMA, {"target_modules": ["embed_tokens", "lm_head", "down_proj"], "use_dora": True}
    ),
    "tied-embedding": Case(TIED, EMBEDDING),
    "tied-embedding-kept-tied": Case(TIED, EMBEDDING | {"ensure_weight_tying": True}),
    "tied-resized": Case(TIED, ATTENTION, vocabulary=40),
    "tied-resized-embedding": Case(TIED, EMBEDDING, vocabulary=40),
    "tied-saved-embedding": Case(TIED, ATTENTION | {"modules_to_save": ["embed_tokens", "norm"]}),
    "tied-saved-kept-tied": Case(
        TIED, ATTENTION | {"modules_to_save": ["embed_tokens"], "ensure_weight_tying": True}
    ),
    "tied-resized-saved-head": Case(
        TIED, ATTENTION | {"modules_to_save": ["lm_head"]}, vocabulary=40
    ),
    "llama-classifier": Case(LLAMA, ATTENTION | CLASSIFIER, labels=3),
    "gpt2-fused-biases": Case(
        "gpt2-exact-gelu-bare-keys", EVERY | {"fan_in_fan_out": True, "bias": "all"}
    ),
    "gpt2-lora-bias": Case("gpt2-tanh-gelu", {"target_modules": r".*\.c_\w+", "lora_bias": True}),
    "gpt2-dora-positions": Case(
        "gpt2-tanh-gelu", {"target_modules": ["wpe", "c_attn", "c_proj"], "use_dora": True}
    ),
    "gpt_neox-by-head": Case("gpt_neox-parallel-v4", EVERY),
    "phi3-fused": Case("phi3-longrope-within-v4", EVERY),
    "gemma2-scaled-embedding": Case("gemma2-capped-v4", EMBEDDING),
    "gemma3-with-images": Case(
        "gemma3-with-images-v5-long", ATTENTION | {"layers_to_transform": 1}
    ),
    "mixtral-attention": Case("mixtral-window-v4", ATTENTION),
    "bert-classifier": Case(
        "bert-no-head", {"target_modules": ["query", "dense"]} | CLASSIFIER, labels=3
    ),
    "bert-masked-biases": Case("bert-masked-gamma-beta", {"bias": "all"}),
    "roberta-classifier": Case("roberta-masked", CLASSIFIER, labels=2),
    "distilbert-tokens": Case(
        "distilbert-masked", {"target_modules": ["q_lin"], "task_type": "TOKEN_CLS"}, labels=4
    ),
    "t5-gated": Case("t5-gated-untied-v4", EVERY | {"task_type": "SEQ_2_SEQ_LM"}),
    "t5-resized": Case("t5-relu-tied-v4", {"task_type": "SEQ_2_SEQ_LM"}, vocabulary=40),
}


def base_of(case: Case) -> Any:
    """The same each time, down to the rows and the head that it adds."""
    torch.manual_seed(0)
    folder = FIXTURES / "checkpoints" / case.base
    if case.labels:
        kind = "Sequence" if case.settings["task_type"] == "SEQ_CLS" else "Token"
        model = getattr(transformers, f"AutoModelFor{kind}Classification").from_pretrained(
            folder, num_labels=case.labels, dtype=torch.float32, attn_implementation="eager"
        )
    else:
        model = load_model(folder)
    if case.vocabulary:
        model.resize_token_embeddings(case.vocabulary, mean_resizing=False)
    return model


def write(name: str) -> None:
    case, folder = ADAPTERS[name], FIXTURES / "adapters" / name
    shutil.rmtree(folder, ignore_errors=True)
    model = get_peft_model(base_of(case), LoraConfig(r=2, lora_alpha=5, **deepcopy(case.settings)))
    with torch.no_grad():  # A new adapter changes nothing.
        for weight in model.parameters():
            if weight.requires_grad:
                weight += 0.15 * torch.randn_like(weight)
    model.save_pretrained(folder)
    (folder / "README.md").unlink()
    file = folder / "adapter_config.json"
    settings = json.loads(file.read_text())
    settings["base_model_name_or_path"] = f"../../checkpoints/{case.base}"
    if isinstance(settings["target_modules"], list):  # peft writes a set, in any order.
        settings["target_modules"].sort()
    file.write_text(json.dumps(settings) + "\n")

    # Read back from disk, and not merged: the adapter as peft runs it.
    model = PeftModel.from_pretrained(base_of(case), folder).eval()
    own = reference.load(case.base)
    ids, source = own.ids[:7], own.source
    ids[-1] = (case.vocabulary or ids[-1] + 1) - 1
    inputs = {"input_ids": torch.tensor([source or ids])}
    inputs |= {"decoder_input_ids": torch.tensor([ids])} if source else {}
    with torch.no_grad():
        logits = model(**inputs).logits[0].numpy()
    reference.save(f"adapter-{name}", ids, {"logits": logits}, CELLS, source)
