"""Write the parity fixtures, or compare the real models with transformers in full."""

import argparse
import shutil
import sys
from pathlib import Path

from transformers import AutoTokenizer
from transformers.utils import logging

from . import checkpoints, hooks, interventions, reference
from .record import load_model, record
from .reference import FIXTURES, PROMPT, REAL_MODELS, TOLERANCE

LONG_PROMPT_TOKENS = 1000


def write() -> None:
    for folder in ("checkpoints", "references"):
        shutil.rmtree(FIXTURES / folder, ignore_errors=True)
    for name, case in checkpoints.CASES.items():
        checkpoint = FIXTURES / "checkpoints" / name
        ids = checkpoints.write(case, checkpoint)
        # Read back from disk, so that transformers interprets the very files that exploded does.
        values = record(load_model(checkpoint), ids)
        reference.save(name, ids, values, cells=1024 if case.tokens < 10 else 128)
    for name in interventions.CHECKPOINTS:
        results = hooks.intervene(FIXTURES / "checkpoints" / name)
        reference.save(f"{name}-hooked", interventions.IDS, results, cells=10**6)
    for name, repository in REAL_MODELS.items():
        ids = AutoTokenizer.from_pretrained(repository).encode(PROMPT)
        reference.save(name, ids, record(load_model(repository), ids), cells=40)


def live() -> None:
    import exploded

    # Any real text will do for the long prompt; every Python has this one.
    long_text = Path(argparse.__file__).read_text("utf-8")[:20_000]
    worst = 0.0
    for repository in REAL_MODELS.values():
        encode = AutoTokenizer.from_pretrained(repository).encode
        ours, theirs = exploded.load(repository), load_model(repository)
        for ids in (encode(PROMPT), encode(long_text)[:LONG_PROMPT_TOKENS]):
            run, expected = ours.run(ids), record(theirs, ids)
            errors = {
                name: reference.relative_error(run[name], expected[name]) for name in run.names
            }
            largest = sorted(errors, key=errors.__getitem__, reverse=True)[:3]
            listed = ", ".join(f"{errors[name]:.1e} in {name}" for name in largest)
            print(f"{repository}, {len(ids)} tokens, {len(errors)} intermediates. Worst: {listed}")
            worst = max(worst, *errors.values())
    if worst >= TOLERANCE:
        sys.exit(f"Over the tolerance of {TOLERANCE:.0e}.")


if __name__ == "__main__":
    commands = {"write": write, "live": live}
    parser = argparse.ArgumentParser(prog="python -m scripts.parity", description=__doc__)
    parser.add_argument("command", choices=commands)
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    commands[parser.parse_args().command]()
