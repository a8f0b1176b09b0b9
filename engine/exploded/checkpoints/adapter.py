"""A LoRA adapter, as peft saves it, put on its base's config and tensors."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from exploded.basics.errors import Error
from exploded.checkpoints.adapter_config import AdapterConfig
from exploded.checkpoints.files import ADAPTER_CONFIG, ADAPTER_WEIGHTS, CONFIG, read_optional
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.keys import WRAPPERS, plain_keys
from exploded.checkpoints.lacking import MERGE
from exploded.checkpoints.merged import Merged
from exploded.checkpoints.tensors import Tensor, tensors_in
from exploded.families import Config, Family, family_of
from exploded.families.tasks import CLASSIFIERS
from exploded.graph.spec import Spec

# A module, and then which of its tensors this is.
KEY = re.compile(
    r"(?:base_model\.model\.)?(.+?)\.(lora_A\.weight|lora_B\.weight|lora_B\.bias"
    r"|lora_embedding_[AB]|lora_magnitude_vector(?:\.weight)?"
    r"|(?:base_layer\.|original_module\.|modules_to_save\.)?(?:weight|bias))"
)
IMAGES = re.compile(r"\b(vision_tower|multi_modal_projector)\.")  # Only the text model is run.
HEAD_SETTINGS = ("id2label", "problem_type", "pad_token_id")
OTHER_BASE = f"Check that base_model_name_or_path in {ADAPTER_CONFIG} is what it was trained on."

Held = dict[str, Tensor]  # A module's tensors, by the endings of their keys.


class Adapter:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.settings = folder, AdapterConfig(folder.path / ADAPTER_CONFIG)

    @cached_property
    def tensors(self) -> list[Tensor]:
        """None until they are downloaded."""
        file = self.folder.path / ADAPTER_WEIGHTS
        return tensors_in(file) if file.is_file() else []

    def config(self, base: Config) -> Config:
        """With the head and the vocabulary that it was trained with."""
        family, changes = family_of(base), dict[str, object]()
        shapes = {
            key: tensor.shape[0]
            for key, held in self._modules(family).items()
            for kind, tensor in held[1].items()
            if "lora" not in kind and len(tensor.shape) == 2
        }
        if head := self.settings.head():
            stem = re.sub("_text$|[_-]", "", str(base.values["model_type"]))
            changes["architectures"] = [stem + head]
            task = CLASSIFIERS.get(head)
            if task and (count := shapes.get(f"{family.table(task)['logits'].module}.weight")):
                own = read_optional(self.folder.path / CONFIG)
                changes |= {key: own[key] for key in HEAD_SETTINGS if key in own}
                if len(base.with_values(**changes).section("id2label")) != count:
                    changes |= {"id2label": None, "num_labels": count}
        if rows := shapes.get(f"{family.tensors['embed'].module}.weight"):
            text = base.section("text_config")
            changes |= {"text_config": {**text, "vocab_size": rows}} if text else {}
            changes["vocab_size"] = rows
        return base.with_values(**changes)

    def applied(self, base: Iterable[Tensor], family: Family, spec: Spec) -> list[Tensor]:
        """The tensors of the model that peft runs. A tied table that it changes alone is untied."""
        base, modules = list(base), self._modules(family)
        if not modules:
            raise Error(f"{ADAPTER_WEIGHTS} holds no tensors for this model. Save it again.")
        plain = plain_keys([tensor.key for tensor in base], family)
        tensors = {plain[tensor.key]: tensor for tensor in base}
        table = family.table(spec.task)
        tables = [f"{table[part].module}.weight" for part in ("embed", "logits")]
        stored = [tensors[key] for key in tables if key in tensors]
        touched = spec.tied and stored and modules.keys() & tables
        tied = tables if touched and (len(stored) == 1 or stored[0].equals(stored[1])) else []
        tensors |= dict.fromkeys(tied, stored[0]) if tied else {}

        for own_copy in (False, True):
            for key, (module, held) in modules.items():
                for kind, tensor in held.items():
                    is_copy = self.settings.saves(module) and "original_module" not in kind
                    if "lora" not in kind and is_copy == own_copy:
                        name = key.removesuffix("weight") + kind.rpartition(".")[2]
                        names = tied if name in tied and not is_copy else [name]
                        tensors |= dict.fromkeys(names, tensor)

        places = [place for each in table.values() for place in each.places()]
        transposed = {place.module for place in places if place.transposed}
        for key, (module, held) in modules.items():
            if not any("lora" in kind for kind in held):
                continue
            if key == tables[0] and spec.encoder_blocks:
                raise Error(f"LoRA on the embedding of an encoder-decoder is not read. {MERGE}")
            if not (key in tied or self.settings.targets(module)):
                raise Error(
                    f"The adapter has tensors for {module}, which {ADAPTER_CONFIG} does not "
                    "target. Use the one that was saved with them."
                )
            flipped = re.sub(r"\.\d+\.", ".{n}.", key.removesuffix(".weight")) in transposed
            tensors |= self._merged(module, held, key, tensors, flipped)
        return [replace(tensor, key=key) for key, tensor in tensors.items()]

    def _modules(self, family: Family) -> dict[str, tuple[str, Held]]:
        """Each one's name and tensors, by the key that the family's table gives its weight."""
        found: dict[str, Held] = {}
        for tensor in self.tensors:
            if IMAGES.search(tensor.key):
                continue
            if not (match := KEY.fullmatch(WRAPPERS.sub("", tensor.key))) or "lora_" in match[1]:
                raise Error(
                    f"The adapter has the tensor {tensor.key[:200]}, which is none of LoRA's as "
                    f"peft's save_pretrained names them. {MERGE}"
                )
            kind = match[2].removesuffix(".weight") if "lora" in match[2] else match[2]
            found.setdefault(match[1], {})[kind] = tensor
        keys = [f"{module}.weight" for module in found]
        # What stands before the blocks is told from the first, which it may leave alone.
        firsts = {re.sub(r"\.\d+\.", ".0.", key, count=1) for key in keys}
        plain = plain_keys({*keys, *firsts}, family)
        modules: dict[str, tuple[str, Held]] = {}
        for key, (module, held) in zip(keys, found.items(), strict=True):
            other, theirs = modules.setdefault(plain[key], (module, held))
            same = "weight" in held.keys() & theirs and held["weight"].equals(theirs["weight"])
            if other != module and not same:
                raise Error(f"The adapter changes {other} and {module} apart, which are one table.")
        return modules

    def _merged(
        self, module: str, held: Held, key: str, tensors: Mapping[str, Tensor], flipped: bool
    ) -> dict[str, Tensor]:
        """`flipped` is for a matrix that is stored with its inputs first, as an embedding is."""
        is_table = "lora_embedding_A" in held
        kinds = ["lora_embedding_A", "lora_embedding_B"] if is_table else ["lora_A", "lora_B"]
        flipped, rank, base = flipped or is_table, self.settings.rank(module), tensors.get(key)
        if base is None or len(base.shape) != 2:
            raise Error(f"The adapter changes {module}, which is no matrix here. {OTHER_BASE}")
        outputs, inputs = base.shape[:: -1 if flipped else 1]
        shapes: dict[str, tuple[int, ...]] = {kinds[0]: (rank, inputs), kinds[1]: (outputs, rank)}
        shapes |= {"lora_magnitude_vector": (outputs,)} if self.settings.dora else {}
        shapes |= {"lora_B.bias": (outputs,)} if "lora_B.bias" in held else {}
        if odd := sorted(shapes.keys() ^ {kind for kind in held if "lora" in kind}):
            raise Error(
                f"The adapter {'has' if odd[0] in held else 'lacks'} {module}.{odd[0]}, against "
                f"what {ADAPTER_CONFIG} says. Save it again."
            )
        for kind, shape in shapes.items():
            if held[kind].shape != shape:
                raise Error(
                    f"The adapter's {module}.{kind} has shape {held[kind].shape}, and its base and "
                    f"a rank of {rank} imply {shape}. {OTHER_BASE}"
                )
        read, scale = {k: held[k].stored().widened() for k in shapes}, self.settings.scale(module)
        down, up, lengths = read[kinds[0]], scale * read[kinds[1]], None
        if self.settings.dora:
            lengths = read["lora_magnitude_vector"].reshape((1, -1) if flipped else (-1, 1))
        left, right = (down.T, up.T) if flipped else (up, down)
        merged: dict[str, Tensor] = {key: Merged.of(base, left, right, lengths)}
        if "lora_B.bias" in read:
            name = key.removesuffix("weight") + "bias"
            if name not in tensors or tensors[name].shape != (outputs,):
                raise Error(
                    f"The adapter's lora_bias gives {module} a bias, and its base has no place "
                    "for one. Train it without lora_bias."
                )
            one = np.full((1, 1), scale, np.float32)
            merged[name] = Merged.of(tensors[name], one, read["lora_B.bias"][None])
        return merged
