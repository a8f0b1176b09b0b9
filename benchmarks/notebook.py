"""What a notebook's features take on GPT-2: time, and room in the saved notebook."""

from collections.abc import Callable
from statistics import median
from time import perf_counter

import numpy as np

import exploded
from exploded import Run, plot
from exploded_app import notebook

LENGTHS = (14, 1024)
FEATURES: dict[str, Callable[[Run], str]] = {
    "A run's table": lambda run: run._repr_html_(),
    "`show`, live": lambda run: notebook.cell(run, offline=False).html,
    "`show`, offline": lambda run: notebook.cell(run, offline=True).html,
    "`attention`, one head": lambda run: plot.attention(run, 5, 5).to_json(),
    "`attention`, 12 heads": lambda run: plot.attention(run, 5).to_json(),
    "`mlp`": lambda run: plot.mlp(run, 5).to_json(),
    "`stream`": lambda run: plot.stream(run).to_json(),
    "`lens`": lambda run: plot.lens(run).to_json(),
    "`rank`": lambda run: plot.rank(run, 262).to_json(),
    "`logits`": lambda run: plot.logits(run).to_json(),
    "`histogram`": lambda run: plot.histogram(run).to_json(),
}


def measured(feature: Callable[[Run], str], runs: list[Run]) -> str:
    times = []
    for run in runs:
        start = perf_counter()
        try:
            size = len(feature(run).encode())
        except exploded.Error:
            return "Refused"
        times.append(perf_counter() - start)
    return f"{1000 * median(times):,.0f} ms, {size / 1000:,.0f} kB"


if __name__ == "__main__":
    model, dice = exploded.load("gpt2", "cpu"), np.random.default_rng(0)
    runs = [[model.run(dice.integers(1000, 20000, n)) for _ in range(3)] for n in LENGTHS]
    print("| | " + " | ".join(f"{length:,} tokens" for length in LENGTHS) + " |\n|---|---|---|")
    for name, feature in FEATURES.items():
        print(f"| {name} | " + " | ".join(measured(feature, each) for each in runs) + " |")
