"""One forward pass of a transformers model, caught on its way in and out of each module."""

import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import Mock, patch

import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, AutoModelForSeq2SeqLM

from .layouts import module_names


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


@dataclass(frozen=True)
class Attention:
    values: dict[str, Any]  # q, k and v as they were multiplied; scores, pattern and z.
    unrotated: dict[str, Any]  # q and k, if they were rotated.
    position_bias: Any


def model_class(config: Any) -> Any:
    """By the name of the class that saved it, or that is to."""
    saved = (config.architectures or [""])[0]
    for ending in ("ForMaskedLM", "ForSequenceClassification", "ForTokenClassification"):
        if saved.endswith(ending):
            return getattr(transformers, f"AutoModel{ending}")
    if re.search("(?<!Head)Model$", saved):
        return AutoModel
    return AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM


def load_model(name: str | Path) -> Any:
    return model_class(AutoConfig.from_pretrained(name)).from_pretrained(
        name, dtype=torch.float32, attn_implementation="eager", experts_implementation="eager"
    )


def watch(
    model: Any, ids: Sequence[int], source: Sequence[int]
) -> tuple[dict[str, Call], dict[str, Attention], Any]:
    """Each module's call, the inside of each attention, and the logits."""
    names = module_names(model)
    code: Any = sys.modules[type(model).__module__]
    eager = code.eager_attention_forward
    rotate = Mock(wraps=getattr(code, "apply_rotary_pos_emb", None))
    calls: dict[str, Call] = {}
    attentions: dict[str, Attention] = {}

    def keep(module: Any, inputs: Any, output: Any) -> None:
        name = names[module]
        if name == "rotary" and inputs[2:] == ("sliding_attention",):
            name = "rotary_local"
        if name not in attentions:
            calls[name] = Call(module, inputs[0], output)

    def by_token(letters: str, arrays: Sequence[Any]) -> dict[str, Any]:
        return {name: array.transpose(1, 2) for name, array in zip(letters, arrays, strict=False)}

    def attend(module: Any, q: Any, k: Any, v: Any, *rest: Any, **options: Any) -> Any:
        with patch("torch.nn.functional.softmax", wraps=torch.nn.functional.softmax) as softmax:
            z, pattern = eager(module, q, k, v, *rest, **options)
        scores = softmax.call_args.args[0]
        attentions[names[module]] = Attention(
            by_token("qkv", (q, k, v)) | {"scores": scores, "pattern": pattern, "z": z},
            by_token("qk", rotate.call_args.args if rotate.called else ()),
            options.get("position_bias"),
        )
        rotate.reset_mock()  # The next block may not rotate.
        return z, pattern

    def on_every_token(module: Any, inputs: Any) -> Any:
        """A text's label is of its first token alone, and we record what each would give."""
        last = [call for name, call in calls.items() if name.endswith("resid_post")][-1]
        return last.output if inputs[0].ndim == 2 else None

    inputs = {"input_ids": source, "decoder_input_ids": ids} if source else {"input_ids": ids}
    batch = {name: torch.tensor([row]) for name, row in inputs.items()}
    with ExitStack() as hooks:
        hooks.enter_context(patch.object(code, "eager_attention_forward", attend))
        hooks.enter_context(patch.object(code, "apply_rotary_pos_emb", rotate, create=True))
        for module in names:
            hooks.enter_context(module.register_forward_hook(keep))
            if names[module] == "head.pre":
                hooks.enter_context(module.register_forward_pre_hook(on_every_token))
        logits = getattr(model(**batch, use_cache=False), "logits", None)
    if "ForSequenceClassification" in type(model).__name__:
        logits, label = calls["unembed"].output, model(**batch).logits
        torch.testing.assert_close(logits[:, 0 if "head.pre" in calls else -1], label)
    return calls, attentions, logits
