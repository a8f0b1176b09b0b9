"""The live page and an exported lesson, in Firefox and in WebKit, which is Safari's engine."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from browser.webdriver import eventually, firefox, webkit
from exploded_app.lesson.export import page_of

SETTLED = ".app[data-run][data-stale=false]:not(:has([data-behind=true]))"


@pytest.fixture(scope="module", params=[firefox, webkit])
def window(request, tmp_path_factory, built_page):
    with request.param(tmp_path_factory.mktemp("home")) as window:
        yield window


def coloured_share(window):
    """Of the canvas's middle, where there is no legend. An empty stage is grey."""
    box = window.evaluate(
        "document.querySelector('.stage-canvas').getBoundingClientRect().toJSON()"
    )
    across, down = box["width"] / 4, box["height"] / 4
    middle = (box["left"] + across, box["top"] + down, box["right"] - across, box["bottom"] - down)
    pixels = np.asarray(Image.open(BytesIO(window.screenshot())).convert("RGB").crop(middle))
    return (np.ptp(pixels, axis=-1) > 40).mean()


def expect_drawn(window, run, position):
    best = f"{run.top(1, position)[0].probability:.1%}"
    eventually(lambda: window.texts(".next-token .value")[:1] == [best], f"a chance of {best}")
    window.find(SETTLED)
    eventually(lambda: coloured_share(window) > 0.01, "colours on the canvas")
    assert window.texts(".problems, .fault") == []


def test_a_typed_prompt_is_run_and_drawn(window, server, load):
    window.goto(f"{server}/#prompt=ab")
    window.find(SETTLED)
    window.click("[aria-label=Prompt]")
    window.type("cde")
    expect_drawn(window, load("tiny").run("abcde"), -1)
    style = "getComputedStyle(document.querySelector('.stage'))"
    assert window.evaluate(f"{style}.webkitUserSelect") == "none"


def test_a_long_prompt_is_all_in_view_and_a_link_is_underlined(window, server):
    window.goto(f"{server}/#prompt=a%0Ab%0Ac&flat=on&sheet=compare")
    link = window.find(".column-heading .open")
    assert window.evaluate("getComputedStyle(arguments[0]).textDecorationLine", link) == "underline"
    field = window.find("[aria-label=Prompt]")
    assert window.evaluate("arguments[0].scrollHeight - arguments[0].clientHeight", field) == 0


def test_a_list_of_keys_keeps_to_the_room_that_it_has(window, server):
    window.goto(f"{server}/#prompt={'abcd' * 20}&flat=on")
    window.find(SETTLED)
    window.screenshot()  # Lets it be laid out and measured.
    assert "others" in window.texts(".looks li")[-1]
    assert len(window.texts(".looks li")) < 30


def test_the_address_outlasts_more_changes_than_safari_lets_a_page_write(window, server):
    window.goto(f"{server}/#prompt=abc&flat=on")
    window.find(SETTLED)
    window.evaluate("""(async () => {
      for (const pane of [...Array(80).fill(["rail", "stage"]).flat(), "inspector"]) {
        document.querySelector(`.panes [data-pane=${pane}]`).click();
        await new Promise((resolve) => setTimeout(resolve, 5));
      }
    })()""")
    eventually(lambda: "pane=inspector" in window.evaluate("location.hash"), "the address")
    assert window.texts(".problems") == []


def test_an_exported_lesson_is_drawn_and_follows_a_click(window, load, tmp_path):
    run = load("tiny").run("lesson")
    (tmp_path / "lesson.html").write_text(page_of(run), "utf-8")
    window.goto((tmp_path / "lesson.html").as_uri())
    expect_drawn(window, run, -1)
    window.click(f".chip[data-id='{ord('o')}']")
    expect_drawn(window, run, 4)


def test_a_menu_has_the_pages_colour_and_not_the_systems(window, server):
    window.goto(f"{server}/#flat=on&sheet=compare")
    window.find(".column-heading .open")
    window.evaluate("document.documentElement.dataset.theme = 'dark'")
    menu = window.find(".model-select")
    box = window.evaluate("arguments[0].getBoundingClientRect().toJSON()", menu)
    picture = Image.open(BytesIO(window.screenshot())).convert("RGB")
    above_the_text = picture.getpixel((box["x"] + box["width"] / 2, box["y"] + 4))
    wanted = window.evaluate("getComputedStyle(arguments[0]).backgroundColor", menu)
    assert f"rgb{above_the_text}" == wanted
