"""Each feature's time through Python, REST and the page, at lengths that nothing was tuned on.

Every time is a first use on a new prompt, so nothing comes from a cache.
"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import sleep
from urllib.parse import parse_qsl, urlencode
from urllib.request import Request, urlopen

from playwright.sync_api import Page
from sides import clock, prompt

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

import exploded
from browser.chromium import chromium
from browser.servers import api, serving
from exploded import Run
from exploded.analysis import depth
from exploded.analysis.prediction import prediction
from exploded.analysis.reduction import Excerpt
from exploded.models.readable import intermediate

LENGTHS = {"gpt2": (3, 50, 300, 900), "smollm2-135m": (3, 50, 300, 900, 4096)}

# Follows a link, and times it until the page has settled and drawn.
FOLLOW = """async (fragment) => {
    const start = performance.now();
    const frame = () => new Promise(requestAnimationFrame);
    location.hash = fragment;
    await new Promise((done) => addEventListener("hashchange", done, { once: true }));
    await frame();
    do await frame(); while (document.querySelector("[data-behind=true], .app[data-stale=true]"));
    await frame();
    return (performance.now() - start) / 1000;
}"""


@dataclass(frozen=True)
class Feature:
    name: str
    python: Callable[[Run], object]
    rest: str  # After the run's address.
    page: str  # Added to the link.


def pooled(run: Run, name: str, *fit: int) -> object:
    return Excerpt(intermediate(run, name), fit=fit).values()


FEATURES = [
    Feature(
        "Another block",
        lambda run: pooled(run, "blocks.3.attn.pattern", 12, 40, 40),
        "tensors/blocks.3.attn.pattern?fit=12,40,40&format=npy",
        "block=3",
    ),
    Feature(
        "Another token, with its lens", lambda run: run.lens(1), "lens?position=1", "position=1"
    ),
    Feature(
        "Lens table",
        lambda run: depth.lens_table(run, range(min(16, len(run.ids)))),
        "lens/table",
        "part=resid_post&tab=lens",
    ),
    Feature(
        "Head grid",
        lambda run: Excerpt(
            intermediate(run, "blocks.*.attn.pattern"), (..., *[slice(24)] * 2)
        ).values(),
        "tensors/blocks.*.attn.pattern?index=...,:24,:24&format=npy",
        "tab=grid",
    ),
    Feature(
        "MLP map",
        lambda run: pooled(run, "blocks.5.mlp.post", 64, 128),
        "tensors/blocks.5.mlp.post?fit=64,128&format=npy",
        "part=mlp.post",
    ),
    Feature("Logits", prediction, "prediction", "part=logits"),
    Feature(
        "Trace a cell",
        lambda run: run.explain("blocks.5.mlp.post", (1, 7)),
        "explain/blocks.5.mlp.post?index=1,7",
        "",
    ),
]


def measure(
    model: exploded.Model, name: str, tokens: int, server: str, page: Page
) -> dict[str, list[float]]:
    """For each feature: seconds in Python, over REST and in the page."""

    def call(path: str, **body: object) -> bytes:
        data = json.dumps({"model": name, **body}).encode() if body else None
        request = Request(f"{server}/api/{path}", data, {"Content-Type": "application/json"})
        with urlopen(request) as answer:
            return bytes(answer.read())

    def follow(change: str) -> float:
        sleep(0.3)
        return float(page.evaluate(FOLLOW, urlencode(link | dict(parse_qsl(change)))))

    ids, link = prompt(tokens), {"model": name, "ids": ",".join(map(str, prompt(tokens)))}
    runs: list[Run] = []
    sleep(1)  # The browser shares the cores, and may still be drawing.
    times = {"Run": [clock(lambda: runs.append(model.run(ids)))]}
    for feature in FEATURES:
        times[feature.name] = [clock(feature.python, runs[0])]
    times["Write a token"] = [clock(lambda: next(model.generate(ids, reuse=runs.pop())))]

    sleep(0.3)
    times["Run"].append(clock(lambda: call("runs", ids=ids)))
    address = f"runs/{api(server, 'runs', {'model': name, 'ids': ids})['id']}"
    for feature in FEATURES:
        times[feature.name].append(clock(call, f"{address}/{feature.rest}"))
    times["Write a token"].append(clock(lambda: call("generate", ids=ids, max_tokens=1)))

    times["Run"].append(follow(""))
    for feature in (feature for feature in FEATURES if feature.page):
        times[feature.name].append(follow(feature.page))
        follow("")
    times["Write a token"].append(follow(f"ids={link['ids']},{prompt(1)[0]}"))
    return times


def main() -> None:
    with serving() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        for name, lengths in LENGTHS.items():
            model = exploded.load(name, "cpu")
            roles = 1e3 * clock(model.head_roles)
            api(server, "runs", {"model": name, "ids": [0]})
            page.goto("about:blank")
            paint = 1e3 * clock(first_paint, page, f"{server}/#model={name}")
            measure(model, name, 5, server, page)  # The page loads plotly once.
            print(f"\n{model.name}: head roles {roles:.0f} ms, page load {paint:.0f} ms.")
            print("Milliseconds in Python / over REST / in the page:\n")
            print("| Tokens |", *(f"{n:,} |" for n in lengths), f"\n{'|---' * (len(lengths) + 1)}|")
            columns = [
                [measure(model, name, n, server, page) for _ in range(3 if n < 100 else 1)]
                for n in lengths
            ]
            for feature in columns[0][0]:
                cells = [zip(*(turn[feature] for turn in turns), strict=True) for turns in columns]
                texts = [" / ".join(f"{median(way) * 1e3:,.0f}" for way in cell) for cell in cells]
                print(f"| {feature} | {' | '.join(texts)} |", flush=True)


def first_paint(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_function("() => document.querySelector('[data-threads=true]') !== null")


if __name__ == "__main__":
    main()
