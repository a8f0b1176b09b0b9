"""exploded beside TransformerLens, taken in turn on the same cores. Run by `scripts/benchmark`."""

import argparse
import compileall
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean, median
from time import perf_counter, sleep

import numpy as np
from limits import Limits
from sides import GENERATED, seconds
from threadpoolctl import threadpool_info

import exploded

MODELS = {"GPT-2": "openai-community/gpt2", "SmolLM2": "HuggingFaceTB/SmolLM2-135M"}
TOWERS = {"T5-small": "google-t5/t5-small"}  # Only recording and generating are timed.
MODELS |= TOWERS
JOBS: tuple[str, ...] = (
    "record",
    "read_everything",
    "gradients",
    "read_gradients",
    "one_more",
    "generate",
)
JOBS += ("patch_heads", "collect", "circuit", "memory", "start")


@dataclass(frozen=True)
class Row:
    job: str
    model: str
    tokens: int
    ours: float
    peer: float
    floor: float | None
    unit: str = "ms"

    def __str__(self) -> str:
        scale = {"ms": 1e3, "MB": 1e-6}[self.unit]
        figures = (f"{figure * scale:,.0f} {self.unit}" for figure in (self.ours, self.peer))
        over = f"{self.ours / self.floor:.1f}x" if self.floor else ""
        cells = self.job, self.model, f"{self.tokens:,}", *figures
        return f"| {' | '.join(cells)} | {self.peer / self.ours:.2f}x | {over} |"


class Side:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def ask(self, job: str, tokens: int) -> float:
        assert self.process.stdin
        assert self.process.stdout
        print(json.dumps([job, tokens]), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            sys.exit(f"It failed. To see why: echo '[\"{job}\", {tokens}]' | {self.process.args!r}")
        return float(answer)


@contextmanager
def started(side: str, hub_id: str) -> Iterator[Side]:
    command = [sys.executable, str(Path(__file__).with_name("sides.py")), side, hub_id]
    pipe, offline = subprocess.PIPE, os.environ | {"HF_HUB_OFFLINE": "1"}
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True, env=offline
    ) as process:
        yield Side(process)


def measure_limits() -> Limits:
    dice = np.random.default_rng(0)
    large, square = (dice.random((rows, 3072), np.float32) for rows in (65536, 3072))
    stream = min(seconds(lambda: large @ square[0]) for _ in range(3))
    product = min(seconds(lambda: square @ large[:3072]) for _ in range(3))
    return Limits(large.nbytes / stream, 2 * 3072**3 / product)


def timed(model: str, options: argparse.Namespace, limits: Limits) -> Iterator[Row]:
    hub_id = MODELS[model]
    token = limits.floor(hub_id, 1)
    jobs: list[tuple[str, str, int, float | None]] = [
        *(("record", "Record", n, limits.floor(hub_id, n)) for n in options.tokens),
        *(
            ("read_everything", "Record, read everything", n, limits.floor(hub_id, n, n))
            for n in options.tokens
        ),
        *(("gradients", "Gradients", n, None) for n in (14, 128)),
        *(("read_gradients", "Gradients, read everything", n, None) for n in (14, 128)),
        ("one_more", "One more token", 128, token),
        ("generate", "Generate, per token", 8, token),
    ]
    if model == "GPT-2":
        jobs.append(("patch_heads", "Patch all 144 heads", 14, None))
        jobs.append(("collect", "Block 6's input, of 200 prompts", 12, None))
        jobs.append(("circuit", "Score every edge of one pair", 15, None))
    if model in TOWERS:
        jobs = [(*job[:3], None) for job in jobs if job[0] in ("record", "generate")]
    with ExitStack() as stack:
        sides = [stack.enter_context(started(side, hub_id)) for side in ("ours", options.against)]
        for side in sides:
            side.ask("once", 2)
        for job, title, tokens, floor in (each for each in jobs if each[0] in options.jobs):
            times: list[list[float]] = [[], []]
            for _ in range(options.rounds):
                for side, own in zip(sides, times, strict=True):
                    sleep(0.2)  # The other side's threads spin for a while after their work.
                    own.append(side.ask(job, tokens) / (GENERATED if job == "generate" else 1))
            yield Row(title, model, tokens, median(times[0]), median(times[1]), floor)


def from_cold(model: str, options: argparse.Namespace) -> Iterator[Row]:
    def once(side: str, tokens: int) -> tuple[float, float]:
        start = perf_counter()
        with started(side, MODELS[model]) as process:
            return process.ask("once", tokens), perf_counter() - start

    if "memory" in options.jobs:
        ours, peer = (once(side, 950)[0] for side in ("ours", options.against))
        weights = exploded.describe(MODELS[model]).counts.weight_bytes
        yield Row("Peak memory", model, 950, ours, peer, weights, "MB")
    if "start" in options.jobs:
        # As installing does, and has done for the peer, even where Python may write no bytecode.
        compileall.compile_dir(Path(exploded.__file__).parent, quiet=1)
        times = [
            [once(side, 8)[1] for side in ("ours", options.against)] for _ in range(options.rounds)
        ]
        ours, peer = map(median, zip(*times, strict=True))
        yield Row("Start to first prediction", model, 8, ours, peer, None)


def main() -> None:
    parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--tokens", nargs="+", type=int, default=[11, 45, 170, 950])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--against", choices=("peer", "plain"), default="peer", help="plain: our engine, untuned"
    )
    options = parser.parse_args()

    limits = measure_limits()
    print(*(f"{name} {version(name)}," for name in ("numpy", "transformer-lens", "torch")), end=" ")
    for blas in threadpool_info():
        print(f"{blas['num_threads']} cores, {blas['architecture']} kernels:")
    print(f"{limits.bytes_per_second / 1e9:.0f} GB/s, {limits.flops_per_second / 1e9:.0f} GFLOP/s")
    print("\n| Job | Model | Tokens | Ours | Peer | Ratio | Over the floor |")
    print("|---" * 7 + "|")
    ratios = []
    for model in options.models:
        exploded.download(MODELS[model])
        cold = () if model in TOWERS else from_cold(model, options)
        for rows in (timed(model, options, limits), cold):
            for row in rows:
                print(row, flush=True)
                ratios += (
                    [row.peer / row.ours] if row.job == "Record" and model not in TOWERS else []
                )
    if ratios:
        print(f"\nRecord, geometric mean without T5: {geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    main()
