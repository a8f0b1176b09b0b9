"""Each feature's time through Python, REST and the page, at lengths that nothing was tuned on.

Every time is a first use on a new prompt, so nothing comes from a cache. Give models' names to time
only those, each with its own lengths if you like (`gpt2=14,50`), and `learn` for Learn.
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

LENGTHS = {
    "gpt2": (14, 300),
    "smollm2-135m": (50, 900),
    "bert": (9, 400),
    "t5-small": (9, 300),  # On each side.
    "granite-moe": (9, 200),
}
MOST_FOR_PATHS = 300  # The whole model's threads take some ten passes or more.
TOWARD = 1000

# Follows a link, and times it until all that is in the window has settled and been drawn.
FOLLOW = """async (fragment) => {
    const start = performance.now();
    const frame = () => new Promise(requestAnimationFrame);
    const waiting = "[data-behind=true], .app[data-stale=true], [data-progress=measuring]";
    const step = new URLSearchParams(fragment).get("step");
    const atStep = () => !step || document.querySelector(`.learn-stage[data-step="${step}"]`);
    const inWindow = (element) => element.getBoundingClientRect().top < innerHeight;
    if (location.hash === `#${fragment}`) return 0;
    location.hash = fragment;
    await new Promise((done) => addEventListener("hashchange", done, { once: true }));
    do {
        await frame();
        const problem = document.querySelector(".problems")?.textContent;
        if (problem) throw new Error(problem);
        if (performance.now() - start > 300_000) {
            throw new Error(`${fragment} waits for ${document.querySelector(waiting)?.className}`);
        }
    } while ([...document.querySelectorAll(waiting)].some(inWindow) || !atStep());
    await frame();
    return (performance.now() - start) / 1000;
}"""
AT_REST = "() => !document.querySelector('[data-rough=true], [data-moving=true]')"
# While the button is held, moves the pointer once a frame, and gives a frame's time.
TURN = """async () => {
    const canvas = document.querySelector(".stage-canvas"), frames = 30;
    const start = performance.now();
    for (let frame = 0; frame < frames; frame++) {
        const at = { clientX: 600 + 4 * frame, clientY: 400, bubbles: true, buttons: 1 };
        canvas.dispatchEvent(new PointerEvent("pointermove", { ...at, pointerId: 1 }));
        await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / 1000 / frames;
}"""

Times = dict[str, list[float | None]]  # For each feature: seconds in Python, REST and the page.


@dataclass(frozen=True)
class Feature:
    name: str
    python: Callable[[Run], object] | None = None
    rest: str = ""  # After the run's address.
    page: str = ""  # Added to the link.
    before: str = ""  # The same, for where the page is beforehand.


def pooled(run: Run, name: str, *fit: int) -> object:
    return Excerpt(intermediate(run, name), fit=fit).values()


def features_of(model: exploded.Model, tokens: int) -> list[Feature]:
    blocks = "decoder.blocks" if model.spec.encoder_blocks else "blocks"
    pattern, patterns = (f"{blocks}.{block}.attn.pattern" for block in (1, "*"))
    units, stream = f"{blocks}.5.mlp.post", f"{blocks}.5.resid_pre"
    fit = (64, 8, 128) if "choice" in model.graph.parts[units].axes else (64, 128)
    features = [
        Feature(
            "Another block",
            lambda run: pooled(run, pattern, 12, 40, 40),
            f"tensors/{pattern}?fit=12,40,40&format=npy",
            "block=1",
        ),
        Feature("The block after it", page="block=0", before="block=1"),
        Feature("Another head", page="head=1", before="head=0"),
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
            lambda run: Excerpt(intermediate(run, patterns), (..., *[slice(24)] * 2)).values(),
            f"tensors/{patterns}?index=...,:24,:24&format=npy",
            "tab=grid",
        ),
        Feature(
            "MLP map",
            lambda run: pooled(run, units, *fit),
            f"tensors/{units}?fit={','.join(map(str, fit))}&format=npy",
            "part=mlp.post",
        ),
        Feature("Logits", prediction, "prediction", "part=logits"),
        Feature(
            "Trace a cell", lambda run: run.explain(stream, (1, 7)), f"explain/{stream}?index=1,7"
        ),
        Feature("Focus", page="focus=on"),
        Feature(
            "Gradients",
            lambda run: run.grad(TOWARD)[stream],
            f"gradients/{stream}?toward={TOWARD}&format=npy",
            "plates=gradient",
        ),
        Feature("Whole model, measured", Run.paths, "paths", "whole=on"),
    ]
    return features if tokens <= MOST_FOR_PATHS else features[:-1]


def follow(page: Page, link: dict[str, str], change: str = "") -> float:
    page.wait_for_function(AT_REST)
    sleep(0.3)
    return float(page.evaluate(FOLLOW, urlencode(link | dict(parse_qsl(change)))))


def drag(page: Page) -> float:
    page.wait_for_function(AT_REST)
    page.mouse.move(600, 400)
    page.mouse.down()
    seconds = float(page.evaluate(TURN))
    page.mouse.move(720, 400)
    page.mouse.up()
    page.mouse.move(0, 0)
    return seconds


def measure(model: exploded.Model, name: str, tokens: int, server: str, page: Page) -> Times:
    def call(path: str, **body: object) -> bytes:
        data = json.dumps({"model": name, **body}).encode() if body else None
        request = Request(f"{server}/api/{path}", data, {"Content-Type": "application/json"})
        with urlopen(request) as answer:
            return bytes(answer.read())

    def fresh(tokens: int) -> list[int]:
        return [id % model.spec.vocabulary for id in prompt(tokens)]

    def listed(tokens: int) -> str:
        return ",".join(map(str, fresh(tokens)))

    features, has_source = features_of(model, tokens), bool(model.spec.encoder_blocks)
    writes = model.spec.task == "next_token"
    ids, target = fresh(tokens), fresh(tokens) if has_source else None
    link = {"model": name, "ids": listed(tokens)}
    link |= {"source_ids": listed(tokens)} if has_source else {}

    runs: list[Run] = []
    sleep(1)  # The browser shares the cores, and may still be drawing.
    times: Times = {"Run": [clock(lambda: runs.append(model.run(ids, target=target)))]}
    for feature in features:
        times[feature.name] = [clock(feature.python, runs[0]) if feature.python else None]
    if writes:
        longer = model.generate(ids, target=target, reuse=runs.pop())
        times["Write a token"] = [clock(next, longer)]
        del longer

    sleep(0.3)
    recipe = {"ids": ids, "target": target}
    times["Run"].append(clock(lambda: call("runs", **recipe)))
    address = f"runs/{api(server, 'runs', {'model': name, **recipe})['id']}"
    for feature in features:
        times[feature.name].append(
            clock(call, f"{address}/{feature.rest}") if feature.rest else None
        )
    if writes:
        times["Write a token"].append(clock(lambda: call("generate", **recipe, max_tokens=1)))

    times["Run"].append(follow(page, link))
    for feature in features:
        if feature.before:
            follow(page, link, feature.before)
        times[feature.name].append(follow(page, link, feature.page) if feature.page else None)
        if feature.page:
            follow(page, link)
    if writes:
        times["Write a token"].append(follow(page, link, f"ids={link['ids']},{listed(1)}"))
    times["A frame of a drag"] = [None, None, drag(page)]
    follow(page, link)
    return times


def cell(turns: list[Times], feature: str) -> str:
    ways = zip(*(turn[feature] for turn in turns if feature in turn), strict=True)
    texts = ["–" if None in way else f"{median(way) * 1e3:,.0f}" for way in ways]
    return " / ".join(texts) or "Not timed"


def time_model(name: str, lengths: tuple[int, ...], server: str, page: Page) -> None:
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
        [measure(model, name, n, server, page) for _ in range(3 if n < 100 else 1)] for n in lengths
    ]
    for feature in columns[0][0]:
        print(
            f"| {feature} | {' | '.join(cell(turns, feature) for turns in columns)} |", flush=True
        )


def time_learn(server: str, page: Page) -> None:
    """Each seed is a run that the server has not trained."""
    page.goto("about:blank")
    first_paint(page, f"{server}/#model=tiny")
    changes = {
        "Open": "",
        "Train to the last step, and show it": "step=400",
        "Scrub back": "step=230",
    }
    turns = []
    for seed in 1, 2, 3:
        link = {"model": "tiny", "sheet": "learn", "training": f"repeat-b2-h2-r0.005-s{seed}"}
        turns.append([follow(page, link, change) for change in changes.values()])
        follow(page, {"model": "tiny"})
    print("\n| Learn, in the page | Milliseconds |\n|---|---|")
    for name, seconds in zip(changes, zip(*turns, strict=True), strict=True):
        print(f"| {name} | {median(seconds) * 1e3:,.0f} |", flush=True)


def first_paint(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_function("() => document.querySelector('[data-threads=true]') !== null")


def main() -> None:
    with chromium() as browser:
        for wanted in sys.argv[1:] or [*LENGTHS, "learn"]:
            name, _, own = wanted.partition("=")
            window = {"width": 1440, "height": 900}
            with serving() as server, browser.new_page(viewport=window) as page:
                page.set_default_timeout(300_000)
                if name == "learn":
                    time_learn(server, page)
                else:
                    lengths = tuple(map(int, own.split(","))) if own else LENGTHS[name]
                    time_model(name, lengths, server, page)


if __name__ == "__main__":
    main()
