"""Simulated students on one GPT-2 server, over loopback: a class, then a crowd, then a class again.

Each types a sentence word by word, clicks through blocks and tokens, and lets the model write,
with the requests that the page makes. Afterwards every prediction is compared with a lone run's.
"""

import argparse
import asyncio
import json
import random
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import httpx2 as httpx
import numpy as np
import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import exploded
from browser.servers import serving

SUBJECTS = ["The old teacher", "My neighbour's cat", "A young engineer", "Nobody in Paris", "She"]
VERBS = ["never wanted", "finally found", "quietly took", "had forgotten", "wrote about"]
THINGS = ["the red key", "a map of Peru", "three small stones", "the last train", "her answer"]
ENDS = ["because it was", "and then she said", "while the rain fell on", "in the year", "but"]
PLATES = ["ln1.out", "attn.q", "attn.k", "attn.v", "attn_out", "ln2.out", "mlp.pre", "mlp_out"]
MOST_COMPARED = 1500


@dataclass
class Tally:
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    statuses: Counter = field(default_factory=Counter)
    predictions: dict[tuple[int, ...], list[tuple[int, float]]] = field(default_factory=dict)
    megabytes: list[float] = field(default_factory=list)


class Student:
    def __init__(self, client, tally, seed):
        self.client, self.tally, self.dice = client, tally, random.Random(seed)
        # As a proxy on this machine would report it.
        self.headers = {"X-Forwarded-For": f"10.0.{seed % 1000 // 250}.{seed % 250 + 1}"}

    async def ask(self, path, body=None, accept="application/json"):
        while True:
            method, headers = "POST" if body else "GET", self.headers | {"Accept": accept}
            try:
                answer = await self.client.request(method, path, json=body, headers=headers)
            except httpx.TransportError as error:
                self.tally.statuses[type(error).__name__] += 1
                continue
            self.tally.statuses[answer.status_code] += 1
            if answer.status_code != 503:
                return answer.raise_for_status()
            await asyncio.sleep(float(answer.headers["Retry-After"]) * self.dice.uniform(1, 2))

    async def event(self, path, body, kind):
        text = (await self.ask(path, {"model": "gpt2", **body}, "text/event-stream")).text
        return json.loads(text.partition(f"event: {kind}\ndata: ")[2].partition("\n")[0])

    async def run(self, **recipe):
        run = await self.event("runs", recipe, "run")
        self.id, self.ids = run["id"], tuple(token["id"] for token in run["tokens"])
        best = run["top"][0]
        self.tally.predictions.setdefault(self.ids, []).append((best["id"], best["probability"]))
        await self.look(9, len(self.ids) - 1)

    async def look(self, block, position):
        slices = [{"name": f"blocks.{block}.{name}"} for name in PLATES]
        await asyncio.gather(
            self.ask(f"runs/{self.id}/tensors/blocks.{block}.attn.pattern?format=npy"),
            self.ask(f"runs/{self.id}/tensors", slices),
            self.ask(f"runs/{self.id}/lens?position={position}"),
        )

    async def write(self):
        body = {"ids": self.ids, "max_tokens": 1, "seed": self.dice.randrange(99)}
        await self.run(ids=[*self.ids, (await self.event("generate", body, "token"))["id"]])

    async def timed(self, action, work, pause):
        start = time.perf_counter()
        await work
        self.tally.seconds[action].append(time.perf_counter() - start)
        await asyncio.sleep(self.dice.uniform(*pause))

    async def study(self):
        await asyncio.sleep(self.dice.uniform(0, 10))
        while True:
            words = " ".join(map(self.dice.choice, (SUBJECTS, VERBS, THINGS, ENDS))).split()
            for count in range(2, len(words) + 1, 2):
                await self.timed("Type", self.run(prompt=" ".join(words[:count])), (1, 2))
            for _ in range(8):
                place = self.dice.randrange(12), self.dice.randrange(len(self.ids))
                await self.timed("Click", self.look(*place), (2, 6))
            for _ in range(4):
                await self.timed("Write a token", self.write(), (0.5, 1.5))


async def lesson(url, server, students, seconds, first_seed):
    tally, limits = Tally(), httpx.Limits(max_connections=6, keepalive_expiry=3)
    options = {"base_url": f"{url}/api/", "timeout": 120, "limits": limits, "verify": False}
    clients = [httpx.AsyncClient(**options) for _ in range(students)]
    people = [Student(client, tally, first_seed + n) for n, client in enumerate(clients)]
    tasks = [asyncio.create_task(student.study()) for student in people]
    for _ in range(5):
        await asyncio.sleep(seconds / 5)
        tally.megabytes.append(server.memory_info().rss / 1e6)
    for task in tasks:
        task.cancel()
    for ending in await asyncio.gather(*tasks, return_exceptions=True):
        if isinstance(ending, Exception):
            tally.statuses[repr(ending)[:80]] += 1
    await asyncio.gather(*(client.aclose() for client in clients))
    return tally


def wrong(model, tally):
    """How many of the predictions compared differ from a lone run's, and how many those were."""
    differing = compared = 0
    for ids in random.Random(0).sample(
        sorted(tally.predictions), min(MOST_COMPARED, len(tally.predictions))
    ):
        probabilities = model.run(ids)["probs", -1]
        for id, probability in tally.predictions[ids]:
            errors = abs(probabilities[id] - probability), probabilities.max() - probabilities[id]
            differing, compared = differing + (max(errors) > 1e-4), compared + 1
    return differing, compared


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300, help="Of the first class.")
    seconds = parser.parse_args().seconds
    phases = [(30, seconds), (300, seconds / 5), (30, seconds / 10)]
    with serving() as url:
        (server,) = psutil.Process().children()
        tallies = [
            asyncio.run(lesson(url, server, students, length, 1000 * number))
            for number, (students, length) in enumerate(phases)
        ]
    model = exploded.load("gpt2", "cpu")
    for (students, length), tally in zip(phases, tallies, strict=True):
        print(f"\n{students} students for {length:.0f} s. Answers: {dict(tally.statuses)}")
        print("Wrong predictions: {} of {}".format(*wrong(model, tally)))
        print("Server's MB, at each fifth:", *(f"{size:,.0f}" for size in tally.megabytes))
        print("| Action | Count | Median, ms | 95% | 99% |")
        for action, times in tally.seconds.items():
            cells = " | ".join(f"{ms:,.0f}" for ms in 1000 * np.percentile(times, [50, 95, 99]))
            print(f"| {action} | {len(times):,} | {cells} |")


if __name__ == "__main__":
    main()
