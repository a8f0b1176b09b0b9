"""What to suggest for a name that a model lacks: the same tensor's name here, or nothing."""

import re
from collections.abc import Collection

from exploded.basics.errors import nearest

# TransformerLens's names, less `hook_` and the block. Each means the first of these that exists.
THEIRS = {
    "in": ["resid_pre"],
    "out": ["resid_post"],
    **{f"attn.{each}.out": [f"attn.{each}"] for each in "qkv"},
    "attn.o.in": ["attn.z"],
    **dict.fromkeys(("attn.out", "attn.o.out"), ("ln1_post.in", "attn_out")),
    "mlp.in.out": ["mlp.pre_linear", "mlp.pre"],
    "mlp.out.in": ["mlp.post"],
    **dict.fromkeys(("mlp.out", "mlp.out.out"), ("ln2_post.in", "mlp_out")),
    **{f"attn.W_{each.upper()}": [f"attn.{each}.weight"] for each in "qkv"},
    **{f"attn.b_{each.upper()}": [f"attn.{each}.bias"] for each in "qkv"},
    "attn.W_O": ["attn_out.weight"],
    "attn.b_O": ["attn_out.bias"],
    "mlp.W_in": ["mlp.pre_linear.weight", "mlp.pre.weight"],
    "mlp.b_in": ["mlp.pre_linear.bias", "mlp.pre.bias"],
    "mlp.W_out": ["mlp_out.weight"],
    "mlp.b_out": ["mlp_out.bias"],
    **dict.fromkeys(("W_E", "embed.W_E"), ("embed.weight",)),
    **dict.fromkeys(("W_pos", "pos_embed.W_pos"), ("pos_embed.weight",)),
    **dict.fromkeys(("W_U", "unembed.W_U"), ("logits.weight", "embed.weight")),
}


def hint(name: str, names: Collection[str]) -> str:
    """A sentence, or nothing. `names` are a model's intermediates, or its weights."""
    block = match[0] if (match := re.match(r"(\w+\.)?blocks\.(\d+|\*)\.", name)) else ""
    same = (block + each for each in THEIRS.get(name.removeprefix(block), ()))
    return nearest(next((each for each in same if each in names), name), names)
