"""Every intermediate of a transformers model, under exploded's names.

Values are caught on their way in and out of transformers' own modules. The few that it never holds
(a norm before its gain, one head's write) come from calling those same modules again.
"""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from transformers import AutoModelForCausalLM

from .reference import Array


@dataclass(frozen=True)
class Layout:
    """Where a family keeps its modules, by exploded's name for what they make."""

    blocks: str
    outside: dict[str, str]
    inside: dict[str, str]


LAYOUTS = {
    "gpt2": Layout(
        "h",
        {"embed": "wte", "pos_embed": "wpe", "ln_final": "ln_f"},
        {
            "ln1": "ln_1",
            "attn_out": "attn.c_proj",
            "ln2": "ln_2",
            "mlp.pre": "mlp.c_fc",
            "mlp_out": "mlp.c_proj",
        },
    ),
    "llama": Layout(
        "layers",
        {"embed": "embed_tokens", "rotary": "rotary_emb", "ln_final": "norm"},
        {
            "ln1": "input_layernorm",
            "attn.q": "self_attn.q_proj",
            "attn.k": "self_attn.k_proj",
            "attn_out": "self_attn.o_proj",
            "ln2": "post_attention_layernorm",
            "mlp.pre": "mlp.gate_proj",
            "mlp.pre_linear": "mlp.up_proj",
            "mlp.gate": "mlp.act_fn",
            "mlp_out": "mlp.down_proj",
        },
    ),
}


@dataclass(frozen=True)
class Call:
    module: Any
    input: Any
    output: Any

    def again(self, input: Any, **weights: float) -> Any:
        """The same module on `input`, with the named weights filled with a constant."""
        filled = {
            name: torch.full_like(weight, weights[name])
            for name, weight in self.module.named_parameters()
            if name in weights
        }
        return torch.func.functional_call(self.module, filled, (input,))


def load_model(name: str | Path) -> Any:
    return AutoModelForCausalLM.from_pretrained(
        name, dtype=torch.float32, attn_implementation="eager"
    )


def watch(model: Any, ids: Sequence[int]) -> tuple[dict[str, Call], list[dict[str, Any]], Any]:
    """One forward pass: each module's call, the inside of each block's attention, the logits."""
    layout = LAYOUTS[model.config.model_type]
    paths = dict(layout.outside)
    for n in range(model.config.num_hidden_layers):
        block = f"{layout.blocks}.{n}"
        paths[f"blocks.{n}.resid_post"] = block
        paths |= {f"blocks.{n}.{name}": f"{block}.{path}" for name, path in layout.inside.items()}
    names = {model.base_model.get_submodule(path): name for name, path in paths.items()}
    source: Any = sys.modules[type(model).__module__]
    eager = source.eager_attention_forward
    calls: dict[str, Call] = {}
    attentions: list[dict[str, Any]] = []

    def keep(module: Any, inputs: Any, output: Any) -> None:
        calls[names[module]] = Call(module, inputs[0], output)

    def attend(module: Any, q: Any, k: Any, v: Any, *rest: Any, **options: Any) -> Any:
        with patch("torch.nn.functional.softmax", wraps=torch.nn.functional.softmax) as softmax:
            z, pattern = eager(module, q, k, v, *rest, **options)
        scores = softmax.call_args.args[0]
        # transformers masks by adding the lowest float.
        scores = scores.masked_fill(scores < torch.finfo(scores.dtype).min / 2, -torch.inf)
        q, k, v = (heads_first.transpose(1, 2) for heads_first in (q, k, v))
        attentions.append({"q": q, "k": k, "v": v, "scores": scores, "pattern": pattern, "z": z})
        return z, pattern

    with ExitStack() as hooks, patch.object(source, "eager_attention_forward", attend):
        for module in names:
            hooks.enter_context(module.register_forward_hook(keep))
        logits = model(torch.tensor([ids]), use_cache=False).logits
    return calls, attentions, logits


def norm_parts(name: str, call: Call) -> dict[str, Any]:
    normalized = call.again(call.input, weight=1, bias=0)
    centres = isinstance(call.module, torch.nn.LayerNorm)
    divided = call.input - call.input.mean(-1, keepdim=True) if centres else call.input
    scale = divided.norm(dim=-1, keepdim=True) / normalized.norm(dim=-1, keepdim=True)
    return {f"{name}.scale": scale, f"{name}.normalized": normalized, f"{name}.out": call.output}


def head_writes(projection: Call, z: Any) -> Any:
    """The output projection, without its bias, of each head with the others silenced."""
    alone = torch.eye(z.shape[2])[:, :, None]  # H,H,1
    return torch.stack([projection.again((z * one).flatten(2), bias=0) for one in alone], dim=2)


def record(model: Any, ids: Sequence[int]) -> dict[str, Array]:
    with torch.no_grad():
        calls, attentions, logits = watch(model, ids)
        values = {"logits": logits, "probs": logits.softmax(-1)}
        for name, call in calls.items():
            if name.endswith(("ln1", "ln2", "ln_final")):
                values |= norm_parts(name, call)
            elif name == "rotary":
                values["rotary.cos"], values["rotary.sin"] = call.output
            else:
                values[name] = call.output
        for n, attention in enumerate(attentions):
            block = f"blocks.{n}."
            for name, value in attention.items():
                if block + "attn." + name in calls:  # Caught before it was rotated.
                    values[block + "attn." + name] = values[block + "attn." + name].view(
                        value.shape
                    )
                    values[block + "attn.rot_" + name] = value
                else:
                    values[block + "attn." + name] = value
            values[block + "attn.result"] = head_writes(calls[block + "attn_out"], attention["z"])
            values[block + "resid_pre"] = calls[block + "ln1"].input
            values[block + "resid_mid"] = calls[block + "ln2"].input
            values[block + "mlp.post"] = calls[block + "mlp_out"].input
    return {name: value[0].contiguous().numpy() for name, value in values.items()}
