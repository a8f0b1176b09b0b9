"""Going through a model's parts in the inspector, without loading the page again."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Page

# Whether the inspector has caught up with this part and tab.
SHOWING = """([name, tab]) => {
  const inspector = document.querySelector(".app[data-stale=false] .inspector");
  const panel = inspector?.querySelector(`[data-part="${name}"]`);
  return panel && (tab === null || panel.parentElement.dataset.view === tab) &&
    !inspector.querySelector("[data-behind=true]");
}"""
# A section that waits for the unedited run can appear after the rest have caught up.
READING = """() => !document.querySelector(".inspector [data-behind=true]") &&
  [...document.querySelectorAll(".inspector .section")].map((section) => ({
  name: section.className,
  text: [section.textContent, ...[...section.querySelectorAll("svg, svg *, [title]")]
    .filter((own) => !own.closest(".js-plotly-plot"))
    .flatMap((own) => [...own.attributes].map(({ value }) => value))].join(" "),
  height: section.offsetHeight - section.firstElementChild.offsetHeight,
  spills: section.scrollWidth > section.clientWidth,
}))"""


def short_name(part: dict[str, Any]) -> str:
    return re.sub(r"^((en|de)coder\.)?(blocks\.\d+\.)?", "", part["name"])


def show(page: Page, model: str, part: dict[str, Any], **more: object) -> None:
    link = {"model": model, "part": short_name(part), "block": part["block"] or 0, "flat": "on"}
    link |= {"tower": part["stack"] or "decoder", **more}
    page.evaluate("link => location.hash = link", urlencode(link))
    page.wait_for_function(SHOWING, arg=[f"{model} {part['name']}", more.get("tab")])


def faults(page: Page) -> Iterator[str]:
    """What is wrong with the panel on screen."""
    sections = page.wait_for_function(READING).json_value()
    if len(sections) < 2:
        yield "no sections"
    for section in sections:
        if stray := re.search(r"NaN|undefined|\bnull\b|\[object|Computing…", section["text"]):
            yield f"{section['name']} says {stray[0]}"
        if section["height"] < 36:
            yield f"{section['name']} is empty"
        if section["spills"]:
            yield f"{section['name']} is too wide"
