"""For an architecture that is not implemented, the nearest that is, going by its config's keys."""

import re
from collections.abc import Mapping
from typing import Any

HEADS = "(num|n)_(attention_)?heads?|(en|de)coder_attention_heads"
RECURRENT = r"(falcon_)?mamba\d?|rwkv\w*|xlstm"  # Some name heads, which are not attention's.
# What a config's keys and names may match, what that tells, and the family and preset for it.
KINDS = [
    ("is_encoder_decoder|decoder_layers", "an encoder-decoder", "T5", "t5-small"),
    (r"(num|n)_\w*experts|moe_num_experts", "a mixture of experts", "Granite MoE", "granite-moe"),
    (r"\w*ForMaskedLM|type_vocab_size|.*bert.*|electra|mpnet", "an encoder", "BERT", "bert"),
    (
        "parallel_attn|use_parallel_residual|rotary_dim|phi",
        "a decoder with attention and the MLP side by side",
        "GPT-NeoX",
        "pythia-70m",
    ),
    (r"gemma\w*", "a Gemma", "Gemma 3", "gemma-3-270m"),
    (
        r"rms_norm_eps|rope_\w+",
        "a decoder with RMSNorm or rotary positions",
        "Llama",
        "smollm2-135m",
    ),
    (".*", "a plain decoder", "GPT-2", "gpt2"),
]
MEDIA = {
    "speech": r"num_mel_bins|conv_dim|sampling_rate|audio_\w*config",
    "images": r"image_size|patch_size|num_channels|vision_config|pretrained_cfg",
}


def nearest_family(values: Mapping[str, Any]) -> str:
    """One or two sentences."""
    inner = [value for value in values.values() if isinstance(value, dict)]
    signs, inner_signs = _signs(values), [sign for each in inner for sign in _signs(each)]
    medium = next((name for name in MEDIA if _any(MEDIA[name], signs + inner_signs)), None)
    text = values.get("text_config")
    if medium and isinstance(text, dict):
        told = _nearest("Its text part", _signs(text))
        return f"It reads {medium} too, and only models of text run here. {told}"
    if medium:
        told = f"It reads {medium}, and only models of text run here."
        if not _any(HEADS, signs):
            return told
        family, preset = (KINDS[0] if _any(KINDS[0][0], signs) else KINDS[2])[2:]
        return f"{told} Its blocks are nearest to {family}'s: try `{preset}`."
    if _any(RECURRENT, signs):
        return "It is a recurrent model, with no attention, and only transformers run here."
    if not _any(HEADS, signs + inner_signs):
        return "Its config names no attention heads, and only transformers run here."
    return _nearest("It", signs + inner_signs)


def _nearest(subject: str, signs: list[str]) -> str:
    _, kind, family, preset = next(each for each in KINDS if _any(each[0], ["", *signs]))
    return f"{subject} looks like {kind}. The nearest that runs is {family}: try `{preset}`."


def _signs(values: Mapping[str, Any]) -> list[str]:
    """The keys that are switched on, and what the model calls itself."""
    classes = values.get("architectures")
    names = [values.get("model_type"), *(classes if isinstance(classes, list) else [])]
    keys = [key for key, value in values.items() if value]
    return [name[:80] for name in (*keys, *names) if isinstance(name, str)]


def _any(pattern: str, signs: list[str]) -> bool:
    return any(re.fullmatch(pattern, sign) for sign in signs)
