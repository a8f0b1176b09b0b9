"""Writes static/tests/descriptions.json: small models of each design, for the page's own tests.

`scripts/test` runs this before `deno test`, so those read what the engine says today.
"""

import json
from dataclasses import asdict, replace
from pathlib import Path

import exploded
from exploded.graph.description import describe_parts, describe_stacks
from exploded.graph.spec import Experts, Rotary
from novel_family import routed

FILE = Path(__file__).resolve().parents[1] / "static/tests/descriptions.json"
SMALL = {"width": 64, "heads": 8, "head_width": 8, "units": 256, "vocabulary": 1000, "blocks": 4}
YARN = Rotary(1e4, "yarn", 4.0, 64, slow_turns=1, fast_turns=32, amplitude=1.25)
# Each design's preset, and what else must change for it to be that small.
DESIGNS = {
    "plain": ("gpt2", {"kv_heads": 8}),
    "modern": ("smollm2-135m", {"kv_heads": 2}),
    "parallel": ("pythia-70m", {"kv_heads": 8, "rotary_width": 2}),
    "sandwich": ("gemma-2-2b", {"kv_heads": 4, "windows": (4096, None) * 2}),
    "head_norms": ("qwen3-0.6b", {"kv_heads": 4}),
    "output_norm": ("olmo-2-1b", {"kv_heads": 4}),
    "multiplied": ("granite-3.3-8b", {"kv_heads": 2}),
    "unturned": ("smollm3-3b", {"kv_heads": 2, "unturned_blocks": (3,), "rotary": YARN}),
    "mixture": ("smollm2-135m", {"kv_heads": 2, "experts": Experts(32, 8), "write_scale": 0.25}),
    "towers": ("t5-small", {"kv_heads": 8, "encoder_blocks": 4}),
    "masked": ("bert", {"kv_heads": 8}),
    "classifier": ("distilbert-sst2", {"kv_heads": 8}),
    "headless": ("minilm", {"kv_heads": 8}),
    "post_norm": ("transformer-2017", {"kv_heads": 8, "encoder_blocks": 4}),
}


def described(blueprint):
    graph = blueprint.graph
    return {
        "spec": asdict(blueprint.spec),
        "labels": blueprint.spec.labels,
        "chances": blueprint.spec.chances,
        "parameters": blueprint.parameters,
        "sizes": dict(graph.sizes),
        "stacks": [asdict(stack) for stack in describe_stacks(graph, blueprint.spec.task)],
        "parts": [asdict(part) for part in describe_parts(graph)],
    }


def shrunk(preset, changes):
    blueprint = exploded.describe(preset)
    return replace(blueprint, spec=replace(blueprint.spec, **SMALL, **changes))


if __name__ == "__main__":
    models = {name: described(shrunk(*design)) for name, design in DESIGNS.items()}
    models["bare"] = described(exploded.describe("packed-block"))
    with routed() as folder:
        models["routed"] = described(exploded.describe(folder))
    FILE.write_text(json.dumps(models), "utf-8")
