"""Reading the stage as a user does: its pixels, its labels, and what a hover says."""

import io
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from playwright.sync_api import Locator, Page, expect

from browser.screen import shown_run

Point = tuple[float, float]

# Its last token, Z, came before at position 5, where 4 followed it.
PROMPT = "QX7-KZ4 QX7-KZ"


def count_frames(page: Page) -> None:
    """From the next load on, `frames_drawn` counts the WebGL frames."""
    page.add_init_script("""window.frames_drawn = 0;
        const { clear } = WebGL2RenderingContext.prototype;
        WebGL2RenderingContext.prototype.clear = function (mask) {
            frames_drawn++;
            clear.call(this, mask);
        };""")


def option(page: Page, name: str) -> None:
    """Press a button in the stage's menu."""
    page.get_by_role("button", name="Options").click()
    page.locator(".stage-menu").get_by_role("button", name=name).click()


def requests_from_now(page: Page) -> list[str]:
    page.wait_for_load_state("networkidle")
    requests: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    return requests


def painted(page: Page) -> None:
    """Wait out any glide, the frame that a change has asked for, and its antialiasing."""
    expect(page.locator(".stage")).to_have_attribute("data-moving", "false")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    page.wait_for_function("() => !document.querySelector('[data-rough=true]')")


def pixels(page: Page) -> NDArray[np.int_]:
    """The window as [y, x, rgb], without what lies over the canvas."""
    painted(page)
    shot = page.screenshot(style=".stage-labels, .stage-leaders, .stage-tip { display: none }")
    return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)


def ink(page: Page, token: str) -> NDArray[np.int_]:
    """A design token's colour."""
    read = "(token) => getComputedStyle(document.documentElement).getPropertyValue(token)"
    return np.array(Image.new("RGB", (1, 1), page.evaluate(read, token)).getpixel((0, 0)))


def middle(element: Locator) -> Point:
    box = element.bounding_box()
    assert box
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def labels(page: Page, kind: str) -> list[str]:
    return page.locator(f".label-{kind}").all_text_contents()


def number(text: str) -> float:
    return float(text.replace("−", "-").replace(",", ""))


def hover(page: Page, at: Point) -> tuple[str, list[int], float]:
    """The tensor, the index and the value that the tooltip gives."""
    page.mouse.move(*at)
    match = re.fullmatch(r"(.+)\[(.+)\]", page.locator(".tip-index").inner_text())
    assert match
    index = [int(axis) for axis in match[2].split(",")]
    return match[1], index, number(page.locator(".tip-value").inner_text())


def recorded(page: Page, server: str, name: str, *index: object) -> Any:
    """What the API holds for the run on screen."""
    query = f"?index={','.join(map(str, index))}" if index else ""
    return np.float32(shown_run(page, server, f"tensors/{name}{query}")["values"])


def on_plate(page: Page, layer: str, back: float) -> Point:
    """A point on a layer's middle line, `back` pixels left of its leader, in the home view."""
    x, y = middle(page.locator(f'.leader[data-layer="{layer}"] circle'))
    rise = np.tan(np.radians(22)) * np.sin(np.radians(20))
    return x - back, y - 2 + back * rise


def overlaps(page: Page, selector: str) -> list[str]:
    """The texts of the elements that lie on one another, or reach outside the stage."""
    return page.locator(selector).evaluate_all("""(elements) => {
        const stage = document.querySelector(".stage").getBoundingClientRect();
        const boxes = elements.map((element) => element.getBoundingClientRect());
        const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5 &&
            Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.5;
        const outside = (a) => a.top < stage.top || a.bottom > stage.bottom ||
            a.left < stage.left || a.right > stage.right;
        return elements
            .filter((_, i) => outside(boxes[i]) ||
                boxes.some((b, j) => i != j && meet(boxes[i], b)))
            .map((element) => element.textContent);
    }""")
