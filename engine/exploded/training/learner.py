"""The model that is trained: a small Llama, whose weights lie in one vector."""

from functools import cached_property
from itertools import accumulate, pairwise
from math import prod
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from xxhash import xxh3_128_hexdigest

from exploded.devices import Device
from exploded.families import Config, llama
from exploded.models.model import Blueprint
from exploded.public import Model
from exploded.training.adamw import Vector
from exploded.training.settings import Settings
from exploded.training.tasks import Task

WIDTH, UNITS = 32, 64
# With an embedding as small as the other weights, the loss falls and no induction head forms.
EMBEDDING_SPREAD, SPREAD = 1.0, 0.1


class Learner:
    def __init__(self, settings: Settings, task: Task) -> None:
        self.tokenizer = task.tokenizer
        self.config: dict[str, Any] = {
            "architectures": ["LlamaForCausalLM"],
            "model_type": "llama",
            "vocab_size": len(task.tokenizer.alphabet),
            "hidden_size": WIDTH,
            "intermediate_size": UNITS,
            "num_hidden_layers": settings.blocks,
            "num_attention_heads": settings.heads,
            "max_position_embeddings": task.length,
            "rope_theta": 100.0,
            "rms_norm_eps": 1e-6,
            "attention_bias": True,
            "tie_word_embeddings": False,
            "bos_token_id": None,
            "eos_token_id": None,
        }
        self.blueprint = Blueprint(task.title, llama.spec(Config(self.config)))

    @cached_property
    def places(self) -> dict[str, tuple[slice, tuple[int, ...]]]:
        """Each weight's stretch of the vector, and its shape."""
        graph = self.blueprint.graph
        shapes = {name: graph.shape(name) for name in graph.weights}
        ends = pairwise(accumulate(map(prod, shapes.values()), initial=0))
        return {name: (slice(*own), shapes[name]) for name, own in zip(shapes, ends, strict=True)}

    def named(self, vector: Vector) -> dict[str, NDArray[np.float32]]:
        return {name: vector[own].reshape(shape) for name, (own, shape) in self.places.items()}

    @staticmethod
    def joined(arrays: list[NDArray[Any]]) -> Vector:
        """They are in the order of `places`."""
        return np.concatenate(arrays, axis=None, dtype=np.float32)

    def drawn(self, dice: Generator) -> Vector:
        """Random matrices, gains of 1 and biases of 0."""

        def first(name: str, shape: tuple[int, ...]) -> NDArray[Any]:
            if name.endswith(".bias"):
                return np.zeros(shape)
            if len(shape) == 1:
                return np.ones(shape)
            return dice.normal(0, EMBEDDING_SPREAD if name == "embed.weight" else SPREAD, shape)

        return self.joined([first(name, shape) for name, (_, shape) in self.places.items()])

    def model(self, name: str, weights: Vector, device: Device) -> Model:
        with device.computing():
            arrays = self.named(device.put(weights))
        revision = xxh3_128_hexdigest(repr((self.config, self.tokenizer.alphabet)).encode())[:8]
        revision = xxh3_128_hexdigest(weights.data) + revision
        model = Model(name, self.blueprint.spec, revision, self.tokenizer, device, arrays)
        vars(model)["graph"] = self.blueprint.graph  # Building it again would cost a pass.
        return model
