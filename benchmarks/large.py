"""A model too large for float32, on random bfloat16 weights of its true shape.

    python benchmarks/large.py [PRESET of the Llama design]

Llama 3 8B's checkpoint takes 16 GB of the temporary folder until this ends. Linux only.
"""

import json
import re
import sys
import time
from collections.abc import Callable
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TypeVar

import numpy as np
from sides import memory

import exploded
from exploded.analysis.reduction import Excerpt, weight
from exploded.analysis.vocabulary import neighbours, promoted
from exploded.families import FAMILIES
from exploded.loading.presets import PRESETS

POOL = 2**23  # Random numbers, from which each stretch of a tensor is cut at a random place.
Result = TypeVar("Result")


def stored_shapes(preset: str) -> dict[str, tuple[int, ...]]:
    graph, shapes = exploded.describe(preset).graph, {}
    for name in graph.weights:
        block, part = re.findall(r"(?:blocks\.(\d+)\.)?(.+)\.weight", name)[0]
        shape = graph.shape(name)
        outputs = 2 if graph.axes[name][1:2] == ("head_channel",) else 1
        key = FAMILIES["llama"].tensors[part].module.format(n=block) + ".weight"
        shapes[key] = (prod(shape[:outputs]), prod(shape[outputs:])) if shape[1:] else shape
    return shapes


def bfloat16(values: np.ndarray) -> np.ndarray:
    return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)


def write_checkpoint(preset: str, folder: Path) -> None:
    """By hand, since the library would hold every tensor in memory."""
    (folder / "config.json").write_text(json.dumps(PRESETS[preset].config))
    shapes, header, end = stored_shapes(preset), {}, 0
    for key, shape in shapes.items():
        start, end = end, end + 2 * prod(shape)
        header[key] = {"dtype": "BF16", "shape": shape, "data_offsets": [start, end]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    random = np.random.default_rng(0)
    pool = bfloat16(random.normal(0, 0.02, POOL))
    with (folder / "model.safetensors").open("wb") as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for shape in shapes.values():
            for first in range(0, prod(shape), POOL // 2):
                values = pool[random.integers(POOL // 2) :][: min(POOL // 2, prod(shape) - first)]
                file.write((values if shape[1:] else bfloat16(np.ones(len(values)))).tobytes())


def measured(label: str, work: Callable[[], Result]) -> Result:
    """Prints the time, the processor time, and the most memory held besides mapped files."""
    samples, done = [memory("RssAnon")], False

    def watch() -> None:
        while not done:
            samples.append(memory("RssAnon"))
            time.sleep(0.02)

    Thread(target=watch, daemon=True).start()
    start, processor = time.perf_counter(), time.process_time()
    result = work()
    done = True
    times = f"{time.perf_counter() - start:.1f} s | {time.process_time() - processor:.1f} s"
    print(f"| {label} | {times} | {max(samples) / 1e9:.2f} GB |", flush=True)
    return result


def main(preset: str = "llama-3-8b") -> None:
    with TemporaryDirectory() as folder:
        measured("Write the checkpoint", lambda: write_checkpoint(preset, Path(folder)))
        model = measured("Load", lambda: exploded.load(folder, "cpu"))
        run = measured("Run 8 tokens", lambda: model.run(range(100, 108)))
        measured("One more token", lambda: model.run(range(100, 109), reuse=run))
        measured("Run 64 tokens", lambda: model.run(range(200, 264)))
        measured("The lens, after every block", run.lens)
        measured("Attribution", lambda: run.attribute(run.top(1)[0].id))
        measured("Trace a logit", lambda: run.explain("logits", (-1, 5)))
        measured("A token's neighbours", lambda: neighbours(model, 5))
        measured("What a unit promotes", lambda: promoted(model, 3, 5))
        table = Excerpt(weight(model, "embed.weight"), fit=(64, 64))
        measured("The embedding table, pooled to 64 × 64", table.values)

        write = model.weights["blocks.7.mlp_out.weight"].astype(np.float64)
        exact = run["blocks.7.mlp.post"] @ write.T
        error = np.abs(run["blocks.7.mlp_out"] - exact).max() / np.abs(exact).max()
        print(f"{model!r}, of {model.device.memory / 1e9:.1f} GB.")
        print(f"At most {memory() / 1e9:.1f} GB were resident.")
        print(f"Block 7's MLP write is within {error:.1e} of the same product in float64.")


if __name__ == "__main__":
    main(*sys.argv[1:])
