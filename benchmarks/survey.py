"""Surveys: `python survey.py speed|lens|cluster [MODEL ...]`.

speed: tokens a second. lens: the fitted lens beside the logit lens, on text that it has not seen.
cluster: two real workers, of which one is killed, must give the file that one process gives.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from sides import clock, prompt

import exploded
from exploded.surveys.lens import divergences

HELD_OUT = [
    "When the storm had passed, the fishermen dragged their boats back down to the water. Nobody "
    "spoke. The oldest of them, who had seen worse, checked the nets and found that two were torn.",
    "A compiler turns a program into instructions that a processor can run. It first splits the "
    "source into tokens, then builds a tree, and reports any mistakes that it finds on the way.",
    "The council voted on Tuesday to close the bridge for six months, after engineers found cracks "
    "in two of its supports. Drivers will have to take the ring road, which adds twenty minutes.",
    "Melt the butter in a heavy pan, add the onions, and cook them slowly until they are soft. "
    "Stir in the flour, then pour in the milk a little at a time, so that no lumps form.",
]


def speed(model: exploded.Model) -> None:
    marks, start = {}, perf_counter()
    own = model.survey(progress=lambda done, total: marks.update({done: perf_counter() - start}))
    writing, whole = marks[own.tokens], perf_counter() - start
    reading = clock(model.survey, [prompt(own.tokens)])
    rates = [f"{own.tokens / each:,.0f}" for each in (reading, writing)]
    print("| Model | Surveyed, tokens a second | Written, tokens a second | Its own writing |")
    print(f"| {model.name} | {' | '.join(rates)} | {whole:.0f} s |")


def lens(model: exploded.Model) -> None:
    survey, runs = model.survey(), [model.run(text) for text in HELD_OUT]
    places = [(run, at) for run in runs for at in range(1, len(run.ids))]
    print(f"{model.name}: KL in nats after each block, the mean of {len(places)} tokens")
    for name, read in ("Logit lens", exploded.Run.lens), ("Fitted", survey.lens):
        means = np.mean([divergences(read(run, at)) for run, at in places], axis=0)
        print(f"| {name} |", *(f"{mean:.1f} |" for mean in means))


def cluster(model: exploded.Model) -> None:
    from distributed import LocalCluster
    from psutil import Process
    from threadpoolctl import threadpool_info

    assert all(each["num_threads"] == 1 for each in threadpool_info()), "Set OMP_NUM_THREADS=1."
    dice, killed = np.random.default_rng(0), []
    texts = dice.integers(0, model.spec.vocabulary, (12, 8192)).tolist()
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **local) as workers, TemporaryDirectory() as folder:

        def kill_one(done: int, total: int) -> None:
            if not killed and done > total / 4:
                killed.append(done)
                Process(workers.workers[0].pid).kill()

        shared, alone = Path(folder, "shared.npz"), Path(folder, "alone.npz")
        model.survey(texts, path=shared, scheduler=workers.scheduler_address, progress=kill_one)
        model.survey(texts, path=alone)
        assert shared.read_bytes() == alone.read_bytes(), "The files differ."
    print(f"{model.name}: a worker was killed after {killed[0]:,} tokens. The files are the same.")


if __name__ == "__main__":
    job = {"speed": speed, "lens": lens, "cluster": cluster}[sys.argv[1]]
    for name in sys.argv[2:] or (["tiny"] if job is cluster else ["gpt2", "smollm2-135m"]):
        job(exploded.load(name, "cpu"))
