"""What peft's adapter_config.json says. Each key is read, ignored on purpose, or refused."""

import re
from collections.abc import Iterable
from math import isfinite, prod, sqrt
from pathlib import Path
from time import monotonic
from typing import Any

from exploded.basics.errors import Error
from exploded.checkpoints.files import ADAPTER_CONFIG, read_json
from exploded.checkpoints.lacking import MERGE
from exploded.families import Config

READ = {"peft_type", "base_model_name_or_path", "revision", "task_type", "auto_mapping"}
READ |= {"r", "lora_alpha", "rank_pattern", "alpha_pattern", "use_rslora", "use_dora"}
READ |= {"target_modules", "exclude_modules", "layers_to_transform", "modules_to_save"}
READ |= {"init_lora_weights"}
# These act only in training, or beside a key that is refused.
IGNORED = {"lora_dropout", "inference_mode", "peft_version", "runtime_config", "merge_weights"}
IGNORED |= {"eva_config", "corda_config", "astra_config", "lora_ga_config", "loftq_config"}
IGNORED |= {"megatron_core", "qalora_group_size", "_commit_hash"}
# The tensors that were saved, and the base's own design, say the same as these.
IGNORED |= {"fan_in_fan_out", "bias", "lora_bias", "ensure_weight_tying", "layers_pattern"}
REFUSED = {
    "alora_invocation_tokens": "activated LoRA",
    "arrow_config": "Arrow's routing",
    "kasa_config": "KaSA",
    "layer_replication": "repeated blocks",
    "megatron_config": "Megatron's layers",
    "monteclora_config": "MonteCLoRA",
    "target_parameters": "LoRA on a router or on experts",
    "trainable_token_indices": "trainable tokens",
    "use_bdlora": "block-diagonal LoRA",
    "use_qalora": "QA-LoRA",
    "velora_config": "VeLoRA",
}
# The other ways to start an adapter take what they put in it out of the base's weights.
LEAVE_THE_BASE = (None, True, False, "gaussian", "eva", "orthogonal", "mica", "nora")
# Those that add tokens to the prompt, and so cannot be merged.
PROMPTING = re.compile(r".*(PROMPT|PREFIX).*|P_TUNING|CPT|CARTRIDGE")
TASKS = {
    "SEQ_CLS": "ForSequenceClassification",
    "TOKEN_CLS": "ForTokenClassification",
    "QUESTION_ANS": "ForQuestionAnswering",
    "FEATURE_EXTRACTION": "Model",
    **dict.fromkeys(("CAUSAL_LM", "SEQ_2_SEQ_LM", ""), ""),
}
MATCHING_SECONDS, MOST_REPEATS = 5, 1000


class AdapterConfig:
    """A `module` is a name within transformers' model, such as `model.layers.0.mlp.up_proj`."""

    def __init__(self, file: Path) -> None:
        config = self._config = Config(read_json(file), ADAPTER_CONFIG)
        _check_kind(config)
        self.base = config.text("base_model_name_or_path", "").strip()
        self.revision = config.text("revision", "") or None
        self.dora = config.flag("use_dora", False)
        self._stabilised = config.flag("use_rslora", False)
        self._rank, self._alpha = config.size("r", 8), _alpha(config, "lora_alpha")
        ranks, alphas = (
            Config(config.section(key), f"the {key} of {ADAPTER_CONFIG}")
            for key in ("rank_pattern", "alpha_pattern")
        )
        self._ranks = {pattern: ranks.size(pattern) for pattern in ranks.values}
        self._alphas = {pattern: _alpha(alphas, pattern) for pattern in alphas.values}
        self._compiled: dict[str, Any] = {}
        self._seconds = float(MATCHING_SECONDS)

    def head(self) -> str:
        """The ending of the name of the class that was tuned, or nothing if it is the base's."""
        task = self._config.text("task_type", "")
        if task not in TASKS:
            raise self._config.wrong("task_type", f"one of {', '.join(filter(None, TASKS))}")
        saved = str(self._config.section("auto_mapping").get("base_model_class"))
        found = re.search(r"For(\w{,20}Classification|MaskedLM)$|(?<!Head)Model$", saved[-60:])
        return TASKS[task] if task else found[0] if found else ""

    def rank(self, module: str) -> int:
        return self._ranks.get(self._first(self._ranks, module), self._rank)

    def scale(self, module: str) -> float:
        alpha = self._alphas.get(self._first(self._alphas, module), self._alpha)
        return alpha / (sqrt(self.rank(module)) if self._stabilised else self.rank(module))

    def targets(self, module: str) -> bool:
        config, block = self._config, re.search(r"\.(\d+)\.", module)
        blocks = config.values.get("layers_to_transform")
        blocks = [blocks] if type(blocks) is int else config.wholes("layers_to_transform")
        named = config.values.get("target_modules")
        if self._names("exclude_modules", module):
            return False
        if named in (None, "all-linear") or (isinstance(named, list) and module in named):
            return True
        in_block = not blocks or (block is not None and int(block[1]) in blocks)
        return in_block and self._names("target_modules", module)

    def saves(self, module: str) -> bool:
        """Whether it was trained whole, in a copy of its own."""
        return module.endswith(tuple(self._listed("modules_to_save")))

    def _names(self, key: str, module: str) -> bool:
        if isinstance(pattern := self._config.values.get(key), str):
            return self._matches(pattern, module)
        return f".{module}".endswith(tuple(f".{name}" for name in self._listed(key)))

    def _listed(self, key: str) -> list[str]:
        names = self._config.values.get(key) or []
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise self._config.wrong(key, "a list of the names of modules")
        return names

    def _first(self, patterns: Iterable[str], module: str) -> str:
        return next((p for p in patterns if self._matches(rf"(.*\.)?({p})", module)), module)

    def _matches(self, pattern: str, module: str) -> bool:
        """A stranger's pattern can take for ever, and only this library can give up."""
        import regex  # Slow to import.

        start = monotonic()
        try:
            if pattern not in self._compiled:
                repeats = re.findall(r"\{0*([1-9]\d{,8})", pattern)
                if len(pattern) > 10**5 or prod(map(int, repeats)) > MOST_REPEATS:
                    raise TimeoutError
                self._compiled[pattern] = regex.compile(pattern)
            return bool(self._compiled[pattern].fullmatch(module, timeout=max(0, self._seconds)))
        except (regex.error, TimeoutError, RecursionError) as error:
            fault = error if isinstance(error, regex.error) else "it takes too long"
            raise Error(
                f"In {ADAPTER_CONFIG}, the pattern {pattern!r:.100} cannot be matched: {fault}. "
                "Name the modules plainly."
            ) from None
        finally:
            self._seconds -= monotonic() - start


def _alpha(config: Config, key: str) -> float:
    value = config.values.get(key, 8)
    if type(value) not in (int, float) or not (abs(value) < 1e30 and isfinite(value)):
        raise config.wrong(key, "a number")
    return float(value)


def _check_kind(config: Config) -> None:
    kind = config.text("peft_type", "")
    if not kind:
        raise config.wrong("peft_type", "LORA, as peft saves it")
    if kind != "LORA":
        way_out = "Use its base by itself." if PROMPTING.fullmatch(kind[:80]) else MERGE
        raise Error(f"This adapter's peft_type is {kind!r:.80}, and only 'LORA' is read. {way_out}")
    for key, what in REFUSED.items():
        if config.values.get(key):
            raise Error(f"{ADAPTER_CONFIG} sets {key}, for {what}, which is not read. {MERGE}")
    for key in sorted(config.values.keys() - READ - IGNORED):
        if config.values[key]:
            raise Error(
                f"{ADAPTER_CONFIG} sets {key[:80]}, which is not known, and may change the "
                f"arithmetic. If it does not, remove it. Otherwise: {MERGE}"
            )
    if (start := config.values.get("init_lora_weights")) not in LEAVE_THE_BASE:
        raise Error(
            f"In {ADAPTER_CONFIG}, init_lora_weights is {start!r:.80}, which changes the base's "
            "weights too. Save it as plain LoRA, with path_initial_model_for_weight_conversion, "
            "or save the model that peft's merge_and_unload gives."
        )
