"""The edits and sweeps that are compared with TransformerLens's hooks. Needs no torch."""

from typing import Any

import numpy as np

CHECKPOINTS = ("gpt2-tanh-gelu", "llama-grouped-wide-heads-tied-v4")
IDS, SOURCE = [3, 1, 4, 1, 5, 9, 2], [3, 1, 7, 1, 8, 9, 2]
TOWARD, AGAINST = 11, 20

# Kind, hook, index and value. Each is tried alone.
EDITS: list[tuple[str, str, Any, float | None]] = [
    ("zero", "blocks.0.attn.hook_z", np.s_[:, 1], None),
    ("zero", "blocks.1.attn.hook_pattern", np.s_[2, 5, 3], None),
    ("zero", "blocks.0.hook_mlp_out", np.s_[:], None),
    ("scale", "blocks.0.mlp.hook_post", np.s_[:, 3:9], 3),
    ("scale", "blocks.1.attn.hook_v", np.s_[2], -1),
    ("set", "blocks.0.attn.hook_attn_scores", np.s_[1, 4, 2], 5),
    ("set", "blocks.1.hook_attn_out", np.s_[-1, ::2], 1),
    ("add", "blocks.0.hook_resid_post", np.s_[3:, 0], 2),
    ("add", "blocks.0.attn.hook_q", np.s_[:, 0], 1),
    ("patch", "blocks.1.hook_resid_pre", np.s_[4], None),
    ("patch", "blocks.0.attn.hook_k", np.s_[:, 1], None),
    ("patch", "blocks.1.mlp.hook_pre", np.s_[2:], None),
]
