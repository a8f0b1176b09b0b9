"""What TransformerLens computes under each intervention."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformer_lens import patching
from transformer_lens.model_bridge import TransformerBridge
from transformers import AutoTokenizer

from .interventions import AGAINST, EDITS, IDS, SOURCE, TOWARD
from .reference import REAL_MODELS, Array


def intervene(checkpoint: Path) -> dict[str, Array]:
    torch.set_grad_enabled(False)
    # It wants a tokenizer, though only ids are given.
    tokenizer = AutoTokenizer.from_pretrained(REAL_MODELS["gpt2"])
    model = TransformerBridge.boot_transformers(str(checkpoint), device="cpu", tokenizer=tokenizer)
    ids = torch.tensor([IDS])
    _, source = model.run_with_cache(torch.tensor([SOURCE]))

    def edit(values: Any, hook: Any, kind: str, name: str, index: Any, value: float) -> Any:
        values = values.clone()
        old, patch = values[0][index], source[name][0][index]
        new = {"zero": 0, "scale": old * value, "set": value, "add": old + value, "patch": patch}
        values[0][index] = new[kind]
        return values

    def edited(kind: str, name: str, index: Any, value: float | None) -> Any:
        hook = partial(edit, kind=kind, name=name, index=index, value=value or 0)
        return model.run_with_hooks(ids, fwd_hooks=[(name, hook)])

    def gap(logits: Any) -> Any:
        return logits[0, -1, TOWARD] - logits[0, -1, AGAINST]

    heads = range(model.cfg.n_heads)
    ablated = [
        [gap(edited("zero", f"blocks.{n}.attn.hook_z", (slice(None), h), None)) for h in heads]
        for n in range(model.cfg.n_layers)
    ]
    results = {
        "edits": torch.cat([edited(*each) for each in EDITS]),
        "ablate_heads": torch.tensor(ablated),
        "patch_heads": patching.get_act_patch_attn_head_out_all_pos(model, ids, source, gap),
        "patch_stream": patching.get_act_patch_resid_pre(model, ids, source, gap),
    }
    return {name: values.numpy() for name, values in results.items()}
