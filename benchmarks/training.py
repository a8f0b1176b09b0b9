"""Training: a step beside transformers with AdamW, what 20 seeds grow, and 30 students at once.

`step` needs .venv-reference. Its target is 2x.
"""

import argparse
import asyncio
import json
import sys
import time
from collections import deque
from pathlib import Path

import numpy as np

import exploded

sys.path[:0] = [str(Path(__file__).parents[1] / each) for each in ("", "tests")]

ROUNDS, STEPS = 5, 100
SEEDS, STUDENTS = 20, 30
GROWN = 0.7  # A head's score.


def step() -> None:
    """The sides take turns. Each draws the same batches as it goes."""
    from scripts.parity.training import opened, trained

    steps = list(exploded.train(steps=STEPS - 1))
    times = {"transformers": [], "exploded": []}
    for _ in range(ROUNDS):
        peer = trained(opened(steps[0])[0], (each.batch for each in steps))
        ours = (each.loss for each in exploded.train(steps=STEPS - 1))
        for name, losses in ("transformers", peer), ("exploded", ours):
            next(losses)
            start = time.perf_counter()
            deque(losses, maxlen=0)
            times[name].append(1000 * (time.perf_counter() - start) / (STEPS - 1))
            time.sleep(0.2)  # For the peer's threads to stop spinning.
    theirs, own = map(np.median, times.values())
    print("| Job | transformers with AdamW | exploded | Ratio |\n|---|---|---|---|")
    print(f"| A training step | {theirs:.1f} ms | {own:.1f} ms | {theirs / own:.1f}x |")


def seeds() -> None:
    print(f"| Blocks | Seeds with an induction head over {GROWN} | Its score | Held-out loss |")
    print("|---|---|---|---|")
    for blocks in 2, 1:
        ends = [deque(exploded.train(blocks=blocks, seed=n), 1)[0] for n in range(SEEDS)]
        scores = np.array([end.head_roles()["induction"].max() for end in ends])
        losses = [end.held_out_loss for end in ends]
        spans = " | ".join(f"{min(each):.2f} to {max(each):.2f}" for each in (scores, losses))
        print(f"| {blocks} | {(scores > GROWN).sum()} of {SEEDS} | {spans} |", flush=True)


async def student(client, recipe: dict, number: int) -> tuple[float, float, list[float], float]:
    """Plays a run to its end, and then scrubs. Gives the seconds that each took, and the loss."""
    headers = {"Accept": "text/event-stream", "X-Forwarded-For": f"10.0.0.{number + 1}"}
    start, first = time.perf_counter(), None
    async with client.stream("POST", "trainings", json=recipe, headers=headers) as answer:
        answer.raise_for_status()
        async for line in answer.aiter_lines():
            if line == "event: step":
                first = first or time.perf_counter() - start
            elif line.startswith("data: "):
                last = line.removeprefix("data: ")
    whole, curve, scrubs = time.perf_counter() - start, json.loads(last), []
    for n in np.random.default_rng(number).integers(len(curve["points"]), size=10):
        start = time.perf_counter()
        path = f"trainings/{curve['plan']['id']}/steps/{n}"
        (await client.get(path, headers=headers)).raise_for_status()
        scrubs.append(time.perf_counter() - start)
        await asyncio.sleep(0.5)
    return first, whole, scrubs, curve["points"][-1]["loss"]


async def lesson(url: str, own_seeds: list[int], steps: int) -> list:
    import httpx2 as httpx

    async with httpx.AsyncClient(base_url=f"{url}/api/", timeout=600, verify=False) as client:
        recipes = ({"seed": seed, "steps": steps} for seed in own_seeds)
        return await asyncio.gather(*(student(client, r, n) for n, r in enumerate(recipes)))


def students(steps: int = 400) -> None:
    import psutil

    from browser.servers import serving

    classes = {
        "One student": [100],
        f"{STUDENTS}, on one seed": [0] * STUDENTS,
        f"{STUDENTS}, each on a seed of their own": list(range(1, STUDENTS + 1)),
    }
    print("| Class | First step, worst | Last step, worst | A scrub: median, 95% | Server |")
    print("|---|---|---|---|---|")
    with serving("--model", "tiny") as url:
        (server,) = psutil.Process().children()
        for name, own_seeds in classes.items():
            results = asyncio.run(lesson(url, own_seeds, steps))
            firsts, wholes, scrubs, losses = zip(*results, strict=True)
            alone = deque(exploded.train(seed=own_seeds[-1], steps=steps), 1)[0].loss
            assert losses[-1] == alone, "A crowd changed a run."
            median, slow = 1000 * np.percentile(scrubs, [50, 95])
            print(
                f"| {name} | {max(firsts):.1f} s | {max(wholes):.1f} s | {median:.0f} ms, "
                f"{slow:.0f} ms | {server.memory_info().rss / 1e6:.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (step, seeds, students)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    jobs[parser.parse_args().job]()
