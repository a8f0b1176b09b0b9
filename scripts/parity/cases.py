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

YARN = {"rope_type": "yarn", "rope_theta": 50.0, "factor": 4.0, "beta_fast": 4.0}
YARN |= {"original_max_position_embeddings": 64}
WIDE = GROUPED | {"head_dim": 16, "num_attention_heads": 2, "max_position_embeddings": 256}
PLAIN_HEADS = LLAMA | {"num_key_value_heads": 2, "pad_token_id": None}
LONGROPE = {"rope_type": "longrope", "rope_theta": 50.0, "partial_rotary_factor": 0.75}
LONGROPE |= {"short_factor": [1.0, 1.5, 2.0], "long_factor": [2.0, 4.0, 7.0]}
PHI3 = PLAIN_HEADS | {"model_type": "phi3", "num_attention_heads": 2, "num_key_value_heads": 1}
PHI3 |= {"rope_parameters": LONGROPE, "original_max_position_embeddings": 7}
MULTIPLIERS = {"embedding_multiplier": 3.0, "attention_multiplier": 0.7}
MULTIPLIERS |= {"residual_multiplier": 0.4, "logits_scaling": 2.5}
MIXTURE = PLAIN_HEADS | {"intermediate_size": 6, "num_experts_per_tok": 2}
QWEN_MIXTURE = MIXTURE | {"model_type": "qwen3_moe", "num_experts": 5, "moe_intermediate_size": 4}
BERT = SMALL | {"model_type": "bert", "intermediate_size": 24, "layer_norm_eps": 0.01}
BERT |= {"max_position_embeddings": 16}
ROBERTA = BERT | {"model_type": "roberta", "type_vocab_size": 1}
DISTILBERT = SMALL | {"model_type": "distilbert", "hidden_dim": 24, "max_position_embeddings": 16}
MASKED, TEXT_LABEL, TOKEN_LABEL = (
    {"architectures": [f"For{task}"]}
    for task in ("MaskedLM", "SequenceClassification", "TokenClassification")
)
MOODS = TEXT_LABEL | {"id2label": {0: "sad", 1: "calm", 2: "glad"}}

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
    "llama-yarn-v4": Sampled(WIDE | {"rope_parameters": YARN}, respell=(as_transformers_4,)),
    "qwen2-yarn-untruncated-v5": Sampled(
        WIDE
        | {"model_type": "qwen2"}
        | {
            "rope_parameters": YARN
            | {"truncate": False, "beta_slow": 2.0, "mscale": 2.0, "mscale_all_dim": 0.5}
        }
    ),
    "phi3-longrope-within-v4": Sampled(PHI3 | {"sliding_window": 3}, respell=(as_transformers_4,)),
    "phi3-longrope-beyond-v5": Sampled(PHI3 | {"tie_word_embeddings": True}, tokens=8),
    "olmo2-bias": Sampled(PLAIN_HEADS | {"model_type": "olmo2", "attention_bias": True}),
    "granite-bias": Sampled(GROUPED | MULTIPLIERS | {"model_type": "granite", "mlp_bias": True}),
    "smollm3-window": Sampled(
        PLAIN_HEADS
        | {"model_type": "smollm3", "no_rope_layer_interval": 2}
        | {"use_sliding_window": True, "sliding_window": 3}
    ),
    "mixtral-window-v4": Sampled(
        MIXTURE | {"model_type": "mixtral", "num_local_experts": 4, "sliding_window": 3},
        respell=(as_transformers_4,),
    ),
    "mixtral-held-together-long": Sampled(
        MIXTURE | {"model_type": "mixtral", "num_local_experts": 4},
        tokens=300,
        original_format=False,
    ),
    "qwen3_moe-renormalised": Sampled(QWEN_MIXTURE | {"norm_topk_prob": True, "head_dim": 6}),
    "qwen3_moe-dense-blocks": Sampled(
        QWEN_MIXTURE | {"num_hidden_layers": 4, "decoder_sparse_step": 2, "mlp_only_layers": [3]}
    ),
    "olmoe": Sampled(MIXTURE | {"model_type": "olmoe", "num_experts": 5, "num_experts_per_tok": 3}),
    "granitemoe-tied": Sampled(
        MIXTURE
        | MULTIPLIERS
        | {"model_type": "granitemoe", "num_local_experts": 4, "tie_word_embeddings": True}
    ),
    "bert-masked-gamma-beta": Sampled(BERT | MASKED, respell=(spellings.with_gamma_and_beta,)),
    "bert-masked-untied-long": Sampled(
        BERT
        | MASKED
        | {"hidden_act": "silu", "tie_word_embeddings": False, "max_position_embeddings": 300},
        tokens=300,
    ),
    "bert-text-label": Sampled(BERT | MOODS),
    "bert-token-label": Sampled(BERT | TOKEN_LABEL),
    "bert-no-head": Sampled(BERT | {"architectures": ["BertModel"]}),
    "roberta-masked": Sampled(ROBERTA | MASKED | {"hidden_act": "silu"}, tokens=14),
    "xlm-roberta-many-labels": Sampled(
        ROBERTA
        | MOODS
        | {"model_type": "xlm-roberta", "pad_token_id": 4}
        | {"problem_type": "multi_label_classification"}
    ),
    "distilbert-masked": Sampled(DISTILBERT | MASKED | {"sinusoidal_pos_embds": True}),
    "distilbert-regression": Sampled(DISTILBERT | MOODS | {"problem_type": "regression"}),
    "gpt2-text-label": Sampled(GPT2 | MOODS | {"n_inner": 24}),
    "llama-no-head": Sampled(LLAMA | {"architectures": ["LlamaModel"]}),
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
