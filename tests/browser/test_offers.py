"""Every section's "Get this data", in every form, against what that section draws."""

import re
from collections.abc import Iterator
from contextlib import chdir
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest
from numpy.linalg import norm

import exploded
from browser.offers import taken
from browser.screen import settle
from browser.servers import api, serving

ROOT = Path(__file__).parents[2]
CHECKPOINTS = ROOT / "tests" / "engine" / "fixtures" / "checkpoints"
GEMMA, T5 = "gemma3-capped-v4", "t5-relu-tied-v4"
TAGGER, MIXTURE = "bert-token-label", "olmoe"
BASE, TUNED = "llama-full-untied", CHECKPOINTS.parent / "adapters" / "llama-patterns"
NUMBER = r"[-+]?\d[\d,]*\.?(\d*)(?:e([-+]\d+))?(%?)"


def parsed(texts):
    """Each number, with how far its last digit lets it be off."""
    for text in texts:
        for found in re.finditer(NUMBER, text.replace("−", "-")):
            places, power, percent = found.groups()
            scale = 0.01 if percent else 1
            last = 10.0 ** (int(power or 0) - (len(places) or 4 * (not percent and not power)))
            yield float(found[0].strip("%").replace(",", "")) * scale, 0.6 * last * scale


def printed(selector):
    return lambda section: list(parsed(section.locator(selector).all_text_contents()))


def charted(*fields):
    def read(section):
        traces = section.locator("[data-chart] > div").evaluate("plot => plot.data")
        values = [np.ravel(trace[field]) for trace in traces for field in fields]
        return [(value, 1e-6) for value in np.concatenate(values)]

    return read


def hovered(selector):
    """The value that ends the tip, at three places."""

    def read(section):
        mark, tips = section.locator(selector).first, []
        box = mark.bounding_box()
        for across, down in (0.13, 0.9), (0.2, 0.65), (0.6, 0.95):
            mark.hover(position={"x": across * box["width"], "y": down * box["height"]})
            tips.append(section.page.locator(".inspector-tip").text_content())
        return [list(parsed([tip]))[-1] for tip in tips]

    return read


def tints(section):
    read = "words => words.map((word) => word.style.getPropertyValue('--tint') ** 2)"
    return [(tint, 1e-6) for tint in section.locator(".words [data-masked]").evaluate_all(read)]


def turns(section):
    return [(turn % 360, 0.6) for turn, _ in printed(".dial-grid text")(section)]


CELLS, BARS = printed(".cells span"), printed(".bar-row:not(.rest) .value")
TERMS = printed(".ledger-row:not(.rest) .term")

# How to read each section. Where it also draws figures that follow from the offered arrays, how.
DRAWN = {
    "added-bias": BARS,
    "alignment": printed(".figure"),
    "cap": printed("dd"),
    "chance": printed("td"),
    "depth": charted("y"),
    "dials": (turns, lambda _, __, cos, sin: np.degrees(np.arctan2(sin, cos)) % 360),
    "divisors": BARS,
    "embedding-map": printed(".lesson b"),
    "embedding-scale": (printed(".value"), lambda *rows: norm(rows, axis=1)),
    "every-label": BARS,
    "expert-choice": printed("td"),
    "expert-writer": TERMS,
    "head-map": hovered("canvas"),
    "heads": hovered("canvas"),
    "kv-rows": printed(".lesson b"),
    "kv-saving": printed(".headline b"),
    "largest-writers": TERMS,
    "learned-bias": (hovered("svg.curve"), lambda table, buckets: table[buckets.astype(int)]),
    "lens": charted("z"),
    "loads": hovered("canvas"),
    "logit-split": printed(".ledger-row:first-child .term"),
    "looks": BARS,
    "merges": printed(".result code"),
    "mix": printed(".cells span, .value"),
    "neighbours": BARS,
    "next-token": BARS,
    "norm-channel": (printed("dd"), lambda before, *_: before.mean()),
    "norm-steps": (printed(".cells span, dd"), lambda before, *_: before.mean()),
    "operands": CELLS,
    "order": BARS,
    "output-change": (
        printed("dd"),
        lambda after, before: [norm(before), norm(after - before), *(after - before)],
    ),
    "pair": (printed(".cells span, .headline b"), lambda query, key, _: query * key),
    "part-sizes": (printed(".facts > :first-child dd"), lambda part: [*part.shape, 3]),
    "parting": printed(".parting-key b"),
    "position-sum": CELLS,
    "position-table": hovered("canvas"),
    "promotes": BARS,
    "rank": charted("y"),
    "roles": printed("dd"),
    "routing-map": lambda section: printed(".footnote")(section)[:1],  # A token's heaviest weight.
    "running-text": tints,
    "sampling": printed(".headline b"),
    "search": BARS,
    "side-by-side": printed("td"),
    "splits": printed(".split b"),
    "strongest-edges": printed("button b"),
    "composition": printed(".partners data"),
    "strongest-threads": printed("button > b"),
    "strongest-units": BARS,
    "surveyed": printed(".example-list .value"),
    "terms": TERMS,
    "token-map": (printed(".cells span, .value"), lambda rows: norm(rows, axis=1)),
    "unit-curve": printed("dt, dd"),
    "units": (printed(".cells span, .headline b"), lambda _, pre: (pre > 0).mean()),
    "vector": CELLS,
    "vocabulary": charted("y"),
    "waves": printed("td button"),
    "weight-view": CELLS,
    "weighting": BARS,
    "weights": printed("[data-selected] td"),
    "word-sum": BARS,
    "writer": TERMS,
    "writer-map": lambda section: [
        list(parsed([tile.get_attribute("title")]))[-1]
        for tile in section.locator("i[title]").all()
    ],
    "writes": CELLS,
}

EDITS = "scale decoder.blocks.1.cross_attn.pattern 1,2,0 value:0.5"
BOOK = {"model": "textbook", "prompt": "2 0 3", "target": "1 3", "block": 1, "head": 1}
BOOK |= {"edits": EDITS, "temperature": 2, "top_k": 3, "full": "inspector"}
WHY_EXPERTS = {"model": f"local/{MIXTURE}", "mode": "trace", "trace": "word", "part": "mlp.post"}
BASELINE = {"model": f"local/{TUNED.name}", "baseline": f"local/{BASE}", "mode": "baseline"}
CIRCUIT = {"model": "tiny", "prompt": "Z4 QZ", "source": "Z9 QZ", "whole": "on", "by": "circuit"}
COMPOSES = {"composes": "on", "tab": "grid"}
VIEWS = [
    ({"part": "embed"}, "token-map neighbours vector part-sizes"),
    ({"part": "embed", "tab": "pieces", "tokenizer": "tiny"}, "merges splits"),
    ({"part": "embed", "tab": "meanings"}, "embedding-map word-sum"),
    ({"model": "tiny", "prompt": "abc", "part": "embed"}, "neighbours"),  # A run to reuse.
    ({"model": "tiny", "prompt": "abcd", "part": "attn.k", "tab": "cache"}, "kv-rows kv-saving"),
    ({"part": "pos_embed"}, "waves position-sum order"),
    ({"part": "ln2.out"}, "norm-steps norm-channel divisors"),
    ({}, "alignment heads looks next-token"),
    ({"mean": "on"}, "alignment"),
    ({"tab": "steps"}, "pair weights mix"),
    ({"tab": "threads"}, "running-text weighting"),
    ({"tab": "threads", "threads": "carried"}, "weighting"),
    ({"tab": "threads", "threads": "effect"}, "weighting"),
    ({"tab": "grid", "part": "attn.pattern"}, "roles head-map"),
    ({"tab": "grid", "part": "attn.pattern", "role": "self"}, "head-map"),
    ({"part": "mlp.post"}, "units strongest-units unit-curve promotes"),
    ({"part": "resid_post"}, "writes depth"),
    ({"part": "resid_post", "tab": "lens"}, "lens rank"),
    ({"part": "logits"}, "operands sampling vocabulary search"),
    ({"mode": "trace", "walk": "probs*2,1"}, "chance terms"),
    ({"mode": "trace", "walk": "embed.weight*2,1"}, "weight-view"),
    ({"mode": "trace", "trace": "word"}, "logit-split largest-writers writer-map writer"),
    ({"whole": "on", "full": "", "by": "patch", "source": "1 0 2"}, "strongest-threads"),
    ({"whole": "on", "full": "", "by": "attention"}, "strongest-threads"),
    ({"mode": "edit"}, "side-by-side"),
    ({"model": "tiny", "part": "pos_embed"}, "position-table"),
    ({"model": "packed-block", "mode": "edit", "edits": "zero blocks.0.mlp_out"}, "output-change"),
    ({"model": f"local/{GEMMA}", "part": "embed"}, "embedding-scale"),
    ({"model": f"local/{GEMMA}", "part": "attn.rot_q"}, "dials"),
    ({"model": f"local/{GEMMA}", "part": "logits"}, "cap"),
    ({"model": f"local/{TAGGER}", "part": "logits"}, "every-label"),
    ({"model": f"local/{T5}", "part": "pos_bias", "tower": "encoder"}, "learned-bias added-bias"),
    ({"model": f"local/{MIXTURE}", "part": "mlp.router"}, "routing-map expert-choice loads"),
    ({"model": f"local/{GEMMA}", "ids": "3,4", "block": 1} | COMPOSES, "composition"),
    ({"model": "tiny", "part": "mlp.post", "tab": "unit-examples"}, "surveyed"),
    ({"model": "tiny", "tab": "head-examples"}, "surveyed"),
    (CIRCUIT, "strongest-edges"),
    (WHY_EXPERTS, "expert-writer"),
    (BASELINE, "parting"),
]


def sections_that_offer() -> Iterator[str]:
    """From the page's source. The sweeps have tests of their own."""
    for file in (ROOT / "static" / "src").rglob("*.tsx"):
        if file.parent.name == "sweeps" or file.name in ("section.tsx", "asking.tsx"):
            continue
        _, *pieces = re.split(r"<(Measured|Asked|Addition|Section|DataOffer)\s", file.read_text())
        for tag, rest in zip(pieces[::2], pieces[1::2], strict=True):
            named = re.match(r'\s*(?:key="\w+"\s+)?name=(?:\{[^"]*)?"([\w-]+)', rest)
            is_empty = re.match(r"[^>]*offers=\{\[\]\}", rest)
            if (tag != "Section" or "offers=" in rest) and not is_empty:
                yield named[1] if named else f"no name in {file.name}"


def test_every_section_with_an_offer_is_checked():
    # `Addition`, in values.tsx, takes its name from its user.
    assert set(sections_that_offer()) - {"no name in values.tsx"} == set(DRAWN)
    assert {name for _, names in VIEWS for name in names.split()} == set(DRAWN)


def among(drawn, *arrays):
    """For each drawn number, whether it is in one of these."""
    offered = np.concatenate([np.ravel(array) for array in arrays])
    return [np.isclose(offered, value, rtol=1e-4, atol=slack).any() for value, slack in drawn]


def faults(section, name, folder) -> Iterator[str]:
    read, derive = DRAWN[name] if isinstance(DRAWN[name], tuple) else (DRAWN[name], None)
    drawn, choices = read(section), taken(section, folder)
    derived = derive(*(choice["Python"] for choice in choices)) if derive else []
    if not any(value for value, _ in drawn):
        yield "nothing is drawn"
    for form in ("Python", "curl", "Save JSON", "Save CSV"):
        if not all(among(drawn, derived, *(choice[form] for choice in choices))):
            yield f"{form} lacks what is drawn"
    for at, choice in enumerate(choices):
        if not derive and not any(among([own for own in drawn if own[0]], choice["Python"])):
            yield f"nothing in choice {at} is drawn"
        if "Save .npy" in choice:
            finite = {form: values[np.isfinite(values)] for form, values in choice.items()}
            for form, values in finite.items():
                if values != pytest.approx(finite["Save .npy"], rel=1e-4, abs=1e-4):
                    yield f"{form} is not the array of choice {at}"


def test_each_offer_gives_the_numbers_of_its_own_section(page, tmp_path, monkeypatch):
    monkeypatch.setattr(exploded, "load", cache(exploded.load))
    models = GEMMA, T5, TAGGER, MIXTURE, BASE, TUNED
    folders, found = [f"--model={CHECKPOINTS / name}" for name in models], []
    apart = {"HF_ASSETS_CACHE": str(tmp_path)}  # Other tests' servers must not find its survey.
    with serving("--model=textbook", *folders, **apart) as server, chdir(CHECKPOINTS):
        api(server, "surveys", {"model": "tiny"})
        for link, names in VIEWS:
            link = {"flat": "on", **(link if "model" in link else BOOK | link)}
            page.goto("about:blank")
            page.goto(f"{server}/#{urlencode(link)}")
            for name in names.split():
                section = page.locator(f".inspector .section.{name}")
                if name == "search":
                    section.get_by_label("Find a token").fill(
                        section.page.locator(".next-token .label").first.inner_text()
                    )
                section.locator(".data-offer").wait_for(state="attached")
                settle(page)
                found += [f"{name}: {fault}" for fault in faults(section, name, tmp_path)]
        page.goto("about:blank")
    assert found == []
