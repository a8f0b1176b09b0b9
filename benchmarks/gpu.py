"""Check the CuPy path against NumPy, then time it beside transformers on the same card.

    python benchmarks/gpu.py [gpt2 llama-3.2-1b llama-3-8b]
    python benchmarks/gpu.py --stand-in gpt2    # with no card, to test the script and the checks

Needs the engine's dependencies, torch and transformers. The weights are seeded and random, at the
presets' true shapes, so nothing is downloaded. Every family is first checked at a small size.
"""

import gc
import sys
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
import torch
import transformers

sys.path[:0] = [str(Path(__file__).parents[1] / each) for each in ("engine", "tests")]

import packed
from agreement import (
    FAMILIES,
    analysis_errors,
    prompt,
    random_model,
    relative_error,
    small_model,
    training_error,
    worst_error,
)
from limits import Limits

import exploded
from exploded.devices import Device, choose_device
from exploded.loading.presets import PRESETS
from strict_device import StrictDevice

MODELS = ("gpt2", "llama-3.2-1b", "llama-3-8b")
LENGTHS = (8, 128, 1024)
GENERATED = 32  # After a prompt of 32.
SWEPT = 14  # Tokens, which differ from the tenth on.
PROMPTS, COLLECTED = 200, 6  # Of 12 tokens each; and the block whose input is read.
TOLERANCE = 1e-4
PLACE = "cpu" if "--stand-in" in sys.argv else "cuda"
card = torch.get_device_module(PLACE)


def seconds(work: Callable[[], object]) -> float:
    """The median, after three calls to warm up."""
    times: list[float] = []
    while len(times) < 8 or (sum(times[3:]) < 1 and len(times) < 100):
        card.synchronize()
        start = perf_counter()
        work()
        card.synchronize()
        times.append(perf_counter() - start)
    return median(times[3:])


def time_ours(model: exploded.Model) -> dict[str, float]:
    def run(ids: list[int]) -> object:
        return model.run(ids)["probs", -1]

    def generate(ids: list[int]) -> object:
        return list(model.generate(ids, max_tokens=GENERATED, temperature=0))

    times = {f"{n:,} tokens": seconds(partial(run, prompt(model, n))) for n in LENGTHS}
    times["A generated token"] = seconds(partial(generate, prompt(model, GENERATED))) / GENERATED
    if model.name == "gpt2":
        ids = prompt(model, SWEPT)
        pair = model.run(ids), model.run([*ids[:9], 0, *ids[10:]])
        times["Patch every head"] = seconds(lambda: exploded.patch_heads(*pair, 1, 2))
        times["Gradients"] = seconds(lambda: model.run(ids).grad(1, 2)["embed"])
        many, name = [prompt(model, 12)] * PROMPTS, f"blocks.{COLLECTED}.resid_pre"
        times[f"{PROMPTS} prompts"] = seconds(
            lambda: model.collect(many, name, -1, lambda *_: None)
        )
    return times


@torch.no_grad()
def time_transformers(name: str) -> dict[str, float]:
    config = transformers.AutoConfig.for_model(**PRESETS[name].config)
    with torch.device(PLACE):
        model = transformers.AutoModelForCausalLM.from_config(
            config, dtype=torch.float32, attn_implementation="eager"
        ).eval()
    outputs = {"output_attentions": True, "output_hidden_states": True}

    def ids(tokens: int) -> Any:
        return torch.randint(1, config.vocab_size, (1, tokens)).to(PLACE)

    def run(tokens: int) -> object:
        return model(ids(tokens), logits_to_keep=1, **outputs).logits[0, -1].softmax(-1).cpu()

    def generate() -> object:
        lengths = {"min_new_tokens": GENERATED, "max_new_tokens": GENERATED, "pad_token_id": 0}
        return model.generate(ids(GENERATED), return_dict_in_generate=True, **lengths, **outputs)

    def patch_heads() -> None:
        """With a hook, and a block's heads as one batch."""
        own = torch.eye(config.n_head, device=PLACE).bool()
        own = own.repeat_interleave(config.n_embd // config.n_head, 1)[:, None]
        source = torch.randn(SWEPT, config.n_embd, device=PLACE)
        for block in model.transformer.h:
            with block.attn.c_proj.register_forward_pre_hook(lambda _, z: source.where(own, z[0])):
                model(ids(SWEPT).expand(config.n_head, -1), logits_to_keep=1).logits[..., :2].cpu()

    @torch.enable_grad()
    def gradients() -> object:
        """Of the streams and the patterns, and of no weight."""
        out = model(ids(SWEPT), logits_to_keep=1, **outputs)
        gap = out.logits[0, -1, 1] - out.logits[0, -1, 2]
        return torch.autograd.grad(gap, [*out.hidden_states, *out.attentions])[0].cpu()

    def collect() -> object:
        """As one batch, through the blocks before that one alone."""
        tower, many = model.transformer, ids(12).expand(PROMPTS, -1)
        blocks, tower.h = tower.h, tower.h[:COLLECTED]
        streams, tower.h = tower(many, use_cache=False)[0], blocks
        return streams[:, -1].cpu()

    times = {f"{n:,} tokens": seconds(partial(run, n)) for n in LENGTHS}
    times["A generated token"] = seconds(generate) / GENERATED
    jobs = {"Patch every head": patch_heads, "Gradients": gradients, f"{PROMPTS} prompts": collect}
    return times | {job: seconds(work) for job, work in jobs.items() if name == "gpt2"}


def measure_limits() -> Limits:
    side = 8192 if PLACE == "cuda" else 512
    square, other = torch.randn(2, side, side, device=PLACE)
    large = torch.randn(8 * side**2, device=PLACE)
    copy = torch.empty_like(large)
    bandwidth = 2 * large.nbytes / seconds(lambda: copy.copy_(large))
    return Limits(bandwidth, 2 * side**3 / seconds(lambda: square @ other))


def release(device: Device) -> None:
    gc.collect()
    if PLACE == "cuda":
        device.xp.get_default_memory_pool().free_all_blocks()
        torch.cuda.empty_cache()


def check(what: str, error: float) -> None:
    print(f"{what}: worst relative error {error:.1e}", flush=True)
    if not error < TOLERANCE:
        sys.exit(f"That is over {TOLERANCE}.")


def row(name: str, job: str, ours: float, theirs: float, over: str = "") -> str:
    times = f"{ours * 1e3:.1f} | {theirs * 1e3:.1f} | {theirs / ours:.2f}x"
    return f"| {name} | {job} | {times} | {over} |"


def main() -> None:
    transformers.logging.set_verbosity_error()
    torch.set_float32_matmul_precision("highest")
    device, limits = choose_device("cuda") if PLACE == "cuda" else StrictDevice(), measure_limits()
    xp = device.xp if PLACE == "cuda" else np
    bandwidth, rate = limits.bytes_per_second, limits.flops_per_second
    print(f"{device.name}: {bandwidth / 1e12:.2f} TB/s, {rate / 1e12:.1f} TFLOP/s")
    print(*(f"{module.__name__} {module.__version__}" for module in (xp, torch, transformers)))
    rows = ["| Model | Job | Ours, ms | transformers, ms | Speed-up | Over the floor |"]
    rows.append("|---" * 6 + "|")
    for name in FAMILIES:
        model = small_model(name, device)
        errors = {"runs": worst_error(model), **analysis_errors(model)}
        check(f"A small {name} against NumPy, in {', '.join(errors)}", np.max([*errors.values()]))
    check("A model in training against NumPy", training_error(device))
    our_block, torch_block = packed.both_sides(device, PLACE)
    check("The packed block against torch", relative_error(our_block(), torch_block()))
    job = f"{packed.TOKENS:,} tokens, beside plain torch"
    rows.append(row("Packed block", job, seconds(our_block), seconds(torch_block)))
    for name in [word for word in sys.argv[1:] if word != "--stand-in"] or MODELS:
        spec = exploded.describe(name).spec
        model = random_model(name, spec, device, xp.random.default_rng(0), spread=0.02)
        check(f"{name} against NumPy", worst_error(model))
        ours = time_ours(model)
        del model
        release(device)
        theirs = time_transformers(name)
        release(device)
        for (job, time), tokens in zip_longest(ours.items(), (*LENGTHS, 1)):
            over = f"{time / limits.floor(name, tokens):.1f}x" if tokens else ""
            rows.append(row(name, job, time, theirs[job], over))
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
