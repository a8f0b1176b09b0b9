"""Learn shows the server's own numbers, and its ways in and out keep what they should."""

import re
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import expect

from browser.accessibility import serious_findings
from browser.screen import addressed, offered, settle, visit
from browser.servers import api

RUN = "repeat-b2-h2-r0.005-s0"
BLOWN = "repeat-b1-h1-r1000-s0"  # Its loss is NaN within ten steps.
LEARN = {"model": "tiny", "flat": "on", "sheet": "learn"}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def at_step(page, number):
    expect(page.locator(".learn-stage")).to_have_attribute("data-step", str(number))


def test_a_blur_becomes_a_circuit_which_opens_as_a_model(page, server, console_errors):
    visit(page, server, model="tiny", flat="on")
    press(page, "Learn")
    at_step(page, 0)
    words, scrubber = page.locator(".learn-words"), page.get_by_role("slider", name="Step")
    expect(words).not_to_contain_text("followed")
    press(page, "Play")
    expect(page.locator(".learn-stage")).not_to_have_attribute("data-step", "0")
    box = scrubber.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    assert abs(int(scrubber.input_value()) - 200) <= 1
    scrubber.fill("229")
    page.keyboard.press("ArrowRight")
    at_step(page, 230)
    expect(words).to_contain_text("The last “e” looks at the “t” that followed the earlier “e”.")
    expect(words).to_contain_text("So it says “t”, which is right.")
    curve = api(server, "trainings", {"steps": 230})
    expect(page.locator(".handle .loss")).to_have_text(f"loss {curve['points'][230]['loss']:.2f}")
    first = curve["milestones"][0]["step"]
    expect(page.locator(".learn-milestones b").first).to_have_text(str(first))
    expect(page.locator("button.learn-copy > b")).to_contain_text(["A blur", "A circuit"])
    assert serious_findings(page) == []

    page.get_by_label("Letters to try").fill("qz!")
    expect(page.locator(".learn-stage .problems")).to_contain_text("no token for '!'")
    page.get_by_label("Letters to try").fill("xcatsca")
    expect(page.locator(".learn-stage .problems")).to_have_count(0)
    press(page, "Open this model")
    expect(page.locator(".app")).to_have_attribute("data-model", f"{RUN}-step230")
    assert all("400" in error for error in console_errors)
    console_errors.clear()
    page.get_by_label("Colour by its difference").select_option("0")
    page.wait_for_url(re.compile("baseline="))
    page.reload()
    expect(page.locator(".notice.baseline")).to_contain_text("Compared with Continue a repeat")
    expect(page.locator(".chip")).to_have_count(len("xcatsca"))
    press(page, "Back to Learn")
    at_step(page, 230)

    page.get_by_label("Learning rate").select_option("1000")
    at_step(page, 0)
    expect(page.get_by_role("button", name="Remove the curve of rate 0.005")).to_be_visible()
    press(page, "Play")
    expect(page.locator(".learn-stage .problems")).to_contain_text("The loss became NaN at step")
    page.keyboard.press("Escape")
    expect(page.locator(".stage")).to_be_visible()


def test_a_slow_step_has_the_servers_numbers_and_escape_leaves_it(page, server):
    page.emulate_media(reduced_motion="no-preference")
    visit(page, server, **LEARN, step=3, prompt="kept")
    at_step(page, 3)
    press(page, "One step, slowly")
    step = api(server, f"trainings/{RUN}/steps/3/update")
    expect(page.get_by_label("Prompt")).to_have_value(step["sequence"]["text"])
    # The values have yet to reach the top, until reduced motion shows each phase as it ends.
    top = page.locator(".stage").get_by_text(re.compile(r"\d%"))
    expect(page.locator(".stage[data-behind=false]")).to_be_visible()
    expect(top).to_have_count(0)
    page.emulate_media(reduced_motion="reduce")
    press(page, "Next")
    expect(top.first).to_be_visible()
    expect(page.locator(".tour-text")).to_contain_text(f"counted guesses is {step['loss']:#.4g}.")
    press(page, "Next")
    expect(page.locator(".stage")).to_contain_text("Gradient of the log-probability")
    press(page, "Next")
    name = "blocks.1.attn.q.weight"
    page.get_by_label("Weight", exact=True).select_option(name)
    cell = api(server, f"trainings/{RUN}/steps/3/update?name={name}")["cell"]
    figures = [f"{cell['value']:.6f}", f"{cell['update']:+.6f}", f"{cell['decay']:+.6f}"]
    figures = [each.replace("-", "−") for each in (*figures, f"{cell['new_value']:.6f}")]
    expect(page.locator(".slow-sum dd")).to_have_text(figures)
    page.get_by_role("button", name="Finish").focus()
    page.keyboard.press("Escape")
    at_step(page, 3)
    page.wait_for_url(re.compile("sheet=learn"))
    assert addressed(page) == {**LEARN, "step": "3", "prompt": "kept", "weight": name}

    # The Python that its model offers trains it again.
    press(page, "Open this model")
    expect(page.locator(".notice.trained")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Get this data").first.click()
    patterns = api(server, f"trainings/{RUN}/steps/3")["patterns"]
    assert np.allclose(offered(page, ".inspector"), patterns[1], atol=1e-5)


def test_a_pasted_text_is_bounded_and_stays_text(page, server):
    visit(page, server, **LEARN)
    page.get_by_label("Task").select_option("text")
    page.get_by_label("Your text").fill("<b>é</b>")
    press(page, "Use this text")
    expect(page.locator(".learn-text output")).to_contain_text("Add 492 letters")
    page.get_by_label("Your text").fill(text := "<b>é & 🦉</b>\n#a=1 " * 30)
    press(page, "Use this text")
    at_step(page, 0)
    page.wait_for_url(re.compile("own_text="))
    assert addressed(page)["own_text"] == text
    sample = api(server, "trainings", {"task": "text", "text": text, "steps": 0})["points"][0]
    expect(page.locator(".learn-written")).to_have_text(sample["sample"].replace("\n", "↵"))
    press(page, "Learn")
    expect(page).not_to_have_url(re.compile("own_text="))
    press(page, "Learn")
    expect(page).to_have_url(re.compile("own_text="))
    page.get_by_label("Task").select_option("sort")
    page.wait_for_url(re.compile("training=sort"))
    assert "own_text" not in addressed(page)
    page.get_by_label("Task").select_option("text")
    expect(page.get_by_label("Your text")).to_have_value(text)


def test_a_lesson_plays_offline(page, server, tmp_path):
    link = urlencode({"sheet": "learn", "step": 20, "overlaid": BLOWN})
    lesson = {"views": [{"link": link}]}
    path = tmp_path / "lesson.html"
    path.write_bytes(page.request.post(f"{server}/api/lessons", data=lesson).body())
    page.context.set_offline(True)
    page.set_viewport_size({"width": 690, "height": 900})  # The flat view is quicker.
    page.goto(path.as_uri())
    at_step(page, 20)
    expect(page.locator(".learn-legend")).to_contain_text("1 block, 1 head, rate 1000: NaN")
    expect(page.get_by_label("Task")).to_be_disabled()
    press(page, "One step, slowly")
    for _ in range(3):
        press(page, "Next")
    expect(page.locator(".stage")).to_contain_text("Gradient of the log-probability")
    expect(page.locator(".tour-text")).to_contain_text("AdamW takes it")
    press(page, "Finish")
    press(page, "Open this model")
    settle(page)
    expect(page.locator(".chip")).to_have_count(len("qzplanetplane"))
    press(page, "Back to Learn")
    page.get_by_role("slider", name="Step").fill("380")
    press(page, "Play")
    at_step(page, 400)
    expect(page.locator("button.learn-copy > b").last).to_have_text("A circuit")
