"""The small random checkpoints: one for each way that a config or its files can differ."""

from functools import partial

import torch

from . import spellings
from .checkpoints import Case
from .spellings import as_first_released, as_transformers_4, with_tied_copy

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

FULL, SLIDING = "full_attention", "sliding_attention"
GROUPED = LLAMA | {"num_key_value_heads": 2, "head_dim": 4}
WINDOWED = GROUPED | {"sliding_window": 3}
GEMMA = WINDOWED | {"head_dim": 6, "query_pre_attn_scalar": 11}
GEMMA3 = GEMMA | {
    "model_type": "gemma3_text",
    "sliding_window_pattern": 2,
    "rope_parameters": {FULL: LINEAR, SLIDING: {"rope_type": "default", "rope_theta": 20.0}},
}
VISION = {"hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 1}
VISION |= {"num_attention_heads": 1, "image_size": 2, "patch_size": 1, "vision_use_head": False}
NEOX = SMALL | {"model_type": "gpt_neox", "intermediate_size": 24, "layer_norm_eps": 0.01}
NEOX |= {"num_attention_heads": 2}
T5 = {"model_type": "t5", "vocab_size": 37, "d_model": 16, "d_kv": 4, "d_ff": 24, "num_heads": 3}
T5 |= {"num_layers": 2, "layer_norm_epsilon": 0.01, "decoder_start_token_id": 0}
# The prompts below reach past the exact buckets, and past the last.
T5 |= {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 10}
T5 |= {"eos_token_id": None}
FLAN = T5 | {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}

# To keep the files small.
Sampled = partial(Case, dtype=torch.float16, cells=64)

CASES = {
    "gpt2-tanh-gelu": Case(GPT2),
    "gpt2-exact-gelu-bare-keys": Case(
        GPT2 | {"activation_function": "gelu", "n_inner": 40}, respell=(as_first_released,)
    ),
    "gpt2-relu-untied-unscaled": Case(
        GPT2
        | {"activation_function": "relu", "n_inner": 24}
        | {"tie_word_embeddings": False, "scale_attn_weights": False}
    ),
    "gpt2-scaled-by-depth": Case(
        GPT2 | {"scale_attn_by_inverse_layer_idx": True, "num_hidden_layers": 3, "n_inner": 24}
    ),
    "gpt2-float16-long": Case(
        GPT2 | {"n_positions": 300}, tokens=300, cells=128, dtype=torch.float16
    ),
    "llama-full-untied": Case(LLAMA),
    "llama-grouped-wide-heads-tied-v4": Case(
        LLAMA
        | {"num_attention_heads": 6, "num_key_value_heads": 2, "hidden_size": 18, "head_dim": 4}
        | {"tie_word_embeddings": True, "rope_parameters": {"rope_theta": 50.0}},
        respell=(as_transformers_4,),
    ),
    "llama-attention-bias-tied-copy": Case(
        LLAMA | {"attention_bias": True, "tie_word_embeddings": True}, respell=(with_tied_copy,)
    ),
    "llama-mlp-bias-bfloat16-sharded": Case(
        LLAMA | {"mlp_bias": True, "num_key_value_heads": 2}, dtype=torch.bfloat16, shard_size="4KB"
    ),
    "llama-linear-v4": Case(LLAMA | {"rope_parameters": LINEAR}, respell=(as_transformers_4,)),
    "llama-linear-v5": Case(LLAMA | {"rope_parameters": LINEAR}),
    "llama-llama3-v4": Case(LLAMA | LLAMA3, tokens=48, cells=128, respell=(as_transformers_4,)),
    "llama-llama3-v5-long": Case(LLAMA | LLAMA3, tokens=300, cells=128),
    "mistral-window-long": Sampled(
        GROUPED | {"model_type": "mistral", "sliding_window": 70}, tokens=300
    ),
    "mistral-layer-types": Sampled(
        WINDOWED | {"model_type": "mistral", "layer_types": [FULL, SLIDING]}
    ),
    "qwen2-late-window-v4": Sampled(
        WINDOWED | {"model_type": "qwen2", "use_sliding_window": True, "max_window_layers": 1},
        respell=(as_transformers_4,),
    ),
    "qwen2-unused-window-tied-v4": Sampled(
        GROUPED | {"model_type": "qwen2", "max_window_layers": 0, "tie_word_embeddings": True},
        respell=(as_transformers_4, spellings.with_window_switched_off),
    ),
    "qwen3-early-window-bias-v5": Sampled(
        WINDOWED
        | {"model_type": "qwen3", "head_dim": 6, "attention_bias": True}
        | {"use_sliding_window": True, "layer_types": [SLIDING, FULL]}
    ),
    "gemma2-capped-v4": Sampled(
        GEMMA
        | {"model_type": "gemma2", "attn_logit_softcapping": 1.5, "final_logit_softcapping": 3.0},
        respell=(as_transformers_4,),
    ),
    "gemma2-null-caps-bias-v5": Sampled(
        GEMMA
        | {"model_type": "gemma2", "attn_logit_softcapping": None, "final_logit_softcapping": None}
        | {"layer_types": [FULL, SLIDING], "attention_bias": True, "tie_word_embeddings": False}
    ),
    "gemma3-capped-v4": Sampled(
        GEMMA3 | {"attn_logit_softcapping": 1.5, "final_logit_softcapping": 3.0},
        respell=(as_transformers_4,),
    ),
    "gemma3-with-images-v5-long": Sampled(
        {"model_type": "gemma3", "vision_config": VISION, "mm_tokens_per_image": 1}
        | {"text_config": GEMMA3 | {"sliding_window": 70, "final_logit_softcapping": 3.0}},
        tokens=300,
    ),
    "gpt_neox-parallel-v4": Sampled(
        NEOX | {"rotary_pct": 0.5, "rotary_emb_base": 50},
        respell=(as_transformers_4, spellings.with_pythias_buffers),
    ),
    "gpt_neox-serial-tied-v5": Sampled(
        NEOX
        | {"rope_parameters": LINEAR | {"partial_rotary_factor": 0.75}}
        | {"use_parallel_residual": False, "attention_bias": False, "tie_word_embeddings": True}
    ),
    "t5-relu-tied-v4": Sampled(
        T5,
        source_tokens=15,
        tokens=12,
        respell=(
            as_transformers_4,
            spellings.with_unused_cross_bias,
            spellings.with_each_stacks_embedding,
        ),
    ),
    "t5-gated-untied-v4": Sampled(
        FLAN | {"num_layers": 1, "num_decoder_layers": 2},
        source_tokens=9,
        tokens=13,
        respell=(as_transformers_4, spellings.with_own_unembedding),
    ),
    "t5-gated-unscaled-v5-long": Sampled(
        FLAN
        | {"num_decoder_layers": 1, "feed_forward_proj": "gated-silu"}
        | {"relative_attention_num_buckets": 32, "relative_attention_max_distance": 128},
        source_tokens=300,
        tokens=270,
        respell=(spellings.with_each_stacks_embedding, spellings.without_shared_embedding),
    ),
}
