"""Where each of transformers' models keeps its modules, by exploded's name for what they make."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Stack:
    blocks: str
    outside: dict[str, str]
    inside: dict[str, str]  # `attn` and `cross_attn` are the attention modules themselves.
    path: str = ""  # Within the base model.
    prefix: str = ""  # Of exploded's names.

    def adding(self, inside: dict[str, str]) -> "Stack":
        return replace(self, inside=self.inside | inside)

    def without(self, *names: str) -> "Stack":
        return replace(self, inside={k: v for k, v in self.inside.items() if k not in names})


GPT2 = Stack(
    "h",
    {"embed": "wte", "pos_embed": "wpe", "ln_final": "ln_f"},
    {
        "ln1": "ln_1",
        "attn": "attn",
        "attn_out": "attn.c_proj",
        "ln2": "ln_2",
        "mlp.pre": "mlp.c_fc",
        "mlp_out": "mlp.c_proj",
    },
)
LLAMA = Stack(
    "layers",
    {"embed": "embed_tokens", "rotary": "rotary_emb", "ln_final": "norm"},
    {
        "ln1": "input_layernorm",
        "attn": "self_attn",
        "attn.q": "self_attn.q_proj",
        "attn.k": "self_attn.k_proj",
        "attn_out": "self_attn.o_proj",
        "ln2": "post_attention_layernorm",
        "mlp.pre": "mlp.gate_proj",
        "mlp.pre_linear": "mlp.up_proj",
        "mlp.gate": "mlp.act_fn",
        "mlp_out": "mlp.down_proj",
    },
)
HEAD_NORMS = {"attn.q_norm": "self_attn.q_norm", "attn.k_norm": "self_attn.k_norm"}
GEMMA2 = LLAMA.adding(
    {
        "ln1_post": "post_attention_layernorm",
        "ln2": "pre_feedforward_layernorm",
        "ln2_post": "post_feedforward_layernorm",
    }
)
NEOX = Stack(
    "layers",
    {"embed": "embed_in", "rotary": "rotary_emb", "ln_final": "final_layer_norm"},
    {
        "ln1": "input_layernorm",
        "attn": "attention",
        "attn_out": "attention.dense",
        "ln2": "post_attention_layernorm",
        "mlp.pre": "mlp.dense_h_to_4h",
        "mlp_out": "mlp.dense_4h_to_h",
    },
)

PHI3 = LLAMA.without("attn.q", "attn.k", "mlp.pre", "mlp.pre_linear").adding(
    {"mlp.gate_up": "mlp.gate_up_proj", "mlp.gate": "mlp.activation_fn"}
)
OLMO2 = LLAMA.without("ln1", "ln2").adding(
    HEAD_NORMS | {"ln1_post": "post_attention_layernorm", "ln2_post": "post_feedforward_layernorm"}
)
BERT = Stack(
    "encoder.layer",
    {
        "embed": "embeddings.word_embeddings",
        "type_embed": "embeddings.token_type_embeddings",
        "pos_embed": "embeddings.position_embeddings",
        "ln_embed": "embeddings.LayerNorm",
    },
    {
        "attn": "attention.self",
        "attn_out": "attention.output.dense",
        "ln1": "attention.output.LayerNorm",
        "mlp.pre": "intermediate.dense",
        "mlp_out": "output.dense",
        "ln2": "output.LayerNorm",
    },
)
DISTILBERT = Stack(
    "transformer.layer",
    {name: path for name, path in BERT.outside.items() if name != "type_embed"},
    {
        "attn": "attention",
        "attn_out": "attention.out_lin",
        "ln1": "sa_layer_norm",
        "mlp.pre": "ffn.lin1",
        "mlp_out": "ffn.lin2",
        "ln2": "output_layer_norm",
    },
)
# Outside the base model. Of each, a model has one at most.
HEADS = {
    "head.pre": (
        "cls.predictions.transform.dense lm_head.dense vocab_transform "
        "bert.pooler.dense classifier.dense pre_classifier"
    ),
    "head.ln": "cls.predictions.transform.LayerNorm lm_head.layer_norm vocab_layer_norm",
    "unembed": "classifier.out_proj classifier score",
}

ONE_STACK = {
    "gpt2": GPT2,
    "llama": LLAMA,
    "mistral": LLAMA,
    "ministral": LLAMA,
    "qwen2": LLAMA,
    "qwen3": LLAMA.adding(HEAD_NORMS),
    "gemma2": GEMMA2,
    "gemma3_text": GEMMA2.adding(HEAD_NORMS),
    "gemma3": replace(GEMMA2.adding(HEAD_NORMS), path="language_model"),
    "gpt_neox": NEOX,
    "phi3": PHI3,
    "olmo2": OLMO2,
    "granite": LLAMA,
    "smollm3": LLAMA,
    "mixtral": LLAMA,
    "qwen3_moe": LLAMA.adding(HEAD_NORMS),
    "olmoe": LLAMA.adding(HEAD_NORMS),
    "granitemoe": LLAMA,
    "bert": BERT,
    "roberta": BERT,
    "xlm-roberta": BERT,
    "distilbert": DISTILBERT,
}
T5_CROSS = {
    "ln_cross": "layer.1.layer_norm",
    "cross_attn": "layer.1.EncDecAttention",
    "cross_attn_out": "layer.1.EncDecAttention.o",
}


def t5_stack(name: str, mlp_layer: str, gated: bool) -> Stack:
    gate = {"mlp.pre": "wi_0", "mlp.pre_linear": "wi_1", "mlp.gate": "act"}
    mlp = (gate if gated else {"mlp.pre": "wi"}) | {"mlp_out": "wo"}
    inside = {
        "ln1": "layer.0.layer_norm",
        "attn": "layer.0.SelfAttention",
        "attn_out": "layer.0.SelfAttention.o",
        "ln2": f"{mlp_layer}.layer_norm",
        **{part: f"{mlp_layer}.DenseReluDense.{module}" for part, module in mlp.items()},
    }
    outside = {"embed": "embed_tokens", "ln_final": "final_layer_norm"}
    return Stack("block", outside, inside, path=name, prefix=f"{name}.")


def stacks(config: Any) -> list[Stack]:
    if config.model_type != "t5":
        return [ONE_STACK[config.model_type]]
    return [
        t5_stack("encoder", "layer.1", config.is_gated_act),
        t5_stack("decoder", "layer.2", config.is_gated_act).adding(T5_CROSS),
    ]


def within(block: Any, stack: Stack) -> dict[str, str]:
    """A mixture of experts takes the place of the MLP's modules."""
    for home, router in ("mlp", "gate"), ("block_sparse_moe", "router"):
        if hasattr(getattr(block, home, None), "experts"):
            rest = {name: path for name, path in stack.inside.items() if not name.startswith("mlp")}
            return rest | {"mlp.router": f"{home}.{router}", "mlp_out": home}
    return stack.inside


def module_names(model: Any) -> dict[Any, str]:
    modules = dict(model.named_modules())
    found = {
        name: [modules[p] for p in paths.split() if p in modules] for name, paths in HEADS.items()
    }
    found["unembed"] += filter(None, [model.get_output_embeddings()])
    names = {each[0]: name for name, each in found.items() if each}
    for stack in stacks(model.config):
        root = model.base_model.get_submodule(stack.path)
        for name, path in stack.outside.items():
            names[root.get_submodule(path)] = stack.prefix + name
        for n, block in enumerate(root.get_submodule(stack.blocks)):
            for name, path in {"resid_post": "", **within(block, stack)}.items():
                names[block.get_submodule(path)] = f"{stack.prefix}blocks.{n}.{name}"
    return names
