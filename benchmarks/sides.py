"""One side of the comparison, in a process of its own: `python sides.py ours|plain|peer MODEL`.

It reads a job as a line of JSON, and answers with a line of JSON.
"""

import json
import random
import re
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

Work = Callable[[], Any]

CLEAN = "When Mary and John went to the store, John gave a drink to"
SPOILT = "When Mary and John went to the store, Mary gave a drink to"
MARY, JOHN = 5335, 1757  # In GPT-2.
GENERATED = 32
PROMPTS, PEER_BATCH, COLLECTED = 200, 50, 6  # The last is the block whose input is read.
DICE = random.Random(0)


def prompt(tokens: int) -> list[int]:
    """A new one for every call, so that no side can answer from memory."""
    return DICE.choices(range(100, 32_000), k=tokens)


class Ours:
    def __init__(self, name: str, tuned: bool = True) -> None:
        import exploded
        from exploded.devices import Device

        self.exploded, self.model = exploded, exploded.load(name, "cpu" if tuned else Device())

    def record(self, tokens: int) -> Work:
        """An encoder-decoder has that many on each side."""
        sides = ("prompt", "target") if self.model.spec.encoder_blocks else ("prompt",)
        return lambda: self.model.run(**{side: prompt(tokens) for side in sides})["probs", -1]

    def read_everything(self, tokens: int) -> Work:
        def work() -> None:
            run = self.model.run(prompt(tokens))
            run["probs", -1]
            for name in run.names:
                if not name.endswith(("result", "gate", "probs")):  # The peer does not hold these.
                    run[name]

        return work

    def gradients(self, tokens: int) -> Work:
        return lambda: self.model.run(prompt(tokens)).grad(MARY, against=JOHN)

    def read_gradients(self, tokens: int) -> Work:
        def work() -> None:
            grad = self.gradients(tokens)()
            for name in grad.run.names:
                if not name.endswith(("result", "gate", "probs", "cos", "sin")):
                    grad[name]

        return work

    def one_more(self, tokens: int) -> Work:
        run = self.model.run(prompt(tokens))
        return lambda: self.model.run([*run.ids, *prompt(1)], reuse=run)["probs", -1]

    def generate(self, tokens: int) -> Work:
        def work() -> None:
            steps = list(self.model.generate(prompt(tokens), max_tokens=GENERATED, temperature=0))
            assert len(steps) == GENERATED

        self.model.tokenizer.ends = frozenset()
        return work

    def collect(self, tokens: int) -> Work:
        def work() -> object:
            prompts = [prompt(tokens) for _ in range(PROMPTS)]
            return self.model.collect(prompts, f"blocks.{COLLECTED}.resid_pre", -1, lambda *_: None)

        return work

    def patch_heads(self, tokens: int) -> Work:
        run, source = self.model.run(SPOILT), self.model.run(CLEAN)
        return lambda: self.exploded.patch_heads(run, source, MARY, JOHN)

    def circuit(self, tokens: int) -> Work:
        """Both runs, and five gradients."""

        def work() -> object:
            clean, spoilt = (self.model.run(text, bos=True) for text in (CLEAN, SPOILT))
            pair = self.exploded.Pair(clean, spoilt, MARY, JOHN)
            return self.exploded.circuit([pair], progress=lambda *_: None).edges[0]

        return work


class Peer:
    def __init__(self, name: str) -> None:
        import torch
        from transformer_lens.model_bridge import TransformerBridge

        torch.set_grad_enabled(False)
        self.batch = lambda ids: torch.tensor([ids])
        self.model = TransformerBridge.boot_transformers(name, device="cpu", dtype=torch.float32)

    def record(self, tokens: int) -> Work:
        def work() -> object:
            towers = self.model.original_model.config.is_encoder_decoder
            target = {"decoder_input_ids": self.batch(prompt(tokens))} if towers else {}
            logits, _ = self.model.run_with_cache(self.batch(prompt(tokens)), **target)
            return logits[0, -1].softmax(-1)

        return work

    def gradients(self, tokens: int) -> Work:
        import torch
        from transformer_lens.tools.analysis.attribution_patching import (
            cache_activation_and_gradient,
        )

        names = set()  # All that it records, less the ids and masks, which have no gradient.

        def note(tensor: Any, hook: Any) -> None:
            if getattr(tensor, "requires_grad", False):
                names.add(hook.name)

        recorded = self.model.run_with_cache(self.batch(prompt(2)))[1]
        hooks = [(name, note) for name, hook in self.model.hook_dict.items() if name in recorded]
        with torch.enable_grad(), self.model.hooks(fwd_hooks=hooks):
            self.model(self.batch(prompt(2)))

        def gap(logits: Any) -> Any:
            return logits[0, -1, MARY] - logits[0, -1, JOHN]

        def work() -> object:
            with torch.enable_grad():
                ids = self.batch(prompt(tokens))
                return cache_activation_and_gradient(self.model, ids, gap, names.__contains__)

        return work

    read_everything, read_gradients = record, gradients  # It holds everything already.

    def one_more(self, tokens: int) -> Work:
        return self.record(tokens + 1)

    def generate(self, tokens: int) -> Work:
        settings = {"do_sample": False, "stop_at_eos": False, "verbose": False}
        return lambda: self.model.generate(self.batch(prompt(tokens)), GENERATED, **settings)

    def collect(self, tokens: int) -> Work:
        import torch

        def batch() -> Any:
            """Stopped before a block, it returns the stream that would enter it."""
            ids = torch.tensor([prompt(tokens) for _ in range(PEER_BATCH)])
            return self.model(ids, stop_at_layer=COLLECTED)[:, -1]

        return lambda: torch.cat([batch() for _ in range(PROMPTS // PEER_BATCH)])

    def patch_heads(self, tokens: int) -> Work:
        from transformer_lens.patching import get_act_patch_attn_head_out_all_pos as patch

        spoilt, clean = (self.model.to_tokens(text, prepend_bos=False) for text in (SPOILT, CLEAN))
        _, cache = self.model.run_with_cache(clean)
        return lambda: patch(self.model, spoilt, cache, lambda x: x[0, -1, MARY] - x[0, -1, JOHN])

    def circuit(self, tokens: int) -> Work:
        """It takes one gradient, and scores each position apart."""
        import torch
        from transformer_lens.tools.analysis.attribution_patching import (
            EdgeAttributionConfig,
            attribution_patch,
        )

        clean, spoilt = (self.model.to_tokens(text, prepend_bos=True) for text in (CLEAN, SPOILT))
        edges = EdgeAttributionConfig(granularity="edge")

        def work() -> object:
            with torch.enable_grad():
                return attribution_patch(
                    self.model, clean, spoilt, lambda x: x[0, -1, MARY] - x[0, -1, JOHN], edges
                )

        return work


def clock(work: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def seconds(work: Work) -> float:
    """The median of half a second's calls. The first warms up, unless it is long enough not to."""
    times: list[float] = []
    while not times or (times[0] < 3 and (len(times) < 2 or sum(times[1:]) < 0.5)):
        times.append(clock(work))
    return median(times[1:] or times)


def memory(field: str = "VmHWM") -> int:
    """The peak, or another of Linux's counts. `getrusage` would add the parent's memory."""
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main() -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    kind, name = sys.argv[1:]
    side: Any = Peer(name) if kind == "peer" else Ours(name, tuned=kind == "ours")
    for line in sys.stdin:
        job, tokens = json.loads(line)
        if job == "once":
            side.record(tokens)()
        print(memory() if job == "once" else seconds(getattr(side, job)(tokens)), file=answers)
        answers.flush()


if __name__ == "__main__":
    main()
