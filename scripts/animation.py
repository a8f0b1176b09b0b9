"""Film the README's animation from the real product: `scripts/animation [--into FOLDER]`.

It is stop motion: the mouse or the keyboard makes one small move, the page comes to rest, and that
is a frame. So a slow machine makes the same film as a fast one.
"""

import argparse
import io
import math
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from PIL import Image, ImageDraw
from playwright.sync_api import Locator, Page, expect

from browser.chromium import ROOT, chromium
from browser.servers import EXPLODED, serving
from pictures import settled

MOST_BYTES = 2_500_000
QUALITY = 68
STEP_MS = 70
OPENING, TYPED = "When Mary and John went to the store,", " John gave a drink to"
ARROW = np.array([(0, 0), (0, 23), (6, 18), (10, 27), (14, 25), (10, 17), (17, 17)])


@dataclass
class Film:
    page: Page
    pointer: np.ndarray = field(default_factory=lambda: np.zeros(2))
    frames: list[tuple[Image.Image, int]] = field(default_factory=list)
    shot: bytes = b""

    def hold(self, milliseconds: int) -> None:
        """The last shot again. A screenshot has no mouse pointer, so one is drawn."""
        image = Image.open(io.BytesIO(self.shot)).convert("RGB")
        ImageDraw.Draw(image).polygon((ARROW + self.pointer).ravel().tolist(), "white", "black")
        self.frames.append((image, milliseconds))

    def shoot(self, milliseconds: int) -> None:
        self.shot = settled(self.page)
        self.hold(milliseconds)

    def reach(self, point: np.ndarray) -> None:
        for step in eased(self.pointer, point, 8):
            self.pointer = step
            self.hold(STEP_MS // 2)
        self.page.mouse.move(*point)

    def click(self, target: Locator, milliseconds: int) -> None:
        self.reach(point_in(target, 0.7, 0.7))
        target.click()
        self.shoot(milliseconds)

    def drag(self, start: np.ndarray, *legs: tuple[np.ndarray, int]) -> None:
        """Each leg is where it ends, and how many frames it takes."""
        self.reach(start)
        self.page.mouse.down()
        for end, steps in legs:
            for step in eased(self.pointer, end, steps):
                self.pointer = step
                self.page.mouse.move(*step)
                self.shoot(STEP_MS)
            self.hold(500)
        self.page.mouse.up()


def eased(start: np.ndarray, end: np.ndarray, steps: int) -> list[np.ndarray]:
    shares = [(1 - math.cos(math.pi * (step + 1) / steps)) / 2 for step in range(steps)]
    return [start + (end - start) * share for share in shares]


def point_in(target: Locator, across: float, down: float = 0.5) -> np.ndarray:
    box = target.bounding_box()
    assert box, f"{target} is not on screen."
    return np.array([box["x"] + across * box["width"], box["y"] + down * box["height"]])


def act(film: Film) -> None:
    page = film.page
    settled(page)
    prompt = page.get_by_role("textbox", name="Prompt")
    film.pointer = point_in(prompt, 0.9, 0.8)
    prompt.press("End")
    film.shoot(900)
    for word in TYPED.split():
        prompt.press_sequentially(f" {word}")
        film.shoot(380)
    film.hold(1000)

    slider = page.get_by_role("slider", name="Explode")
    closed, apart = point_in(slider, 0.05), point_in(slider, 0.95)
    film.drag(apart, (closed, 6), (apart, 12))

    grip = point_in(page.locator(".stage canvas"), 0.1, 0.93)
    film.drag(grip, (grip + np.array([110, 15]), 9), (grip, 6))

    for position in (9, 13):
        film.click(page.locator(".chip").nth(position), 1100)
    for milliseconds in (1100, 2000):
        film.click(page.get_by_role("button", name="Next token", exact=True), milliseconds)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/animation", description=__doc__)
    parser.add_argument("--into", type=Path, default=ROOT / "docs" / "pictures")
    path = parser.parse_args().into / "animation.webp"

    path.parent.mkdir(parents=True, exist_ok=True)
    expect.set_options(timeout=120_000)
    subprocess.run([*EXPLODED, "download", "gpt2"], check=True)
    with chromium() as browser, serving() as server:
        page = browser.new_page(
            viewport={"width": 1280, "height": 800}, color_scheme="dark", reduced_motion="reduce"
        )
        link = urlencode({"model": "gpt2", "prompt": OPENING, "greedy": "on"})
        page.goto(f"{server}/#{link}", wait_until="networkidle")
        act(film := Film(page))
    images, durations = zip(*film.frames, strict=True)
    images[0].save(
        path,
        append_images=images[1:],
        duration=durations,
        quality=QUALITY,
        minimize_size=True,
        method=6,
    )
    size = path.stat().st_size
    print(f"{path}: {size // 1000} kB", *["(too large)"] * (size > MOST_BYTES))


if __name__ == "__main__":
    main()
