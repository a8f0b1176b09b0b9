"""Every intermediate of a transformers model, under exploded's names.

Values come from transformers' own modules. The few that it never holds (a norm before its gain, one
head's write) come from calling those same modules again.
"""

import re
from collections.abc import Sequence
from typing import Any
from unittest.mock import patch

import torch

from .reference import Array
from .watch import Attention, Call, watch


def is_gemmas(norm: Call) -> bool:
    return type(norm.module).__name__.startswith("Gemma")


def norm_parts(name: str, call: Call) -> dict[str, Any]:
    normalized = call.again(call.input, weight=0 if is_gemmas(call) else 1, bias=0)
    centres = isinstance(call.module, torch.nn.LayerNorm)
    divided = call.input - call.input.mean(-1, keepdim=True) if centres else call.input
    scale = divided.norm(dim=-1, keepdim=True) / normalized.norm(dim=-1, keepdim=True)
    parts = {"scale": scale, "normalized": normalized, "out": call.output}
    heads_first = is_gemmas(call) and name.endswith("_norm")
    return {
        f"{name}.{part}": value.transpose(1, 2) if heads_first else value
        for part, value in parts.items()
    }


def module_parts(name: str, call: Call) -> dict[str, Any]:
    if "Norm" in type(call.module).__name__:
        return norm_parts(name, call)
    if name.endswith("gate_up"):
        names = [name.replace("gate_up", half) for half in ("pre", "pre_linear")]
        return dict(zip(names, call.output.chunk(2, dim=-1), strict=True))
    if name.startswith("rotary"):
        return {f"{name}.cos": call.output[0], f"{name}.sin": call.output[1]}
    return {name: call.output[0] if isinstance(call.output, tuple) else call.output}


def head_writes(projection: Call, z: Any) -> Any:
    """The output projection, without its bias, of each head with the others silenced."""
    alone = torch.eye(z.shape[2])[:, :, None]  # H,H,1
    return torch.stack([projection.again((z * one).flatten(2), bias=0) for one in alone], dim=2)


def attention_parts(name: str, attention: Attention, calls: dict[str, Call]) -> dict[str, Any]:
    parts = {}
    for part, value in attention.values.items():
        if part in attention.unrotated:
            projection = calls.get(f"{name}.{part}")  # It comes before any norm on the heads.
            unrotated = attention.unrotated[part]
            parts[part] = projection.output.view(value.shape) if projection else unrotated
            parts[f"rot_{part}"] = value
        else:
            parts[part] = value
    parts["result"] = head_writes(calls[f"{name}_out"], attention.values["z"])
    return {f"{name}.{part}": value for part, value in parts.items()}


def expert_parts(block: str, router: Call, experts: Any) -> dict[str, Any]:
    """transformers keeps nothing of each expert, so its own matrices are applied again."""
    scores, weights, chosen = router.output
    parts = {"router": scores, "experts": chosen.float(), "expert_weights": weights}
    rows = zip(router.input.reshape(len(chosen), -1), chosen, strict=True)
    both = torch.stack([experts.gate_up_proj[own] @ x for x, own in rows])
    parts["pre"], parts["pre_linear"] = both.chunk(2, dim=-1)
    parts["gate"] = experts.act_fn(parts["pre"])
    parts["post"] = parts["gate"] * parts["pre_linear"]
    rows = zip(parts["post"], chosen, strict=True)
    parts["expert_out"] = torch.stack(
        [(experts.down_proj[own] @ x[..., None])[..., 0] for x, own in rows]
    )
    return {f"{block}mlp.{name}": value[None] for name, value in parts.items()}


def stream_parts(block: str, calls: dict[str, Call], config: Any) -> dict[str, Any]:
    """Each state of the stream is what the next module reads."""
    readers = {"resid_pre": "resid_post", "resid_mid": "ln2"}
    if "ln_embed" in calls:
        readers |= {"ln1.in": "ln1", "resid_mid": "mlp.pre", "ln2.in": "ln2"}
    elif block + "ln2" not in calls:
        readers["resid_mid"] = "mlp.pre"
    elif block + "ln_cross" in calls:
        readers |= {"resid_mid": "ln_cross", "resid_cross": "ln2"}
    elif getattr(config, "use_parallel_residual", False):
        del readers["resid_mid"]
    if router := calls.get(block + "mlp.router"):
        parts = expert_parts(block, router, calls[block + "mlp_out"].module.experts)
    else:
        parts = {block + "mlp.post": calls[block + "mlp_out"].input}
    parts |= {block + name: calls[block + reader].input for name, reader in readers.items()}
    for norm, write in {"ln1_post": "attn_out", "ln2_post": "mlp_out"}.items():
        if call := calls.get(block + norm):
            parts |= {f"{block}{norm}.in": call.input, block + write: call.output}
        elif (scale := getattr(config, "residual_multiplier", 1)) != 1:
            output = calls[block + write].output
            parts |= {f"{block}{write}.unscaled": output, block + write: output * scale}
    return parts


def head_parts(calls: dict[str, Call], logits: Any, config: Any) -> dict[str, Any]:
    unembed, parts = calls.pop("unembed"), {"logits": logits}
    problem = getattr(config, "problem_type", None)
    if problem == "multi_label_classification" or (logits.shape[-1] == 1 and not problem):
        parts["probs"] = logits.sigmoid()
    elif problem != "regression":
        parts["probs"] = logits.softmax(-1)
    if "head.pre" in calls:
        parts["head.post"] = calls.get("head.ln", unembed).input
    if getattr(config, "scale_decoder_outputs", False):
        parts["decoder.ln_final.scaled"] = unembed.input
    elif getattr(config, "logits_scaling", 1) != 1:
        parts["ln_final.scaled"] = unembed.input / config.logits_scaling
    elif not torch.equal(unembed.output, logits):
        parts["logits.uncapped"] = unembed.output
    return parts


def intermediates(model: Any, ids: Sequence[int], source: Sequence[int]) -> dict[str, Any]:
    """`ids` are the decoder's, and `source` is an encoder's."""
    calls, attentions, logits = watch(model, ids, source)
    values = {} if logits is None else head_parts(calls, logits, model.config)
    for name, call in calls.items():
        values |= module_parts(name, call)
    if hasattr(model.config, "embedding_multiplier"):  # Granite scales outside the table's module.
        values["embed"] = calls["blocks.0.resid_post"].input
    if "ln_embed" in calls:
        values["ln_embed.in"] = calls["ln_embed"].input
    for name, attention in attentions.items():
        values |= attention_parts(name, attention, calls)
        if name.endswith(".attn"):
            values |= stream_parts(name.removesuffix("attn"), calls, model.config)
        if name.endswith(".blocks.0.attn"):
            values[name.replace("blocks.0.attn", "pos_bias")] = attention.position_bias
    for name, value in values.items():
        if found := re.fullmatch(r"(.*\.[qk])_norm\.(normalized|out)", name):
            values[name] = value.reshape(values[found[1]].shape)  # OLMo's are not yet by head.
    return values


def is_masked(scores: Any) -> Any:
    """transformers masks by adding the lowest float."""
    return scores < torch.finfo(scores.dtype).min / 2


def record(model: Any, ids: Sequence[int], source: Sequence[int] = ()) -> dict[str, Array]:
    with torch.no_grad():
        values = intermediates(model, ids, source)
    for name, value in values.items():
        if name.endswith(".scores"):
            values[name] = value.masked_fill(is_masked(value), -torch.inf)
    return {name: value[0].contiguous().numpy() for name, value in values.items()}


def record_in_float64(model: Any, ids: Sequence[int], source: Sequence[int]) -> dict[str, Array]:
    """Widens the model, and stops transformers from asking for its softmax in float32."""
    with patch("torch.nn.functional.softmax", lambda scores, dim, **_: scores.softmax(dim)):
        return record(model.double(), ids, source)
