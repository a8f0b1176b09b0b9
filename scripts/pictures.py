"""Take the docs' pictures from the real product: `scripts/pictures [NAME ...] [--into FOLDER]`."""

import argparse
import io
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page, expect

from browser.chromium import ROOT, chromium
from browser.screen import settle
from browser.servers import EXPLODED, serving

MOST_BYTES = 350_000
EXACT_COLOURS = 32
MODELS = ("gpt2", "smollm2-135m", "t5-small", "granite-moe")
LAPTOP, PROJECTOR, PHONE = (1440, 900), (1280, 720), (390, 844)


@dataclass(frozen=True)
class Picture:
    name: str
    fragment: str
    theme: Literal["dark", "light"] = "dark"
    window: tuple[int, int] = LAPTOP
    presses: tuple[str, ...] = ()  # Buttons, by name, for what a link does not hold.
    scale: float = 1.5


PICTURES = [
    Picture("main-dark", "model=gpt2"),
    Picture("main-light", "model=gpt2", "light"),
    Picture("whole-model", "model=gpt2&whole=on&toward=5335&against=1757"),
    Picture("learn", "sheet=learn&step=400"),
    Picture("llama", "model=smollm2-135m"),
    Picture("translation", "model=t5-small", presses=("Next token",) * 4),
    Picture("blueprint", "model=llama-3-8b"),
    Picture("routing", "model=granite-moe&chat=off&block=12&position=8"),
    Picture("towers", "model=t5-small&target=Das+Haus+ist"),
    Picture("textbook-flat", "model=textbook&flat=on&tower=encoder&block=0", "light"),
    Picture("flat", "model=gpt2&flat=on", "light"),
    Picture(
        "scene-trace",
        "model=gpt2&part=mlp.post&mode=trace&walk=blocks.9.mlp_out*13,481+blocks.9.mlp.post*13,840",
    ),
    Picture(
        "scene-difference", "model=gpt2&mode=edit&edits=zero+blocks.8.attn.z+:,10&difference=on"
    ),
    Picture("lesson", "model=gpt2&block=9&head=9&lesson=on", presses=("Save this view",)),
    Picture("tour", "model=gpt2&tour=7"),
    Picture(
        "generation",
        "model=gpt2&prompt=The+old+lighthouse+keeper+opened+the&temperature=0.7",
        presses=("Next token",) * 5,
    ),
    Picture("inspector-steps", "model=gpt2&full=inspector&tab=steps"),
    Picture(
        "inspector-alignment", "model=t5-small&full=inspector&target=Das+Haus+ist+klein.&position=2"
    ),
    Picture("inspector-buffer", "model=packed-block&full=inspector&tab=buffer&part=attn.q"),
    Picture("inspector-lens", "model=gpt2&full=inspector&part=resid_post&tab=lens"),
    Picture(
        "edits",
        "model=gpt2&mode=edit&head=9&difference=on&edits=zero+blocks.9.attn.z+:,9",
    ),
    Picture("sweep", "model=gpt2&tour=13", presses=("Show everything", "Try every head")),
    Picture(
        "trace",
        "model=gpt2&mode=trace&part=mlp.post&walk=blocks.9.resid_post*13,481"
        "+blocks.9.mlp_out*13,481+blocks.9.mlp.post*13,840",
    ),
    Picture("why", "model=gpt2&full=inspector&mode=trace&trace=word&against=1757"),
    Picture("phone", "model=gpt2", window=PHONE, scale=2),
    Picture("compare", "sheet=compare&topic=attention", window=PROJECTOR),
    Picture("counts", "sheet=compare&aspect=counts", "light", PROJECTOR),
    Picture(
        "design",
        "sheet=design&from=gpt2&model=design%3Fblocks=24%26kv_heads=4%26positions=rotary",
    ),
]


def settled(page: Page) -> bytes:
    """The window, once nothing in it is loading or moving."""
    before = None
    for _ in range(20):
        settle(page)
        expect(page.locator("[data-moving=true], [data-rough=true]")).to_have_count(0)
        shot = page.screenshot(animations="disabled")
        if shot == before:
            return shot
        before = shot
    raise SystemExit(f"{page.url} does not come to rest.")


def take(browser: Browser, server: str, picture: Picture) -> bytes:
    width, height = picture.window
    with browser.new_context(
        viewport={"width": width, "height": height},
        device_scale_factor=picture.scale,
        color_scheme=picture.theme,
        reduced_motion="reduce",
    ) as context:
        page = context.new_page()
        page.goto(f"{server}/#{picture.fragment}", wait_until="networkidle")
        for name in picture.presses:
            settled(page)
            page.get_by_role("button", name=name, exact=True).click()
        page.mouse.move(0, 0)
        return settled(page)


def shrink(shot: bytes, path: Path) -> None:
    """A palette keeps lines and text sharp, in far fewer bytes."""
    image = Image.open(io.BytesIO(shot)).convert("RGB")
    # Median cut alone would spend the palette on the greys, which are most of the pixels.
    reduced = image.quantize(256 - EXACT_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=3)
    indices, palette = np.array(reduced), reduced.getpalette() or []
    # The commonest colours stay exact, or neighbouring backgrounds would merge.
    packed = np.asarray(image) @ np.array([1 << 16, 1 << 8, 1])
    colours, counts = np.unique(packed, return_counts=True)
    for colour in colours[np.argsort(-counts)[:EXACT_COLOURS]]:
        indices[packed == colour] = len(palette) // 3
        palette += int(colour).to_bytes(3)
    small = Image.fromarray(indices)
    small.putpalette(palette)
    small.save(path, optimize=True)


def main() -> None:
    named = {picture.name: picture for picture in PICTURES}
    parser = argparse.ArgumentParser(prog="scripts/pictures", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"all, if left out: {', '.join(named)}")
    parser.add_argument("--into", type=Path, default=ROOT / "docs" / "pictures")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(named):
        parser.error(f"no picture is named {', '.join(unknown)}")

    arguments.into.mkdir(parents=True, exist_ok=True)
    expect.set_options(timeout=120_000)
    for model in MODELS:
        subprocess.run([*EXPLODED, "download", model], check=True)
    with chromium() as browser, serving() as server:
        for name in arguments.names or named:
            path = arguments.into / f"{name}.png"
            shrink(take(browser, server, named[name]), path)
            size = path.stat().st_size
            print(f"{path}: {size // 1000} kB", *["(too large)"] * (size > MOST_BYTES), flush=True)


if __name__ == "__main__":
    main()
