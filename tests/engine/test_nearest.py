"""An architecture that is not implemented is refused with the nearest that is."""

import json
import re

import pytest

import exploded
from exploded.loading.presets import PRESETS

HEADS = {"num_attention_heads": 8}
CODE = {"auto_map": {"AutoConfig": "a.B"}, "quantization_config": {"quant_method": "fp8"}}
LLAMA = {**HEADS, "rms_norm_eps": 1e-6}


@pytest.mark.parametrize(
    ("kind", "values", "said", "preset"),
    [
        ("deberta-v2", HEADS, "an encoder", "bert"),
        ("electra", HEADS, "an encoder", "bert"),
        ("mpnet", HEADS, "an encoder", "bert"),
        ("deepseek_v3", {**LLAMA, **CODE, "n_routed_experts": 256}, "experts", "granite-moe"),
        ("qwen2_moe", {**LLAMA, "num_experts": 60}, "experts", "granite-moe"),
        ("bart", {"encoder_attention_heads": 16, "decoder_layers": 12}, "T5", "t5-small"),
        ("falcon", {**HEADS, "parallel_attn": True}, "side by side", "pythia-70m"),
        ("phi", {**HEADS, "rope_theta": 1e4}, "side by side", "pythia-70m"),
        ("opt", {**HEADS, "is_encoder_decoder": False}, "GPT-2", "gpt2"),
        ("gemma", LLAMA, "Gemma", "gemma-3-270m"),
        ("olmo3", LLAMA, "Llama", "smollm2-135m"),
        ("llava", {"vision_config": HEADS, "text_config": LLAMA}, "images too", "smollm2-135m"),
        ("vit", {**HEADS, "patch_size": 16}, "reads images", "bert"),
        ("whisper", {**HEADS, "num_mel_bins": 80, "decoder_layers": 4}, "speech", "t5-small"),
        ("resnet", {"num_channels": 3}, "only models of text", None),
        ("mamba", {"state_size": 16}, "no attention, and only transformers", None),
        ("mamba2", {"num_heads": 128}, "no attention, and only transformers", None),
        ("rwkv5", HEADS, "no attention, and only transformers", None),
        ("fnet", {"hidden_size": 768}, "names no attention heads", None),
    ],
)
def test_the_refusal_names_the_nearest_design(tmp_path, kind, values, said, preset):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": kind, **values}))
    with pytest.raises(exploded.Error, match=f"'{kind}', which is not implemented.*{said}") as told:
        exploded.describe(tmp_path)
    assert re.findall("try `(.*?)`", str(told.value)) == ([preset] if preset else [])
    assert preset is None or preset in PRESETS
