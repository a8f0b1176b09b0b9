"""Write the parity fixtures, or compare real models with transformers in full."""

import argparse
import json
import shutil
import sys
from pathlib import Path
from typing import Any

from transformers import AutoConfig, AutoTokenizer
from transformers.utils import logging

from . import adapters, checkpoints, hooks, interventions, layouts, reference, training
from .cases import CASES
from .gradients import gradients
from .record import record, record_in_float64
from .reference import FIXTURES, PROMPT, REAL_MODELS, TOLERANCE, TRANSLATION, Array
from .watch import load_model

LONG_PROMPT_TOKENS = 1000
GRADIENT_CELLS = 24
LIVE_ONLY: tuple[str, ...] = (
    "distilbert/distilgpt2",
    "EleutherAI/pythia-70m",
    "google/flan-t5-small",
)
LIVE_ONLY += ("google-bert/bert-base-uncased", "FacebookAI/roberta-base")
LIVE_ONLY += ("distilbert/distilbert-base-uncased", "ibm-granite/granite-3.1-1b-a400m-instruct")


def write(names: list[str]) -> None:
    for name in names or [*CASES, *adapters.ADAPTERS, *REAL_MODELS, training.NAME]:
        if name == training.NAME:
            training.write()
            continue
        if name in adapters.ADAPTERS:
            adapters.write(name)
            continue
        if name in REAL_MODELS:
            model = load_model(REAL_MODELS[name])
            ids, source = prompts(REAL_MODELS[name], model.config)[0]
            reference.save(name, ids, record(model, ids, source), 40, source)
            # In float32, torch's own rounding of GPT-2's gradients reaches 1.2e-3.
            write_gradients(name, model.double(), ids, source)
            continue
        checkpoint = FIXTURES / "checkpoints" / name
        shutil.rmtree(checkpoint, ignore_errors=True)
        ids, source = checkpoints.write(CASES[name], checkpoint)
        # Read back from disk, so that transformers interprets the very files that exploded does.
        values = record(load_model(checkpoint), ids, source)
        reference.save(name, ids, values, CASES[name].cells, source)
        write_gradients(name, load_model(checkpoint), ids, source)
        if name in interventions.CHECKPOINTS:
            results = hooks.intervene(checkpoint)
            reference.save(f"{name}-hooked", interventions.IDS, results, cells=10**6)
    kinds = (*layouts.ONE_STACK, "t5")
    defaults = [AutoConfig.for_model(kind).to_diff_dict() for kind in kinds]
    (FIXTURES / "defaults.jsonl").write_text("".join(f"{json.dumps(d)}\n" for d in defaults))


def write_gradients(name: str, model: Any, ids: list[int], source: list[int]) -> None:
    if model is not model.base_model:
        found = gradients(model, ids, source)
        reference.save(f"{name}-gradients", ids, found, GRADIENT_CELLS, source)


def prompts(repository: str, config: Any) -> list[tuple[list[int], list[int]]]:
    """A short one and a long one, each as the decoder's ids and any encoder's."""
    encode = AutoTokenizer.from_pretrained(repository).encode
    # Any real text will do for the long prompt; every Python has this one.
    most = min(LONG_PROMPT_TOKENS, getattr(config, "max_position_embeddings", 10**6) - 2)
    long = encode(Path(argparse.__file__).read_text("utf-8")[:20_000])[:most]
    if not config.is_encoder_decoder:
        return [(encode(PROMPT), []), (long, [])]
    source, target = TRANSLATION
    start = [config.decoder_start_token_id]
    return [
        (start + encode(target, add_special_tokens=False), encode(source)),
        (start + long[: LONG_PROMPT_TOKENS // 2 - 1], long),
    ]


def worst_error(label: str, actual: Any, expected: dict[str, Array]) -> float:
    errors = {name: reference.relative_error(actual[name], expected[name]) for name in expected}
    largest = sorted(errors, key=errors.__getitem__, reverse=True)[:3]
    print(f"  {label}:", ", ".join(f"{errors[name]:.1e} in {name}" for name in largest), flush=True)
    return errors[largest[0]]


def live(repositories: list[str]) -> None:
    import exploded

    failed = set()
    for repository in repositories or [*REAL_MODELS.values(), *LIVE_ONLY]:
        ours, theirs = exploded.load(repository), load_model(repository)
        for ids, source in prompts(repository, theirs.config):
            prompt, target = reference.inputs(ids, source)
            run, expected = ours.run(prompt, target=target), record(theirs, ids, source)
            assert set(run.names) == set(expected)
            print(f"{repository}, {len(prompt)} tokens, {len(expected)} intermediates")
            if worst_error("Worst", run, expected) < TOLERANCE:
                continue
            # Where float32 itself is not that good, transformers' own rounding sets the bar.
            exact = record_in_float64(load_model(repository), ids, source)
            rounding = worst_error("transformers against float64", expected, exact)
            if worst_error("Ours against float64", run, exact) > 2 * rounding:
                failed.add(repository)
    if failed:
        sys.exit(f"Over the tolerance of {TOLERANCE:.0e}: {', '.join(sorted(failed))}.")


if __name__ == "__main__":
    commands = {"write": write, "live": live}
    parser = argparse.ArgumentParser(prog="python -m scripts.parity", description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument(
        "names", nargs="*", help="cases to write, or Hugging Face ids to compare (default: all)"
    )
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    arguments = parser.parse_args()
    commands[arguments.command](arguments.names)
